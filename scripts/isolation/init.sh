#!/bin/sh
# Usage: init.sh IP_PROGRAM COMMAND...
# Process 1 of the isolation. When it ends, the kernel ends every other process and drops every mount.
set -eu
"$1" link set lo up
shift
# Both are inherited from the machine. VMs must not reach each other, and must find the services on `lo`.
echo 0 >/proc/sys/net/ipv4/ip_forward
for scope in all default; do echo 0 >"/proc/sys/net/ipv4/conf/$scope/arp_ignore"; done

# This hides the machine's own sockets, Docker's among them, and holds every temporary file.
mount -t tmpfs -o mode=755,size=90% sandbox /run
mkdir -m 1777 /run/tmp
SANDBOX_NETWORK=$(readlink /proc/self/ns/net)
export SANDBOX_NETWORK TMPDIR=/run/tmp

# The command is a child, since process 1 has orphans to reap and gets no default action for signals.
trap : INT
"$@"
