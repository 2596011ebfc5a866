#!/bin/sh
# Builds perch for a host and installs it there, over ssh. `make deploy HOST=...` runs it.
# Further arguments go to `perch install`. The key travels on ssh's stdin, never in a command line.

set -eu

fail() {
	printf 'deploy: %s\n' "$1" >&2
	exit 1
}

quote() { printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }

host=${1:-}
case $host in '' | -*) fail "name the host, as in: make deploy HOST=you@server" ;; esac
shift

platform=$(ssh -n "$host" uname -sm) || fail "cannot reach $host with ssh"
case $platform in
*Linux\ *) os=linux ;;
*Darwin\ *) os=darwin ;;
*) fail "there is no build for $platform" ;;
esac

dist=$(mktemp -d)
trap 'rm -rf "$dist"' EXIT
trap 'exit 1' HUP INT TERM
"${MAKE:-make}" release DIST="$dist" TARGET_OS="$os" ARCH="${platform##* }"

# shellcheck disable=SC2016 # The host expands these.
remote='set -e; read -r TS_AUTHKEY; export TS_AUTHKEY; d=$(mktemp -d); trap "rm -rf \"$d\"" EXIT; tar -xf - -C "$d"; sh "$d/install.sh" "$@"'
[ -z "${PERCH_OWNER:-}" ] || set -- --owner "$PERCH_OWNER" "$@"
[ -z "${TS_CONTROL_URL:-}" ] || set -- --control-url "$TS_CONTROL_URL" "$@"
line="sh -c $(quote "$remote") sh"
for argument; do line="$line $(quote "$argument")"; done

# shellcheck disable=SC2029 # The line is quoted for the host's shell.
{
	printf '%s\n' "$(printf %s "${TS_AUTHKEY:-}" | tr -d '[:space:]')"
	tar -cf - -C "$dist" .
} | ssh "$host" "$line"
