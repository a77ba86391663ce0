# A regional group behind a global HTTPS load balancer. Put in your own image and domain, and point the domain's A record
# at the output `ip`. Google issues the certificate only after that.

provider "google" {} # takes the project from GOOGLE_PROJECT

module "api" {
  source = "../../../modules/container-group"

  name          = "api"
  region        = "us-central1"
  size          = 3
  external_ip   = true # a way to reach the registry
  named_ports   = { http = 8080 }
  drain_seconds = 15 # a VM that shuts down serves on until the balancer has seen two probes fail

  container = {
    image        = "us-docker.pkg.dev/google-samples/containers/gke/hello-app:2.0"
    health_check = { http = { port = 8080 } }
  }
}

# The group opens its health port itself. This lets the balancer's proxies reach the app.
resource "google_compute_firewall" "proxies" {
  name          = "api-proxies"
  network       = "default"
  source_ranges = ["35.191.0.0/16", "130.211.0.0/22"]
  target_tags   = [module.api.health_tag]

  allow {
    protocol = "tcp"
    ports    = [module.api.named_ports.http]
  }
}

resource "google_compute_backend_service" "api" {
  name                            = "api"
  load_balancing_scheme           = "EXTERNAL_MANAGED"
  port_name                       = "http"
  health_checks                   = [module.api.health_check]
  connection_draining_timeout_sec = 30 # for requests under way when the group removes a VM

  backend {
    group = module.api.instance_group
  }
}

resource "google_compute_global_address" "api" {
  name = "api"
}

resource "google_compute_managed_ssl_certificate" "api" {
  name = "api"

  managed {
    domains = ["api.example.com"]
  }
}

resource "google_compute_url_map" "https" {
  name            = "api-https"
  default_service = google_compute_backend_service.api.id
}

resource "google_compute_target_https_proxy" "https" {
  name             = "api-https"
  url_map          = google_compute_url_map.https.id
  ssl_certificates = [google_compute_managed_ssl_certificate.api.id]
}

resource "google_compute_global_forwarding_rule" "https" {
  name                  = "api-https"
  load_balancing_scheme = "EXTERNAL_MANAGED"
  ip_address            = google_compute_global_address.api.id
  port_range            = "443"
  target                = google_compute_target_https_proxy.https.id
}

# Port 80 only redirects.
resource "google_compute_url_map" "http" {
  name = "api-http"

  default_url_redirect {
    https_redirect = true
    strip_query    = false
  }
}

resource "google_compute_target_http_proxy" "http" {
  name    = "api-http"
  url_map = google_compute_url_map.http.id
}

resource "google_compute_global_forwarding_rule" "http" {
  name                  = "api-http"
  load_balancing_scheme = "EXTERNAL_MANAGED"
  ip_address            = google_compute_global_address.api.id
  port_range            = "80"
  target                = google_compute_target_http_proxy.http.id
}

output "ip" {
  value = google_compute_global_address.api.address
}
