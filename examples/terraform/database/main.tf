# PostgreSQL for other VMs, with a named volume, a config file, its password in Secret Manager and a metrics exporter.
# Store the password first, so that it never passes through Terraform:
#   openssl rand -hex 24 | tr -d '\n' | gcloud secrets create db-password --data-file=-

provider "google" {} # takes the project from GOOGLE_PROJECT

resource "google_service_account" "database" {
  account_id = "database"
}

resource "google_project_iam_member" "logs" {
  project = google_service_account.database.project
  role    = "roles/logging.logWriter"
  member  = google_service_account.database.member
}

locals {
  password = { secret = "db-password", version = "1" }
}

module "database" {
  source = "../../../modules/container-vm"

  name                = "database"
  zone                = "us-central1-a"
  external_ip         = true # a way to reach the registry
  service_account     = google_service_account.database.email
  grant_secret_access = true
  disks               = { volumes = { size_gb = 20 } } # holds the named volume

  services = {
    db = {
      image = "postgres:17.5"
      args  = ["-c", "config_file=/etc/postgresql/postgresql.conf"]
      env   = { POSTGRES_PASSWORD_FILE = "/run/secrets/password" }
      files = {
        "/etc/postgresql/postgresql.conf" = { content = "listen_addresses = '*'\nshared_buffers = 256MB\n" }
        "/run/secrets/password"           = { secret = local.password, mode = "0400", owner = "999" }
      }
      volumes = [{ named = "pgdata", mount_path = "/var/lib/postgresql/data" }]
      ports   = [{ host_port = 5432, container_port = 5432 }] # for whomever the network's firewall lets in

      # Without -h it would pass too early, on the server that only sets a new database up.
      health_check              = { command = ["pg_isready", "-h", "127.0.0.1", "-U", "postgres"], startup_seconds = 300 }
      stop_grace_period_seconds = 60
    }

    metrics = {
      image        = "prometheuscommunity/postgres-exporter:v0.17.1"
      depends_on   = ["db"]
      env          = { DATA_SOURCE_URI = "db:5432/postgres?sslmode=disable", DATA_SOURCE_USER = "postgres" }
      secrets      = { DATA_SOURCE_PASS = local.password }
      ports        = [{ host_port = 9187, container_port = 9187 }]
      health_check = { tcp = { port = 9187 } }
    }
  }
}

output "host" {
  value = module.database.internal_ip
}
