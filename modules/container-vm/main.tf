# Generated from the constructs by `npm run generate`. Do not edit.

locals {
  boot_image = (
    var.boot_image != null ? var.boot_image
    : local.machine.is_arm
    ? "projects/cos-cloud/global/images/family/cos-arm64-stable"
    : "projects/cos-cloud/global/images/family/cos-stable"
  )

  # The provider would miss a change to these, or fail at it.
  settings_that_replace = join("", [
    var.reservation_affinity != null || var.specific_reservation != null ? " reservation" : "",
    var.local_ssds > 0 ? " ${var.local_ssds} ${var.machine_type}" : "",
    nonsensitive(var.kms_key != null) ? " key" : "",
    module.types.gpu != null
    ? " ${local.gpu_type != null ? local.gpu_type : var.machine_type} ${module.types.gpu.driver_version}"
    : "",
    var.confidential != null ? " ${var.confidential}" : "",
  ])

  # A new device name replaces the VM.
  boot_device_name = format("boot-%s", substr(
    sha1("${local.boot_image} ${var.redeploy == "replace" ? local.revision : ""}${local.settings_that_replace}"),
    0,
    12,
  ))
}

# The image is ignored, so that a new COS release changes nothing. What should replace the VM is hashed
# into the boot disk's device name instead. So are local SSDs, which some machine types bring unasked.
resource "google_compute_instance" "this" {
  project           = var.project
  zone              = var.zone
  name              = var.name
  description       = var.description
  machine_type      = var.machine_type
  hostname          = var.hostname
  tags              = var.tags
  labels            = var.labels
  min_cpu_platform  = var.min_cpu_platform
  resource_policies = length(var.resource_policies) > 0 ? var.resource_policies : null
  can_ip_forward    = var.can_ip_forward ? true : null
  metadata          = local.metadata
  allow_stopping_for_update = (
    var.allow_stopping_for_update != null ? var.allow_stopping_for_update : var.boot_device_name == null
  )
  deletion_protection = var.deletion_protection

  boot_disk {
    device_name       = var.boot_device_name != null ? var.boot_device_name : local.boot_device_name
    kms_key_self_link = var.kms_key

    initialize_params {
      image = local.boot_image
      size = (
        var.boot_disk_size_gb != null ? var.boot_disk_size_gb
        : module.types.gpu != null && var.boot_device_name == null ? 100 : null
      )
      type = var.boot_disk_type
    }
  }

  dynamic "attached_disk" {
    for_each = local.disks
    content {
      device_name = attached_disk.key
      source = (attached_disk.value.size_gb != null
        ? google_compute_disk.data[attached_disk.key].self_link
        : attached_disk.value.source
      )
      mode = attached_disk.value.read_only ? "READ_ONLY" : "READ_WRITE"
    }
  }

  dynamic "scratch_disk" {
    for_each = local.local_ssd_names
    content {
      device_name = scratch_disk.value
      interface   = "NVME"
      size        = try(local.local_ssd_rows.sizes_gb[0], 375)
    }
  }

  network_interface {
    network            = var.subnetwork == null ? coalesce(var.network, "default") : var.network
    subnetwork         = var.subnetwork
    subnetwork_project = var.subnetwork_project
    nic_type           = var.nic_type
    stack_type         = var.stack_type
    network_ip         = var.internal_ip_address

    dynamic "access_config" {
      for_each = var.external_ip || var.external_ip_address != null ? [1] : []
      content {
        nat_ip       = var.external_ip_address
        network_tier = var.network_tier
      }
    }

    dynamic "ipv6_access_config" {
      for_each = var.external_ipv6 ? [1] : []
      content {
        network_tier = "PREMIUM"
      }
    }
  }

  dynamic "network_interface" {
    for_each = module.types.additional_network_interfaces
    content {
      network = (
        network_interface.value.subnetwork == null ? coalesce(network_interface.value.network, "default") : null
      )
      subnetwork         = network_interface.value.subnetwork
      subnetwork_project = network_interface.value.subnetwork_project
      nic_type           = network_interface.value.nic_type
      stack_type         = network_interface.value.stack_type

      dynamic "access_config" {
        for_each = network_interface.value.external_ip ? [1] : []
        content {
          network_tier = network_interface.value.network_tier
        }
      }

      dynamic "ipv6_access_config" {
        for_each = network_interface.value.external_ipv6 ? [1] : []
        content {
          network_tier = "PREMIUM"
        }
      }
    }
  }

  dynamic "service_account" {
    for_each = !var.no_service_account ? [1] : []
    content {
      email = var.service_account
      scopes = (
        length(var.scopes) > 0 ? var.scopes
        : var.service_account == null ? ["storage-ro", "logging-write", "monitoring-write"] : ["cloud-platform"]
      )
    }
  }

  scheduling {
    provisioning_model = var.spot ? "SPOT" : "STANDARD"
    preemptible        = var.spot
    automatic_restart  = !var.spot
    on_host_maintenance = (var.on_host_maintenance != null
      ? var.on_host_maintenance
      : (
        var.spot || module.types.gpu != null || local.machine.has_gpus || local.machine.cannot_migrate
        || var.confidential != null
        ? "TERMINATE" : null
      )
    )
    instance_termination_action = var.max_run_duration_seconds != null ? "STOP" : (var.spot ? "STOP" : null)

    dynamic "max_run_duration" {
      for_each = var.max_run_duration_seconds != null ? [1] : []
      content {
        seconds = var.max_run_duration_seconds
      }
    }

    dynamic "on_instance_stop_action" {
      for_each = var.max_run_duration_seconds != null && var.local_ssds > 0 ? [1] : []
      content {
        discard_local_ssd = true
      }
    }
  }

  dynamic "params" {
    for_each = length(var.resource_manager_tags) > 0 ? [1] : []
    content {
      resource_manager_tags = var.resource_manager_tags
    }
  }

  dynamic "reservation_affinity" {
    for_each = var.reservation_affinity != null || var.specific_reservation != null ? [1] : []
    content {
      type = var.specific_reservation != null ? "SPECIFIC_RESERVATION" : var.reservation_affinity

      dynamic "specific_reservation" {
        for_each = var.specific_reservation != null ? [1] : []
        content {
          key    = "compute.googleapis.com/reservation-name"
          values = [var.specific_reservation]
        }
      }
    }
  }

  dynamic "guest_accelerator" {
    for_each = local.gpu_type != null ? [1] : []
    content {
      type  = local.gpu_type
      count = module.types.gpu.count
    }
  }

  dynamic "confidential_instance_config" {
    for_each = var.confidential != null ? [1] : []
    content {
      enable_confidential_compute = var.confidential == "SEV"
      confidential_instance_type  = var.confidential
    }
  }

  shielded_instance_config {
    enable_secure_boot          = var.secure_boot
    enable_vtpm                 = var.vtpm
    enable_integrity_monitoring = var.integrity_monitoring
  }

  lifecycle {
    ignore_changes = [boot_disk[0].initialize_params[0].image, scratch_disk]
  }

  depends_on = [
    google_secret_manager_secret_iam_member.secret_access,
    google_secret_manager_regional_secret_iam_member.regional_secret_access,
    terraform_data.declared,
  ]
}

# The provider passes over a report that is missing or cannot be read.
data "google_compute_instance_guest_attributes" "report" {
  count = length(local.scheduled) > 0 ? 1 : 0

  project      = local.instance.project
  zone         = local.instance.zone
  name         = local.instance.name
  variable_key = "container-vm/status"

  depends_on = [google_compute_instance.this, null_resource.redeploy]
}
