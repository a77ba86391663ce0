# Services that call each other, behind the proxy, with a named volume and a job that fails every minute.

variable "boot_disk_type" {
  description = "A new one replaces the VM."
  type        = string
}

module "stack" {
  source = "../../../../modules/container-vm"

  name            = "${var.run.name}-stack"
  zone            = var.run.zone
  boot_disk_type  = var.boot_disk_type
  subnetwork      = var.base.subnetwork
  external_ip     = true
  service_account = var.base.service_account
  disks           = { volumes = { size_gb = 10, deletion_protection = false } }

  # It is on the VM's network, so its name takes another rule than a service's.
  container = local.apps.one

  services = {
    back = local.apps.two
    web = merge(local.apps.one, {
      proxy   = { port = var.run.app_port }
      volumes = [{ mount_path = "/data", named = "data" }]
    })
    job = { image = var.run.image, command = ["false"], schedule = "* * * * *", time_zone = "Europe/Berlin" }
  }
}
