# Written by hand in src/module-gen/hcl/spec/main.tf, and copied here. Edit it there.

# The canonical declaration. Equal meaning has to give equal JSON, or a new spelling would redeploy: so lists with no
# order are sorted, and whatever is unset, empty or at its default is left out. The constructs give the same JSON.

locals {
  unset = ["null", "false", "[]", "{}"]

  # Each is taken by its key, which passes the sensitive mark of the whole map on to it.
  services = { for path, _ in nonsensitive(var.services) : path => var.services[path] }

  # The paths of each service's containers, with the main one first, and of its tasks.
  paths = { for path, service in local.services : path => {
    containers = concat([path], [for index, _ in nonsensitive(service.sidecars) : "${path}.sidecars[${index}]"])
    tasks      = [for index, _ in nonsensitive(service.before_deploy) : "${path}.before_deploy[${index}]"]
  } }

  # The same goes for the items of a list.
  containers = merge(local.services, [for path, service in local.services : {
    for index, at in local.paths[path].containers : at => service.sidecars[index - 1] if index > 0
  }]...)
  tasks = merge([for path, service in local.services : {
    for index, at in local.paths[path].tasks : at => service.before_deploy[index]
  }]...)
  members = merge(local.containers, local.tasks)

  # A name in `env` wins over the same name in the file, unless its value is null.
  env = { for path, member in local.members : path => merge(
    { for name, value in local.env_files[path] : name => sensitive(value) },
    {
      for name, value in member.env : name => value
      if nonsensitive(contains(keys(local.env_files[path]), name) ? value != null : true)
    },
  ) }

  secrets = { for path, member in local.members : path => {
    for use, secrets in {
      env         = { for name, secret in member.secrets : name => secret if nonsensitive(secret != null) }
      files       = { for name, file in member.files : name => file.secret if nonsensitive(file == null ? false : file.secret != null) }
      registry    = { for login in merge({ registry_credentials = null }, member).registry_credentials[*] : "password" => login.password }
      certificate = merge(flatten([for proxy in merge({ proxy = null }, member).proxy[*] : proxy.certificate[*]])...)
    } :
    use => { for name, secret in secrets : name => { for k, v in {
      secret    = secret.secret
      version   = secret.version == "latest" ? null : secret.version
      project   = secret.project
      location  = secret.location
      prefix    = secret.prefix == "" ? null : secret.prefix
      suffix    = secret.suffix == "" ? null : secret.suffix
      urlEncode = secret.url_encode ? true : null
    } : k => v if v != null } }
  } }

  files = { for path, member in local.members : path => {
    for name, file in member.files : name => { for k, v in {
      content       = file.content
      contentBase64 = file.content_base64
      secret        = file.secret == null ? null : local.secrets[path].files[name]
      mode          = format("%04s", file.mode) == "0444" ? null : format("%04s", file.mode)
      owner         = file.owner == "0:0" ? null : file.owner
    } : k => v if v != null } if nonsensitive(file != null)
  } }

  # A volume is named for what it is, so that the order of the list does not matter.
  volumes = { for path, member in local.members : path => [for v in member.volumes : merge(v, {
    name = (
      v.named != null ? "named-${v.named}"
      : v.memory != null ? v.memory.name
      : v.disk != null ? "disk-${v.disk.device_name}${v.disk.partition == 0 ? "" : "-part${v.disk.partition}"}"
      : v.host_path != null ? "host-${substr(sha1(v.host_path), 0, 8)}"
      : null
    )
  })] }

  sources = { for path, volumes in local.volumes : path => [for v in volumes : { for k, x in {
    name     = v.name
    named    = v.named
    hostPath = v.host_path == null ? null : { path = v.host_path }
    emptyDir = one([for memory in v.memory[*] : { for k, x in {
      medium  = "Memory"
      sizeMib = memory.size_mib
    } : k => x if x != null }])
    gcePersistentDisk = one([for disk in v.disk[*] : { for k, x in {
      pdName    = disk.device_name
      partition = disk.partition == 0 ? null : disk.partition
      owner     = disk.owner
      mode      = disk.mode == null ? null : format("%04s", disk.mode)
    } : k => x if x != null }])
  } : k => x if x != null } if v.name != null] }

  # On a host path, `disposable` only lifts refusals. It is left out there, so that setting it restarts nothing.
  mounts = { for path, volumes in local.volumes : path => [
    for same in { for v in volumes : v.mount_path => { for k, x in {
      name        = v.name
      mountPath   = v.mount_path
      readOnly    = v.read_only
      propagation = v.propagation
      disposable  = v.host_path == null && v.disposable == true
    } : k => x if x != null && x != false }... } : reverse(same)[0]
  ] }

  container_fields = { for path, c in local.containers : path => {
    name         = c.name == "app" ? null : c.name
    image        = lookup(var.pinned_images, c.image, c.image)
    command      = c.command
    args         = c.args
    env          = [for name, value in local.env[path] : { name = name, value = value } if value != null]
    secrets      = local.secrets[path].env
    files        = local.files[path]
    volumeMounts = local.mounts[path]

    # Not `one`, which would spread a header's sensitive mark over the whole check.
    healthCheck = concat([for check in c.health_check[*] : { for k, v in {
      http = concat([for http in check.http[*] : { for k, v in {
        port    = http.port
        path    = http.path == "/" ? null : http.path
        headers = { for name, value in http.headers : name => value if nonsensitive(value != null) }
        https   = http.https
      } : k => v if !contains(local.unset, nonsensitive(jsonencode(v))) }], [null])[0]
      tcp              = check.tcp
      command          = check.command
      none             = check.none
      startupSeconds   = check.startup_seconds == 60 ? null : check.startup_seconds
      timeoutSeconds   = check.timeout_seconds == 5 ? null : check.timeout_seconds
      intervalSeconds  = check.interval_seconds == 10 ? null : check.interval_seconds
      failureThreshold = check.failure_threshold == 3 ? null : check.failure_threshold
    } : k => v if nonsensitive(v != null) }], [null])[0]
    settleSeconds          = c.settle_seconds == 5 ? null : c.settle_seconds
    stopGracePeriodSeconds = c.stop_grace_period_seconds == 10 ? null : c.stop_grace_period_seconds
    stopSignal             = c.stop_signal
    init                   = c.init
    registryCredentials = one([
      for login in c.registry_credentials[*] : merge({ username = login.username }, local.secrets[path].registry)
    ])

    user             = c.user
    extraGroups      = toset(c.extra_groups)
    workingDirectory = c.working_directory
    securityContext  = c.privileged ? { privileged = true } : null
    addCapabilities  = toset(c.add_capabilities)
    dropCapabilities = toset(c.drop_capabilities)
    noNewPrivileges  = c.no_new_privileges
    devices = flatten(values({ for device in c.devices : device.host_path => { for k, v in {
      hostPath      = device.host_path
      containerPath = device.container_path == device.host_path ? null : device.container_path
      permissions   = device.permissions == "rwm" ? null : device.permissions
    } : k => v if v != null }... }))
    readOnlyRootFilesystem = c.read_only_root_filesystem

    memoryLimitMib = c.memory_limit_mib
    cpuLimit       = c.cpu_limit
    shmSizeMib     = c.shm_size_mib
    ulimits = { for name, limit in c.ulimits : name => { for k, v in {
      soft = limit.soft
      hard = limit.hard == limit.soft ? null : limit.hard
    } : k => v if v != null } if limit != null }
    sysctls    = { for name, value in c.sysctls : name => value if value != null }
    extraHosts = { for name, address in c.extra_hosts : name => address if address != null }
    labels     = { for name, value in c.labels : name => value if nonsensitive(value != null) }
    logging = concat([for logging in c.logging[*] : { for k, v in {
      driver     = logging.driver == "json-file" ? null : logging.driver
      maxSizeMib = logging.max_size_mib == 100 ? null : logging.max_size_mib
      maxFiles   = logging.max_files == 3 ? null : logging.max_files
      options    = { for name, value in logging.options : name => value if nonsensitive(value != null) }
    } : k => v if !contains(local.unset, nonsensitive(jsonencode(v))) }], [null])[0]
    stdin = c.stdin
    tty   = c.tty
  } }

  task_fields = { for path, task in local.tasks : path => {
    name           = task.name
    image          = task.image == null ? null : lookup(var.pinned_images, task.image, task.image)
    command        = task.command
    args           = task.args
    env            = [for name, value in local.env[path] : { name = name, value = value } if value != null]
    secrets        = local.secrets[path].env
    files          = local.files[path]
    user           = task.user
    volumeMounts   = local.mounts[path]
    timeoutSeconds = task.timeout_seconds == 300 ? null : task.timeout_seconds
    atBoot         = task.at_boot
  } }

  # What a service has beside its containers and tasks.
  service_fields = { for path, s in local.services : path => {
    dependsOn     = toset(s.depends_on)
    aliases       = toset(s.aliases)
    restartPolicy = s.restart_policy == "Always" ? null : s.restart_policy
    waitForExit   = s.wait_for_exit
    redeployToken = s.redeploy_token == "" ? null : s.redeploy_token

    schedule       = s.schedule
    timeZone       = s.time_zone == "UTC" ? null : s.time_zone
    timeoutSeconds = s.timeout_seconds

    ports = flatten(values({ for port in s.ports :
      "${port.host_port}/${port.protocol}${port.host_address == "0.0.0.0" ? "" : "@${port.host_address}"}" => { for k, v in {
        hostPort      = port.host_port
        containerPort = port.container_port
        protocol      = port.protocol == "tcp" ? null : port.protocol
        hostAddress   = port.host_address == "0.0.0.0" ? null : port.host_address
      } : k => v if v != null }...
    }))
    proxy = one([for proxy in s.proxy[*] : { for k, v in {
      port           = proxy.port
      protocol       = proxy.protocol == "http" ? null : proxy.protocol
      domains        = toset(proxy.domains)
      pathPrefix     = proxy.path_prefix == "/" ? null : trimsuffix(proxy.path_prefix, "/")
      redirectFrom   = toset(proxy.redirect_from)
      certificate    = local.secrets[path].certificate
      trustedProxies = toset(proxy.trusted_proxies)
      accessLog      = proxy.access_log
      email          = proxy.email
      image = one([
        for image in compact([proxy.image]) : lookup(var.pinned_images, image, image)
        if lookup(var.pinned_images, image, image) != local.declaration.omitted_proxy_image
      ])
      acmeDirectory     = proxy.acme_directory == local.declaration.lets_encrypt ? null : proxy.acme_directory
      acmeCaCertificate = proxy.acme_ca_certificate
    } : k => v if !contains(local.unset, jsonencode(v)) }])
    volumes = [for same in {
      for source in flatten([for at in flatten(values(local.paths[path])) : local.sources[at]]) : source.name => source...
    } : same[0]]
  } }

  canonical = { for path, fields in merge(local.container_fields, local.task_fields) : path => {
    for k, v in fields : k => v if !contains(local.unset, nonsensitive(jsonencode(v)))
  } }

  service_specs = { for path, fields in local.service_fields : path => { for k, v in merge(fields, {
    containers   = [for at in local.paths[path].containers : local.canonical[at]]
    beforeDeploy = [for at in local.paths[path].tasks : local.canonical[at]]
  }) : k => v if !contains(local.unset, nonsensitive(jsonencode(v))) } }

  # The paths of each release's `container`, of which there is one or none, and of its `services` by name.
  releases = { for release in var.releases : release => {
    container = [for path, s in local.services : path if nonsensitive(s.release == release && !s.is_in_services)]
    services = {
      for path, s in local.services : nonsensitive(s.goes_by) => path
      if nonsensitive(s.release == release && s.is_in_services)
    }
  } }

  # The fields of `container` stay at the top, so that with no services a revision is as it always was.
  specs = { for name, release in local.releases : name => merge(
    { for field in ["services"] : field => {
      for key, path in release.services : key => local.service_specs[path]
    } if length(release.services) > 0 },
    [for path in release.container : local.service_specs[path]]...
  ) }
}
