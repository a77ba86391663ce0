#!/bin/sh
# Starts the container-vm agent. cloud-init runs this at every boot.
# A change here reaches a VM only when it reboots, so whatever can live in the agent does.
set -eu

metadata() {
  path=$1
  shift
  curl --silent --fail --noproxy '*' --max-time 10 --retry 5 --header 'Metadata-Flavor: Google' "$@" \
    "http://${GCE_METADATA_HOST:-metadata.google.internal}/computeMetadata/v1/instance/$path"
}

report_unusable_python() {
  message='The agent needs python3, version 3.8 or later, and this boot image has none that works.'
  message="$message Use a Container-Optimized OS image."
  echo "container-vm: $message" >&2
  now=$(date +%s)
  status=$(
    printf '{"format":1,"instanceId":"%s","bootId":"%s","time":%s,"agent":"","wanted":"%s","running":"",' \
      "$(metadata id | tr -cd 0-9)" "$(cat /proc/sys/kernel/random/boot_id)" "$now" \
      "$(metadata attributes/container-vm-revision | tr -cd 0-9a-f)"
    printf '"state":"failed","attempt":1,"attemptTime":%s,"failure":"final","message":"%s"}' "$now" "$message"
  )
  metadata guest-attributes/container-vm/status --request PUT --data-binary "$status"
}

if ! python3 -I -c 'import hashlib, http.client, json, sys; sys.exit(sys.version_info < (3, 8))'; then
  report_unusable_python
  exit 1
fi

mkdir -p /run/container-vm /etc/systemd/system
chmod 700 /run/container-vm
echo "GCE_METADATA_HOST=${GCE_METADATA_HOST:-metadata.google.internal}" >/run/container-vm/environment

cat >/run/container-vm/launcher.py <<'END_OF_LAUNCHER'
# @include launcher.py
END_OF_LAUNCHER

cat >/etc/systemd/system/container-vm.service <<'END_OF_UNIT'
# @include container-vm.service
END_OF_UNIT

systemctl daemon-reload
systemctl start --no-block container-vm.service
