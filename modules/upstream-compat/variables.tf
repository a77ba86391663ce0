# Generated from the constructs by `npm run generate`. Do not edit.

variable "container" {
  description = "The container in konlet's format, with env as a list."
  type        = any
  default     = { image = "gcr.io/google-containers/busybox", command = "ls" }
}

variable "volumes" {
  description = "The volumes in konlet's format."
  type        = any
  default     = []
}

variable "restart_policy" {
  description = "Always, OnFailure or Never, in any case. Null means Always."
  type        = string
  default     = "OnFailure"
}

variable "cos_image_family" {
  description = "The COS image family, less its \"cos-\"."
  type        = string
  default     = "stable"
}

variable "cos_image_name" {
  description = "One COS image to use instead of the family's newest."
  type        = string
  default     = null
}

variable "cos_project" {
  description = "The project that holds the COS image."
  type        = string
  default     = "cos-cloud"
}

variable "runtime" {
  description = "What runs the container on the VM: \"agent\", or Google's deprecated \"konlet\"."
  type        = string
  default     = "konlet"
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

variable "drain_seconds" {
  description = "How long a VM that shuts down serves on while /ready answers 503. By default, not at all."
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

variable "health_check" {
  description = "As the other modules' container.health_check. { none = true } turns the image's HEALTHCHECK off."
  type        = any
  default     = null

  validation {
    condition = length(
      setsubtract(try(keys(var.health_check), []), [
        "http", "tcp", "command", "none", "startup_seconds", "timeout_seconds", "interval_seconds", "failure_threshold",
      ]),
    ) == 0
    error_message = nonsensitive(sensitive(
      join("\n", [
        for name in setsubtract(try(keys(var.health_check), []), [
          "http", "tcp", "command", "none", "startup_seconds", "timeout_seconds", "interval_seconds",
          "failure_threshold",
        ]) :
        "health_check has an unknown field ${jsonencode(name)}; use http, tcp, command, none, startup_seconds, timeout_seconds, interval_seconds, failure_threshold"
      ]),
    ))
  }

  validation {
    condition     = var.health_check == null || can(keys(var.health_check))
    error_message = "health_check is not valid; use an object"
  }
}

variable "check_runner" {
  description = "Fails the apply before the metadata is used, if redeploy-trigger could not wait: it needs sh, curl and awk."
  type        = bool
  default     = false
  nullable    = false
}
