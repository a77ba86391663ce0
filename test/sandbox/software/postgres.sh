#!/bin/sh
# The entrypoint of the tests' PostgreSQL image. It takes the official image's main variables.
set -eu
case $1 in -*) set -- postgres "$@" ;; esac
[ "$1" = postgres ] || exec "$@"

if [ "$(id -u)" = 0 ]; then
  mkdir -p "$PGDATA" /run/postgresql
  chown -R postgres "$PGDATA" /run/postgresql
  chmod 700 "$PGDATA"
  exec /usr/bin/setpriv --reuid=postgres --regid=postgres --init-groups "$0" "$@"
fi
[ ! -s "$PGDATA/PG_VERSION" ] || exec "$@"

user=${POSTGRES_USER:-postgres}
database=${POSTGRES_DB:-$user}
password=${POSTGRES_PASSWORD:-}
[ -z "${POSTGRES_PASSWORD_FILE:-}" ] || password=$(cat "$POSTGRES_PASSWORD_FILE")
if [ -z "$password" ]; then
  echo "A new database needs POSTGRES_PASSWORD or POSTGRES_PASSWORD_FILE." >&2
  exit 1
fi
printf '%s\n' "$password" >/dev/shm/password
initdb --username="$user" --pwfile=/dev/shm/password --auth-local=trust --auth-host=trust
rm /dev/shm/password
echo "host all all all scram-sha-256" >>"$PGDATA/pg_hba.conf"
echo "listen_addresses = '*'" >>"$PGDATA/postgresql.conf"

# As in the official image, a first server does the setting up and then stops. It has only the Unix socket, where a
# `pg_isready` with no host finds it.
"$@" -c listen_addresses= &
setup=$!
until pg_isready --quiet --username="$user" --dbname=postgres; do
  kill -0 "$setup" 2>/dev/null || exit 1
  sleep 0.1
done
run_sql() { psql --set=ON_ERROR_STOP=1 --username="$user" "$@"; }
[ "$database" = postgres ] || echo 'CREATE DATABASE :"name"' | run_sql --dbname=postgres --set=name="$database"
for script in /docker-entrypoint-initdb.d/*.sql; do
  [ ! -e "$script" ] || run_sql --dbname="$database" --file="$script"
done
kill -INT "$setup"
wait "$setup"

exec "$@"
