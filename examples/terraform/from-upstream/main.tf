# A configuration written for terraform-google-modules/container-vm/google, which now redeploys on change.
# To move its VM to the agent, apply with -var runtime=agent, reboot it, and apply again: docs/migrating-from-konlet.md.

provider "google" {} # takes the project from GOOGLE_PROJECT

variable "runtime" {
  description = "What runs the container: konlet or agent."
  type        = string
  default     = "konlet"
}

module "gce-container" {
  source = "../../../modules/upstream-compat"

  container = {
    image        = "us-docker.pkg.dev/google-samples/containers/gke/hello-app:2.0"
    env          = [{ name = "GREETING", value = "hello" }]
    volumeMounts = [{ name = "cache", mountPath = "/cache" }]
  }
  volumes        = [{ name = "cache", emptyDir = { medium = "Memory" } }]
  restart_policy = "Always"

  runtime  = var.runtime
  metadata = { google-logging-enabled = "true" }
}

resource "google_compute_instance" "web" {
  name         = "web"
  zone         = "us-central1-a"
  machine_type = "e2-small"
  metadata     = module.gce-container.metadata

  boot_disk {
    initialize_params {
      image = module.gce-container.source_image
    }
  }

  network_interface {
    network = "default"
    access_config {} # a way to reach the registry
  }

  service_account {
    scopes = ["storage-ro", "logging-write"]
  }

  lifecycle {
    # Or each Container-Optimized OS release would replace the VM.
    ignore_changes = [boot_disk[0].initialize_params[0].image]
  }
}

# With konlet this needs gcloud, and port 22 open to Identity-Aware Proxy, as it is in the default network.
module "redeploy" {
  source = "../../../modules/redeploy-trigger"

  instance = google_compute_instance.web
  revision = module.gce-container.revision
}
