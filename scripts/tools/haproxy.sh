#!/bin/sh
# Usage: haproxy.sh DIRECTORY PACKAGE...
# Unpacks the benchmark's load balancer, with all that it depends on, and makes DIRECTORY/bin/haproxy.
set -eu
directory=$1
shift
# shellcheck source=debian.sh
. "$(dirname "$0")/debian.sh"

start_apt
private_apt install --yes --download-only --no-install-recommends "$@"
unpack_archives
wrap usr/sbin/haproxy
