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

variable "name" {
  description = "The VM or group that this is for. Errors and warnings start with it, or else with the image."
  type        = string
  default     = null
}

variable "runtime" {
  description = "What runs the container on the VM."
  type        = string
  default     = "konlet"
  nullable    = false
}

variable "metadata" {
  description = "Metadata of your own."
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
  description = "Whether apply shows the last log lines of a failed container, and of a job with `wait_for_exit`."
  type        = bool
  default     = true
  nullable    = false
}

variable "health_port" {
  description = "For an instance group of your own, a port on which the agent answers health checks: `/live` for autohealing, and `/ready` for a load balancer."
  type        = number
  default     = null
}

variable "drain_seconds" {
  description = "With `health_port`, how long a VM that shuts down serves on while it reports not ready."
  type        = number
  default     = null
}

variable "health_check" {
  description = "What a new container must pass for the deploy to succeed, and keep passing not to be restarted."
  type        = any
  default     = null
}

variable "check_runner" {
  description = "Whether the metadata reaches your instance or template only if redeploy-trigger could then wait for it: that is, if `sh`, `curl` and `awk` are where Terraform runs."
  type        = bool
  default     = false
  nullable    = false
}
