# A group of two. It is given a subnetwork and no network, which Google has to fill in.

variable "release" {
  type = string
}

variable "canary" {
  type    = string
  default = null
}

module "group" {
  source = "../../../../modules/container-group"

  name            = "${var.run.name}-group"
  zone            = var.run.zone
  size            = 2
  subnetwork      = var.base.subnetwork
  external_ip     = true
  service_account = var.base.service_account
  health_port     = var.run.health_port
  drain_seconds   = var.run.drain_seconds

  container = merge(local.apps[var.release], { ports = local.ports })
  canary = var.canary == null ? null : {
    size      = 1
    container = merge(local.apps[var.canary], { ports = local.ports })
  }
}
