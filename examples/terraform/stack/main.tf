# A web app, its worker, PostgreSQL and Redis on one VM. A new image restarts only the web app and the worker, and if
# either fails, both go back. `npm run demo` shows that. For a domain and HTTPS, see the production example.
# Each night the database is dumped, and then its disk has a snapshot taken. docs/backups.md has the restores.
# Put in a public image of your own, and store the password first, so that it never passes through Terraform:
#   openssl rand -base64 24 | tr -d '\n' | gcloud secrets create db-password --data-file=-

provider "google" {} # takes the project from GOOGLE_PROJECT

variable "image" {
  type    = string
  default = "ghcr.io/example/shop:1.4.0"
}

resource "google_service_account" "shop" {
  account_id = "shop-vm"
}

resource "google_project_iam_member" "logs" {
  project = google_service_account.shop.project
  role    = "roles/logging.logWriter"
  member  = google_service_account.shop.member
}

resource "google_compute_resource_policy" "nightly" {
  name   = "shop-nightly"
  region = "us-central1"

  snapshot_schedule_policy {
    schedule {
      daily_schedule {
        days_in_cycle = 1
        start_time    = "04:00" # in UTC, after the dump
      }
    }
    retention_policy {
      max_retention_days    = 14
      on_source_disk_delete = "KEEP_AUTO_SNAPSHOTS"
    }
  }
}

resource "google_compute_firewall" "shop" {
  name          = "shop"
  network       = "default"
  source_ranges = ["0.0.0.0/0"]
  target_tags   = ["shop"]

  allow {
    protocol = "tcp"
    ports    = ["80", "443"]
  }
}

locals {
  password = { secret = "db-password", version = "1" }

  # Services reach each other by name. The VM puts the password into the URL.
  env = { REDIS_URL = "redis://redis" }
  secrets = {
    DATABASE_URL = merge(local.password, { prefix = "postgres://shop:", suffix = "@db/shop", url_encode = true })
  }

  # A dump gets its name, and old ones go, only once it is known to be whole.
  backup = <<-EOT
    set -eu
    umask 077
    cd /backups
    trap 'rm -f partial' EXIT
    pg_dump --host=db --username=shop --format=custom --file=partial shop
    pg_restore --file=/dev/null partial # reads it back to its end
    dump=shop-$(date -u +%Y-%m-%d-%H%M%S).dump
    mv partial "$dump"
    echo "Wrote $dump"
    ls -r shop-*.dump | tail -n +15 | xargs rm -f # keeps the last 14
  EOT
}

module "shop" {
  source = "../../../modules/container-vm"

  name                = "shop"
  zone                = "us-central1-a"
  external_ip         = true
  tags                = google_compute_firewall.shop.target_tags
  service_account     = google_service_account.shop.email
  grant_secret_access = true

  disks = {
    # It holds the named volumes.
    volumes = { size_gb = 20, snapshot_schedule = google_compute_resource_policy.nightly.name }
  }

  services = {
    # With no ports and no proxy, these two cannot be reached from outside the VM.
    db = {
      image   = "postgres:17.5"
      env     = { POSTGRES_USER = "shop" }
      secrets = { POSTGRES_PASSWORD = local.password }
      volumes = [
        { named = "pgdata", mount_path = "/var/lib/postgresql/data" },
        { named = "backups", mount_path = "/backups", read_only = true }, # for a restore
      ]

      # Without -h it would pass too early, on the server that only sets a new database up.
      health_check              = { command = ["pg_isready", "-h", "127.0.0.1", "-U", "shop"], startup_seconds = 300 }
      stop_grace_period_seconds = 60
    }

    redis = {
      image        = "redis:7.4.5"
      args         = ["--appendonly", "yes"]
      volumes      = [{ named = "redis", mount_path = "/data" }]
      health_check = { command = ["redis-cli", "-e", "ping"] }
    }

    web = {
      image        = var.image
      depends_on   = ["db", "redis"]
      env          = local.env
      secrets      = local.secrets
      health_check = { http = { port = 8080, path = "/up" } }
      proxy        = { port = 8080 }

      # A rollback does not undo this, so the old release must work with the new schema too.
      before_deploy = [{ name = "migrate", command = ["bin/migrate"] }]
    }

    worker = {
      image      = var.image
      command    = ["bin/worker"]
      depends_on = ["web"] # so that it starts after the migration
      env        = local.env
      secrets    = local.secrets
    }

    backup = {
      image           = "postgres:17.5"
      command         = ["sh", "-c", local.backup]
      init            = true # so that the shell stops on a signal
      depends_on      = ["db"]
      secrets         = { PGPASSWORD = local.password }
      volumes         = [{ named = "backups", mount_path = "/backups" }]
      schedule        = "0 3 * * *"
      timeout_seconds = 3600
    }
  }
}

output "ip" {
  value = module.shop.external_ip
}
