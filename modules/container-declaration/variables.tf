# Generated from the constructs by `npm run generate`. Do not edit.

variable "container" {
  description = "What to run."
  type        = any
  nullable    = false

  validation {
    condition = length(
      setsubtract(try(keys(var.container), []), [
        "image", "command", "args", "env", "env_file", "secrets", "files", "volumes", "health_check", "settle_seconds",
        "stop_grace_period_seconds", "stop_signal", "init", "registry_credentials", "user", "extra_groups",
        "working_directory", "privileged", "add_capabilities", "drop_capabilities", "no_new_privileges", "devices",
        "read_only_root_filesystem", "memory_limit_mib", "cpu_limit", "ulimits", "shm_size_mib", "sysctls",
        "extra_hosts", "labels", "logging", "stdin", "tty", "name", "restart_policy", "wait_for_exit", "redeploy_token",
        "ports", "sidecars", "before_deploy", "proxy",
      ]),
    ) == 0
    error_message = nonsensitive(sensitive(
      join("\n", [
        for name in setsubtract(try(keys(var.container), []), [
          "image", "command", "args", "env", "env_file", "secrets", "files", "volumes", "health_check",
          "settle_seconds", "stop_grace_period_seconds", "stop_signal", "init", "registry_credentials", "user",
          "extra_groups", "working_directory", "privileged", "add_capabilities", "drop_capabilities",
          "no_new_privileges", "devices", "read_only_root_filesystem", "memory_limit_mib", "cpu_limit", "ulimits",
          "shm_size_mib", "sysctls", "extra_hosts", "labels", "logging", "stdin", "tty", "name", "restart_policy",
          "wait_for_exit", "redeploy_token", "ports", "sidecars", "before_deploy", "proxy",
        ]) :
        "container has an unknown field ${jsonencode(name)}; use image, command, args, env, env_file, secrets, files, volumes, health_check, settle_seconds, stop_grace_period_seconds, stop_signal, init, registry_credentials, user, extra_groups, working_directory, privileged, add_capabilities, drop_capabilities, no_new_privileges, devices, read_only_root_filesystem, memory_limit_mib, cpu_limit, ulimits, shm_size_mib, sysctls, extra_hosts, labels, logging, stdin, tty, name, restart_policy, wait_for_exit, redeploy_token, ports, sidecars, before_deploy, proxy"
      ]),
    ))
  }

  validation {
    condition     = var.container == null || can(keys(var.container))
    error_message = "container is not valid; use an object"
  }
}

variable "runtime" {
  description = "What runs the container on the VM: \"agent\", or Google's deprecated \"konlet\"."
  type        = string
  default     = "agent"
  nullable    = false

  validation {
    condition     = var.runtime == null || try(contains(["agent", "konlet"], var.runtime), false)
    error_message = "runtime ${jsonencode(var.runtime)} is not valid; use one of \"agent\", \"konlet\""
  }
}

variable "metadata" {
  description = "Metadata of your own. A user-data or startup-script here runs at boot, before the container starts."
  type        = map(string)
  default     = {}
  nullable    = false
}

variable "rollback" {
  description = "Whether the agent restores the previous container when a new one fails."
  type        = bool
  default     = true
  nullable    = false
}

variable "report_logs" {
  description = "Whether apply shows a failed container's or a finished job's last log lines, less secrets and sensitive values."
  type        = bool
  default     = true
  nullable    = false
}

variable "image_lock_file" {
  description = "A file written by `container-vm lock`, which pins each tag to a digest."
  type        = string
  default     = null

  validation {
    condition = (
      var.image_lock_file == null
      || try(
        jsondecode(trimprefix(file(var.image_lock_file), "\ufeff")).format == 1
        && alltrue([
          for digest in jsondecode(trimprefix(file(var.image_lock_file), "\ufeff")).images :
          can(regex("^(?:sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128})$", digest))
        ]),
        false,
      )
    )
    error_message = "image_lock_file ${jsonencode(var.image_lock_file)} is not a lock file of format 1; write it with container-vm lock"
  }
}

variable "overlap" {
  description = "Starts a new revision beside the old one, and switches once it is healthy. It needs ports or proxy."
  type        = bool
  default     = false
  nullable    = false
}

variable "drain_seconds" {
  description = "With overlap, how long the old revision may finish its connections. By default 30. With health_port: How long a VM that shuts down serves on while /ready answers 503. By default, not at all."
  type        = number
  default     = null

  validation {
    condition = (
      var.drain_seconds == null
      || try(var.drain_seconds % 1 == 0 && 0 <= var.drain_seconds && var.drain_seconds <= 3600, false)
    )
    error_message = "drain_seconds ${jsonencode(var.drain_seconds)} is not valid; use a whole number from 0 to 3600"
  }
}

variable "overlap_shares_disks" {
  description = "Your word that two revisions may write to one disk at once."
  type        = bool
  default     = false
  nullable    = false
}

variable "health_port" {
  description = "For a group of your own, a port on which the agent answers /live for autohealing and /ready for traffic."
  type        = number
  default     = null

  validation {
    condition = (
      var.health_port == null
      || try(var.health_port % 1 == 0 && 1 <= var.health_port && var.health_port <= 65535, false)
    )
    error_message = "health_port ${jsonencode(var.health_port)} is not valid; use a whole number from 1 to 65535"
  }
}

variable "check_runner" {
  description = "Fails the apply before the metadata is used, if redeploy-trigger could not wait: it needs sh, curl and awk."
  type        = bool
  default     = false
  nullable    = false
}
