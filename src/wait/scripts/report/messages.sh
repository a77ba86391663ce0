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
