# Generated from the constructs by `npm run generate`. Do not edit.

# Each object comes under the VM's name and its own path, so that Terraform's message for a wrong type has both. Numbers
# and booleans are typed as text, as Terraform would not say which one it could not convert. No message shows a value.
variable "objects" {
  description = "Every object in the inputs, by its kind."
  type = object({
    # Misspelt names, which a typed object drops in silence.
    mistakes = list(string)
    inputs = map(object({
      container                     = optional(object({}))
      services                      = optional(map(object({})), {})
      metadata                      = optional(map(string), {})
      tags                          = optional(list(string), [])
      labels                        = optional(map(string), {})
      resource_policies             = optional(list(string), [])
      additional_network_interfaces = optional(list(object({})), [])
      scopes                        = optional(list(string), [])
      disks                         = optional(map(object({})), {})
      gpu                           = optional(object({}))
    }))
    named_containers = map(object({
      name = optional(string)
    }))
    services = map(object({
      overlap              = optional(string)
      overlap_shares_disks = optional(string)
      drain_seconds        = optional(string)
      rollback             = optional(string)
    }))
    mains = map(object({
      depends_on      = optional(list(string), [])
      aliases         = optional(list(string), [])
      restart_policy  = optional(string)
      wait_for_exit   = optional(string)
      schedule        = optional(string)
      time_zone       = optional(string)
      timeout_seconds = optional(string)
      redeploy_token  = optional(string)
      ports           = optional(list(object({})), [])
      sidecars        = optional(list(object({})), [])
      before_deploy   = optional(list(object({})), [])
      proxy           = optional(object({}))
    }))
    ports = map(object({
      host_port      = string
      container_port = string
      protocol       = optional(string)
      host_address   = optional(string)
    }))
    sidecars = map(object({
      name = string
    }))
    tasks = map(object({
      name            = string
      image           = optional(string)
      command         = optional(list(string), [])
      args            = optional(list(string), [])
      env             = optional(map(string), {})
      secrets         = optional(map(object({})), {})
      files           = optional(map(object({})), {})
      user            = optional(string)
      volumes         = optional(list(object({})), [])
      timeout_seconds = optional(string)
      at_boot         = optional(string)
    }))
    proxies = map(object({
      port                = string
      protocol            = optional(string)
      domains             = optional(list(string), [])
      path_prefix         = optional(string)
      redirect_from       = optional(list(string), [])
      certificate         = optional(object({}))
      trusted_proxies     = optional(list(string), [])
      access_log          = optional(string)
      email               = optional(string)
      image               = optional(string)
      acme_directory      = optional(string)
      acme_ca_certificate = optional(string)
    }))
    certificates = map(object({
      chain = object({})
      key   = object({})
    }))
    containers = map(object({
      image                     = string
      command                   = optional(list(string), [])
      args                      = optional(list(string), [])
      env                       = optional(map(string), {})
      env_file                  = optional(string)
      secrets                   = optional(map(object({})), {})
      files                     = optional(map(object({})), {})
      volumes                   = optional(list(object({})), [])
      health_check              = optional(object({}))
      settle_seconds            = optional(string)
      stop_grace_period_seconds = optional(string)
      stop_signal               = optional(string)
      init                      = optional(string)
      registry_credentials      = optional(object({}))
      user                      = optional(string)
      extra_groups              = optional(list(string), [])
      working_directory         = optional(string)
      privileged                = optional(string)
      add_capabilities          = optional(list(string), [])
      drop_capabilities         = optional(list(string), [])
      no_new_privileges         = optional(string)
      devices                   = optional(list(object({})), [])
      read_only_root_filesystem = optional(string)
      memory_limit_mib          = optional(string)
      cpu_limit                 = optional(string)
      ulimits                   = optional(map(object({})), {})
      shm_size_mib              = optional(string)
      sysctls                   = optional(map(string), {})
      extra_hosts               = optional(map(string), {})
      labels                    = optional(map(string), {})
      logging                   = optional(object({}))
      stdin                     = optional(string)
      tty                       = optional(string)
    }))
    files = map(object({
      content        = optional(string)
      content_base64 = optional(string)
      secret         = optional(object({}))
      mode           = optional(string)
      owner          = optional(string)
    }))
    volumes = map(object({
      mount_path  = string
      read_only   = optional(string)
      propagation = optional(string)
      named       = optional(string)
      host_path   = optional(string)
      memory      = optional(object({}))
      disk        = optional(object({}))
      disposable  = optional(string)
    }))
    memories = map(object({
      name     = string
      size_mib = optional(string)
    }))
    disk_mounts = map(object({
      device_name = string
      partition   = optional(string)
      owner       = optional(string)
      mode        = optional(string)
    }))
    health_checks = map(object({
      http              = optional(object({}))
      tcp               = optional(object({}))
      command           = optional(list(string), [])
      none              = optional(string)
      startup_seconds   = optional(string)
      timeout_seconds   = optional(string)
      interval_seconds  = optional(string)
      failure_threshold = optional(string)
    }))
    http_probes = map(object({
      port    = string
      path    = optional(string)
      headers = optional(map(string), {})
      https   = optional(string)
    }))
    tcp_probes = map(object({
      port = string
    }))
    registry_credentials = map(object({
      username = string
      password = object({})
    }))
    secrets = map(object({
      secret     = string
      version    = optional(string)
      project    = optional(string)
      location   = optional(string)
      prefix     = optional(string)
      suffix     = optional(string)
      url_encode = optional(string)
    }))
    devices = map(object({
      host_path      = string
      container_path = optional(string)
      permissions    = optional(string)
    }))
    ulimits = map(object({
      soft = string
      hard = optional(string)
    }))
    loggings = map(object({
      driver       = optional(string)
      max_size_mib = optional(string)
      max_files    = optional(string)
      options      = optional(map(string), {})
    }))
    network_interfaces = map(object({
      network            = optional(string)
      subnetwork         = optional(string)
      subnetwork_project = optional(string)
      external_ip        = optional(string)
      network_tier       = optional(string)
      nic_type           = optional(string)
      stack_type         = optional(string)
      external_ipv6      = optional(string)
    }))
    disks = map(object({
      size_gb             = optional(string)
      disk_type           = optional(string)
      name                = optional(string)
      deletion_protection = optional(string)
      labels              = optional(map(string), {})
      kms_key             = optional(string)
      source_snapshot     = optional(string)
      snapshot_schedule   = optional(string)
      source              = optional(string)
      read_only           = optional(string)
    }))
    gpus = map(object({
      type           = optional(string)
      count          = optional(string)
      driver_version = optional(string)
    }))
  })

  validation {
    condition     = length(var.objects.mistakes) == 0
    error_message = nonsensitive(join("\n", var.objects.mistakes))
  }

  # Inputs
  validation {
    condition = alltrue([for inputs in var.objects.inputs : length(inputs.services) <= 64])
    error_message = nonsensitive(join("\n", compact([for path, inputs in var.objects.inputs :
      length(inputs.services) <= 64
      ? ""
      : "${path}: services has more than 64 entries, which is the limit; spread them over several VMs"
    ])))
  }

  validation {
    condition = alltrue(flatten([for inputs in var.objects.inputs : [for name in keys(inputs.services) :
      can(regex("^[A-Za-z0-9][\\w.-]{0,62}$", name))
      && !can(regex(
        "(?i)^(localhost|metadata\\.google\\.internal|(0x[0-9a-f]*|\\d+)(\\.(0x[0-9a-f]*|\\d+))*)$|\\.(\\.|$)",
        name,
      ))
    ]]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, inputs in var.objects.inputs : [
      for name in keys(inputs.services) :
      can(regex("^[A-Za-z0-9][\\w.-]{0,62}$", name))
      && !can(regex(
        "(?i)^(localhost|metadata\\.google\\.internal|(0x[0-9a-f]*|\\d+)(\\.(0x[0-9a-f]*|\\d+))*)$|\\.(\\.|$)",
        name,
      ))
      ? ""
      : "${path}: services name ${try(issensitive(inputs.services), true) ? "(hidden)" : jsonencode(name)} is not valid; use a host name of up to 63 letters, digits, \"_\", \".\" or \"-\" that is no number or \"localhost\", and has no \".\" at an end"
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for inputs in var.objects.inputs :
      [for name in keys(inputs.metadata) : can(regex("^[\\w-]{1,128}$", name))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, inputs in var.objects.inputs : [
      for name in keys(inputs.metadata) :
      can(regex("^[\\w-]{1,128}$", name))
      ? ""
      : "${path}: metadata name ${try(issensitive(inputs.metadata), true) ? "(hidden)" : jsonencode(name)} is not valid; use up to 128 letters, digits, \"_\" or \"-\""
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for inputs in var.objects.inputs :
      [for item in inputs.tags : item == null || can(regex("^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$", item))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, inputs in var.objects.inputs : [
      for index, item in inputs.tags :
      item == null || can(regex("^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$", item))
      ? ""
      : "${path}: tags[${index}] is not valid; use up to 63 lower-case letters, digits or \"-\", starting with a letter and not ending in \"-\""
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for inputs in var.objects.inputs :
      [for name in keys(inputs.labels) : can(regex("^[\\p{Ll}\\p{Lo}][\\p{Ll}\\p{Lo}\\p{N}_-]{0,62}$", name))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, inputs in var.objects.inputs : [
      for name in keys(inputs.labels) :
      can(regex("^[\\p{Ll}\\p{Lo}][\\p{Ll}\\p{Lo}\\p{N}_-]{0,62}$", name))
      ? ""
      : "${path}: labels name ${try(issensitive(inputs.labels), true) ? "(hidden)" : jsonencode(name)} is not valid; start with a lower-case letter, and use up to 63 of those, digits, \"_\" or \"-\""
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for inputs in var.objects.inputs :
      [for item in inputs.labels : item == null || can(regex("^[\\p{Ll}\\p{Lo}\\p{N}_-]{1,63}$", item))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, inputs in var.objects.inputs : [
      for name, item in inputs.labels :
      item == null || can(regex("^[\\p{Ll}\\p{Lo}\\p{N}_-]{1,63}$", item))
      ? ""
      : "${path}: labels[${jsonencode(name)}] is not valid; use 1 to 63 lower-case letters, digits, \"_\" or \"-\""
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for inputs in var.objects.inputs :
      [for item in inputs.resource_policies : item == null || can(regex("^[^\\0]", item))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, inputs in var.objects.inputs : [
      for index, item in inputs.resource_policies :
      item == null || can(regex("^[^\\0]", item))
      ? ""
      : "${path}: resource_policies[${index}] is not valid; give a value, or leave it out"
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for inputs in var.objects.inputs :
      [for item in inputs.scopes : item == null || can(regex("^[^\\0]", item))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, inputs in var.objects.inputs : [
      for index, item in inputs.scopes :
      item == null || can(regex("^[^\\0]", item))
      ? ""
      : "${path}: scopes[${index}] is not valid; give a value, or leave it out"
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for inputs in var.objects.inputs :
      [for name in keys(inputs.disks) : can(regex("^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$", name))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, inputs in var.objects.inputs : [
      for name in keys(inputs.disks) :
      can(regex("^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$", name))
      ? ""
      : "${path}: disks name ${try(issensitive(inputs.disks), true) ? "(hidden)" : jsonencode(name)} is not valid; use up to 63 lower-case letters, digits or \"-\", starting with a letter and not ending in \"-\""
    ]]))))
  }

  # Named containers
  validation {
    condition = alltrue([for named_container in var.objects.named_containers :
      named_container.name == null || can(regex("^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$", named_container.name))
    ])
    error_message = nonsensitive(join("\n", compact([for path, named_container in var.objects.named_containers :
      named_container.name == null || can(regex("^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$", named_container.name))
      ? ""
      : "${path}.name is not valid; use up to 63 letters, digits, \"_\", \".\" or \"-\", starting with a letter or digit"
    ])))
  }

  # Services
  validation {
    condition = alltrue(flatten([for service in var.objects.services : [
      for name in ["overlap", "overlap_shares_disks", "rollback"] :
      service[name] == null ? true : contains(["true", "false"], service[name])
    ]]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, service in var.objects.services : [
      for name in ["overlap", "overlap_shares_disks", "rollback"] :
      (service[name] == null ? true : contains(["true", "false"], service[name]))
      ? ""
      : "${path}.${name} is not valid; use true or false"
    ]]))))
  }

  validation {
    condition = alltrue([for service in var.objects.services :
      can(parseint(service.drain_seconds, 10))
      ? service.drain_seconds >= 0 && service.drain_seconds <= 3600
      : service.drain_seconds == null
    ])
    error_message = nonsensitive(join("\n", compact([for path, service in var.objects.services :
      (
        can(parseint(service.drain_seconds, 10))
        ? service.drain_seconds >= 0 && service.drain_seconds <= 3600
        : service.drain_seconds == null
      )
      ? ""
      : "${path}.drain_seconds is not valid; use a whole number from 0 to 3600"
    ])))
  }

  # Mains
  validation {
    condition = alltrue([for main in var.objects.mains :
      main.restart_policy == null ? true : contains(["Always", "OnFailure", "Never"], main.restart_policy)
    ])
    error_message = nonsensitive(join("\n", compact([for path, main in var.objects.mains :
      (main.restart_policy == null ? true : contains(["Always", "OnFailure", "Never"], main.restart_policy))
      ? ""
      : "${path}.restart_policy is not valid; use one of \"Always\", \"OnFailure\", \"Never\""
    ])))
  }

  validation {
    condition = alltrue([for main in var.objects.mains :
      main.wait_for_exit == null ? true : contains(["true", "false"], main.wait_for_exit)
    ])
    error_message = nonsensitive(join("\n", compact([for path, main in var.objects.mains :
      (main.wait_for_exit == null ? true : contains(["true", "false"], main.wait_for_exit))
      ? ""
      : "${path}.wait_for_exit is not valid; use true or false"
    ])))
  }

  validation {
    condition = alltrue([for main in var.objects.mains :
      main.schedule == null
      || (
        can(regex(
          "(?i)^(([0-5]?[0-9])|(\\*|([0-5]?[0-9])-([0-5]?[0-9]))(/([1-9]|[1-5][0-9]|60))?)(,(([0-5]?[0-9])|(\\*|([0-5]?[0-9])-([0-5]?[0-9]))(/([1-9]|[1-5][0-9]|60))?))* +(([01]?[0-9]|2[0-3])|(\\*|([01]?[0-9]|2[0-3])-([01]?[0-9]|2[0-3]))(/([1-9]|1[0-9]|2[0-4]))?)(,(([01]?[0-9]|2[0-3])|(\\*|([01]?[0-9]|2[0-3])-([01]?[0-9]|2[0-3]))(/([1-9]|1[0-9]|2[0-4]))?))* +((0?[1-9]|[12][0-9]|3[01])|(\\*|(0?[1-9]|[12][0-9]|3[01])-(0?[1-9]|[12][0-9]|3[01]))(/(0?[1-9]|[12][0-9]|3[01]))?)(,((0?[1-9]|[12][0-9]|3[01])|(\\*|(0?[1-9]|[12][0-9]|3[01])-(0?[1-9]|[12][0-9]|3[01]))(/(0?[1-9]|[12][0-9]|3[01]))?))* +((0?[1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)|(\\*|(0?[1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)-(0?[1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))(/(0?[1-9]|1[0-2]))?)(,((0?[1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)|(\\*|(0?[1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)-(0?[1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))(/(0?[1-9]|1[0-2]))?))* +(([0-7]|sun|mon|tue|wed|thu|fri|sat)|(\\*|([0-7]|sun|mon|tue|wed|thu|fri|sat)-([0-7]|sun|mon|tue|wed|thu|fri|sat))(/([1-7]))?)(,(([0-7]|sun|mon|tue|wed|thu|fri|sat)|(\\*|([0-7]|sun|mon|tue|wed|thu|fri|sat)-([0-7]|sun|mon|tue|wed|thu|fri|sat))(/([1-7]))?))*$",
          main.schedule,
        ))
        && !can(regex("[^ -~]", main.schedule))
      )
    ])
    error_message = nonsensitive(join("\n", compact([for path, main in var.objects.mains :
      main.schedule == null
      || (
        can(regex(
          "(?i)^(([0-5]?[0-9])|(\\*|([0-5]?[0-9])-([0-5]?[0-9]))(/([1-9]|[1-5][0-9]|60))?)(,(([0-5]?[0-9])|(\\*|([0-5]?[0-9])-([0-5]?[0-9]))(/([1-9]|[1-5][0-9]|60))?))* +(([01]?[0-9]|2[0-3])|(\\*|([01]?[0-9]|2[0-3])-([01]?[0-9]|2[0-3]))(/([1-9]|1[0-9]|2[0-4]))?)(,(([01]?[0-9]|2[0-3])|(\\*|([01]?[0-9]|2[0-3])-([01]?[0-9]|2[0-3]))(/([1-9]|1[0-9]|2[0-4]))?))* +((0?[1-9]|[12][0-9]|3[01])|(\\*|(0?[1-9]|[12][0-9]|3[01])-(0?[1-9]|[12][0-9]|3[01]))(/(0?[1-9]|[12][0-9]|3[01]))?)(,((0?[1-9]|[12][0-9]|3[01])|(\\*|(0?[1-9]|[12][0-9]|3[01])-(0?[1-9]|[12][0-9]|3[01]))(/(0?[1-9]|[12][0-9]|3[01]))?))* +((0?[1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)|(\\*|(0?[1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)-(0?[1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))(/(0?[1-9]|1[0-2]))?)(,((0?[1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)|(\\*|(0?[1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)-(0?[1-9]|1[0-2]|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))(/(0?[1-9]|1[0-2]))?))* +(([0-7]|sun|mon|tue|wed|thu|fri|sat)|(\\*|([0-7]|sun|mon|tue|wed|thu|fri|sat)-([0-7]|sun|mon|tue|wed|thu|fri|sat))(/([1-7]))?)(,(([0-7]|sun|mon|tue|wed|thu|fri|sat)|(\\*|([0-7]|sun|mon|tue|wed|thu|fri|sat)-([0-7]|sun|mon|tue|wed|thu|fri|sat))(/([1-7]))?))*$",
          main.schedule,
        ))
        && !can(regex("[^ -~]", main.schedule))
      )
      ? ""
      : "${path}.schedule is not valid; use five cron fields, as in \"30 3 * * MON-FRI\": the minute (0-59), hour (0-23), day (1-31), month (1-12) and weekday (0-7)"
    ])))
  }

  validation {
    condition = alltrue([for main in var.objects.mains :
      main.time_zone == null
      || can(regex(
        "^(UTC|Africa/(Abidjan|Accra|Addis_Ababa|Algiers|Asmara|Asmera|Bamako|Bangui|Banjul|Bissau|Blantyre|Brazzaville|Bujumbura|Cairo|Casablanca|Ceuta|Conakry|Dakar|Dar_es_Salaam|Djibouti|Douala|El_Aaiun|Freetown|Gaborone|Harare|Johannesburg|Juba|Kampala|Khartoum|Kigali|Kinshasa|Lagos|Libreville|Lome|Luanda|Lubumbashi|Lusaka|Malabo|Maputo|Maseru|Mbabane|Mogadishu|Monrovia|Nairobi|Ndjamena|Niamey|Nouakchott|Ouagadougou|Porto-Novo|Sao_Tome|Timbuktu|Tripoli|Tunis|Windhoek)|America/(Adak|Anchorage|Anguilla|Antigua|Araguaina|Argentina/Buenos_Aires|Argentina/Catamarca|Argentina/ComodRivadavia|Argentina/Cordoba|Argentina/Jujuy|Argentina/La_Rioja|Argentina/Mendoza|Argentina/Rio_Gallegos|Argentina/Salta|Argentina/San_Juan|Argentina/San_Luis|Argentina/Tucuman|Argentina/Ushuaia|Aruba|Asuncion|Atikokan|Atka|Bahia|Bahia_Banderas|Barbados|Belem|Belize|Blanc-Sablon|Boa_Vista|Bogota|Boise|Buenos_Aires|Cambridge_Bay|Campo_Grande|Cancun|Caracas|Catamarca|Cayenne|Cayman|Chicago|Chihuahua|Ciudad_Juarez|Coral_Harbour|Cordoba|Costa_Rica|Coyhaique|Creston|Cuiaba|Curacao|Danmarkshavn|Dawson|Dawson_Creek|Denver|Detroit|Dominica|Edmonton|Eirunepe|El_Salvador|Ensenada|Fort_Nelson|Fort_Wayne|Fortaleza|Glace_Bay|Godthab|Goose_Bay|Grand_Turk|Grenada|Guadeloupe|Guatemala|Guayaquil|Guyana|Halifax|Havana|Hermosillo|Indiana/Indianapolis|Indiana/Knox|Indiana/Marengo|Indiana/Petersburg|Indiana/Tell_City|Indiana/Vevay|Indiana/Vincennes|Indiana/Winamac|Indianapolis|Inuvik|Iqaluit|Jamaica|Jujuy|Juneau|Kentucky/Louisville|Kentucky/Monticello|Knox_IN|Kralendijk|La_Paz|Lima|Los_Angeles|Louisville|Lower_Princes|Maceio|Managua|Manaus|Marigot|Martinique|Matamoros|Mazatlan|Mendoza|Menominee|Merida|Metlakatla|Mexico_City|Miquelon|Moncton|Monterrey|Montevideo|Montreal|Montserrat|Nassau|New_York|Nipigon|Nome|Noronha|North_Dakota/Beulah|North_Dakota/Center|North_Dakota/New_Salem|Nuuk|Ojinaga|Panama|Pangnirtung|Paramaribo|Phoenix|Port-au-Prince|Port_of_Spain|Porto_Acre|Porto_Velho|Puerto_Rico|Punta_Arenas|Rainy_River|Rankin_Inlet|Recife|Regina|Resolute|Rio_Branco|Rosario|Santa_Isabel|Santarem|Santiago|Santo_Domingo|Sao_Paulo|Scoresbysund|Shiprock|Sitka|St_Barthelemy|St_Johns|St_Kitts|St_Lucia|St_Thomas|St_Vincent|Swift_Current|Tegucigalpa|Thule|Thunder_Bay|Tijuana|Toronto|Tortola|Vancouver|Virgin|Whitehorse|Winnipeg|Yakutat|Yellowknife)|Antarctica/(Casey|Davis|DumontDUrville|Macquarie|Mawson|McMurdo|Palmer|Rothera|South_Pole|Syowa|Troll|Vostok)|Arctic/(Longyearbyen)|Asia/(Aden|Almaty|Amman|Anadyr|Aqtau|Aqtobe|Ashgabat|Ashkhabad|Atyrau|Baghdad|Bahrain|Baku|Bangkok|Barnaul|Beirut|Bishkek|Brunei|Calcutta|Chita|Choibalsan|Chongqing|Chungking|Colombo|Dacca|Damascus|Dhaka|Dili|Dubai|Dushanbe|Famagusta|Gaza|Harbin|Hebron|Ho_Chi_Minh|Hong_Kong|Hovd|Irkutsk|Istanbul|Jakarta|Jayapura|Jerusalem|Kabul|Kamchatka|Karachi|Kashgar|Kathmandu|Katmandu|Khandyga|Kolkata|Krasnoyarsk|Kuala_Lumpur|Kuching|Kuwait|Macao|Macau|Magadan|Makassar|Manila|Muscat|Nicosia|Novokuznetsk|Novosibirsk|Omsk|Oral|Phnom_Penh|Pontianak|Pyongyang|Qatar|Qostanay|Qyzylorda|Rangoon|Riyadh|Saigon|Sakhalin|Samarkand|Seoul|Shanghai|Singapore|Srednekolymsk|Taipei|Tashkent|Tbilisi|Tehran|Tel_Aviv|Thimbu|Thimphu|Tokyo|Tomsk|Ujung_Pandang|Ulaanbaatar|Ulan_Bator|Urumqi|Ust-Nera|Vientiane|Vladivostok|Yakutsk|Yangon|Yekaterinburg|Yerevan)|Atlantic/(Azores|Bermuda|Canary|Cape_Verde|Faeroe|Faroe|Jan_Mayen|Madeira|Reykjavik|South_Georgia|St_Helena|Stanley)|Australia/(ACT|Adelaide|Brisbane|Broken_Hill|Canberra|Currie|Darwin|Eucla|Hobart|LHI|Lindeman|Lord_Howe|Melbourne|NSW|North|Perth|Queensland|South|Sydney|Tasmania|Victoria|West|Yancowinna)|Canada/(Atlantic|Central|Eastern|Mountain|Newfoundland|Pacific|Saskatchewan|Yukon)|Etc/(GMT|GMT\\+0|GMT\\+1|GMT\\+10|GMT\\+11|GMT\\+12|GMT\\+2|GMT\\+3|GMT\\+4|GMT\\+5|GMT\\+6|GMT\\+7|GMT\\+8|GMT\\+9|GMT-0|GMT-1|GMT-10|GMT-11|GMT-12|GMT-13|GMT-14|GMT-2|GMT-3|GMT-4|GMT-5|GMT-6|GMT-7|GMT-8|GMT-9|GMT0|Greenwich|UCT|UTC|Universal|Zulu)|Europe/(Amsterdam|Andorra|Astrakhan|Athens|Belfast|Belgrade|Berlin|Bratislava|Brussels|Bucharest|Budapest|Busingen|Chisinau|Copenhagen|Dublin|Gibraltar|Guernsey|Helsinki|Isle_of_Man|Istanbul|Jersey|Kaliningrad|Kiev|Kirov|Kyiv|Lisbon|Ljubljana|London|Luxembourg|Madrid|Malta|Mariehamn|Minsk|Monaco|Moscow|Nicosia|Oslo|Paris|Podgorica|Prague|Riga|Rome|Samara|San_Marino|Sarajevo|Saratov|Simferopol|Skopje|Sofia|Stockholm|Tallinn|Tirane|Tiraspol|Ulyanovsk|Uzhgorod|Vaduz|Vatican|Vienna|Vilnius|Volgograd|Warsaw|Zagreb|Zaporozhye|Zurich)|Indian/(Antananarivo|Chagos|Christmas|Cocos|Comoro|Kerguelen|Mahe|Maldives|Mauritius|Mayotte|Reunion)|Pacific/(Apia|Auckland|Bougainville|Chatham|Chuuk|Easter|Efate|Enderbury|Fakaofo|Fiji|Funafuti|Galapagos|Gambier|Guadalcanal|Guam|Honolulu|Johnston|Kanton|Kiritimati|Kosrae|Kwajalein|Majuro|Marquesas|Midway|Nauru|Niue|Norfolk|Noumea|Pago_Pago|Palau|Pitcairn|Pohnpei|Ponape|Port_Moresby|Rarotonga|Saipan|Samoa|Tahiti|Tarawa|Tongatapu|Truk|Wake|Wallis|Yap)|US/(Alaska|Aleutian|Arizona|Central|East-Indiana|Eastern|Hawaii|Indiana-Starke|Michigan|Mountain|Pacific|Samoa))$",
        main.time_zone,
      ))
    ])
    error_message = nonsensitive(join("\n", compact([for path, main in var.objects.mains :
      main.time_zone == null
      || can(regex(
        "^(UTC|Africa/(Abidjan|Accra|Addis_Ababa|Algiers|Asmara|Asmera|Bamako|Bangui|Banjul|Bissau|Blantyre|Brazzaville|Bujumbura|Cairo|Casablanca|Ceuta|Conakry|Dakar|Dar_es_Salaam|Djibouti|Douala|El_Aaiun|Freetown|Gaborone|Harare|Johannesburg|Juba|Kampala|Khartoum|Kigali|Kinshasa|Lagos|Libreville|Lome|Luanda|Lubumbashi|Lusaka|Malabo|Maputo|Maseru|Mbabane|Mogadishu|Monrovia|Nairobi|Ndjamena|Niamey|Nouakchott|Ouagadougou|Porto-Novo|Sao_Tome|Timbuktu|Tripoli|Tunis|Windhoek)|America/(Adak|Anchorage|Anguilla|Antigua|Araguaina|Argentina/Buenos_Aires|Argentina/Catamarca|Argentina/ComodRivadavia|Argentina/Cordoba|Argentina/Jujuy|Argentina/La_Rioja|Argentina/Mendoza|Argentina/Rio_Gallegos|Argentina/Salta|Argentina/San_Juan|Argentina/San_Luis|Argentina/Tucuman|Argentina/Ushuaia|Aruba|Asuncion|Atikokan|Atka|Bahia|Bahia_Banderas|Barbados|Belem|Belize|Blanc-Sablon|Boa_Vista|Bogota|Boise|Buenos_Aires|Cambridge_Bay|Campo_Grande|Cancun|Caracas|Catamarca|Cayenne|Cayman|Chicago|Chihuahua|Ciudad_Juarez|Coral_Harbour|Cordoba|Costa_Rica|Coyhaique|Creston|Cuiaba|Curacao|Danmarkshavn|Dawson|Dawson_Creek|Denver|Detroit|Dominica|Edmonton|Eirunepe|El_Salvador|Ensenada|Fort_Nelson|Fort_Wayne|Fortaleza|Glace_Bay|Godthab|Goose_Bay|Grand_Turk|Grenada|Guadeloupe|Guatemala|Guayaquil|Guyana|Halifax|Havana|Hermosillo|Indiana/Indianapolis|Indiana/Knox|Indiana/Marengo|Indiana/Petersburg|Indiana/Tell_City|Indiana/Vevay|Indiana/Vincennes|Indiana/Winamac|Indianapolis|Inuvik|Iqaluit|Jamaica|Jujuy|Juneau|Kentucky/Louisville|Kentucky/Monticello|Knox_IN|Kralendijk|La_Paz|Lima|Los_Angeles|Louisville|Lower_Princes|Maceio|Managua|Manaus|Marigot|Martinique|Matamoros|Mazatlan|Mendoza|Menominee|Merida|Metlakatla|Mexico_City|Miquelon|Moncton|Monterrey|Montevideo|Montreal|Montserrat|Nassau|New_York|Nipigon|Nome|Noronha|North_Dakota/Beulah|North_Dakota/Center|North_Dakota/New_Salem|Nuuk|Ojinaga|Panama|Pangnirtung|Paramaribo|Phoenix|Port-au-Prince|Port_of_Spain|Porto_Acre|Porto_Velho|Puerto_Rico|Punta_Arenas|Rainy_River|Rankin_Inlet|Recife|Regina|Resolute|Rio_Branco|Rosario|Santa_Isabel|Santarem|Santiago|Santo_Domingo|Sao_Paulo|Scoresbysund|Shiprock|Sitka|St_Barthelemy|St_Johns|St_Kitts|St_Lucia|St_Thomas|St_Vincent|Swift_Current|Tegucigalpa|Thule|Thunder_Bay|Tijuana|Toronto|Tortola|Vancouver|Virgin|Whitehorse|Winnipeg|Yakutat|Yellowknife)|Antarctica/(Casey|Davis|DumontDUrville|Macquarie|Mawson|McMurdo|Palmer|Rothera|South_Pole|Syowa|Troll|Vostok)|Arctic/(Longyearbyen)|Asia/(Aden|Almaty|Amman|Anadyr|Aqtau|Aqtobe|Ashgabat|Ashkhabad|Atyrau|Baghdad|Bahrain|Baku|Bangkok|Barnaul|Beirut|Bishkek|Brunei|Calcutta|Chita|Choibalsan|Chongqing|Chungking|Colombo|Dacca|Damascus|Dhaka|Dili|Dubai|Dushanbe|Famagusta|Gaza|Harbin|Hebron|Ho_Chi_Minh|Hong_Kong|Hovd|Irkutsk|Istanbul|Jakarta|Jayapura|Jerusalem|Kabul|Kamchatka|Karachi|Kashgar|Kathmandu|Katmandu|Khandyga|Kolkata|Krasnoyarsk|Kuala_Lumpur|Kuching|Kuwait|Macao|Macau|Magadan|Makassar|Manila|Muscat|Nicosia|Novokuznetsk|Novosibirsk|Omsk|Oral|Phnom_Penh|Pontianak|Pyongyang|Qatar|Qostanay|Qyzylorda|Rangoon|Riyadh|Saigon|Sakhalin|Samarkand|Seoul|Shanghai|Singapore|Srednekolymsk|Taipei|Tashkent|Tbilisi|Tehran|Tel_Aviv|Thimbu|Thimphu|Tokyo|Tomsk|Ujung_Pandang|Ulaanbaatar|Ulan_Bator|Urumqi|Ust-Nera|Vientiane|Vladivostok|Yakutsk|Yangon|Yekaterinburg|Yerevan)|Atlantic/(Azores|Bermuda|Canary|Cape_Verde|Faeroe|Faroe|Jan_Mayen|Madeira|Reykjavik|South_Georgia|St_Helena|Stanley)|Australia/(ACT|Adelaide|Brisbane|Broken_Hill|Canberra|Currie|Darwin|Eucla|Hobart|LHI|Lindeman|Lord_Howe|Melbourne|NSW|North|Perth|Queensland|South|Sydney|Tasmania|Victoria|West|Yancowinna)|Canada/(Atlantic|Central|Eastern|Mountain|Newfoundland|Pacific|Saskatchewan|Yukon)|Etc/(GMT|GMT\\+0|GMT\\+1|GMT\\+10|GMT\\+11|GMT\\+12|GMT\\+2|GMT\\+3|GMT\\+4|GMT\\+5|GMT\\+6|GMT\\+7|GMT\\+8|GMT\\+9|GMT-0|GMT-1|GMT-10|GMT-11|GMT-12|GMT-13|GMT-14|GMT-2|GMT-3|GMT-4|GMT-5|GMT-6|GMT-7|GMT-8|GMT-9|GMT0|Greenwich|UCT|UTC|Universal|Zulu)|Europe/(Amsterdam|Andorra|Astrakhan|Athens|Belfast|Belgrade|Berlin|Bratislava|Brussels|Bucharest|Budapest|Busingen|Chisinau|Copenhagen|Dublin|Gibraltar|Guernsey|Helsinki|Isle_of_Man|Istanbul|Jersey|Kaliningrad|Kiev|Kirov|Kyiv|Lisbon|Ljubljana|London|Luxembourg|Madrid|Malta|Mariehamn|Minsk|Monaco|Moscow|Nicosia|Oslo|Paris|Podgorica|Prague|Riga|Rome|Samara|San_Marino|Sarajevo|Saratov|Simferopol|Skopje|Sofia|Stockholm|Tallinn|Tirane|Tiraspol|Ulyanovsk|Uzhgorod|Vaduz|Vatican|Vienna|Vilnius|Volgograd|Warsaw|Zagreb|Zaporozhye|Zurich)|Indian/(Antananarivo|Chagos|Christmas|Cocos|Comoro|Kerguelen|Mahe|Maldives|Mauritius|Mayotte|Reunion)|Pacific/(Apia|Auckland|Bougainville|Chatham|Chuuk|Easter|Efate|Enderbury|Fakaofo|Fiji|Funafuti|Galapagos|Gambier|Guadalcanal|Guam|Honolulu|Johnston|Kanton|Kiritimati|Kosrae|Kwajalein|Majuro|Marquesas|Midway|Nauru|Niue|Norfolk|Noumea|Pago_Pago|Palau|Pitcairn|Pohnpei|Ponape|Port_Moresby|Rarotonga|Saipan|Samoa|Tahiti|Tarawa|Tongatapu|Truk|Wake|Wallis|Yap)|US/(Alaska|Aleutian|Arizona|Central|East-Indiana|Eastern|Hawaii|Indiana-Starke|Michigan|Mountain|Pacific|Samoa))$",
        main.time_zone,
      ))
      ? ""
      : "${path}.time_zone is not valid; use a name from the IANA time zone database, as in \"Europe/Berlin\""
    ])))
  }

  validation {
    condition = alltrue([for main in var.objects.mains :
      can(parseint(main.timeout_seconds, 10))
      ? main.timeout_seconds >= 1 && main.timeout_seconds <= 2592000
      : main.timeout_seconds == null
    ])
    error_message = nonsensitive(join("\n", compact([for path, main in var.objects.mains :
      (
        can(parseint(main.timeout_seconds, 10))
        ? main.timeout_seconds >= 1 && main.timeout_seconds <= 2592000
        : main.timeout_seconds == null
      )
      ? ""
      : "${path}.timeout_seconds is not valid; use a whole number from 1 to 2592000"
    ])))
  }

  validation {
    condition = alltrue(flatten([for main in var.objects.mains :
      [for item in main.depends_on : item == null || can(regex("^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$", item))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, main in var.objects.mains : [
      for index, item in main.depends_on :
      item == null || can(regex("^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$", item))
      ? ""
      : "${path}.depends_on[${index}] is not valid; use up to 63 letters, digits, \"_\", \".\" or \"-\", starting with a letter or digit"
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for main in var.objects.mains : [for item in main.aliases :
      item == null
      || (
        can(regex("^[A-Za-z0-9][\\w.-]{0,252}$", item))
        && !can(regex(
          "(?i)^(localhost|metadata\\.google\\.internal|(0x[0-9a-f]*|\\d+)(\\.(0x[0-9a-f]*|\\d+))*)$|\\.(\\.|$)",
          item,
        ))
      )
    ]]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, main in var.objects.mains : [
      for index, item in main.aliases :
      item == null
      || (
        can(regex("^[A-Za-z0-9][\\w.-]{0,252}$", item))
        && !can(regex(
          "(?i)^(localhost|metadata\\.google\\.internal|(0x[0-9a-f]*|\\d+)(\\.(0x[0-9a-f]*|\\d+))*)$|\\.(\\.|$)",
          item,
        ))
      )
      ? ""
      : "${path}.aliases[${index}] is not valid; use a host name of up to 253 letters, digits, \"_\", \".\" or \"-\" that is no number or \"localhost\", and has no \".\" at an end"
    ]]))))
  }

  # Ports
  validation {
    condition = alltrue(flatten([for port in var.objects.ports : [for name in ["host_port", "container_port"] :
      can(parseint(port[name], 10)) ? port[name] >= 1 && port[name] <= 65535 : port[name] == null
    ]]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, port in var.objects.ports : [
      for name in ["host_port", "container_port"] :
      (can(parseint(port[name], 10)) ? port[name] >= 1 && port[name] <= 65535 : port[name] == null)
      ? ""
      : "${path}.${name} is not valid; use a whole number from 1 to 65535"
    ]]))))
  }

  validation {
    condition = alltrue([for port in var.objects.ports :
      port.protocol == null ? true : contains(["tcp", "udp"], port.protocol)
    ])
    error_message = nonsensitive(join("\n", compact([for path, port in var.objects.ports :
      (port.protocol == null ? true : contains(["tcp", "udp"], port.protocol))
      ? ""
      : "${path}.protocol is not valid; use one of \"tcp\", \"udp\""
    ])))
  }

  validation {
    condition = alltrue([for port in var.objects.ports :
      port.host_address == null
      || can(regex(
        "^(?:(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])\\.){3}(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])$",
        port.host_address,
      ))
    ])
    error_message = nonsensitive(join("\n", compact([for path, port in var.objects.ports :
      port.host_address == null
      || can(regex(
        "^(?:(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])\\.){3}(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])$",
        port.host_address,
      ))
      ? ""
      : "${path}.host_address is not valid; use an IPv4 address of the VM, as in \"127.0.0.1\""
    ])))
  }

  # Sidecars
  validation {
    condition = alltrue([for sidecar in var.objects.sidecars :
      sidecar.name == null || can(regex("^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$", sidecar.name))
    ])
    error_message = nonsensitive(join("\n", compact([for path, sidecar in var.objects.sidecars :
      sidecar.name == null || can(regex("^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$", sidecar.name))
      ? ""
      : "${path}.name is not valid; use up to 63 letters, digits, \"_\", \".\" or \"-\", starting with a letter or digit"
    ])))
  }

  # Tasks
  validation {
    condition = alltrue([for task in var.objects.tasks :
      task.name == null || can(regex("^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$", task.name))
    ])
    error_message = nonsensitive(join("\n", compact([for path, task in var.objects.tasks :
      task.name == null || can(regex("^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$", task.name))
      ? ""
      : "${path}.name is not valid; use up to 63 letters, digits, \"_\", \".\" or \"-\", starting with a letter or digit"
    ])))
  }

  validation {
    condition = alltrue([for task in var.objects.tasks :
      task.image == null
      || can(regex(
        "^(?:((?:[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?(?:\\.[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?)+|localhost|\\[[0-9a-fA-F:]+\\])(?::[0-9]+)?|[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?:[0-9]+|(?:[a-z0-9][a-z0-9-]*)?[A-Z](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?)/)?([a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*(?:/[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*)*)(?::([A-Za-z0-9_][A-Za-z0-9_.-]{0,127}))?(?:@(sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128}))?$",
        task.image,
      ))
    ])
    error_message = nonsensitive(join("\n", compact([for path, task in var.objects.tasks :
      task.image == null
      || can(regex(
        "^(?:((?:[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?(?:\\.[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?)+|localhost|\\[[0-9a-fA-F:]+\\])(?::[0-9]+)?|[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?:[0-9]+|(?:[a-z0-9][a-z0-9-]*)?[A-Z](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?)/)?([a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*(?:/[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*)*)(?::([A-Za-z0-9_][A-Za-z0-9_.-]{0,127}))?(?:@(sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128}))?$",
        task.image,
      ))
      ? ""
      : "${path}.image is not valid; use [registry/]name[:tag][@sha256:digest], with the name in lower case"
    ])))
  }

  validation {
    condition = alltrue([for task in var.objects.tasks :
      task.user == null || can(regex("^\\w[\\w.-]*(:\\w[\\w.-]*)?$", task.user))
    ])
    error_message = nonsensitive(join("\n", compact([for path, task in var.objects.tasks :
      task.user == null || can(regex("^\\w[\\w.-]*(:\\w[\\w.-]*)?$", task.user))
      ? ""
      : "${path}.user is not valid; use a name or a number, as in \"nobody\" or \"1000:1000\""
    ])))
  }

  validation {
    condition = alltrue([for task in var.objects.tasks :
      can(parseint(task.timeout_seconds, 10))
      ? task.timeout_seconds >= 1 && task.timeout_seconds <= 86400
      : task.timeout_seconds == null
    ])
    error_message = nonsensitive(join("\n", compact([for path, task in var.objects.tasks :
      (
        can(parseint(task.timeout_seconds, 10))
        ? task.timeout_seconds >= 1 && task.timeout_seconds <= 86400
        : task.timeout_seconds == null
      )
      ? ""
      : "${path}.timeout_seconds is not valid; use a whole number from 1 to 86400"
    ])))
  }

  validation {
    condition = alltrue([for task in var.objects.tasks :
      task.at_boot == null ? true : contains(["true", "false"], task.at_boot)
    ])
    error_message = nonsensitive(join("\n", compact([for path, task in var.objects.tasks :
      (task.at_boot == null ? true : contains(["true", "false"], task.at_boot))
      ? ""
      : "${path}.at_boot is not valid; use true or false"
    ])))
  }

  validation {
    condition = alltrue(flatten([for task in var.objects.tasks :
      [for item in task.command : item == null || can(regex("^[^\\x00]*$", item))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, task in var.objects.tasks : [
      for index, item in task.command :
      item == null || can(regex("^[^\\x00]*$", item))
      ? ""
      : "${path}.command[${index}] is not valid; use text with no NUL character"
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for task in var.objects.tasks :
      [for item in task.args : item == null || can(regex("^[^\\x00]*$", item))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, task in var.objects.tasks : [
      for index, item in task.args :
      item == null || can(regex("^[^\\x00]*$", item))
      ? ""
      : "${path}.args[${index}] is not valid; use text with no NUL character"
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for task in var.objects.tasks :
      [for name in keys(task.env) : can(regex("^[^=\\x00-\\x20\\x7f\\xa0]+$", name))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, task in var.objects.tasks : [
      for name in keys(task.env) :
      can(regex("^[^=\\x00-\\x20\\x7f\\xa0]+$", name))
      ? ""
      : "${path}.env name ${try(issensitive(task.env), true) ? "(hidden)" : jsonencode(name)} is not valid; use a name with no \"=\", space or control character"
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for task in var.objects.tasks :
      [for item in task.env : item == null || can(regex("^[^\\x00]*$", item))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, task in var.objects.tasks : [
      for name, item in task.env :
      item == null || can(regex("^[^\\x00]*$", item))
      ? ""
      : "${path}.env[${jsonencode(name)}] is not valid; use text with no NUL character"
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for task in var.objects.tasks :
      [for name in keys(task.secrets) : can(regex("^[^=\\x00-\\x20\\x7f\\xa0]+$", name))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, task in var.objects.tasks : [
      for name in keys(task.secrets) :
      can(regex("^[^=\\x00-\\x20\\x7f\\xa0]+$", name))
      ? ""
      : "${path}.secrets name ${try(issensitive(task.secrets), true) ? "(hidden)" : jsonencode(name)} is not valid; use a name with no \"=\", space or control character"
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for task in var.objects.tasks :
      [for name in keys(task.files) : can(regex("^(/([^/.:\\n]|\\.[^/.:\\n]|\\.\\.[^/:\\n])[^/:\\n]*)+/?$", name))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, task in var.objects.tasks : [
      for name in keys(task.files) :
      can(regex("^(/([^/.:\\n]|\\.[^/.:\\n]|\\.\\.[^/:\\n])[^/:\\n]*)+/?$", name))
      ? ""
      : "${path}.files name ${try(issensitive(task.files), true) ? "(hidden)" : jsonencode(name)} is not valid; use an absolute path below \"/\", with no \":\", \".\" or \"..\" part"
    ]]))))
  }

  # Proxies
  validation {
    condition = alltrue([for proxy in var.objects.proxies :
      can(parseint(proxy.port, 10)) ? proxy.port >= 1 && proxy.port <= 65535 : proxy.port == null
    ])
    error_message = nonsensitive(join("\n", compact([for path, proxy in var.objects.proxies :
      (can(parseint(proxy.port, 10)) ? proxy.port >= 1 && proxy.port <= 65535 : proxy.port == null)
      ? ""
      : "${path}.port is not valid; use a whole number from 1 to 65535"
    ])))
  }

  validation {
    condition = alltrue([for proxy in var.objects.proxies :
      proxy.protocol == null ? true : contains(["http", "h2c", "https"], proxy.protocol)
    ])
    error_message = nonsensitive(join("\n", compact([for path, proxy in var.objects.proxies :
      (proxy.protocol == null ? true : contains(["http", "h2c", "https"], proxy.protocol))
      ? ""
      : "${path}.protocol is not valid; use one of \"http\", \"h2c\", \"https\""
    ])))
  }

  validation {
    condition = alltrue([for proxy in var.objects.proxies :
      proxy.path_prefix == null
      || (
        can(regex("^/[A-Za-z0-9_.~:@+/-]*$", proxy.path_prefix))
        && !can(regex("//|/\\.\\.?(/|$)|.{256}", proxy.path_prefix))
      )
    ])
    error_message = nonsensitive(join("\n", compact([for path, proxy in var.objects.proxies :
      proxy.path_prefix == null
      || (
        can(regex("^/[A-Za-z0-9_.~:@+/-]*$", proxy.path_prefix))
        && !can(regex("//|/\\.\\.?(/|$)|.{256}", proxy.path_prefix))
      )
      ? ""
      : "${path}.path_prefix is not valid; use a path, as in \"/api\", of up to 255 letters, digits and \"_.~:@+-\", with no wildcard, \"//\", \".\" or \"..\" part"
    ])))
  }

  validation {
    condition = alltrue([for proxy in var.objects.proxies :
      proxy.access_log == null ? true : contains(["true", "false"], proxy.access_log)
    ])
    error_message = nonsensitive(join("\n", compact([for path, proxy in var.objects.proxies :
      (proxy.access_log == null ? true : contains(["true", "false"], proxy.access_log))
      ? ""
      : "${path}.access_log is not valid; use true or false"
    ])))
  }

  validation {
    condition = alltrue([for proxy in var.objects.proxies :
      proxy.email == null || can(regex("^[^@\\s]+@[^@\\s]+$", proxy.email))
    ])
    error_message = nonsensitive(join("\n", compact([for path, proxy in var.objects.proxies :
      proxy.email == null || can(regex("^[^@\\s]+@[^@\\s]+$", proxy.email))
      ? ""
      : "${path}.email is not valid; use an address, as in \"ops@example.com\""
    ])))
  }

  validation {
    condition = alltrue([for proxy in var.objects.proxies :
      proxy.image == null
      || can(regex(
        "^(?:((?:[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?(?:\\.[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?)+|localhost|\\[[0-9a-fA-F:]+\\])(?::[0-9]+)?|[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?:[0-9]+|(?:[a-z0-9][a-z0-9-]*)?[A-Z](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?)/)?([a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*(?:/[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*)*)(?::([A-Za-z0-9_][A-Za-z0-9_.-]{0,127}))?(?:@(sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128}))?$",
        proxy.image,
      ))
    ])
    error_message = nonsensitive(join("\n", compact([for path, proxy in var.objects.proxies :
      proxy.image == null
      || can(regex(
        "^(?:((?:[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?(?:\\.[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?)+|localhost|\\[[0-9a-fA-F:]+\\])(?::[0-9]+)?|[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?:[0-9]+|(?:[a-z0-9][a-z0-9-]*)?[A-Z](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?)/)?([a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*(?:/[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*)*)(?::([A-Za-z0-9_][A-Za-z0-9_.-]{0,127}))?(?:@(sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128}))?$",
        proxy.image,
      ))
      ? ""
      : "${path}.image is not valid; use [registry/]name[:tag][@sha256:digest], with the name in lower case"
    ])))
  }

  validation {
    condition = alltrue([for proxy in var.objects.proxies :
      proxy.acme_directory == null || can(regex("^https://[!-~]+$", proxy.acme_directory))
    ])
    error_message = nonsensitive(join("\n", compact([for path, proxy in var.objects.proxies :
      proxy.acme_directory == null || can(regex("^https://[!-~]+$", proxy.acme_directory))
      ? ""
      : "${path}.acme_directory is not valid; use an https URL"
    ])))
  }

  validation {
    condition = alltrue([for proxy in var.objects.proxies :
      proxy.acme_ca_certificate == null
      || (
        can(regex("(?s)-----BEGIN CERTIFICATE-----.+-----END CERTIFICATE-----", proxy.acme_ca_certificate))
        && !can(regex("PRIVATE KEY-----", proxy.acme_ca_certificate))
      )
    ])
    error_message = nonsensitive(join("\n", compact([for path, proxy in var.objects.proxies :
      proxy.acme_ca_certificate == null
      || (
        can(regex("(?s)-----BEGIN CERTIFICATE-----.+-----END CERTIFICATE-----", proxy.acme_ca_certificate))
        && !can(regex("PRIVATE KEY-----", proxy.acme_ca_certificate))
      )
      ? ""
      : "${path}.acme_ca_certificate is not valid; use the PEM text of a certificate, not its path, and with no private key"
    ])))
  }

  validation {
    condition = alltrue(flatten([for proxy in var.objects.proxies : [for item in proxy.domains :
      item == null
      || (
        can(regex("^(\\*\\.)?([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\\.)*[a-z]([a-z0-9-]{0,61}[a-z0-9])?$", item))
        && !can(regex(".{254}", item))
      )
    ]]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, proxy in var.objects.proxies : [
      for index, item in proxy.domains :
      item == null
      || (
        can(regex("^(\\*\\.)?([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\\.)*[a-z]([a-z0-9-]{0,61}[a-z0-9])?$", item))
        && !can(regex(".{254}", item))
      )
      ? ""
      : "${path}.domains[${index}] is not valid; use a host name in lower case, as in \"app.example.com\", of up to 253 characters and with no \"*\" but as its first label, scheme, port or IP address"
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for proxy in var.objects.proxies : [for item in proxy.redirect_from :
      item == null
      || (
        can(regex("^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\\.)*[a-z]([a-z0-9-]{0,61}[a-z0-9])?$", item))
        && !can(regex(".{254}", item))
      )
    ]]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, proxy in var.objects.proxies : [
      for index, item in proxy.redirect_from :
      item == null
      || (
        can(regex("^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\\.)*[a-z]([a-z0-9-]{0,61}[a-z0-9])?$", item))
        && !can(regex(".{254}", item))
      )
      ? ""
      : "${path}.redirect_from[${index}] is not valid; use a host name in lower case, as in \"app.example.com\", of up to 253 characters and with no wildcard, scheme, port or IP address"
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for proxy in var.objects.proxies : [for item in proxy.trusted_proxies :
      item == null
      || (
        can(regex(
          "^(?:(?:(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])\\.){3}(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])(?:/(?:3[0-2]|[12]?[0-9]))?|(?:(?:[0-9a-fA-F]{1,4}:){7}[0-9a-fA-F]{1,4}|(?:[0-9a-fA-F]{1,4}(?::[0-9a-fA-F]{1,4}){0,6})?::(?:[0-9a-fA-F]{1,4}(?::[0-9a-fA-F]{1,4}){0,6})?)(?:/(?:12[0-8]|1[01][0-9]|[1-9]?[0-9]))?)$",
          item,
        ))
        && !can(regex("\\w(:\\w*){7}:\\w", item))
      )
    ]]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, proxy in var.objects.proxies : [
      for index, item in proxy.trusted_proxies :
      item == null
      || (
        can(regex(
          "^(?:(?:(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])\\.){3}(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])(?:/(?:3[0-2]|[12]?[0-9]))?|(?:(?:[0-9a-fA-F]{1,4}:){7}[0-9a-fA-F]{1,4}|(?:[0-9a-fA-F]{1,4}(?::[0-9a-fA-F]{1,4}){0,6})?::(?:[0-9a-fA-F]{1,4}(?::[0-9a-fA-F]{1,4}){0,6})?)(?:/(?:12[0-8]|1[01][0-9]|[1-9]?[0-9]))?)$",
          item,
        ))
        && !can(regex("\\w(:\\w*){7}:\\w", item))
      )
      ? ""
      : "${path}.trusted_proxies[${index}] is not valid; use an IP address or a CIDR range, as in \"35.191.0.0/16\""
    ]]))))
  }

  # Containers
  validation {
    condition = alltrue([for container in var.objects.containers :
      container.image == null
      || can(regex(
        "^(?:((?:[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?(?:\\.[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?)+|localhost|\\[[0-9a-fA-F:]+\\])(?::[0-9]+)?|[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?:[0-9]+|(?:[a-z0-9][a-z0-9-]*)?[A-Z](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?)/)?([a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*(?:/[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*)*)(?::([A-Za-z0-9_][A-Za-z0-9_.-]{0,127}))?(?:@(sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128}))?$",
        container.image,
      ))
    ])
    error_message = nonsensitive(join("\n", compact([for path, container in var.objects.containers :
      container.image == null
      || can(regex(
        "^(?:((?:[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?(?:\\.[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?)+|localhost|\\[[0-9a-fA-F:]+\\])(?::[0-9]+)?|[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?:[0-9]+|(?:[a-z0-9][a-z0-9-]*)?[A-Z](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?)/)?([a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*(?:/[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*)*)(?::([A-Za-z0-9_][A-Za-z0-9_.-]{0,127}))?(?:@(sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128}))?$",
        container.image,
      ))
      ? ""
      : "${path}.image is not valid; use [registry/]name[:tag][@sha256:digest], with the name in lower case"
    ])))
  }

  validation {
    condition = alltrue(flatten([for container in var.objects.containers : [
      for name in ["settle_seconds", "stop_grace_period_seconds"] :
      can(parseint(container[name], 10)) ? container[name] >= 0 && container[name] <= 3600 : container[name] == null
    ]]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, container in var.objects.containers : [
      for name in ["settle_seconds", "stop_grace_period_seconds"] :
      (can(parseint(container[name], 10)) ? container[name] >= 0 && container[name] <= 3600 : container[name] == null)
      ? ""
      : "${path}.${name} is not valid; use a whole number from 0 to 3600"
    ]]))))
  }

  validation {
    condition = alltrue([for container in var.objects.containers :
      container.stop_signal == null
      || can(regex(
        "(?i)^((SIG)?(HUP|INT|QUIT|ABRT|KILL|USR1|USR2|PIPE|ALRM|TERM|CONT|TSTP|WINCH|PWR|RTMIN(\\+([1-9]|1[0-5]))?)|[1-9]|[1-5][0-9]|6[0-4])$",
        container.stop_signal,
      ))
    ])
    error_message = nonsensitive(join("\n", compact([for path, container in var.objects.containers :
      container.stop_signal == null
      || can(regex(
        "(?i)^((SIG)?(HUP|INT|QUIT|ABRT|KILL|USR1|USR2|PIPE|ALRM|TERM|CONT|TSTP|WINCH|PWR|RTMIN(\\+([1-9]|1[0-5]))?)|[1-9]|[1-5][0-9]|6[0-4])$",
        container.stop_signal,
      ))
      ? ""
      : "${path}.stop_signal is not valid; use a signal's name or number, as in \"SIGINT\""
    ])))
  }

  validation {
    condition = alltrue(flatten([for container in var.objects.containers : [
      for name in ["init", "privileged", "no_new_privileges", "read_only_root_filesystem", "stdin", "tty"] :
      container[name] == null ? true : contains(["true", "false"], container[name])
    ]]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, container in var.objects.containers : [
      for name in ["init", "privileged", "no_new_privileges", "read_only_root_filesystem", "stdin", "tty"] :
      (container[name] == null ? true : contains(["true", "false"], container[name]))
      ? ""
      : "${path}.${name} is not valid; use true or false"
    ]]))))
  }

  validation {
    condition = alltrue([for container in var.objects.containers :
      container.user == null || can(regex("^\\w[\\w.-]*(:\\w[\\w.-]*)?$", container.user))
    ])
    error_message = nonsensitive(join("\n", compact([for path, container in var.objects.containers :
      container.user == null || can(regex("^\\w[\\w.-]*(:\\w[\\w.-]*)?$", container.user))
      ? ""
      : "${path}.user is not valid; use a name or a number, as in \"nobody\" or \"1000:1000\""
    ])))
  }

  validation {
    condition = alltrue([for container in var.objects.containers :
      container.working_directory == null || can(regex("^/[^:\\n]*$", container.working_directory))
    ])
    error_message = nonsensitive(join("\n", compact([for path, container in var.objects.containers :
      container.working_directory == null || can(regex("^/[^:\\n]*$", container.working_directory))
      ? ""
      : "${path}.working_directory is not valid; use an absolute path with no \":\""
    ])))
  }

  validation {
    condition = alltrue([for container in var.objects.containers :
      can(parseint(container.memory_limit_mib, 10))
      ? container.memory_limit_mib >= 6 && container.memory_limit_mib <= 33554432
      : container.memory_limit_mib == null
    ])
    error_message = nonsensitive(join("\n", compact([for path, container in var.objects.containers :
      (
        can(parseint(container.memory_limit_mib, 10))
        ? container.memory_limit_mib >= 6 && container.memory_limit_mib <= 33554432
        : container.memory_limit_mib == null
      )
      ? ""
      : "${path}.memory_limit_mib is not valid; use a whole number from 6 to 33554432"
    ])))
  }

  validation {
    condition = alltrue([for container in var.objects.containers :
      can(abs(container.cpu_limit))
      ? container.cpu_limit >= 0.01 && container.cpu_limit <= 1024
      : container.cpu_limit == null
    ])
    error_message = nonsensitive(join("\n", compact([for path, container in var.objects.containers :
      (
        can(abs(container.cpu_limit))
        ? container.cpu_limit >= 0.01 && container.cpu_limit <= 1024
        : container.cpu_limit == null
      )
      ? ""
      : "${path}.cpu_limit is not valid; use a number from 0.01 to 1024"
    ])))
  }

  validation {
    condition = alltrue([for container in var.objects.containers :
      can(parseint(container.shm_size_mib, 10))
      ? container.shm_size_mib >= 1 && container.shm_size_mib <= 33554432
      : container.shm_size_mib == null
    ])
    error_message = nonsensitive(join("\n", compact([for path, container in var.objects.containers :
      (
        can(parseint(container.shm_size_mib, 10))
        ? container.shm_size_mib >= 1 && container.shm_size_mib <= 33554432
        : container.shm_size_mib == null
      )
      ? ""
      : "${path}.shm_size_mib is not valid; use a whole number from 1 to 33554432"
    ])))
  }

  validation {
    condition = alltrue(flatten([for container in var.objects.containers :
      [for item in container.command : item == null || can(regex("^[^\\x00]*$", item))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, container in var.objects.containers : [
      for index, item in container.command :
      item == null || can(regex("^[^\\x00]*$", item))
      ? ""
      : "${path}.command[${index}] is not valid; use text with no NUL character"
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for container in var.objects.containers :
      [for item in container.args : item == null || can(regex("^[^\\x00]*$", item))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, container in var.objects.containers : [
      for index, item in container.args :
      item == null || can(regex("^[^\\x00]*$", item))
      ? ""
      : "${path}.args[${index}] is not valid; use text with no NUL character"
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for container in var.objects.containers :
      [for name in keys(container.env) : can(regex("^[^=\\x00-\\x20\\x7f\\xa0]+$", name))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, container in var.objects.containers : [
      for name in keys(container.env) :
      can(regex("^[^=\\x00-\\x20\\x7f\\xa0]+$", name))
      ? ""
      : "${path}.env name ${try(issensitive(container.env), true) ? "(hidden)" : jsonencode(name)} is not valid; use a name with no \"=\", space or control character"
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for container in var.objects.containers :
      [for item in container.env : item == null || can(regex("^[^\\x00]*$", item))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, container in var.objects.containers : [
      for name, item in container.env :
      item == null || can(regex("^[^\\x00]*$", item))
      ? ""
      : "${path}.env[${jsonencode(name)}] is not valid; use text with no NUL character"
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for container in var.objects.containers :
      [for name in keys(container.secrets) : can(regex("^[^=\\x00-\\x20\\x7f\\xa0]+$", name))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, container in var.objects.containers : [
      for name in keys(container.secrets) :
      can(regex("^[^=\\x00-\\x20\\x7f\\xa0]+$", name))
      ? ""
      : "${path}.secrets name ${try(issensitive(container.secrets), true) ? "(hidden)" : jsonencode(name)} is not valid; use a name with no \"=\", space or control character"
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for container in var.objects.containers :
      [for name in keys(container.files) : can(regex("^(/([^/.:\\n]|\\.[^/.:\\n]|\\.\\.[^/:\\n])[^/:\\n]*)+/?$", name))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, container in var.objects.containers : [
      for name in keys(container.files) :
      can(regex("^(/([^/.:\\n]|\\.[^/.:\\n]|\\.\\.[^/:\\n])[^/:\\n]*)+/?$", name))
      ? ""
      : "${path}.files name ${try(issensitive(container.files), true) ? "(hidden)" : jsonencode(name)} is not valid; use an absolute path below \"/\", with no \":\", \".\" or \"..\" part"
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for container in var.objects.containers :
      [for item in container.extra_groups : item == null || can(regex("^\\w[\\w.-]*$", item))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, container in var.objects.containers : [
      for index, item in container.extra_groups :
      item == null || can(regex("^\\w[\\w.-]*$", item))
      ? ""
      : "${path}.extra_groups[${index}] is not valid; use a name or a number, as in \"video\" or \"412\""
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for container in var.objects.containers :
      [for item in container.add_capabilities : item == null || can(regex("^[A-Z][A-Z_]*$", item))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, container in var.objects.containers : [
      for index, item in container.add_capabilities :
      item == null || can(regex("^[A-Z][A-Z_]*$", item))
      ? ""
      : "${path}.add_capabilities[${index}] is not valid; use a name in capitals, as in \"NET_ADMIN\""
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for container in var.objects.containers :
      [for item in container.drop_capabilities : item == null || can(regex("^[A-Z][A-Z_]*$", item))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, container in var.objects.containers : [
      for index, item in container.drop_capabilities :
      item == null || can(regex("^[A-Z][A-Z_]*$", item))
      ? ""
      : "${path}.drop_capabilities[${index}] is not valid; use a name in capitals, as in \"NET_ADMIN\""
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for container in var.objects.containers : [for name in keys(container.ulimits) :
      contains([
        "core", "cpu", "data", "fsize", "locks", "memlock", "msgqueue", "nice", "nofile", "nproc", "rss", "rtprio",
        "rttime", "sigpending", "stack",
      ], name)
    ]]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, container in var.objects.containers : [
      for name in keys(container.ulimits) :
      contains([
        "core", "cpu", "data", "fsize", "locks", "memlock", "msgqueue", "nice", "nofile", "nproc", "rss", "rtprio",
        "rttime", "sigpending", "stack",
      ], name)
      ? ""
      : "${path}.ulimits name ${try(issensitive(container.ulimits), true) ? "(hidden)" : jsonencode(name)} is not valid; use one of \"core\", \"cpu\", \"data\", \"fsize\", \"locks\", \"memlock\", \"msgqueue\", \"nice\", \"nofile\", \"nproc\", \"rss\", \"rtprio\", \"rttime\", \"sigpending\", \"stack\""
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for container in var.objects.containers : [for name in keys(container.sysctls) : can(
      regex(
        "^(net\\.[\\w./-]+|fs\\.mqueue\\.\\w+|kernel\\.(msgmax|msgmnb|msgmni|sem|shmall|shmmax|shmmni|shm_rmid_forced))$",
        name,
      )
    )]]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, container in var.objects.containers : [
      for name in keys(container.sysctls) :
      can(regex(
        "^(net\\.[\\w./-]+|fs\\.mqueue\\.\\w+|kernel\\.(msgmax|msgmnb|msgmni|sem|shmall|shmmax|shmmni|shm_rmid_forced))$",
        name,
      ))
      ? ""
      : "${path}.sysctls name ${try(issensitive(container.sysctls), true) ? "(hidden)" : jsonencode(name)} is not valid; a container has its own only of net.*, fs.mqueue.*, kernel.msg*, kernel.sem and kernel.shm*, so set any other for the whole VM in a startup script"
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for container in var.objects.containers :
      [for item in container.sysctls : item == null || can(regex("^[\\t -~]+$", item))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, container in var.objects.containers : [
      for name, item in container.sysctls :
      item == null || can(regex("^[\\t -~]+$", item))
      ? ""
      : "${path}.sysctls[${jsonencode(name)}] is not valid; use a number, or one line of text"
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for container in var.objects.containers :
      [for name in keys(container.extra_hosts) : can(regex("^\\w[\\w.-]{0,252}$", name))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, container in var.objects.containers : [
      for name in keys(container.extra_hosts) :
      can(regex("^\\w[\\w.-]{0,252}$", name))
      ? ""
      : "${path}.extra_hosts name ${try(issensitive(container.extra_hosts), true) ? "(hidden)" : jsonencode(name)} is not valid; use a host name, as in \"db.internal\""
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for container in var.objects.containers : [for item in container.extra_hosts :
      item == null
      || can(regex(
        "^(?:(?:(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])\\.){3}(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])|(?:[0-9a-fA-F]{0,4}:){2,7}(?:[0-9a-fA-F]{0,4}|(?:(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])\\.){3}(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9]))|host-gateway)$",
        item,
      ))
    ]]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, container in var.objects.containers : [
      for name, item in container.extra_hosts :
      item == null
      || can(regex(
        "^(?:(?:(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])\\.){3}(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])|(?:[0-9a-fA-F]{0,4}:){2,7}(?:[0-9a-fA-F]{0,4}|(?:(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])\\.){3}(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9]))|host-gateway)$",
        item,
      ))
      ? ""
      : "${path}.extra_hosts[${jsonencode(name)}] is not valid; use an IP address, or \"host-gateway\" for the VM"
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for container in var.objects.containers :
      [for name in keys(container.labels) : can(regex("^[!-<>-~]+$", name)) && !can(regex("^container-vm$", name))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, container in var.objects.containers : [
      for name in keys(container.labels) :
      can(regex("^[!-<>-~]+$", name)) && !can(regex("^container-vm$", name))
      ? ""
      : "${path}.labels name ${try(issensitive(container.labels), true) ? "(hidden)" : jsonencode(name)} is not valid; use ASCII with no \"=\" or space, and leave \"container-vm\" to the agent"
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for container in var.objects.containers :
      [for item in container.labels : item == null || can(regex("^[^\\x00]*$", item))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, container in var.objects.containers : [
      for name, item in container.labels :
      item == null || can(regex("^[^\\x00]*$", item))
      ? ""
      : "${path}.labels[${jsonencode(name)}] is not valid; use text with no NUL character"
    ]]))))
  }

  # Files
  validation {
    condition = alltrue([for file in var.objects.files :
      file.content_base64 == null
      || can(regex("^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$", file.content_base64))
    ])
    error_message = nonsensitive(join("\n", compact([for path, file in var.objects.files :
      file.content_base64 == null
      || can(regex("^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$", file.content_base64))
      ? ""
      : "${path}.content_base64 is not valid; use padded base64 with no line breaks"
    ])))
  }

  validation {
    condition = alltrue([for file in var.objects.files : file.mode == null || can(regex("^[0-7]{3,4}$", file.mode))])
    error_message = nonsensitive(join("\n", compact([for path, file in var.objects.files :
      file.mode == null || can(regex("^[0-7]{3,4}$", file.mode))
      ? ""
      : "${path}.mode is not valid; use octal digits as text, as in \"0640\""
    ])))
  }

  validation {
    condition = alltrue([for file in var.objects.files :
      file.owner == null || can(regex("^[0-9]{1,9}(:[0-9]{1,9})?$", file.owner))
    ])
    error_message = nonsensitive(join("\n", compact([for path, file in var.objects.files :
      file.owner == null || can(regex("^[0-9]{1,9}(:[0-9]{1,9})?$", file.owner))
      ? ""
      : "${path}.owner is not valid; use numeric ids, as in \"1000\" or \"1000:1000\""
    ])))
  }

  # Volumes
  validation {
    condition = alltrue([for volume in var.objects.volumes :
      volume.mount_path == null
      || can(regex("^(/([^/.:\\n]|\\.[^/.:\\n]|\\.\\.[^/:\\n])[^/:\\n]*)+/?$", volume.mount_path))
    ])
    error_message = nonsensitive(join("\n", compact([for path, volume in var.objects.volumes :
      volume.mount_path == null
      || can(regex("^(/([^/.:\\n]|\\.[^/.:\\n]|\\.\\.[^/:\\n])[^/:\\n]*)+/?$", volume.mount_path))
      ? ""
      : "${path}.mount_path is not valid; use an absolute path below \"/\", with no \":\", \".\" or \"..\" part"
    ])))
  }

  validation {
    condition = alltrue(flatten([for volume in var.objects.volumes : [for name in ["read_only", "disposable"] :
      volume[name] == null ? true : contains(["true", "false"], volume[name])
    ]]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, volume in var.objects.volumes : [
      for name in ["read_only", "disposable"] :
      (volume[name] == null ? true : contains(["true", "false"], volume[name]))
      ? ""
      : "${path}.${name} is not valid; use true or false"
    ]]))))
  }

  validation {
    condition = alltrue([for volume in var.objects.volumes :
      volume.propagation == null
      ? true
      : contains(["rprivate", "rslave", "rshared", "private", "slave", "shared"], volume.propagation)
    ])
    error_message = nonsensitive(join("\n", compact([for path, volume in var.objects.volumes :
      (
        volume.propagation == null
        ? true
        : contains(["rprivate", "rslave", "rshared", "private", "slave", "shared"], volume.propagation)
      )
      ? ""
      : "${path}.propagation is not valid; use one of \"rprivate\", \"rslave\", \"rshared\", \"private\", \"slave\", \"shared\""
    ])))
  }

  validation {
    condition = alltrue([for volume in var.objects.volumes :
      volume.named == null || can(regex("^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$", volume.named))
    ])
    error_message = nonsensitive(join("\n", compact([for path, volume in var.objects.volumes :
      volume.named == null || can(regex("^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$", volume.named))
      ? ""
      : "${path}.named is not valid; use up to 63 letters, digits, \"_\", \".\" or \"-\", starting with a letter or digit"
    ])))
  }

  validation {
    condition = alltrue([for volume in var.objects.volumes :
      volume.host_path == null || can(regex("^/[^:\\n]*$", volume.host_path))
    ])
    error_message = nonsensitive(join("\n", compact([for path, volume in var.objects.volumes :
      volume.host_path == null || can(regex("^/[^:\\n]*$", volume.host_path))
      ? ""
      : "${path}.host_path is not valid; use an absolute path with no \":\""
    ])))
  }

  # Memories
  validation {
    condition = alltrue([for memory in var.objects.memories :
      memory.name == null || can(regex("^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$", memory.name))
    ])
    error_message = nonsensitive(join("\n", compact([for path, memory in var.objects.memories :
      memory.name == null || can(regex("^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$", memory.name))
      ? ""
      : "${path}.name is not valid; use up to 63 letters, digits, \"_\", \".\" or \"-\", starting with a letter or digit"
    ])))
  }

  validation {
    condition = alltrue([for memory in var.objects.memories :
      can(parseint(memory.size_mib, 10)) ? memory.size_mib >= 1 && memory.size_mib <= 33554432 : memory.size_mib == null
    ])
    error_message = nonsensitive(join("\n", compact([for path, memory in var.objects.memories :
      (
        can(parseint(memory.size_mib, 10))
        ? memory.size_mib >= 1 && memory.size_mib <= 33554432
        : memory.size_mib == null
      )
      ? ""
      : "${path}.size_mib is not valid; use a whole number from 1 to 33554432"
    ])))
  }

  # Disk mounts
  validation {
    condition = alltrue([for disk_mount in var.objects.disk_mounts :
      disk_mount.device_name == null || can(regex("^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$", disk_mount.device_name))
    ])
    error_message = nonsensitive(join("\n", compact([for path, disk_mount in var.objects.disk_mounts :
      disk_mount.device_name == null || can(regex("^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$", disk_mount.device_name))
      ? ""
      : "${path}.device_name is not valid; use the name that the disk is attached under: up to 63 letters, digits, \"_\", \".\" or \"-\""
    ])))
  }

  validation {
    condition = alltrue([for disk_mount in var.objects.disk_mounts :
      can(parseint(disk_mount.partition, 10))
      ? disk_mount.partition >= 0 && disk_mount.partition <= 128
      : disk_mount.partition == null
    ])
    error_message = nonsensitive(join("\n", compact([for path, disk_mount in var.objects.disk_mounts :
      (
        can(parseint(disk_mount.partition, 10))
        ? disk_mount.partition >= 0 && disk_mount.partition <= 128
        : disk_mount.partition == null
      )
      ? ""
      : "${path}.partition is not valid; use a whole number from 0 to 128"
    ])))
  }

  validation {
    condition = alltrue([for disk_mount in var.objects.disk_mounts :
      disk_mount.owner == null || can(regex("^[0-9]{1,9}(:[0-9]{1,9})?$", disk_mount.owner))
    ])
    error_message = nonsensitive(join("\n", compact([for path, disk_mount in var.objects.disk_mounts :
      disk_mount.owner == null || can(regex("^[0-9]{1,9}(:[0-9]{1,9})?$", disk_mount.owner))
      ? ""
      : "${path}.owner is not valid; use numeric ids, as in \"1000\" or \"1000:1000\""
    ])))
  }

  validation {
    condition = alltrue([for disk_mount in var.objects.disk_mounts :
      disk_mount.mode == null || can(regex("^[0-7]{3,4}$", disk_mount.mode))
    ])
    error_message = nonsensitive(join("\n", compact([for path, disk_mount in var.objects.disk_mounts :
      disk_mount.mode == null || can(regex("^[0-7]{3,4}$", disk_mount.mode))
      ? ""
      : "${path}.mode is not valid; use octal digits as text, as in \"0640\""
    ])))
  }

  # Health checks
  validation {
    condition = alltrue([for health_check in var.objects.health_checks :
      health_check.none == null || can(regex("^true$", health_check.none))
    ])
    error_message = nonsensitive(join("\n", compact([for path, health_check in var.objects.health_checks :
      health_check.none == null || can(regex("^true$", health_check.none))
      ? ""
      : "${path}.none is not valid; use true, or leave it out"
    ])))
  }

  validation {
    condition = alltrue(flatten([for health_check in var.objects.health_checks : [
      for name in ["startup_seconds", "interval_seconds"] :
      can(parseint(health_check[name], 10))
      ? health_check[name] >= 1 && health_check[name] <= 3600
      : health_check[name] == null
    ]]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, health_check in var.objects.health_checks : [
      for name in ["startup_seconds", "interval_seconds"] :
      (
        can(parseint(health_check[name], 10))
        ? health_check[name] >= 1 && health_check[name] <= 3600
        : health_check[name] == null
      )
      ? ""
      : "${path}.${name} is not valid; use a whole number from 1 to 3600"
    ]]))))
  }

  validation {
    condition = alltrue([for health_check in var.objects.health_checks :
      can(parseint(health_check.timeout_seconds, 10))
      ? health_check.timeout_seconds >= 1 && health_check.timeout_seconds <= 300
      : health_check.timeout_seconds == null
    ])
    error_message = nonsensitive(join("\n", compact([for path, health_check in var.objects.health_checks :
      (
        can(parseint(health_check.timeout_seconds, 10))
        ? health_check.timeout_seconds >= 1 && health_check.timeout_seconds <= 300
        : health_check.timeout_seconds == null
      )
      ? ""
      : "${path}.timeout_seconds is not valid; use a whole number from 1 to 300"
    ])))
  }

  validation {
    condition = alltrue([for health_check in var.objects.health_checks :
      can(parseint(health_check.failure_threshold, 10))
      ? health_check.failure_threshold >= 1 && health_check.failure_threshold <= 100
      : health_check.failure_threshold == null
    ])
    error_message = nonsensitive(join("\n", compact([for path, health_check in var.objects.health_checks :
      (
        can(parseint(health_check.failure_threshold, 10))
        ? health_check.failure_threshold >= 1 && health_check.failure_threshold <= 100
        : health_check.failure_threshold == null
      )
      ? ""
      : "${path}.failure_threshold is not valid; use a whole number from 1 to 100"
    ])))
  }

  validation {
    condition = alltrue(flatten([for health_check in var.objects.health_checks :
      [for item in health_check.command : item == null || can(regex("^[^\\x00]*$", item))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, health_check in var.objects.health_checks : [
      for index, item in health_check.command :
      item == null || can(regex("^[^\\x00]*$", item))
      ? ""
      : "${path}.command[${index}] is not valid; use text with no NUL character"
    ]]))))
  }

  # Http probes
  validation {
    condition = alltrue([for http_probe in var.objects.http_probes :
      can(parseint(http_probe.port, 10)) ? http_probe.port >= 1 && http_probe.port <= 65535 : http_probe.port == null
    ])
    error_message = nonsensitive(join("\n", compact([for path, http_probe in var.objects.http_probes :
      (can(parseint(http_probe.port, 10)) ? http_probe.port >= 1 && http_probe.port <= 65535 : http_probe.port == null)
      ? ""
      : "${path}.port is not valid; use a whole number from 1 to 65535"
    ])))
  }

  validation {
    condition = alltrue([for http_probe in var.objects.http_probes :
      http_probe.path == null || can(regex("^/[!-~]*$", http_probe.path))
    ])
    error_message = nonsensitive(join("\n", compact([for path, http_probe in var.objects.http_probes :
      http_probe.path == null || can(regex("^/[!-~]*$", http_probe.path))
      ? ""
      : "${path}.path is not valid; start it with \"/\", and percent-encode spaces and other characters"
    ])))
  }

  validation {
    condition = alltrue([for http_probe in var.objects.http_probes :
      http_probe.https == null ? true : contains(["true", "false"], http_probe.https)
    ])
    error_message = nonsensitive(join("\n", compact([for path, http_probe in var.objects.http_probes :
      (http_probe.https == null ? true : contains(["true", "false"], http_probe.https))
      ? ""
      : "${path}.https is not valid; use true or false"
    ])))
  }

  validation {
    condition = alltrue(flatten([for http_probe in var.objects.http_probes :
      [for name in keys(http_probe.headers) : can(regex("^[\\w!#$%&'*+.^`|~-]+$", name))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, http_probe in var.objects.http_probes : [
      for name in keys(http_probe.headers) :
      can(regex("^[\\w!#$%&'*+.^`|~-]+$", name))
      ? ""
      : "${path}.headers name ${try(issensitive(http_probe.headers), true) ? "(hidden)" : jsonencode(name)} is not valid; use a header's name with no \":\", as in \"Host\""
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for http_probe in var.objects.http_probes :
      [for item in http_probe.headers : item == null || can(regex("^[\\t -~]*$", item))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, http_probe in var.objects.http_probes : [
      for name, item in http_probe.headers :
      item == null || can(regex("^[\\t -~]*$", item))
      ? ""
      : "${path}.headers[${jsonencode(name)}] is not valid; use one line of ASCII"
    ]]))))
  }

  # Tcp probes
  validation {
    condition = alltrue([for tcp_probe in var.objects.tcp_probes :
      can(parseint(tcp_probe.port, 10)) ? tcp_probe.port >= 1 && tcp_probe.port <= 65535 : tcp_probe.port == null
    ])
    error_message = nonsensitive(join("\n", compact([for path, tcp_probe in var.objects.tcp_probes :
      (can(parseint(tcp_probe.port, 10)) ? tcp_probe.port >= 1 && tcp_probe.port <= 65535 : tcp_probe.port == null)
      ? ""
      : "${path}.port is not valid; use a whole number from 1 to 65535"
    ])))
  }

  # Secrets
  validation {
    condition = alltrue([for secret in var.objects.secrets :
      secret.secret == null
      || can(regex("^(projects/[a-z0-9:.-]+/(locations/[a-z0-9-]+/)?secrets/)?[A-Za-z0-9_-]{1,255}$", secret.secret))
    ])
    error_message = nonsensitive(join("\n", compact([for path, secret in var.objects.secrets :
      secret.secret == null
      || can(regex("^(projects/[a-z0-9:.-]+/(locations/[a-z0-9-]+/)?secrets/)?[A-Za-z0-9_-]{1,255}$", secret.secret))
      ? ""
      : "${path}.secret is not valid; use the id of a secret in Secret Manager, or \"projects/PROJECT/[locations/LOCATION/]secrets/ID\", and give its version apart"
    ])))
  }

  validation {
    condition = alltrue([for secret in var.objects.secrets :
      secret.version == null || can(regex("^[A-Za-z0-9_-]{1,63}$", secret.version))
    ])
    error_message = nonsensitive(join("\n", compact([for path, secret in var.objects.secrets :
      secret.version == null || can(regex("^[A-Za-z0-9_-]{1,63}$", secret.version))
      ? ""
      : "${path}.version is not valid; use a version number, an alias or \"latest\""
    ])))
  }

  validation {
    condition = alltrue([for secret in var.objects.secrets :
      secret.project == null || can(regex("^[a-z0-9:.-]+$", secret.project))
    ])
    error_message = nonsensitive(join("\n", compact([for path, secret in var.objects.secrets :
      secret.project == null || can(regex("^[a-z0-9:.-]+$", secret.project))
      ? ""
      : "${path}.project is not valid; use a project's id or number"
    ])))
  }

  validation {
    condition = alltrue([for secret in var.objects.secrets :
      secret.location == null || can(regex("^([a-z]{2}|[a-z]+-[a-z0-9-]*[0-9])$", secret.location))
    ])
    error_message = nonsensitive(join("\n", compact([for path, secret in var.objects.secrets :
      secret.location == null || can(regex("^([a-z]{2}|[a-z]+-[a-z0-9-]*[0-9])$", secret.location))
      ? ""
      : "${path}.location is not valid; use a region, as in \"europe-west3\", or leave it out for a global secret"
    ])))
  }

  validation {
    condition = alltrue(flatten([for secret in var.objects.secrets :
      [for name in ["prefix", "suffix"] : secret[name] == null || can(regex("^[^\\x00]*$", secret[name]))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, secret in var.objects.secrets : [
      for name in ["prefix", "suffix"] :
      secret[name] == null || can(regex("^[^\\x00]*$", secret[name]))
      ? ""
      : "${path}.${name} is not valid; use text with no NUL character"
    ]]))))
  }

  validation {
    condition = alltrue([for secret in var.objects.secrets :
      secret.url_encode == null ? true : contains(["true", "false"], secret.url_encode)
    ])
    error_message = nonsensitive(join("\n", compact([for path, secret in var.objects.secrets :
      (secret.url_encode == null ? true : contains(["true", "false"], secret.url_encode))
      ? ""
      : "${path}.url_encode is not valid; use true or false"
    ])))
  }

  # Devices
  validation {
    condition = alltrue(flatten([for device in var.objects.devices :
      [for name in ["host_path", "container_path"] : device[name] == null || can(regex("^/[^:\\n]*$", device[name]))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, device in var.objects.devices : [
      for name in ["host_path", "container_path"] :
      device[name] == null || can(regex("^/[^:\\n]*$", device[name]))
      ? ""
      : "${path}.${name} is not valid; use an absolute path with no \":\""
    ]]))))
  }

  validation {
    condition = alltrue([for device in var.objects.devices :
      device.permissions == null ? true : contains(["r", "w", "m", "rw", "rm", "wm", "rwm"], device.permissions)
    ])
    error_message = nonsensitive(join("\n", compact([for path, device in var.objects.devices :
      (device.permissions == null ? true : contains(["r", "w", "m", "rw", "rm", "wm", "rwm"], device.permissions))
      ? ""
      : "${path}.permissions is not valid; use one of \"r\", \"w\", \"m\", \"rw\", \"rm\", \"wm\", \"rwm\""
    ])))
  }

  # Ulimits
  validation {
    condition = alltrue(flatten([for ulimit in var.objects.ulimits : [for name in ["soft", "hard"] :
      can(parseint(ulimit[name], 10)) ? ulimit[name] >= -1 && ulimit[name] <= 9007199254740991 : ulimit[name] == null
    ]]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, ulimit in var.objects.ulimits : [
      for name in ["soft", "hard"] :
      (can(parseint(ulimit[name], 10)) ? ulimit[name] >= -1 && ulimit[name] <= 9007199254740991 : ulimit[name] == null)
      ? ""
      : "${path}.${name} is not valid; use a whole number from -1 to 9007199254740991"
    ]]))))
  }

  # Loggings
  validation {
    condition = alltrue([for logging in var.objects.loggings :
      logging.driver == null || can(regex("^[a-z0-9][\\w./:-]*$", logging.driver))
    ])
    error_message = nonsensitive(join("\n", compact([for path, logging in var.objects.loggings :
      logging.driver == null || can(regex("^[a-z0-9][\\w./:-]*$", logging.driver))
      ? ""
      : "${path}.driver is not valid; use a Docker log driver"
    ])))
  }

  validation {
    condition = alltrue([for logging in var.objects.loggings :
      can(parseint(logging.max_size_mib, 10))
      ? logging.max_size_mib >= 1 && logging.max_size_mib <= 102400
      : logging.max_size_mib == null
    ])
    error_message = nonsensitive(join("\n", compact([for path, logging in var.objects.loggings :
      (
        can(parseint(logging.max_size_mib, 10))
        ? logging.max_size_mib >= 1 && logging.max_size_mib <= 102400
        : logging.max_size_mib == null
      )
      ? ""
      : "${path}.max_size_mib is not valid; use a whole number from 1 to 102400"
    ])))
  }

  validation {
    condition = alltrue([for logging in var.objects.loggings :
      can(parseint(logging.max_files, 10))
      ? logging.max_files >= 1 && logging.max_files <= 1000
      : logging.max_files == null
    ])
    error_message = nonsensitive(join("\n", compact([for path, logging in var.objects.loggings :
      (
        can(parseint(logging.max_files, 10))
        ? logging.max_files >= 1 && logging.max_files <= 1000
        : logging.max_files == null
      )
      ? ""
      : "${path}.max_files is not valid; use a whole number from 1 to 1000"
    ])))
  }

  # Network interfaces
  validation {
    condition = alltrue(flatten([for network_interface in var.objects.network_interfaces : [
      for name in ["network", "subnetwork", "subnetwork_project"] :
      network_interface[name] == null || can(regex("^[^\\0]", network_interface[name]))
    ]]))
    error_message = nonsensitive(join("\n", compact(flatten([
      for path, network_interface in var.objects.network_interfaces :
      [for name in ["network", "subnetwork", "subnetwork_project"] :
        network_interface[name] == null || can(regex("^[^\\0]", network_interface[name]))
        ? ""
        : "${path}.${name} is not valid; give a value, or leave it out"
      ]
    ]))))
  }

  validation {
    condition = alltrue(flatten([for network_interface in var.objects.network_interfaces : [
      for name in ["external_ip", "external_ipv6"] :
      network_interface[name] == null ? true : contains(["true", "false"], network_interface[name])
    ]]))
    error_message = nonsensitive(join("\n", compact(flatten([
      for path, network_interface in var.objects.network_interfaces :
      [for name in ["external_ip", "external_ipv6"] :
        (network_interface[name] == null ? true : contains(["true", "false"], network_interface[name]))
        ? ""
        : "${path}.${name} is not valid; use true or false"
      ]
    ]))))
  }

  validation {
    condition = alltrue([for network_interface in var.objects.network_interfaces :
      network_interface.network_tier == null ? true : contains(["PREMIUM", "STANDARD"], network_interface.network_tier)
    ])
    error_message = nonsensitive(join("\n", compact([for path, network_interface in var.objects.network_interfaces :
      (
        network_interface.network_tier == null
        ? true
        : contains(["PREMIUM", "STANDARD"], network_interface.network_tier)
      )
      ? ""
      : "${path}.network_tier is not valid; use one of \"PREMIUM\", \"STANDARD\""
    ])))
  }

  validation {
    condition = alltrue([for network_interface in var.objects.network_interfaces :
      network_interface.nic_type == null ? true : contains(["GVNIC", "VIRTIO_NET"], network_interface.nic_type)
    ])
    error_message = nonsensitive(join("\n", compact([for path, network_interface in var.objects.network_interfaces :
      (network_interface.nic_type == null ? true : contains(["GVNIC", "VIRTIO_NET"], network_interface.nic_type))
      ? ""
      : "${path}.nic_type is not valid; use one of \"GVNIC\", \"VIRTIO_NET\""
    ])))
  }

  validation {
    condition = alltrue([for network_interface in var.objects.network_interfaces :
      network_interface.stack_type == null ? true : contains(["IPV4_ONLY", "IPV4_IPV6"], network_interface.stack_type)
    ])
    error_message = nonsensitive(join("\n", compact([for path, network_interface in var.objects.network_interfaces :
      (network_interface.stack_type == null ? true : contains(["IPV4_ONLY", "IPV4_IPV6"], network_interface.stack_type))
      ? ""
      : "${path}.stack_type is not valid; use one of \"IPV4_ONLY\", \"IPV4_IPV6\""
    ])))
  }

  # Disks
  validation {
    condition = alltrue([for disk in var.objects.disks :
      can(parseint(disk.size_gb, 10)) ? disk.size_gb >= 1 && disk.size_gb <= 65536 : disk.size_gb == null
    ])
    error_message = nonsensitive(join("\n", compact([for path, disk in var.objects.disks :
      (can(parseint(disk.size_gb, 10)) ? disk.size_gb >= 1 && disk.size_gb <= 65536 : disk.size_gb == null)
      ? ""
      : "${path}.size_gb is not valid; use a whole number from 1 to 65536"
    ])))
  }

  validation {
    condition = alltrue([for disk in var.objects.disks :
      disk.name == null || can(regex("^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$", disk.name))
    ])
    error_message = nonsensitive(join("\n", compact([for path, disk in var.objects.disks :
      disk.name == null || can(regex("^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$", disk.name))
      ? ""
      : "${path}.name is not valid; use up to 63 lower-case letters, digits or \"-\", starting with a letter and not ending in \"-\""
    ])))
  }

  validation {
    condition = alltrue(flatten([for disk in var.objects.disks : [for name in ["deletion_protection", "read_only"] :
      disk[name] == null ? true : contains(["true", "false"], disk[name])
    ]]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, disk in var.objects.disks : [
      for name in ["deletion_protection", "read_only"] :
      (disk[name] == null ? true : contains(["true", "false"], disk[name]))
      ? ""
      : "${path}.${name} is not valid; use true or false"
    ]]))))
  }

  validation {
    condition = alltrue([for disk in var.objects.disks :
      disk.kms_key == null
      || can(regex("^projects/[^/]+/locations/[^/]+/keyRings/[^/]+/cryptoKeys/[^/]+$", disk.kms_key))
    ])
    error_message = nonsensitive(join("\n", compact([for path, disk in var.objects.disks :
      disk.kms_key == null
      || can(regex("^projects/[^/]+/locations/[^/]+/keyRings/[^/]+/cryptoKeys/[^/]+$", disk.kms_key))
      ? ""
      : "${path}.kms_key is not valid; use a key's id with no version, as in \"projects/PROJECT/locations/LOCATION/keyRings/RING/cryptoKeys/KEY\""
    ])))
  }

  validation {
    condition = alltrue([for disk in var.objects.disks :
      disk.source_snapshot == null || can(regex("(^|/)global/snapshots/[^/]+$", disk.source_snapshot))
    ])
    error_message = nonsensitive(join("\n", compact([for path, disk in var.objects.disks :
      disk.source_snapshot == null || can(regex("(^|/)global/snapshots/[^/]+$", disk.source_snapshot))
      ? ""
      : "${path}.source_snapshot is not valid; use its id, as in \"projects/PROJECT/global/snapshots/NAME\""
    ])))
  }

  validation {
    condition = alltrue([for disk in var.objects.disks :
      disk.snapshot_schedule == null || can(regex("^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$", disk.snapshot_schedule))
    ])
    error_message = nonsensitive(join("\n", compact([for path, disk in var.objects.disks :
      disk.snapshot_schedule == null || can(regex("^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$", disk.snapshot_schedule))
      ? ""
      : "${path}.snapshot_schedule is not valid; use the policy's name, not its id or link"
    ])))
  }

  validation {
    condition = alltrue(flatten([for disk in var.objects.disks :
      [for name in keys(disk.labels) : can(regex("^[\\p{Ll}\\p{Lo}][\\p{Ll}\\p{Lo}\\p{N}_-]{0,62}$", name))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, disk in var.objects.disks : [
      for name in keys(disk.labels) :
      can(regex("^[\\p{Ll}\\p{Lo}][\\p{Ll}\\p{Lo}\\p{N}_-]{0,62}$", name))
      ? ""
      : "${path}.labels name ${try(issensitive(disk.labels), true) ? "(hidden)" : jsonencode(name)} is not valid; start with a lower-case letter, and use up to 63 of those, digits, \"_\" or \"-\""
    ]]))))
  }

  validation {
    condition = alltrue(flatten([for disk in var.objects.disks :
      [for item in disk.labels : item == null || can(regex("^[\\p{Ll}\\p{Lo}\\p{N}_-]{1,63}$", item))]
    ]))
    error_message = nonsensitive(join("\n", compact(flatten([for path, disk in var.objects.disks : [
      for name, item in disk.labels :
      item == null || can(regex("^[\\p{Ll}\\p{Lo}\\p{N}_-]{1,63}$", item))
      ? ""
      : "${path}.labels[${jsonencode(name)}] is not valid; use 1 to 63 lower-case letters, digits, \"_\" or \"-\""
    ]]))))
  }

  # Gpus
  validation {
    condition = alltrue([for gpu in var.objects.gpus : gpu.type == null || can(regex("^nvidia-[a-z0-9-]+$", gpu.type))])
    error_message = nonsensitive(join("\n", compact([for path, gpu in var.objects.gpus :
      gpu.type == null || can(regex("^nvidia-[a-z0-9-]+$", gpu.type))
      ? ""
      : "${path}.type is not valid; use a model, as in \"nvidia-tesla-t4\""
    ])))
  }

  validation {
    condition = alltrue([for gpu in var.objects.gpus :
      can(parseint(gpu.count, 10)) ? gpu.count >= 1 && gpu.count <= 16 : gpu.count == null
    ])
    error_message = nonsensitive(join("\n", compact([for path, gpu in var.objects.gpus :
      (can(parseint(gpu.count, 10)) ? gpu.count >= 1 && gpu.count <= 16 : gpu.count == null)
      ? ""
      : "${path}.count is not valid; use a whole number from 1 to 16"
    ])))
  }

  validation {
    condition = alltrue([for gpu in var.objects.gpus :
      gpu.driver_version == null || can(regex("^(default|latest|R\\d+|\\d+(\\.\\d+){1,2})$", gpu.driver_version))
    ])
    error_message = nonsensitive(join("\n", compact([for path, gpu in var.objects.gpus :
      gpu.driver_version == null || can(regex("^(default|latest|R\\d+|\\d+(\\.\\d+){1,2})$", gpu.driver_version))
      ? ""
      : "${path}.driver_version is not valid; use \"default\", \"latest\", a branch such as \"R580\", or a version such as \"580.65.06\""
    ])))
  }
}
