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
    [for path, service in local.services :
      "with overlap or a proxy, ${path} takes connections over IPv4 alone, so publish no IPv6 address for its ports"
      if local.uses_ipv6 && (service.overlaps || service.proxy != null)
    ],
    [for path, proxy in local.each_proxy :
      "the VM's external IP changes whenever it stops, and ${path}.domains that point at it then lead nowhere; reserve an address, and give it as external_ip_address"
      if var.external_ip ? length(proxy.domains) > 0 && var.external_ip_address == null : false
    ],
    (var.runtime == "konlet" && var.redeploy != "replace" && !var.wait_for_deploy
      ? "without wait_for_deploy nothing restarts konlet, so a change takes effect only at the VM's next boot"
      : ""
    ),
    [for path, main in local.each_main :
      "without wait_for_deploy apply does not wait for the job, despite ${path}.wait_for_exit; turn it on, or remove that"
      if main.wait_for_exit && !var.wait_for_deploy
    ],
    [for path, service in local.services :
      "${path}.overlap_shares_disks does nothing without overlap; turn that on, or remove this"
      if service.is_in_services && service.overlap_shares_disks && !service.overlaps
    ],
    (
      (
        var.wait_for_deploy && var.wait_timeout_seconds != null
        ? local.seconds.start > coalesce(var.wait_timeout_seconds, 0)
        : false
      )
      ? "wait_timeout_seconds <${coalesce(var.wait_timeout_seconds, 0)}> ends before the <${local.seconds.start}> s that the container has to run its tasks, start and settle, so a good deploy may fail the apply; raise it, or remove it"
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
    (
      (
        var.runtime != "konlet"
        && length([for _ in toset([local.instance.creation_timestamp, local.instance.creation_timestamp]) : 0]) == 1
        ? try(timecmp(plantimestamp(), timeadd(local.instance.creation_timestamp, "2160h")) > 0, false)
        : false
      )
      ? "the VM is over 90 days old, and its operating system does not patch itself; update it with a new VM, as the manual says under \"OS updates\""
      : ""
    ),
    (
      (
        length([for _ in toset([jsonencode(local.failing_schedules), jsonencode(local.failing_schedules)]) : 0]) == 1
        ? length(local.failing_schedules) > 0
        : false
      )
      ? "a scheduled service is failing: ${join(", ", local.failing_schedules)}; \"container-vm status\" tells why"
      : ""
    ),
  ]

  # Values stand in angle brackets there, so that a sensitive one can be hidden. A rule that reads what only
  # the apply will give is passed over until then: a set keeps both of two unknown values.
  warnings = nonsensitive(flatten([for found in [for rule in local.advice : compact(flatten([rule]))] : [
    for line in found :
    "${local.subject}: ${replace(line, "/<([^<>]*)>/", try(issensitive(found), true) ? "(hidden)" : "$1")}"
  ] if length([for _ in toset([found, found]) : 0]) == 1]))
}

locals {
  failing_schedules = [for name in local.scheduled :
    name
    if try(strcontains(
      try(jsondecode(one(data.google_compute_instance_guest_attributes.report[*].variable_value)).services, ""),
      "{\"name\":\"${name}\",\"state\":\"failing\"",
    ), false)
  ]
}
