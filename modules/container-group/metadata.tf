# Generated from the constructs by `npm run generate`. Do not edit.

# What is to run, its revision, and the metadata that carries both to a VM.

locals {
  # The disposable host paths that the agent would otherwise refuse, as it finds them in memory.
  disposable_paths = sort(distinct([for volume in local.each_volume :
    volume.host_path
    if nonsensitive(
      volume.disposable == true
      && (
        can(regex(local.patterns.among_disks, volume.host_path))
        || (var.health_port == null && can(regex("^/+etc(/|$)", volume.host_path)))
      )
    )
  ]))

  # How to deploy, which is no part of the revision.
  vm_options = { for k, v in {
    rollback        = var.rollback
    reportLogs      = var.report_logs
    disposablePaths = length(local.disposable_paths) > 0 ? local.disposable_paths : null
    healthPort      = var.health_port
    drainSeconds    = var.drain_seconds
    ipv6            = local.uses_ipv6 ? true : null
  } : k => v if nonsensitive(v != null) }

  # Terraform sorts an object's keys, so equal meaning gives equal JSON, and so an equal revision.
  spec = merge(
    module.spec.specs["main"],
    module.types.gpu != null ? { gpu = { driverVersion = module.types.gpu.driver_version } } : null,
  )

  revision = nonsensitive(sha256(jsonencode({ spec = local.spec })))

  service_options = { for service in local.services : service.goes_by => { for k, v in {
    overlap            = service.overlaps ? true : null
    overlapSharesDisks = service.overlap_shares_disks ? true : null
    drainSeconds       = service.drain_seconds
    rollback           = service.rollback
  } : k => v if nonsensitive(v != null) } if nonsensitive(service.is_in_services && service.release == "main") }

  agent_options = merge(
    local.vm_options,
    length(local.service_options) > 0 ? { services = local.service_options } : null,
  )

  own_user_data = lookup(var.metadata, "user-data", null) != null ? lookup(var.metadata, "user-data", null) : ""

  # cloud-init garbles non-ASCII text in a raw part, so yours goes as base64, unless it is MIME already.
  own_user_data_part = (can(regex("(?i)^(content-type|mime-version):", local.own_user_data))
    ? local.own_user_data
    : "Content-Type: text/plain\nContent-Transfer-Encoding: base64\n\n${base64encode(local.own_user_data)}"
  )

  # Ours is a script, because of two cloud-configs only the later one runs.
  user_data = join("", [
    "Content-Type: multipart/mixed; boundary=\"container-vm-boundary\"\nMIME-Version: 1.0\n\n",
    local.own_user_data == "" ? "" : "--container-vm-boundary\n${local.own_user_data_part}\n",
    "--container-vm-boundary\nContent-Type: text/x-shellscript\nContent-Disposition: attachment; filename=\"00-container-vm\"\n\n",
    file("${path.module}/files/boot.sh"),
    "\n--container-vm-boundary--\n",
  ])

  # The metadata for the agent. Its code is sensitive only to keep pages of it out of every plan.
  agent_metadata = {
    "container-vm-declaration" = sensitive(jsonencode({
      format   = length(local.service_options) > 0 ? 2 : 1
      revision = local.revision
      spec     = local.spec
      options  = local.agent_options
    }))
    "container-vm-sensitive" = nonsensitive(
      module.spec.sensitive_paths["main"] == null
      ? ""
      : jsonencode({ revision = local.revision, fields = module.spec.sensitive_paths["main"] })
    )
    "container-vm-agent"         = sensitive(file("${path.module}/files/agent.json"))
    "container-vm-agent-version" = "54407c1fe14b"
    "user-data"                  = sensitive(local.user_data)
    "enable-guest-attributes"    = "TRUE"
  }

  # The metadata for konlet. With the revision in its name, a running container shows which it is.
  konlet_metadata = {
    "gce-container-declaration" = sensitive(yamlencode({
      spec = merge({ for k, v in local.spec : k => v if contains(["volumes", "restartPolicy"], k) }, {
        containers = [merge({ for k, v in try(local.spec.containers[0], {}) :
          k => v if contains(["image", "command", "args", "env", "securityContext", "stdin", "tty", "volumeMounts"], k)
        }, { name = "${try(try(local.spec.containers[0], {}).name, "app")}-${substr(local.revision, 0, 12)}" })]
      })
    }))
    "container-vm-konlet" = sensitive(jsonencode(merge({ for k, v in try(local.spec.containers[0], {}) :
      k => v if contains(["healthCheck", "settleSeconds", "stopGracePeriodSeconds"], k)
    }, var.report_logs ? null : { reportLogs = false })))
  }

  # Your own entries, with passwords marked. It picks by index, as a conditional would mark them all.
  own_metadata = { for name, value in var.metadata :
    name => [value, sensitive(value)][(
      (can(regex(local.patterns.password_name, name)) && !can(regex("(?i)^(old)?pwd$", name)))
      || can(regex(local.patterns.password_in_text, value))
      ? 1 : 0
    )]
  }

  metadata_entries = merge(
    { "google-logging-enabled" = "true" },
    local.own_metadata,
    { "container-vm-revision" = local.revision },
    var.runtime == "konlet" ? local.konlet_metadata : local.agent_metadata,
  )

  # The entries, but not before the inputs have been checked.
  metadata = [local.metadata_entries, terraform_data.checked][0]

  # Terraform sorts an object's keys, so equal meaning gives equal JSON, and so an equal revision.
  canary_spec = merge(
    module.spec.specs[local.is_canary_given ? "canary" : "main"],
    module.types.gpu != null ? { gpu = { driverVersion = module.types.gpu.driver_version } } : null,
  )

  canary_revision = nonsensitive(sha256(jsonencode({ spec = local.canary_spec })))

  canary_service_options = { for service in local.services : service.goes_by => {
    for k, v in {
      overlap            = service.overlaps ? true : null
      overlapSharesDisks = service.overlap_shares_disks ? true : null
      drainSeconds       = service.drain_seconds
      rollback           = service.rollback
    } :
    k => v if nonsensitive(v != null)
  } if nonsensitive(service.is_in_services && service.release == (local.is_canary_given ? "canary" : "main")) }

  canary_agent_options = merge(
    local.vm_options,
    length(local.canary_service_options) > 0 ? { services = local.canary_service_options } : null,
  )

  # The metadata for the agent. Its code is sensitive only to keep pages of it out of every plan.
  canary_agent_metadata = {
    "container-vm-declaration" = sensitive(jsonencode({
      format   = length(local.canary_service_options) > 0 ? 2 : 1
      revision = local.canary_revision
      spec     = local.canary_spec
      options  = local.canary_agent_options
    }))
    "container-vm-sensitive" = nonsensitive(
      module.spec.sensitive_paths[local.is_canary_given ? "canary" : "main"] == null
      ? ""
      : jsonencode({
        revision = local.canary_revision
        fields   = module.spec.sensitive_paths[local.is_canary_given ? "canary" : "main"]
      })
    )
    "container-vm-agent"         = sensitive(file("${path.module}/files/agent.json"))
    "container-vm-agent-version" = "54407c1fe14b"
    "user-data"                  = sensitive(local.user_data)
    "enable-guest-attributes"    = "TRUE"
  }

  # The metadata for konlet. With the revision in its name, a running container shows which it is.
  canary_konlet_metadata = {
    "gce-container-declaration" = sensitive(yamlencode({
      spec = merge({ for k, v in local.canary_spec : k => v if contains(["volumes", "restartPolicy"], k) }, {
        containers = [merge(
          { for k, v in try(local.canary_spec.containers[0], {}) :
            k => v
            if contains(["image", "command", "args", "env", "securityContext", "stdin", "tty", "volumeMounts"], k)
          },
          {
            name = format(
              "%s-%s",
              try(try(local.canary_spec.containers[0], {}).name, "app"),
              substr(local.canary_revision, 0, 12),
            )
          },
        )]
      })
    }))
    "container-vm-konlet" = sensitive(jsonencode(merge({ for k, v in try(local.canary_spec.containers[0], {}) :
      k => v if contains(["healthCheck", "settleSeconds", "stopGracePeriodSeconds"], k)
    }, var.report_logs ? null : { reportLogs = false })))
  }

  canary_metadata_entries = merge(
    { "google-logging-enabled" = "true" },
    local.own_metadata,
    { "container-vm-revision" = local.canary_revision },
    var.runtime == "konlet" ? local.canary_konlet_metadata : local.canary_agent_metadata,
  )

  # The entries, but not before the inputs have been checked.
  canary_metadata = [local.canary_metadata_entries, terraform_data.checked][0]
}

# Brings what is to run to one spelling, from which the revision is made.
module "spec" {
  source = "./spec"

  subject       = local.subject
  releases      = ["main", "canary"]
  services      = local.services
  pinned_images = local.pinned_images
  restarts_each = local.restarts_all == null
}
