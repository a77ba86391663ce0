# The group's manager: its target, its list of members and its errors.

group=${CONTAINER_VM_GROUP-}
template=${CONTAINER_VM_TEMPLATE-}
require_name "group name" "$group"
require_name "template name" "$template"
if [ -n "${CONTAINER_VM_ZONE-}" ]; then
  require_name zone "$CONTAINER_VM_ZONE"
  manager=zones/$CONTAINER_VM_ZONE/instanceGroupManagers/$group
else
  require_name region "${CONTAINER_VM_REGION-}"
  manager=regions/$CONTAINER_VM_REGION/instanceGroupManagers/$group
fi
# A new autoscaled group is empty and stable until its autoscaler acts, which must not pass for done.
min_size=${CONTAINER_VM_MIN_SIZE:-0}
is_number "$min_size" || fail "The least size \"$min_size\" is not valid; use a whole number."

size=$min_size
: >"$work/members"

read_manager() {
  if ! api GET "$manager" compute.instanceGroupManagers.get; then
    [ "$api_status" != 404 ] || fail "The group $group does not exist. If it was deleted, apply again to create it."
    return 1
  fi
  rows versions instanceTemplate:name | grep -Fqx "$template" ||
    fail "The group $group does not have $template as its target; something else has changed it. Plan and apply again."
  size=$(json_value "$reply" targetSize)
  is_number "$size" && [ "$size" -ge "$min_size" ] || size=$min_size
  health_check=$(json_value "$reply" autoHealingPolicies.0.healthCheck)
  initial_delay=$(json_value "$reply" autoHealingPolicies.0.initialDelaySec)
  is_number "$initial_delay" || initial_delay=0
  manager_is_done=$(json_value "$reply" status.versionTarget.isReached)
  [ "$(json_value "$reply" status.isStable)" = true ] || manager_is_done=false
}

# list_pages METHOD CALL LIST FIELD...: the rows of every page of one of the manager's lists, in $work/rows.
list_pages() {
  list_method=$1 list_call=$2 page=
  shift 2
  : >"$work/rows"
  while api "$list_method" "$manager/$list_call?maxResults=500${page:+&pageToken=$page}" \
    compute.instanceGroupManagers.list; do
    rows "$@" >>"$work/rows"
    page=$(json_value "$reply" nextPageToken | sed 's/%/%25/g; s/+/%2B/g; s/=/%3D/g; s/&/%26/g; s|/|%2F|g')
    [ -n "$page" ] || return 0
  done
  return 1
}

list_members() {
  list_pages POST listManagedInstances managedInstances instance:name instance:zone id version.instanceTemplate:name \
    currentAction instanceStatus instanceHealth.0.detailedHealthState lastAttempt.errors.errors.0.message &&
    mv "$work/rows" "$work/members"
}

# Ends the script if, since the wait began, the manager has failed to make a VM from the template.
check_manager_errors() {
  list_pages GET listErrors items timestamp instanceActionDetails.version.instanceTemplate:name \
    instanceActionDetails.instance:name error.code error.message || return
  # The timestamps share one offset, so they sort as text. A VM that has come up since is no longer in trouble.
  awk -v template="$template" \
    'FILENAME == ARGV[1] { if ($6 == "RUNNING") up[$1]; next } $2 == template && !($3 in up)' \
    "$work/members" "$work/rows" | sort | tail -n 1 >"$work/newest-error"
  read -r error_time _ error_instance error_code error_message <"$work/newest-error" || return
  error_time=$(printf '%s\n' "$error_time" | unix_time)
  if is_number "$error_time" && [ "$error_time" -gt "$began" ]; then
    fail_rollout "The group cannot create $error_instance ($error_code): $(row_text "$error_message")"
  fi
}

# row_text FIELD: the text of a row's last field, which is still escaped.
row_text() {
  printf 'text %s\n' "$1" >"$work/row-text"
  json_value "$work/row-text" text | one_line
}

# fail_rollout LINE...
fail_rollout() {
  fail "$@" "Template $template stays the target for new VMs of $group until you revert this change or fix it." \
    "That goes for autohealed and autoscaled VMs too."
}
