#!/bin/sh
# The app, for the busybox image. It tells who it is at /$KEY, a path that only the run knows.
set -eu

if [ "$RELEASE" = broken ]; then
  echo "this release is broken on purpose (try $(cat /proc/sys/kernel/random/uuid))"
  sleep 2
  exit 3
fi

disk=
clean_stops=0
if grep -q ' /data ext4 ' /proc/mounts; then
  echo "$RELEASE" >>/data/releases
  disk=$(uniq /data/releases | xargs)
  [ ! -f /data/stops ] || clean_stops=$(wc -l </data/stops)
fi
has_gpu=false
if [ -c /dev/nvidia0 ] && [ -x /usr/local/nvidia/bin/nvidia-smi ]; then has_gpu=true; fi
start=$(cat /proc/sys/kernel/random/uuid)
secret_hash=$(printf %s "${SECRET:-}" | sha256sum | cut -c 1-64)

mkdir -p /www/cgi-bin
echo ok >/www/index.html
printf '{"release":"%s","start":"%s","secretHash":"%s","disk":"%s","cleanStops":%s,"hasGpu":%s}' \
  "$RELEASE" "$start" "$secret_hash" "$disk" "$clean_stops" "$has_gpu" >"/www/$KEY"
cp /acceptance/errand.sh "/www/cgi-bin/$KEY"
chmod 755 "/www/cgi-bin/$KEY"

# Process 1 gets only the signals that it handles.
trap '[ -z "$disk" ] || { sleep 3; echo >>/data/stops; }; exit 0' TERM
httpd -f -p "$PORT" -h /www &
wait $!
