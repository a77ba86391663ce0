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
}

variable "drain_seconds" {
  description = "How long a VM that shuts down serves on while /ready answers 503. By default, not at all."
  type        = number
  default     = null
}

variable "health_check" {
  description = "As the other modules' container.health_check. { none = true } turns the image's HEALTHCHECK off."
  type        = any
  default     = null
}

variable "check_runner" {
  description = "Fails the apply before the metadata is used, if redeploy-trigger could not wait: it needs sh, curl and awk."
  type        = bool
  default     = false
  nullable    = false
}

variable "name" {
  description = "The VM or group that this is for. Errors and warnings start with it, or else with the image."
  type        = string
  default     = null
}
