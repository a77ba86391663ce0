#!/bin/sh
# Usage: guest.sh DIRECTORY PACKAGE...
# Unpacks the VMs' operating system, these packages with all that they depend on, into DIRECTORY/root.
set -eu
directory=$1
shift
# shellcheck source=debian.sh
. "$(dirname "$0")/debian.sh"

start_apt
private_apt install --yes --download-only --no-install-recommends "$@"
unpack_archives

# What the maintainer scripts would have linked.
ln -sf mawk "$root/usr/bin/awk"
ln -sf python3 "$root/usr/bin/python"
for name in iptables iptables-save iptables-restore ip6tables ip6tables-save ip6tables-restore; do
  ln -sf xtables-nft-multi "$root/usr/sbin/$name"
done

# A VM starts only the units that the sandbox names.
rm -rf "$root"/usr/lib/systemd/system/*.wants "$root"/usr/lib/systemd/system-generators "$root/etc/systemd/system"

# Programs that also run outside a VM.
for program in bin/docker-registry bin/ip bin/openssl bin/partx bin/python3 bin/systemd-analyze bin/wrk sbin/mke2fs; do
  wrap "usr/$program"
done

# The VMs' root is read-only, so Python could not cache these at boot.
"$directory/bin/python3" -I -m compileall -qq -j0 "$root"/usr/lib/python3.* "$root/usr/lib/python3/dist-packages" || true
"$directory/bin/python3" -I -c 'import cloudinit.user_data'
