#!/bin/sh
# Usage: janitor.sh CGROUP...
# Removes control groups once its input closes, which it does however the process that started it ends.
read -r _

for cgroup in "$@"; do
  tries=0
  # A group stays busy until the kernel has reaped its last process.
  until [ ! -d "$cgroup" ] || find "$cgroup" -depth -type d -exec rmdir {} + 2>/dev/null; do
    tries=$((tries + 1))
    if [ "$tries" -ge 100 ]; then
      echo "Could not remove $cgroup" >&2
      exit 1
    fi
    sleep 0.1
  done
done
