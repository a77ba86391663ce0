# Generated from the constructs by `npm run generate`. Do not edit.

# A deploy: what the plan shows of it, the check before it, and the wait after it.

# Shows in the plan each field that changes, and hides only the sensitive ones. Not `input`, whose old sensitive
# values the next plan prints, and no `ignore_changes`, which has it print the new ones. State from earlier releases
# has unmarked passwords under `containers`, which a plan would print if that key went.
resource "terraform_data" "canary_declared" {
  count = local.is_canary_given ? 1 : 0

  triggers_replace = {
    runs       = module.spec.views[local.is_canary_given ? "canary" : "main"]
    options    = local.canary_agent_options
    containers = sensitive(null)
  }
}

# Fails the apply before the change, if the wait that follows it could not run here.
# Shows in the plan each field that changes, and hides only the sensitive ones. Not `input`, whose old sensitive
# values the next plan prints, and no `ignore_changes`, which has it print the new ones. State from earlier releases
# has unmarked passwords under `containers`, which a plan would print if that key went.
resource "terraform_data" "declared" {
  triggers_replace = {
    runs     = module.spec.views["main"]
    options  = local.agent_options
    restart  = local.restarts_all != null ? "${local.restarts_all} (${substr(local.revision, 0, 8)})" : null
    metadata = local.own_metadata
    machine = (var.wait_for_deploy && local.strategy != "opportunistic"
      ? sha1(jsonencode([
        "54407c1fe14b",
        local.is_canary_given ? local.canary_revision : null,
        nonsensitive(try(module.types.canary.size, null)),
        var.target_shape,
        var.size,
        var.runtime,
        var.metadata,
        var.rollback,
        var.report_logs,
        var.description,
        var.tags,
        var.labels,
        var.resource_manager_tags,
        var.machine_type,
        var.min_cpu_platform,
        var.resource_policies,
        var.reservation_affinity,
        var.specific_reservation,
        var.network,
        var.subnetwork,
        var.subnetwork_project,
        var.external_ip,
        var.network_tier,
        var.nic_type,
        var.stack_type,
        var.external_ipv6,
        module.types.additional_network_interfaces,
        var.can_ip_forward,
        var.service_account,
        var.scopes,
        var.no_service_account,
        var.boot_image,
        var.boot_disk_size_gb,
        var.boot_disk_type,
        module.types.disks,
        var.local_ssds,
        var.kms_key,
        module.types.gpu,
        var.confidential,
        var.spot,
        var.on_host_maintenance,
        var.max_run_duration_seconds,
        var.secure_boot,
        var.vtpm,
        var.integrity_monitoring,
        module.types.autoscaling,
        module.types.update_policy,
        var.named_ports,
        var.target_pools,
        var.drain_seconds,
        var.autohealing,
        var.health_port,
        module.types.existing_health_check,
        var.initial_delay_seconds,
        var.stateful_internal_ip,
        var.stateful_external_ip,
      ]))
      : null
    )
    containers = sensitive(null)
  }

  provisioner "local-exec" {
    command = (var.wait_for_deploy && local.strategy != "opportunistic"
      ? "eval \"$CONTAINER_VM_SCRIPT\" # The wait needs sh, curl and awk: install them, or set wait_for_deploy to false"
      : "exit 0"
    )
    interpreter = var.wait_for_deploy && local.strategy != "opportunistic" ? ["sh", "-c"] : null
    quiet       = true
    environment = (var.wait_for_deploy && local.strategy != "opportunistic"
      ? { for name, value in {
        SCRIPT              = file("${path.module}/files/tools.sh")
        TOKEN_FROM_PROVIDER = var.token_from_provider
        ENDPOINT            = var.compute_endpoint
        PROJECT             = google_compute_instance_template.template.project
        ZONE                = var.zone
        NAME                = var.name
        RUNTIME             = var.runtime
        GROUP_LOCATION      = "${var.zone == null ? "regions" : "zones"}/${var.zone == null ? var.region : var.zone}"
      } : "CONTAINER_VM_${name}" => nonsensitive(value) }
      : null
    )
  }
}

# A constant, which takes no API call. Any pending change to what this depends on puts its reading off until
# apply. Its id is then unknown, which reruns the wait: repaired drift and new agent code are confirmed too.
data "google_compute_lb_ip_ranges" "pending_change" {
  count = var.wait_for_deploy && local.strategy != "opportunistic" ? 1 : 0

  depends_on = [
    google_compute_instance_group_manager.zonal,
    google_compute_region_instance_group_manager.regional,
    google_compute_autoscaler.zonal_autoscaler,
    google_compute_region_autoscaler.regional_autoscaler,
  ]
}

# Holds the provider's access token, in state and in saved plans.
data "google_client_config" "caller" {
  count = var.wait_for_deploy && local.strategy != "opportunistic" && var.token_from_provider ? 1 : 0

  depends_on = [
    google_compute_instance_group_manager.zonal,
    google_compute_region_instance_group_manager.regional,
    google_compute_autoscaler.zonal_autoscaler,
    google_compute_region_autoscaler.regional_autoscaler,
  ]
}

# Fails the apply unless the declared container runs. Values reach the script as data, never as its text.
resource "null_resource" "redeploy" {
  count = var.wait_for_deploy && local.strategy != "opportunistic" ? 1 : 0

  triggers = {
    revision = "${local.revision}${substr(one(data.google_compute_lb_ip_ranges.pending_change[*].id), 0, 0)}"
    group = (var.zone == null
      ? one(google_compute_region_instance_group_manager.regional[*].self_link)
      : one(google_compute_instance_group_manager.zonal[*].self_link)
    )
  }

  provisioner "local-exec" {
    command     = "eval \"$CONTAINER_VM_SCRIPT\""
    interpreter = ["sh", "-c"]
    quiet       = true
    environment = { for name, value in {
      SCRIPT = file("${path.module}/files/group.sh")
      PROJECT = (var.zone == null
        ? one(google_compute_region_instance_group_manager.regional[*].project)
        : one(google_compute_instance_group_manager.zonal[*].project)
      )
      MANAGER = (var.zone == null
        ? one(google_compute_region_instance_group_manager.regional[*].self_link)
        : one(google_compute_instance_group_manager.zonal[*].self_link)
      )
      REVISION        = local.revision
      TIMEOUT_GROWS   = var.wait_timeout_seconds == null
      CANARY_REVISION = local.canary_revision
      MIN_SIZE        = local.least_size
      TOKEN           = one(data.google_client_config.caller[*].access_token)
      ENDPOINT        = var.compute_endpoint
      TIMEOUT_SECONDS = (
        var.wait_timeout_seconds != null ? var.wait_timeout_seconds : 1800 + max(0, local.seconds.start - 65)
      )
    } : "CONTAINER_VM_${name}" => nonsensitive(value) }
  }

  lifecycle {
    ignore_changes = [triggers["rerun"]]
  }
}
