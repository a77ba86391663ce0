# Generated from the constructs by `npm run generate`. Do not edit.

variable "instance" {
  description = "The google_compute_instance, or google_compute_instance_from_template, as a whole. Give this or group."
  type        = object({ name = string, zone = string, project = string, instance_id = string, metadata = map(string) })
  default     = null
}

variable "group" {
  description = "The google_compute_instance_group_manager, or the regional one, as a whole. Give this or instance."
  type        = object({ project = string, self_link = string, instance_group = string })
  default     = null
}

variable "revision" {
  description = "The revision output of the module that wrote the metadata of the instance, or of the group's template."
  type        = string
  nullable    = false

  validation {
    condition     = var.revision == null || can(regex("^[0-9a-f]{64}$", var.revision))
    error_message = "revision ${jsonencode(var.revision)} is not valid; use the revision of the declaration in the metadata"
  }
}

variable "wait_for_deploy" {
  description = "Whether apply waits until the declared container runs. With konlet, this step also restarts it."
  type        = bool
  default     = true
  nullable    = false
}

variable "wait_timeout_seconds" {
  description = "How long apply waits. By default 600 for a VM and 1800 for each step of a group, and more for a slow start."
  type        = number
  default     = null

  validation {
    condition = (
      var.wait_timeout_seconds == null
      || try(
        var.wait_timeout_seconds % 1 == 0 && 1 <= var.wait_timeout_seconds && var.wait_timeout_seconds <= 86400,
        false,
      )
    )
    error_message = "wait_timeout_seconds ${jsonencode(var.wait_timeout_seconds)} is not valid; use a whole number from 1 to 86400"
  }
}

variable "compute_endpoint" {
  description = "The Compute Engine API's address for the wait, if the provider has a compute_custom_endpoint."
  type        = string
  default     = ""
  nullable    = false

  validation {
    condition     = var.compute_endpoint == null || can(regex("^(https?://[!-~]+)?$", var.compute_endpoint))
    error_message = "compute_endpoint ${jsonencode(var.compute_endpoint)} is not valid; use a URL, as in \"https://compute.googleapis.com/compute/v1/\""
  }
}

variable "ssh_route" {
  description = "How the restart reaches a VM that runs konlet: \"iap\", \"internal\" or \"external\"."
  type        = string
  default     = "iap"
  nullable    = false

  validation {
    condition     = var.ssh_route == null || try(contains(["iap", "internal", "external"], var.ssh_route), false)
    error_message = "ssh_route ${jsonencode(var.ssh_route)} is not valid; use one of \"iap\", \"internal\", \"external\""
  }
}
