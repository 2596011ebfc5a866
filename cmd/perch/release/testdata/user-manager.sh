#!/bin/sh
# Runs a real systemd user manager that can see nothing of the machine's own: it has an empty /run, and the control
# group in $1 as its root. It needs root, and runs as a user who is not.
set -eu
if [ "$1" != inside ]; then
	echo $$ >"$1/cgroup.procs"
	exec unshare --cgroup --mount sh "$0" inside
fi
mount -t tmpfs scratch /run
mkdir -p /run/systemd/system
mount -t tmpfs scratch /sys/fs/cgroup
mount -t cgroup2 scratch /sys/fs/cgroup
exec unshare --map-user=1000 --map-group=1000 /lib/systemd/systemd --user --log-target=console
