# An instance that you define yourself. container-declaration gives it its metadata, and redeploy-trigger makes the
# apply wait until the container runs.

provider "google" {} # takes the project from GOOGLE_PROJECT

module "declaration" {
  source = "../../../modules/container-declaration"

  container = {
    image        = "us-docker.pkg.dev/google-samples/containers/gke/hello-app:2.0"
    health_check = { http = { port = 8080 } }
  }

  # Your own entries go through the declaration.
  metadata = { google-logging-enabled = "true" }
}

resource "google_compute_instance" "web" {
  name         = "own-web"
  zone         = "us-central1-a"
  machine_type = "e2-small"
  metadata     = module.declaration.metadata

  boot_disk {
    initialize_params {
      image = "cos-cloud/cos-stable"
    }
  }

  network_interface {
    network = "default"
    access_config {} # an external IP, to reach the registry
  }

  service_account {
    scopes = ["storage-ro", "logging-write"]
  }
}

module "redeploy" {
  source = "../../../modules/redeploy-trigger"

  instance = google_compute_instance.web
  revision = module.declaration.revision
}

output "ip" {
  value = google_compute_instance.web.network_interface[0].access_config[0].nat_ip
}
