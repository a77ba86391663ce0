# An autoscaled group in three zones. Change the image or an env value and apply again: new VMs take over as they turn
# healthy. If they never do, the apply fails and the old ones serve on.

provider "google" {} # takes the project from GOOGLE_PROJECT

module "api" {
  source = "../../../modules/container-group"

  name        = "api"
  region      = "us-central1"
  autoscaling = { min_size = 3, max_size = 9, cpu_utilization = 0.6 }
  external_ip = true # a way to reach the registry
  named_ports = { http = 8080 }

  container = {
    image        = "us-docker.pkg.dev/google-samples/containers/gke/hello-app:2.0"
    env          = { GREETING = "hello" }
    health_check = { http = { port = 8080 } }
  }
}

output "instance_group" {
  description = "For a load balancer."
  value       = module.api.instance_group
}
