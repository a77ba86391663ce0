#!/bin/sh
# Usage: software.sh DIRECTORY PACKAGE...
# Makes the file systems of the tests' images from Debian packages: postgres.tar, redis.tar and nginx.tar in DIRECTORY.
# Each holds busybox, its programs and only the libraries that they load.
set -eu
directory=$1
shift
# shellcheck source=debian.sh
. "$(dirname "$0")/debian.sh"

start_apt
# Most of the download would be PostgreSQL's optional JIT compiler, and what only maintainer scripts need.
wanted=$(private_apt install --simulate --no-install-recommends "$@" |
  awk '$1 == "Inst" && $2 !~ /^(libllvm|libz3|libperl|perl|locales|coreutils|dpkg)/ { print $2 }')
# shellcheck disable=SC2086 # One package a word.
(cd "$archives" && private_apt download $wanted)
unpack_archives
cd "$root"

start_image() {
  image=$directory/$1
  new_root "$image"
  mkdir -p "$image/etc" "$image/run" "$image/var"
  mkdir -m 1777 "$image/tmp"
  ln -s /run "$image/var/run"
  cp usr/bin/busybox "$image/usr/bin"
  for applet in $(usr/bin/busybox --list); do
    [ -e "$image/usr/bin/$applet" ] || ln -s busybox "$image/usr/bin/$applet"
  done
  # Programs name their loader by a link, whose place depends on the architecture.
  cp --parents --no-dereference "${loader#"$root"/}" "$image"
  find usr/lib usr/lib64 -maxdepth 1 -name 'ld-linux*' -exec cp --parents --no-dereference -t "$image" {} +
  # Unlike busybox's, this one can change users.
  add_programs usr/bin/setpriv
}

add_files() {
  cp --archive --parents --remove-destination "$@" "$image"
}

add_programs() {
  add_files "$@"
  for program in "$@"; do
    "$loader" --inhibit-cache --library-path "$libraries" --list "$root/$program"
  done | sed -n "s|.* => $root/\(.*\) (0x.*|\1|p" | sort -u | xargs cp --parents --dereference -t "$image"
}

finish_image() {
  tar -cf "$image.tar" -C "$image" --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner .
  rm -rf "$image"
}

start_image postgres
postgres=$(echo usr/lib/postgresql/*)
for name in postgres initdb pg_ctl psql pg_isready pg_dump pg_restore createdb dropdb; do
  add_programs "$postgres/bin/$name"
  ln -s "/$postgres/bin/$name" "$image/usr/bin/$name"
done
add_programs usr/bin/locale
add_files "$postgres/lib/plpgsql.so" "$postgres/lib/dict_snowball.so" usr/lib/locale usr/share/zoneinfo
add_files "usr/share/postgresql/${postgres##*/}"
ln -s /usr/share/zoneinfo/Etc/UTC "$image/etc/localtime"
finish_image

start_image redis
# redis-server is a link to redis-check-rdb.
add_programs usr/bin/redis-server usr/bin/redis-check-rdb usr/bin/redis-cli
finish_image

start_image nginx
add_programs usr/sbin/nginx
add_files etc/nginx/mime.types
finish_image

wrap "$postgres/bin/psql"
wrap usr/bin/redis-cli
