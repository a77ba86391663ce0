# A group of one. Google recreates the VM when it fails or the container changes, with the same name, data and IPs.

provider "google" {} # takes the project from GOOGLE_PROJECT

module "store" {
  source = "../../../modules/container-group"

  name                 = "store"
  zone                 = "us-central1-a"
  stateful_internal_ip = true
  stateful_external_ip = true # also a way to reach the registry

  disks = {
    data = { size_gb = 10 } # outlives the group
  }

  container = {
    image        = "us-docker.pkg.dev/google-samples/containers/gke/hello-app:2.0"
    volumes      = [{ mount_path = "/data", disk = { device_name = "data" } }]
    health_check = { http = { port = 8080 } }
  }
}
