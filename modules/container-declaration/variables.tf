# Generated from the constructs by `npm run generate`. Do not edit.

variable "container" {
  description = "What to run."
  type        = any
  nullable    = false
}

variable "runtime" {
  description = "What runs the container on the VM: \"agent\", or Google's deprecated \"konlet\"."
  type        = string
  default     = "agent"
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

variable "image_lock_file" {
  description = "A file written by `container-vm lock`, which pins each tag to a digest."
  type        = string
  default     = null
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
