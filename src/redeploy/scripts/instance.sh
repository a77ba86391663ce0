# The one VM that vm.sh is about.

zone=${CONTAINER_VM_ZONE-}
instance=${CONTAINER_VM_INSTANCE-}
instance_id=${CONTAINER_VM_INSTANCE_ID-}
runtime=${CONTAINER_VM_RUNTIME-}
agent_version=${CONTAINER_VM_AGENT_VERSION-}
case $runtime in
  agent) require_name "agent version" "$agent_version" ;;
  konlet) ;;
  *) fail "The runtime \"$runtime\" is not valid; use \"agent\" or \"konlet\"." ;;
esac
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
  fail "$@" "$(see_more "$instance" "--zone $zone --project $project" "$revision")"
}

# Returns 0 if the VM is up with this revision in its metadata, and 1 if that may yet come. Otherwise ends the script.
check_instance() {
  if ! api GET "zones/$zone/instances/$instance" compute.instances.get; then
    [ "$api_status" != 404 ] || fail "$instance does not exist in zone $zone of project $project." \
      "If it was deleted, apply again to create it."
    return 1
  fi
  mv "$reply" "$instance_file"

  [ "$(json_value "$instance_file" id)" = "$instance_id" ] ||
    fail "$instance was replaced by another VM of the same name during this apply. Plan and apply again."
  # An instance that takes only upstream-compat's metadata_value has no revision in its metadata.
  if [ "$runtime" = agent ] || [ -n "$(metadata_value container-vm-revision "$instance_file")" ]; then
    require_metadata container-vm-revision "$revision"
  fi
  [ "$runtime" = konlet ] || require_metadata container-vm-agent-version "$agent_version"

  instance_status=$(json_value "$instance_file" status)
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
  progress "$instance: the VM is $instance_status"
  return 1
}

# require_metadata KEY VALUE
require_metadata() {
  held=$(metadata_value "$1" "$instance_file")
  [ "$held" = "$2" ] ||
    fail "The metadata of $instance does not hold this deployment: $1 is \"$(short "$held")\", not \"$(short "$2")\"." \
      "Give the instance all of the declaration's metadata, with no ignore_changes on it." \
      "If something else changed it during this apply, plan and apply again."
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

# fail_timed_out LINE...
fail_timed_out() {
  fail_if_api_is_down
  fail_deploy "$@" "Timed out after $timeout s waiting for revision $(short "$revision"). Last seen: $last_progress" \
    "If the VM only needs longer, raise the timeout and apply again."
}
