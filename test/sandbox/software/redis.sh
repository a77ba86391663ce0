#!/bin/sh
# The entrypoint of the tests' Redis image. As in the official one, options or a config file imply the server.
set -eu
case $1 in -* | *.conf) set -- redis-server "$@" ;; esac
[ "$1" = redis-server ] || exec "$@"

if [ "$(id -u)" = 0 ]; then
  chown -R redis .
  exec /usr/bin/setpriv --reuid=redis --regid=redis --init-groups "$0" "$@"
fi
# The official build has protected mode off, and Debian's would refuse other machines.
exec "$@" --protected-mode no
