#!/bin/sh
# Succeeds once every VM of a managed group runs the declared revision, and fails with the reason otherwise.
# Its inputs are the CONTAINER_VM_* variables that the files below read.

. ./setup.sh
. ./api.sh
. ./manager.sh
. ./members.sh

poll_group() {
  read_manager && list_members || return
  check_reports
  survey_members
  progress "$group: $updated of $size on $(short "$revision")"
  if [ "$manager_is_done" = true ] && [ "$updated" -eq "$members" ] && [ "$updated" -ge "$size" ]; then
    # A VM that was confirmed early may have crashed since, so all are read once more.
    : "${last_round:=$polls}"
    ! are_all_confirmed "$last_round" || exit 0
  else
    last_round=
  fi
  [ $((polls % 3)) -ne 0 ] || check_manager_errors
}

polls=0
while :; do
  poll_group
  if [ "$waited" -ge "$timeout" ]; then
    fail_if_api_is_down
    fail_rollout "$(
      [ ! -f "$work/trouble" ] || cat "$work/trouble"
      describe_laggards
      echo "Timed out after $timeout s with $updated of $size VMs on revision $(short "$revision")."
      echo "The rollout goes on. If it only needs longer, raise the timeout and apply again."
    )"
  fi
  polls=$((polls + 1))
  # A large group is a long list, and takes long anyway.
  pause $((2 + size / 100))
done
