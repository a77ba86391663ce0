# Generated from the constructs by `npm run generate`. Do not edit.

variable "name" {
  description = "The VM's name."
  type        = string
  nullable    = false

  validation {
    condition     = var.name == null || can(regex("^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$", var.name))
    error_message = "name ${jsonencode(var.name)} is not valid; use up to 63 lower-case letters, digits or \"-\", starting with a letter and not ending in \"-\""
  }
}

variable "zone" {
  description = "The zone. By default, the provider's."
  type        = string
  default     = null

  validation {
    condition     = var.zone == null || can(regex("^[a-z]+(-[a-z]+)+[0-9]+-[a-z0-9]+$", var.zone))
    error_message = "zone ${jsonencode(var.zone)} is not valid; use a zone, as in \"us-central1-a\""
  }
}

variable "container" {
  description = "What to run."
  type        = any
  nullable    = false

  validation {
    condition = length(
      setsubtract(try(keys(var.container), []), [
        "image", "command", "args", "env", "env_file", "secrets", "files", "volumes", "health_check", "settle_seconds",
        "stop_grace_period_seconds", "registry_credentials", "user", "working_directory", "privileged",
        "add_capabilities", "drop_capabilities", "devices", "read_only_root_filesystem", "memory_limit_mib",
        "cpu_limit", "ulimits", "logging", "stdin", "tty", "name", "restart_policy", "wait_for_exit", "redeploy_token",
        "ports", "sidecars", "before_deploy", "proxy",
      ]),
    ) == 0
    error_message = nonsensitive(sensitive(
      join("\n", [
        for name in setsubtract(try(keys(var.container), []), [
          "image", "command", "args", "env", "env_file", "secrets", "files", "volumes", "health_check",
          "settle_seconds", "stop_grace_period_seconds", "registry_credentials", "user", "working_directory",
          "privileged", "add_capabilities", "drop_capabilities", "devices", "read_only_root_filesystem",
          "memory_limit_mib", "cpu_limit", "ulimits", "logging", "stdin", "tty", "name", "restart_policy",
          "wait_for_exit", "redeploy_token", "ports", "sidecars", "before_deploy", "proxy",
        ]) :
        "container has an unknown field ${jsonencode(name)}; use image, command, args, env, env_file, secrets, files, volumes, health_check, settle_seconds, stop_grace_period_seconds, registry_credentials, user, working_directory, privileged, add_capabilities, drop_capabilities, devices, read_only_root_filesystem, memory_limit_mib, cpu_limit, ulimits, logging, stdin, tty, name, restart_policy, wait_for_exit, redeploy_token, ports, sidecars, before_deploy, proxy"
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

variable "project" {
  description = "The project. By default, the provider's."
  type        = string
  default     = null

  validation {
    condition     = var.project == null || can(regex(".", var.project))
    error_message = "project ${jsonencode(var.project)} is not valid; give a value, or leave it out"
  }
}

variable "machine_type" {
  description = "The machine type."
  type        = string
  default     = "e2-small"
  nullable    = false

  validation {
    condition     = var.machine_type == null || can(regex(".", var.machine_type))
    error_message = "machine_type ${jsonencode(var.machine_type)} is not valid; give a value, or leave it out"
  }
}

variable "network" {
  description = "The network's name or self link. By default the subnetwork's, or else \"default\"."
  type        = string
  default     = null

  validation {
    condition     = var.network == null || can(regex(".", var.network))
    error_message = "network ${jsonencode(var.network)} is not valid; give a value, or leave it out"
  }
}

variable "subnetwork" {
  description = "The subnetwork's name or self link."
  type        = string
  default     = null

  validation {
    condition     = var.subnetwork == null || can(regex(".", var.subnetwork))
    error_message = "subnetwork ${jsonencode(var.subnetwork)} is not valid; give a value, or leave it out"
  }
}

variable "subnetwork_project" {
  description = "The host project of a Shared VPC."
  type        = string
  default     = null

  validation {
    condition     = var.subnetwork_project == null || can(regex(".", var.subnetwork_project))
    error_message = "subnetwork_project ${jsonencode(var.subnetwork_project)} is not valid; give a value, or leave it out"
  }
}

variable "external_ip" {
  description = "Gives the VM an ephemeral external IP. Without one, pulls need Private Google Access or Cloud NAT."
  type        = bool
  default     = false
  nullable    = false
}

variable "tags" {
  description = "Network tags."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "labels" {
  description = "Labels."
  type        = map(string)
  default     = {}
  nullable    = false
}

variable "service_account" {
  description = "The email of the VM's service account. By default, the project's default account."
  type        = string
  default     = null

  validation {
    condition     = var.service_account == null || can(regex("^[^@:\\s]+@[^@\\s]+$", var.service_account))
    error_message = "service_account ${jsonencode(var.service_account)} is not valid; use the account's email"
  }
}

variable "scopes" {
  description = "Access scopes. By default cloud-platform for a service_account, and else only pulling and logging."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "boot_image" {
  description = "An image or family. By default cos-stable, or cos-arm64-stable on Arm."
  type        = string
  default     = null

  validation {
    condition     = var.boot_image == null || can(regex(".", var.boot_image))
    error_message = "boot_image ${jsonencode(var.boot_image)} is not valid; give a value, or leave it out"
  }
}

variable "boot_disk_size_gb" {
  description = "By default, the image's size."
  type        = number
  default     = null

  validation {
    condition = (
      var.boot_disk_size_gb == null
      || try(var.boot_disk_size_gb % 1 == 0 && 10 <= var.boot_disk_size_gb && var.boot_disk_size_gb <= 65536, false)
    )
    error_message = "boot_disk_size_gb ${jsonencode(var.boot_disk_size_gb)} is not valid; use a whole number from 10 to 65536"
  }
}

variable "boot_disk_type" {
  description = "The boot disk's type. By default, one that suits the machine type."
  type        = string
  default     = null

  validation {
    condition     = var.boot_disk_type == null || can(regex(".", var.boot_disk_type))
    error_message = "boot_disk_type ${jsonencode(var.boot_disk_type)} is not valid; give a value, or leave it out"
  }
}

variable "disks" {
  description = "Persistent disks by device name: new ones by size_gb, existing ones by source."
  type        = any
  default     = {}
  nullable    = false

  validation {
    condition = length(
      setsubtract(
        flatten([for item in var.disks : try(keys(item), [])]),
        ["size_gb", "disk_type", "name", "deletion_protection", "source", "read_only"],
      ),
    ) == 0
    error_message = nonsensitive(sensitive(
      join("\n", [
        for name in setsubtract(
          flatten([for item in var.disks : try(keys(item), [])]),
          ["size_gb", "disk_type", "name", "deletion_protection", "source", "read_only"],
        ) :
        "disks has an unknown field ${jsonencode(name)}; use size_gb, disk_type, name, deletion_protection, source, read_only"
      ]),
    ))
  }

  validation {
    condition     = var.disks == null || can(keys(var.disks))
    error_message = "disks is not valid; use a map of names to values"
  }
}

variable "spot" {
  description = "Uses Spot VMs, which Google may stop at any time."
  type        = bool
  default     = false
  nullable    = false
}

variable "secure_boot" {
  description = "Shielded VM's Secure Boot."
  type        = bool
  default     = true
  nullable    = false
}

variable "grant_secret_access" {
  description = "Lets service_account read just the secrets that the container uses."
  type        = bool
  default     = false
  nullable    = false
}

variable "resolve_image_digests" {
  description = "Resolves Artifact Registry tags to digests at plan, so that pushing a tag again redeploys."
  type        = bool
  default     = false
  nullable    = false
}

variable "overlap" {
  description = "Starts a new revision beside the old one, and switches once it is healthy. It needs ports or proxy."
  type        = bool
  default     = false
  nullable    = false
}

variable "drain_seconds" {
  description = "With overlap, how long the old revision may finish its connections. By default 30."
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

variable "redeploy" {
  description = "What a changed revision does: \"in-place\" swaps the container, and \"replace\" replaces the VM."
  type        = string
  default     = "in-place"
  nullable    = false

  validation {
    condition     = var.redeploy == null || try(contains(["in-place", "replace"], var.redeploy), false)
    error_message = "redeploy ${jsonencode(var.redeploy)} is not valid; use one of \"in-place\", \"replace\""
  }
}

variable "external_ip_address" {
  description = "A reserved external IP. It implies external_ip."
  type        = string
  default     = null

  validation {
    condition     = var.external_ip_address == null || can(regex(".", var.external_ip_address))
    error_message = "external_ip_address ${jsonencode(var.external_ip_address)} is not valid; give a value, or leave it out"
  }
}

variable "internal_ip_address" {
  description = "The internal IP. By default, Google picks one."
  type        = string
  default     = null

  validation {
    condition     = var.internal_ip_address == null || can(regex(".", var.internal_ip_address))
    error_message = "internal_ip_address ${jsonencode(var.internal_ip_address)} is not valid; give a value, or leave it out"
  }
}

variable "boot_device_name" {
  description = "To adopt an existing VM without replacing it, its boot disk's device name: usually persistent-disk-0."
  type        = string
  default     = null

  validation {
    condition     = var.boot_device_name == null || can(regex(".", var.boot_device_name))
    error_message = "boot_device_name ${jsonencode(var.boot_device_name)} is not valid; give a value, or leave it out"
  }
}

variable "deletion_protection" {
  description = "Keeps the VM from being deleted."
  type        = bool
  default     = false
  nullable    = false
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
