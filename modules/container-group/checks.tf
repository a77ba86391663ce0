# Generated from the constructs by `npm run generate`. Do not edit.

# The rules that span several inputs. Those for one field are in ./fields.

locals {
  # What each message starts with. A name that is sensitive, or not known yet, is left out.
  subject = one([for name in ["group \"${var.name}\""] :
    nonsensitive(length([for _ in toset([name, name]) : 0]) == 1)
    ? (try(issensitive(name), false) ? "group" : nonsensitive(name))
    : "group"
  ])
}

# Rules over several inputs. The metadata waits for this, so a mistake that only the apply reveals changes no VM.
resource "terraform_data" "checked" {
  lifecycle {
    # Where the group is, and how large.
    precondition {
      condition     = (var.zone == null) != (var.region == null)
      error_message = "${local.subject}: a group needs exactly one of zone and region"
    }

    precondition {
      condition     = var.zone == null || length(var.zones) == 0
      error_message = "${local.subject}: zones is for a regional group; remove it or zone"
    }

    precondition {
      condition     = module.types.autoscaling == null || var.size == null
      error_message = "${local.subject}: size and autoscaling would fight over the size; remove one"
    }

    precondition {
      condition     = module.types.autoscaling == null || !local.is_stateful
      error_message = "${local.subject}: autoscaling does not work with stateful disks or IPs; give a fixed size instead"
    }

    precondition {
      condition     = var.zone == null || var.target_shape == "EVEN"
      error_message = "${local.subject}: target_shape is for a regional group; remove it or zone"
    }

    precondition {
      condition     = var.max_run_duration_seconds == null || module.types.autoscaling != null
      error_message = "${local.subject}: max_run_duration_seconds deletes each member at its end and shrinks the group, until no VM is left; remove it, or add autoscaling, which makes new ones"
    }

    precondition {
      condition     = var.runtime != "konlet" || var.drain_seconds == null
      error_message = "${local.subject}: drain_seconds is not something that konlet can do; remove it, or set runtime to \"agent\""
    }

    # What keeps two copies of a service from running side by side.
    precondition {
      condition     = var.max_run_duration_seconds == null || !var.spot
      error_message = "${local.subject}: max_run_duration_seconds is not possible in a group of Spot VMs; remove it or spot"
    }

    # Update policies that Google would refuse, or that could never finish.
    precondition {
      condition     = local.chosen.max_surge == null || local.chosen.max_surge_percent == null
      error_message = "${local.subject}: update_policy.max_surge and update_policy.max_surge_percent are both set; remove one"
    }

    precondition {
      condition = (
        coalesce(local.limits.max_surge, 0) <= 0 || local.zone_count <= coalesce(local.limits.max_surge, 0)
      )
      error_message = "${local.subject}: update_policy.max_surge ${local.shown.limits_max_surge} is below the group's ${local.shown.zone_count} zones; use 0, or ${local.shown.zone_count} or more"
    }

    precondition {
      condition = (
        local.limits.max_surge_percent == null || module.types.autoscaling != null || 10 <= local.least_size
      )
      error_message = "${local.subject}: update_policy.max_surge_percent needs a group of 10 or more, and this one has ${local.shown.least_size}; use update_policy.max_surge"
    }

    precondition {
      condition     = local.limits.max_surge_percent == null || module.types.autoscaling == null
      error_message = "${local.subject}: update_policy.max_surge_percent needs a group of 10 or more, and an autoscaled one starts empty; use update_policy.max_surge"
    }

    precondition {
      condition     = local.chosen.max_unavailable == null || local.chosen.max_unavailable_percent == null
      error_message = "${local.subject}: update_policy.max_unavailable and update_policy.max_unavailable_percent are both set; remove one"
    }

    precondition {
      condition = (
        coalesce(local.limits.max_unavailable, 0) <= 0 || local.zone_count <= coalesce(local.limits.max_unavailable, 0)
      )
      error_message = "${local.subject}: update_policy.max_unavailable ${local.shown.limits_max_unavailable} is below the group's ${local.shown.zone_count} zones; use 0, or ${local.shown.zone_count} or more"
    }

    precondition {
      condition = (
        local.limits.max_unavailable_percent == null || module.types.autoscaling != null || 10 <= local.least_size
      )
      error_message = "${local.subject}: update_policy.max_unavailable_percent needs a group of 10 or more, and this one has ${local.shown.least_size}; use update_policy.max_unavailable"
    }

    precondition {
      condition     = local.limits.max_unavailable_percent == null || module.types.autoscaling == null
      error_message = "${local.subject}: update_policy.max_unavailable_percent needs a group of 10 or more, and an autoscaled one starts empty; use update_policy.max_unavailable"
    }

    precondition {
      condition     = !local.cannot_surge || local.strategy != "rolling"
      error_message = "${local.subject}: update_policy \"rolling\" adds VMs, which stateful disks and IPs cannot follow; use \"recreate\""
    }

    precondition {
      condition = (
        !local.recreates || local.strategy == "rolling"
        || (coalesce(local.limits.max_surge, 0) <= 0 && coalesce(local.limits.max_surge_percent, 0) <= 0)
      )
      error_message = "${local.subject}: update_policy recreates VMs under their names, so it cannot surge; remove max_surge and max_surge_percent"
    }

    precondition {
      condition = (
        coalesce(local.limits.max_surge, 0) > 0 || coalesce(local.limits.max_surge_percent, 0) > 0
        || coalesce(local.limits.max_unavailable, 0) > 0
        || coalesce(local.limits.max_unavailable_percent, 0) * local.least_size > 99
      )
      error_message = "${local.subject}: update_policy lets no VM be added or stopped, so a rollout could not start; raise max_unavailable, or max_surge when rolling"
    }

    precondition {
      condition = (
        module.types.update_policy != null || local.least_size <= 1
        || local.least_size > coalesce(local.limits.max_unavailable, 0)
      )
      error_message = "${local.subject}: a rollout would stop all ${local.shown.least_size} VMs at once, as Google recreates at least one for each of the group's ${local.shown.zone_count} zones; use more VMs or fewer zones, or set update_policy to \"recreate\" to accept that"
    }

    # What a canary needs of its group.
    precondition {
      condition     = !local.is_canary_given || local.strategy != "opportunistic"
      error_message = "${local.subject}: update_policy \"opportunistic\" would put no VM on the canary; remove one"
    }

    precondition {
      condition     = !local.is_canary_given || var.target_shape == "EVEN"
      error_message = "${local.subject}: Google runs no canary with target_shape ${local.shown.target_shape}; remove one"
    }

    # Settings that Google would refuse together, or that the container cannot run with.
    precondition {
      condition     = var.runtime != "konlet" || !local.machine.is_arm
      error_message = "${local.subject}: machine_type ${local.shown.machine_type} is Arm, where konlet never ran; set runtime to \"agent\""
    }

    precondition {
      condition     = var.reservation_affinity == null || var.specific_reservation == null
      error_message = "${local.subject}: reservation_affinity and specific_reservation both say which reservation to use; remove one"
    }

    precondition {
      condition     = !var.external_ipv6 || var.stack_type == "IPV4_IPV6"
      error_message = "${local.subject}: external_ipv6 needs an IPv6 address; set stack_type to \"IPV4_IPV6\""
    }

    precondition {
      condition = (
        (var.nic_type == null || !local.machine.is_bare_metal)
        && (var.nic_type != "VIRTIO_NET" || !local.machine.is_known || local.machine.takes_virtio)
      )
      error_message = "${local.subject}: nic_type ${local.shown.nic_type} does not work on ${local.shown.machine_type}; remove it"
    }

    precondition {
      condition = (
        length(local.each.secret) == 0 || var.service_account != null || length(var.scopes) != 0
        || var.no_service_account
      )
      error_message = "${local.subject}: a container uses secrets, which the default account's narrow scopes cannot read; set service_account"
    }

    precondition {
      condition     = length(local.each.secret) == 0 || !var.no_service_account
      error_message = "${local.subject}: a container uses secrets, which a VM with no account cannot read; set service_account in place of no_service_account"
    }

    precondition {
      condition     = !var.no_service_account || (var.service_account == null && length(var.scopes) == 0)
      error_message = "${local.subject}: no_service_account contradicts service_account and scopes; remove it, or them"
    }

    precondition {
      condition     = !var.grant_secret_access || var.service_account != null
      error_message = "${local.subject}: grant_secret_access has no account to grant to; set service_account"
    }

    precondition {
      condition = !can(regex(
        "${local.machine_disks.too_old}${local.machine.cannot_boot_from_hyperdisk ? "|(^|/)hyperdisk-" : ""}",
        var.boot_disk_type,
      ))
      error_message = "${local.subject}: boot_disk_type ${local.shown.boot_disk_type} does not work on ${local.shown.machine_type}; use \"${local.machine_disks.suitable}\""
    }

    precondition {
      condition = (
        !can(regex("(^|/)cos-cloud/", var.boot_image)) || !local.machine.is_arm
        || can(regex("/cos-arm64-", var.boot_image))
      )
      error_message = "${local.subject}: boot_image ${local.shown.boot_image} is for x86, and ${local.shown.machine_type} is Arm; use one such as \"cos-cloud/cos-arm64-stable\""
    }

    precondition {
      condition = (
        !can(regex("(^|/)cos-cloud/", var.boot_image)) || !local.machine.is_known || local.machine.is_arm
        || !can(regex("/cos-arm64-", var.boot_image))
      )
      error_message = "${local.subject}: boot_image ${local.shown.boot_image} is for Arm, and ${local.shown.machine_type} is x86; use one such as \"cos-cloud/cos-stable\""
    }

    precondition {
      condition     = var.local_ssds <= 0 || var.runtime != "konlet"
      error_message = "${local.subject}: local_ssds is not something that konlet can do; remove it, or set runtime to \"agent\""
    }

    precondition {
      condition     = var.local_ssds <= 0 || length(local.local_ssd_counts) != 0
      error_message = "${local.subject}: local_ssds cannot be attached to ${local.shown.machine_type}; set machine_type to one such as \"n2-standard-2\" or \"c3-standard-4-lssd\""
    }

    precondition {
      condition = (
        var.local_ssds <= 0 || length(local.local_ssd_counts) == 0 || contains(local.local_ssd_counts, var.local_ssds)
      )
      error_message = "${local.subject}: local_ssds ${local.shown.local_ssds} is not possible on ${local.shown.machine_type}; use ${local.shown.local_ssd_counts}"
    }

    precondition {
      condition     = module.types.gpu == null || var.runtime != "konlet"
      error_message = "${local.subject}: gpu is not something that konlet can do; remove it, or set runtime to \"agent\""
    }

    precondition {
      condition     = module.types.gpu == null || !var.no_service_account
      error_message = "${local.subject}: gpu needs an account to download the driver with; remove no_service_account"
    }

    precondition {
      condition = (
        module.types.gpu == null || (!local.machine.is_arm && (local.machine.is_n1 || local.machine.has_gpus))
      )
      error_message = "${local.subject}: gpu does not work on ${local.shown.machine_type}; set machine_type to an x86 one with GPUs, such as \"g2-standard-4\", or to an N1 and give gpu.type"
    }

    precondition {
      condition = (
        module.types.gpu == null || local.gpu_type != null
        || (!local.machine.is_n1 && try(module.types.gpu.count, 1) <= 1)
      )
      error_message = "${local.subject}: gpu.type is needed on an N1 machine type, and with gpu.count; give a model, as in \"nvidia-tesla-t4\""
    }

    precondition {
      condition = (
        (
          !local.machine.is_n1
          || !can(regex("^nvidia-(l4|tesla-a100|a100|h100|h200|g?b200|gb300|rtx-pro-6000)(-|$)", local.gpu_type))
        )
        && (!local.machine.has_gpus || !can(regex("^nvidia-tesla-(t4|p4|p100|v100)(-vws)?$", local.gpu_type)))
      )
      error_message = "${local.subject}: gpu.type ${local.shown.gpu_type} does not work on ${local.shown.machine_type}; T4, P4, P100 and V100 need an N1, and every other model the machine type that comes with it"
    }

    precondition {
      condition = (
        !local.machine.is_n1 || !can(regex("^nvidia-tesla-(t4|p4|p100|v100)(-vws)?$", local.gpu_type))
        || local.machine.size <= lookup(local.gpu_vcpu_limits, tostring(try(module.types.gpu.count, 1)), 0)
      )
      error_message = "${local.subject}: gpu.count ${local.shown.gpu_count} of ${local.shown.gpu_type} is not possible on ${local.shown.machine_type}; the counts, each with the most vCPUs that it allows, are ${local.shown.gpu_vcpu_limits}"
    }

    precondition {
      condition = (
        var.confidential == null || !local.machine.is_known
        || can(regex("^(${local.machine_types_for_confidential})$", local.machine_name))
      )
      error_message = "${local.subject}: confidential needs a series that has it, and ${local.shown.machine_type} does not have ${local.shown.confidential}; set machine_type to one such as \"n2d-standard-2\" for SEV and SEV_SNP, or \"c3-standard-4\" for TDX"
    }

    precondition {
      condition = (
        var.confidential == null || !local.machine.is_known || var.on_host_maintenance != "MIGRATE"
        || (var.confidential == "SEV" && can(regex("^((n2d|c3d)-.+)$", local.machine_name)))
      )
      error_message = "${local.subject}: on_host_maintenance \"MIGRATE\" is possible for a Confidential VM only with SEV on N2D or C3D; remove it"
    }

    precondition {
      condition = (
        var.confidential == null || !local.machine.is_known || var.confidential == "SEV"
        || var.specific_reservation == null
      )
      error_message = "${local.subject}: specific_reservation is not possible with confidential ${local.shown.confidential}; remove it"
    }

    precondition {
      condition = (
        var.confidential != "SEV" || !can(regex("^(c3d-.+)$", local.machine_name))
        || !can(regex("(^|/)hyperdisk-balanced$", var.boot_disk_type))
      )
      error_message = "${local.subject}: boot_disk_type \"hyperdisk-balanced\" does not work with SEV on C3D; use \"pd-balanced\""
    }

    precondition {
      condition     = !var.spot || ((!local.machine.is_bare_metal || !local.machine.is_known) && !local.machine.is_a4x)
      error_message = "${local.subject}: spot is not possible on ${local.shown.machine_type}; remove it, or use another machine_type"
    }

    precondition {
      condition = (
        var.on_host_maintenance != "MIGRATE"
        || (!var.spot && module.types.gpu == null && !local.machine.has_gpus && !local.machine.cannot_migrate)
      )
      error_message = "${local.subject}: on_host_maintenance \"MIGRATE\" is not possible for Spot, GPUs or this machine_type; remove it"
    }

    precondition {
      condition     = var.on_host_maintenance != "TERMINATE" || !local.machine.is_e2 || var.spot
      error_message = "${local.subject}: on_host_maintenance \"TERMINATE\" is not possible on E2; remove it, or use another machine_type"
    }

    precondition {
      condition     = !var.integrity_monitoring || var.vtpm
      error_message = "${local.subject}: integrity_monitoring is on by default and needs vtpm; turn both off, or neither"
    }

    precondition {
      condition = (
        !local.machine.is_bare_metal || !local.machine.is_known || local.machine.shields_bare_metal
        || (!var.secure_boot && !var.vtpm)
      )
      error_message = "${local.subject}: machine_type ${local.shown.machine_type} is bare metal, which cannot be a Shielded VM; set secure_boot, vtpm and integrity_monitoring to false"
    }

    precondition {
      condition     = !var.resolve_image_digests || var.image_lock_file == null
      error_message = "${local.subject}: resolve_image_digests and image_lock_file both pin images; remove one"
    }

    # What is to run.
    precondition {
      condition     = contains([for service in local.services : service.release], "main")
      error_message = "${local.subject}: there is nothing to run; give container, services or both"
    }

    precondition {
      condition     = !local.is_canary_given || contains([for service in local.services : service.release], "canary")
      error_message = "${local.subject}: canary has nothing to run; give it container, services or both"
    }

    precondition {
      condition = (
        var.runtime != "konlet" || !contains([for service in local.services : service.is_in_services], true)
      )
      error_message = "${local.subject}: services is not something that konlet can do; use container, or set runtime to \"agent\""
    }

    # The metadata that the agent needs for itself.
    precondition {
      condition = (
        var.runtime == "konlet"
        || can(regex("(?i)^true$", coalesce(lookup(var.metadata, "enable-guest-attributes", null), "TRUE")))
      )
      error_message = "${local.subject}: metadata turns \"enable-guest-attributes\" off, but the agent reports through them; remove it"
    }

    precondition {
      condition     = var.runtime == "konlet" || !can(regex("(?s).", lookup(var.metadata, "user-data-encoding", null)))
      error_message = "${local.subject}: metadata sets \"user-data-encoding\", but \"user-data\" is combined with the agent's; give it as plain text"
    }

    # The lock file pins every tag.
    precondition {
      condition = (
        var.image_lock_file == null
        || try(
          local.lock_file.format == 1
          && alltrue([for digest in local.lock_file.images : can(regex(local.patterns.digest, digest))]),
          false,
        )
      )
      error_message = "${local.subject}: image_lock_file ${local.shown.image_lock_file} is not a lock file of format 1; write it with container-vm lock"
    }

    # Google would refuse these only in mid-apply, when a VM that is being replaced is already gone.
    precondition {
      condition     = local.metadata_total_bytes <= 524288
      error_message = "${local.subject}: all metadata together would be ${local.metadata_total_bytes} bytes, and Google's limit is 524288; move large files and values into the image, a disk or Secret Manager"
    }

    precondition {
      condition     = local.canary_metadata_total_bytes <= 524288
      error_message = "${local.subject}: all metadata together would be ${local.canary_metadata_total_bytes} bytes, and Google's limit is 524288; move large files and values into the image, a disk or Secret Manager"
    }

    # The rules in local.problems, which loop over objects.
    precondition {
      condition     = length(local.errors) == 0
      error_message = join("\n", local.errors)
    }
  }

  depends_on = [module.fields]
}

locals {
  problems = [
    # Alternatives, and what a list must not repeat.
    [for path, disk in local.each.disk :
      "${path} needs exactly one of size_gb, source"
      if length([for choice in [disk.size_gb, disk.source] : 1 if choice != null]) != 1
    ],
    [for path, main in local.each_main :
      "${path}.sidecars repeats a name in <${jsonencode(main.sidecars[*].name)}>; give each its own"
      if length(main.sidecars[*].name) > length(distinct(main.sidecars[*].name))
    ],
    [for path, main in local.each_main :
      "${path}.before_deploy repeats a name in <${jsonencode(main.before_deploy[*].name)}>; give each its own"
      if length(main.before_deploy[*].name) > length(distinct(main.before_deploy[*].name))
    ],
    [for path, task in local.each_task :
      "${path}.volumes repeats a mount_path in <${jsonencode(task.volumes[*].mount_path)}>; give each its own"
      if length(task.volumes[*].mount_path) > length(distinct(task.volumes[*].mount_path))
    ],
    [for path, container in local.each_container :
      "${path}.volumes repeats a mount_path in <${jsonencode(container.volumes[*].mount_path)}>; give each its own"
      if length(container.volumes[*].mount_path) > length(distinct(container.volumes[*].mount_path))
    ],
    [for path, container in local.each_container :
      "${path}.devices repeats a host_path in <${jsonencode(container.devices[*].host_path)}>; give each its own"
      if length(container.devices[*].host_path) > length(distinct(container.devices[*].host_path))
    ],
    [for path, file in local.each_file :
      "${path} needs exactly one of content, content_base64, secret"
      if length([for choice in [file.content, file.content_base64, file.secret] : 1 if choice != null]) != 1
    ],
    [for path, health_check in local.each_health_check :
      "${path} needs exactly one of http, tcp, command, none"
      if length([for choice in [health_check.http, health_check.tcp, health_check.command, health_check.none] :
        1 if choice != null
      ]) != 1
    ],

    # Where the group is, and how large.
    [for path, proxy in local.each_proxy :
      "${path} is for one VM, as each member would ask for certificates of its own; remove it, and put a load balancer in front of the group"
    ],
    [for path, volume in local.volumes_on_boot_disk :
      "${path} writes to <${jsonencode(volume.host_path)}> on the boot disk, and a group replaces its VMs at each deploy and repair, which erases it; move the data to a disk or a named volume, or set read_only, or disposable if it may be lost"
      if volume.disposable != true
    ],
    [for path, autoscaling in local.each_autoscaling :
      "${path}.min_size <${jsonencode(autoscaling.min_size)}> is above max_size; lower it or raise that"
      if autoscaling.min_size > try(module.types.autoscaling.max_size, 0)
    ],
    [for path, schedule in local.each.schedule :
      "${path}.min_size <${jsonencode(schedule.min_size)}> is above max_size; lower it or raise that"
      if schedule.min_size > try(module.types.autoscaling.max_size, 0)
    ],
    [for path, disk in local.each.disk :
      "${path} is one disk for all members, so it cannot be writable; set read_only, give size_gb for a disk each, or have at most one VM in the disk's zone"
      if disk.source != null && !disk.read_only
      && (
        (
          try(module.types.autoscaling.max_size, null) != null
          ? try(module.types.autoscaling.max_size, null)
          : local.least_size
        ) > 1
        || local.zone_count > 1
      )
    ],
    [for path, disk in local.each.disk :
      "${path}.name cannot be given in a group, which names each member's disk; remove it" if disk.name != null
    ],

    # What keeps two copies of a service from running side by side.
    [for path, service in local.services :
      "${path} has overlap, which swaps containers on a running VM, but a group makes new VMs at each deploy; remove one"
      if service.overlaps ? true : false
    ],
    [for path, service in local.services :
      "overlap runs two revisions, which cannot share the VM's network; add container.ports or container.proxy"
      if service.overlaps ? !service.is_in_services && length(service.ports) == 0 && service.proxy == null : false
    ],
    [for path, service in local.services :
      "${path} has overlap, which keeps the old revision serving when a new one fails, and rollback = false forbids that; remove one"
      if service.overlaps ? !service.rolls_back : false
    ],
    [for path, service in local.services :
      "overlap is for a service, and ${path}.wait_for_exit for a job; remove one"
      if service.overlaps ? service.wait_for_exit : false
    ],
    [for path, volume in local.each_volume :
      "${path} has data at <${jsonencode(volume.mount_path)}> that two revisions would write to at once with overlap, which can corrupt it; turn overlap off, set read_only, or set overlap_shares_disks if the app allows that"
      if local.services[replace(path, "/^((?:canary\\.)?(?:container|services\\[\"[^\"]*\"\\])).*$/", "$1")].overlaps
      ? (
        can(regex("(container|\"\\])\\.volumes\\[\\d+\\]$", path))
        && !local.services[replace(
          path,
          "/^((?:canary\\.)?(?:container|services\\[\"[^\"]*\"\\])).*$/",
          "$1",
        )].overlap_shares_disks
        && (
          ((volume.disk != null || volume.named != null) && !volume.read_only)
          || (
            volume.host_path != null && !volume.read_only && !can(regex(local.patterns.holds_no_data, volume.host_path))
            && volume.disposable != true
          )
        )
      )
      : false
    ],
    [for path, volume in local.each_volume :
      "${path} has data at <${jsonencode(volume.mount_path)}> that two copies of the sidecar would write to at once with overlap, which can corrupt it; turn overlap off, make the sidecar a service of its own, or set read_only, or disposable on a host path whose data may be lost"
      if local.services[replace(path, "/^((?:canary\\.)?(?:container|services\\[\"[^\"]*\"\\])).*$/", "$1")].overlaps
      ? (
        can(regex("\\.sidecars\\[", path))
        && (
          ((volume.disk != null || volume.named != null) && !volume.read_only)
          || (
            volume.host_path != null && !volume.read_only && !can(regex(local.patterns.holds_no_data, volume.host_path))
            && volume.disposable != true
          )
        )
      )
      : false
    ],
    [for path, volume in local.each_volume :
      "${path} shares its mounts with the VM, and with overlap the old revision would unmount the new one's as it stops, so that writes are lost; turn overlap off"
      if local.services[replace(path, "/^((?:canary\\.)?(?:container|services\\[\"[^\"]*\"\\])).*$/", "$1")].overlaps
      ? can(regex("shared$", volume.propagation))
      : false
    ],

    # What a canary needs of its group.
    [for path, canary in local.each_canary :
      "canary.size <${jsonencode(canary.size)}> leaves none of the group's <${local.least_size}> VMs on container; lower it, or raise size or autoscaling.min_size"
      if local.least_size <= canary.size
    ],

    # What Google's probes of a konlet VM cannot send.
    [for path, http_probe in local.each.http_probe : [for name in keys(http_probe.headers) :
      "${path}.headers has ${jsonencode(name)}, but with konlet Google probes the container, and sends no header but Host; remove it, or set runtime to \"agent\""
      if var.runtime == "konlet" && module.types.existing_health_check == null && !can(regex("(?i)^host$", name))
    ]],

    # Settings that Google would refuse together, or that the container cannot run with.
    [for path, network_interface in local.each.network_interface :
      "${path}.external_ipv6 needs an IPv6 address; set stack_type to \"IPV4_IPV6\""
      if network_interface.external_ipv6 && network_interface.stack_type != "IPV4_IPV6"
    ],
    [for path, network_interface in local.each.network_interface :
      "${path} joins no network; give it a network or a subnetwork"
      if network_interface.network == null && network_interface.subnetwork == null
    ],
    [for path, network_interface in local.each.network_interface :
      "${path}.nic_type <${jsonencode(network_interface.nic_type)}> does not work on <${jsonencode(var.machine_type)}>; remove it"
      if(network_interface.nic_type != null && local.machine.is_bare_metal)
      || (network_interface.nic_type == "VIRTIO_NET" && local.machine.is_known && !local.machine.takes_virtio)
    ],
    [for path, disk in local.each.disk :
      "${path} is new and read-only, so it would stay blank; remove read_only, or use an existing disk"
      if disk.size_gb != null && disk.read_only
    ],
    [for path, disk in local.each.disk :
      "${path} exists already, so it takes no labels, kms_key, source_snapshot or snapshot_schedule; set them where it is declared"
      if disk.source != null
      && (
        length(disk.labels) > 0 || disk.kms_key != null || disk.source_snapshot != null
        || disk.snapshot_schedule != null
      )
    ],
    [for path, disk in local.each.disk :
      "${path} is a Persistent Disk, which <${jsonencode(var.machine_type)}> cannot attach; set disk_type to \"${local.machine_disks.suitable}\""
      if disk.size_gb != null && can(regex(local.machine_disks.too_old, disk.disk_type))
    ],
    [for path, volume in local.each_volume :
      "${path} is a named volume, which needs a writable disk called \"volumes\"; add disks = { volumes = { size_gb = 20 } }"
      if volume.named != null && try(module.types.disks["volumes"].read_only, true)
    ],
    [for path, disk_mount in local.each.disk_mount :
      "${path}.device_name <${jsonencode(disk_mount.device_name)}> is not attached; add it to disks${can(regex("^local-ssd-\\d+$", disk_mount.device_name)) ? ", or raise local_ssds" : ""}"
      if !contains(flatten([keys(module.types.disks), local.local_ssd_names]), disk_mount.device_name)
    ],
    [for path, volume in local.each_volume :
      "${path} is writable, but its disk is attached read-only; set read_only on the volume"
      if try(module.types.disks[volume.disk.device_name].read_only == true, false) && !volume.read_only
    ],
    [for name in local.local_ssd_names :
      "disks name ${jsonencode(name)} is taken by one of local_ssds; use another"
      if contains(keys(module.types.disks), name)
    ],

    # Rules that span several fields of a container.
    [for path, main in local.each_main :
      "${path}.wait_for_exit waits for an end that never comes with restart_policy \"Always\", the default; set that to \"Never\" or \"OnFailure\""
      if main.wait_for_exit && main.restart_policy == "Always"
    ],
    [for path, health_check in local.each_health_check :
      "${path}.command is empty; give a program and its arguments"
      if health_check.command != null ? length(health_check.command) == 0 : false
    ],
    [for path, ulimit in local.each.ulimit :
      "${path}.soft <${jsonencode(ulimit.soft)}> is above the hard limit; lower it or raise that"
      if ulimit.hard != null ? ulimit.hard != -1 && (ulimit.soft == -1 || ulimit.soft > ulimit.hard) : false
    ],
    [for path, secret in local.each.secret :
      "${path}.location is for a secret's id, and this is a full name; give the id, or put \"locations/LOCATION/\" in the name"
      if secret.location != null && can(regex("^projects/", secret.secret))
    ],
    [for path, container in local.each_image_user :
      "${path}.image <${jsonencode(container.image)}> is an image's id or a reserved name, which Docker cannot pull; use its name in a registry, with a tag or a digest"
      if can(regex("^(?:(?:sha256:)?[0-9a-f]{64}|scratch(?:[:@].*)?)$", container.image))
    ],
    [for path, container in local.each_image_user :
      "${path}.image has a name of more than 255 characters, which Docker refuses; use a shorter one"
      if can(regex("^(?:[^/:@]{248,}(?:[:@][^/]*)?$|[^.:@]{256}|[^/]*/[^:@]{256})", container.image))
    ],
    [for path, container in merge(local.each_container, local.each_task) : [for name in keys(container.secrets) :
      "${path} has ${jsonencode(name)} in both env and secrets; remove one" if contains(keys(container.env), name)
    ]],
    [for path, task in local.each_task :
      "${path} has nothing to run; give it a command, args or an image"
      if task.image == null && length(task.command) == 0 && length(task.args) == 0
    ],
    [for path, service in local.services : [for index, sidecar in service.sidecars :
      "${path}.sidecars[${index}].name is also the main container's; give each its own"
      if sidecar.name == service.goes_by
    ]],
    [for path, service in local.services : [for index, task in service.before_deploy :
      "${path}.before_deploy[${index}].name is also a container's; give each its own"
      if contains(flatten([[service.goes_by], service.sidecars[*].name]), task.name)
    ]],

    # No volume or file takes another's place.
    [for path, volume in local.each_volume :
      "${path} needs exactly one of named, host_path, memory, disk; or only disposable, for a folder that is new at each deploy"
      if sum([
        volume.named != null ? 1 : 0,
        volume.host_path != null ? 1 : 0,
        volume.memory != null ? 1 : 0,
        volume.disk != null ? 1 : 0,
      ]) > 1
      || (
        volume.named == null && volume.host_path == null && volume.memory == null && volume.disk == null
        && volume.disposable != true
      )
    ],
    [for path, volume in local.each_volume :
      "${path} is a new folder for this container alone, so it takes no read_only or propagation; remove that"
      if volume.named == null && volume.host_path == null && volume.memory == null && volume.disk == null
      && volume.disposable == true && (volume.read_only || volume.propagation != null)
    ],
    [for path, volume in local.each_volume :
      "${path} is disposable, and so this container's alone; remove that, or its propagation"
      if volume.memory != null && volume.disposable == true && volume.propagation != null
    ],
    [for path, volume in local.each_volume :
      "${path}.disposable is not for a disk or a named volume, which always keeps its data; remove it"
      if(volume.disk != null || volume.named != null) && volume.disposable == true
    ],
    [for path, targets in local.mount_targets : [for name in targets.files :
      "${path} has both a file and a volume at ${jsonencode(name)}; move one" if contains(targets.volumes, name)
    ]],
    [for path, targets in local.mount_targets : [for target in flatten([targets.volumes, targets.files]) :
      "${path} has two volumes or files at <${jsonencode(target)}>, one with a \"/\" at its end; move one"
      if contains(flatten([targets.volumes, targets.files]), "${target}/")
    ]],
    [for path, memory in local.each.memory :
      "${path} differs from another volume on <${jsonencode(memory.name)}>; give them the same settings"
      if length(distinct([for at, other in local.each.memory :
        jsonencode(other.size_mib)
        if other.name == memory.name
        && replace(at, "/^((?:canary\\.)?(?:container|services\\[\"[^\"]*\"\\])).*$/", "$1") == replace(
          path,
          "/^((?:canary\\.)?(?:container|services\\[\"[^\"]*\"\\])).*$/",
          "$1",
        )
      ])) > 1
    ],
    [for path, volume in local.each_volume :
      "${path}.propagation would leave the container's mounts on a disk, which could then not be unmounted; share a host path instead"
      if(volume.disk != null || volume.named != null) && can(regex("shared$", volume.propagation))
    ],

    # The proxy's domains, certificates and ports.
    [for path, proxy in local.each_proxy : [
      for name, is_set in {
        email = proxy.email != null
        acme_directory = (
          proxy.acme_directory == "https://acme-v02.api.letsencrypt.org/directory" ? null : proxy.acme_directory
        ) != null
        acme_ca_certificate = proxy.acme_ca_certificate != null
        certificate         = proxy.certificate != null
      } :
      "${path}.${name} is for certificates, and there are no domains to get them for; add domains, or remove it"
      if is_set && length(proxy.domains) == 0
    ]],
    [for path, proxy in local.each_proxy : [for domain in proxy.domains :
      "${path}.domains has the wildcard <${jsonencode(domain)}>, for which the proxy cannot get a certificate; give your own as certificate, or list each name"
      if can(regex("^\\*", domain)) && proxy.certificate == null
    ]],
    [for path, proxy in local.each_proxy : [for name in proxy.redirect_from :
      "${path}.redirect_from has ${jsonencode(name)}, and it is not clear where that should lead; in domains, list the same name with or without \"www.\", or only one name that is no wildcard"
      if length(distinct([for domain in proxy.domains : domain if !can(regex("^\\*", domain))])) != 1
      && !contains([for domain in distinct([for domain in proxy.domains : domain if !can(regex("^\\*", domain))]) :
        replace(domain, "/^www\\./", "")
      ], replace(name, "/^www\\./", ""))
    ]],
    [for path, port in local.each.port :
      "${path} takes TCP port 80 or 443, which the proxy listens on; remove it, or use another host_port"
      if length(local.each_proxy) > 0 && contains([80, 443], port.host_port) && port.protocol == "tcp"
    ],
    [for path, service in local.services :
      "${path} is on the VM's network and has port 80 or 443, which the proxy listens on; give it a proxy too, or use another port"
      if length(local.each_proxy) > 0 && !service.is_in_services && length(service.ports) == 0 && service.proxy == null
      && (
        contains([80, 443], try(try(service.health_check.http, null).port, 0))
        || contains([80, 443], try(try(service.health_check.tcp, null).port, 0))
      )
    ],

    # The network that the main container, its sidecars and its tasks share.
    [for path, service in local.services : [for member in flatten([[service], service.sidecars]) : [
      for name in keys(member.sysctls) :
      "${path} sets the sysctl ${jsonencode(name)}, which needs a network of the containers' own; add ports, or set it for the whole VM in a startup script"
      if can(regex("^net\\.", name)) && !service.is_in_services && length(service.ports) == 0 && service.proxy == null
    ]]],
    [for path, service in local.services : [
      for name, values in { for entry in flatten([for member in flatten([[service], service.sidecars]) :
        [for name, value in member.sysctls : { name = name, value = tostring(value) } if value != null]
      ]) : entry.name => entry.value... } :
      "${path} and its sidecars share a network, but differ on ${jsonencode(name)} in sysctls; give it one value"
      if can(regex("^net\\.", name)) && length(distinct(values)) > 1
    ]],
    [for path, service in local.services : [
      for name, values in { for entry in flatten([for member in flatten([[service], service.sidecars]) :
        [for name, value in member.extra_hosts : { name = name, value = tostring(value) } if value != null]
      ]) : entry.name => entry.value... } :
      "${path} and its sidecars share a network, but differ on ${jsonencode(name)} in extra_hosts; give it one value"
      if length(distinct(values)) > 1
    ]],

    # What services need of each other, and what only one of them can have.
    [for path, service in local.services : [for dependency in distinct(service.depends_on) :
      "${path}.depends_on has <${jsonencode(dependency)}>, which is no service; use one of ${join(", ", local.service_names[service.release])}"
      if !contains(local.service_names[service.release], dependency)
    ]],
    [for path, members in module.spec.cycles :
      "${path}.depends_on leads round in a cycle, so none of ${join(", ", members)} could start first; remove one of their dependencies"
      if length(members) > 0
    ],
    [for same in local.claims.names :
      "${join(" and ", same[*].path)} both go by <${jsonencode(same[0].on)}>, in some case of its letters; rename one, or remove the alias"
      if length(same) > 1
    ],
    [for same in local.claims.ports :
      "${join(" and ", same[*].path)} both take port ${same[0].on} of the VM; give one another host_port or host_address, or remove it"
      if length(same) > 1
      && (contains(same[*].terms, "0.0.0.0") || length(same[*].terms) > length(distinct(same[*].terms)))
    ],
    [for same in local.claims.routes :
      "${join(" and ", same[*].path)} both take the requests for <${jsonencode(same[0].on)}>; give one other domains or another path_prefix"
      if length(same) > 1
    ],
    [for same in local.claims.proxy_settings :
      "${join(" and ", same[*].path)} disagree on <${same[0].on}>, which holds for the VM's one proxy; make it the same, or set it in only one"
      if length(same) > 1 && length(distinct(same[*].terms)) > 1
    ],
    [for same in local.claims.certificates :
      "${join(" and ", same[*].path)} differ, and <${jsonencode(same[0].on)}> can have only one; make them the same, or set it in only one"
      if length(same) > 1 && length(distinct(same[*].terms)) > 1
    ],

    # Schedules, and what they cannot go with.
    [for path, service in local.services :
      "${path} has time_zone or timeout_seconds, which do nothing without schedule; give it one, or remove them"
      if service.schedule == null && (service.timeout_seconds != null || service.time_zone != "UTC")
    ],
    [for path, service in local.services :
      "${path}.schedule would run on every VM of the group; give that service a VM of its own"
      if service.schedule != null ? var.health_port != null : false
    ],
    [for path, service in local.services :
      "${path}.schedule <${jsonencode(service.schedule)}> has a range that runs backwards; split it in two, as in \"22-23,0-2\""
      if service.schedule != null
      ? try(contains([for ends in regexall("(\\w+)-(\\w+)", service.schedule) :
        lower(ends[1]) != "sun"
        && lookup(local.cron_names, lower(ends[0]), ends[0]) > lookup(local.cron_names, lower(ends[1]), ends[1])
      ], true), false)
      : false
    ],
    [for path, service in local.services :
      "${path}.schedule <${jsonencode(service.schedule)}> would never run, as none of its months has such a day; choose another"
      if service.schedule != null
      ? (
        can(regex("^(\\S+ +){2}(3[01](-3[01](/\\d+)?)?,?)+ +[^* ]+ +\\*", service.schedule))
        && try(!contains([
          for month in flatten([
            for item in regexall(
              "(\\w+)(?:-(\\w+))?(?:/(\\d+))?",
              replace(service.schedule, "/^(?:\\S+ +){3}(\\S+) .*$/", "$1"),
            ) :
            range(lookup(local.cron_names, lower(item[0]), item[0]), lookup(
              local.cron_names,
              lower(item[1] != null ? item[1] : item[0]),
              item[1] != null ? item[1] : item[0],
            ) + 1, coalesce(item[2], 1))
          ]) :
          month == 2 || (!can(regex("^(\\S+ +){2}(\\S+,)?30", service.schedule)) && contains([4, 6, 9, 11], month))
        ], false), false)
      )
      : false
    ],
    [for path, service in local.services :
      "${path} has schedule, so it runs only now and then, and cannot have ports, proxy or health_check; remove those"
      if service.schedule != null
      ? (
        length(service.ports) > 0 || service.proxy != null
        || (service.health_check != null && try(service.health_check.none, null) == null)
      )
      : false
    ],
    [for path, service in local.services :
      "${path} has schedule, so a deploy does not run it, and it cannot have wait_for_exit or overlap; remove those"
      if service.schedule != null ? service.wait_for_exit || service.overlaps : false
    ],
    [for path, service in local.services :
      "${path} has schedule, and a run that fails is not tried again; remove restart_policy"
      if service.schedule != null ? service.restart_policy == "OnFailure" : false
    ],
    [for path, service in local.services : [for dependency in service.depends_on :
      "${path}.depends_on has ${dependency}, which runs on a schedule, so there is nothing to wait for; remove it"
      if contains(local.scheduled_services, dependency)
    ]],

    # Volumes with one name are one volume on the VM.
    [for path, disk_mount in local.of_main.each_disk_mount :
      "${path} differs from another volume on <${jsonencode(disk_mount.device_name)}>; give them the same settings"
      if length(distinct([for at, other in local.of_main.each_disk_mount :
        jsonencode([other.partition, other.owner, tonumber(other.mode)]) if other.device_name == disk_mount.device_name
      ])) > 1
    ],
    [for volume_name, same in local.volumes_by_name :
      "${join(" and ", same[*].path)} are not one volume, but would share the name <${jsonencode(volume_name)}> on the VM; give one another memory name, device_name or host_path"
      if length(distinct(same[*].source)) > 1
    ],
    [for path, disk_mount in local.of_main.each_disk_mount :
      "${path} mounts the disk that holds the named volumes; use a named volume here too, or another disk"
      if disk_mount.device_name == "volumes"
      && contains([for volume in local.of_main.each_volume : volume.named != null], true)
    ],
    [for path, disk_mount in local.of_canary.each_disk_mount :
      "${path} differs from another volume on <${jsonencode(disk_mount.device_name)}>; give them the same settings"
      if length(distinct([for at, other in local.of_canary.each_disk_mount :
        jsonencode([other.partition, other.owner, tonumber(other.mode)]) if other.device_name == disk_mount.device_name
      ])) > 1
    ],
    [for volume_name, same in local.canary_volumes_by_name :
      "${join(" and ", same[*].path)} are not one volume, but would share the name <${jsonencode(volume_name)}> on the VM; give one another memory name, device_name or host_path"
      if length(distinct(same[*].source)) > 1
    ],
    [for path, disk_mount in local.of_canary.each_disk_mount :
      "${path} mounts the disk that holds the named volumes; use a named volume here too, or another disk"
      if disk_mount.device_name == "volumes"
      && contains([for volume in local.of_canary.each_volume : volume.named != null], true)
    ],

    # The metadata that the agent needs for itself.
    [for name in keys(var.metadata) :
      "metadata name ${jsonencode(name)} is written from container; remove it"
      if contains([
        "container-vm-revision", "container-vm-declaration", "container-vm-sensitive", "container-vm-agent",
        "container-vm-agent-version", "container-vm-retry", "gce-container-declaration", "container-vm-konlet",
      ], name)
    ],

    # Konlet ignores what it does not know, so a container would run without what it asked for.
    [for path, volume in local.each_volume :
      "${path} has no source, which is not something that konlet can do; remove it, or set runtime to \"agent\""
      if var.runtime == "konlet" && volume.disposable == true && volume.named == null && volume.host_path == null
      && volume.memory == null && volume.disk == null
    ],
    [for path, volume in local.each_volume :
      "${path}.disposable empties it at each start, which is not something that konlet can do; remove it, or set runtime to \"agent\""
      if var.runtime == "konlet" && volume.disposable == true && volume.memory != null
    ],
    [
      for path, object in {
        for path, object in merge(local.each_main, local.each_volume, local.each.memory, local.each.disk_mount) :
        path => object if var.runtime == "konlet"
      } :
      [for name in setintersection(keys(object), local.not_for_konlet) :
        "${path}.${name} is not something that konlet can do; remove it, or set runtime to \"agent\""
        if !contains(["null", "[]", "{}", "false"], jsonencode(object[name]))
      ]
    ],

    # The lock file pins every tag.
    [for path, container in local.each_image_user :
      "${path}.image <${jsonencode(container.image)}> is not in <${var.image_lock_file}>; add it with: container-vm lock --file <${var.image_lock_file}> <${jsonencode(container.image)}>"
      if var.image_lock_file != null && container.image != null
      ? !can(regex("@", container.image)) && !contains(keys(local.locked_images), container.image)
      : false
    ],

    # Google would refuse these only in mid-apply, when a VM that is being replaced is already gone.
    [for name, bytes in local.metadata_bytes :
      "metadata ${jsonencode(name)} would be ${bytes} bytes, and Google's limit is 262144; move large files and values into the image, a disk or Secret Manager"
      if bytes > 262144
    ],
    [for name, bytes in local.canary_metadata_bytes :
      "metadata ${jsonencode(name)} would be ${bytes} bytes, and Google's limit is 262144; move large files and values into the image, a disk or Secret Manager"
      if bytes > 262144
    ],
  ]

  # Values stand in angle brackets there, so that a sensitive one can be hidden. A rule that reads what only
  # the apply will give is passed over until then: a set keeps both of two unknown values.
  errors = nonsensitive(flatten([for found in [for rule in local.problems : compact(flatten([rule]))] : [
    for line in found :
    "${local.subject}: ${replace(line, "/<([^<>]*)>/", try(issensitive(found), true) ? "(hidden)" : "$1")}"
  ] if length([for _ in toset([found, found]) : 0]) == 1]))

  # Values as messages show them. Terraform 1.7 cannot tell which are sensitive, so it shows none.
  shown = { for name, value in {
    limits_max_surge       = jsonencode(coalesce(local.limits.max_surge, 0))
    zone_count             = local.zone_count
    least_size             = local.least_size
    limits_max_unavailable = jsonencode(coalesce(local.limits.max_unavailable, 0))
    target_shape           = jsonencode(var.target_shape)
    machine_type           = jsonencode(var.machine_type)
    nic_type               = jsonencode(var.nic_type)
    boot_disk_type         = jsonencode(var.boot_disk_type)
    boot_image             = jsonencode(var.boot_image)
    local_ssds             = var.local_ssds
    local_ssd_counts       = join(" or ", local.local_ssd_counts)
    gpu_type               = jsonencode(local.gpu_type)
    gpu_count              = try(module.types.gpu.count, 1)
    gpu_vcpu_limits        = jsonencode(local.gpu_vcpu_limits)
    confidential           = jsonencode(var.confidential)
    image_lock_file        = jsonencode(var.image_lock_file)
  } : name => try(issensitive(value), true) ? "(hidden)" : nonsensitive(value) }
}

# Rules about what this plan would do to what exists.
resource "terraform_data" "change_checked" {
  lifecycle {
    # The rules in local.change_problems, which loop over objects.
    precondition {
      condition     = length(local.change_errors) == 0
      error_message = join("\n", local.change_errors)
    }
  }

  depends_on = [module.fields]
}

locals {
  change_problems = [
    # Changes that would lose data.
    [for name, disk in local.new_disks :
      "disks[${jsonencode(name)}] is protected, and this plan replaces the group, whose new members would start on blank disks; undo the change to its name, base_instance_name, group_description, project, zone, region or zones, or set deletion_protection to false if the data may be left behind"
      if local.is_group_replaced && disk.deletion_protection
    ],
  ]

  # Values stand in angle brackets there, so that a sensitive one can be hidden. A rule that reads what only
  # the apply will give is passed over until then: a set keeps both of two unknown values.
  change_errors = nonsensitive(flatten([for found in [for rule in local.change_problems : compact(flatten([rule]))] : [
    for line in found :
    "${local.subject}: ${replace(line, "/<([^<>]*)>/", try(issensitive(found), true) ? "(hidden)" : "$1")}"
  ] if length([for _ in toset([found, found]) : 0]) == 1]))
}

locals {
  metadata_bytes = merge({ for name, value in local.metadata_entries :
    name => floor(length(trimsuffix(trimsuffix(base64encode(value), "="), "=")) * 3 / 4)
    if value != null && name != "container-vm-agent"
  }, var.runtime == "konlet" ? {} : { "container-vm-agent" = 232283 })

  metadata_total_bytes = nonsensitive(sum([for name, bytes in local.metadata_bytes : bytes + length(name)]))

  canary_metadata_bytes = merge({ for name, value in local.canary_metadata_entries :
    name => floor(length(trimsuffix(trimsuffix(base64encode(value), "="), "=")) * 3 / 4)
    if value != null && name != "container-vm-agent"
  }, var.runtime == "konlet" ? {} : { "container-vm-agent" = 232283 })

  canary_metadata_total_bytes = nonsensitive(sum([for name, bytes in local.canary_metadata_bytes :
    bytes + length(name)
  ]))

  is_group_replaced = (
    length([for _ in toset([terraform_data.group_settings.id, terraform_data.group_settings.id]) : 0]) == 1
    && !local.group_settings_is_applied
    && length([for _ in toset([
      var.zone == null
      ? one(google_compute_region_instance_group_manager.regional[*].id)
      : one(google_compute_instance_group_manager.zonal[*].id),
      var.zone == null
      ? one(google_compute_region_instance_group_manager.regional[*].id)
      : one(google_compute_instance_group_manager.zonal[*].id),
    ]) : 0]) != 1
  )

  # The volumes that write data to the boot disk, which goes with its VM.
  volumes_on_boot_disk = { for path, volume in local.each_volume :
    path => volume
    if volume.host_path != null && !volume.read_only && !can(regex(local.patterns.holds_no_data, volume.host_path))
    && !can(regex(local.patterns.among_disks, volume.host_path))
  }

  # Where each container and task has its volumes and its files. A task inherits the main container's files.
  mount_targets = merge(
    { for path, container in local.each_container : path => {
      volumes = container.volumes[*].mount_path
      files   = [for name, file in container.files : name if file != null]
    } },
    merge([for path, main in local.each_main : { for index, task in main.before_deploy :
      "${path}.before_deploy[${index}]" => {
        volumes = task.volumes[*].mount_path
        files   = [for name, file in merge(main.files, task.files) : name if file != null]
      }
    }]...),
  )

  # By their release.
  service_names = { for service in local.services : service.release => service.goes_by... }

  claims = {
    certificates = { for claim in flatten([for path, service in local.services : flatten([for proxy in [service.proxy] :
      [for host in distinct(flatten([proxy.domains, proxy.redirect_from])) : {
        path    = "${path}.proxy.certificate"
        release = service.release
        on      = host
        terms   = jsonencode(proxy.certificate)
      } if proxy.certificate != null]
      if proxy != null
    ])]) : jsonencode([claim.release, claim.on]) => claim... }
    names = { for claim in flatten([for path, service in local.services : [
      for name in distinct([for name in flatten([[service.goes_by], service.aliases]) : lower(name)]) :
      { path = path, release = service.release, on = name }
    ]]) : jsonencode([claim.release, claim.on]) => claim... }
    ports = { for claim in flatten([for path, service in local.services : flatten([
      [for index, port in service.ports : {
        path    = "${path}.ports[${index}]"
        release = service.release
        on      = "${port.host_port}/${port.protocol}"
        terms   = port.host_address
      }],
      [for probe in [try(service.health_check.http, null), try(service.health_check.tcp, null)] :
        { path = path, release = service.release, on = "${probe.port}/tcp", terms = "0.0.0.0" }
        if !service.is_in_services && length(service.ports) == 0 && service.proxy == null && probe != null
      ],
    ])]) : jsonencode([claim.release, claim.on]) => claim... }
    proxy_settings = { for claim in flatten([for path, service in local.services : flatten([
      for proxy in [service.proxy] :
      [
        for name, json in {
          trusted_proxies     = jsonencode(sort(distinct(proxy.trusted_proxies)))
          access_log          = jsonencode(proxy.access_log)
          email               = jsonencode(proxy.email)
          image               = jsonencode(proxy.image)
          acme_directory      = jsonencode(proxy.acme_directory)
          acme_ca_certificate = jsonencode(proxy.acme_ca_certificate)
        } :
        { path = "${path}.proxy", release = service.release, on = name, terms = json }
        if !contains(["null", "[]"], json)
      ]
      if proxy != null
    ])]) : jsonencode([claim.release, claim.on]) => claim... }
    routes = { for claim in flatten([for path, service in local.services : flatten([for proxy in [service.proxy] :
      flatten([
        [for host in distinct(proxy.domains) : {
          path    = "${path}.proxy.domains"
          release = service.release
          on      = "${host}${replace(proxy.path_prefix, "//$/", "")}"
        }],
        [for host in distinct(proxy.redirect_from) : {
          path    = "${path}.proxy.redirect_from"
          release = service.release
          on      = "${host}${replace(proxy.path_prefix, "//$/", "")}"
        }],
        length(proxy.domains) == 0
        ? [{ path = "${path}.proxy", release = service.release, on = "*${replace(proxy.path_prefix, "//$/", "")}" }]
        : [],
      ])
      if proxy != null
    ])]) : jsonencode([claim.release, claim.on]) => claim... }
  }

  cron_names = {
    jan = 1
    feb = 2
    mar = 3
    apr = 4
    may = 5
    jun = 6
    jul = 7
    aug = 8
    sep = 9
    oct = 10
    nov = 11
    dec = 12
    sun = 0
    mon = 1
    tue = 2
    wed = 3
    thu = 4
    fri = 5
    sat = 6
  }

  scheduled_services = [for service in local.services : service.schedule != null ? service.goes_by : ""]

  # The volumes by the names that they get on the VM.
  volumes_by_name = { for path, volume in local.of_main.each_volume :
    (
      volume.named != null ? "named-${volume.named}"
      : volume.memory != null
      ? volume.memory.name
      : (
        volume.disk != null
        ? "disk-${volume.disk.device_name}${volume.disk.partition == 0 ? "" : "-part${volume.disk.partition}"}"
        : (volume.host_path != null ? "host-${substr(sha1(volume.host_path), 0, 8)}" : null)
      )
    ) => { path = path, source = jsonencode([volume.named, volume.host_path, try(volume.disk.device_name, null)]) }...
    if volume.named != null || volume.host_path != null || volume.memory != null || volume.disk != null
  }

  # The volumes by the names that they get on the VM.
  canary_volumes_by_name = { for path, volume in local.of_canary.each_volume :
    (
      volume.named != null ? "named-${volume.named}"
      : volume.memory != null
      ? volume.memory.name
      : (
        volume.disk != null
        ? "disk-${volume.disk.device_name}${volume.disk.partition == 0 ? "" : "-part${volume.disk.partition}"}"
        : (volume.host_path != null ? "host-${substr(sha1(volume.host_path), 0, 8)}" : null)
      )
    ) => { path = path, source = jsonencode([volume.named, volume.host_path, try(volume.disk.device_name, null)]) }...
    if volume.named != null || volume.host_path != null || volume.memory != null || volume.disk != null
  }

  not_for_konlet = [
    "secrets", "files", "stop_signal", "init", "registry_credentials", "user", "extra_groups", "working_directory",
    "add_capabilities", "drop_capabilities", "no_new_privileges", "devices", "read_only_root_filesystem",
    "memory_limit_mib", "cpu_limit", "ulimits", "shm_size_mib", "sysctls", "extra_hosts", "labels", "logging",
    "depends_on", "aliases", "wait_for_exit", "schedule", "timeout_seconds", "ports", "sidecars", "before_deploy",
    "proxy", "propagation", "named", "size_mib", "owner", "mode",
  ]
}
