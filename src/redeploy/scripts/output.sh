# Everything that is printed goes through here, as much of it was written on a VM.

cat >"$work/printable.awk" <<'AWK'
# @include printable.awk
AWK

last_progress=

# say LINE...
say() {
  printf '%s\n' "$@" | awk -f "$work/printable.awk"
}

# progress LINE: says it, unless that was the last thing said.
progress() {
  [ "$1" = "$last_progress" ] || say "$1"
  last_progress=$1
}

# fail LINE...
fail() {
  say "$@" >&2
  exit 1
}

# see_more NAME LOCATION_FLAGS REVISION: the commands that show more of a failure.
see_more() {
  echo "See more with:"
  echo "  container-vm logs $1 $2 --revision $(printf '%.12s' "$3")"
  echo "  container-vm status $1 $2"
}

# Filter: someone else's text, as part of one line of ours.
one_line() {
  tr '\n' ' ' | cut -b 1-1500 | sed 's/ *$//'
}

# Filter: someone else's lines, set off from ours. Terraform's error repeats only the last 8 KB of the output.
quoted_lines() {
  tail -n 50 | cut -b 1-500 | tail -c 4000 | sed 's/^/  | /'
}
