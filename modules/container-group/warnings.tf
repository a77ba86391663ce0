# Generated from the constructs by `npm run generate`. Do not edit.

# Advice that does not stop a plan.

check "warnings" {
  assert {
    condition     = length(local.warnings) == 0
    error_message = join("\n", local.warnings)
  }
}

locals {
  advice = [
    [for path, main in local.each_main :
      "without wait_for_deploy apply does not wait for the job, despite ${path}.wait_for_exit; turn it on, or remove that"
      if main.wait_for_exit && !var.wait_for_deploy
    ],
    (!var.rollback
      ? "rollback does nothing in a group, whose new VMs have nothing to go back to; remove it along with your next release, as that change alone would replace the VMs"
      : ""
    ),
    [for path, container in local.each_image_user :
      "${path}.image <${jsonencode(container.image)}> has no digest, so members may differ if the tag moves; add one, or use image_lock_file, or resolve_image_digests for Artifact Registry"
      if container.image != null && !can(regex("@", container.image)) && var.image_lock_file == null
      && (!var.resolve_image_digests || !can(regex(local.patterns.artifact_registry, container.image)))
    ],
    [for path, service in local.services :
      "${path}.overlap_shares_disks does nothing without overlap; turn that on, or remove this"
      if service.is_in_services && service.overlap_shares_disks && !service.overlaps
    ],
    (
      module.types.update_policy != null && local.strategy != "opportunistic" && local.least_size > 1
      && local.least_size <= coalesce(local.limits.max_unavailable, 0)
      ? "a rollout may stop all <${local.least_size}> VMs at once, as update_policy lets <${coalesce(local.limits.max_unavailable, 0)}> be unavailable; use more VMs, or a lower max_unavailable and no more zones than that"
      : ""
    ),
    (local.is_initial_delay_short && var.initial_delay_seconds != null
      ? "a new VM needs up to <${local.seconds.start + 30}> s to boot, run its tasks, start and settle, and Google recreates it after <${local.initial_delay}> s; raise initial_delay_seconds, or remove it"
      : ""
    ),
    (local.is_initial_delay_short && var.initial_delay_seconds == null
      ? "a new VM needs up to <${local.seconds.start + 30}> s to boot, run its tasks, start and settle, and Google recreates it after <${local.initial_delay}> s, which is the most that it allows; lower startup_seconds, settle_seconds or the tasks' timeout_seconds, or turn autohealing off"
      : ""
    ),
    (
      (
        var.wait_for_deploy && var.wait_timeout_seconds != null
        ? local.seconds.start > coalesce(var.wait_timeout_seconds, 0)
        : false
      )
      ? "wait_timeout_seconds <${coalesce(var.wait_timeout_seconds, 0)}> ends before the <${local.seconds.start}> s that the container has to run its tasks, start and settle, so a good deploy may fail the apply; raise it, or remove it"
      : ""
    ),
    (local.seconds.stop > (var.spot ? 30 : 120)
      ? "drain_seconds and the containers' stop_grace_period_seconds add up to <${local.seconds.stop}> s, and Google gives this VM ${var.spot ? 30 : 120} s to shut down, so the longest get less; lower them"
      : ""
    ),
    (!local.may_check_health
      ? "with autoscaling or spot, turning autohealing off takes the health check off the group, so a broken revision replaces every VM; apply still fails, but turn it on to keep serving"
      : ""
    ),
    (!local.creates_health_check && module.types.existing_health_check == null
      ? "the group has no health check, so a rollout of a broken container succeeds; give container an HTTP or TCP health_check, or set runtime to \"agent\""
      : ""
    ),
    (local.uses_ipv6 && var.runtime == "konlet"
      ? "konlet leaves the host's firewall closed for IPv6; open it with ip6tables in a startup-script, or use the agent"
      : ""
    ),
    [for path, container in local.each_container : [for name in module.spec.env_file_names[path] :
      "${path} has ${jsonencode(name)} in both env_file and secrets, and the secret wins; remove it from the file, whose values can be read in the VM's metadata"
      if contains(keys(container.secrets), name) && !contains(keys(container.env), name)
    ]],
    [for path, container in local.each_container : [for name in module.spec.env_file_names[path] :
      "${path}.env_file name ${jsonencode(name)} looks like a password, and env values can be read in the VM's metadata and in Terraform's state; move it to secrets"
      if can(regex(local.patterns.password_name, name)) && !can(regex("(?i)^(old)?pwd$", name))
      && !contains(keys(container.env), name)
    ]],
    [for path, container in merge(local.each_container, local.each_task) : [for name in keys(container.env) :
      "${path}.env name ${jsonencode(name)} looks like a password, and env values can be read in the VM's metadata and in Terraform's state; move it to secrets"
      if can(regex(local.patterns.password_name, name)) && !can(regex("(?i)^(old)?pwd$", name))
    ]],
    [for path, container in merge(merge(local.each_container, local.each_task), local.each_health_check) :
      "${path}.command[0] holds spaces, and no shell splits it, so it is taken for the name of one program; give each word as an item of its own"
      if can(regex("\\S\\s+\\S", container.command[0]))
    ],
    (var.runtime == "konlet"
      ? "Google deprecated konlet on 2025-07-21, shut it down for new and updated VMs on 2026-07-31 (some projects still get it), and ends support on 2027-07-31; move to the agent runtime, as docs/migrating-from-konlet.md describes"
      : ""
    ),
    [for path, container in local.each_image_user :
      "${path}.image <${jsonencode(container.image)}> follows \"latest\", and pushing that again does not redeploy; use a version tag or a digest, or pin it with image_lock_file"
      if container.image != null
      && can(regex("(^|/)[^/:]*$|:latest$", lookup(local.pinned_images, container.image, container.image)))
    ],
  ]

  # Values stand in angle brackets there, so that a sensitive one can be hidden. A rule that reads what only
  # the apply will give is passed over until then: a set keeps both of two unknown values.
  warnings = nonsensitive(flatten([for found in [for rule in local.advice : compact(flatten([rule]))] : [
    for line in found :
    "${local.subject}: ${replace(line, "/<([^<>]*)>/", try(issensitive(found), true) ? "(hidden)" : "$1")}"
  ] if length([for _ in toset([found, found]) : 0]) == 1]))
}

locals {
  is_initial_delay_short = var.autohealing && local.seconds.start + 30 > local.initial_delay
}
