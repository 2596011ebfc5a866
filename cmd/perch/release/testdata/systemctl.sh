#!/bin/sh
# Stands in for a systemd user manager: it runs a unit's command with the unit's environment and no other.
set -eu
echo "systemctl $*" >>"$HOME/../calls"
[ "$1" = --user ] || exit 1
unit=$HOME/.config/systemd/user/${3:-}
pid=$HOME/../${3:-}.pid

# A server that has ended may linger as a zombie.
alive() { [ -f "$pid" ] && grep -qs '^State:.[^Z]' "/proc/$(cat "$pid")/status"; }

case $2 in
show-environment) echo "HOME=$HOME" ;;
is-active) alive ;;
start)
	env -i sh -c "set -a; . '$(sed -n 's/^EnvironmentFile=//p' "$unit")'; exec $(sed -n 's/^ExecStart=//p' "$unit")" \
		</dev/null >>"$HOME/../journal" 2>&1 &
	echo $! >"$pid"
	;;
stop)
	! alive || kill "$(cat "$pid")"
	while alive; do sleep 0.02; done
	;;
esac
