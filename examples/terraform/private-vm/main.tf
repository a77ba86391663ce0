# A VM with no external IP, on a network of its own and with an account of its own. Private Google Access lets it pull
# from Google's registries; any other registry needs Cloud NAT. The deploy needs no way in to the VM.

provider "google" {} # takes the project from GOOGLE_PROJECT

resource "google_compute_network" "private" {
  name                    = "private"
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "private" {
  name                     = "private"
  region                   = "us-central1"
  network                  = google_compute_network.private.id
  ip_cidr_range            = "10.10.0.0/24"
  private_ip_google_access = true
}

resource "google_service_account" "web" {
  account_id = "private-web"
}

resource "google_project_iam_member" "web" {
  for_each = toset(["roles/artifactregistry.reader", "roles/logging.logWriter"])

  project = google_service_account.web.project
  role    = each.key
  member  = google_service_account.web.member
}

module "web" {
  source = "../../../modules/container-vm"

  name            = "private-web"
  zone            = "us-central1-a"
  subnetwork      = google_compute_subnetwork.private.id
  service_account = google_service_account.web.email

  container = {
    image        = "us-docker.pkg.dev/google-samples/containers/gke/hello-app:2.0"
    health_check = { http = { port = 8080 } }
  }

  depends_on = [google_project_iam_member.web]
}

output "ip" {
  value = module.web.internal_ip
}
