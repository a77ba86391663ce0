# Generated from the constructs by `npm run generate`. Do not edit.

# Each verdict holds back what reads it, so a mistake stops Terraform before any VM is changed.
module "input_verdict" {
  source = "./verdict"
  subject = try(
    "\"${var.name}\"",
    issensitive(var.container.image) ? "container" : "image \"${var.container.image}\"",
    "container",
  )
  findings = {
    errors = [for rules in merge(local.field_errors, local.input_errors) :
      rules
      if var.runtime != "konlet" || var.health_check != null || var.health_port != null || var.drain_seconds != null
    ]
  }
}

module "size_verdict" {
  source = "./verdict"
  subject = try(
    "\"${var.name}\"",
    issensitive(var.container.image) ? "container" : "image \"${var.container.image}\"",
    "container",
  )
  findings = { errors = local.size_errors, warnings = [local.warnings] }
}

locals {
  each_container = merge(local.each.main, local.each.sidecar)

  given_mounts = try([for item in var.container.volumeMounts : item], [])

  given_volumes = try([for item in var.volumes : item], [])

  each_container_or_task = merge(local.each_container, merge([for main in local.each.main : {
    for path, task in local.each.task :
    path => merge(task, { files = main.files })
  }]...))

<<<<<<< HEAD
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
    local.converted != null && !can(keys(local.converted)) ? "container is not valid; use an object" : "",
    [
      for name in keys(var.metadata) :
      "metadata name ${jsonencode(name)} is not valid; use up to 128 letters, digits, \"_\" or \"-\""
      if !can(regex("^[\\w-]{1,128}$", name))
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
      for path, registry_credentials in local.each_registry_credentials :
      [
        for name in keys(registry_credentials) :
        "${path} has an unknown field ${jsonencode(name)}; use username, password"
        if !contains(["username", "password"], name)
      ]
    ],
    [
      for path, registry_credentials in local.each_registry_credentials :
      [for field in ["username", "password"] : "${path}.${field} is required" if registry_credentials[field] == null]
    ],
    [
      for path, registry_credentials in local.each_registry_credentials :
      "${path}.username ${jsonencode(registry_credentials.username)} is not valid; use text"
      if registry_credentials.username != null && !can(tostring(registry_credentials.username))
    ],
    [
      for path, registry_credentials in local.each_registry_credentials :
      "${path}.password is not valid; use an object"
      if registry_credentials.password != null && !can(keys(registry_credentials.password))
    ],
    [
      for path, secret in local.each_secret :
      [
        for name in keys(secret) :
        "${path} has an unknown field ${jsonencode(name)}; use secret, version, project, location"
        if !contains(["secret", "version", "project", "location"], name)
      ]
    ],
    [for path, secret in local.each_secret : "${path}.secret is required" if secret.secret == null],
    [
      for path, secret in local.each_secret :
      "${path}.secret is not valid; use the id of a secret in Secret Manager, or \"projects/PROJECT/[locations/LOCATION/]secrets/ID\", and give its version apart"
      if secret.secret != null
      && !can(regex("^(projects/[a-z0-9:.-]+/(locations/[a-z0-9-]+/)?secrets/)?[A-Za-z0-9_-]{1,255}$", secret.secret))
    ],
    [
      for path, secret in local.each_secret :
      "${path}.version ${jsonencode(secret.version)} is not valid; use a version number, an alias or \"latest\""
      if secret.version != null && !can(regex("^[A-Za-z0-9_-]{1,63}$", secret.version))
    ],
    [
      for path, secret in local.each_secret :
      "${path}.project ${jsonencode(secret.project)} is not valid; use a project's id or number"
      if secret.project != null && !can(regex("^[a-z0-9:.-]+$", secret.project))
    ],
    [
      for path, secret in local.each_secret :
      "${path}.location ${jsonencode(secret.location)} is not valid; use a region, as in \"europe-west3\", or leave it out for a global secret"
      if secret.location != null && !can(regex("^([a-z]{2}|[a-z]+-[a-z0-9-]*[0-9])$", secret.location))
    ],
    [
      for path, device in local.each_device :
      [
        for name in keys(device) :
        "${path} has an unknown field ${jsonencode(name)}; use host_path, container_path, permissions"
        if !contains(["host_path", "container_path", "permissions"], name)
      ]
    ],
    [for path, device in local.each_device : "${path}.host_path is required" if device.host_path == null],
    [
      for path, device in local.each_device :
      [
        for field in ["host_path", "container_path"] :
        "${path}.${field} ${jsonencode(device[field])} is not valid; use an absolute path with no \":\""
        if device[field] != null && !can(regex("^/[^:\\n]*$", device[field]))
      ]
    ],
    [
      for path, device in local.each_device :
      "${path}.permissions ${jsonencode(device.permissions)} is not valid; use one of \"r\", \"w\", \"m\", \"rw\", \"rm\", \"wm\", \"rwm\""
      if device.permissions != null
      && !try(contains(["r", "w", "m", "rw", "rm", "wm", "rwm"], device.permissions), false)
    ],
    [
      for path, ulimit in local.each_ulimit :
      [
        for name in keys(ulimit) :
        "${path} has an unknown field ${jsonencode(name)}; use soft, hard"
        if !contains(["soft", "hard"], name)
      ]
    ],
    [for path, ulimit in local.each_ulimit : "${path}.soft is required" if ulimit.soft == null],
    [
      for path, ulimit in local.each_ulimit :
      [
        for field in ["soft", "hard"] :
        "${path}.${field} ${jsonencode(ulimit[field])} is not valid; use a whole number from -1 to 9007199254740991"
        if ulimit[field] != null
        && !try(ulimit[field] % 1 == 0 && -1 <= ulimit[field] && ulimit[field] <= 9007199254740991, false)
      ]
    ],
    [
      for path, logging in local.each_logging :
      [
        for name in keys(logging) :
        "${path} has an unknown field ${jsonencode(name)}; use driver, max_size_mib, max_files, options"
        if !contains(["driver", "max_size_mib", "max_files", "options"], name)
      ]
    ],
    [
      for path, logging in local.each_logging :
      "${path}.driver ${jsonencode(logging.driver)} is not valid; use a Docker log driver"
      if logging.driver != null && !can(regex("^[a-z0-9][\\w./:-]*$", logging.driver))
    ],
    [
      for path, logging in local.each_logging :
      "${path}.max_size_mib ${jsonencode(logging.max_size_mib)} is not valid; use a whole number from 1 to 102400"
      if logging.max_size_mib != null
      && !try(logging.max_size_mib % 1 == 0 && 1 <= logging.max_size_mib && logging.max_size_mib <= 102400, false)
    ],
    [
      for path, logging in local.each_logging :
      "${path}.max_files ${jsonencode(logging.max_files)} is not valid; use a whole number from 1 to 1000"
      if logging.max_files != null
      && !try(logging.max_files % 1 == 0 && 1 <= logging.max_files && logging.max_files <= 1000, false)
    ],
    [
      for path, logging in local.each_logging :
      "${path}.options is not valid; use a map of names to values"
      if logging.options != null && !can(keys(logging.options))
    ],
    [
      for path, logging in local.each_logging :
      try(
        [
          for key, item in logging.options :
          "${path}.options[${jsonencode(key)}] is not valid; use text"
          if item != null && !can(tostring(item))
        ],
        [],
      )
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
    ]
    # What konlet would have refused.
    konlet_format = [
      compact(flatten([
        can(regex("^(null|\\{)", jsonencode(try(var.container, null))))
        ? ""
        : "container must be an object with name, image, command, args, env, volumeMounts, securityContext, stdin, tty",
        can(regex("^[^[{]", jsonencode(try(var.container.name, null)))) ? "" : "container.name must be text",
        can(regex("^[^[{]", jsonencode(try(var.container.image, null)))) ? "" : "container.image must be text",
        can(regex("^(null|\\[)", jsonencode(try(var.container.command, null))))
        ? ""
        : "container.command must be a list",
        [for index, item in try([for item in var.container.command : item], []) : [
          can(regex("^[^[{]", jsonencode(try(item, null)))) ? "" : "container.command[${index}] must be text",
        ]],
        can(regex("^(null|\\[)", jsonencode(try(var.container.args, null)))) ? "" : "container.args must be a list",
        [for index, item in try([for item in var.container.args : item], []) : [
          can(regex("^[^[{]", jsonencode(try(item, null)))) ? "" : "container.args[${index}] must be text",
        ]],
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
      [for item in local.given_mounts :
        "volume <${jsonencode(try(item.name, null))}> is not declared; add it to volumes"
        if !contains([for other in local.given_volumes :
          jsonencode(try(other.name, null))
        ], jsonencode(try(item.name, null)))
      ],
      [for item in local.given_volumes :
        "volume <${jsonencode(try(item.name, null))}> is not mounted; add it to container.volumeMounts, or remove it"
        if !contains([for other in local.given_mounts :
          jsonencode(try(other.name, null))
        ], jsonencode(try(item.name, null)))
      ],
      [for item in local.given_volumes :
        "volume <${jsonencode(try(item.name, null))}> needs exactly one of hostPath, emptyDir, gcePersistentDisk"
        if length([for kind in [
          "hostPath", "emptyDir", "gcePersistentDisk",
        ] : kind if try(item[kind], null) != null]) != 1
      ],
      [for item in local.given_volumes :
        "volume <${jsonencode(try(item.name, null))}> needs emptyDir.medium = \"Memory\""
        if try(item.emptyDir, null) != null && try(item.emptyDir.medium, null) != "Memory"
      ],
      [for item in local.given_volumes :
        "volume <${jsonencode(try(item.name, null))}> has an fsType other than ext4, which is the only one supported"
        if !contains(["null", "\"\"", "\"ext4\""], jsonencode(try(item.gcePersistentDisk.fsType, null)))
      ],
      try(
        length([
          for volume in distinct([for item in local.given_volumes : { name = try(item.name, null) } if try(
            item.emptyDir,
            null,
          ) != null]) :
          try([for name in [volume.name, join("-", regexall("[a-z0-9]+", lower(
            volume.name,
          )))] : name if can(regex("^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$", name))][0], "memory")
        ]) > length(distinct([
          for volume in distinct([for item in local.given_volumes : { name = try(item.name, null) } if try(
            item.emptyDir,
            null,
          ) != null]) :
          try([for name in [volume.name, join("-", regexall("[a-z0-9]+", lower(
            volume.name,
          )))] : name if can(regex("^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$", name))][0], "memory")
        ])),
        false,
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
      ? "two emptyDir volumes have names that differ only in symbols; rename one" : "",
      var.runtime == "konlet" && var.health_port != null
      ? "health_port is not something that konlet can do; remove it, or set runtime to \"agent\"" : "",
      var.runtime == "konlet" && var.drain_seconds != null
      ? "drain_seconds is not something that konlet can do; remove it, or set runtime to \"agent\"" : "",
      var.drain_seconds != null && var.health_port == null
      ? "drain_seconds does nothing without health_port; set that, or remove this" : "",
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
        if sidecar.name == try(coalesce(tostring(local.checked_container.name)), "app")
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
  ]

  # Stops Terraform with each problem in its error, before anything is changed: no message converts to a bool.
  input_checked = (
    var.runtime != "konlet" || var.health_check != null
    ? [
      for problem in [for found in local.input_problems : nonsensitive(sensitive(join("\n", flatten([found]))))] :
      problem == "" ? true : tobool(replace(problem, "\"", "'"))
=======
          if !contains(["null", "[]", "{}"], jsonencode(value))
        }) if other.device_name == disk_mount.device_name])) > 1
      ],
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
>>>>>>> f5c382b (Check the modules' input from tables, and fail with a plain error)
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
<<<<<<< HEAD
      ]),
    ) > 524288
    ? "all metadata together would be ${sum(concat([0], [for name, bytes in local.metadata_bytes : bytes + floor(length(trimsuffix(trimsuffix(base64encode(name), "="), "=")) * 3 / 4)]))} bytes, and Google's limit is 524288; move large files and values into the image, a disk or Secret Manager"
    : "",
  ]

  # Stops Terraform with each problem in its error, before anything is changed: no message converts to a bool.
  size_checked = [
    for problem in [for found in local.size_problems : nonsensitive(sensitive(join("\n", flatten([found]))))] :
    problem == "" ? true : tobool(replace(problem, "\"", "'"))
  ]
}

check "left_behind" {
  assert {
    condition     = local.left_behind_warning == ""
    error_message = local.left_behind_warning
  }
}

check "shutdown_too_long" {
  assert {
    condition     = local.member_stop_seconds <= 120
    error_message = "drain_seconds and the containers' stop_grace_period_seconds add up to ${local.member_stop_seconds} s, and Google gives this VM 120 s to shut down, so the longest get less; lower them"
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
=======
      ])) > 524288
      ? "all metadata together would be ${sum(concat([0], [for name, bytes in local.metadata_bytes : bytes + floor(length(trimsuffix(trimsuffix(base64encode(name), "="), "=")) * 3 / 4)]))} bytes, and Google's limit is 524288; move large files and values into the image, a disk or Secret Manager" : "",
    ]
>>>>>>> e2e5df4 (Check the modules' input from tables, and fail with a plain error)
  }
}
