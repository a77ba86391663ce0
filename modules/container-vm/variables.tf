# Generated from the constructs by `npm run generate`. Do not edit.

variable "name" {
  description = "The VM's name."
  type        = string
  nullable    = false
}

variable "zone" {
  description = "The zone. By default, the provider's."
  type        = string
  default     = null
}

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

variable "project" {
  description = "The project. By default, the provider's."
  type        = string
  default     = null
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
}

variable "min_cpu_platform" {
  description = "The oldest CPU to run on, as in \"Intel Ice Lake\"."
  type        = string
  default     = null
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
}

variable "specific_reservation" {
  description = "The name of the one reservation to use."
  type        = string
  default     = null
}

variable "network" {
  description = "The network's name or self link. By default the subnetwork's, or else \"default\"."
  type        = string
  default     = null
}

variable "subnetwork" {
  description = "The subnetwork's name or self link."
  type        = string
  default     = null
}

variable "subnetwork_project" {
  description = "The host project of a Shared VPC."
  type        = string
  default     = null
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
}

variable "nic_type" {
  description = "The virtual network card: \"GVNIC\" or \"VIRTIO_NET\"."
  type        = string
  default     = null
}

variable "stack_type" {
  description = "\"IPV4_IPV6\" adds an IPv6 address, and opens the host's firewall for IPv6."
  type        = string
  default     = null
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
}

variable "boot_disk_size_gb" {
  description = "By default the image's size, or 100 with gpu."
  type        = number
  default     = null
}

variable "boot_disk_type" {
  description = "The boot disk's type. By default, one that suits the machine type."
  type        = string
  default     = null
}

variable "disks" {
  description = "Persistent disks by device name: new ones by size_gb, existing ones by source."
  type        = any
  default     = {}
  nullable    = false
}

variable "local_ssds" {
  description = "How many local SSDs the VM has. A volume mounts one as the disk local-ssd-0, local-ssd-1 and so on."
  type        = number
  default     = 0
  nullable    = false
}

variable "kms_key" {
  description = "The id of the Cloud KMS key for the boot disk and for created data disks."
  type        = string
  default     = null
}

variable "gpu" {
  description = "Installs NVIDIA's driver and gives every container the GPUs. For a GPU machine type, {} is enough."
  type        = any
  default     = null
}

variable "confidential" {
  description = "Makes it a Confidential VM: \"SEV\", \"SEV_SNP\" or \"TDX\", as the machine type has."
  type        = string
  default     = null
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
}

variable "max_run_duration_seconds" {
  description = "How long after its start Google stops the VM, or deletes a group's member."
  type        = number
  default     = null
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
}

variable "external_ip_address" {
  description = "A reserved external IP. It implies external_ip."
  type        = string
  default     = null
}

variable "internal_ip_address" {
  description = "The internal IP. By default, Google picks one."
  type        = string
  default     = null
}

variable "boot_device_name" {
  description = "To adopt an existing VM without replacing it, its boot disk's device name: usually persistent-disk-0."
  type        = string
  default     = null
}

variable "hostname" {
  description = "A full host name of your own, as in \"web.example.com\"."
  type        = string
  default     = null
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
}

variable "compute_endpoint" {
  description = "The Compute Engine API's address for the wait, if the provider has a compute_custom_endpoint."
  type        = string
  default     = ""
  nullable    = false
}

variable "ssh_route" {
  description = "How the restart reaches a VM that runs konlet: \"iap\", \"internal\" or \"external\"."
  type        = string
  default     = "iap"
  nullable    = false
}
