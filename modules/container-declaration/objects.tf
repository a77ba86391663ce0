# Generated from the constructs by `npm run generate`. Do not edit.

# The objects in the inputs, typed and by their paths, for the rules and resources that read all of a kind.

locals {
  each_service = { for name, service in module.types.services :
    "services[${jsonencode(name)}]" => service if nonsensitive(service != null)
  }

  each_named_container = { for path, container in { container = module.types.container } :
    path => container if nonsensitive(container != null)
  }

  each_main = merge(local.each_named_container, local.each_service)

  each_sidecar = merge([for path, main in local.each_main :
    { for index, sidecar in main.sidecars : "${path}.sidecars[${index}]" => sidecar }
  ]...)

  each_container = merge(local.each_main, local.each_sidecar)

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

  each_file = merge(
    merge([for path, task in local.each_task :
      { for name, file in task.files : "${path}.files[${jsonencode(name)}]" => file if nonsensitive(file != null) }
    ]...),
    merge([for path, container in local.each_container :
      { for name, file in container.files : "${path}.files[${jsonencode(name)}]" => file if nonsensitive(file != null) }
    ]...),
  )

  each_health_check = { for path, container in local.each_container :
    "${path}.health_check" => container.health_check if nonsensitive(container.health_check != null)
  }

  each_proxy = { for path, main in local.each_main : "${path}.proxy" => main.proxy if nonsensitive(main.proxy != null) }

  each_certificate = { for path, proxy in local.each_proxy :
    "${path}.certificate" => proxy.certificate if nonsensitive(proxy.certificate != null)
  }

  each_registry_credentials = { for path, container in local.each_container :
    "${path}.registry_credentials" => container.registry_credentials
    if nonsensitive(container.registry_credentials != null)
  }

  each = {
    disk_mount = { for path, volume in local.each_volume :
      "${path}.disk" => volume.disk if nonsensitive(volume.disk != null)
    }
    memory = { for path, volume in local.each_volume :
      "${path}.memory" => volume.memory if nonsensitive(volume.memory != null)
    }
    port = merge([for path, main in local.each_main :
      { for index, port in main.ports : "${path}.ports[${index}]" => port }
    ]...)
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

  each_image_user = merge(local.each_container, local.each_task, local.each_proxy)
}
