# Generated from the constructs by `npm run generate`. Do not edit.

variable "name" {
  description = "The group's name."
  type        = string
  nullable    = false

  validation {
    condition     = var.name == null || can(regex("^[a-z]([a-z0-9-]{0,56}[a-z0-9])?$", var.name))
    error_message = "name ${jsonencode(var.name)} is not valid; use up to 58 lower-case letters, digits or \"-\", starting with a letter and not ending in \"-\""
  }
}

variable "base_instance_name" {
  description = "The start of the VMs' names, by default the group's. To adopt a group, give the one that it has."
  type        = string
  default     = null

  validation {
    condition = (
      var.base_instance_name == null
      || can(regex("^[a-z]([a-z0-9-]{0,56}[a-z0-9])?$", var.base_instance_name))
    )
    error_message = "base_instance_name ${jsonencode(var.base_instance_name)} is not valid; use up to 58 lower-case letters, digits or \"-\", starting with a letter and not ending in \"-\""
  }
}

variable "group_description" {
  description = "The group's own description. To adopt a regional group, give the one that it has."
  type        = string
  default     = null
}

variable "zone" {
  description = "The zone of a zonal group. Give this or region."
  type        = string
  default     = null

  validation {
    condition     = var.zone == null || can(regex("^[a-z]+(-[a-z]+)+[0-9]+-[a-z0-9]+$", var.zone))
    error_message = "zone ${jsonencode(var.zone)} is not valid; use a zone, as in \"us-central1-a\""
  }
}

variable "region" {
  description = "The region of a regional group. Give this or zone."
  type        = string
  default     = null

  validation {
    condition     = var.region == null || can(regex("^[a-z]+(-[a-z]+)+[0-9]+$", var.region))
    error_message = "region ${jsonencode(var.region)} is not valid; use a region, as in \"us-central1\""
  }
}

variable "zones" {
  description = "The zones of a regional group. By default, three that Google picks."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "target_shape" {
  description = "How a regional group spreads its VMs: \"EVEN\", \"BALANCED\", \"ANY\" or \"ANY_SINGLE_ZONE\"."
  type        = string
  default     = "EVEN"
  nullable    = false

  validation {
    condition = (
      var.target_shape == null
      || try(contains(["EVEN", "BALANCED", "ANY", "ANY_SINGLE_ZONE"], var.target_shape), false)
    )
    error_message = "target_shape ${jsonencode(var.target_shape)} is not valid; use one of \"EVEN\", \"BALANCED\", \"ANY\", \"ANY_SINGLE_ZONE\""
  }
}

variable "size" {
  description = "The number of VMs. By default 1, unless there is autoscaling."
  type        = number
  default     = null

  validation {
    condition     = var.size == null || try(var.size % 1 == 0 && 0 <= var.size && var.size <= 4000, false)
    error_message = "size ${jsonencode(var.size)} is not valid; use a whole number from 0 to 4000"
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

variable "autoscaling" {
  description = "Lets Google decide the size, by CPU, load or schedule."
  type        = any
  default     = null

  validation {
    condition = length(
      setsubtract(try(keys(var.autoscaling), []), [
        "min_size", "max_size", "cpu_utilization", "load_balancing_utilization", "cooldown_seconds", "schedules",
        "name",
      ]),
    ) == 0
    error_message = nonsensitive(sensitive(
      join("\n", [
        for name in setsubtract(try(keys(var.autoscaling), []), [
          "min_size", "max_size", "cpu_utilization", "load_balancing_utilization", "cooldown_seconds", "schedules",
          "name",
        ]) :
        "autoscaling has an unknown field ${jsonencode(name)}; use min_size, max_size, cpu_utilization, load_balancing_utilization, cooldown_seconds, schedules, name"
      ]),
    ))
  }

  validation {
    condition     = var.autoscaling == null || can(keys(var.autoscaling))
    error_message = "autoscaling is not valid; use an object"
  }
}

variable "canary" {
  description = "Runs a second revision on some of the VMs. To promote it, make its container the group's."
  type        = any
  default     = null

  validation {
    condition = length(setsubtract(try(keys(var.canary), []), ["container", "size"])) == 0
    error_message = nonsensitive(sensitive(
      join("\n", [
        for name in setsubtract(try(keys(var.canary), []), ["container", "size"]) :
        "canary has an unknown field ${jsonencode(name)}; use container, size"
      ]),
    ))
  }

  validation {
    condition     = var.canary == null || can(keys(var.canary))
    error_message = "canary is not valid; use an object"
  }
}

variable "update_policy" {
  description = "How VMs move to a new revision. By default rolling with surge, or recreate for a stateful group."
  type        = any
  default     = null

  validation {
    condition = length(
      setsubtract(try(keys(var.update_policy), []), [
        "strategy", "max_surge", "max_surge_percent", "max_unavailable", "max_unavailable_percent",
      ]),
    ) == 0
    error_message = nonsensitive(sensitive(
      join("\n", [
        for name in setsubtract(try(keys(var.update_policy), []), [
          "strategy", "max_surge", "max_surge_percent", "max_unavailable", "max_unavailable_percent",
        ]) :
        "update_policy has an unknown field ${jsonencode(name)}; use strategy, max_surge, max_surge_percent, max_unavailable, max_unavailable_percent"
      ]),
    ))
  }

  validation {
    condition     = var.update_policy == null || can(keys(var.update_policy))
    error_message = "update_policy is not valid; use an object"
  }

  validation {
    condition = (
      try(tonumber(var.update_policy.max_surge), null) == null
      || try(tonumber(var.update_policy.max_surge_percent), null) == null
    )
    error_message = "update_policy.max_surge and update_policy.max_surge_percent are both set; remove one"
  }

  validation {
    condition = (
      try(tonumber(var.update_policy.max_unavailable), null) == null
      || try(tonumber(var.update_policy.max_unavailable_percent), null) == null
    )
    error_message = "update_policy.max_unavailable and update_policy.max_unavailable_percent are both set; remove one"
  }
}

variable "named_ports" {
  description = "Ports by name, for a load balancer."
  type        = map(number)
  default     = {}
  nullable    = false
}

variable "target_pools" {
  description = "The self links of target pools that the VMs join."
  type        = list(string)
  default     = []
  nullable    = false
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

variable "autohealing" {
  description = "Whether Google recreates a VM that fails the group's health check."
  type        = bool
  default     = true
  nullable    = false
}

variable "health_port" {
  description = "The port on which the agent answers the group's health check."
  type        = number
  default     = 18642
  nullable    = false

  validation {
    condition = (
      var.health_port == null
      || try(var.health_port % 1 == 0 && 1 <= var.health_port && var.health_port <= 65535, false)
    )
    error_message = "health_port ${jsonencode(var.health_port)} is not valid; use a whole number from 1 to 65535"
  }
}

variable "health_firewall_rule" {
  description = "Whether to create the firewall rule that lets Google's probes in."
  type        = bool
  default     = true
  nullable    = false
}

variable "existing_health_check" {
  description = "A health check of your own, whose firewall rule is yours too."
  type        = any
  default     = null

  validation {
    condition = length(setsubtract(try(keys(var.existing_health_check), []), ["id"])) == 0
    error_message = nonsensitive(sensitive(
      join("\n", [
        for name in setsubtract(try(keys(var.existing_health_check), []), ["id"]) :
        "existing_health_check has an unknown field ${jsonencode(name)}; use id"
      ]),
    ))
  }

  validation {
    condition     = var.existing_health_check == null || can(keys(var.existing_health_check))
    error_message = "existing_health_check is not valid; use an object"
  }
}

variable "initial_delay_seconds" {
  description = "How long a new VM has to boot, pull and turn healthy. By default 300, and more for a slow start."
  type        = number
  default     = null

  validation {
    condition = (
      var.initial_delay_seconds == null
      || try(
        var.initial_delay_seconds % 1 == 0 && 0 <= var.initial_delay_seconds && var.initial_delay_seconds <= 3600,
        false,
      )
    )
    error_message = "initial_delay_seconds ${jsonencode(var.initial_delay_seconds)} is not valid; use a whole number from 0 to 3600"
  }
}

variable "stateful_internal_ip" {
  description = "Each member keeps its internal IP."
  type        = bool
  default     = false
  nullable    = false
}

variable "stateful_external_ip" {
  description = "Each member has an external IP and keeps it."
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
