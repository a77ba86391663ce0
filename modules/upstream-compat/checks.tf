# Generated from the constructs by `npm run generate`. Do not edit.

# The rules that span several inputs. Those for one field are in ./fields.

locals {
  # What each message starts with. A name that is sensitive, or not known yet, is left out.
  subject = one([
    for name in [try(
      "\"${var.name}\"", "image \"${regex("^[\\w./-]+(?::[\\w.-]+)?(?:@sha.*)?$", var.container.image)}\"",
      "declaration",
    )] :
    nonsensitive(length([for _ in toset([name, name]) : 0]) == 1)
    ? (try(issensitive(name), false) ? "declaration" : nonsensitive(name))
    : "declaration"
  ])
}

# Rules over several inputs. The metadata waits for this, so a mistake that only the apply reveals changes no VM.
resource "terraform_data" "checked" {
  count = local.uses_own_inputs ? 1 : 0

  lifecycle {
    # What konlet would have refused.
    precondition {
      condition     = var.runtime != "konlet" || var.health_port == null
      error_message = "${local.subject}: health_port is not something that konlet can do; remove it, or set runtime to \"agent\""
    }

    precondition {
      condition     = var.runtime != "konlet" || var.drain_seconds == null
      error_message = "${local.subject}: drain_seconds is not something that konlet can do; remove it, or set runtime to \"agent\""
    }

    precondition {
      condition     = var.drain_seconds == null || var.health_port != null
      error_message = "${local.subject}: drain_seconds does nothing without health_port; set that, or remove this"
    }

    # What is to run.
    precondition {
      condition     = contains([for service in local.services : service.release], "main")
      error_message = "${local.subject}: there is nothing to run; give container, services or both"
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

    # Google would refuse these only in mid-apply, when a VM that is being replaced is already gone.
    precondition {
      condition     = local.metadata_total_bytes <= 524288
      error_message = "${local.subject}: all metadata together would be ${local.metadata_total_bytes} bytes, and Google's limit is 524288; move large files and values into the image, a disk or Secret Manager"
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

    # What konlet would have refused.
    compact(flatten([
      can(regex("^(null|\\{)", jsonencode(try(var.container, null))))
      ? ""
      : "container must be an object with name, image, command, args, env, volumeMounts, securityContext, stdin, tty",
      can(regex("^[^[{]", jsonencode(try(var.container.name, null)))) ? "" : "container.name must be text",
      can(regex("^[^[{]", jsonencode(try(var.container.image, null)))) ? "" : "container.image must be text",
      can(regex("^(null|\\[)", jsonencode(try(var.container.command, null)))) ? "" : "container.command must be a list",
      [for index, item in try([for item in var.container.command : item], []) :
        [can(regex("^[^[{]", jsonencode(try(item, null)))) ? "" : "container.command[${index}] must be text"]
      ],
      can(regex("^(null|\\[)", jsonencode(try(var.container.args, null)))) ? "" : "container.args must be a list",
      [for index, item in try([for item in var.container.args : item], []) :
        [can(regex("^[^[{]", jsonencode(try(item, null)))) ? "" : "container.args[${index}] must be text"]
      ],
      can(regex("^(null|\\[)", jsonencode(try(var.container.env, null)))) ? "" : "container.env must be a list",
      [for index, item in try([for item in var.container.env : item], []) : [
        can(regex("^(null|\\{)", jsonencode(try(item, null))))
        ? ""
        : "container.env[${index}] must be an object with name, value",
        can(regex("^[^[{]", jsonencode(try(item.name, null)))) ? "" : "container.env[${index}].name must be text",
        can(regex("^[^[{]", jsonencode(try(item.value, null)))) ? "" : "container.env[${index}].value must be text",
      ]],
      can(regex("^(null|\\[)", jsonencode(try(var.container.volumeMounts, null))))
      ? ""
      : "container.volumeMounts must be a list",
      [for index, item in try([for item in var.container.volumeMounts : item], []) : [
        can(regex("^(null|\\{)", jsonencode(try(item, null))))
        ? ""
        : "container.volumeMounts[${index}] must be an object with name, mountPath, readOnly",
        can(regex("^[^[{]", jsonencode(try(item.name, null))))
        ? ""
        : "container.volumeMounts[${index}].name must be text",
        can(regex("^[^[{]", jsonencode(try(item.mountPath, null))))
        ? ""
        : "container.volumeMounts[${index}].mountPath must be text",
        can(regex("^(null|true|false)", jsonencode(try(item.readOnly, null))))
        ? ""
        : "container.volumeMounts[${index}].readOnly must be true or false, without quotes",
      ]],
      can(regex("^(null|\\{)", jsonencode(try(var.container.securityContext, null))))
      ? ""
      : "container.securityContext must be an object with privileged",
      can(regex("^(null|true|false)", jsonencode(try(var.container.securityContext.privileged, null))))
      ? ""
      : "container.securityContext.privileged must be true or false, without quotes",
      can(regex("^(null|true|false)", jsonencode(try(var.container.stdin, null))))
      ? ""
      : "container.stdin must be true or false, without quotes",
      can(regex("^(null|true|false)", jsonencode(try(var.container.tty, null))))
      ? ""
      : "container.tty must be true or false, without quotes",
      can(regex("^(null|\\[)", jsonencode(try(var.volumes, null)))) ? "" : "volumes must be a list",
      [for index, item in try([for item in var.volumes : item], []) : [
        can(regex("^(null|\\{)", jsonencode(try(item, null))))
        ? ""
        : "volumes[${index}] must be an object with name, hostPath, emptyDir, gcePersistentDisk",
        can(regex("^[^[{]", jsonencode(try(item.name, null)))) ? "" : "volumes[${index}].name must be text",
        can(regex("^(null|\\{)", jsonencode(try(item.hostPath, null))))
        ? ""
        : "volumes[${index}].hostPath must be an object with path",
        can(regex("^[^[{]", jsonencode(try(item.hostPath.path, null))))
        ? ""
        : "volumes[${index}].hostPath.path must be text",
        can(regex("^(null|\\{)", jsonencode(try(item.emptyDir, null))))
        ? ""
        : "volumes[${index}].emptyDir must be an object with medium",
        can(regex("^[^[{]", jsonencode(try(item.emptyDir.medium, null))))
        ? ""
        : "volumes[${index}].emptyDir.medium must be text",
        can(regex("^(null|\\{)", jsonencode(try(item.gcePersistentDisk, null))))
        ? ""
        : "volumes[${index}].gcePersistentDisk must be an object with pdName, fsType, partition",
        can(regex("^[^[{]", jsonencode(try(item.gcePersistentDisk.pdName, null))))
        ? ""
        : "volumes[${index}].gcePersistentDisk.pdName must be text",
        can(regex("^[^[{]", jsonencode(try(item.gcePersistentDisk.fsType, null))))
        ? ""
        : "volumes[${index}].gcePersistentDisk.fsType must be text",
        can(regex("^(null|[0-9]+$)", jsonencode(try(item.gcePersistentDisk.partition, null))))
        ? ""
        : "volumes[${index}].gcePersistentDisk.partition must be a whole number, without quotes",
      ]],
    ])),
    [for item in local.konlet_mounts :
      "volume <${jsonencode(try(item.name, null))}> is not declared; add it to volumes"
      if !contains([for other in local.konlet_volumes :
        jsonencode(try(other.name, null))
      ], jsonencode(try(item.name, null)))
    ],
    [for item in local.konlet_volumes :
      "volume <${jsonencode(try(item.name, null))}> is not mounted; add it to container.volumeMounts, or remove it"
      if !contains([for other in local.konlet_mounts :
        jsonencode(try(other.name, null))
      ], jsonencode(try(item.name, null)))
    ],
    [for item in local.konlet_volumes :
      "volume <${jsonencode(try(item.name, null))}> needs exactly one of hostPath, emptyDir, gcePersistentDisk"
      if length([for kind in ["hostPath", "emptyDir", "gcePersistentDisk"] :
        kind if try(item[kind], null) != null
      ]) != 1
    ],
    [for item in local.konlet_volumes :
      "volume <${jsonencode(try(item.name, null))}> needs emptyDir.medium = \"Memory\""
      if try(item.emptyDir, null) != null && try(item.emptyDir.medium, null) != "Memory"
    ],
    [for item in local.konlet_volumes :
      "volume <${jsonencode(try(item.name, null))}> has an fsType other than ext4, which is the only one supported"
      if !contains(["null", "\"\"", "\"ext4\""], jsonencode(try(item.gcePersistentDisk.fsType, null)))
    ],
    (length(local.memory_names) > length(distinct(local.memory_names))
      ? "two emptyDir volumes have names that differ only in symbols; rename one"
      : ""
    ),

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
    [for path, disk_mount in local.each.disk_mount :
      "${path} differs from another volume on <${jsonencode(disk_mount.device_name)}>; give them the same settings"
      if length(distinct([for at, other in local.each.disk_mount :
        jsonencode([other.partition, other.owner, tonumber(other.mode)]) if other.device_name == disk_mount.device_name
      ])) > 1
    ],
    [for volume_name, same in local.volumes_by_name :
      "${join(" and ", same[*].path)} are not one volume, but would share the name <${jsonencode(volume_name)}> on the VM; give one another memory name, device_name or host_path"
      if length(distinct(same[*].source)) > 1
    ],
    [for path, disk_mount in local.each.disk_mount :
      "${path} mounts the disk that holds the named volumes; use a named volume here too, or another disk"
      if disk_mount.device_name == "volumes" && contains([for volume in local.each_volume : volume.named != null], true)
    ],

    # The metadata that the agent needs for itself.
    [for name in keys(var.metadata) :
      "metadata name ${jsonencode(name)} is written from container; remove it"
      if contains([
        "container-vm-revision", "container-vm-declaration", "container-vm-sensitive", "container-vm-agent",
        "container-vm-agent-version", "container-vm-retry", "gce-container-declaration", "container-vm-konlet",
      ], name)
    ],

    # Google would refuse these only in mid-apply, when a VM that is being replaced is already gone.
    [for name, bytes in local.metadata_bytes :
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
}

locals {
  konlet_mounts  = try([for item in var.container.volumeMounts : item], [])
  konlet_volumes = try([for item in var.volumes : item], [])

  memory_names = try([
    for volume in distinct([for item in local.konlet_volumes :
      { name = try(item.name, null) } if try(item.emptyDir, null) != null
    ]) :
    try([for name in [volume.name, join("-", regexall("[a-z0-9]+", lower(volume.name)))] :
      name if can(regex("^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$", name))
    ][0], "memory")
  ], [])

  metadata_bytes = merge({ for name, value in local.metadata_entries :
    name => floor(length(trimsuffix(trimsuffix(base64encode(value), "="), "=")) * 3 / 4)
    if value != null && name != "container-vm-agent"
  }, var.runtime == "konlet" ? {} : { "container-vm-agent" = 232283 })

  metadata_total_bytes = nonsensitive(sum([for name, bytes in local.metadata_bytes : bytes + length(name)]))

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
  volumes_by_name = { for path, volume in local.each_volume :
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
}
