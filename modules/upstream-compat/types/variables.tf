# Generated from the constructs by `npm run generate`. Do not edit.

variable "container" {
  description = "The input container."
  type = object({
    image    = string
    command  = optional(list(string), [])
    args     = optional(list(string), [])
    env      = optional(map(string), {})
    env_file = optional(string)
    secrets = optional(map(object({
      secret     = string
      version    = optional(string, "latest")
      project    = optional(string)
      location   = optional(string)
      prefix     = optional(string, "")
      suffix     = optional(string, "")
      url_encode = optional(bool, false)
    })), {})
    files = optional(map(object({
      content        = optional(string)
      content_base64 = optional(string)
      secret = optional(object({
        secret     = string
        version    = optional(string, "latest")
        project    = optional(string)
        location   = optional(string)
        prefix     = optional(string, "")
        suffix     = optional(string, "")
        url_encode = optional(bool, false)
      }))
      mode  = optional(string, "0444")
      owner = optional(string, "0:0")
    })), {})
    volumes = optional(list(object({
      mount_path  = string
      read_only   = optional(bool, false)
      propagation = optional(string)
      named       = optional(string)
      host_path   = optional(string)
      memory = optional(object({
        name     = string
        size_mib = optional(number)
      }))
      disk = optional(object({
        device_name = string
        partition   = optional(number, 0)
        owner       = optional(string)
        mode        = optional(string)
      }))
      disposable = optional(bool)
    })), [])
    health_check = optional(object({
      http = optional(object({
        port    = number
        path    = optional(string, "/")
        headers = optional(map(string), {})
        https   = optional(bool, false)
      }))
      tcp = optional(object({
        port = number
      }))
      command           = optional(list(string))
      none              = optional(bool)
      startup_seconds   = optional(number, 60)
      timeout_seconds   = optional(number, 5)
      interval_seconds  = optional(number, 10)
      failure_threshold = optional(number, 3)
    }))
    settle_seconds            = optional(number, 5)
    stop_grace_period_seconds = optional(number, 10)
    stop_signal               = optional(string)
    init                      = optional(bool, false)
    registry_credentials = optional(object({
      username = string
      password = object({
        secret     = string
        version    = optional(string, "latest")
        project    = optional(string)
        location   = optional(string)
        prefix     = optional(string, "")
        suffix     = optional(string, "")
        url_encode = optional(bool, false)
      })
    }))
    user              = optional(string)
    extra_groups      = optional(list(string), [])
    working_directory = optional(string)
    privileged        = optional(bool, false)
    add_capabilities  = optional(list(string), [])
    drop_capabilities = optional(list(string), [])
    no_new_privileges = optional(bool, false)
    devices = optional(list(object({
      host_path      = string
      container_path = optional(string)
      permissions    = optional(string, "rwm")
    })), [])
    read_only_root_filesystem = optional(bool, false)
    memory_limit_mib          = optional(number)
    cpu_limit                 = optional(number)
    ulimits = optional(map(object({
      soft = number
      hard = optional(number)
    })), {})
    shm_size_mib = optional(number)
    sysctls      = optional(map(string), {})
    extra_hosts  = optional(map(string), {})
    labels       = optional(map(string), {})
    logging = optional(object({
      driver       = optional(string, "json-file")
      max_size_mib = optional(number, 100)
      max_files    = optional(number, 3)
      options      = optional(map(string), {})
    }))
    stdin           = optional(bool, false)
    tty             = optional(bool, false)
    depends_on      = optional(list(string), [])
    aliases         = optional(list(string), [])
    restart_policy  = optional(string, "Always")
    wait_for_exit   = optional(bool, false)
    schedule        = optional(string)
    time_zone       = optional(string, "UTC")
    timeout_seconds = optional(number)
    redeploy_token  = optional(string, "")
    ports = optional(list(object({
      host_port      = number
      container_port = number
      protocol       = optional(string, "tcp")
      host_address   = optional(string, "0.0.0.0")
    })), [])
    sidecars = optional(list(object({
      image    = string
      command  = optional(list(string), [])
      args     = optional(list(string), [])
      env      = optional(map(string), {})
      env_file = optional(string)
      secrets = optional(map(object({
        secret     = string
        version    = optional(string, "latest")
        project    = optional(string)
        location   = optional(string)
        prefix     = optional(string, "")
        suffix     = optional(string, "")
        url_encode = optional(bool, false)
      })), {})
      files = optional(map(object({
        content        = optional(string)
        content_base64 = optional(string)
        secret = optional(object({
          secret     = string
          version    = optional(string, "latest")
          project    = optional(string)
          location   = optional(string)
          prefix     = optional(string, "")
          suffix     = optional(string, "")
          url_encode = optional(bool, false)
        }))
        mode  = optional(string, "0444")
        owner = optional(string, "0:0")
      })), {})
      volumes = optional(list(object({
        mount_path  = string
        read_only   = optional(bool, false)
        propagation = optional(string)
        named       = optional(string)
        host_path   = optional(string)
        memory = optional(object({
          name     = string
          size_mib = optional(number)
        }))
        disk = optional(object({
          device_name = string
          partition   = optional(number, 0)
          owner       = optional(string)
          mode        = optional(string)
        }))
        disposable = optional(bool)
      })), [])
      health_check = optional(object({
        http = optional(object({
          port    = number
          path    = optional(string, "/")
          headers = optional(map(string), {})
          https   = optional(bool, false)
        }))
        tcp = optional(object({
          port = number
        }))
        command           = optional(list(string))
        none              = optional(bool)
        startup_seconds   = optional(number, 60)
        timeout_seconds   = optional(number, 5)
        interval_seconds  = optional(number, 10)
        failure_threshold = optional(number, 3)
      }))
      settle_seconds            = optional(number, 5)
      stop_grace_period_seconds = optional(number, 10)
      stop_signal               = optional(string)
      init                      = optional(bool, false)
      registry_credentials = optional(object({
        username = string
        password = object({
          secret     = string
          version    = optional(string, "latest")
          project    = optional(string)
          location   = optional(string)
          prefix     = optional(string, "")
          suffix     = optional(string, "")
          url_encode = optional(bool, false)
        })
      }))
      user              = optional(string)
      extra_groups      = optional(list(string), [])
      working_directory = optional(string)
      privileged        = optional(bool, false)
      add_capabilities  = optional(list(string), [])
      drop_capabilities = optional(list(string), [])
      no_new_privileges = optional(bool, false)
      devices = optional(list(object({
        host_path      = string
        container_path = optional(string)
        permissions    = optional(string, "rwm")
      })), [])
      read_only_root_filesystem = optional(bool, false)
      memory_limit_mib          = optional(number)
      cpu_limit                 = optional(number)
      ulimits = optional(map(object({
        soft = number
        hard = optional(number)
      })), {})
      shm_size_mib = optional(number)
      sysctls      = optional(map(string), {})
      extra_hosts  = optional(map(string), {})
      labels       = optional(map(string), {})
      logging = optional(object({
        driver       = optional(string, "json-file")
        max_size_mib = optional(number, 100)
        max_files    = optional(number, 3)
        options      = optional(map(string), {})
      }))
      stdin = optional(bool, false)
      tty   = optional(bool, false)
      name  = string
    })), [])
    before_deploy = optional(list(object({
      name    = string
      image   = optional(string)
      command = optional(list(string), [])
      args    = optional(list(string), [])
      env     = optional(map(string), {})
      secrets = optional(map(object({
        secret     = string
        version    = optional(string, "latest")
        project    = optional(string)
        location   = optional(string)
        prefix     = optional(string, "")
        suffix     = optional(string, "")
        url_encode = optional(bool, false)
      })), {})
      files = optional(map(object({
        content        = optional(string)
        content_base64 = optional(string)
        secret = optional(object({
          secret     = string
          version    = optional(string, "latest")
          project    = optional(string)
          location   = optional(string)
          prefix     = optional(string, "")
          suffix     = optional(string, "")
          url_encode = optional(bool, false)
        }))
        mode  = optional(string, "0444")
        owner = optional(string, "0:0")
      })), {})
      user = optional(string)
      volumes = optional(list(object({
        mount_path  = string
        read_only   = optional(bool, false)
        propagation = optional(string)
        named       = optional(string)
        host_path   = optional(string)
        memory = optional(object({
          name     = string
          size_mib = optional(number)
        }))
        disk = optional(object({
          device_name = string
          partition   = optional(number, 0)
          owner       = optional(string)
          mode        = optional(string)
        }))
        disposable = optional(bool)
      })), [])
      timeout_seconds = optional(number, 300)
      at_boot         = optional(bool, false)
    })), [])
    proxy = optional(object({
      port          = number
      protocol      = optional(string, "http")
      domains       = optional(list(string), [])
      path_prefix   = optional(string, "/")
      redirect_from = optional(list(string), [])
      certificate = optional(object({
        chain = object({
          secret     = string
          version    = optional(string, "latest")
          project    = optional(string)
          location   = optional(string)
          prefix     = optional(string, "")
          suffix     = optional(string, "")
          url_encode = optional(bool, false)
        })
        key = object({
          secret     = string
          version    = optional(string, "latest")
          project    = optional(string)
          location   = optional(string)
          prefix     = optional(string, "")
          suffix     = optional(string, "")
          url_encode = optional(bool, false)
        })
      }))
      trusted_proxies     = optional(list(string), [])
      access_log          = optional(bool)
      email               = optional(string)
      image               = optional(string)
      acme_directory      = optional(string)
      acme_ca_certificate = optional(string)
    }))
    name = optional(string, "app")
  })
}

variable "health_check" {
  description = "The input health_check."
  type = object({
    http = optional(object({
      port    = number
      path    = optional(string, "/")
      headers = optional(map(string), {})
      https   = optional(bool, false)
    }))
    tcp = optional(object({
      port = number
    }))
    command           = optional(list(string))
    none              = optional(bool)
    startup_seconds   = optional(number, 60)
    timeout_seconds   = optional(number, 5)
    interval_seconds  = optional(number, 10)
    failure_threshold = optional(number, 3)
  })
}
