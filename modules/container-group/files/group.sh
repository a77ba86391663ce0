#!/bin/sh
# Succeeds once every VM of a managed group runs the revision of its template, and fails with the reason otherwise.
# Its inputs are the CONTAINER_VM_* variables that the files below read.

# What every script does first: hide the tokens, find its programs and make a scratch folder.

set +x -uf
export LC_ALL=C

# A variable that is not exported reaches no child.
unset token provider_token variable_token credentials grant
token='' provider_token=${CONTAINER_VM_TOKEN-} variable_token=${GOOGLE_OAUTH_ACCESS_TOKEN-}
unset CONTAINER_VM_TOKEN CONTAINER_VM_SCRIPT GOOGLE_OAUTH_ACCESS_TOKEN

# Fails unless all that the wait runs is on PATH. It uses only the shell's own commands, as any other may be missing.

missing=
for program in curl awk cat cut date grep head mkdir mktemp mv rm sed sleep sort tail tr; do
  command -v "$program" >/dev/null || missing="${missing:+$missing, }$program"
done
if [ -n "$missing" ]; then
  echo "The wait for the deploy needs programs that are not on PATH: $missing." >&2
  echo "Install them where Terraform runs. In HashiCorp's image, run: apk add curl" >&2
  exit 1
fi

work=$(mktemp -d "${TMPDIR:-/tmp}/container-vm.XXXXXX") || exit 1
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM

# Everything that is printed goes through here, as much of it was written on a VM.

cat >"$work/printable.awk" <<'AWK'
# Copies text, with "?" for each control character, each invisible or bidi mark and each byte that is not UTF-8.

BEGIN {
  for (i = 1; i < 256; i++) byte[sprintf("%c", i)] = i
  split("32 128 2048 65536", lowest, " ")
}

function is_printable(code) {
  if (code >= 127 && code <= 159) return 0      # DEL, C1
  if (code == 1564 || code == 65279) return 0   # U+061C, U+FEFF
  if (code == 8203) return 0                    # U+200B. The two joiners after it are part of words and emoji.
  if (code == 8206 || code == 8207) return 0    # U+200E, U+200F
  if (code >= 8232 && code <= 8238) return 0    # U+2028 to U+202E
  if (code >= 8288 && code <= 8303) return 0    # U+2060 to U+206F
  if (code >= 55296 && code <= 57343) return 0  # surrogates
  return code <= 1114111
}

{
  gsub(/\t/, "  ")
  if ($0 !~ /[^ -~]/) { print; next }
  line = ""
  for (i = 1; i <= length($0); i += size) {
    code = byte[substr($0, i, 1)] + 0
    size = code >= 248 ? 1 : code >= 240 ? 4 : code >= 224 ? 3 : code >= 192 ? 2 : 1
    if (size > 1) code %= size == 2 ? 32 : size == 3 ? 16 : 8
    else if (code >= 128) code = 0
    for (j = 1; j < size; j++) {
      following = byte[substr($0, i + j, 1)] + 0
      if (following >= 128 && following < 192) code = code * 64 + following - 128
      else { code = 0; size = j }
    }
    line = line (code >= lowest[size] + 0 && is_printable(code) ? substr($0, i, size) : "?")
  }
  print line
}
AWK

last_progress=

# print_lines LINE...
print_lines() {
  printf '%s\n' "$@" | awk -f "$work/printable.awk"
}

# print_progress LINE: prints it, unless it is the same as the last.
print_progress() {
  [ "$1" = "$last_progress" ] || print_lines "$1"
  last_progress=$1
}

# fail LINE...
fail() {
  print_lines "$@" >&2
  exit 1
}

# print_further_commands NAME LOCATION_FLAGS REVISION: the commands that show more of a failure.
print_further_commands() {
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
# Reads JSON by way of a flat form: one "path value" line for each leaf, as in "items.0.key user-data".
# Strings stay escaped in that form, so no value can break out of its line.

cat >"$work/json-flatten.awk" <<'AWK'
# Records alternate between what lies outside strings and what lies inside one.

BEGIN { RS = "\"" }

function refuse() {
  refused = 1
  exit
}

function path(    level, text) {
  text = key[1]
  for (level = 2; level <= depth; level++) text = text "." key[level]
  return text
}

function leaf(value) {
  if (!depth || wants_key) refuse()
  print path(), value
}

function token(text) {
  if (text == "{" || text == "[") {
    if (depth ? wants_key || depth > 30 : opened++ || text == "[") refuse()
    closer[++depth] = text == "{" ? "}" : "]"
    key[depth] = 0
    wants_key = text == "{"
  } else if (text == "}" || text == "]") {
    if (text != closer[depth--]) refuse()
    wants_key = 0
  } else if (text == ",") {
    if (closer[depth] == "}") wants_key = 1
    else key[depth]++
  } else if (text == ":") wants_key = 0
  else if (text != "null") leaf(text)
}

{ gsub(/[\t\r\n]/, " ") }

NR % 2 {
  gsub(/\[|\]|[{}:,]/, " & ")
  for (i = 1; i <= NF; i++) token($i)
  next
}

wants_key {
  gsub(/[^A-Za-z0-9]/, "_")
  key[depth] = "" $0
  if (key[depth] == "") key[depth] = "_"
  next
}

{ leaf($0) }

END { exit (refused || !opened || depth) }
AWK
cat >"$work/json-unescape.awk" <<'AWK'
# Prints the value at `path` in the flat form, with its escapes turned to UTF-8.

function hex(digits,    i, value) {
  for (i = 1; i <= 4; i++) value = value * 16 + index("0123456789abcdef", tolower(substr(digits, i, 1))) - 1
  return value
}

function following(bits) {
  return sprintf("%c", 128 + int(bits) % 64)
}

function utf8(code) {
  if (code < 1) return "?"
  if (code < 128) return sprintf("%c", code)
  if (code < 2048) return sprintf("%c", 192 + int(code / 64)) following(code)
  if (code < 65536) return sprintf("%c", 224 + int(code / 4096)) following(code / 64) following(code)
  return sprintf("%c", 240 + int(code / 262144)) following(code / 4096) following(code / 64) following(code)
}

BEGIN { plain["n"] = "\n"; plain["t"] = "\t"; plain["r"] = ""; plain["/"] = "/" }

$1 == path {
  count = split(substr($0, length(path) + 2), pieces, /\\/)
  printf "%s", pieces[1]
  for (i = 2; i <= count; i++) {
    letter = substr(pieces[i], 1, 1)
    if (letter != "u") {
      printf "%s%s", (letter in plain ? plain[letter] : "?"), substr(pieces[i], 2)
      continue
    }
    code = hex(substr(pieces[i], 2, 4))
    if (pieces[i] ~ /^u[dD][89abAB]..$/ && pieces[i + 1] ~ /^u[dD][c-fC-F]/)
      code = 65536 + (code - 55296) * 1024 + hex(substr(pieces[++i], 2, 4)) - 56320
    printf "%s%s", utf8(code), substr(pieces[i], 6)
  }
  print ""
  exit
}
AWK
cat >"$work/json-pick.awk" <<'AWK'
# For each NAME=PATH in `wanted`, prints NAME and the start of the value at PATH in the flat form, still escaped.
# The path "metadata:KEY" is the value of that key in the metadata of an instance or a template.

{ value[$1] = substr($0, length($1) + 2, 300) }

$1 ~ /^(properties\.)?metadata\.items\.[0-9]+\.key$/ { path_of["metadata:" $2] = substr($1, 1, length($1) - 3) "value" }

END {
  count = split(wanted, pairs, " ")
  for (i = 1; i <= count; i++) {
    split(pairs[i], pair, "=")
    print pair[1], value[(pair[2] in path_of) ? path_of[pair[2]] : pair[2]]
  }
}
AWK
cat >"$work/rows.awk" <<'AWK'
# Prints the `fields` of each item of `list`, from the flat form, with "-" for one that is absent.
# Only the last field may hold spaces. After a field that is a URL, ":name" or ":zone" picks that part of it.

index($1, list ".") == 1 {
  value[$1] = substr($0, length($1) + 2)
  count = substr($1, length(list) + 2, index(substr($1, length(list) + 2), ".") - 1) + 1
}

END {
  width = split(fields, field, " ")
  for (item = 0; item < count; item++) {
    for (i = 1; i <= width; i++) {
      split(field[i], parts, ":")
      text = value[list "." item "." parts[1]]
      if (parts[2] == "zone") sub(/\/instances\/[^\/]*$/, "", text)
      if (parts[2] != "") {
        sub(/\?.*/, "", text)
        sub(/.*\//, "", text)
      }
      printf "%s%s", (text == "" ? "-" : text), (i < width ? " " : "\n")
    }
  }
}
AWK

# Filter: JSON to the flat form. Fails unless the input is one whole object.
json_flatten() {
  # With these two escapes respelt, every quote left opens or closes a string and every backslash starts an escape.
  sed -e 's/\\\\/\\u005c/g' -e 's/\\"/\\u0022/g' | awk -f "$work/json-flatten.awk"
}

# json_value FILE PATH: one value of a flat file, as text. Empty if it is absent.
json_value() {
  awk -v path="$2" -f "$work/json-unescape.awk" <"$1"
}

# load_values FILE NAME=PATH...: sets each variable to a short value of a flat file, such as an id or a state, or to
# nothing if it is absent. The names are ours, and the values are never evaluated.
load_values() {
  values_file=$1
  shift
  awk -v wanted="$*" -f "$work/json-pick.awk" <"$values_file" >"$work/values"
  while read -r value_name value; do
    eval "$value_name=\$value"
  done <"$work/values"
}
# Time is Google's, from the Date header of its replies: the local clock may be far from the VM's.

cat >"$work/unix-time.awk" <<'AWK'
function seconds(year, month, day, time,    days, part) {
  # Years that start in March end with their leap day.
  if (month < 3) { year--; month += 12 }
  days = 365 * year + int(year / 4) - int(year / 100) + int(year / 400) + int((153 * month - 457) / 5) + day - 719469
  split(time, part, ":")
  return days * 86400 + part[1] * 3600 + part[2] * 60 + part[3]
}

# Date: Fri, 25 Dec 2026 09:51:12 GMT. The last one counts, as a proxy's headers come first.
tolower($1) == "date:" {
  result = seconds($5 + 0, (index("JanFebMarAprMayJunJulAugSepOctNovDec", $4) + 2) / 3, $3, $6)
}

# 2026-12-25T01:51:12.345-08:00
/^[0-9]+-[0-9]+-[0-9]+T/ {
  result = seconds(substr($0, 1, 4) + 0, substr($0, 6, 2) + 0, substr($0, 9, 2), substr($0, 12, 8))
  if (match($0, /[-+][0-9][0-9]:[0-9][0-9]$/)) {
    offset = substr($0, RSTART + 1, 2) * 3600 + substr($0, RSTART + 4, 2) * 60
    result += substr($0, RSTART, 1) == "-" ? offset : -offset
  }
}

result > latest { latest = result }

END { if (keep == "latest") result = latest; if (result > 0) printf "%.0f\n", result }
AWK

wait_began=   # When the wait began, in Unix seconds. Known from the first reply on.
clock_lead=   # How far Google's clock is ahead of the local one. Likewise.
waited=0 # Seconds since then. While no reply comes, the pauses and the requests are added up instead.

# Filter: the last Date header or RFC 3339 timestamp, as Unix seconds. Empty if there is none.
unix_time() {
  awk -f "$work/unix-time.awk"
}

# Filter: the same, of the latest one.
latest_unix_time() {
  awk -v keep=latest -f "$work/unix-time.awk"
}

# set_clock UNIX_SECONDS
set_clock() {
  : "${wait_began:=$(($1 - waited))}"
  : "${clock_lead:=$(($1 - $(date +%s)))}"
  waited=$(($1 - wait_began))
}

# seconds_since UNIX_SECONDS
seconds_since() {
  echo $((wait_began + waited - $1))
}

# pause SECONDS
pause() {
  sleep "$1"
  waited=$((waited + $1))
}

# has_lasted KEY SECONDS: whether the first call with this key was at least that long ago.
has_lasted() {
  is_being_timed "$1" || echo "$waited" >"$work/since-$1"
  read -r first_seen <"$work/since-$1"
  [ $((waited - first_seen)) -ge "$2" ]
}

# is_being_timed KEY
is_being_timed() {
  [ -s "$work/since-$1" ]
}

# stop_timing KEY...: it starts no program, as a group's wait calls it for every VM in every poll.
stop_timing() {
  for timed; do
    ! is_being_timed "$timed" || : >"$work/since-$timed"
  done
}

# Whether shell arithmetic may see this text: decimal, and too short to overflow.
is_number() {
  case $1 in
    '' | *[!0-9]* | 0?* | ?????????????*) return 1 ;;
  esac
}

# Whether this text is safe in a URL, as a file name and as an argument.
is_name() {
  case $1 in
    '' | [!A-Za-z0-9]* | *[!A-Za-z0-9._:-]*) return 1 ;;
  esac
}

# require_name WHAT VALUE
require_name() {
  is_name "$2" || fail "The $1 \"$2\" is not valid; use letters, digits, \"-\", \"_\", \".\" or \":\"."
}

# short REVISION
short() {
  printf '%.12s' "$1"
}
# The inputs that every wait has.

project=${CONTAINER_VM_PROJECT-}
revision=${CONTAINER_VM_REVISION-}
timeout=${CONTAINER_VM_TIMEOUT_SECONDS-}

require_name project "$project"
require_name revision "$revision"
is_number "$timeout" || fail "The timeout \"$timeout\" is not valid; use a whole number of seconds."
# Calls to the Compute Engine API.

# Where Google's APIs are. Terraform does not tell a module the provider's endpoint or its universe.

universe=${GOOGLE_CLOUD_UNIVERSE_DOMAIN:-googleapis.com}
require_name GOOGLE_CLOUD_UNIVERSE_DOMAIN "$universe"
custom_endpoint=${CONTAINER_VM_ENDPOINT:-${GOOGLE_COMPUTE_CUSTOM_ENDPOINT-}}
endpoint=${custom_endpoint:-https://compute.$universe/compute/v1/}

# The ids of another universe's projects have a prefix, as in "s3ns:shop". A domain, as in "example.com:shop", is none.
case "$endpoint $project" in
  *" "*.*:*) ;;
  "https://compute.googleapis.com/compute/v1/ "*:*)
    fail "Project $project is in another universe than googleapis.com, and the wait cannot see the provider's." \
      "Set GOOGLE_CLOUD_UNIVERSE_DOMAIN to the provider's universe_domain, then apply again."
    ;;
esac
# The access token. Terraform would store one that it handed over, so the wait gets its own, and another whenever that
# one expires. It looks where the provider does, in the same order, and so is usually the same account.

token_sources="provider variable default_credentials gcloud_login metadata_server"
[ -z "${CONTAINER_VM_TOKEN_COMMAND-}" ] || token_sources="provider command"
token_origin=         # Where $token is from, in words.
token_has_worked=false
refused_sources=
outcome_if_refused="The deployment itself goes on. To confirm it, plan and apply again."
: >"$work/token-trouble"
export CLOUDSDK_CORE_DISABLE_FILE_LOGGING=true # gcloud's log would keep each token that it prints.

# call_with_token CURL_ARGUMENT...
call_with_token() {
  # The token goes by stdin, as anyone can list a process's arguments. -q keeps a .curlrc from turning on tracing.
  printf 'header = "Authorization: Bearer %s"\n' "$token" | curl -q --config - --silent --show-error --globoff "$@"
}

# Sets $token, or ends the script.
require_token() {
  [ -z "$token" ] || return 0
  find_token || fail_without_token "The wait for the deploy cannot get an access token where Terraform runs."
}

# Replaces $token after Google has refused it, or ends the script. Its source is asked again if the token had worked.
renew_token() {
  if [ "$token_has_worked" = true ]; then
    print_lines "The access token has expired; getting a new one"
    token_has_worked=false
  else
    refused_sources="$refused_sources $token_source"
    echo "Google refuses the token from $token_origin." >>"$work/token-trouble"
  fi
  # One hiccup of a token service must not fail a long rollout.
  find_token || { pause 5 && find_token; } ||
    fail_without_token "The access token has expired or was refused, and the wait can get no other."
}

find_token() {
  for token_source in $token_sources; do
    case $refused_sources in *"$token_source"*) continue ;; esac
    { "token_from_$token_source" && is_token "$token"; } 2>>"$work/token-trouble" || continue
    case $token_source in provider | command) return 0 ;; esac
    ! impersonate 2>>"$work/token-trouble" || return 0
  done
  return 1
}

is_token() {
  case $1 in
    '' | *[!A-Za-z0-9._~+/=-]*) return 1 ;;
  esac
}

token_from_provider() {
  token_origin="the Google provider" token=$provider_token
}

token_from_command() {
  token_origin=CONTAINER_VM_TOKEN_COMMAND
  token=$(sh -c "$CONTAINER_VM_TOKEN_COMMAND" </dev/null) && is_token "$token" && return
  echo "CONTAINER_VM_TOKEN_COMMAND failed, or printed something other than a token." >&2
  return 1
}

token_from_variable() {
  token_origin=GOOGLE_OAUTH_ACCESS_TOKEN token=$variable_token
  [ ! -f "$token" ] || token=$(cat "$token")
}

# The provider's variables hold a file's path or its text. gcloud knows neither, and reads only a file.
token_from_default_credentials() {
  token_origin="gcloud auth application-default"
  token=$(
    credentials=${GOOGLE_CREDENTIALS:-${GOOGLE_CLOUD_KEYFILE_JSON:-${GCLOUD_KEYFILE_JSON-}}}
    [ ! -f "$credentials" ] || credentials=$(cat "$credentials")
    [ -z "$credentials" ] || export GOOGLE_APPLICATION_CREDENTIALS=/dev/stdin
    printf '%s' "$credentials" | gcloud_token application-default
  )
}

token_from_gcloud_login() {
  token_origin="gcloud's own login"
  token=$(gcloud_token </dev/null)
}

gcloud_token() {
  command -v gcloud >/dev/null || { echo "gcloud is not on PATH." >&2 && return 1; }
  gcloud auth "$@" print-access-token --quiet
}

token_from_metadata_server() {
  token_origin="the metadata server"
  token=$(curl -q --silent --max-time 3 --noproxy '*' --header 'Metadata-Flavor: Google' --url \
    "http://${GCE_METADATA_HOST:-metadata.google.internal}/computeMetadata/v1/instance/service-accounts/default/token" |
    value_in_reply access_token)
  [ -n "$token" ] || echo "No metadata server has a token." >&2
}

impersonate() {
  impersonated=${GOOGLE_IMPERSONATE_SERVICE_ACCOUNT-}
  [ -n "$impersonated" ] || return 0
  token_origin="$token_origin, as $impersonated"
  grant=$(call_with_token --max-time 10 --header 'Content-Type: application/json' \
    --data '{"scope":["https://www.googleapis.com/auth/cloud-platform","https://www.googleapis.com/auth/userinfo.email"]}' \
    --url "https://iamcredentials.$universe/v1/projects/-/serviceAccounts/${impersonated##*/}:generateAccessToken")
  token=$(printf '%s\n' "$grant" | value_in_reply accessToken)
  ! is_token "$token" || return 0
  echo "No token from $token_origin: $(printf '%s\n' "$grant" | value_in_reply error.message)" >&2
  return 1
}

# value_in_reply FLAT_PATH: a filter, so that no token is written to a file.
value_in_reply() {
  json_flatten | awk -v path="$1" -f "$work/json-unescape.awk"
}

# fail_without_token LINE
fail_without_token() {
  fail "$1" "$(awk 'NF && !seen[$0]++' "$work/token-trouble" | quoted_lines)" "$outcome_if_refused" \
    "Install gcloud beside Terraform's credentials, or set CONTAINER_VM_TOKEN_COMMAND to a command that prints a token." \
    "$(provider_token_advice)"
}

provider_token_advice() {
  [ -n "$provider_token" ] ||
    echo "Or set token_from_provider (tokenFromProvider) to true. The provider's token is then in state and saved plans."
}

project_url=${endpoint%/}/projects/$project
reply=$work/reply # The last reply, flattened.
api_status=       # Its HTTP status; 000 if it did not arrive whole.
api_trouble=      # Why the last call has to be tried again; empty if it does not.

# api METHOD PATH PERMISSION: PATH is below the project, unless it names one. Returns 0 for a 200. Returns 1 for a 404
# and for trouble that may pass, which $api_status tells apart. Anything else ends the script.
api() {
  case $2 in
    projects/*) send_request "$1" "${endpoint%/}/$2" ;;
    *) send_request "$1" "$project_url/$2" ;;
  esac
  api_trouble=
  [ "$api_status" != 200 ] || return 0
  [ "$api_status" != 404 ] || return 1

  api_error=$(json_value "$reply" error.message | one_line)
  case "$api_status $(json_value "$reply" error.errors.0.reason) $api_error" in
    000*) api_trouble=$(one_line <"$work/curl-error") ;;
    5* | 408* | 429* | "403 "*[rR]ateLimitExceeded* | "400 resourceNotReady"*)
      api_trouble="HTTP $api_status${api_error:+: $api_error}"
      ;;
    *disableGuestAttributesAccess*) fail "Google says: $api_error" \
      "Guest attributes are disabled by the organization policy compute.disableGuestAttributesAccess." \
      "The agent cannot report without them. Exempt project $project from the policy, or turn the wait off." ;;
    *[Gg]uest\ [Aa]ttributes*disabled*) fail_guest_attributes_disabled ;;
    403*) fail_forbidden "$3" ;;
    *) fail "The Compute Engine API refused $1 $2 with HTTP $api_status${api_error:+: $api_error}" ;;
  esac
  if is_rate_limited; then
    print_progress "Google limits the rate of requests ($api_trouble); trying again more slowly"
  else
    print_progress "No answer from the Compute Engine API ($api_trouble); trying again"
  fi
  return 1
}

# Whether Google refused the last call as one too many.
is_rate_limited() {
  [ -n "$api_trouble" ] && { [ "$api_status" = 429 ] || [ "$api_status" = 403 ]; }
}

# send_request METHOD URL [BODY_FILE]
send_request() {
  require_token
  send_once "$@"
  while [ "$api_status" = 401 ]; do
    renew_token
    send_once "$@"
  done
  case $api_status in 200 | 404) token_has_worked=true ;; esac
}

send_once() {
  case $1 in
    GET) set -- --url "$2" ;;
    POST) set -- --url "$2" --data-binary "${3:+@$3}" --header 'Content-Type: application/json' ;;
  esac
  : >"$reply"
  : >"$work/body"
  if ! curl_result=$(call_with_token "$@" --connect-timeout 10 --max-time 30 --dump-header "$work/headers" \
    --output "$work/body" --write-out '%{http_code} %{time_total}' 2>"$work/curl-error"); then
    api_status=000
    curl_seconds=${curl_result#* }
    is_number "${curl_seconds%%.*}" && waited=$((waited + ${curl_seconds%%.*}))
    return
  fi
  api_status=${curl_result% *}
  reply_time=$(unix_time <"$work/headers")
  is_number "$reply_time" && set_clock "$reply_time"
  if ! { json_flatten <"$work/body" >"$reply" && is_number "$reply_time"; } && [ "$api_status" = 200 ]; then
    api_status=000
    echo "the reply is not JSON with a Date header" >"$work/curl-error"
  fi
}

# rows LIST FIELD...: one line for each item of a list in the last reply.
rows() {
  rows_list=$1
  shift
  awk -v list="$rows_list" -v fields="$*" -f "$work/rows.awk" <"$reply"
}

# fail_forbidden PERMISSION
fail_forbidden() {
  fail "Google says: $(json_value "$reply" error.message | one_line)" \
    "The wait needs the permission $1 in project $project. Its token is from $token_origin." "$outcome_if_refused" \
    "Grant it to that token's account (roles/compute.viewer has it), then apply again." "$(provider_token_advice)"
}

fail_guest_attributes_disabled() {
  fail "Guest attributes are disabled on the VM, so the agent cannot report." \
    "Keep enable-guest-attributes = TRUE in its metadata, or turn the wait off."
}

# Ends the script if the wait has run out while the API does not answer. One that only limits the rate is not down.
fail_if_api_is_down() {
  [ -z "$api_trouble" ] || is_rate_limited ||
    fail "Timed out after $timeout s with no answer from the Compute Engine API ($api_trouble)." \
      "The deployment itself goes on. To confirm it, apply again."
}
# Reads and judges an agent's status report (docs/development/formats.md). Any process on the VM can write one, so
# its fields are only ever compared or printed, and its numbers are checked before any arithmetic.

report=$work/report
FRESH_SECONDS=180   # The agent writes once a minute.
BOOT_SECONDS=300    # A VM that has the agent reports well within this time of starting.
PATIENCE_SECONDS=90 # For trouble that may pass: a new NAT takes about a minute.
GRANT_SECONDS=480   # A new IAM grant usually takes two minutes to have effect, and at times seven or more.

# read_report ZONE INSTANCE: leaves the flat report in $report, if $has_report says that the VM has one.
# Returns 1 if the API has to be asked again.
read_report() {
  has_report=false
  if api GET "zones/$1/instances/$2/getGuestAttributes?variableKey=container-vm%2Fstatus" \
    compute.instances.getGuestAttributes; then
    has_report=true
    json_value "$reply" variableValue | json_flatten >"$report" || : >"$report"
  else
    [ "$api_status" = 404 ]
  fi
}

# test/redeploy/verdicts.test.ts holds this and `container-vm status` to one table.
#
# judge_report INSTANCE_ID STARTED: STARTED is when the VM last started. Sets $summary, and $verdict to one of:
#   ready     this revision runs
#   waiting   the agent is on its way
#   troubled  a failure that may pass
#   denied    a refusal by IAM, which may pass more slowly
#   failed    a failure that will not
#   absent    no report since the VM started
#   silent    the report is too old to count
# $is_current says whether the report is this agent's recent word on this revision.
judge_report() {
  is_current=false
  if [ "$has_report" = false ]; then
    set_verdict absent "no report from the agent yet"
    return
  fi
  load_report
  if [ "$report_format" != 1 ] || ! is_number "$report_time"; then
    set_verdict troubled "the status is in an unknown format;" \
      "either a newer release of cdktf-container-vm runs the VM," \
      "or another program writes to its guest attribute container-vm/status"
  elif [ "$report_instance" != "$1" ] || [ "$report_time" -lt "$2" ]; then
    set_verdict absent "no report from the agent since the VM started"
  elif [ -z "$report_agent" ] && [ "${report_rejected:-$agent_version}" = "$agent_version" ]; then
    set_verdict failed "the agent could not start: $(report_text message)"
  elif report_age=$(seconds_since "$report_time") && [ "${report_age#-}" -gt "$FRESH_SECONDS" ]; then
    set_verdict silent "the agent's last report is not from the last $((FRESH_SECONDS / 60)) minutes"
  elif [ "$report_rejected" = "$agent_version" ]; then
    set_verdict failed "agent $agent_version could not start, so the previous one carries on: $(report_text agentError)"
  elif [ "$report_agent" != "$agent_version" ]; then
    set_verdict waiting "waiting for agent $agent_version to take over"
  else
    judge_deployment
  fi
}

judge_deployment() {
  report_detail=${message_start:+: $(report_text message)}
  if [ "$report_state" = stopped ]; then
    set_verdict waiting "the VM is shutting down"
  elif [ "$report_state" = waiting ]; then
    set_verdict waiting "booting$report_detail"
  elif [ -z "$report_wanted" ] && [ "$report_state" = failed ]; then
    # Perhaps an earlier declaration, which this apply has just mended.
    set_verdict troubled "the agent cannot read the declaration$report_detail"
  elif [ "$report_wanted" != "$revision" ]; then
    set_verdict waiting "waiting for the agent to see revision $(short "$revision")"
  else
    is_current=true
    case $report_state in
      running | completed)
        if [ "$report_running" = "$revision" ]; then
          set_verdict ready "revision $(short "$revision") is $report_state$report_detail"
        else
          set_verdict waiting "revision $(short "$revision") does not run yet"
        fi
        ;;
      degraded) set_verdict troubled "revision $(short "$revision") is degraded$report_detail" ;;
      failed) judge_failure ;;
      *) set_verdict waiting "deploying $(short "$revision")$(deploying_services)$report_detail" ;;
    esac
  fi
}

judge_failure() {
  if [ "$report_failure" = final ] && [ "$report_retrying" != true ]; then
    set_verdict failed "revision $(short "$revision") failed$report_detail"
  elif ! is_number "$report_attempt_time" || [ "$report_attempt_time" -le "$wait_began" ]; then
    # The cause may have been mended since, as by pushing the image.
    set_verdict waiting "waiting for the agent to try again after$report_detail"
  elif { [ "$report_failure" = missing ] || [ "$report_failure" = final ]; } && ! has_give_up_time; then
    set_verdict failed "revision $(short "$revision") failed$report_detail"
  elif [ "$report_failure" = denied ]; then
    set_verdict denied "revision $(short "$revision") is denied access, and a new grant takes minutes$report_detail"
  else
    set_verdict troubled "revision $(short "$revision") keeps failing$report_detail"
  fi
}

# How long the verdict may last before it fails the wait.
patience() {
  if [ "$verdict" = denied ]; then echo "$GRANT_SECONDS"; else echo "$PATIENCE_SECONDS"; fi
}

# set_verdict VERDICT WORDS...
set_verdict() {
  verdict=$1
  shift
  summary=$*
}

load_report() {
  load_values "$report" report_format=format report_instance=instanceId report_time=time \
    report_agent=agent report_rejected=rejectedAgent report_wanted=wanted report_running=running report_state=state \
    report_failure=failure report_retrying=retrying report_attempt_time=attemptTime \
    report_crash_time=crashTime report_settle_time=settleTime \
    report_give_up_time=giveUpTime report_retry=retry \
    message_start=message warnings_start=warnings services_start=services
  report_time=${report_time%%.*} report_attempt_time=${report_attempt_time%%.*}
  report_crash_time=${report_crash_time%%.*} report_settle_time=${report_settle_time%%.*}
  report_give_up_time=${report_give_up_time%%.*}
}

# report_text FIELD
report_text() {
  json_value "$report" "$1" | one_line
}

# Their names, as in " (db, web)". Nothing if there are none, as with only `container`.
deploying_services() {
  [ -n "$services_start" ] || return 0
  json_value "$report" services | awk -F '"' '
    $2 == "name" && $8 == "deploying" && ++count <= 12 { names = names ", " substr($4, 1, 63) }
    END { if (count) printf " (%s%s)", substr(names, 3), (count > 12 ? " and " (count - 12) " more" : "") }'
}

# Whether the agent will give this revision up by itself, and go back to the release that served.
has_give_up_time() {
  [ "$is_current" = true ] && is_number "$report_give_up_time"
}

# Whether a container of this revision has crashed since the wait began, even if it runs again. A job that has got to
# its end is past its failed tries.
has_crashed() {
  [ "$is_current" = true ] && [ "$report_running" = "$revision" ] && [ "$report_state" != completed ] &&
    is_number "$report_crash_time" && [ "$report_crash_time" -ge "$wait_began" ]
}

# When the VM last started, in Unix seconds, from $created_at and $last_started_at.
start_time() {
  printf '%s\n' "${last_started_at:-$created_at}" | unix_time
}
# What the user is told of a report that has been judged.

: >"$work/warned"

# print_warnings_and_job_logs INSTANCE: each warning once, and the last lines of the first job to complete.
print_warnings_and_job_logs() {
  [ "$is_current" = true ] || return 0
  [ -z "$warnings_start" ] || print_new_warnings "$1"
  if [ "$verdict $report_state" = "ready completed" ] && [ ! -s "$work/job-logs" ]; then
    last_log_lines "$1" >"$work/job-logs"
    [ ! -s "$work/job-logs" ] || print_lines "$(cat "$work/job-logs")"
  fi
}

# print_new_warnings INSTANCE
print_new_warnings() {
  json_value "$report" warnings | head -n 50 | cut -b 1-1500 >"$work/warnings"
  while read -r warning; do
    if [ -n "$warning" ] && ! grep -Fqx -e "$warning" "$work/warned"; then
      printf '%s\n' "$warning" >>"$work/warned"
      print_lines "Warning: $1: $warning"
    fi
  done <"$work/warnings"
}

# last_log_lines INSTANCE
last_log_lines() {
  report_logs=$(json_value "$report" logs)
  [ -z "$report_logs" ] || printf '%s\n' "Last log lines on $1:" "$(printf '%s\n' "$report_logs" | quoted_lines)"
}

# explain_failure INSTANCE: the logs, then the reason, which has to come late to be in Terraform's error.
explain_failure() {
  last_log_lines "$1"
  printf '%s\n' "$1: $summary"
  if is_name "$report_running" && [ "$report_running" != "$revision" ]; then
    case $summary in
      *"$(short "$report_running")"*) ;; # The agent has said so.
      *) echo "Revision $(short "$report_running") runs there instead." ;;
    esac
  fi
}
# What the group's templates hold. One is for most of its VMs, and a canary has another.

main_template='' canary_template='' canary_size=0
# The one in hand, and with it $revision, $runtime and $agent_version.
template=''
declared_revisions="$revision ${CONTAINER_VM_CANARY_REVISION-}"

# Takes them from $work/versions. Returns 1 if the API has to be asked again.
read_targets() {
  main_template='' canary_template='' canary_size=0 held=''
  while read -r version_template fixed percent version_link; do
    require_name "template name" "$version_template"
    [ -f "$work/template-$version_template" ] || read_template "$version_template" "$version_link" || return
    read -r _ _ held_revision <"$work/template-$version_template"
    held="$held $held_revision"
    if is_number "$percent" && [ "$percent" -gt 0 ]; then
      canary_template=$version_template canary_size=$(((size * percent + 50) / 100))
    elif is_number "$fixed"; then
      canary_template=$version_template canary_size=$((fixed < size ? fixed : size))
    else
      main_template=$version_template
    fi
  done <"$work/versions"
  for declared in $declared_revisions; do
    case "$held " in
      *" $declared "*) ;;
      *) fail "No template of the group $group holds revision $(short "$declared")." \
        "Give the template all of the declaration's metadata, with no ignore_changes on it or on the group's version." \
        "If something else changed the group during this apply, plan and apply again." ;;
    esac
  done
}

# read_template NAME LINK
read_template() {
  template_path=${2%%\?*}
  api GET "projects/${template_path#*projects/}" compute.instanceTemplates.get || return
  load_values "$reply" held_agent=metadata:container-vm-agent-version held_revision=metadata:container-vm-revision \
    konlet_declaration=metadata:gce-container-declaration
  if is_name "$held_agent" && is_name "$held_revision"; then
    echo "agent $held_agent $held_revision"
  elif [ -n "$konlet_declaration" ]; then
    # One that takes only upstream-compat's metadata_value has no revision in its metadata.
    is_name "$held_revision" || held_revision=$CONTAINER_VM_REVISION
    echo "konlet - $held_revision"
  else
    echo "none - -"
  fi >"$work/template-$1"
}

# use_target TEMPLATE: returns 1 unless it is one of the group's.
use_target() {
  [ -n "$1" ] && { [ "$1" = "$main_template" ] || [ "$1" = "$canary_template" ]; } || return
  template=$1
  read -r runtime agent_version revision <"$work/template-$1"
}
# The group's manager: its settings, its list of members and its errors.

manager=${CONTAINER_VM_MANAGER-}
manager=projects/${manager#*projects/}
group=${manager##*/}
case $manager in
  *[!A-Za-z0-9._:/-]*) group='' ;;
  projects/*/*/*/instanceGroupManagers/*) ;;
  *) group='' ;;
esac
is_name "$group" || fail "\"${CONTAINER_VM_MANAGER-}\" is not the self link of an instance group manager."
# A new autoscaled group is empty and stable until its autoscaler acts, which must not pass for done.
min_size=${CONTAINER_VM_MIN_SIZE-}
[ -z "$min_size" ] || is_number "$min_size" || fail "The least size \"$min_size\" is not valid; use a whole number."

size=0 initial_delay=0 health_check='' replacement=''
: >"$work/members"

read_manager() {
  if ! api GET "$manager" compute.instanceGroupManagers.get; then
    [ "$api_status" != 404 ] || fail "The group $group does not exist. If it was deleted, apply again to create it."
    return 1
  fi
  load_values "$reply" size=targetSize autoscaler=status.autoscaler \
    health_check=autoHealingPolicies.0.healthCheck initial_delay=autoHealingPolicies.0.initialDelaySec \
    action_on_failure=instanceLifecyclePolicy.defaultActionOnFailure update_type=updatePolicy.type \
    minimal_action=updatePolicy.minimalAction replacement=updatePolicy.replacementMethod \
    manager_is_done=status.versionTarget.isReached is_stable=status.isStable
  is_number "$initial_delay" || initial_delay=0
  [ "$is_stable" = true ] || manager_is_done=false
  rows versions instanceTemplate:name targetSize.fixed targetSize.percent instanceTemplate >"$work/versions"
  is_number "$size" || size=0
  read_min_size "$autoscaler" || return
  [ "$size" -ge "${min_size:-0}" ] || size=$min_size
  read_targets && check_update_policy
}

# read_min_size AUTOSCALER
read_min_size() {
  [ -z "$min_size" ] && [ -n "$1" ] || return 0
  api GET "projects/${1#*projects/}" compute.autoscalers.get || return
  min_size=$(json_value "$reply" autoscalingPolicy.minNumReplicas)
  is_number "$min_size" || min_size=0
}

check_update_policy() {
  use_target "$main_template" || return
  case "$runtime $minimal_action" in
    "konlet REFRESH" | "konlet NONE")
      fail "The update policy of $group only rewrites its VMs' metadata, and konlet then keeps the old container." \
        'Set minimal_action in its update_policy to "REPLACE", or move to the agent runtime.'
      ;;
  esac
}

# list_pages METHOD CALL LIST FIELD...: the rows of every page of one of the manager's lists, in $work/rows.
list_pages() {
  list_method=$1 list_call=$2 page=
  shift 2
  : >"$work/rows"
  while api "$list_method" "$manager/$list_call?maxResults=500${page:+&pageToken=$page}" \
    compute.instanceGroupManagers.list; do
    rows "$@" >>"$work/rows"
    page=$(json_value "$reply" nextPageToken)
    [ -n "$page" ] || return 0
    page=$(printf '%s\n' "$page" | sed 's/%/%25/g; s/+/%2B/g; s/=/%3D/g; s/&/%26/g; s|/|%2F|g')
  done
  return 1
}

list_members() {
  list_pages POST listManagedInstances managedInstances instance:name instance:zone id version.instanceTemplate:name \
    currentAction instanceStatus instanceHealth.0.detailedHealthState lastAttempt.errors.errors.0.message &&
    mv "$work/rows" "$work/members"
}

# A regional group may drop a VM that it cannot make from its list, and then only the list of errors tells of it.
check_manager_errors() {
  list_pages GET listErrors items timestamp instanceActionDetails.version.instanceTemplate:name \
    instanceActionDetails.instance:name error.code error.message && [ -s "$work/rows" ] || return
  # The timestamps share one offset, so they sort as text. A VM that has come up since is no longer in trouble.
  awk -v main="$main_template" -v canary="$canary_template" 'FILENAME == ARGV[1] { status[$1] = $6; next }
    ($2 == main || $2 == canary) && $4 !~ /HEALTHY/ && !(($3 in status) && status[$3] == "RUNNING")' \
    "$work/members" "$work/rows" | sort | tail -n 1 >"$work/newest-error"
  read -r error_time error_template error_instance error_code error_message <"$work/newest-error" || return
  error_time=$(printf '%s\n' "$error_time" | unix_time)
  # An error from before the last VM came up has been overcome.
  if is_number "$error_time" && [ "$error_time" -gt $((wait_began + made_at)) ] && use_target "$error_template"; then
    note_creation_trouble "$error_instance ($error_code)" "$error_message"
  fi
}

# note_creation_trouble WHO MESSAGE: a zone that has run out may have room a minute later, wherever that is reported.
note_creation_trouble() {
  creation_error="The group cannot create $1: $(row_text "$2")"
  note_trouble creation "$creation_error" "$creation_error"
}

# creation_advice ERROR: Google's message does not say whose permission is missing, or what would find room.
creation_advice() {
  case $1 in
    *"Required '"*"' permission"*)
      echo "A group creates its VMs as PROJECT_NUMBER@cloudservices.gserviceaccount.com, which needs that permission."
      echo "In a Shared VPC, give it roles/compute.networkUser on the subnetwork."
      ;;
    *"does not have enough resources"*)
      echo "The group keeps trying. For room sooner, use another machine type or zone."
      echo "The target shape BALANCED helps only a new or growing group: a rollout keeps each VM's zone."
      ;;
  esac
}

# row_text FIELD: the text of a row's last field, which is still escaped.
row_text() {
  printf 'text %s\n' "$1" >"$work/row-text"
  json_value "$work/row-text" text | one_line
}

# fail_rollout LINE...: ends with what becomes of the group.
fail_rollout() {
  fail "$@" "$(
    if [ -z "$template" ]; then
      exit
    elif [ "$template" = "$canary_template" ]; then
      echo "Template $template stays the target for $canary_size of the VMs of $group" \
        "until you remove this canary or fix it."
      echo "The others keep their revision."
    else
      echo "Template $template stays the target for new VMs of $group until you revert this change or fix it."
      echo "That goes for autoscaled VMs too. A repaired VM keeps its own template."
    fi
    if [ "$replacement" = RECREATE ] && [ "$size" = 1 ]; then
      echo "A group of one that recreates its VM cannot roll back, so it stays down until then."
      echo "Where that matters, use one VM (ContainerVm, or the module container-vm), which rolls back by itself."
    elif [ -z "$health_check" ] && [ "$minimal_action" != REFRESH ]; then
      echo "The group has no health check, so Google goes on replacing the VMs that still serve."
    fi
  )" "$(print_further_commands "$group" "$(group_flags)" "$revision")"
}

# Where the group is, in the words of the container-vm command.
group_flags() {
  printf '%s\n' "$manager" |
    awk -F / '{ print ($3 == "zones" ? "--zone " $4 " --group" : "--region " $4), "--project", $2 }'
}
# The group's VMs. Only those on a target template are judged, so a broken one cannot fail its own fix.
# Trouble is timed by the VM's name, which outlasts autohealing.

POLL_SECONDS=6
REPORTS_PER_POLL=20
# Google allows a VM's guest attributes ten queries a minute, and its agent needs some of them to write the report.
POLLS_PER_READ=2      # Of a healthy VM that has yet to confirm.
POLLS_PER_SLOW_READ=4 # Of one that has confirmed, or is not healthy.
POLLS_AFTER_REFUSAL=5

HEALTH_MARGIN_SECONDS=30 # On top of the group's initial delay, after which autohealing gives up on a VM.
MONITORING_SECONDS=600   # Google may take this long to begin probing, and a VM's health is UNKNOWN until then.

members=0
made=0
updated=0
canaries=0
last_round= # The poll since which the group has looked done. Empty while it does not.
: >"$work/unfinished"

# Reads one line of $work/members, and takes its template in hand if that is a target.
read_member() {
  read -r member member_zone member_id member_template member_action member_status member_health member_error ||
    return
  [ "$member_health" != - ] || member_health=UNKNOWN
  is_new=true
  use_target "$member_template" || is_new=false
}

is_new_and_up() {
  [ "$is_new $member_status" = "true RUNNING" ] && is_name "$member" || return
  # Under any other action, the VM that runs may still be the one made from the previous template.
  case $member_action in
    NONE | VERIFYING | CREATING) ;;
    *) return 1 ;;
  esac
}

is_healthy() {
  [ -z "$health_check" ] || [ "$member_health" = HEALTHY ]
}

# is_confirmed POLL: whether the last word from the VM, read in that poll or later, is that it runs the revision.
is_confirmed() {
  [ "$runtime" = agent ] || return 0
  confirmation=$work/confirmed-$member-$member_id-$template
  [ -f "$confirmation" ] && read -r confirmed_in <"$confirmation" && [ "$confirmed_in" -ge "$1" ]
}

# are_all_confirmed POLL
are_all_confirmed() {
  while read_member; do
    is_confirmed "$1" || return
  done <"$work/members"
}

# Reads a few of the reports that are due: of unhealthy VMs, then of unconfirmed ones, then of the rest, which may have
# crashed since. Of each kind, those not read for longest come first.
check_reports() {
  while read_member; do
    if ! is_new_and_up || [ "$runtime" != agent ]; then continue; fi
    last_read=-$POLLS_AFTER_REFUSAL least_gap=0
    [ ! -f "$work/read-$member" ] || read -r last_read least_gap <"$work/read-$member"
    if ! is_healthy; then
      rank=0 gap=$POLLS_PER_SLOW_READ
    elif ! is_confirmed 0; then
      rank=1 gap=$POLLS_PER_READ
    elif ! is_confirmed "${last_round:-0}"; then
      rank=1 gap=1
    else
      rank=2 gap=$POLLS_PER_SLOW_READ
    fi
    [ $((polls - last_read)) -ge $((gap > least_gap ? gap : least_gap)) ] || continue
    echo "$rank $last_read $member $member_zone $member_id $member_template"
  done <"$work/members" | sort -k 1,1n -k 2,2n | head -n "$REPORTS_PER_POLL" >"$work/due"
  while read -r _ _ member member_zone member_id member_template; do
    use_target "$member_template"
    check_report
    least_gap=0
    ! is_rate_limited || least_gap=$POLLS_AFTER_REFUSAL
    echo "$polls $least_gap" >"$work/read-$member"
  done <"$work/due"
}

check_report() {
  read_report "$member_zone" "$member" || return
  api GET "zones/$member_zone/instances/$member?fields=id,lastStartTimestamp,creationTimestamp" compute.instances.get ||
    return
  load_values "$reply" actual_id=id created_at=creationTimestamp last_started_at=lastStartTimestamp
  started=$(start_time)
  is_number "$started" || return
  judge_report "$actual_id" "$started"
  ! has_crashed || set_verdict failed "revision $(short "$revision") crashed after it had settled: $(report_text crash)"
  print_warnings_and_job_logs "$member"

  echo "$member: $summary" >"$work/summary-$member"
  if [ "$verdict" = ready ]; then
    echo "$polls" >"$work/confirmed-$member-$member_id-$template"
    stop_timing "report-$member" "denied-$member"
    return
  fi
  rm -f "$work/confirmed-$member-$member_id-$template"
  case $verdict in
    failed) fail_rollout "$(explain_failure "$member")" ;;
    troubled) note_trouble "report-$member" "$member: $summary" "$(explain_failure "$member")" ;;
    denied)
      # It cannot be healthy yet. Autohealing may recreate it meanwhile, and the grant then has effect all the same.
      stop_timing "health-$member"
      note_trouble "denied-$member" "$member: $summary" "$(explain_failure "$member")" "$GRANT_SECONDS"
      ;;
    silent) note_trouble "report-$member" "$member: $summary" "The agent on $member has gone silent: $summary" ;;
    absent)
      [ "$(seconds_since "$started")" -le "$BOOT_SECONDS" ] ||
        fail_rollout "The agent on $member never reported in the $(seconds_since "$started") s since the VM started." \
          "The image has to run cloud-init, as Container-Optimized OS does. See how the boot went with:" \
          "  gcloud compute instances get-serial-port-output $member --zone $member_zone --project $project"
      ;;
  esac
}

# note_trouble KEY LINE EXPLANATION [SECONDS]: prints the line the first time, and fails once the trouble has lasted.
note_trouble() {
  is_being_timed "$1" || print_lines "$2"
  printf '%s\n' "$3" >"$work/trouble"
  set -- "$1" "$3" "${4:-$PATIENCE_SECONDS}"
  has_lasted "$1" "$3" || return 0
  fail_rollout "$2" "$(echo "That has lasted $3 s." && if [ "$1" = creation ]; then creation_advice "$2"; fi)"
}

# Counts $members, those $made from a target template, the $updated ones, and the $canaries among those.
# Ends the script over one that cannot be made, stays unhealthy, or will never be updated.
survey_members() {
  members=0 made=0 updated=0 canaries=0
  : >"$work/unfinished"
  while read_member; do
    members=$((members + 1))
    ! is_new_and_up || made=$((made + 1))
    if is_new_and_up && is_healthy; then
      stop_timing "health-$member" "unknown-$member"
      if [ "$member_action" = NONE ] && is_confirmed 0; then
        updated=$((updated + 1))
        [ "$template" != "$canary_template" ] || canaries=$((canaries + 1))
        continue
      fi
    elif is_new_and_up && [ "$action_on_failure" = DO_NOTHING ] && ! is_confirmed 0; then
      : # Google leaves it all the time that it needs, and its agent reports a failure.
    elif is_new_and_up && [ "$member_health" = UNKNOWN ]; then
      ! has_lasted "unknown-$member" $((initial_delay + MONITORING_SECONDS)) || fail_unhealthy
    elif is_new_and_up; then
      ! has_lasted "health-$member" $((initial_delay + HEALTH_MARGIN_SECONDS)) || fail_unhealthy
    elif [ "$is_new" = true ] && [ "$member_error" != - ] && is_name "$member"; then
      note_creation_trouble "$member" "$member_error"
    elif [ "$is_new $member_action $update_type" = "false NONE OPPORTUNISTIC" ]; then
      fail "$member keeps the container of template $member_template: the update policy of $group is OPPORTUNISTIC." \
        'Set type in its update_policy to "PROACTIVE", or turn the wait off.'
    fi
    echo "$member: template $member_template, action $member_action, status $member_status, health $member_health" \
      >>"$work/unfinished"
  done <"$work/members"
}

fail_unhealthy() {
  fail_rollout "$(
    [ ! -f "$work/trouble" ] || cat "$work/trouble"
    [ ! -f "$work/summary-$member" ] || cat "$work/summary-$member"
    echo "$member is still $member_health on the group's health check, past the initial delay of $initial_delay s."
    echo "Check that the container serves, and that a firewall rule lets in 35.191.0.0/16 and 130.211.0.0/22."
    echo "The initial delay has to be long enough to boot, pull and start."
  )"
}

# The VMs that are not done, new ones first.
describe_unfinished() {
  { grep -F " template $template," "$work/unfinished"; grep -Fv " template $template," "$work/unfinished"; } | head -n 5
}

most_updated=0
progress_at=0 # When one more VM was last ready.
made_before=0
made_at=0 # When one more VM last came up, ready or not.

poll_group() {
  read_manager && list_members || return
  check_reports
  survey_members
  print_tally
  [ "$updated" -le "$most_updated" ] || most_updated=$updated progress_at=$waited
  if [ "$made" -gt "$made_before" ]; then
    made_at=$waited
    stop_timing creation
  fi
  made_before=$made
  if [ "$manager_is_done" = true ] && [ "$updated" -eq "$members" ] && [ "$updated" -ge "$size" ]; then
    # A VM that was confirmed early may have crashed since, so all are read once more.
    : "${last_round:=$polls}"
    ! are_all_confirmed "$last_round" || exit 0
  else
    last_round=
  fi
  [ $((polls % 2)) -ne 0 ] || check_manager_errors
}

print_tally() {
  use_target "$main_template"
  # Until a canary holds, the VM that it is to replace counts among the others.
  others=$((updated - canaries)) places=$((size - canary_size))
  tally="$((others < places ? others : places)) of $places on $(short "$revision")"
  if [ -n "$canary_template" ]; then
    use_target "$canary_template"
    tally="$tally, and $canaries of $canary_size on canary $(short "$revision")"
  fi
  print_progress "$group: $tally"
}

# Unless the user has set it, the timeout is for each step, as a large group takes many.
has_timed_out() {
  if [ "${CONTAINER_VM_TIMEOUT_GROWS-}" = true ]; then
    stalled=$((waited - progress_at))
    [ "$stalled" -ge "$timeout" ] && [ "$stalled" -ge $((initial_delay + MONITORING_SECONDS)) ]
  else
    [ "$waited" -ge "$timeout" ]
  fi
}

fail_timed_out() {
  fail_if_api_is_down
  use_target "$main_template"
  [ "$canaries" -ge "$canary_size" ] || use_target "$canary_template"
  fail_rollout "$(
    [ ! -f "$work/trouble" ] || cat "$work/trouble"
    describe_unfinished
    echo "Timed out after $waited s with $tally."
    echo "The rollout goes on. If it only needs longer, raise the timeout and apply again."
  )"
}

polls=0 tally="no word of the VMs"
while :; do
  poll_group
  ! has_timed_out || fail_timed_out
  polls=$((polls + 1))
  if [ "$last_round" = $((polls - 1)) ]; then
    pause 1 # All looks done, and only the last reading is left.
  else
    pause $((POLL_SECONDS + size / 100)) # A large group is a long list, and takes long anyway.
  fi
done
