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

variable "project" {
  description = "The project. By default, the provider's."
  type        = string
  default     = null

  validation {
    condition     = var.project == null || can(regex(".", var.project))
    error_message = "project ${jsonencode(var.project)} is not valid; give a value, or leave it out"
  }
}

variable "description" {
  description = "Free text about the VM. In a group, each member has it."
  type        = string
  default     = null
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

variable "resource_manager_tags" {
  description = "Resource Manager tags, as in { \"tagKeys/123\" = \"tagValues/456\" }."
  type        = map(string)
  default     = {}
  nullable    = false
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

variable "min_cpu_platform" {
  description = "The oldest CPU to run on, as in \"Intel Ice Lake\"."
  type        = string
  default     = null

  validation {
    condition     = var.min_cpu_platform == null || can(regex(".", var.min_cpu_platform))
    error_message = "min_cpu_platform ${jsonencode(var.min_cpu_platform)} is not valid; give a value, or leave it out"
  }
}

variable "resource_policies" {
  description = "The self links of resource policies, such as a placement policy or a start and stop schedule."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "reservation_affinity" {
  description = "\"NO_RESERVATION\" keeps the VM from using up reservations that match it."
  type        = string
  default     = null

  validation {
    condition = (
      var.reservation_affinity == null
      || try(contains(["ANY_RESERVATION", "NO_RESERVATION"], var.reservation_affinity), false)
    )
    error_message = "reservation_affinity ${jsonencode(var.reservation_affinity)} is not valid; use one of \"ANY_RESERVATION\", \"NO_RESERVATION\""
  }
}

variable "specific_reservation" {
  description = "The name of the one reservation to use."
  type        = string
  default     = null

  validation {
    condition     = var.specific_reservation == null || can(regex(".", var.specific_reservation))
    error_message = "specific_reservation ${jsonencode(var.specific_reservation)} is not valid; give a value, or leave it out"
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

variable "network_tier" {
  description = "The tier of the external IP: \"PREMIUM\" or \"STANDARD\". By default, the project's."
  type        = string
  default     = null

  validation {
    condition     = var.network_tier == null || try(contains(["PREMIUM", "STANDARD"], var.network_tier), false)
    error_message = "network_tier ${jsonencode(var.network_tier)} is not valid; use one of \"PREMIUM\", \"STANDARD\""
  }
}

variable "nic_type" {
  description = "The virtual network card: \"GVNIC\" or \"VIRTIO_NET\"."
  type        = string
  default     = null

  validation {
    condition     = var.nic_type == null || try(contains(["GVNIC", "VIRTIO_NET"], var.nic_type), false)
    error_message = "nic_type ${jsonencode(var.nic_type)} is not valid; use one of \"GVNIC\", \"VIRTIO_NET\""
  }
}

variable "stack_type" {
  description = "\"IPV4_IPV6\" adds an IPv6 address, and opens the host's firewall for IPv6."
  type        = string
  default     = null

  validation {
    condition     = var.stack_type == null || try(contains(["IPV4_ONLY", "IPV4_IPV6"], var.stack_type), false)
    error_message = "stack_type ${jsonencode(var.stack_type)} is not valid; use one of \"IPV4_ONLY\", \"IPV4_IPV6\""
  }
}

variable "external_ipv6" {
  description = "Says that the IPv6 address is external. Set it if the subnetwork's ipv6_access_type is EXTERNAL."
  type        = bool
  default     = false
  nullable    = false
}

variable "additional_network_interfaces" {
  description = "Network interfaces after the first."
  type        = any
  default     = []
  nullable    = false

  validation {
    condition = length(
      setsubtract(
        flatten([for item in var.additional_network_interfaces : try(keys(item), [])]),
        [
          "network", "subnetwork", "subnetwork_project", "external_ip", "network_tier", "nic_type", "stack_type",
          "external_ipv6",
        ],
      ),
    ) == 0
    error_message = nonsensitive(sensitive(
      join("\n", [
        for name in setsubtract(
          flatten([for item in var.additional_network_interfaces : try(keys(item), [])]),
          [
            "network", "subnetwork", "subnetwork_project", "external_ip", "network_tier", "nic_type", "stack_type",
            "external_ipv6",
          ],
        ) :
        "additional_network_interfaces has an unknown field ${jsonencode(name)}; use network, subnetwork, subnetwork_project, external_ip, network_tier, nic_type, stack_type, external_ipv6"
      ]),
    ))
  }

  validation {
    condition = (
      var.additional_network_interfaces == null
      || can([for item in var.additional_network_interfaces : 0]) && !can(keys(var.additional_network_interfaces))
    )
    error_message = "additional_network_interfaces is not valid; use a list, in square brackets"
  }
}

variable "can_ip_forward" {
  description = "Lets the VM send and receive packets for other addresses."
  type        = bool
  default     = false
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

variable "no_service_account" {
  description = "Gives the VM no account: it pulls only public images, reads no secret and sends no logs."
  type        = bool
  default     = false
  nullable    = false
}

variable "grant_secret_access" {
  description = "Lets service_account read just the secrets that the container uses."
  type        = bool
  default     = false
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
  description = "By default the image's size, or 100 with gpu."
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
        [
          "size_gb", "disk_type", "name", "deletion_protection", "labels", "kms_key", "source_snapshot",
          "snapshot_schedule", "source", "read_only",
        ],
      ),
    ) == 0
    error_message = nonsensitive(sensitive(
      join("\n", [
        for name in setsubtract(
          flatten([for item in var.disks : try(keys(item), [])]),
          [
            "size_gb", "disk_type", "name", "deletion_protection", "labels", "kms_key", "source_snapshot",
            "snapshot_schedule", "source", "read_only",
          ],
        ) :
        "disks has an unknown field ${jsonencode(name)}; use size_gb, disk_type, name, deletion_protection, labels, kms_key, source_snapshot, snapshot_schedule, source, read_only"
      ]),
    ))
  }

  validation {
    condition     = var.disks == null || can(keys(var.disks))
    error_message = "disks is not valid; use a map of names to values"
  }
}

variable "local_ssds" {
  description = "How many local SSDs the VM has. A volume mounts one as the disk local-ssd-0, local-ssd-1 and so on."
  type        = number
  default     = 0
  nullable    = false

  validation {
    condition = (
      var.local_ssds == null
      || try(var.local_ssds % 1 == 0 && 0 <= var.local_ssds && var.local_ssds <= 32, false)
    )
    error_message = "local_ssds ${jsonencode(var.local_ssds)} is not valid; use a whole number from 0 to 32"
  }
}

variable "kms_key" {
  description = "The id of the Cloud KMS key for the boot disk and for created data disks."
  type        = string
  default     = null

  validation {
    condition = (
      var.kms_key == null
      || can(regex("^projects/[^/]+/locations/[^/]+/keyRings/[^/]+/cryptoKeys/[^/]+$", var.kms_key))
    )
    error_message = "kms_key ${jsonencode(var.kms_key)} is not valid; use a key's id with no version, as in \"projects/PROJECT/locations/LOCATION/keyRings/RING/cryptoKeys/KEY\""
  }
}

variable "gpu" {
  description = "Installs NVIDIA's driver and gives every container the GPUs. For a GPU machine type, {} is enough."
  type        = any
  default     = null

  validation {
    condition = length(setsubtract(try(keys(var.gpu), []), ["type", "count", "driver_version"])) == 0
    error_message = nonsensitive(sensitive(
      join("\n", [
        for name in setsubtract(try(keys(var.gpu), []), ["type", "count", "driver_version"]) :
        "gpu has an unknown field ${jsonencode(name)}; use type, count, driver_version"
      ]),
    ))
  }

  validation {
    condition     = var.gpu == null || can(keys(var.gpu))
    error_message = "gpu is not valid; use an object"
  }
}

variable "confidential" {
  description = "Makes it a Confidential VM: \"SEV\", \"SEV_SNP\" or \"TDX\", as the machine type has."
  type        = string
  default     = null

  validation {
    condition     = var.confidential == null || try(contains(["SEV", "SEV_SNP", "TDX"], var.confidential), false)
    error_message = "confidential ${jsonencode(var.confidential)} is not valid; use one of \"SEV\", \"SEV_SNP\", \"TDX\""
  }
}

variable "spot" {
  description = "Uses Spot VMs, which Google may stop at any time."
  type        = bool
  default     = false
  nullable    = false
}

variable "on_host_maintenance" {
  description = "\"MIGRATE\" or \"TERMINATE\". By default the VM migrates, unless it is of a kind that cannot."
  type        = string
  default     = null

  validation {
    condition = (
      var.on_host_maintenance == null
      || try(contains(["MIGRATE", "TERMINATE"], var.on_host_maintenance), false)
    )
    error_message = "on_host_maintenance ${jsonencode(var.on_host_maintenance)} is not valid; use one of \"MIGRATE\", \"TERMINATE\""
  }
}

variable "max_run_duration_seconds" {
  description = "How long after its start Google stops the VM, or deletes a group's member."
  type        = number
  default     = null

  validation {
    condition = (
      var.max_run_duration_seconds == null
      || try(
        var.max_run_duration_seconds % 1 == 0
        && 30 <= var.max_run_duration_seconds && var.max_run_duration_seconds <= 10368000,
        false,
      )
    )
    error_message = "max_run_duration_seconds ${jsonencode(var.max_run_duration_seconds)} is not valid; use a whole number from 30 to 10368000"
  }
}

variable "secure_boot" {
  description = "Shielded VM's Secure Boot."
  type        = bool
  default     = true
  nullable    = false
}

variable "vtpm" {
  description = "Shielded VM's virtual TPM."
  type        = bool
  default     = true
  nullable    = false
}

variable "integrity_monitoring" {
  description = "Shielded VM's integrity monitoring."
  type        = bool
  default     = true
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

variable "hostname" {
  description = "A full host name of your own, as in \"web.example.com\"."
  type        = string
  default     = null

  validation {
    condition = (
      var.hostname == null
      || can(regex("^[a-z]([a-z0-9-]{0,61}[a-z0-9])?(\\.[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?)+$", var.hostname))
    )
    error_message = "hostname ${jsonencode(var.hostname)} is not valid; use a full name in lower case, with at least one dot, as in \"web.example.com\""
  }
}

variable "allow_stopping_for_update" {
  description = "Whether Terraform may stop the VM for a change that needs it, such as of machine_type. By default it may."
  type        = bool
  default     = null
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
