# What the VMs share. They have a network and an account of their own, so that nothing of the project's is touched.

variable "source_range" {
  type = string
}

variable "secret" {
  type      = string
  sensitive = true
}

resource "google_compute_network" "this" {
  name                    = var.run.name
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "this" {
  name          = var.run.name
  network       = google_compute_network.this.id
  ip_cidr_range = "10.77.0.0/24"
}

resource "google_compute_firewall" "app" {
  name          = var.run.name
  network       = google_compute_network.this.id
  source_ranges = [var.source_range]

  allow {
    protocol = "tcp"
    ports    = [var.run.proxy_port, var.run.app_port, var.run.health_port]
  }
}

resource "google_service_account" "this" {
  account_id   = var.run.name
  display_name = "Acceptance run of cdktf-container-vm"
}

resource "google_project_iam_member" "log_writer" {
  project = var.run.project
  role    = "roles/logging.logWriter"
  member  = "serviceAccount:${google_service_account.this.email}"
}

resource "google_secret_manager_secret" "this" {
  secret_id = var.run.name

  replication {
    user_managed {
      replicas {
        location = local.region
      }
    }
  }
}

resource "google_secret_manager_secret_version" "this" {
  secret      = google_secret_manager_secret.this.id
  secret_data = var.secret
}

output "base" {
  value = {
    subnetwork      = google_compute_subnetwork.this.self_link
    service_account = google_service_account.this.email
  }
}
