#!/bin/sh
# Succeeds once the agent on one VM reports that the declared revision runs, and fails with the reason otherwise.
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
# The one VM that a wait is about.

zone=${CONTAINER_VM_ZONE-}
instance=${CONTAINER_VM_INSTANCE-}
instance_id=${CONTAINER_VM_INSTANCE_ID-}
require_name zone "$zone"
require_name "instance name" "$instance"
require_name "instance id" "$instance_id"

instance_file=$work/instance

# gcloud_hint VERB: a command for the reader to run.
gcloud_hint() {
  echo "  gcloud compute instances $1 $instance --zone $zone --project $project"
}

# fail_deploy LINE...
fail_deploy() {
  fail "$@" ${retry_advice:+"$retry_advice"} \
    "$(print_further_commands "$instance" "--zone $zone --project $project" "$revision")"
}

# Returns 0 if the VM is up with this revision in its metadata, and 1 if that may yet come. Otherwise ends the script.
# The script that includes this file defines check_metadata.
check_instance() {
  if ! api GET "zones/$zone/instances/$instance" compute.instances.get; then
    [ "$api_status" != 404 ] || fail "$instance does not exist in zone $zone of project $project." \
      "If it was deleted, apply again to create it."
    return 1
  fi
  mv "$reply" "$instance_file"

  load_values "$instance_file" actual_id=id instance_status=status \
    created_at=creationTimestamp last_started_at=lastStartTimestamp \
    actual_revision=metadata:container-vm-revision actual_agent=metadata:container-vm-agent-version \
    guest_attributes=metadata:enable-guest-attributes declared_wait=metadata:container-vm-wait-seconds
  [ "$actual_id" = "$instance_id" ] ||
    fail "$instance was replaced by another VM of the same name during this apply. Plan and apply again."
  check_metadata

  case $instance_status in
    RUNNING) return 0 ;;
    PENDING_STOP | STOPPING | STOPPED | TERMINATED)
      fail "$instance is stopped ($instance_status), so nothing runs on it. Start it, then apply again:" \
        "$(gcloud_hint start)"
      ;;
    SUSPENDING | SUSPENDED)
      fail "$instance is suspended, so nothing runs on it. Resume it, then apply again:" "$(gcloud_hint resume)"
      ;;
  esac
  print_progress "$instance: the VM is $instance_status"
  return 1
}

# require_metadata KEY ACTUAL EXPECTED
require_metadata() {
  [ "$2" = "$3" ] ||
    fail "The metadata of $instance does not hold this deployment: $1 is \"$(short "$2")\", not \"$(short "$3")\"." \
      "Give the instance all of the declaration's metadata, with no ignore_changes on it." \
      "If something else changed it during this apply, plan and apply again."
}

# fail_timed_out LINE...
fail_timed_out() {
  fail_if_api_is_down
  fail_deploy "$@" "Timed out after $timeout s waiting for revision $(short "$revision"). Last seen: $last_progress" \
    "If the VM only needs longer, raise the timeout and apply again."
}
# When to read the VM's report. Google allows a VM's guest attributes ten queries a minute, which may well include
# reads from outside. So the wait takes five or six, and leaves the rest to the agent whose report it waits for.

FIRST_READ_SECONDS=6 # No deploy is done sooner: by default a container settles for 5 s.
READ_GAP_SECONDS=12
BOOT_GAP_SECONDS=18 # In a VM's first minute, Google's guest agent spends some of the ten too.
LATE_GAP_SECONDS=6
LONGEST_GAP_SECONDS=30

gap=0
borrowed=0 # By how much the last gap was cut short, which the next one makes up for.
awaited_settle_time=
missed_settle_time=

pause_before_first_read() {
  gap=0
  ! is_booting || gap=$((BOOT_GAP_SECONDS - $(seconds_since "$started")))
  gap=$((gap > FIRST_READ_SECONDS ? gap : FIRST_READ_SECONDS))
  pause $((gap < timeout ? gap : timeout))
}

pause_before_next_read() {
  if is_rate_limited; then
    gap=$((gap > READ_GAP_SECONDS ? LONGEST_GAP_SECONDS : 2 * READ_GAP_SECONDS))
  else
    gap=$READ_GAP_SECONDS
    ! is_booting || gap=$BOOT_GAP_SECONDS
    gap=$((gap + borrowed)) borrowed=0
    shorten_gap_to_settle_time
  fi
  pause "$gap"
}

is_booting() {
  [ -n "$wait_began" ] && [ $((wait_began - started)) -lt 30 ] && [ "$(seconds_since "$started")" -lt 60 ]
}

# The outcome is due when the containers have settled. A slow last probe, or a write that Google has refused, may delay
# it by seconds, so one more read comes early. After that the agent may need the next query more.
shorten_gap_to_settle_time() {
  is_number "${report_settle_time-}" || return 0
  if [ "$report_settle_time" != "$awaited_settle_time" ]; then
    due_in=$((1 - $(seconds_since "$report_settle_time")))
    [ "$due_in" -gt "$gap" ] || gap=$((due_in > 1 ? due_in : 1)) awaited_settle_time=$report_settle_time
  elif [ "$report_settle_time" != "$missed_settle_time" ]; then
    borrowed=$((gap - LATE_GAP_SECONDS)) gap=$LATE_GAP_SECONDS missed_settle_time=$report_settle_time
  fi
}
# Asks the agent for another try, through a metadata key that is removed again. A request also tells the agent how long
# this apply waits (docs/development/formats.md).

cat >"$work/set-request.awk" <<'AWK'
# From an instance in the flat form, prints the body of a setMetadata that changes only container-vm-retry: to
# $REQUEST, or to nothing if that is empty. The other values are never unescaped, so they go back as they came.

$1 ~ /^metadata\./ { field[$1] = substr($0, length($1) + 2) }

END {
  printf "{\"fingerprint\":\"%s\",\"items\":[", field["metadata.fingerprint"]
  for (i = 0; ("metadata.items." i ".key") in field; i++) {
    item = "metadata.items." i
    if (field[item ".key"] == "container-vm-retry") continue
    printf "%s{\"key\":\"%s\"", comma, field[item ".key"]
    # Some awks limit what printf formats, but not what print writes.
    if ((item ".value") in field) print ",\"value\":\"" field[item ".value"] "\""
    printf "}"
    comma = ","
  }
  if (ENVIRON["REQUEST"] != "") printf "%s{\"key\":\"container-vm-retry\",\"value\":\"%s\"}", comma, ENVIRON["REQUEST"]
  print "]}"
}
AWK

ECHO_SECONDS=90 # Google may hold up the agent's next report for a minute.
SLOW_DEPLOY_SECONDS=60

plan_time=$(printf '%s\n' "${CONTAINER_VM_PLAN_TIME-}" | unix_time) # By the runner's clock.
instance_url=$project_url/zones/$zone/instances/$instance
nonce=       # Set once the wait has asked.
request=     # The key's value, while the metadata may hold it.
echo_due=0   # Until the wait has lasted this long, the agent may be yet to see the request.
operation=   # The last change to the metadata, until it has ended.
retry_advice=

trap '(withdraw_request); rm -rf "$work"' EXIT

# Follows a judged report. It may put off a verdict of failure.
ask_for_retry_if_needed() {
  [ "$is_current" = true ] || return 0
  if [ -z "$nonce" ] && { was_given_up_earlier || needs_deadline; }; then
    make_request
  elif [ -n "$request" ] && [ "$report_retry" = "$nonce" ]; then
    echo_due=0
    withdraw_request
  fi
  if [ "$verdict" = failed ] && awaits_echo; then
    set_verdict waiting "asking the agent to try revision $(short "$revision") again"
  fi
}

awaits_echo() {
  [ "$waited" -lt "$echo_due" ]
}

is_given_up() {
  [ "$report_state $report_failure" = "failed final" ] && [ "$report_retrying" != true ]
}

# A revision may also fail in this apply before the wait begins, and must not then be deployed twice.
was_given_up_earlier() {
  is_given_up && is_number "$plan_time" && is_number "$report_attempt_time" &&
    [ "$report_attempt_time" -lt $((plan_time + clock_lead)) ]
}

# On an instance of the user's own, only a request tells the agent that an apply waits. A quick deploy needs none.
needs_deadline() {
  [ -z "$declared_wait" ] && ! has_give_up_time || return
  case $report_state in
    failed) ! is_given_up && is_name "$report_running" && [ "$report_running" != "$revision" ] ;;
    deploying)
      [ "$waited" -ge "$timeout" ] ||
        { is_number "$report_attempt_time" && [ "$(seconds_since "$report_attempt_time")" -ge "$SLOW_DEPLOY_SECONDS" ]; }
      ;;
    *) return 1 ;;
  esac
}

make_request() {
  nonce=$((wait_began + waited))-$$
  request="$revision $((timeout > waited ? timeout - waited : 1)) $nonce"
  if change_metadata add; then
    echo_due=$((waited + ECHO_SECONDS))
    return
  fi
  retry_advice="The wait could not ask the agent for another try that ends with this apply ($metadata_trouble).
That takes compute.instances.setMetadata on the VM, and iam.serviceAccounts.actAs on its service account.
Grant them to the account of the token from $token_origin, or change redeployToken (redeploy_token in modules)."
}

withdraw_request() {
  [ -n "$request" ] || return 0
  change_metadata remove ||
    print_lines "Warning: $instance: container-vm-retry may be left in its metadata ($metadata_trouble)." \
      "The next apply removes it."
  request=
}

# change_metadata add|remove: reads the metadata until it is as wanted. Its fingerprint makes Google refuse a write
# that would undo someone else's. Returns 1, with the reason in $metadata_trouble.
change_metadata() {
  metadata_trouble="the change had no effect"
  for try in 1 2 3 4 5 6; do
    [ -z "$operation" ] || call_for_metadata POST "$project_url/zones/$zone/operations/$operation/wait"
    operation=
    if call_for_metadata GET "$instance_url"; then
      load_values "$reply" held_request=metadata:container-vm-retry
      if [ "$held_request" = "$request" ]; then
        [ "$1" = remove ] || return 0
        write_metadata ""
      else
        [ "$1" = add ] || return 0
        write_metadata "$request"
      fi
    fi
    case "$1 $api_status $(json_value "$reply" error.errors.0.reason)" in
      "remove 404"*) return 0 ;;
      *" 403 forbidden" | *" 403 insufficientPermissions") return 1 ;;
    esac
    pause "$try"
  done
  return 1
}

# write_metadata VALUE: sends the last reply's metadata back with this request, or with none. It goes by a file, as
# anyone can list a process's arguments.
write_metadata() {
  REQUEST=$1 awk -f "$work/set-request.awk" <"$reply" >"$work/metadata" &&
    call_for_metadata POST "$instance_url/setMetadata" "$work/metadata" || return
  operation=$(json_value "$reply" name)
  is_name "$operation" || operation=
}

# call_for_metadata METHOD URL [BODY_FILE]: unlike `api`, it does not end the script over a refusal.
call_for_metadata() {
  send_request "$@"
  refusal=$(json_value "$reply" error.errors.0.message | one_line)
  [ "$api_status" != 200 ] || [ -n "$refusal" ] || return 0
  metadata_trouble=${refusal:-HTTP $api_status}
  return 1
}
# Waits for the agent on one VM to report that this revision runs.

agent_version=${CONTAINER_VM_AGENT_VERSION-}
require_name "agent version" "$agent_version"

FIRST_REPORT_SECONDS=15 # For an agent that has just been woken, or whose VM has just been rebooted.
ROLLBACK_SECONDS=120    # For an agent that has given up to bring the old release back.
# Any process on the VM can write a report, so this is the most that one can put the timeout off to.
longest_timeout=$((timeout + BOOT_SECONDS + ROLLBACK_SECONDS))

wait_for_agent() {
  verdict='' started=0
  check_agent_instance
  pause_before_first_read
  while :; do
    poll_agent
    [ "$waited" -lt "$timeout" ] || awaits_echo || fail_agent_timed_out
    pause_before_next_read
  done
}

poll_agent() {
  check_agent_instance || return
  read_report "$zone" "$instance" || return
  judge_report "$instance_id" "$started"
  case $verdict in
    ready | failed)
      # The VM may have stopped or started again while the report was read.
      check_agent_instance || return
      judge_report "$instance_id" "$started"
      ;;
  esac
  # Since an older report, the VM may have gone to another revision or disk without being able to say so.
  if [ "$verdict" = ready ] && [ "$report_time" -le "$wait_began" ] && ! unchanged_since "$report_time"; then
    set_verdict waiting "waiting for the agent to confirm revision $(short "$revision")"
  fi

  ask_for_retry_if_needed
  ! has_give_up_time || outlast_agent

  print_warnings_and_job_logs "$instance"
  ! has_crashed || fail_crashed
  [ "$verdict" != failed ] || fail_deploy "$(explain_failure "$instance")"
  print_progress "$instance: $summary"
  case $verdict in
    ready) exit 0 ;;
    troubled | denied)
      explain_failure "$instance" >"$work/trouble"
      if ! has_give_up_time && has_lasted "$verdict" "$(patience)" && ! awaits_echo; then
        fail_deploy "$(cat "$work/trouble")" "That has lasted $(patience) s."
      fi
      ;;
    silent) ! has_lasted silence "$PATIENCE_SECONDS" || fail_agent_silent ;;
    absent)
      if [ "$waited" -ge "$FIRST_REPORT_SECONDS" ] && [ "$(seconds_since "$started")" -gt "$BOOT_SECONDS" ]; then
        fail_no_report
      fi
      ;;
  esac
}

# Puts the timeout off, so that apply fails only once the old release serves again.
outlast_agent() {
  needed=$((report_give_up_time + ROLLBACK_SECONDS - wait_began))
  needed=$((needed < longest_timeout ? needed : longest_timeout))
  timeout=$((needed > timeout ? needed : timeout))
}

check_agent_instance() {
  check_instance || return
  started=$(start_time)
  is_number "$started" || fail "The Compute Engine API does not say when $instance started."
  case $guest_attributes in
    [Ff][Aa][Ll][Ss][Ee] | [Nn] | [Nn][Oo] | 0) fail_guest_attributes_disabled ;;
  esac
}

check_metadata() {
  require_metadata container-vm-revision "$actual_revision" "$revision"
  require_metadata container-vm-agent-version "$actual_agent" "$agent_version"
}

# unchanged_since UNIX_SECONDS: true only if Google's list of operations shows that of the VM's metadata and disks.
unchanged_since() {
  changes="filter=%28targetId%20%3D%20$instance_id%29&fields=nextPageToken,items%28operationType,insertTime,endTime%29"
  send_request GET "$project_url/zones/$zone/operations?$changes"
  [ "$api_status" = 200 ] && [ -z "$(json_value "$reply" nextPageToken)" ] || return
  rows items operationType insertTime endTime >"$work/operations"
  ! grep -Eq '^(at|de)tachDisk .* -$' "$work/operations" || return
  metadata_changed=$(awk '$1 == "setMetadata" { print $2 }' <"$work/operations" | latest_unix_time)
  # A report names the revision that it speaks of, but not the disks, so it has to follow the very end of that change.
  disks_changed=$(awk '$1 ~ /^(at|de)tachDisk$/ { print $3 }' <"$work/operations" | latest_unix_time)
  [ "${metadata_changed:-0}" -le "$1" ] && [ "${disks_changed:-0}" -lt "$1" ]
}

fail_agent_timed_out() {
  fail_if_api_is_down
  case $verdict in
    absent) fail_no_report ;;
    silent) fail_agent_silent ;;
  esac
  [ ! -f "$work/trouble" ] || fail_timed_out "$(cat "$work/trouble")"
  fail_timed_out
}

fail_crashed() {
  set_verdict failed "revision $(short "$revision") crashed after it had settled: $(report_text crash)"
  fail_deploy "$(explain_failure "$instance")" \
    "It is not rolled back. It is being restarted, if its restart policy allows that."
}

fail_agent_silent() {
  fail "The agent on $instance has gone silent: its last report is dated $(seconds_since "$report_time") s ago." \
    "It writes one every minute. The VM may be out of memory or hung, or its clock may be wrong. See why with:" \
    "$(gcloud_hint get-serial-port-output)"
}

fail_no_report() {
  # Without the key on the instance, only the project's metadata could have turned them on.
  [ -n "$guest_attributes" ] || fail_guest_attributes_disabled
  if [ $((wait_began - started)) -gt "$BOOT_SECONDS" ]; then
    fail "$instance has been up for $(($(seconds_since "$started") / 60)) minutes with no report from the agent." \
      "It was started without the agent (it ran konlet, for example) and needs one reboot." \
      "$(reboot_advice)"
  fi
  fail "The agent on $instance never reported in the $(seconds_since "$started") s since the VM started." \
    "The image has to run cloud-init, as Container-Optimized OS does. See how the boot went with:" \
    "$(gcloud_hint get-serial-port-output)" \
    "If the VM was started without the agent (it ran konlet, for example), it needs one reboot." \
    "$(reboot_advice)"
}

reboot_advice() {
  echo "Stop and start it, which shuts it down gracefully, then apply again:"
  gcloud_hint stop
  gcloud_hint start
  echo "That changes an ephemeral external IP. Running \"sudo reboot\" on the VM does not."
}

wait_for_agent
