#!/bin/sh
# Usage: guest.sh DIRECTORY PACKAGE...
# Unpacks Debian packages, with all that they depend on, into DIRECTORY/root. Nothing is installed on this machine:
# apt keeps its state in DIRECTORY, and no maintainer script runs.
set -eu
directory=$1
shift
root=$directory/root
apt=$directory/apt
umask 022

private_apt() {
  apt-get -qq -o "Dir::State::lists=$apt/lists" -o "Dir::State::status=$apt/status" -o "Dir::Cache=$apt/cache" \
    -o "Dir::State::extended_states=$apt/extended_states" -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)" "$@"
}

mkdir -p "$apt/lists/partial" "$apt/cache/archives/partial" "$directory/bin"
: >"$apt/status"
private_apt update
private_apt install --yes --download-only --no-install-recommends "$@"

for name in bin sbin lib lib64; do
  mkdir -p "$root/usr/$name"
  ln -s "usr/$name" "$root/$name"
done
for package in "$apt"/cache/archives/*.deb; do
  # Without their owners and modes, so that no setuid program is left lying here.
  dpkg-deb --fsys-tarfile "$package" |
    tar -xC "$root" --keep-directory-symlink --no-same-owner --no-same-permissions \
      --exclude=./usr/share/doc --exclude=./usr/share/man --exclude=./usr/share/locale
done
rm -rf "$apt"

# What the maintainer scripts would have linked.
ln -sf mawk "$root/usr/bin/awk"
ln -sf python3 "$root/usr/bin/python"
for name in iptables iptables-save iptables-restore ip6tables ip6tables-save ip6tables-restore; do
  ln -sf xtables-nft-multi "$root/usr/sbin/$name"
done

# A VM starts only the units that the sandbox names.
rm -rf "$root"/usr/lib/systemd/system/*.wants "$root"/usr/lib/systemd/system-generators "$root/etc/systemd/system"

# Programs that also run outside a VM, on the libraries that came with them.
libraries=$(dirname "$root"/usr/lib/*/libc.so.6)
loader=$(find "$libraries" -maxdepth 1 -name 'ld-linux*')
wrap() {
  cat >"$directory/bin/$1" <<WRAPPER
#!/bin/sh
exec "$loader" --library-path "$libraries:$libraries/systemd" "$root/$2" "\$@"
WRAPPER
  chmod +x "$directory/bin/$1"
}
for program in bin/docker-registry bin/ip bin/openssl bin/partx bin/python3 bin/systemd-analyze sbin/mke2fs; do
  wrap "${program#*/}" "usr/$program"
done

# The VMs' root is read-only, so Python could not cache these at boot.
"$directory/bin/python3" -I -m compileall -qq -j0 "$root"/usr/lib/python3.* "$root/usr/lib/python3/dist-packages" || true
"$directory/bin/python3" -I -c 'import cloudinit.user_data'
