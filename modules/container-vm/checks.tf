# Generated from the constructs by `npm run generate`. Do not edit.

# Each verdict holds back what reads it, so a mistake stops Terraform before any VM is changed.
module "input_verdict" {
  source   = "./verdict"
  subject  = "VM ${jsonencode(var.name)}"
  findings = { errors = merge(local.field_errors, local.input_errors) }
}

module "size_verdict" {
  source   = "./verdict"
  subject  = "VM ${jsonencode(var.name)}"
  findings = { errors = local.size_errors }
}

module "planned_vm_verdict" {
  source   = "./verdict"
  subject  = "VM ${jsonencode(var.name)}"
  findings = { errors = local.planned_vm_errors, warnings = [local.warnings] }
}

locals {
  each_container = merge(local.each.main, local.each.sidecar)

  each_container_or_task = merge(local.each_container, merge([for main in local.each.main : {
    for path, task in local.each.task :
    path => merge(task, { files = main.files })
  }]...))

<<<<<<< HEAD
  each_sidecar = {
    for path, given in merge([
      for path, items in { for path, main in local.each_main : "${path}.sidecars" => main.sidecars } :
      { for key, item in items : "${path}[${key}]" => item }
      if can([for item in items : 0])
    ]...) :
    path => merge(
      {
        image                     = null
        command                   = null
        args                      = null
        env                       = null
        env_file                  = null
        secrets                   = null
        files                     = null
        volumes                   = null
        health_check              = null
        settle_seconds            = null
        stop_grace_period_seconds = null
        stop_signal               = null
        init                      = null
        registry_credentials      = null
        user                      = null
        extra_groups              = null
        working_directory         = null
        privileged                = null
        add_capabilities          = null
        drop_capabilities         = null
        no_new_privileges         = null
        devices                   = null
        read_only_root_filesystem = null
        memory_limit_mib          = null
        cpu_limit                 = null
        ulimits                   = null
        shm_size_mib              = null
        sysctls                   = null
        extra_hosts               = null
        labels                    = null
        logging                   = null
        stdin                     = null
        tty                       = null
        name                      = null
      },
      given,
    )
    if can(keys(given))
  }

  each_task = {
    for path, given in merge([
      for path, items in { for path, main in local.each_main : "${path}.before_deploy" => main.before_deploy } :
      { for key, item in items : "${path}[${key}]" => item }
      if can([for item in items : 0])
    ]...) :
    path => merge(
      {
        name            = null
        command         = null
        args            = null
        env             = null
        user            = null
        volumes         = null
        timeout_seconds = null
        at_boot         = null
      },
      given,
    )
    if can(keys(given))
  }

  each_proxy = {
    for path, given in { for path, main in local.each_main : "${path}.proxy" => main.proxy } :
    path => merge(
      { port = null, domains = null, email = null, image = null, acme_directory = null, acme_ca_certificate = null },
      given,
    )
    if can(keys(given))
  }

  each_container = merge(local.each_main, local.each_sidecar)

  each_file = {
    for path, given in merge([
      for path, items in { for path, container in local.each_container : "${path}.files" => container.files } :
      { for key, item in items : "${path}[${jsonencode(key)}]" => item }
      if can([for item in items : 0])
    ]...) :
    path => merge({ content = null, content_base64 = null, secret = null, mode = null, owner = null }, given)
    if can(keys(given))
  }

  each_volume = {
    for path, given in merge(
      merge([
        for path, items in { for path, task in local.each_task : "${path}.volumes" => task.volumes } :
        { for key, item in items : "${path}[${key}]" => item }
        if can([for item in items : 0])
      ]...),
      merge([
        for path, items in { for path, container in local.each_container : "${path}.volumes" => container.volumes } :
        { for key, item in items : "${path}[${key}]" => item }
        if can([for item in items : 0])
      ]...),
    ) :
    path => merge(
      { mount_path = null, read_only = null, propagation = null, host_path = null, memory = null, disk = null },
      given,
    )
    if can(keys(given))
  }

  each_memory = {
    for path, given in { for path, volume in local.each_volume : "${path}.memory" => volume.memory } :
    path => merge({ name = null, size_mib = null }, given)
    if can(keys(given))
  }

  each_disk_mount = {
    for path, given in { for path, volume in local.each_volume : "${path}.disk" => volume.disk } :
    path => merge({ device_name = null, partition = null, owner = null, mode = null }, given)
    if can(keys(given))
  }

  each_health_check = {
    for path, given in {
      for path, container in local.each_container :
      "${path}.health_check" => container.health_check
    } :
    path => merge(
      {
        http              = null
        tcp               = null
        command           = null
        none              = null
        startup_seconds   = null
        timeout_seconds   = null
        interval_seconds  = null
        failure_threshold = null
      },
      given,
    )
    if can(keys(given))
  }

  each_http_probe = {
    for path, given in { for path, health_check in local.each_health_check : "${path}.http" => health_check.http } :
    path => merge({ port = null, path = null, headers = null, https = null }, given)
    if can(keys(given))
  }

  each_tcp_probe = {
    for path, given in { for path, health_check in local.each_health_check : "${path}.tcp" => health_check.tcp } :
    path => merge({ port = null }, given)
    if can(keys(given))
  }

  each_registry_credentials = {
    for path, given in {
      for path, container in local.each_container :
      "${path}.registry_credentials" => container.registry_credentials
    } :
    path => merge({ username = null, password = null }, given)
    if can(keys(given))
  }

  each_secret = {
    for path, given in merge(
      merge([
        for path, items in { for path, container in local.each_container : "${path}.secrets" => container.secrets } :
        { for key, item in items : "${path}[${jsonencode(key)}]" => item }
        if can([for item in items : 0])
      ]...),
      { for path, file in local.each_file : "${path}.secret" => file.secret },
      {
        for path, registry_credentials in local.each_registry_credentials :
        "${path}.password" => registry_credentials.password
      },
    ) :
    path => merge({ secret = null, version = null, project = null, location = null }, given)
    if can(keys(given))
  }

  each_device = {
    for path, given in merge([
      for path, items in { for path, container in local.each_container : "${path}.devices" => container.devices } :
      { for key, item in items : "${path}[${key}]" => item }
      if can([for item in items : 0])
    ]...) :
    path => merge({ host_path = null, container_path = null, permissions = null }, given)
    if can(keys(given))
  }

  each_ulimit = {
    for path, given in merge([
      for path, items in { for path, container in local.each_container : "${path}.ulimits" => container.ulimits } :
      { for key, item in items : "${path}[${jsonencode(key)}]" => item }
      if can([for item in items : 0])
    ]...) :
    path => merge({ soft = null, hard = null }, given)
    if can(keys(given))
  }

  each_logging = {
    for path, given in { for path, container in local.each_container : "${path}.logging" => container.logging } :
    path => merge({ driver = null, max_size_mib = null, max_files = null, options = null }, given)
    if can(keys(given))
  }

  each_network_interface = {
    for path, given in merge([
      for path, items in { additional_network_interfaces = var.additional_network_interfaces } :
      { for key, item in items : "${path}[${key}]" => item }
      if can([for item in items : 0])
    ]...) :
    path => merge(
      {
        network            = null
        subnetwork         = null
        subnetwork_project = null
        external_ip        = null
        network_tier       = null
        nic_type           = null
        stack_type         = null
        external_ipv6      = null
      },
      given,
    )
    if can(keys(given))
  }

  each_disk = {
    for path, given in merge([
      for path, items in { disks = var.disks } :
      { for key, item in items : "${path}[${jsonencode(key)}]" => item }
      if can([for item in items : 0])
    ]...) :
    path => merge(
      {
        size_gb             = null
        disk_type           = null
        name                = null
        deletion_protection = null
        labels              = null
        kms_key             = null
        source_snapshot     = null
        snapshot_schedule   = null
        source              = null
        read_only           = null
      },
      given,
    )
    if can(keys(given))
  }

  each_gpu = {
    for path, given in { gpu = var.gpu } :
    path => merge({ type = null, count = null, driver_version = null }, given)
    if can(keys(given))
  }

  ephemeral_address_warning = nonsensitive(sensitive(
    join("\n", flatten([
      for path, proxy in local.each_proxy :
      "the VM's external IP changes whenever it stops, and ${path}.domains that point at it then lead nowhere; reserve an address, and give it as external_ip_address"
      if var.external_ip ? try(length(proxy.domains) > 0, false) && var.external_ip_address == null : false
    ])),
  ))

  host_paths_erased_warning = nonsensitive(sensitive(
    join("\n", flatten([
      for path, volume in local.each_volume :
      "${path} writes to ${jsonencode(volume.host_path)} on the boot disk, which every redeploy erases; use a data disk, or set read_only"
      if var.redeploy == "replace" && volume.host_path != null && !try(coalesce(tobool(volume.read_only)), false)
    ])),
  ))

  shared_mounts_overlap_warning = nonsensitive(sensitive(
    join("\n", flatten([
      for path, volume in local.each_volume :
      "${path} shares its mounts with the VM, and with overlap the old revision may unmount the new one's as it stops; turn overlap off"
      if var.overlap ? can(regex("shared$", volume.propagation)) : false
    ])),
  ))

  host_paths_overlap_warning = nonsensitive(sensitive(
    join("\n", flatten([
      for path, volume in local.each_volume :
      "${path} writes to ${jsonencode(volume.host_path)}, and with overlap two revisions do so at once; make sure that the app allows that, or set read_only"
      if var.overlap
      ? (
        volume.host_path != null
        && !try(coalesce(tobool(volume.read_only)), false)
        && !can(regex("^container\\.before", path))
      )
      : false
    ])),
  ))

  dollars_in_env_file_warning = nonsensitive(sensitive(
    join("\n", flatten([
      for path, container in local.each_container :
      try(
        [
          for lines in [
            regexall(
              "([ \\t]*(?:(?:export[ \\t]+)?([A-Za-z0-9_.\\[\\]-]+(?::+[A-Za-z0-9_.\\[\\]-]+)*)[ \\t]*(?::|(?:=|:[ \\t])(?:[ \\t]*(?:'([^']*(?:\\\\'[^']*)*?)'|\"([^\"\\\\]*(?:\\\\[\\s\\S][^\"\\\\]*)*)\"|\\x60([^\\x60]*)\\x60|([^ \\t\\n\\xa0'\"\\x60‘’“”„][^ \\t\\n\\xa0]*(?:[ \\t]+[^ \\t\\n\\xa0#][^ \\t\\n\\xa0]*)*)))??)(?:[ \\t]+#[^\\n]*|[ \\t]*)|#[^\\n]*)?\\n|([^\\n]+)\\n)",
              "${replace(trimprefix(file(container.env_file), "\ufeff"), "/\\r\\n?/", "\n")}\n",
            ),
          ] :
          [
            for index, line in lines :
            "${container.env_file}:${length(split("\n", join("", slice(lines[*][0], 0, index))))}: ${line[1]} keeps its value as written, where Compose would expand \u0024{VAR} and $VAR, and read $$ and \\$ as one $; write the text that the container should get, in single quotes"
            if (can(regex("\\$[A-Za-z_{$]|\\\\\\$", line[3])) || can(regex("\\$[A-Za-z_{$]|\\\\\\$", line[5])))
            && !try(contains(keys(container.env), line[1]), false)
          ]
        ],
        [],
      )
    ])),
  ))

  secrets_in_env_file_warning = nonsensitive(sensitive(
    join("\n", flatten([
      for path, container in local.each_container :
      [
        for name in try(
          distinct(compact(
            regexall(
              "([ \\t]*(?:(?:export[ \\t]+)?([A-Za-z0-9_.\\[\\]-]+(?::+[A-Za-z0-9_.\\[\\]-]+)*)[ \\t]*(?::|(?:=|:[ \\t])(?:[ \\t]*(?:'([^']*(?:\\\\'[^']*)*?)'|\"([^\"\\\\]*(?:\\\\[\\s\\S][^\"\\\\]*)*)\"|\\x60([^\\x60]*)\\x60|([^ \\t\\n\\xa0'\"\\x60‘’“”„][^ \\t\\n\\xa0]*(?:[ \\t]+[^ \\t\\n\\xa0#][^ \\t\\n\\xa0]*)*)))??)(?:[ \\t]+#[^\\n]*|[ \\t]*)|#[^\\n]*)?\\n|([^\\n]+)\\n)",
              "${replace(trimprefix(file(container.env_file), "\ufeff"), "/\\r\\n?/", "\n")}\n",
            )[*][1],
          )),
          [],
        ) :
        "${path} has ${jsonencode(name)} in both env_file and secrets, and the secret wins; remove it from the file, whose values can be read in the VM's metadata"
        if try(contains(keys(container.secrets), name), false) && !try(contains(keys(container.env), name), false)
      ]
    ])),
  ))

  passwords_in_env_file_warning = nonsensitive(sensitive(
    join("\n", flatten([
      for path, container in local.each_container :
      [
        for name in try(
          distinct(compact(
            regexall(
              "([ \\t]*(?:(?:export[ \\t]+)?([A-Za-z0-9_.\\[\\]-]+(?::+[A-Za-z0-9_.\\[\\]-]+)*)[ \\t]*(?::|(?:=|:[ \\t])(?:[ \\t]*(?:'([^']*(?:\\\\'[^']*)*?)'|\"([^\"\\\\]*(?:\\\\[\\s\\S][^\"\\\\]*)*)\"|\\x60([^\\x60]*)\\x60|([^ \\t\\n\\xa0'\"\\x60‘’“”„][^ \\t\\n\\xa0]*(?:[ \\t]+[^ \\t\\n\\xa0#][^ \\t\\n\\xa0]*)*)))??)(?:[ \\t]+#[^\\n]*|[ \\t]*)|#[^\\n]*)?\\n|([^\\n]+)\\n)",
              "${replace(trimprefix(file(container.env_file), "\ufeff"), "/\\r\\n?/", "\n")}\n",
            )[*][1],
          )),
          [],
        ) :
        "${path}.env_file name ${jsonencode(name)} looks like a password, and env values can be read in the VM's metadata and in Terraform's state; move it to secrets"
        if (
          can(
            regex(
              "(?i)(^|[_.:[-])(pass|passwd|password|passphrase|pwd|secret|token|credentials?|(api|access|private|secret|session|signing|encryption|master)_?key)\\]?$|password$",
              name,
            ),
          )
          && !can(regex("(?i)^(old)?pwd$", name))
        )
        && !try(contains(keys(container.env), name), false)
      ]
    ])),
  ))

  passwords_in_env_warning = nonsensitive(sensitive(
    join("\n", flatten([
      for path, container in merge(local.each_container, local.each_task) :
      try(
        [
          for name in keys(container.env) :
          "${path}.env name ${jsonencode(name)} looks like a password, and env values can be read in the VM's metadata and in Terraform's state; move it to secrets"
          if can(
            regex(
              "(?i)(^|[_.:[-])(pass|passwd|password|passphrase|pwd|secret|token|credentials?|(api|access|private|secret|session|signing|encryption|master)_?key)\\]?$|password$",
              name,
            ),
          )
          && !can(regex("(?i)^(old)?pwd$", name))
        ],
        [],
      )
    ])),
  ))

  unsplit_commands_warning = nonsensitive(sensitive(
    join("\n", flatten([
      for path, container in merge(merge(local.each_container, local.each_task), local.each_health_check) :
      "${path}.command[0] holds spaces, and no shell splits it, so it is taken for the name of one program; give each word as an item of its own"
      if can(regex("\\S\\s+\\S", container.command[0]))
    ])),
  ))

  each_container_or_task = merge(
    local.each_container,
    merge([
      for main in local.each_main :
      { for path, task in local.each_task : path => merge(task, { files = main.files }) }
    ]...),
  )

  # What is wrong by each rule. They are kept apart, so that a value that is unknown at plan puts off only its own.
  input_problems = [
    [
      for name in keys(var.metadata) :
      "metadata name ${jsonencode(name)} is not valid; use up to 128 letters, digits, \"_\" or \"-\""
      if !can(regex("^[\\w-]{1,128}$", name))
    ],
    [
      for key, item in var.tags :
      "tags[${key}] ${jsonencode(item)} is not valid; use up to 63 lower-case letters, digits or \"-\", starting with a letter and not ending in \"-\""
      if item == null || !can(regex("^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$", item))
    ],
    [
      for key, item in var.resource_policies :
      "resource_policies[${key}] ${jsonencode(item)} is not valid; give a value, or leave it out"
      if item == null || !can(regex(".", item))
    ],
    [
      for key, item in var.additional_network_interfaces :
      "additional_network_interfaces[${key}] is not valid; use an object"
      if item == null || !can(keys(item))
    ],
    [
      for key, item in var.scopes :
      "scopes[${key}] ${jsonencode(item)} is not valid; give a value, or leave it out"
      if item == null || !can(regex(".", item))
    ],
    [
      for key, item in var.disks :
      "disks[${jsonencode(key)}] is not valid; use an object"
      if item != null && !can(keys(item))
    ],
    [
      for name in keys(var.disks) :
      "disks name ${jsonencode(name)} is not valid; use up to 63 lower-case letters, digits or \"-\", starting with a letter and not ending in \"-\""
      if !can(regex("^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$", name))
    ],
    [
      for path, main in local.each_main :
      [
        for name in keys(main) :
        "${path} has an unknown field ${jsonencode(name)}; use image, command, args, env, env_file, secrets, files, volumes, health_check, settle_seconds, stop_grace_period_seconds, stop_signal, init, registry_credentials, user, extra_groups, working_directory, privileged, add_capabilities, drop_capabilities, no_new_privileges, devices, read_only_root_filesystem, memory_limit_mib, cpu_limit, ulimits, shm_size_mib, sysctls, extra_hosts, labels, logging, stdin, tty, name, restart_policy, wait_for_exit, redeploy_token, ports, sidecars, before_deploy, proxy"
        if !contains(
          [
            "image", "command", "args", "env", "env_file", "secrets", "files", "volumes", "health_check",
            "settle_seconds", "stop_grace_period_seconds", "stop_signal", "init", "registry_credentials", "user",
            "extra_groups", "working_directory", "privileged", "add_capabilities", "drop_capabilities",
            "no_new_privileges", "devices", "read_only_root_filesystem", "memory_limit_mib", "cpu_limit", "ulimits",
            "shm_size_mib", "sysctls", "extra_hosts", "labels", "logging", "stdin", "tty", "name", "restart_policy",
            "wait_for_exit", "redeploy_token", "ports", "sidecars", "before_deploy", "proxy",
          ],
          name,
        )
      ]
    ],
    [
      for path, main in local.each_main :
      "${path}.name ${jsonencode(main.name)} is not valid; use up to 63 letters, digits, \"_\", \".\" or \"-\", starting with a letter or digit"
      if main.name != null && !can(regex("^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$", main.name))
    ],
    [
      for path, main in local.each_main :
      "${path}.restart_policy ${jsonencode(main.restart_policy)} is not valid; use one of \"Always\", \"OnFailure\", \"Never\""
      if main.restart_policy != null && !try(contains(["Always", "OnFailure", "Never"], main.restart_policy), false)
    ],
    [
      for path, main in local.each_main :
      "${path}.wait_for_exit ${jsonencode(main.wait_for_exit)} is not valid; use true or false"
      if main.wait_for_exit != null && !can(tobool(main.wait_for_exit))
    ],
    [
      for path, main in local.each_main :
      "${path}.redeploy_token is not valid; use text"
      if main.redeploy_token != null && !can(tostring(main.redeploy_token))
    ],
    [
      for path, main in local.each_main :
      [
        for field in ["ports", "sidecars", "before_deploy"] :
        "${path}.${field} is not valid; use a list, in square brackets"
        if main[field] != null && (!can([for item in main[field] : 0]) || can(keys(main[field])))
      ]
    ],
    [
      for path, main in local.each_main :
      [
        for field in ["ports", "sidecars", "before_deploy"] :
        try(
          [
            for key, item in main[field] :
            "${path}.${field}[${key}] is not valid; use an object"
            if item == null || !can(keys(item))
          ],
          [],
        )
      ]
    ],
    [
      for path, main in local.each_main :
      "${path}.ports repeats a host_port in ${jsonencode([for item in main.ports : "${try(tonumber(item.host_port), null)}/${try(coalesce(tostring(item.protocol)), "tcp")}${try(one(setsubtract([tostring(item.host_address)], ["0.0.0.0"])), null) == null ? "" : "@${try(one(setsubtract([tostring(item.host_address)], ["0.0.0.0"])), null)}"}"])}; give each its own"
      if can([
        for item in main.ports :
        "${try(tonumber(item.host_port), null)}/${try(coalesce(tostring(item.protocol)), "tcp")}${try(one(setsubtract([tostring(item.host_address)], ["0.0.0.0"])), null) == null ? "" : "@${try(one(setsubtract([tostring(item.host_address)], ["0.0.0.0"])), null)}"}"
      ])
      && !can({
        for item in main.ports :
        "${try(tonumber(item.host_port), null)}/${try(coalesce(tostring(item.protocol)), "tcp")}${try(one(setsubtract([tostring(item.host_address)], ["0.0.0.0"])), null) == null ? "" : "@${try(one(setsubtract([tostring(item.host_address)], ["0.0.0.0"])), null)}"}" => true
      })
    ],
    [
      for path, main in local.each_main :
      [
        for field in ["sidecars", "before_deploy"] :
        "${path}.${field} repeats a name in ${jsonencode([for item in main[field] : item.name])}; give each its own"
        if can([for item in main[field] : item.name]) && !can({ for item in main[field] : item.name => true })
      ]
    ],
    [
      for path, main in local.each_main :
      "${path}.proxy is not valid; use an object"
      if main.proxy != null && !can(keys(main.proxy))
    ],
    [
      for path, port in local.each_port :
      [
        for name in keys(port) :
        "${path} has an unknown field ${jsonencode(name)}; use host_port, container_port, protocol, host_address"
        if !contains(["host_port", "container_port", "protocol", "host_address"], name)
      ]
    ],
    [
      for path, port in local.each_port :
      [for field in ["host_port", "container_port"] : "${path}.${field} is required" if port[field] == null]
    ],
    [
      for path, port in local.each_port :
      [
        for field in ["host_port", "container_port"] :
        "${path}.${field} ${jsonencode(port[field])} is not valid; use a whole number from 1 to 65535"
        if port[field] != null && !try(port[field] % 1 == 0 && 1 <= port[field] && port[field] <= 65535, false)
      ]
    ],
    [
      for path, port in local.each_port :
      "${path}.protocol ${jsonencode(port.protocol)} is not valid; use one of \"tcp\", \"udp\""
      if port.protocol != null && !try(contains(["tcp", "udp"], port.protocol), false)
    ],
    [
      for path, port in local.each_port :
      "${path}.host_address ${jsonencode(port.host_address)} is not valid; use an IPv4 address of the VM, as in \"127.0.0.1\""
      if port.host_address != null
      && !can(
        regex(
          "^(?:(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])\\.){3}(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])$",
          port.host_address,
        ),
      )
    ],
    [
      for path, sidecar in local.each_sidecar :
      [
        for name in keys(sidecar) :
        "${path} has an unknown field ${jsonencode(name)}; use image, command, args, env, env_file, secrets, files, volumes, health_check, settle_seconds, stop_grace_period_seconds, stop_signal, init, registry_credentials, user, extra_groups, working_directory, privileged, add_capabilities, drop_capabilities, no_new_privileges, devices, read_only_root_filesystem, memory_limit_mib, cpu_limit, ulimits, shm_size_mib, sysctls, extra_hosts, labels, logging, stdin, tty, name"
        if !contains(
          [
            "image", "command", "args", "env", "env_file", "secrets", "files", "volumes", "health_check",
            "settle_seconds", "stop_grace_period_seconds", "stop_signal", "init", "registry_credentials", "user",
            "extra_groups", "working_directory", "privileged", "add_capabilities", "drop_capabilities",
            "no_new_privileges", "devices", "read_only_root_filesystem", "memory_limit_mib", "cpu_limit", "ulimits",
            "shm_size_mib", "sysctls", "extra_hosts", "labels", "logging", "stdin", "tty", "name",
          ],
          name,
        )
      ]
    ],
    [for path, sidecar in local.each_sidecar : "${path}.name is required" if sidecar.name == null],
    [
      for path, sidecar in local.each_sidecar :
      "${path}.name ${jsonencode(sidecar.name)} is not valid; use up to 63 letters, digits, \"_\", \".\" or \"-\", starting with a letter or digit"
      if sidecar.name != null && !can(regex("^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$", sidecar.name))
    ],
    [
      for path, task in local.each_task :
      [
        for name in keys(task) :
        "${path} has an unknown field ${jsonencode(name)}; use name, command, args, env, user, volumes, timeout_seconds, at_boot"
        if !contains(["name", "command", "args", "env", "user", "volumes", "timeout_seconds", "at_boot"], name)
      ]
    ],
    [for path, task in local.each_task : "${path}.name is required" if task.name == null],
    [
      for path, task in local.each_task :
      "${path}.name ${jsonencode(task.name)} is not valid; use up to 63 letters, digits, \"_\", \".\" or \"-\", starting with a letter or digit"
      if task.name != null && !can(regex("^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$", task.name))
    ],
    [
      for path, task in local.each_task :
      [
        for field in ["command", "args", "volumes"] :
        "${path}.${field} is not valid; use a list, in square brackets"
        if task[field] != null && (!can([for item in task[field] : 0]) || can(keys(task[field])))
      ]
    ],
    [
      for path, task in local.each_task :
      [
        for field in ["command", "args"] :
        try(
          [
            for key, item in task[field] :
            "${path}.${field}[${key}] is not valid; use text with no NUL character"
            if item == null || !can(regex("^[^\\x00]*$", item))
          ],
          [],
        )
      ]
    ],
    [
      for path, task in local.each_task :
      "${path}.env is not valid; use a map of names to values"
      if task.env != null && !can(keys(task.env))
    ],
    [
      for path, task in local.each_task :
      try(
        [
          for key, item in task.env :
          "${path}.env[${jsonencode(key)}] is not valid; use text with no NUL character"
          if item != null && !can(regex("^[^\\x00]*$", item))
        ],
        [],
      )
    ],
    [
      for path, task in local.each_task :
      try(
        [
          for name in keys(task.env) :
          "${path}.env name ${jsonencode(name)} is not valid; use a name with no \"=\", space or control character"
          if !can(regex("^[^=\\x00-\\x20\\x7f\\xa0]+$", name))
        ],
        [],
      )
    ],
    [
      for path, task in local.each_task :
      "${path}.user ${jsonencode(task.user)} is not valid; use a name or a number, as in \"nobody\" or \"1000:1000\""
      if task.user != null && !can(regex("^\\w[\\w.-]*(:\\w[\\w.-]*)?$", task.user))
    ],
    [
      for path, task in local.each_task :
      try(
        [
          for key, item in task.volumes :
          "${path}.volumes[${key}] is not valid; use an object"
          if item == null || !can(keys(item))
        ],
        [],
      )
    ],
    [
      for path, task in local.each_task :
      "${path}.volumes repeats a mount_path in ${jsonencode([for item in task.volumes : item.mount_path])}; give each its own"
      if can([for item in task.volumes : item.mount_path])
      && !can({ for item in task.volumes : item.mount_path => true })
    ],
    [
      for path, task in local.each_task :
      "${path}.timeout_seconds ${jsonencode(task.timeout_seconds)} is not valid; use a whole number from 1 to 86400"
      if task.timeout_seconds != null
      && !try(task.timeout_seconds % 1 == 0 && 1 <= task.timeout_seconds && task.timeout_seconds <= 86400, false)
    ],
    [
      for path, task in local.each_task :
      "${path}.at_boot ${jsonencode(task.at_boot)} is not valid; use true or false"
      if task.at_boot != null && !can(tobool(task.at_boot))
    ],
    [
      for path, proxy in local.each_proxy :
      [
        for name in keys(proxy) :
        "${path} has an unknown field ${jsonencode(name)}; use port, domains, email, image, acme_directory, acme_ca_certificate"
        if !contains(["port", "domains", "email", "image", "acme_directory", "acme_ca_certificate"], name)
      ]
    ],
    [for path, proxy in local.each_proxy : "${path}.port is required" if proxy.port == null],
    [
      for path, proxy in local.each_proxy :
      "${path}.port ${jsonencode(proxy.port)} is not valid; use a whole number from 1 to 65535"
      if proxy.port != null && !try(proxy.port % 1 == 0 && 1 <= proxy.port && proxy.port <= 65535, false)
    ],
    [
      for path, proxy in local.each_proxy :
      "${path}.domains is not valid; use a list, in square brackets"
      if proxy.domains != null && (!can([for item in proxy.domains : 0]) || can(keys(proxy.domains)))
    ],
    [
      for path, proxy in local.each_proxy :
      try(
        [
          for key, item in proxy.domains :
          "${path}.domains[${key}] ${jsonencode(item)} is not valid; use a host name in lower case, as in \"app.example.com\", with no wildcard, scheme, port or IP address"
          if item == null
          || !can(regex("^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\\.)*[a-z]([a-z0-9-]{0,61}[a-z0-9])?$", item))
        ],
        [],
      )
    ],
    [
      for path, proxy in local.each_proxy :
      "${path}.email ${jsonencode(proxy.email)} is not valid; use an address, as in \"ops@example.com\""
      if proxy.email != null && !can(regex("^[^@\\s]+@[^@\\s]+$", proxy.email))
    ],
    [
      for path, proxy in local.each_proxy :
      "${path}.image ${jsonencode(proxy.image)} is not valid; use [registry/]name[:tag][@sha256:digest], with the name in lower case"
      if proxy.image != null
      && !can(
        regex(
          "^(?:((?:[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?(?:\\.[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?)+|localhost|\\[[0-9a-fA-F:]+\\])(?::[0-9]+)?|[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?:[0-9]+|(?:[a-z0-9][a-z0-9-]*)?[A-Z](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?)/)?([a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*(?:/[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*)*)(?::([A-Za-z0-9_][A-Za-z0-9_.-]{0,127}))?(?:@(sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128}))?$",
          proxy.image,
        ),
      )
    ],
    [
      for path, proxy in local.each_proxy :
      "${path}.acme_directory ${jsonencode(proxy.acme_directory)} is not valid; use an https URL"
      if proxy.acme_directory != null && !can(regex("^https://[!-~]+$", proxy.acme_directory))
    ],
    [
      for path, proxy in local.each_proxy :
      "${path}.acme_ca_certificate is not valid; use the PEM text of a certificate, not its path, and with no private key"
      if proxy.acme_ca_certificate != null
      && (
        !can(regex("(?s)-----BEGIN CERTIFICATE-----.+-----END CERTIFICATE-----", proxy.acme_ca_certificate))
        || can(regex("PRIVATE KEY-----", proxy.acme_ca_certificate))
      )
    ],
    [for path, container in local.each_container : "${path}.image is required" if container.image == null],
    [
      for path, container in local.each_container :
      "${path}.image ${jsonencode(container.image)} is not valid; use [registry/]name[:tag][@sha256:digest], with the name in lower case"
      if container.image != null
      && !can(
        regex(
          "^(?:((?:[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?(?:\\.[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?)+|localhost|\\[[0-9a-fA-F:]+\\])(?::[0-9]+)?|[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?:[0-9]+|(?:[a-z0-9][a-z0-9-]*)?[A-Z](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?)/)?([a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*(?:/[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*)*)(?::([A-Za-z0-9_][A-Za-z0-9_.-]{0,127}))?(?:@(sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128}))?$",
          container.image,
        ),
      )
    ],
    [
      for path, container in local.each_container :
      [
        for field in ["command", "args", "volumes", "extra_groups", "add_capabilities", "drop_capabilities", "devices"] :
        "${path}.${field} is not valid; use a list, in square brackets"
        if container[field] != null && (!can([for item in container[field] : 0]) || can(keys(container[field])))
      ]
    ],
    [
      for path, container in local.each_container :
      [
        for field in ["command", "args"] :
        try(
          [
            for key, item in container[field] :
            "${path}.${field}[${key}] is not valid; use text with no NUL character"
            if item == null || !can(regex("^[^\\x00]*$", item))
          ],
          [],
        )
      ]
    ],
    [
      for path, container in local.each_container :
      [
        for field in ["env", "secrets", "files", "ulimits", "sysctls", "extra_hosts", "labels"] :
        "${path}.${field} is not valid; use a map of names to values"
        if container[field] != null && !can(keys(container[field]))
      ]
    ],
    [
      for path, container in local.each_container :
      [
        for field in ["env", "labels"] :
        try(
          [
            for key, item in container[field] :
            "${path}.${field}[${jsonencode(key)}] is not valid; use text with no NUL character"
            if item != null && !can(regex("^[^\\x00]*$", item))
          ],
          [],
        )
      ]
    ],
    [
      for path, container in local.each_container :
      [
        for field in ["env", "secrets"] :
        try(
          [
            for name in keys(container[field]) :
            "${path}.${field} name ${jsonencode(name)} is not valid; use a name with no \"=\", space or control character"
            if !can(regex("^[^=\\x00-\\x20\\x7f\\xa0]+$", name))
          ],
          [],
        )
      ]
    ],
    [
      for path, container in local.each_container :
      "${path}.env_file ${jsonencode(container.env_file)} is not valid; use text"
      if container.env_file != null && !can(tostring(container.env_file))
    ],
    [
      for path, container in local.each_container :
      [
        for field in ["secrets", "files", "ulimits"] :
        try(
          [
            for key, item in container[field] :
            "${path}.${field}[${jsonencode(key)}] is not valid; use an object"
            if item != null && !can(keys(item))
          ],
          [],
        )
      ]
    ],
    [
      for path, container in local.each_container :
      try(
        [
          for name in keys(container.files) :
          "${path}.files name ${jsonencode(name)} is not valid; use an absolute path below \"/\", with no \":\", \".\" or \"..\" part"
          if !can(regex("^(/([^/.:\\n]|\\.[^/.:\\n]|\\.\\.[^/:\\n])[^/:\\n]*)+/?$", name))
        ],
        [],
      )
    ],
    [
      for path, container in local.each_container :
      [
        for field in ["volumes", "devices"] :
        try(
          [
            for key, item in container[field] :
            "${path}.${field}[${key}] is not valid; use an object"
            if item == null || !can(keys(item))
          ],
          [],
        )
      ]
    ],
    [
      for path, container in local.each_container :
      "${path}.volumes repeats a mount_path in ${jsonencode([for item in container.volumes : item.mount_path])}; give each its own"
      if can([for item in container.volumes : item.mount_path])
      && !can({ for item in container.volumes : item.mount_path => true })
    ],
    [
      for path, container in local.each_container :
      [
        for field in ["health_check", "registry_credentials", "logging"] :
        "${path}.${field} is not valid; use an object"
        if container[field] != null && !can(keys(container[field]))
      ]
    ],
    [
      for path, container in local.each_container :
      [
        for field in ["settle_seconds", "stop_grace_period_seconds"] :
        "${path}.${field} ${jsonencode(container[field])} is not valid; use a whole number from 0 to 3600"
        if container[field] != null
        && !try(container[field] % 1 == 0 && 0 <= container[field] && container[field] <= 3600, false)
      ]
    ],
    [
      for path, container in local.each_container :
      "${path}.stop_signal ${jsonencode(container.stop_signal)} is not valid; use a signal's name or number, as in \"SIGINT\""
      if container.stop_signal != null
      && !can(
        regex(
          "(?i)^((SIG)?(HUP|INT|QUIT|ABRT|KILL|USR1|USR2|PIPE|ALRM|TERM|CONT|TSTP|WINCH|PWR|RTMIN(\\+([1-9]|1[0-5]))?)|[1-9]|[1-5][0-9]|6[0-4])$",
          container.stop_signal,
        ),
      )
    ],
    [
      for path, container in local.each_container :
      [
        for field in ["init", "privileged", "no_new_privileges", "read_only_root_filesystem", "stdin", "tty"] :
        "${path}.${field} ${jsonencode(container[field])} is not valid; use true or false"
        if container[field] != null && !can(tobool(container[field]))
      ]
    ],
    [
      for path, container in local.each_container :
      "${path}.user ${jsonencode(container.user)} is not valid; use a name or a number, as in \"nobody\" or \"1000:1000\""
      if container.user != null && !can(regex("^\\w[\\w.-]*(:\\w[\\w.-]*)?$", container.user))
    ],
    [
      for path, container in local.each_container :
      try(
        [
          for key, item in container.extra_groups :
          "${path}.extra_groups[${key}] ${jsonencode(item)} is not valid; use a name or a number, as in \"video\" or \"412\""
          if item == null || !can(regex("^\\w[\\w.-]*$", item))
        ],
        [],
      )
    ],
    [
      for path, container in local.each_container :
      "${path}.working_directory ${jsonencode(container.working_directory)} is not valid; use an absolute path with no \":\""
      if container.working_directory != null && !can(regex("^/[^:\\n]*$", container.working_directory))
    ],
    [
      for path, container in local.each_container :
      [
        for field in ["add_capabilities", "drop_capabilities"] :
        try(
          [
            for key, item in container[field] :
            "${path}.${field}[${key}] ${jsonencode(item)} is not valid; use a name in capitals, as in \"NET_ADMIN\""
            if item == null || !can(regex("^[A-Z][A-Z_]*$", item))
          ],
          [],
        )
      ]
    ],
    [
      for path, container in local.each_container :
      "${path}.devices repeats a host_path in ${jsonencode([for item in container.devices : item.host_path])}; give each its own"
      if can([for item in container.devices : item.host_path])
      && !can({ for item in container.devices : item.host_path => true })
    ],
    [
      for path, container in local.each_container :
      "${path}.memory_limit_mib ${jsonencode(container.memory_limit_mib)} is not valid; use a whole number from 6 to 33554432"
      if container.memory_limit_mib != null
      && !try(
        container.memory_limit_mib % 1 == 0 && 6 <= container.memory_limit_mib && container.memory_limit_mib <= 33554432,
        false,
      )
    ],
    [
      for path, container in local.each_container :
      "${path}.cpu_limit ${jsonencode(container.cpu_limit)} is not valid; use a number from 0.01 to 1024"
      if container.cpu_limit != null && !try(0.01 <= container.cpu_limit && container.cpu_limit <= 1024, false)
    ],
    [
      for path, container in local.each_container :
      try(
        [
          for name in keys(container.ulimits) :
          "${path}.ulimits name ${jsonencode(name)} is not valid; use one of \"core\", \"cpu\", \"data\", \"fsize\", \"locks\", \"memlock\", \"msgqueue\", \"nice\", \"nofile\", \"nproc\", \"rss\", \"rtprio\", \"rttime\", \"sigpending\", \"stack\""
          if !try(
            contains(
              [
                "core", "cpu", "data", "fsize", "locks", "memlock", "msgqueue", "nice", "nofile", "nproc", "rss",
                "rtprio", "rttime", "sigpending", "stack",
              ],
              name,
            ),
            false,
          )
        ],
        [],
      )
    ],
    [
      for path, container in local.each_container :
      "${path}.shm_size_mib ${jsonencode(container.shm_size_mib)} is not valid; use a whole number from 1 to 33554432"
      if container.shm_size_mib != null
      && !try(
        container.shm_size_mib % 1 == 0 && 1 <= container.shm_size_mib && container.shm_size_mib <= 33554432,
        false,
      )
    ],
    [
      for path, container in local.each_container :
      try(
        [
          for key, item in container.sysctls :
          "${path}.sysctls[${jsonencode(key)}] ${jsonencode(item)} is not valid; use a number, or one line of text"
          if item != null && !can(regex("^[\\t -~]+$", item))
        ],
        [],
      )
    ],
    [
      for path, container in local.each_container :
      try(
        [
          for name in keys(container.sysctls) :
          "${path}.sysctls name ${jsonencode(name)} is not valid; a container has its own only of net.*, fs.mqueue.*, kernel.msg*, kernel.sem and kernel.shm*, so set any other for the whole VM in a startup script"
          if !can(
            regex(
              "^(net\\.[\\w./-]+|fs\\.mqueue\\.\\w+|kernel\\.(msgmax|msgmnb|msgmni|sem|shmall|shmmax|shmmni|shm_rmid_forced))$",
              name,
            ),
          )
        ],
        [],
      )
    ],
    [
      for path, container in local.each_container :
      try(
        [
          for key, item in container.extra_hosts :
          "${path}.extra_hosts[${jsonencode(key)}] ${jsonencode(item)} is not valid; use an IP address, or \"host-gateway\" for the VM"
          if item != null
          && !can(
            regex(
              "^(?:(?:(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])\\.){3}(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])|(?:[0-9a-fA-F]{0,4}:){2,7}(?:[0-9a-fA-F]{0,4}|(?:(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])\\.){3}(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9]))|host-gateway)$",
              item,
            ),
          )
        ],
        [],
      )
    ],
    [
      for path, container in local.each_container :
      try(
        [
          for name in keys(container.extra_hosts) :
          "${path}.extra_hosts name ${jsonencode(name)} is not valid; use a host name, as in \"db.internal\""
          if !can(regex("^\\w[\\w.-]{0,252}$", name))
        ],
        [],
      )
    ],
    [
      for path, container in local.each_container :
      try(
        [
          for name in keys(container.labels) :
          "${path}.labels name ${jsonencode(name)} is not valid; use ASCII with no \"=\" or space, and leave \"container-vm\" to the agent"
          if !can(regex("^[!-<>-~]+$", name)) || name == "container-vm"
        ],
        [],
      )
    ],
    [
      for path, file in local.each_file :
      [
        for name in keys(file) :
        "${path} has an unknown field ${jsonencode(name)}; use content, content_base64, secret, mode, owner"
        if !contains(["content", "content_base64", "secret", "mode", "owner"], name)
      ]
    ],
    [
      for path, file in local.each_file :
      "${path} needs exactly one of content, content_base64, secret"
      if length([for choice in [file.content, file.content_base64, file.secret] : 1 if choice != null]) != 1
    ],
    [
      for path, file in local.each_file :
      "${path}.content is not valid; use text"
      if file.content != null && !can(tostring(file.content))
    ],
    [
      for path, file in local.each_file :
      "${path}.content_base64 is not valid; use padded base64 with no line breaks"
      if file.content_base64 != null
      && !can(regex("^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$", file.content_base64))
    ],
    [
      for path, file in local.each_file :
      "${path}.secret is not valid; use an object"
      if file.secret != null && !can(keys(file.secret))
    ],
    [
      for path, file in local.each_file :
      "${path}.mode ${jsonencode(file.mode)} is not valid; use octal digits as text, as in \"0640\""
      if file.mode != null && !can(regex("^[0-7]{3,4}$", file.mode))
    ],
    [
      for path, file in local.each_file :
      "${path}.owner ${jsonencode(file.owner)} is not valid; use numeric ids, as in \"1000\" or \"1000:1000\""
      if file.owner != null && !can(regex("^[0-9]{1,9}(:[0-9]{1,9})?$", file.owner))
    ],
    [
      for path, volume in local.each_volume :
      [
        for name in keys(volume) :
        "${path} has an unknown field ${jsonencode(name)}; use mount_path, read_only, propagation, host_path, memory, disk"
        if !contains(["mount_path", "read_only", "propagation", "host_path", "memory", "disk"], name)
      ]
    ],
    [
      for path, volume in local.each_volume :
      "${path} needs exactly one of host_path, memory, disk"
      if length([for choice in [volume.host_path, volume.memory, volume.disk] : 1 if choice != null]) != 1
    ],
    [for path, volume in local.each_volume : "${path}.mount_path is required" if volume.mount_path == null],
    [
      for path, volume in local.each_volume :
      "${path}.mount_path ${jsonencode(volume.mount_path)} is not valid; use an absolute path below \"/\", with no \":\", \".\" or \"..\" part"
      if volume.mount_path != null
      && !can(regex("^(/([^/.:\\n]|\\.[^/.:\\n]|\\.\\.[^/:\\n])[^/:\\n]*)+/?$", volume.mount_path))
    ],
    [
      for path, volume in local.each_volume :
      "${path}.read_only ${jsonencode(volume.read_only)} is not valid; use true or false"
      if volume.read_only != null && !can(tobool(volume.read_only))
    ],
    [
      for path, volume in local.each_volume :
      "${path}.propagation ${jsonencode(volume.propagation)} is not valid; use one of \"rprivate\", \"rslave\", \"rshared\", \"private\", \"slave\", \"shared\""
      if volume.propagation != null
      && !try(contains(["rprivate", "rslave", "rshared", "private", "slave", "shared"], volume.propagation), false)
    ],
    [
      for path, volume in local.each_volume :
      "${path}.host_path ${jsonencode(volume.host_path)} is not valid; use an absolute path with no \":\""
      if volume.host_path != null && !can(regex("^/[^:\\n]*$", volume.host_path))
    ],
    [
      for path, volume in local.each_volume :
      [
        for field in ["memory", "disk"] :
        "${path}.${field} is not valid; use an object"
        if volume[field] != null && !can(keys(volume[field]))
      ]
    ],
    [
      for path, memory in local.each_memory :
      [
        for name in keys(memory) :
        "${path} has an unknown field ${jsonencode(name)}; use name, size_mib"
        if !contains(["name", "size_mib"], name)
      ]
    ],
    [for path, memory in local.each_memory : "${path}.name is required" if memory.name == null],
    [
      for path, memory in local.each_memory :
      "${path}.name ${jsonencode(memory.name)} is not valid; use up to 63 letters, digits, \"_\", \".\" or \"-\", starting with a letter or digit"
      if memory.name != null && !can(regex("^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$", memory.name))
    ],
    [
      for path, memory in local.each_memory :
      "${path}.size_mib ${jsonencode(memory.size_mib)} is not valid; use a whole number from 1 to 33554432"
      if memory.size_mib != null
      && !try(memory.size_mib % 1 == 0 && 1 <= memory.size_mib && memory.size_mib <= 33554432, false)
    ],
    [
      for path, disk_mount in local.each_disk_mount :
      [
        for name in keys(disk_mount) :
        "${path} has an unknown field ${jsonencode(name)}; use device_name, partition, owner, mode"
        if !contains(["device_name", "partition", "owner", "mode"], name)
      ]
    ],
    [
      for path, disk_mount in local.each_disk_mount :
      "${path}.device_name is required"
      if disk_mount.device_name == null
    ],
    [
      for path, disk_mount in local.each_disk_mount :
      "${path}.device_name ${jsonencode(disk_mount.device_name)} is not valid; use the name that the disk is attached under: up to 63 letters, digits, \"_\", \".\" or \"-\""
      if disk_mount.device_name != null && !can(regex("^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$", disk_mount.device_name))
    ],
    [
      for path, disk_mount in local.each_disk_mount :
      "${path}.partition ${jsonencode(disk_mount.partition)} is not valid; use a whole number from 0 to 128"
      if disk_mount.partition != null
      && !try(disk_mount.partition % 1 == 0 && 0 <= disk_mount.partition && disk_mount.partition <= 128, false)
    ],
    [
      for path, disk_mount in local.each_disk_mount :
      "${path}.owner ${jsonencode(disk_mount.owner)} is not valid; use numeric ids, as in \"1000\" or \"1000:1000\""
      if disk_mount.owner != null && !can(regex("^[0-9]{1,9}(:[0-9]{1,9})?$", disk_mount.owner))
    ],
    [
      for path, disk_mount in local.each_disk_mount :
      "${path}.mode ${jsonencode(disk_mount.mode)} is not valid; use octal digits as text, as in \"0640\""
      if disk_mount.mode != null && !can(regex("^[0-7]{3,4}$", disk_mount.mode))
    ],
    [
      for path, health_check in local.each_health_check :
      [
        for name in keys(health_check) :
        "${path} has an unknown field ${jsonencode(name)}; use http, tcp, command, none, startup_seconds, timeout_seconds, interval_seconds, failure_threshold"
        if !contains(
          [
            "http", "tcp", "command", "none", "startup_seconds", "timeout_seconds", "interval_seconds",
            "failure_threshold",
          ],
          name,
        )
      ]
    ],
    [
      for path, health_check in local.each_health_check :
      "${path} needs exactly one of http, tcp, command, none"
      if length([
        for choice in [health_check.http, health_check.tcp, health_check.command, health_check.none] :
=======
  input_errors = {
    # What no row can say of an object: its alternatives, and what its lists must not repeat.
    objects = [
      [for path, main in local.each.main : [
        for taken in try([[for item in main.ports :
          "${try(tonumber(item.host_port), null)}/${try(coalesce(tostring(item.protocol)), "tcp")}${try(one(setsubtract([tostring(item.host_address)], ["0.0.0.0"])), null) == null ? "" : "@${try(one(setsubtract([tostring(item.host_address)], ["0.0.0.0"])), null)}"}"
        ]], []) :
        "${path}.ports repeats a host_port in <${jsonencode(taken)}>; give each its own"
        if try(length(taken) > length(distinct(taken)), false)
      ]],
      [for path, main in local.each.main : [for taken in try([[for item in main.sidecars : item.name]], []) :
        "${path}.sidecars repeats a name in <${jsonencode(taken)}>; give each its own"
        if try(length(taken) > length(distinct(taken)), false)
      ]],
      [for path, main in local.each.main : [for taken in try([[for item in main.before_deploy : item.name]], []) :
        "${path}.before_deploy repeats a name in <${jsonencode(taken)}>; give each its own"
        if try(length(taken) > length(distinct(taken)), false)
      ]],
      [for path, task in local.each.task : [for taken in try([[for item in task.volumes : item.mount_path]], []) :
        "${path}.volumes repeats a mount_path in <${jsonencode(taken)}>; give each its own"
        if try(length(taken) > length(distinct(taken)), false)
      ]],
      [for path, container in local.each_container : [
        for taken in try([[for item in container.volumes : item.mount_path]], []) :
        "${path}.volumes repeats a mount_path in <${jsonencode(taken)}>; give each its own"
        if try(length(taken) > length(distinct(taken)), false)
      ]],
      [for path, container in local.each_container : [
        for taken in try([[for item in container.devices : item.host_path]], []) :
        "${path}.devices repeats a host_path in <${jsonencode(taken)}>; give each its own"
        if try(length(taken) > length(distinct(taken)), false)
      ]],
      [for path, file in local.each.file : "${path} needs exactly one of content, content_base64, secret" if length([
        for choice in [file.content, file.content_base64, file.secret] :
>>>>>>> e2e5df4 (Check the modules' input from tables, and fail with a plain error)
        1
        if choice != null
      ]) != 1],
      [for path, volume in local.each.volume : "${path} needs exactly one of host_path, memory, disk" if length([
        for choice in [volume.host_path, volume.memory, volume.disk] :
        1
        if choice != null
      ]) != 1],
      [for path, health_check in local.each.health_check :
        "${path} needs exactly one of http, tcp, command, none"
        if length([for choice in [
          health_check.http,
          health_check.tcp,
          health_check.command,
          health_check.none,
        ] : 1 if choice != null]) != 1
      ],
      [for path, disk in local.each.disk : "${path} needs exactly one of size_gb, source" if length([for choice in [
        disk.size_gb,
        disk.source,
      ] : 1 if choice != null]) != 1],
    ]
    # Inputs that contradict each other.
    inputs = [
      var.redeploy == "replace" && var.boot_device_name != null
      ? "boot_device_name keeps the VM from being replaced, which redeploy asks for; remove one" : "",
      var.redeploy == "replace" && var.deletion_protection
      ? "deletion_protection keeps the VM from being replaced, which redeploy asks for; remove one" : "",
      var.redeploy == "replace" && var.overlap
      ? "overlap swaps containers on a running VM, which redeploy \"replace\" never does; remove one" : "",
    ]
    # What keeps two revisions from running side by side.
    overlap = [
      !var.overlap && tonumber(var.drain_seconds) != null
      ? "drain_seconds does nothing without overlap; turn that on, or remove this" : "",
      !var.overlap && one(setsubtract([tobool(var.overlap_shares_disks)], [false])) != null
      ? "overlap_shares_disks does nothing without overlap; turn that on, or remove this" : "",
      var.overlap && var.runtime == "konlet"
      ? "overlap is not something that konlet can do; remove it, or set runtime to \"agent\"" : "",
      var.overlap && length(local.each.port) == 0 && length(local.each.proxy) <= 0
      ? "overlap runs two revisions, which cannot share the VM's network; add container.ports or container.proxy" : "",
      var.overlap && !var.rollback
      ? "overlap keeps the old revision serving when a new one fails, which rollback = false forbids; remove one" : "",
      var.overlap && try(coalesce(tobool(var.container.wait_for_exit)), false)
      ? "overlap is for a service, and container.wait_for_exit for a job; remove one" : "",
      [for path, volume in local.each.volume :
        "${path} is a disk that two revisions would write to at once with overlap, which can corrupt its data; set read_only, or overlap_shares_disks if the app allows that"
        if var.overlap && !var.overlap_shares_disks
        ? (
          volume.disk != null && !try(coalesce(tobool(volume.read_only)), false)
          && !can(regex("^container\\.before", path))
        )
<<<<<<< HEAD
      ]
    ],
    [
      for path, network_interface in local.each_network_interface :
      [
        for field in ["network", "subnetwork", "subnetwork_project"] :
        "${path}.${field} ${jsonencode(network_interface[field])} is not valid; give a value, or leave it out"
        if network_interface[field] != null && !can(regex(".", network_interface[field]))
      ]
    ],
    [
      for path, network_interface in local.each_network_interface :
      [
        for field in ["external_ip", "external_ipv6"] :
        "${path}.${field} ${jsonencode(network_interface[field])} is not valid; use true or false"
        if network_interface[field] != null && !can(tobool(network_interface[field]))
      ]
    ],
    [
      for path, network_interface in local.each_network_interface :
      "${path}.network_tier ${jsonencode(network_interface.network_tier)} is not valid; use one of \"PREMIUM\", \"STANDARD\""
      if network_interface.network_tier != null
      && !try(contains(["PREMIUM", "STANDARD"], network_interface.network_tier), false)
    ],
    [
      for path, network_interface in local.each_network_interface :
      "${path}.nic_type ${jsonencode(network_interface.nic_type)} is not valid; use one of \"GVNIC\", \"VIRTIO_NET\""
      if network_interface.nic_type != null
      && !try(contains(["GVNIC", "VIRTIO_NET"], network_interface.nic_type), false)
    ],
    [
      for path, network_interface in local.each_network_interface :
      "${path}.stack_type ${jsonencode(network_interface.stack_type)} is not valid; use one of \"IPV4_ONLY\", \"IPV4_IPV6\""
      if network_interface.stack_type != null
      && !try(contains(["IPV4_ONLY", "IPV4_IPV6"], network_interface.stack_type), false)
    ],
    [
      for path, disk in local.each_disk :
      [
        for name in keys(disk) :
        "${path} has an unknown field ${jsonencode(name)}; use size_gb, disk_type, name, deletion_protection, labels, kms_key, source_snapshot, snapshot_schedule, source, read_only"
        if !contains(
          [
            "size_gb", "disk_type", "name", "deletion_protection", "labels", "kms_key", "source_snapshot",
            "snapshot_schedule", "source", "read_only",
          ],
          name,
        )
      ]
    ],
    [
      for path, disk in local.each_disk :
      "${path} needs exactly one of size_gb, source"
      if length([for choice in [disk.size_gb, disk.source] : 1 if choice != null]) != 1
    ],
    [
      for path, disk in local.each_disk :
      "${path}.size_gb ${jsonencode(disk.size_gb)} is not valid; use a whole number from 1 to 65536"
      if disk.size_gb != null && !try(disk.size_gb % 1 == 0 && 1 <= disk.size_gb && disk.size_gb <= 65536, false)
    ],
    [
      for path, disk in local.each_disk :
      [
        for field in ["disk_type", "source"] :
        "${path}.${field} ${jsonencode(disk[field])} is not valid; use text"
        if disk[field] != null && !can(tostring(disk[field]))
      ]
    ],
    [
      for path, disk in local.each_disk :
      "${path}.name ${jsonencode(disk.name)} is not valid; use up to 63 lower-case letters, digits or \"-\", starting with a letter and not ending in \"-\""
      if disk.name != null && !can(regex("^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$", disk.name))
    ],
    [
      for path, disk in local.each_disk :
      [
        for field in ["deletion_protection", "read_only"] :
        "${path}.${field} ${jsonencode(disk[field])} is not valid; use true or false"
        if disk[field] != null && !can(tobool(disk[field]))
      ]
    ],
    [
      for path, disk in local.each_disk :
      "${path}.labels is not valid; use a map of names to values"
      if disk.labels != null && !can(keys(disk.labels))
    ],
    [
      for path, disk in local.each_disk :
      try(
        [
          for key, item in disk.labels :
          "${path}.labels[${jsonencode(key)}] ${jsonencode(item)} is not valid; use text"
          if item != null && !can(tostring(item))
        ],
        [],
      )
    ],
    [
      for path, disk in local.each_disk :
      "${path}.kms_key ${jsonencode(disk.kms_key)} is not valid; use a key's id with no version, as in \"projects/PROJECT/locations/LOCATION/keyRings/RING/cryptoKeys/KEY\""
      if disk.kms_key != null
      && !can(regex("^projects/[^/]+/locations/[^/]+/keyRings/[^/]+/cryptoKeys/[^/]+$", disk.kms_key))
    ],
    [
      for path, disk in local.each_disk :
      "${path}.source_snapshot ${jsonencode(disk.source_snapshot)} is not valid; use its id, as in \"projects/PROJECT/global/snapshots/NAME\""
      if disk.source_snapshot != null && !can(regex("(^|/)global/snapshots/[^/]+$", disk.source_snapshot))
    ],
    [
      for path, disk in local.each_disk :
      "${path}.snapshot_schedule ${jsonencode(disk.snapshot_schedule)} is not valid; use the policy's name, not its id or link"
      if disk.snapshot_schedule != null && !can(regex("^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$", disk.snapshot_schedule))
    ],
    [
      for path, gpu in local.each_gpu :
      [
        for name in keys(gpu) :
        "${path} has an unknown field ${jsonencode(name)}; use type, count, driver_version"
        if !contains(["type", "count", "driver_version"], name)
      ]
    ],
    [
      for path, gpu in local.each_gpu :
      "${path}.type ${jsonencode(gpu.type)} is not valid; use a model, as in \"nvidia-tesla-t4\""
      if gpu.type != null && !can(regex("^nvidia-[a-z0-9-]+$", gpu.type))
    ],
    [
      for path, gpu in local.each_gpu :
      "${path}.count ${jsonencode(gpu.count)} is not valid; use a whole number from 1 to 16"
      if gpu.count != null && !try(gpu.count % 1 == 0 && 1 <= gpu.count && gpu.count <= 16, false)
    ],
    [
      for path, gpu in local.each_gpu :
      "${path}.driver_version ${jsonencode(gpu.driver_version)} is not valid; use \"default\", \"latest\", a branch such as \"R580\", or a version such as \"580.65.06\""
      if gpu.driver_version != null && !can(regex("^(default|latest|R\\d+|\\d+(\\.\\d+){1,2})$", gpu.driver_version))
    ],
    var.redeploy == "replace" && var.boot_device_name != null
    ? "boot_device_name keeps the VM from being replaced, which redeploy asks for; remove one"
    : "",
    var.redeploy == "replace" && var.deletion_protection
    ? "deletion_protection keeps the VM from being replaced, which redeploy asks for; remove one"
    : "",
    var.redeploy == "replace" && var.overlap
    ? "overlap swaps containers on a running VM, which redeploy \"replace\" never does; remove one"
    : "",
    !var.overlap && tonumber(var.drain_seconds) != null
    ? "drain_seconds does nothing without overlap; turn that on, or remove this"
    : "",
    !var.overlap && one(setsubtract([tobool(var.overlap_shares_disks)], [false])) != null
    ? "overlap_shares_disks does nothing without overlap; turn that on, or remove this"
    : "",
    var.overlap && var.runtime == "konlet"
    ? "overlap is not something that konlet can do; remove it, or set runtime to \"agent\""
    : "",
    var.overlap && length(local.each_port) == 0 && length(local.each_proxy) <= 0
    ? "overlap runs two revisions, which cannot share the VM's network; add container.ports or container.proxy"
    : "",
    var.overlap && !var.rollback
    ? "overlap keeps the old revision serving when a new one fails, which rollback = false forbids; remove one"
    : "",
    var.overlap && try(coalesce(tobool(var.container.wait_for_exit)), false)
    ? "overlap is for a service, and container.wait_for_exit for a job; remove one"
    : "",
    [
      for path, volume in local.each_volume :
      "${path} is a disk that two revisions would write to at once with overlap, which can corrupt its data; set read_only, or overlap_shares_disks if the app allows that"
      if var.overlap && !var.overlap_shares_disks
      ? (
        volume.disk != null
        && !try(coalesce(tobool(volume.read_only)), false)
        && !can(regex("^container\\.before", path))
      )
      : false
    ],
    var.runtime == "konlet" && can(regex("^(t2a|c4a|n4a|a4x)-", var.machine_type))
    ? "machine_type ${jsonencode(var.machine_type)} is Arm, where konlet never ran; set runtime to \"agent\""
    : "",
    var.reservation_affinity != null && var.specific_reservation != null
    ? "reservation_affinity and specific_reservation both say which reservation to use; remove one"
    : "",
    var.external_ipv6 && var.stack_type != "IPV4_IPV6"
    ? "external_ipv6 needs an IPv6 address; set stack_type to \"IPV4_IPV6\""
    : "",
    [
      for path, network_interface in local.each_network_interface :
      "${path}.external_ipv6 needs an IPv6 address; set stack_type to \"IPV4_IPV6\""
      if try(coalesce(tobool(network_interface.external_ipv6)), false) && network_interface.stack_type != "IPV4_IPV6"
    ],
    [
      for path, network_interface in local.each_network_interface :
      "${path} joins no network; give it a network or a subnetwork"
      if network_interface.network == null && network_interface.subnetwork == null
    ],
    length(local.each_secret) > 0 && var.service_account == null && length(var.scopes) == 0 && !var.no_service_account
    ? "container uses secrets, which the default account's narrow scopes cannot read; set service_account"
    : "",
    length(local.each_secret) > 0 && var.no_service_account
    ? "container uses secrets, which a VM with no account cannot read; set service_account in place of no_service_account"
    : "",
    var.no_service_account && (var.service_account != null || length(var.scopes) > 0)
    ? "no_service_account contradicts service_account and scopes; remove it, or them"
    : "",
    var.grant_secret_access && var.service_account == null
    ? "grant_secret_access has no account to grant to; set service_account"
    : "",
    (
=======
        : false
      ],
    ]
    # Settings that Google would refuse together, or that the container cannot run with.
    machine = [
      var.runtime == "konlet" && can(regex("^(t2a|c4a|n4a|a4x)-", var.machine_type))
      ? "machine_type <${jsonencode(var.machine_type)}> is Arm, where konlet never ran; set runtime to \"agent\"" : "",
      var.reservation_affinity != null && var.specific_reservation != null
      ? "reservation_affinity and specific_reservation both say which reservation to use; remove one" : "",
      var.external_ipv6 && var.stack_type != "IPV4_IPV6"
      ? "external_ipv6 needs an IPv6 address; set stack_type to \"IPV4_IPV6\"" : "",
      [for path, network_interface in local.each.network_interface :
        "${path}.external_ipv6 needs an IPv6 address; set stack_type to \"IPV4_IPV6\""
        if try(coalesce(tobool(network_interface.external_ipv6)), false) && network_interface.stack_type != "IPV4_IPV6"
      ],
      [for path, network_interface in local.each.network_interface :
        "${path} joins no network; give it a network or a subnetwork"
        if network_interface.network == null && network_interface.subnetwork == null
      ],
>>>>>>> e2e5df4 (Check the modules' input from tables, and fail with a plain error)
      (
        length(local.each.secret) > 0 && var.service_account == null && length(var.scopes) == 0
        && !var.no_service_account
      )
      ? "container uses secrets, which the default account's narrow scopes cannot read; set service_account" : "",
      length(local.each.secret) > 0 && var.no_service_account
      ? "container uses secrets, which a VM with no account cannot read; set service_account in place of no_service_account" : "",
      var.no_service_account && (var.service_account != null || length(var.scopes) > 0)
      ? "no_service_account contradicts service_account and scopes; remove it, or them" : "",
      var.grant_secret_access && var.service_account == null
      ? "grant_secret_access has no account to grant to; set service_account" : "",
      (
        (
          can(regex("(^|/)pd-standard$", var.boot_disk_type))
          ? !can(regex("(^|/)(f1|g1|custom|e2|n1|n2d?|t2[ad]|c2d?|a2|m[12])-[^/]+$", var.machine_type))
          : (
            can(regex("(^|/)pd-[a-z]+$", var.boot_disk_type))
            && (
              can(regex("-metal\\b", var.machine_type))
              || !can(regex(
                "(^|/)(f1|g1|custom|e2|n1|n2d?|t2[ad]|c2d?|a2|m[123]|c3d?|g2|h3|z3|a3-(high|mega|edge)gpu|ct[2-5][a-z]*)-[^/]+$",
                var.machine_type,
              ))
            )
          )
        )
        || (
          can(regex("(^|/)hyperdisk-", var.boot_disk_type))
          && can(regex("(^|/)(f1|g1|custom|e2|n1|n2d?|t2[ad]|c2d?|a2|g2)-[^/]+$", var.machine_type))
        )
      )
      ? "boot_disk_type <${jsonencode(var.boot_disk_type)}> does not work on <${jsonencode(var.machine_type)}>; use \"${can(regex("-metal\\b", var.machine_type)) || !can(regex("(^|/)(f1|g1|custom|e2|n1|n2d?|t2[ad]|c2d?|a2|m[123]|c3d?|g2|h3|z3|a3-(high|mega|edge)gpu|ct[2-5][a-z]*)-[^/]+$", var.machine_type)) ? "hyperdisk-balanced" : "pd-balanced"}\"" : "",
      [for path, disk in local.each.disk :
        "${path} is new and read-only, so it would stay blank; remove read_only, or use an existing disk"
        if disk.size_gb != null && try(coalesce(tobool(disk.read_only)), false)
      ],
      [for path, disk in local.each.disk :
        "${path} exists already, so it takes no labels, kms_key, source_snapshot or snapshot_schedule; set them where it is declared"
        if disk.source != null
        && (
          disk.labels != null || disk.kms_key != null || disk.source_snapshot != null || disk.snapshot_schedule != null
        )
      ],
      [for path, disk in local.each.disk :
        "${path} is a Persistent Disk, which <${jsonencode(var.machine_type)}> cannot attach; set disk_type to \"${can(regex("-metal\\b", var.machine_type)) || !can(regex("(^|/)(f1|g1|custom|e2|n1|n2d?|t2[ad]|c2d?|a2|m[123]|c3d?|g2|h3|z3|a3-(high|mega|edge)gpu|ct[2-5][a-z]*)-[^/]+$", var.machine_type)) ? "hyperdisk-balanced" : "pd-balanced"}\""
        if disk.size_gb != null
        && (
          can(regex("(^|/)pd-standard$", try(coalesce(tostring(disk.disk_type)), "pd-balanced")))
          ? !can(regex("(^|/)(f1|g1|custom|e2|n1|n2d?|t2[ad]|c2d?|a2|m[12])-[^/]+$", var.machine_type))
          : (
            can(regex("(^|/)pd-[a-z]+$", try(coalesce(tostring(disk.disk_type)), "pd-balanced")))
            && (
              can(regex("-metal\\b", var.machine_type))
              || !can(regex(
                "(^|/)(f1|g1|custom|e2|n1|n2d?|t2[ad]|c2d?|a2|m[123]|c3d?|g2|h3|z3|a3-(high|mega|edge)gpu|ct[2-5][a-z]*)-[^/]+$",
                var.machine_type,
              ))
            )
          )
        )
      ],
      [for path, disk_mount in local.each.disk_mount :
        "${path}.device_name <${jsonencode(disk_mount.device_name)}> is not attached; add it to disks${can(regex("^local-ssd-\\d+$", disk_mount.device_name)) ? ", or raise local_ssds" : ""}"
        if disk_mount.device_name != null
        && !try(contains(flatten([keys(var.disks), [for index in range(
          var.local_ssds,
        ) : "local-ssd-${index}"]]), disk_mount.device_name), false)
      ],
      [for path, volume in local.each.volume :
        "${path} is writable, but its disk is attached read-only; set read_only on the volume"
        if try(var.disks[volume.disk.device_name].read_only == true, false)
        && !try(coalesce(tobool(volume.read_only)), false)
      ],
      var.local_ssds > 0 && var.runtime == "konlet"
      ? "local_ssds is not something that konlet can do; remove it, or set runtime to \"agent\"" : "",
      var.local_ssds > 0 && can(regex("^(e2|t2[ad]|f1|g1)-", var.machine_type))
      ? "local_ssds cannot be attached to <${jsonencode(var.machine_type)}>; set machine_type to one such as \"n2-standard-2\"" : "",
      [for name in [for index in range(var.local_ssds) : "local-ssd-${index}"] :
        "disks name ${jsonencode(name)} is taken by one of local_ssds; use another"
        if try(contains(keys(var.disks), name), false)
      ],
      var.gpu != null && var.runtime == "konlet"
      ? "gpu is not something that konlet can do; remove it, or set runtime to \"agent\"" : "",
      var.gpu != null && var.no_service_account
      ? "gpu needs an account to download the driver with; remove no_service_account" : "",
      (
        var.gpu != null
        && (
          can(regex("^(t2a|c4a|n4a|a4x)-", var.machine_type))
          || (
            !can(regex("(^|/)(n1|custom)-[^/]+$", var.machine_type))
            && !can(regex("(^|/)([ag][2-9][a-z]?)-[^/]+$", var.machine_type))
          )
        )
      )
      ? "gpu does not work on <${jsonencode(var.machine_type)}>; set machine_type to an x86 one with GPUs, such as \"g2-standard-4\", or to an N1 and give gpu.type" : "",
      [for path, gpu in local.each.gpu :
        "gpu.type is needed on an N1 machine type, and with gpu.count; give a model, as in \"nvidia-tesla-t4\""
        if gpu.type == null && (can(regex("(^|/)(n1|custom)-[^/]+$", var.machine_type)) || gpu.count != null)
      ],
      var.confidential != null && can(regex("^(e2|n1|n2|t2[ad]|c2)-", var.machine_type))
      ? "confidential needs a series that has it, and <${jsonencode(var.machine_type)}> does not; set machine_type to one such as \"n2d-standard-2\" for SEV or \"c3-standard-4\" for TDX" : "",
      (
        var.on_host_maintenance == "MIGRATE"
        && (
          var.spot || var.gpu != null || can(regex("(^|/)([ag][2-9][a-z]?)-[^/]+$", var.machine_type))
          || can(regex("(^|/)(ct\\d|tpu|h4d)[^/]+$|-metal\\b", var.machine_type))
        )
      )
<<<<<<< HEAD
    ],
    [
      for path, container in local.each_container :
      try(
        [
          for name in keys(container.secrets) :
          "${path} has ${jsonencode(name)} in both env and secrets; remove one"
          if try(contains(keys(container.env), name), false)
        ],
        [],
      )
    ],
    [
      for path, task in local.each_task :
      "${path} has nothing to run; give it a command, args or both"
      if try(length(task.command) == 0, true) && try(length(task.args) == 0, true)
    ],
    [
      for path, proxy in local.each_proxy :
      [
=======
      ? "on_host_maintenance \"MIGRATE\" is not possible for Spot, GPUs, TPUs, H4D or bare metal; remove it" : "",
      var.on_host_maintenance == "TERMINATE" && can(regex("^e2-", var.machine_type)) && !var.spot
      ? "on_host_maintenance \"TERMINATE\" is not possible on E2; remove it, or use another machine_type" : "",
      var.integrity_monitoring && !var.vtpm
      ? "integrity_monitoring is on by default and needs vtpm; turn both off, or neither" : "",
      var.resolve_image_digests && var.image_lock_file != null
      ? "resolve_image_digests and image_lock_file both pin images; remove one" : "",
    ]
    # Rules that span several fields of a container.
    containers = [
      [for path, main in local.each.main :
        "${path}.wait_for_exit waits for an end that never comes with restart_policy \"Always\", the default; set that to \"Never\" or \"OnFailure\""
        if try(coalesce(tobool(main.wait_for_exit)), false)
        && try(coalesce(tostring(main.restart_policy)), "Always") == "Always"
      ],
      [for path, health_check in local.each.health_check :
        "${path}.command is empty; give a program and its arguments"
        if health_check.command != null && try(length(health_check.command) == 0, false)
      ],
      [for path, ulimit in local.each.ulimit :
        "${path}.soft <${jsonencode(ulimit.soft)}> is above the hard limit; lower it or raise that"
        if try(ulimit.hard != null && ulimit.hard != -1 && (ulimit.soft == -1 || ulimit.soft > ulimit.hard), false)
      ],
      [for path, secret in local.each.secret :
        "${path}.location is for a secret's id, and this is a full name; give the id, or put \"locations/LOCATION/\" in the name"
        if secret.location != null && can(regex("^projects/", secret.secret))
      ],
      [for path, container in merge(local.each_container, local.each.proxy) :
        "${path}.image <${jsonencode(container.image)}> is an image's id or a reserved name, which Docker cannot pull; use its name in a registry, with a tag or a digest"
        if can(regex("^(?:(?:sha256:)?[0-9a-f]{64}|scratch(?:[:@].*)?)$", container.image))
      ],
      [for path, container in merge(local.each_container, local.each.proxy) :
        "${path}.image has a name of more than 255 characters, which Docker refuses; use a shorter one"
        if can(regex("^(?:[^/:@]{248,}(?:[:@][^/]*)?$|[^.:@]{256}|[^/]*/[^:@]{256})", container.image))
      ],
      [for path, container in local.each_container :
        "${path}.env_file <${jsonencode(container.env_file)}> cannot be read; name a file that exists, saved as UTF-8 and with no NUL character"
        if container.env_file != null && !can(regex("^[^\\x00]*$", file(container.env_file)))
      ],
      [for path, container in local.each_container : try([
        for lines in [regexall(
          "([ \\t]*(?:(?:export[ \\t]+)?([A-Za-z0-9_.\\[\\]-]+(?::+[A-Za-z0-9_.\\[\\]-]+)*)[ \\t]*(?::|(?:=|:[ \\t])(?:[ \\t]*(?:'([^']*(?:\\\\'[^']*)*?)'|\"([^\"\\\\]*(?:\\\\[\\s\\S][^\"\\\\]*)*)\"|\\x60([^\\x60]*)\\x60|([^ \\t\\n\\xa0'\"\\x60‘’“”„][^ \\t\\n\\xa0]*(?:[ \\t]+[^ \\t\\n\\xa0#][^ \\t\\n\\xa0]*)*)))??)(?:[ \\t]+#[^\\n]*|[ \\t]*)|#[^\\n]*)?\\n|([^\\n]+)\\n)",
          "${replace(trimprefix(file(container.env_file), "\ufeff"), "/\\r\\n?/", "\n")}\n",
        )] :
        [for index, line in lines :
          "${path}.env_file: <${container.env_file}>:${length(split("\n", join("", slice(lines[*][0], 0, index))))}: the line is malformed; write NAME=value, with no space in the name, and close each quote"
          if line[6] != null
        ]
      ], [])],
      [for path, container in local.each_container : try([for name in keys(container.secrets) :
        "${path} has ${jsonencode(name)} in both env and secrets; remove one"
        if try(contains(keys(container.env), name), false)
      ], [])],
      [for path, container in local.each_container : [
        for name in try(distinct(compact(regexall(
          "([ \\t]*(?:(?:export[ \\t]+)?([A-Za-z0-9_.\\[\\]-]+(?::+[A-Za-z0-9_.\\[\\]-]+)*)[ \\t]*(?::|(?:=|:[ \\t])(?:[ \\t]*(?:'([^']*(?:\\\\'[^']*)*?)'|\"([^\"\\\\]*(?:\\\\[\\s\\S][^\"\\\\]*)*)\"|\\x60([^\\x60]*)\\x60|([^ \\t\\n\\xa0'\"\\x60‘’“”„][^ \\t\\n\\xa0]*(?:[ \\t]+[^ \\t\\n\\xa0#][^ \\t\\n\\xa0]*)*)))??)(?:[ \\t]+#[^\\n]*|[ \\t]*)|#[^\\n]*)?\\n|([^\\n]+)\\n)",
          "${replace(trimprefix(file(container.env_file), "\ufeff"), "/\\r\\n?/", "\n")}\n",
        )[*][1])), []) :
        "${path} has ${jsonencode(name)} in both env_file and secrets; remove one"
        if try(contains(keys(container.secrets), name), false) && !try(contains(keys(container.env), name), false)
      ]],
      [for path, task in local.each.task :
        "${path} has nothing to run; give it a command, args or both"
        if try(length(task.command) == 0, true) && try(length(task.args) == 0, true)
      ],
    ]
    # The proxy's certificates and ports.
    proxy = [
      [for path, proxy in local.each.proxy : [
>>>>>>> e2e5df4 (Check the modules' input from tables, and fail with a plain error)
        for name, value in {
          email               = proxy.email
          acme_directory      = proxy.acme_directory
          acme_ca_certificate = proxy.acme_ca_certificate
        } :
        "${path}.${name} is for certificates, and there are no domains to get them for; add domains, or remove it"
        if value != null && !try(length(proxy.domains) > 0, false)
      ]],
      [for path, port in local.each.port :
        "${path} takes TCP port 80 or 443, which the proxy listens on; remove it, or use another host_port"
        if length(local.each.proxy) > 0 && try(contains([80, 443], try(tonumber(port.host_port), null)), false)
        && try(coalesce(tostring(port.protocol)), "tcp") == "tcp"
      ],
    ]
    # The network that the main container, its sidecars and its tasks share.
    network = [
      [for path, main in local.each.main : [
        for member in flatten([[main], try([for sidecar in main.sidecars : sidecar], [])]) :
        try([for name in keys(member.sysctls) :
          "${path} sets the sysctl ${jsonencode(name)}, which needs a network of the containers' own; add ports, or set it for the whole VM in a startup script"
          if can(regex("^net\\.", name)) && !try(length(main.ports) > 0, false) && main.proxy == null
        ], [])
      ]],
      [for path, main in local.each.main : [
        for name, values in { for entry in flatten([
          for member in flatten([[main], try([for sidecar in main.sidecars : sidecar], [])]) :
          try([for name, value in member.sysctls : { name = name, value = tostring(value) } if value != null], [])
        ]) : entry.name => entry.value... } :
        "${path} and its sidecars share a network, but differ on ${jsonencode(name)} in sysctls; give it one value"
        if can(regex("^net\\.", name)) && length(distinct(values)) > 1
      ]],
      [for path, main in local.each.main : [
        for name, values in { for entry in flatten([
          for member in flatten([[main], try([for sidecar in main.sidecars : sidecar], [])]) :
          try([for name, value in member.extra_hosts : { name = name, value = tostring(value) } if value != null], [])
        ]) : entry.name => entry.value... } :
        "${path} and its sidecars share a network, but differ on ${jsonencode(name)} in extra_hosts; give it one value"
        if can(regex(".", name)) && length(distinct(values)) > 1
      ]],
      [for path, main in local.each.main : try([
        for port, addresses in { for port in main.ports :
          "${try(tonumber(port.host_port), null)}/${try(coalesce(tostring(port.protocol)), "tcp")}" => try(coalesce(
            tostring(port.host_address),
          ), "0.0.0.0")...
        } :
        "${path}.ports has <${port}> both on every address and on one; give each a host_address, or remove one"
        if contains(addresses, "0.0.0.0") && length(distinct(addresses)) > 1
      ], [])],
    ]
    # No two containers or tasks share a name.
    names = [
      [for path, sidecar in local.each.sidecar :
        "${path}.name is also the main container's; give each its own"
        if sidecar.name == try(coalesce(tostring(var.container.name)), "app")
      ],
      [for path, task in local.each.task : "${path}.name is also a container's; give each its own" if try(contains([
        for each in local.each_container :
        try(coalesce(tostring(each.name)), "app")
      ], try(tostring(task.name), null)), false)],
    ]
    # No volume or file takes another's place.
    mounts = [
      [for path, container in local.each_container_or_task : try([for name in keys(container.files) :
        "${path} has both a file and a volume at ${jsonencode(name)}; move one"
        if try(contains([for volume in container.volumes : volume.mount_path], name), false)
      ], [])],
      [
        for path, targets in { for path, container in local.each_container_or_task : path => flatten([
          try([for volume in container.volumes : volume.mount_path], []),
          try([for name, file in container.files : name if file != null], []),
        ]) } :
        [for target in targets :
          "${path} has two volumes or files at <${jsonencode(target)}>, one with a \"/\" at its end; move one"
          if try(contains(targets, "${target}/"), false)
        ]
      ],
      [for path, volume in local.each.volume :
        "${path}.propagation would leave the container's mounts on a disk, which could then not be unmounted; share a host path instead"
        if volume.disk != null && can(regex("shared$", volume.propagation))
      ],
      [for path, memory in local.each.memory :
        "${path} differs from another volume on <${jsonencode(memory.name)}>; give them the same settings"
        if length(distinct([for other in local.each.memory : jsonencode({
          for name, value in { name = try(tostring(other.name), null), sizeMib = try(tonumber(other.size_mib), null) } :
          name => value
<<<<<<< HEAD
          if !contains(["null", "[]", "{}"], nonsensitive(sensitive(jsonencode(value))))
        })
        if other.name == memory.name
      ])) > 1
    ],
    [
      for path, disk_mount in local.each_disk_mount :
      "${path} differs from another volume on ${jsonencode(disk_mount.device_name)}; give them the same settings"
      if length(distinct([
        for other in local.each_disk_mount :
        jsonencode({
=======
          if !contains(["null", "[]", "{}"], jsonencode(value))
        }) if other.name == memory.name])) > 1
      ],
      [for path, disk_mount in local.each.disk_mount :
        "${path} differs from another volume on <${jsonencode(disk_mount.device_name)}>; give them the same settings"
        if length(distinct([for other in local.each.disk_mount : jsonencode({
>>>>>>> f5c382b (Check the modules' input from tables, and fail with a plain error)
          for name, value in {
            deviceName = try(tostring(other.device_name), null)
            partition  = try(one(setsubtract([tonumber(other.partition)], [0])), null)
            owner      = try(tostring(other.owner), null)
            mode       = try(format("%04s", tostring(other.mode)), null)
          } :
          name => value
<<<<<<< HEAD
          if !contains(["null", "[]", "{}"], nonsensitive(sensitive(jsonencode(value))))
        })
        if other.device_name == disk_mount.device_name
      ])) > 1
    ],
    [
      for name, same in try(
        {
          for volume in [
            for path, volume in local.each_volume :
            {
              path   = path
              source = jsonencode([try(tostring(volume.host_path), null), try(tostring(volume.disk.device_name), null)])
              name = try(
                try(volume.memory != null, false)
                ? tostring(volume.memory.name)
                : (
                  try(volume.disk != null, false)
                  ? "disk-${volume.disk.device_name}${try(coalesce(tonumber(volume.disk.partition)), 0) == 0 ? "" : "-part${try(coalesce(tonumber(volume.disk.partition)), 0)}"}"
                  : "host-${substr(sha1(volume.host_path), 0, 8)}"
                ),
                "",
              )
            }
          ] :
          volume.name => volume...
        },
        {},
      ) :
      "${join(" and ", [for volume in same : volume.path])} are not one volume, but would share the name ${jsonencode(name)} on the VM; give one another memory name, device_name or host_path"
      if name != "" && length(distinct([for volume in same : volume.source])) > 1
    ],
    [
      for path, task in local.each_task :
      "${path}.name is also a container's; give each its own"
      if try(
        contains(
          [for each in local.each_container : try(coalesce(tostring(each.name)), "app")],
          try(tostring(task.name), null),
        ),
        false,
      )
    ],
    [
      for name in keys(var.metadata) :
      "metadata name ${jsonencode(name)} is written from container; remove it"
      if contains(
        [
          "container-vm-revision",
          "container-vm-declaration",
          "container-vm-sensitive",
          "container-vm-agent",
          "container-vm-agent-version",
          "gce-container-declaration",
          "container-vm-konlet",
        ],
        name,
      )
    ],
    (
      var.runtime != "konlet"
      && !can(regex("(?i)^true$", coalesce(lookup(var.metadata, "enable-guest-attributes", null), "TRUE")))
    )
    ? "metadata turns \"enable-guest-attributes\" off, but the agent reports through them; remove it"
    : "",
    (
      var.runtime != "konlet"
      && (
        lookup(var.metadata, "user-data-encoding", null) == null ? "" : lookup(var.metadata, "user-data-encoding", null)
      ) != ""
    )
    ? "metadata sets \"user-data-encoding\", but \"user-data\" is combined with the agent's; give it as plain text"
    : "",
    [
      for path, main in local.each_main :
=======
          if !contains(["null", "[]", "{}"], jsonencode(value))
        }) if other.device_name == disk_mount.device_name])) > 1
      ],
>>>>>>> f5c382b (Check the modules' input from tables, and fail with a plain error)
      [
        for volume_name, same in try({ for volume in [for path, volume in local.each.volume : {
          path   = path
          source = jsonencode([try(tostring(volume.host_path), null), try(tostring(volume.disk.device_name), null)])
          name = try(
            try(volume.memory != null, false)
            ? tostring(volume.memory.name)
            : (
              try(volume.disk != null, false)
              ? "disk-${volume.disk.device_name}${try(coalesce(tonumber(volume.disk.partition)), 0) == 0 ? "" : "-part${try(coalesce(tonumber(volume.disk.partition)), 0)}"}"
              : "host-${substr(sha1(volume.host_path), 0, 8)}"
            ),
            "",
          )
        }] : volume.name => volume... }, {}) :
        "<${join(" and ", [for volume in same : volume.path])}> are not one volume, but would share the name <${jsonencode(volume_name)}> on the VM; give one another memory name, device_name or host_path"
        if volume_name != "" && length(distinct([for volume in same : volume.source])) > 1
      ],
    ]
    # The metadata that the agent needs for itself.
    metadata = [
      [for name in keys(var.metadata) :
        "metadata name ${jsonencode(name)} is written from container; remove it"
        if contains([
          "container-vm-revision", "container-vm-declaration", "container-vm-sensitive", "container-vm-agent",
          "container-vm-agent-version", "gce-container-declaration", "container-vm-konlet",
        ], name)
      ],
      (
        var.runtime != "konlet"
        && !can(regex("(?i)^true$", coalesce(lookup(var.metadata, "enable-guest-attributes", null), "TRUE")))
      )
      ? "metadata turns \"enable-guest-attributes\" off, but the agent reports through them; remove it" : "",
      (
        var.runtime != "konlet"
        && (
          lookup(var.metadata, "user-data-encoding", null) == null
          ? ""
          : lookup(var.metadata, "user-data-encoding", null)
        ) != ""
      )
      ? "metadata sets \"user-data-encoding\", but \"user-data\" is combined with the agent's; give it as plain text" : "",
    ]
    # Konlet ignores what it does not know, so a container would run without what it asked for.
    konlet = [
      [for path, main in local.each.main : [
        for name in [
          "secrets", "files", "stop_signal", "init", "registry_credentials", "user", "extra_groups",
          "working_directory", "add_capabilities", "drop_capabilities", "no_new_privileges", "devices",
          "read_only_root_filesystem", "memory_limit_mib", "cpu_limit", "ulimits", "shm_size_mib", "sysctls",
          "extra_hosts", "labels", "logging", "wait_for_exit", "ports", "sidecars", "before_deploy", "proxy",
        ] :
        "${path}.${name} is not something that konlet can do; remove it, or set runtime to \"agent\""
        if var.runtime == "konlet" && main[name] != null
        && !contains(["null", "[]", "{}", "false"], jsonencode(main[name]))
      ]],
      [for path, volume in local.each.volume : [for name in ["propagation"] :
        "${path}.${name} is not something that konlet can do; remove it, or set runtime to \"agent\""
        if var.runtime == "konlet" && volume[name] != null && !contains(["null", "[]", "{}"], jsonencode(volume[name]))
      ]],
      [for path, memory in local.each.memory : [for name in ["size_mib"] :
        "${path}.${name} is not something that konlet can do; remove it, or set runtime to \"agent\""
        if var.runtime == "konlet" && memory[name] != null && !contains(["null", "[]", "{}"], jsonencode(memory[name]))
      ]],
      [for path, disk_mount in local.each.disk_mount : [for name in ["owner", "mode"] :
        "${path}.${name} is not something that konlet can do; remove it, or set runtime to \"agent\""
        if var.runtime == "konlet" && disk_mount[name] != null
        && !contains(["null", "[]", "{}"], jsonencode(disk_mount[name]))
      ]],
    ]
    # The lock file pins every tag.
    image_lock = [
      (
        var.image_lock_file != null
        && !try(
          jsondecode(trimprefix(file(var.image_lock_file), "\ufeff")).format == 1
          && alltrue([for digest in jsondecode(trimprefix(file(var.image_lock_file), "\ufeff")).images : can(regex(
            "^(?:sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128})$",
            digest,
          ))]),
          false,
        )
      )
      ? "image_lock_file <${jsonencode(var.image_lock_file)}> is not a lock file of format 1; write it with container-vm lock" : "",
      [for path, container in merge(local.each_container, local.each.proxy) :
        "${path}.image <${jsonencode(container.image)}> is not in <${var.image_lock_file}>; add it with: container-vm lock --file <${var.image_lock_file}> <${jsonencode(container.image)}>"
        if var.image_lock_file != null && container.image != null && !can(regex("@", container.image))
        && !try(contains(keys(local.locked_images), container.image), false)
      ],
    ]
  }

<<<<<<< HEAD
  metadata_bytes = merge(
    {
      for name, value in local.metadata_entries :
      name => floor(length(trimsuffix(trimsuffix(base64encode(value), "="), "=")) * 3 / 4)
      if value != null && name != "container-vm-agent"
    },
    var.runtime == "konlet" ? {} : { "container-vm-agent" = 73510 },
  )
=======
  metadata_bytes = merge({ for name, value in local.metadata_entries :
    name => floor(length(trimsuffix(trimsuffix(base64encode(value), "="), "=")) * 3 / 4)
    if value != null && name != "container-vm-agent"
  }, var.runtime == "konlet" ? {} : { "container-vm-agent" = 73280 })
>>>>>>> e2e5df4 (Check the modules' input from tables, and fail with a plain error)

  size_errors = {
    # Google would refuse these only in mid-apply, when a VM that is being replaced is already gone.
    size = [
      [for name, bytes in local.metadata_bytes :
        "metadata ${jsonencode(name)} would be ${bytes} bytes, and Google's limit is 262144; move large files and values into the image, a disk or Secret Manager"
        if bytes > 262144
      ],
      sum(concat([0], [for name, bytes in local.metadata_bytes :
        bytes + floor(length(trimsuffix(trimsuffix(base64encode(name), "="), "=")) * 3 / 4)
      ])) > 524288
      ? "all metadata together would be ${sum(concat([0], [for name, bytes in local.metadata_bytes : bytes + floor(length(trimsuffix(trimsuffix(base64encode(name), "="), "=")) * 3 / 4)]))} bytes, and Google's limit is 524288; move large files and values into the image, a disk or Secret Manager" : "",
    ]
  }

  planned_machine_type = try(google_compute_instance.this.machine_type, "")

  planned_disk_type = try(google_compute_instance.this.boot_disk[0].initialize_params[0].type, "")

  planned_vm_errors = {
    # Changes that the provider would begin by stopping the VM, and then fail at.
    changes = [
      (
        var.boot_disk_type == null
        && (
          (
            can(regex("(^|/)pd-standard$", local.planned_disk_type))
            ? !can(regex("(^|/)(f1|g1|custom|e2|n1|n2d?|t2[ad]|c2d?|a2|m[12])-[^/]+$", local.planned_machine_type))
            : (
              can(regex("(^|/)pd-[a-z]+$", local.planned_disk_type))
              && (
                can(regex("-metal\\b", local.planned_machine_type))
                || !can(regex(
                  "(^|/)(f1|g1|custom|e2|n1|n2d?|t2[ad]|c2d?|a2|m[123]|c3d?|g2|h3|z3|a3-(high|mega|edge)gpu|ct[2-5][a-z]*)-[^/]+$",
                  local.planned_machine_type,
                ))
              )
            )
          )
          || (
            can(regex("(^|/)hyperdisk-", local.planned_disk_type))
            && can(regex("(^|/)(f1|g1|custom|e2|n1|n2d?|t2[ad]|c2d?|a2|g2)-[^/]+$", local.planned_machine_type))
          )
        )
      )
<<<<<<< HEAD
    )
    ? "machine_type ${jsonencode(local.planned_machine_type)} cannot boot from the VM's ${local.planned_disk_type} disk, and the change would leave it stopped; keep the series, or set boot_disk_type to \"${can(regex("-metal\\b", local.planned_machine_type)) || !can(regex("(^|/)(f1|g1|custom|e2|n1|n2d?|t2[ad]|c2d?|a2|m[123]|c3d?|g2|h3|z3|a3-(high|mega|edge)gpu|ct[2-5][a-z]*)-[^/]+$", local.planned_machine_type)) ? "hyperdisk-balanced" : "pd-balanced"}\", which replaces the VM"
    : "",
    (
      !can(regex("(^|/)(n1|custom)-[^/]+$", local.planned_machine_type))
      && !can(regex("(^|/)([ag][2-9][a-z]?)-[^/]+$", local.planned_machine_type))
      && try(length(google_compute_instance.this.guest_accelerator) > 0, false)
    )
    ? "machine_type ${jsonencode(local.planned_machine_type)} cannot take the VM's GPUs, and the change would leave it stopped; keep the series, or replace the VM with terraform apply -replace"
    : "",
    (
      can(regex("^e2-", local.planned_machine_type))
      && try(google_compute_instance.this.scheduling[0].on_host_maintenance == "TERMINATE", false)
      && !try(google_compute_instance.this.scheduling[0].preemptible, true)
    )
    ? "machine_type ${jsonencode(local.planned_machine_type)} cannot keep the VM's maintenance policy, and the change would leave it stopped; set on_host_maintenance to \"MIGRATE\""
    : "",
  ]

  # Stops Terraform with each problem in its error, before anything is changed: no message converts to a bool.
  planned_vm_checked = [
    for problem in [for found in local.planned_vm_problems : nonsensitive(sensitive(join("\n", flatten([found]))))] :
    problem == "" ? true : tobool(replace(problem, "\"", "'"))
  ]
}

check "adopted_vm_may_stop" {
  assert {
    condition     = var.boot_device_name == null || var.allow_stopping_for_update != null
    error_message = "boot_device_name adopts a VM, which Terraform stops if its machine type, account, scopes, network or Shielded VM switches differ from these, as the defaults often do, and a stop changes an ephemeral IP; set allow_stopping_for_update to false to forbid that, or to true to accept it"
  }
}

check "ipv6_not_forwarded" {
  assert {
    condition = (
      var.stack_type != "IPV4_IPV6"
      && !contains([for nic in var.additional_network_interfaces : try(tostring(nic.stack_type), null)], "IPV4_IPV6")
      || !var.overlap && length(local.each_proxy) <= 0
    )
    error_message = "overlap and container.proxy take connections over IPv4 alone, so publish no IPv6 address for this VM's ports"
  }
}

check "ephemeral_address" {
  assert {
    condition     = local.ephemeral_address_warning == ""
    error_message = local.ephemeral_address_warning
  }
}

check "konlet_not_restarted" {
  assert {
    condition     = var.runtime != "konlet" || var.redeploy == "replace" || var.wait_for_deploy
    error_message = "without wait_for_deploy nothing restarts konlet, so a change takes effect only at the VM's next boot"
  }
}

check "exit_not_awaited" {
  assert {
    condition     = !try(coalesce(tobool(var.container.wait_for_exit)), false) || var.wait_for_deploy
    error_message = "without wait_for_deploy apply does not wait for the job, despite container.wait_for_exit; turn it on, or remove that"
  }
}

check "host_paths_erased" {
  assert {
    condition     = local.host_paths_erased_warning == ""
    error_message = local.host_paths_erased_warning
  }
}

check "shared_mounts_overlap" {
  assert {
    condition     = local.shared_mounts_overlap_warning == ""
    error_message = local.shared_mounts_overlap_warning
  }
}

check "host_paths_overlap" {
  assert {
    condition     = local.host_paths_overlap_warning == ""
    error_message = local.host_paths_overlap_warning
  }
}

check "wait_too_short" {
  assert {
    condition = !(
      var.wait_for_deploy && var.wait_timeout_seconds != null
      ? local.start_seconds > coalesce(var.wait_timeout_seconds, 0)
      : false
    )
    error_message = "wait_timeout_seconds ${coalesce(var.wait_timeout_seconds, 0)} ends before the ${local.start_seconds} s that the container has to run its tasks, start and settle, so a good deploy may fail the apply; raise it, or remove it"
  }
}

check "ipv6_firewall_closed" {
  assert {
    condition = (
      var.stack_type != "IPV4_IPV6"
      && !contains([for nic in var.additional_network_interfaces : try(tostring(nic.stack_type), null)], "IPV4_IPV6")
      || var.runtime != "konlet"
    )
    error_message = "konlet leaves the host's firewall closed for IPv6; open it with ip6tables in a startup-script, or use the agent"
  }
}

check "dollars_in_env_file" {
  assert {
    condition     = local.dollars_in_env_file_warning == ""
    error_message = local.dollars_in_env_file_warning
  }
}

check "secrets_in_env_file" {
  assert {
    condition     = local.secrets_in_env_file_warning == ""
    error_message = local.secrets_in_env_file_warning
  }
}

check "passwords_in_env_file" {
  assert {
    condition     = local.passwords_in_env_file_warning == ""
    error_message = local.passwords_in_env_file_warning
  }
}

check "passwords_in_env" {
  assert {
    condition     = local.passwords_in_env_warning == ""
    error_message = local.passwords_in_env_warning
  }
}

check "unsplit_commands" {
  assert {
    condition     = local.unsplit_commands_warning == ""
    error_message = local.unsplit_commands_warning
  }
}

check "konlet" {
  assert {
    condition     = var.runtime != "konlet"
    error_message = "Google deprecated konlet on 2025-07-21, shut it down for new and updated VMs on 2026-07-31 (some projects still get it), and ends support on 2027-07-31; move to the agent runtime, as docs/migrating-from-konlet.md describes"
  }
}

check "moving_tags" {
  assert {
    condition     = local.moving_tags_warning == ""
    error_message = local.moving_tags_warning
=======
      ? "machine_type <${jsonencode(local.planned_machine_type)}> cannot boot from the VM's <${local.planned_disk_type}> disk, and the change would leave it stopped; keep the series, or set boot_disk_type to \"${can(regex("-metal\\b", local.planned_machine_type)) || !can(regex("(^|/)(f1|g1|custom|e2|n1|n2d?|t2[ad]|c2d?|a2|m[123]|c3d?|g2|h3|z3|a3-(high|mega|edge)gpu|ct[2-5][a-z]*)-[^/]+$", local.planned_machine_type)) ? "hyperdisk-balanced" : "pd-balanced"}\", which replaces the VM" : "",
      (
        (
          !can(regex("(^|/)(n1|custom)-[^/]+$", local.planned_machine_type))
          && !can(regex("(^|/)([ag][2-9][a-z]?)-[^/]+$", local.planned_machine_type))
        )
        && try(length(google_compute_instance.this.guest_accelerator) > 0, false)
      )
      ? "machine_type <${jsonencode(local.planned_machine_type)}> cannot take the VM's GPUs, and the change would leave it stopped; keep the series, or replace the VM with terraform apply -replace" : "",
      (
        can(regex("^e2-", local.planned_machine_type))
        && try(google_compute_instance.this.scheduling[0].on_host_maintenance == "TERMINATE", false)
        && !try(google_compute_instance.this.scheduling[0].preemptible, true)
      )
      ? "machine_type <${jsonencode(local.planned_machine_type)}> cannot keep the VM's maintenance policy, and the change would leave it stopped; set on_host_maintenance to \"MIGRATE\"" : "",
    ]
>>>>>>> e2e5df4 (Check the modules' input from tables, and fail with a plain error)
  }
}
