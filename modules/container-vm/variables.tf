# Generated from the constructs by `npm run generate`. Do not edit.

variable "name" {
  description = "The VM's name."
  type        = string
  nullable    = false
}

variable "zone" {
  description = "The zone that the VM is in."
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

variable "project" {
  description = "The project that the VM is in."
  type        = string
  default     = null
}

variable "description" {
  description = "Free text about the VM."
  type        = string
  default     = null
}

variable "tags" {
  description = "Network tags, by which firewall rules select the VM."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "labels" {
  description = "The VM's labels."
  type        = map(string)
  default     = {}
  nullable    = false
}

variable "resource_manager_tags" {
  description = "Resource Manager tags, from a key's id such as `tagKeys/123` to a value's such as `tagValues/456`."
  type        = map(string)
  default     = {}
  nullable    = false
}

variable "machine_type" {
  description = "The series, and the number of CPUs and the memory."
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
  description = "The self links of resource policies, such as a placement policy or a schedule that starts and stops the VM."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "reservation_affinity" {
  description = "Whether the VM uses up reservations that match it."
  type        = string
  default     = null
}

variable "specific_reservation" {
  description = "The one reservation to use: its name, or `projects/PROJECT/reservations/NAME` for a shared one."
  type        = string
  default     = null
}

variable "network" {
  description = "The network's name or self link."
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
  description = "Gives the VM an ephemeral external IP."
  type        = bool
  default     = false
  nullable    = false
}

variable "network_tier" {
  description = "The tier of the external IP."
  type        = string
  default     = null
}

variable "nic_type" {
  description = "The virtual network card."
  type        = string
  default     = null
}

variable "stack_type" {
  description = "With `IPV4_IPV6` the interface has an IPv6 address too, and the agent opens the host's firewall for IPv6."
  type        = string
  default     = null
}

variable "external_ipv6" {
  description = "Says that the IPv6 address is an external one."
  type        = bool
  default     = false
  nullable    = false
}

variable "additional_network_interfaces" {
  description = "Interfaces after the first."
  type        = any
  default     = []
  nullable    = false
}

variable "can_ip_forward" {
  description = "Lets the VM send and receive packets for other addresses, as a router or a VPN does."
  type        = bool
  default     = false
  nullable    = false
}

variable "service_account" {
  description = "The email of the VM's service account."
  type        = string
  default     = null
}

variable "scopes" {
  description = "Access scopes."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "no_service_account" {
  description = "Gives the VM no account at all."
  type        = bool
  default     = false
  nullable    = false
}

variable "grant_secret_access" {
  description = "Lets `service_account` read just the secrets that the container uses."
  type        = bool
  default     = false
  nullable    = false
}

variable "boot_image" {
  description = "An image or image family."
  type        = string
  default     = null
}

variable "boot_disk_size_gb" {
  description = "The boot disk's size, which has to hold two revisions' images."
  type        = number
  default     = null
}

variable "boot_disk_type" {
  description = "The boot disk's type."
  type        = string
  default     = null
}

variable "disks" {
  description = "Persistent disks, by device name."
  type        = any
  default     = {}
  nullable    = false
}

variable "local_ssds" {
  description = "How many local SSDs the VM has."
  type        = number
  default     = 0
  nullable    = false
}

variable "kms_key" {
  description = "The Cloud KMS key for the boot disk and for created data disks, as `projects/PROJECT/locations/LOCATION/keyRings/RING/cryptoKeys/KEY`."
  type        = string
  default     = null
}

variable "gpu" {
  description = "Has the agent install NVIDIA's driver at each boot, and give every container the GPUs."
  type        = any
  default     = null
}

variable "confidential" {
  description = "Makes it a Confidential VM, whose memory is encrypted."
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
  description = "What Google does to the VM when its host needs maintenance."
  type        = string
  default     = null
}

variable "max_run_duration_seconds" {
  description = "How long after its start Google stops the VM, or deletes a group's member."
  type        = number
  default     = null
}

variable "secure_boot" {
  description = "Boots only signed firmware, kernels and kernel modules."
  type        = bool
  default     = true
  nullable    = false
}

variable "vtpm" {
  description = "Gives the VM a virtual TPM."
  type        = bool
  default     = true
  nullable    = false
}

variable "integrity_monitoring" {
  description = "Compares each boot's measurements with a baseline."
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

variable "redeploy" {
  description = "What a changed revision does to the VM."
  type        = string
  default     = "in-place"
  nullable    = false
}

variable "external_ip_address" {
  description = "A reserved external IP."
  type        = string
  default     = null
}

variable "internal_ip_address" {
  description = "The VM's internal IP."
  type        = string
  default     = null
}

variable "boot_device_name" {
  description = "The boot disk's device name."
  type        = string
  default     = null
}

variable "hostname" {
  description = "A full host name of your own, as in \"web.example.com\"."
  type        = string
  default     = null
}

variable "allow_stopping_for_update" {
  description = "Whether Terraform may stop and start the VM for a change that needs it, such as of `machine_type`."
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
  description = "Whether apply waits until the declared container runs, and fails if it does not."
  type        = bool
  default     = true
  nullable    = false
}

variable "wait_timeout_seconds" {
  description = "How long apply waits in all."
  type        = number
  default     = null
}

variable "compute_endpoint" {
  description = "The Compute Engine API's address for the wait, if the provider has a `compute_custom_endpoint`."
  type        = string
  default     = ""
  nullable    = false
}

variable "ssh_route" {
  description = "How the restart reaches a VM that runs konlet."
  type        = string
  default     = "iap"
  nullable    = false
}
