#!/bin/sh
# Installs or upgrades perch, for the present user:
#
#   curl -fsSL RELEASE/install.sh | TS_AUTHKEY=... sh
#
# Arguments go to `perch install`, as in `| sh -s -- --instance nightly`.
# PERCH_RELEASE_URL names another release, by https or file.

set -eu

stamped_url=''

fail() {
	printf 'perch: %s\nNothing was changed\n' "$1" >&2
	exit 1
}

has() { command -v "$1" >/dev/null 2>&1; }

pick_archive() {
	case $(uname -s) in
	Linux) os=linux ;;
	Darwin) os=darwin ;;
	*) fail "there is no build for $(uname -s); perch runs on Linux and macOS" ;;
	esac
	case $(uname -m) in
	x86_64 | amd64) arch=amd64 ;;
	aarch64 | arm64) arch=arm64 ;;
	*) fail "there is no build for $(uname -m); run 'make install' in a checkout" ;;
	esac
	# A shell under Rosetta takes the Mac for an Intel one.
	if [ "$os" = darwin ] && [ "$(/usr/sbin/sysctl -n hw.optional.arm64 2>/dev/null)" = 1 ]; then
		arch=arm64
	fi
	archive=perch-$os-$arch.tar.gz
}

pick_release() {
	url=$(printf %s "${PERCH_RELEASE_URL:-}" | sed 's/^[[:space:]]*//; s/[[:space:]]*$//')
	if [ -z "$url" ] && [ "${0##*/}" = install.sh ] && [ -f "$(dirname "$0")/$archive" ]; then
		url=file://$(CDPATH='' cd "$(dirname "$0")" && pwd)
	fi
	url=${url:-$stamped_url}
	url=${url%/}
	case $url in
	'') fail "this script names no release; set PERCH_RELEASE_URL to its https:// or file:/// address" ;;
	https://?* | file:///*) ;;
	*)
		printf '%s\n' "$url" | grep -Eq '^http://(localhost|127\.0\.0\.1)(:[0-9]+)?(/|$)' ||
			fail "PERCH_RELEASE_URL must begin with https:// or file:///, or with http:// on loopback"
		;;
	esac
}

fetch() {
	if [ "$url" != "${url#file://}" ] && [ -d "${url#file://}" ]; then
		cp "${url#file://}/$1" "$work/$1"
	elif has curl; then
		curl -fsSL --proto-redir =https --retry 2 --connect-timeout 20 --speed-limit 1 --speed-time 30 -o "$work/$1" "$url/$1"
	elif has wget; then
		wget -q -T 30 -O "$work/$1" "$url/$1"
	else
		fail "the download needs curl or wget"
	fi || fail "could not download $url/$1; check the connection, and PERCH_RELEASE_URL if you set it"
}

sha256() {
	if has sha256sum; then
		sha256sum
	elif has shasum; then
		shasum -a 256
	elif has openssl; then
		openssl dgst -sha256 -r
	else
		fail "checking the download needs sha256sum, shasum or openssl"
	fi
}

main() {
	[ -n "${HOME:-}" ] || fail "HOME must name your home folder"
	pick_archive
	pick_release
	# Not under /tmp, which may forbid running programs.
	mkdir -p "$HOME/.local/bin" || fail "cannot make $HOME/.local/bin"
	work=$(mktemp -d "$HOME/.local/bin/.perch-download.XXXXXX") || fail "cannot write in $HOME/.local/bin"
	trap 'rm -rf "$work"' EXIT
	trap 'exit 1' HUP INT TERM

	fetch checksums.txt
	want=$(tr -d '\r' <"$work/checksums.txt" | sed -n "s/^\([0-9a-f]\{64\}\)  $archive\$/\1/p")
	[ -n "$want" ] || fail "the release has no $archive; run 'make install' in a checkout"
	printf 'Downloading %s.\n' "$archive"
	fetch "$archive"
	got=$(sha256 <"$work/$archive")
	[ "${got%% *}" = "$want" ] || fail "the download is corrupt: $archive does not match its checksum; try again"
	tar -xzf "$work/$archive" -C "$work" perch || fail "could not unpack $archive; is the disk full?"
	"$work/perch" version >/dev/null || fail "the binary in $archive does not run on this machine"

	# It puts itself in ~/.local/bin once the key and the port have passed.
	"$work/perch" install "$@" </dev/null
}

# Nothing runs unless the whole script has arrived.
main "$@"
