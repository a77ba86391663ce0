# Generated from the constructs by `npm run generate`. Do not edit.

# What several files read.

locals {
  disks       = { for device, disk in module.types.disks : device => disk if nonsensitive(disk != null) }
  new_disks   = nonsensitive({ for device, disk in local.disks : device => disk if disk.size_gb != null })
  is_stateful = length(local.new_disks) > 0 || var.stateful_internal_ip || var.stateful_external_ip
  zone_count  = var.zone != null ? 1 : (length(var.zones) > 0 ? length(distinct(var.zones)) : 3)

  least_size = (try(module.types.autoscaling.min_size, null) != null
    ? try(module.types.autoscaling.min_size, null)
    : coalesce(var.size, 1)
  )

  cannot_surge    = local.is_stateful || length([for disk in local.disks : true if !disk.read_only]) > 0
  is_canary_given = nonsensitive(module.types.canary != null)

  chosen = {
    max_surge               = try(module.types.update_policy.max_surge, null)
    max_surge_percent       = try(module.types.update_policy.max_surge_percent, null)
    max_unavailable         = try(module.types.update_policy.max_unavailable, null)
    max_unavailable_percent = try(module.types.update_policy.max_unavailable_percent, null)
    strategy                = try(module.types.update_policy.strategy, null)
  }

  strategy  = local.chosen.strategy != null ? local.chosen.strategy : (local.cannot_surge ? "recreate" : "rolling")
  recreates = local.strategy == "recreate" || local.cannot_surge

  seconds = {
    # The tasks, each container's start, and the settling.
    start = max(
      nonsensitive(sum(flatten([
        [for task in local.of_main.each_task : task.timeout_seconds],
        [for check in local.of_main.each_health_check : check.none == null ? check.startup_seconds : 0],
        [max(0, [for container in local.of_main.each_container : container.settle_seconds]...)],
      ]))),
      nonsensitive(sum(flatten([
        [for task in local.of_canary.each_task : task.timeout_seconds],
        [for check in local.of_canary.each_health_check : check.none == null ? check.startup_seconds : 0],
        [max(0, [for container in local.of_canary.each_container : container.settle_seconds]...)],
      ]))),
    ) + (module.types.gpu != null ? 600 : 0)

    # The drain, and each container's grace period.
    stop = max(
      nonsensitive(sum(flatten([[max(0, flatten([
        [coalesce(var.drain_seconds, 0)],
        [for service in local.of_main.each_service : coalesce(service.drain_seconds, 0)],
      ])...)], [for container in local.of_main.each_container : container.stop_grace_period_seconds]]))),
      nonsensitive(sum(flatten([[max(0, flatten([
        [coalesce(var.drain_seconds, 0)],
        [for service in local.of_canary.each_service : coalesce(service.drain_seconds, 0)],
      ])...)], [for container in local.of_canary.each_container : container.stop_grace_period_seconds]]))),
    )
  }

  initial_delay = (
    var.initial_delay_seconds != null ? var.initial_delay_seconds : min(300 + max(0, local.seconds.start - 65), 3600)
  )

  probes = {
    http = try(module.types.container.health_check.http, null)
    tcp  = try(module.types.container.health_check.tcp, null)
  }

  probes_tcp = var.runtime == "konlet" && nonsensitive(local.probes.tcp != null)

  creates_health_check = (
    module.types.existing_health_check == null
    && (var.runtime != "konlet" || nonsensitive(local.probes.http != null) || local.probes_tcp)
  )

  may_check_health = var.autohealing ? true : module.types.autoscaling == null && !var.spot

  health_name = format(
    "%s-health-%s",
    substr(var.name, 0, 47),
    substr(sha1("${var.region != null ? var.region : coalesce(var.zone, "nowhere")}/${var.name}"), 0, 8),
  )

  uses_ipv6 = (
    var.stack_type == "IPV4_IPV6" || contains(module.types.additional_network_interfaces[*].stack_type, "IPV4_IPV6")
  )

  restarts_all = var.runtime == "konlet" ? "with a gap in service" : "on new VMs, by the group's update policy"

  # Every service by its path, with `container` as one of them. By default, a service overlaps where that spares its clients
  # a gap, and where two copies can do no harm.
  services = merge(
    { for path, container in { container = module.types.container } : path => merge(container, {
      release              = "main"
      goes_by              = container.name
      is_in_services       = false
      overlaps             = false
      overlap_shares_disks = false
      rolls_back           = var.rollback
    }) if nonsensitive(container != null) },
    { for name, service in module.types.services : "services[${jsonencode(name)}]" => merge(service, {
      release        = "main"
      name           = "app"
      goes_by        = name
      is_in_services = true
      overlaps       = nonsensitive(coalesce(service.overlap, false))
      rolls_back     = service.rollback != null ? service.rollback : var.rollback
      rollback       = null
    }) if nonsensitive(service != null) },
    { for path, container in { "canary.container" = try(module.types.canary.container, null) } : path => merge(
      container,
      {
        release              = "canary"
        goes_by              = container.name
        is_in_services       = false
        overlaps             = false
        overlap_shares_disks = false
        rolls_back           = var.rollback
      },
    ) if nonsensitive(container != null) },
    { for name, service in try(module.types.canary.services, {}) : "canary.services[${jsonencode(name)}]" => merge(
      service,
      {
        release        = "canary"
        name           = "app"
        goes_by        = name
        is_in_services = true
        overlaps       = nonsensitive(coalesce(service.overlap, false))
        rolls_back     = service.rollback != null ? service.rollback : var.rollback
        rollback       = null
      },
    ) if nonsensitive(service != null) },
  )

  runs_canary        = local.is_canary_given ? local.canary_revision != local.revision : false
  template_stands_by = can(regex("as a canary\\.$", google_compute_instance_template.template.description))

  # To `terraform import`, a template that is yet to be made is unknown, which `for_each` would refuse.
  # A set keeps both of two unknown values.
  is_promoted = (length([for _ in toset([local.template_stands_by, local.template_stands_by]) : 0]) == 1
    ? local.template_stands_by
    : false
  )

  limits = {
    max_surge = (local.chosen.max_surge_percent == null
      ? (local.chosen.max_surge != null ? local.chosen.max_surge : (local.recreates ? 0 : local.zone_count))
      : (local.chosen.max_surge_percent == 0 ? 0 : null)
    )
    max_surge_percent = local.chosen.max_surge_percent == 0 ? null : local.chosen.max_surge_percent
    max_unavailable = (local.chosen.max_unavailable_percent == null
      ? (local.chosen.max_unavailable != null ? local.chosen.max_unavailable : (local.recreates ? local.zone_count : 0))
      : (local.chosen.max_unavailable_percent == 0 ? 0 : null)
    )
    max_unavailable_percent = local.chosen.max_unavailable_percent == 0 ? null : local.chosen.max_unavailable_percent
  }
}
