# One VM with a disk, a secret and overlap.

variable "release" {
  type = string
}

variable "machine" {
  type = object({
    type       = optional(string)
    boot_image = optional(string)
    gpu        = optional(string)
    local_ssds = number
  })
}

module "vm" {
  source = "../../../../modules/container-vm"

  name         = "${var.run.name}-vm"
  zone         = var.run.zone
  machine_type = var.machine.type
  boot_image   = var.machine.boot_image
  local_ssds   = var.machine.local_ssds
  gpu          = var.machine.gpu == null ? null : { type = var.machine.gpu }
  subnetwork   = var.base.subnetwork
  external_ip  = true
  metadata     = { startup-script = file("${path.module}/../files/facts.sh") }
  disks        = { data = { size_gb = 10, deletion_protection = false } }

  service_account     = var.base.service_account
  grant_secret_access = true

  overlap              = true
  overlap_shares_disks = true # The app only appends a line.

  container = merge(local.apps[var.release], {
    ports   = local.ports
    secrets = { SECRET = { secret = var.run.name } }
    volumes = [local.data_volume]
  })
}
