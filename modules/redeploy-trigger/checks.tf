# Generated from the constructs by `npm run generate`. Do not edit.

locals {
  # What is wrong by each rule. They are kept apart, so that a value that is unknown at plan puts off only its own.
  input_problems = [
    nonsensitive(sensitive((var.instance == null) == (var.group == null)))
    ? "a trigger needs exactly one of instance and group"
    : "",
  ]

  # Stops Terraform with each problem in its error, before anything is changed: no message converts to a bool.
  input_checked = [
    for problem in [for found in local.input_problems : nonsensitive(sensitive(join("\n", flatten([found]))))] :
    problem == "" ? true : tobool(replace(problem, "\"", "'"))
  ]
}

check "wait_too_short" {
  assert {
    condition = !(
      var.wait_for_deploy && var.wait_timeout_seconds != null
      ? local.start_seconds > coalesce(var.wait_timeout_seconds, 0)
      : false
    )
    error_message = "wait_timeout_seconds ${coalesce(var.wait_timeout_seconds, 0)} ends before the ${local.start_seconds} s that the container has to run its tasks, start and settle, so a good deploy may fail the apply; raise it, or remove it"
  }
}
