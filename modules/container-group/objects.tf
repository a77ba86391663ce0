# Generated from the constructs by `npm run generate`. Do not edit.

# The objects in the inputs, typed and by their paths, for the rules and resources that read all of a kind.

locals {
  each_autoscaling = { for path, autoscaling in { autoscaling = module.types.autoscaling } :
    path => autoscaling if nonsensitive(autoscaling != null)
  }

  each_canary = { for path, canary in { canary = module.types.canary } :
    path => canary if nonsensitive(canary != null)
  }

  each_named_container = merge(
    { for path, container in { container = module.types.container } :
      path => container if nonsensitive(container != null)
    },
    { for path, canary in local.each_canary :
      "${path}.container" => canary.container if nonsensitive(canary.container != null)
    },
  )

  each_service = merge(
    { for name, service in module.types.services :
      "services[${jsonencode(name)}]" => service if nonsensitive(service != null)
    },
    merge([for path, canary in local.each_canary : { for name, service in canary.services :
      "${path}.services[${jsonencode(name)}]" => service if nonsensitive(service != null)
    }]...),
  )

  each_main = merge(local.each_named_container, local.each_service)

  each_sidecar = merge([for path, main in local.each_main :
    { for index, sidecar in main.sidecars : "${path}.sidecars[${index}]" => sidecar }
  ]...)

  each_container = merge(local.each_main, local.each_sidecar)

  each_health_check = { for path, container in local.each_container :
    "${path}.health_check" => container.health_check if nonsensitive(container.health_check != null)
  }

  each_task = merge([for path, main in local.each_main :
    { for index, task in main.before_deploy : "${path}.before_deploy[${index}]" => task }
  ]...)

  each_volume = merge(
    merge([for path, task in local.each_task :
      { for index, volume in task.volumes : "${path}.volumes[${index}]" => volume }
    ]...),
    merge([for path, container in local.each_container :
      { for index, volume in container.volumes : "${path}.volumes[${index}]" => volume }
    ]...),
  )

  each_proxy = { for path, main in local.each_main : "${path}.proxy" => main.proxy if nonsensitive(main.proxy != null) }

  each_certificate = { for path, proxy in local.each_proxy :
    "${path}.certificate" => proxy.certificate if nonsensitive(proxy.certificate != null)
  }

  each_file = merge(
    merge([for path, task in local.each_task :
      { for name, file in task.files : "${path}.files[${jsonencode(name)}]" => file if nonsensitive(file != null) }
    ]...),
    merge([for path, container in local.each_container :
      { for name, file in container.files : "${path}.files[${jsonencode(name)}]" => file if nonsensitive(file != null) }
    ]...),
  )

  each_registry_credentials = { for path, container in local.each_container :
    "${path}.registry_credentials" => container.registry_credentials
    if nonsensitive(container.registry_credentials != null)
  }

  each = {
    disk = { for name, disk in module.types.disks : "disks[${jsonencode(name)}]" => disk if nonsensitive(disk != null) }
    disk_mount = { for path, volume in local.each_volume :
      "${path}.disk" => volume.disk if nonsensitive(volume.disk != null)
    }
    http_probe = { for path, health_check in local.each_health_check :
      "${path}.http" => health_check.http if nonsensitive(health_check.http != null)
    }
    memory = { for path, volume in local.each_volume :
      "${path}.memory" => volume.memory if nonsensitive(volume.memory != null)
    }
    network_interface = { for index, network_interface in module.types.additional_network_interfaces :
      "additional_network_interfaces[${index}]" => network_interface
    }
    port = merge([for path, main in local.each_main :
      { for index, port in main.ports : "${path}.ports[${index}]" => port }
    ]...)
    schedule = merge([for path, autoscaling in local.each_autoscaling : { for name, schedule in autoscaling.schedules :
      "${path}.schedules[${jsonencode(name)}]" => schedule if nonsensitive(schedule != null)
    }]...)
    secret = merge(
      merge([for path, task in local.each_task : { for name, secret in task.secrets :
        "${path}.secrets[${jsonencode(name)}]" => secret if nonsensitive(secret != null)
      }]...),
      { for path, certificate in local.each_certificate : "${path}.chain" => certificate.chain },
      { for path, certificate in local.each_certificate : "${path}.key" => certificate.key },
      merge([for path, container in local.each_container : { for name, secret in container.secrets :
        "${path}.secrets[${jsonencode(name)}]" => secret if nonsensitive(secret != null)
      }]...),
      { for path, file in local.each_file : "${path}.secret" => file.secret if nonsensitive(file.secret != null) },
      { for path, registry_credentials in local.each_registry_credentials :
        "${path}.password" => registry_credentials.password
      },
    )
    ulimit = merge([for path, container in local.each_container : { for name, ulimit in container.ulimits :
      "${path}.ulimits[${jsonencode(name)}]" => ulimit if nonsensitive(ulimit != null)
    }]...)
  }

  of_main = {
    each_container = { for path, container in local.each_container :
      path => container if !can(regex("^canary\\.", path))
    }
    each_disk_mount = { for path, disk_mount in local.each.disk_mount :
      path => disk_mount if !can(regex("^canary\\.", path))
    }
    each_health_check = { for path, health_check in local.each_health_check :
      path => health_check if !can(regex("^canary\\.", path))
    }
    each_service = { for path, service in local.each_service : path => service if !can(regex("^canary\\.", path)) }
    each_task    = { for path, task in local.each_task : path => task if !can(regex("^canary\\.", path)) }
    each_volume  = { for path, volume in local.each_volume : path => volume if !can(regex("^canary\\.", path)) }
  }

  of_canary = {
    each_container = { for path, container in local.each_container :
      path => container if can(regex("^canary\\.", path))
    }
    each_disk_mount = { for path, disk_mount in local.each.disk_mount :
      path => disk_mount if can(regex("^canary\\.", path))
    }
    each_health_check = { for path, health_check in local.each_health_check :
      path => health_check if can(regex("^canary\\.", path))
    }
    each_service = { for path, service in local.each_service : path => service if can(regex("^canary\\.", path)) }
    each_task    = { for path, task in local.each_task : path => task if can(regex("^canary\\.", path)) }
    each_volume  = { for path, volume in local.each_volume : path => volume if can(regex("^canary\\.", path)) }
  }

  each_image_user = merge(local.each_container, local.each_task, local.each_proxy)
}
