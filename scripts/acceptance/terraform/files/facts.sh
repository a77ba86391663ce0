#!/bin/bash
# The VM's startup script: writes what the boot image is like to a guest attribute, as NAME=VALUE lines.
# It runs on the host and needs no agent, so it still tells why if the agent cannot start.
# shellcheck disable=SC2329 # `fact` calls the functions.
export PATH=/usr/sbin:/usr/bin:/sbin:/bin

metadata() {
  curl --silent --fail --noproxy '*' --max-time 10 --retry 8 --header 'Metadata-Flavor: Google' "${@:2}" \
    "http://metadata.google.internal/computeMetadata/v1/instance/$1"
}

fact() {
  echo "$1=$("${@:2}" 2>&1 | tr -s '\n\t ' ' ' | cut -c 1-2000)"
}

# those_that TEST NAME...
those_that() {
  for name in "${@:2}"; do "$1" "$name" &>/dev/null && echo "$name"; done
}

imports() { python3 -I -c "import $1"; }
is_on_path() { command -v "$1"; }
is_link() { test -e "/sys/class/net/$1"; }
is_chain() { iptables -w -S "$1"; }
is_unit() { systemctl cat "$1"; }

# With the authorities in a file, or with "default" those that OpenSSL finds.
trusts_google() {
  python3 -I -c 'import http.client, ssl, sys
context = ssl.create_default_context(cafile=None if sys.argv[1] == "default" else sys.argv[1])
http.client.HTTPSConnection("secretmanager.googleapis.com", timeout=20, context=context).connect()' "$1"
}

agent_hash_plain() {
  metadata attributes/container-vm-agent | sha256sum | cut -c 1-12
}

agent_hash_recursive() {
  metadata 'attributes/?recursive=true' | python3 -I -c 'import hashlib, json, sys
print(hashlib.sha256(json.load(sys.stdin.buffer)["container-vm-agent"].encode()).hexdigest()[:12])'
}

docker_command_line() {
  tr '\0' ' ' <"/proc/$(systemctl show --property MainPID --value docker.service)/cmdline"
}

local_ssd_nonzero_bytes() {
  for device in /dev/disk/by-id/google-local-*ssd-0; do
    [[ -b $device ]] && head -c 4194304 "$device" | tr -d '\0' | wc -c
  done
}

systemctl start docker.service
facts=$(
  fact system sed -n -E 's/^(NAME|VERSION_ID|BUILD_ID)="?([^"]*)"?/\2/p' /etc/os-release
  fact architecture uname -m
  fact python python3 -V
  fact modules those_that imports ctypes ssl yaml
  fact authorities those_that trusts_google default /etc/ssl/certs/ca-certificates.crt
  fact programs those_that is_on_path ip iptables-restore conntrack
  fact dockerSettings cat /etc/docker/daemon.json
  fact dockerCommand docker_command_line
  fact bridges those_that is_link docker0
  fact chains those_that is_chain DOCKER-USER
  fact nameRoutes ip -4 route show table all root 169.254.64.0/18
  fact berlin env TZ=:/usr/share/zoneinfo/Europe/Berlin python3 -I -c 'import time; print(time.strftime("%z"))'
  fact metadataName grep -c metadata.google.internal /etc/hosts
  fact agentHashPlain agent_hash_plain
  fact agentHashRecursive agent_hash_recursive
  fact konlet those_that is_unit konlet-startup.service
  fact localSsd local_ssd_nonzero_bytes
)
metadata guest-attributes/acceptance/facts --request PUT --data-binary "$facts" --output /dev/null
