# Generated from the constructs by `npm run generate`. Do not edit.

# What several files read.

locals {
  uses_ipv6 = (
    var.stack_type == "IPV4_IPV6" || contains(module.types.additional_network_interfaces[*].stack_type, "IPV4_IPV6")
  )

  restarts_all = (
    var.runtime == "konlet" ? "with a gap in service"
    : var.redeploy == "replace" ? "on a new VM, with a gap in service" : null
  )

  # Every service by its path, with `container` as one of them. By default, a service overlaps where that spares its clients
  # a gap, and where two copies can do no harm.
  services = merge(
    { for path, container in { container = module.types.container } : path => merge(container, {
      release              = "main"
      goes_by              = container.name
      is_in_services       = false
      overlaps             = var.overlap
      overlap_shares_disks = var.overlap_shares_disks
      rolls_back           = var.rollback
    }) if nonsensitive(container != null) },
    { for name, service in module.types.services : "services[${jsonencode(name)}]" => merge(service, {
      release        = "main"
      name           = "app"
      goes_by        = name
      is_in_services = true
      overlaps = nonsensitive(
        service.overlap != null
        ? service.overlap
        : (
          var.redeploy != "replace" && (service.rollback != null ? service.rollback : var.rollback)
          && (service.proxy != null || (length(service.ports) > 0 && try(service.health_check.http, null) != null))
          && service.restart_policy == "Always"
          && !contains([for volume in flatten([service.volumes, flatten(service.sidecars[*].volumes)]) :
            ((volume.disk != null || volume.named != null) && !volume.read_only)
            || (
              volume.host_path != null && !volume.read_only
              && !can(regex(local.patterns.holds_no_data, volume.host_path)) && volume.disposable != true
            )
            || can(regex("shared$", volume.propagation))
          ], true)
        )
      )
      rolls_back = service.rollback != null ? service.rollback : var.rollback
    }) if nonsensitive(service != null) },
  )

  seconds = {
    # The tasks, each container's start, and the settling.
    start = nonsensitive(sum(flatten([
      [for task in local.each_task : task.timeout_seconds],
      [for check in local.each_health_check : check.none == null ? check.startup_seconds : 0],
      [max(0, [for container in local.each_container : container.settle_seconds]...)],
    ]))) + (module.types.gpu != null ? 600 : 0)

    # The drain, and each container's grace period.
    stop = nonsensitive(sum(flatten([[max(0, flatten([
      [coalesce(var.drain_seconds, 0)],
      [for service in local.each_service : coalesce(service.drain_seconds, 0)],
    ])...)], [for container in local.each_container : container.stop_grace_period_seconds]])))
  }

  # A slow container's extra time counts twice, as a failed deploy ends only when the old revision is back.
  wait_seconds = nonsensitive(
    var.wait_timeout_seconds != null
    ? var.wait_timeout_seconds
    : 600 + (2 * (max(0, local.seconds.start - 65) + max(0, local.seconds.stop - 10)))
  )

  disks = { for device, disk in module.types.disks : device => disk if nonsensitive(disk != null) }

  # Terraform decodes a whole resource for each reference to it, which is slow for one that holds the agent.
  instance = google_compute_instance.this

  # One that only the apply will give counts too.
  scheduled = nonsensitive([for service in local.services :
    service.goes_by
    if nonsensitive(
      length([for _ in toset([service.schedule, service.schedule]) : 0]) == 1 ? service.schedule != null : true
    )
  ])

  # The volumes that write data to the boot disk, which goes with its VM.
  volumes_on_boot_disk = { for path, volume in local.each_volume :
    path => volume
    if volume.host_path != null && !volume.read_only && !can(regex(local.patterns.holds_no_data, volume.host_path))
    && !can(regex(local.patterns.among_disks, volume.host_path))
  }

  new_disks = nonsensitive({ for device, disk in local.disks : device => disk if disk.size_gb != null })
}
