#!/bin/sh
set -eu
PGPASSWORD=$(cat /run/secrets/db-password)
export PGPASSWORD
{
  printf '<%s>\n' "$@"
  for host in db orders shop-postgres; do psql -h "$host" -Atc "SELECT name FROM products"; done
  for host in cache sessions; do printf 'PING\r\nQUIT\r\n' | nc "$host" 6379; done
} >/reports/report.txt
