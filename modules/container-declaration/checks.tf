# Generated from the constructs by `npm run generate`. Do not edit.

<<<<<<< HEAD
locals {
  each_main = {
    for path, given in { container = var.container } :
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
        restart_policy            = null
        wait_for_exit             = null
        redeploy_token            = null
        ports                     = null
        sidecars                  = null
        before_deploy             = null
        proxy                     = null
      },
      given,
    )
    if can(keys(given))
  }

  each_port = {
    for path, given in merge([
      for path, items in { for path, main in local.each_main : "${path}.ports" => main.ports } :
      { for key, item in items : "${path}[${key}]" => item }
      if can([for item in items : 0])
    ]...) :
    path => merge({ host_port = null, container_port = null, protocol = null, host_address = null }, given)
    if can(keys(given))
  }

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
=======
# Each verdict holds back what reads it, so a mistake stops Terraform before any VM is changed.
module "input_verdict" {
  source = "./verdict"
  subject = try(
    "\"${var.name}\"",
    issensitive(var.container.image) ? "container" : "image \"${var.container.image}\"",
    "container",
>>>>>>> e2e5df4 (Check the modules' input from tables, and fail with a plain error)
  )
  findings = { errors = merge(local.field_errors, local.input_errors) }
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

  each_container_or_task = merge(local.each_container, merge([for main in local.each.main : {
    for path, task in local.each.task :
    path => merge(task, { files = main.files })
  }]...))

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
        1
        if choice != null
<<<<<<< HEAD
      ]) != 1
    ],
    [
      for path, health_check in local.each_health_check :
      [
        for field in ["http", "tcp"] :
        "${path}.${field} is not valid; use an object"
        if health_check[field] != null && !can(keys(health_check[field]))
      ]
    ],
    [
      for path, health_check in local.each_health_check :
      "${path}.command is not valid; use a list, in square brackets"
      if health_check.command != null
      && (!can([for item in health_check.command : 0]) || can(keys(health_check.command)))
    ],
    [
      for path, health_check in local.each_health_check :
      try(
        [
          for key, item in health_check.command :
          "${path}.command[${key}] is not valid; use text with no NUL character"
          if item == null || !can(regex("^[^\\x00]*$", item))
        ],
        [],
      )
    ],
    [
      for path, health_check in local.each_health_check :
      "${path}.none ${jsonencode(health_check.none)} is not valid; use true, or leave it out"
      if health_check.none != null && !can(regex("^true$", health_check.none))
    ],
    [
      for path, health_check in local.each_health_check :
      [
        for field in ["startup_seconds", "interval_seconds"] :
        "${path}.${field} ${jsonencode(health_check[field])} is not valid; use a whole number from 1 to 3600"
        if health_check[field] != null
        && !try(health_check[field] % 1 == 0 && 1 <= health_check[field] && health_check[field] <= 3600, false)
      ]
    ],
    [
      for path, health_check in local.each_health_check :
      "${path}.timeout_seconds ${jsonencode(health_check.timeout_seconds)} is not valid; use a whole number from 1 to 300"
      if health_check.timeout_seconds != null
      && !try(
        health_check.timeout_seconds % 1 == 0
        && 1 <= health_check.timeout_seconds && health_check.timeout_seconds <= 300,
        false,
      )
    ],
    [
      for path, health_check in local.each_health_check :
      "${path}.failure_threshold ${jsonencode(health_check.failure_threshold)} is not valid; use a whole number from 1 to 100"
      if health_check.failure_threshold != null
      && !try(
        health_check.failure_threshold % 1 == 0
        && 1 <= health_check.failure_threshold && health_check.failure_threshold <= 100,
        false,
      )
    ],
    [
      for path, http_probe in local.each_http_probe :
      [
        for name in keys(http_probe) :
        "${path} has an unknown field ${jsonencode(name)}; use port, path, headers, https"
        if !contains(["port", "path", "headers", "https"], name)
      ]
    ],
    [for path, http_probe in local.each_http_probe : "${path}.port is required" if http_probe.port == null],
    [
      for path, http_probe in local.each_http_probe :
      "${path}.port ${jsonencode(http_probe.port)} is not valid; use a whole number from 1 to 65535"
      if http_probe.port != null
      && !try(http_probe.port % 1 == 0 && 1 <= http_probe.port && http_probe.port <= 65535, false)
    ],
    [
      for path, http_probe in local.each_http_probe :
      "${path}.path ${jsonencode(http_probe.path)} is not valid; start it with \"/\", and percent-encode spaces and other characters"
      if http_probe.path != null && !can(regex("^/[!-~]*$", http_probe.path))
    ],
    [
      for path, http_probe in local.each_http_probe :
      "${path}.headers is not valid; use a map of names to values"
      if http_probe.headers != null && !can(keys(http_probe.headers))
    ],
    [
      for path, http_probe in local.each_http_probe :
      try(
        [
          for key, item in http_probe.headers :
          "${path}.headers[${jsonencode(key)}] is not valid; use one line of ASCII"
          if item != null && !can(regex("^[\\t -~]*$", item))
        ],
        [],
      )
    ],
    [
      for path, http_probe in local.each_http_probe :
      try(
        [
          for name in keys(http_probe.headers) :
          "${path}.headers name ${jsonencode(name)} is not valid; use a header's name with no \":\", as in \"Host\""
          if !can(regex("^[\\w!#$%&'*+.^`|~-]+$", name))
        ],
        [],
      )
    ],
    [
      for path, http_probe in local.each_http_probe :
      "${path}.https ${jsonencode(http_probe.https)} is not valid; use true or false"
      if http_probe.https != null && !can(tobool(http_probe.https))
    ],
    [
      for path, tcp_probe in local.each_tcp_probe :
      [
        for name in keys(tcp_probe) :
        "${path} has an unknown field ${jsonencode(name)}; use port"
        if !contains(["port"], name)
      ]
    ],
    [for path, tcp_probe in local.each_tcp_probe : "${path}.port is required" if tcp_probe.port == null],
    [
      for path, tcp_probe in local.each_tcp_probe :
      "${path}.port ${jsonencode(tcp_probe.port)} is not valid; use a whole number from 1 to 65535"
      if tcp_probe.port != null
      && !try(tcp_probe.port % 1 == 0 && 1 <= tcp_probe.port && tcp_probe.port <= 65535, false)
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
    var.runtime == "konlet" && var.health_port != null
    ? "health_port is not something that konlet can do; remove it, or set runtime to \"agent\""
    : "",
    !var.overlap && var.health_port == null && tonumber(var.drain_seconds) != null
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
    [
      for path, main in local.each_main :
      "${path}.wait_for_exit waits for an end that never comes with restart_policy \"Always\", the default; set that to \"Never\" or \"OnFailure\""
      if try(coalesce(tobool(main.wait_for_exit)), false)
      && try(coalesce(tostring(main.restart_policy)), "Always") == "Always"
    ],
    [
      for path, health_check in local.each_health_check :
      "${path}.command is empty; give a program and its arguments"
      if health_check.command != null && try(length(health_check.command) == 0, false)
    ],
    [
      for path, ulimit in local.each_ulimit :
      "${path}.soft ${jsonencode(ulimit.soft)} is above the hard limit; lower it or raise that"
      if try(ulimit.hard != null && ulimit.hard != -1 && (ulimit.soft == -1 || ulimit.soft > ulimit.hard), false)
    ],
    [
      for path, secret in local.each_secret :
      "${path}.location is for a secret's id, and this is a full name; give the id, or put \"locations/LOCATION/\" in the name"
      if secret.location != null && can(regex("^projects/", secret.secret))
    ],
    [
      for path, container in merge(local.each_container, local.each_proxy) :
      "${path}.image ${jsonencode(container.image)} is an image's id or a reserved name, which Docker cannot pull; use its name in a registry, with a tag or a digest"
      if can(regex("^(?:(?:sha256:)?[0-9a-f]{64}|scratch(?:[:@].*)?)$", container.image))
    ],
    [
      for path, container in merge(local.each_container, local.each_proxy) :
      "${path}.image has a name of more than 255 characters, which Docker refuses; use a shorter one"
      if can(regex("^(?:[^/:@]{248,}(?:[:@][^/]*)?$|[^.:@]{256}|[^/]*/[^:@]{256})", container.image))
    ],
    [
      for path, container in local.each_container :
      "${path}.env_file ${jsonencode(container.env_file)} cannot be read; name a file that exists, saved as UTF-8 and with no NUL character"
      if container.env_file != null && !can(regex("^[^\\x00]*$", file(container.env_file)))
    ],
    [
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
            "${container.env_file}:${length(split("\n", join("", slice(lines[*][0], 0, index))))}: the line is malformed; write NAME=value, with no space in the name, and close each quote"
            if line[6] != null
          ]
        ],
        [],
      )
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
    # Inputs that contradict each other.
    inputs = [
      var.runtime == "konlet" && var.health_port != null
      ? "health_port is not something that konlet can do; remove it, or set runtime to \"agent\"" : "",
    ]
    # What keeps two revisions from running side by side.
    overlap = [
      !var.overlap && var.health_port == null && tonumber(var.drain_seconds) != null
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
        : false
      ],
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
      ])) > 524288
      ? "all metadata together would be ${sum(concat([0], [for name, bytes in local.metadata_bytes : bytes + floor(length(trimsuffix(trimsuffix(base64encode(name), "="), "=")) * 3 / 4)]))} bytes, and Google's limit is 524288; move large files and values into the image, a disk or Secret Manager" : "",
    ]
>>>>>>> e2e5df4 (Check the modules' input from tables, and fail with a plain error)
  }
}
