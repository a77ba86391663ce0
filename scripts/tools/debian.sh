# shellcheck shell=sh
# Unpacks Debian packages into $directory/root. Nothing is installed on this machine: apt keeps its state in
# $directory, and no maintainer script runs.
root=${directory:?}/root
apt=$directory/apt
archives=$apt/cache/archives
umask 022

private_apt() {
  apt-get -qq -o "Dir::State::lists=$apt/lists" -o "Dir::State::status=$apt/status" -o "Dir::Cache=$apt/cache" \
    -o "Dir::State::extended_states=$apt/extended_states" -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)" "$@"
}

start_apt() {
  mkdir -p "$apt/lists/partial" "$archives/partial" "$directory/bin"
  : >"$apt/status"
  private_apt update
}

# Makes a root in which /bin and its like are links into /usr.
new_root() {
  for name in bin sbin lib lib64; do
    mkdir -p "$1/usr/$name"
    ln -s "usr/$name" "$1/$name"
  done
}

unpack_archives() {
  new_root "$root"
  for package in "$archives"/*.deb; do
    # Without their owners and modes, so that no setuid program is left lying here.
    dpkg-deb --fsys-tarfile "$package" |
      tar -xC "$root" --keep-directory-symlink --no-same-owner --no-same-permissions \
        --exclude=./usr/share/doc --exclude=./usr/share/man --exclude=./usr/share/locale
  done
  rm -rf "$apt"
  libraries=$(dirname "$root"/usr/lib/*/libc.so.6)
  loader=$(find "$libraries" -maxdepth 1 -name 'ld-linux*')
}

# Lets a program of the root run on this machine, on the libraries that came with it.
wrap() {
  cat >"$directory/bin/${1##*/}" <<WRAPPER
#!/bin/sh
exec "$loader" --library-path "$libraries:$libraries/systemd" "$root/$1" "\$@"
WRAPPER
  chmod +x "$directory/bin/${1##*/}"
}
