# A group of one that writes to an existing disk.

resource "google_compute_disk" "data" {
  name = "${var.run.name}-single"
  type = "pd-balanced"
  size = 10
}

module "single" {
  source = "../../../../modules/container-group"

  name            = "${var.run.name}-single"
  zone            = var.run.zone
  size            = 1
  subnetwork      = var.base.subnetwork
  external_ip     = true
  service_account = var.base.service_account
  disks           = { data = { source = google_compute_disk.data.name } }

  container = merge(local.apps.one, { volumes = [local.data_volume] })
}
