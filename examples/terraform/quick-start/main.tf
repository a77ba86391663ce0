# One VM that serves a container. Change the image or an env value, apply again, and the same VM serves that.

provider "google" {} # takes the project from GOOGLE_PROJECT

module "web" {
  source = "../../../modules/container-vm"

  name        = "web"
  zone        = "us-central1-a"
  external_ip = true # a way to reach the registry

  container = {
    image        = "us-docker.pkg.dev/google-samples/containers/gke/hello-app:2.0"
    env          = { GREETING = "hello" }
    health_check = { http = { port = 8080 } }
  }
}

output "ip" {
  value = module.web.external_ip
}
