# A web app with HTTPS, a migration and a secret. Each new revision starts beside the old one, and takes over once healthy.
# Put in your own image and domain, point the domain's A record at the output `ip`, and store the database's URL first:
#   gcloud secrets create database-url --data-file=database-url.txt

provider "google" {} # takes the project from GOOGLE_PROJECT

resource "google_service_account" "web" {
  account_id = "web-app"
}

resource "google_project_iam_member" "logs" {
  project = google_service_account.web.project
  role    = "roles/logging.logWriter"
  member  = google_service_account.web.member
}

resource "google_compute_address" "web" {
  name   = "web-app"
  region = "us-central1"
}

resource "google_compute_firewall" "web" {
  name          = "web-app"
  network       = "default"
  source_ranges = ["0.0.0.0/0"]
  target_tags   = ["web-app"]

  allow {
    protocol = "tcp"
    ports    = ["80", "443"] # Let's Encrypt checks the domain on port 80
  }
}

module "web" {
  source = "../../../modules/container-vm"

  name                = "web-app"
  zone                = "us-central1-a"
  external_ip_address = google_compute_address.web.address
  tags                = google_compute_firewall.web.target_tags # so that the ports are open before the VM starts
  service_account     = google_service_account.web.email
  grant_secret_access = true
  overlap             = true # the VM's memory must fit two revisions

  container = {
    image        = "ghcr.io/example/shop:1.4.0"
    secrets      = { DATABASE_URL = { secret = "database-url", version = "1" } }
    health_check = { http = { port = 8080, path = "/up" } }

    # The old revision serves during and after this, so it must work with the new schema too.
    before_deploy = [{ name = "migrate", command = ["bin/migrate"] }]

    proxy = { port = 8080, domains = ["shop.example.com"], email = "ops@example.com" }
  }
}

output "ip" {
  value = google_compute_address.web.address
}
