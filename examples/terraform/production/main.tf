# The site, which the workflow applies at each push. What it names as "site" comes from setup/. README.md has the steps.

terraform {
  required_version = ">= 1.7"

  required_providers {
    google = { source = "hashicorp/google", version = ">= 6.49, < 8" }
  }

  backend "gcs" {} # the workflow gives the bucket
}

variable "project" {
  type = string
}

variable "domain" {
  type = string
}

variable "image" {
  type = string
}

provider "google" {
  project = var.project
  region  = "us-central1"
}

data "google_compute_address" "site" {
  name = "site"
}

data "google_compute_image" "cos" {
  project = "cos-cloud"
  family  = "cos-125-lts"
}

resource "terraform_data" "os" {
  input            = data.google_compute_image.cos.self_link
  triggers_replace = "2027-01" # change this to update the OS, on a new VM
  lifecycle { ignore_changes = [input] }
}

module "site" {
  source = "../../../modules/container-vm"

  name                = "site"
  project             = var.project
  zone                = "us-central1-a"
  boot_image          = terraform_data.os.input
  subnetwork          = "site"
  external_ip_address = data.google_compute_address.site.address
  service_account     = "site-vm@${var.project}.iam.gserviceaccount.com"
  metadata            = { enable-oslogin = "TRUE" }

  # It outlives the VM, with the certificate, the history and any named volumes.
  disks = { volumes = { size_gb = 10, snapshot_schedule = "site-daily" } }

  services = {
    # A new release starts beside the old one, and takes over once it is healthy.
    web = {
      image        = var.image
      secrets      = { SESSION_KEY = { secret = "site-session-key", version = "1" } }
      health_check = { http = { port = 8080 } }
      proxy        = { port = 8080, domains = [var.domain] }
    }
  }
}
