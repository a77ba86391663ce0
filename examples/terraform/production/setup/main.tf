# What the site stands on. The project's owner applies this by hand, so the workflow needs no right to grant roles.

terraform {
  required_version = ">= 1.7"

  required_providers {
    google = { source = "hashicorp/google", version = ">= 6.49, < 8" }
  }
}

variable "project" {
  type = string
}

variable "github_repository_id" {
  description = "The repository's number. Unlike its name, that can never pass to someone else."
  type        = number
}

locals {
  region = "us-central1"
}

provider "google" {
  project = var.project
  region  = local.region
}

resource "google_project_service" "apis" {
  for_each = toset([
    "artifactregistry", "compute", "iam", "iamcredentials", "iap", "logging", "oslogin", "secretmanager", "storage", "sts",
  ])

  service            = "${each.key}.googleapis.com"
  disable_on_destroy = false
}

# The network. It is the site's own, as the default one opens SSH to the internet.

resource "google_compute_network" "site" {
  name                    = "site"
  auto_create_subnetworks = false
  depends_on              = [google_project_service.apis]
}

resource "google_compute_subnetwork" "site" {
  name          = "site"
  network       = google_compute_network.site.id
  ip_cidr_range = "10.10.0.0/24"
}

resource "google_compute_address" "site" {
  name       = "site"
  depends_on = [google_project_service.apis]
}

resource "google_compute_firewall" "web" {
  name          = "site-web"
  network       = google_compute_network.site.id
  source_ranges = ["0.0.0.0/0"]

  allow {
    protocol = "tcp"
    ports    = ["80", "443"] # Let's Encrypt checks the domain on port 80
  }
}

# For `container-vm exec`, through Identity-Aware Proxy. A deploy needs no SSH.
resource "google_compute_firewall" "ssh" {
  name          = "site-ssh"
  network       = google_compute_network.site.id
  source_ranges = ["35.235.240.0/20"]

  allow {
    protocol = "tcp"
    ports    = ["22"]
  }
}

# What is stored.

resource "google_storage_bucket" "state" {
  name                        = "${var.project}-site-state"
  location                    = local.region
  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"
  depends_on                  = [google_project_service.apis]

  versioning {
    enabled = true
  }
}

resource "google_artifact_registry_repository" "site" {
  repository_id = "site"
  location      = local.region
  format        = "DOCKER"
  depends_on    = [google_project_service.apis]

  docker_config {
    immutable_tags = true
  }
}

# Its value is added by hand, and so never passes through Terraform.
resource "google_secret_manager_secret" "session_key" {
  secret_id  = "site-session-key"
  depends_on = [google_project_service.apis]

  replication {
    auto {}
  }
}

resource "google_compute_resource_policy" "daily" {
  name       = "site-daily"
  depends_on = [google_project_service.apis]

  snapshot_schedule_policy {
    schedule {
      daily_schedule {
        days_in_cycle = 1
        start_time    = "04:00"
      }
    }

    retention_policy {
      max_retention_days = 14
    }
  }
}

# The VM may pull the site's images, read its secret and write logs.

resource "google_service_account" "vm" {
  account_id = "site-vm"
  depends_on = [google_project_service.apis]
}

resource "google_artifact_registry_repository_iam_member" "vm_pulls" {
  repository = google_artifact_registry_repository.site.repository_id
  location   = local.region
  role       = "roles/artifactregistry.reader"
  member     = google_service_account.vm.member
}

resource "google_secret_manager_secret_iam_member" "vm_reads_secret" {
  secret_id = google_secret_manager_secret.session_key.secret_id
  role      = "roles/secretmanager.secretAccessor"
  member    = google_service_account.vm.member
}

resource "google_project_iam_member" "vm_logs" {
  project = var.project
  role    = "roles/logging.logWriter"
  member  = google_service_account.vm.member
}

# The deployer may push images, keep its state, and manage the project's VMs.

resource "google_service_account" "deployer" {
  account_id = "site-deployer"
  depends_on = [google_project_service.apis]
}

resource "google_artifact_registry_repository_iam_member" "deployer_pushes" {
  repository = google_artifact_registry_repository.site.repository_id
  location   = local.region
  role       = "roles/artifactregistry.writer"
  member     = google_service_account.deployer.member
}

resource "google_storage_bucket_iam_member" "deployer_keeps_state" {
  bucket = google_storage_bucket.state.name
  role   = "roles/storage.objectAdmin"
  member = google_service_account.deployer.member
}

resource "google_project_iam_member" "deployer_manages_vms" {
  project = var.project
  role    = "roles/compute.instanceAdmin.v1"
  member  = google_service_account.deployer.member
}

resource "google_service_account_iam_member" "deployer_uses_vm_account" {
  service_account_id = google_service_account.vm.name
  role               = "roles/iam.serviceAccountUser"
  member             = google_service_account.deployer.member
}

# Only a push to that repository's main branch, or a run started by hand there, may act as the deployer.

resource "google_iam_workload_identity_pool" "github" {
  workload_identity_pool_id = "site-github"
  depends_on                = [google_project_service.apis]
}

resource "google_iam_workload_identity_pool_provider" "github" {
  workload_identity_pool_id          = google_iam_workload_identity_pool.github.workload_identity_pool_id
  workload_identity_pool_provider_id = "github"

  attribute_mapping = {
    "google.subject"          = "assertion.sub"
    "attribute.repository_id" = "assertion.repository_id"
  }
  attribute_condition = join(" && ", [
    "assertion.repository_id == '${var.github_repository_id}'",
    "assertion.ref == 'refs/heads/main'",
    "assertion.event_name in ['push', 'workflow_dispatch']",
  ])

  oidc {
    issuer_uri = "https://token.actions.githubusercontent.com"
  }
}

resource "google_service_account_iam_member" "github_is_deployer" {
  service_account_id = google_service_account.deployer.name
  role               = "roles/iam.workloadIdentityUser"
  member             = "principalSet://iam.googleapis.com/${google_iam_workload_identity_pool.github.name}/attribute.repository_id/${var.github_repository_id}"
}

output "ip" {
  value = google_compute_address.site.address
}

output "github_variables" {
  description = "What the workflow needs to know. None of it is secret."
  value       = <<-EOT
    PROJECT=${var.project}
    STATE_BUCKET=${google_storage_bucket.state.name}
    REGISTRY=${local.region}-docker.pkg.dev/${var.project}/${google_artifact_registry_repository.site.repository_id}
    IDENTITY_PROVIDER=${google_iam_workload_identity_pool_provider.github.name}
    DEPLOYER=${google_service_account.deployer.email}
  EOT
}
