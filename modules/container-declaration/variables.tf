# Generated from the constructs by `npm run generate`. Do not edit.

variable "name" {
  description = "The VM or group that this is for. Errors and warnings start with it, or else with the image."
  type        = string
  default     = null
}

variable "container" {
  description = "What to run."
  type        = any
  nullable    = false
}

variable "runtime" {
  description = "What runs the container on the VM."
  type        = string
  default     = "agent"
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

variable "image_lock_file" {
  description = "A file written by `container-vm lock`, which pins each tag to a digest."
  type        = string
  default     = null
}

variable "overlap" {
  description = "Starts a new revision beside the old one, and sends it new connections only once it has passed its health check."
  type        = bool
  default     = false
  nullable    = false
}

variable "drain_seconds" {
  description = "With `overlap`, how long the old revision may go on finishing its connections once the new one has settled."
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
  description = "For an instance group of your own, a port on which the agent answers health checks: `/live` for autohealing, and `/ready` for a load balancer."
  type        = number
  default     = null
}

variable "check_runner" {
  description = "Whether the metadata reaches your instance or template only if redeploy-trigger could then wait for it: that is, if `sh`, `curl` and `awk` are where Terraform runs."
  type        = bool
  default     = false
  nullable    = false
}
