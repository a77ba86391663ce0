# Each folder here is a configuration with a state of its own. A run copies this file into all of them.

terraform {
  required_version = ">= 1.7"

  required_providers {
    google = { source = "hashicorp/google", version = ">= 6.49" }
  }
}

provider "google" {
  project = var.run.project
  region  = local.region
  zone    = var.run.zone
}

variable "run" {
  description = "What stays the same throughout a run."
  type = object({
    name          = string
    project       = string
    zone          = string
    image         = string
    key           = string
    app_port      = number
    proxy_port    = number
    health_port   = number
    drain_seconds = number
  })
}

variable "base" {
  description = "The output of the folder base, for the others."
  type        = object({ subnetwork = string, service_account = string })
  default     = null
}

locals {
  region = regex("^(.*)-[a-z0-9]+$", var.run.zone)[0]

  apps = { for release in ["one", "two", "broken"] : release => {
    image        = var.run.image
    command      = ["sh", "/acceptance/app.sh"]
    env          = { RELEASE = release, KEY = var.run.key, PORT = var.run.app_port }
    health_check = { http = { port = var.run.app_port } }
    files = { for name in ["app.sh", "errand.sh"] :
      "/acceptance/${name}" => { content = file("${path.module}/../files/${name}") }
    }
  } }

  ports       = [{ host_port = var.run.app_port, container_port = var.run.app_port }]
  data_volume = { mount_path = "/data", disk = { device_name = "data" } }
}
