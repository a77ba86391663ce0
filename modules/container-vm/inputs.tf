# Generated from the constructs by `npm run generate`. Do not edit.

# How the inputs are checked field by field, and then get their types.

# Checks each field by itself.
module "fields" {
  source = "./fields"

  settings = {
    subject                  = local.subject
    name                     = var.name
    zone                     = var.zone
    runtime                  = var.runtime
    project                  = var.project
    machine_type             = var.machine_type
    min_cpu_platform         = var.min_cpu_platform
    reservation_affinity     = var.reservation_affinity
    specific_reservation     = var.specific_reservation
    network                  = var.network
    subnetwork               = var.subnetwork
    subnetwork_project       = var.subnetwork_project
    network_tier             = var.network_tier
    nic_type                 = var.nic_type
    stack_type               = var.stack_type
    service_account          = var.service_account
    boot_image               = var.boot_image
    boot_disk_size_gb        = var.boot_disk_size_gb
    boot_disk_type           = var.boot_disk_type
    local_ssds               = var.local_ssds
    kms_key                  = var.kms_key
    confidential             = var.confidential
    on_host_maintenance      = var.on_host_maintenance
    max_run_duration_seconds = var.max_run_duration_seconds
    drain_seconds            = var.drain_seconds
    redeploy                 = var.redeploy
    external_ip_address      = var.external_ip_address
    internal_ip_address      = var.internal_ip_address
    boot_device_name         = var.boot_device_name
    hostname                 = var.hostname
    wait_timeout_seconds     = var.wait_timeout_seconds
    compute_endpoint         = var.compute_endpoint
    ssh_route                = var.ssh_route
  }
  objects = merge(local.objects, {
    mistakes   = local.mistakes
    mains      = merge(local.objects.named_containers, local.objects.services)
    containers = merge(local.objects.named_containers, local.objects.services, local.objects.sidecars)
  })
}

# Gives each input that holds objects its type and its defaults. This module's own variables have to be `any`, because a
# typed object drops a misspelt name in silence.
module "types" {
  source = "./types"

  container                     = var.container
  services                      = var.services
  additional_network_interfaces = var.additional_network_interfaces
  disks                         = var.disks
  gpu                           = var.gpu

  depends_on = [module.fields]
}

# Every object in the inputs, by its kind and its path. What stands in the place of one is passed over: the type of the
# object that holds it reports that. `reverse` takes only a list or a set.
locals {
  given_named_containers = { for path, container in { container = var.container } :
    path => container if can(keys(container))
  }

  given_services = merge([for path, services in { services = var.services } :
    { for name, service in services : "${path}[${jsonencode(name)}]" => service if can(keys(service)) }
    if can(keys(services))
  ]...)

  given_mains = merge(local.given_named_containers, local.given_services)

  given_sidecars = merge([for path, main in local.given_mains :
    { for index, sidecar in flatten([main.sidecars]) : "${path}.sidecars[${index}]" => sidecar if can(keys(sidecar)) }
    if can(length(reverse(main.sidecars)))
  ]...)

  given_tasks = merge([for path, main in local.given_mains :
    { for index, task in flatten([main.before_deploy]) : "${path}.before_deploy[${index}]" => task if can(keys(task)) }
    if can(length(reverse(main.before_deploy)))
  ]...)

  given_proxies = { for path, main in local.given_mains : "${path}.proxy" => main.proxy if can(keys(main.proxy)) }

  given_certificates = { for path, proxy in local.given_proxies :
    "${path}.certificate" => proxy.certificate if can(keys(proxy.certificate))
  }

  given_containers = merge(local.given_mains, local.given_sidecars)

  given_files = merge(
    merge([for path, task in local.given_tasks :
      { for name, file in task.files : "${path}.files[${jsonencode(name)}]" => file if can(keys(file)) }
      if can(keys(task.files))
    ]...),
    merge([for path, container in local.given_containers :
      { for name, file in container.files : "${path}.files[${jsonencode(name)}]" => file if can(keys(file)) }
      if can(keys(container.files))
    ]...),
  )

  given_volumes = merge(
    merge([for path, task in local.given_tasks :
      { for index, volume in flatten([task.volumes]) : "${path}.volumes[${index}]" => volume if can(keys(volume)) }
      if can(length(reverse(task.volumes)))
    ]...),
    merge([for path, container in local.given_containers :
      { for index, volume in flatten([container.volumes]) : "${path}.volumes[${index}]" => volume if can(keys(volume)) }
      if can(length(reverse(container.volumes)))
    ]...),
  )

  given_health_checks = { for path, container in local.given_containers :
    "${path}.health_check" => container.health_check if can(keys(container.health_check))
  }

  given_registry_credentials = { for path, container in local.given_containers :
    "${path}.registry_credentials" => container.registry_credentials if can(keys(container.registry_credentials))
  }

  given = {
    inputs = {
      "" = {
        container                     = var.container
        services                      = var.services
        metadata                      = var.metadata
        tags                          = var.tags
        labels                        = var.labels
        resource_policies             = var.resource_policies
        additional_network_interfaces = var.additional_network_interfaces
        scopes                        = var.scopes
        disks                         = var.disks
        gpu                           = var.gpu
      }
    }
    named_containers = local.given_named_containers
    services         = local.given_services
    ports = merge([for path, main in local.given_mains :
      { for index, port in flatten([main.ports]) : "${path}.ports[${index}]" => port if can(keys(port)) }
      if can(length(reverse(main.ports)))
    ]...)
    sidecars     = local.given_sidecars
    tasks        = local.given_tasks
    proxies      = local.given_proxies
    certificates = local.given_certificates
    files        = local.given_files
    volumes      = local.given_volumes
    memories = { for path, volume in local.given_volumes :
      "${path}.memory" => volume.memory if can(keys(volume.memory))
    }
    disk_mounts = { for path, volume in local.given_volumes :
      "${path}.disk" => volume.disk if can(keys(volume.disk))
    }
    health_checks = local.given_health_checks
    http_probes = { for path, health_check in local.given_health_checks :
      "${path}.http" => health_check.http if can(keys(health_check.http))
    }
    tcp_probes = { for path, health_check in local.given_health_checks :
      "${path}.tcp" => health_check.tcp if can(keys(health_check.tcp))
    }
    registry_credentials = local.given_registry_credentials
    secrets = merge(
      merge([for path, task in local.given_tasks :
        { for name, secret in task.secrets : "${path}.secrets[${jsonencode(name)}]" => secret if can(keys(secret)) }
        if can(keys(task.secrets))
      ]...),
      { for path, certificate in local.given_certificates :
        "${path}.chain" => certificate.chain if can(keys(certificate.chain))
      },
      { for path, certificate in local.given_certificates :
        "${path}.key" => certificate.key if can(keys(certificate.key))
      },
      merge([for path, container in local.given_containers : { for name, secret in container.secrets :
        "${path}.secrets[${jsonencode(name)}]" => secret if can(keys(secret))
      } if can(keys(container.secrets))]...),
      { for path, file in local.given_files : "${path}.secret" => file.secret if can(keys(file.secret)) },
      { for path, registry_credentials in local.given_registry_credentials :
        "${path}.password" => registry_credentials.password if can(keys(registry_credentials.password))
      },
    )
    devices = merge([for path, container in local.given_containers :
      { for index, device in flatten([container.devices]) : "${path}.devices[${index}]" => device if can(keys(device)) }
      if can(length(reverse(container.devices)))
    ]...)
    ulimits = merge([for path, container in local.given_containers :
      { for name, ulimit in container.ulimits : "${path}.ulimits[${jsonencode(name)}]" => ulimit if can(keys(ulimit)) }
      if can(keys(container.ulimits))
    ]...)
    loggings = { for path, container in local.given_containers :
      "${path}.logging" => container.logging if can(keys(container.logging))
    }
    network_interfaces = merge([
      for path, additional_network_interfaces in { additional_network_interfaces = var.additional_network_interfaces } :
      { for index, network_interface in flatten([additional_network_interfaces]) :
        "${path}[${index}]" => network_interface if can(keys(network_interface))
      }
      if can(length(reverse(additional_network_interfaces)))
    ]...)
    disks = merge([for path, disks in { disks = var.disks } :
      { for name, disk in disks : "${path}[${jsonencode(name)}]" => disk if can(keys(disk)) } if can(keys(disks))
    ]...)
    gpus = { for path, gpu in { gpu = var.gpu } : path => gpu if can(keys(gpu)) }
  }
}

locals {
  # The fields that each kind of object has.
  field_names = {
    inputs = [
      "additional_network_interfaces", "container", "disks", "gpu", "labels", "metadata", "resource_policies", "scopes",
      "services", "tags",
    ]
    named_containers = [
      "add_capabilities", "aliases", "args", "before_deploy", "command", "cpu_limit", "depends_on", "devices",
      "drop_capabilities", "env", "env_file", "extra_groups", "extra_hosts", "files", "health_check", "image", "init",
      "labels", "logging", "memory_limit_mib", "name", "no_new_privileges", "ports", "privileged", "proxy",
      "read_only_root_filesystem", "redeploy_token", "registry_credentials", "restart_policy", "schedule", "secrets",
      "settle_seconds", "shm_size_mib", "sidecars", "stdin", "stop_grace_period_seconds", "stop_signal", "sysctls",
      "time_zone", "timeout_seconds", "tty", "ulimits", "user", "volumes", "wait_for_exit", "working_directory",
    ]
    services = [
      "add_capabilities", "aliases", "args", "before_deploy", "command", "cpu_limit", "depends_on", "devices",
      "drain_seconds", "drop_capabilities", "env", "env_file", "extra_groups", "extra_hosts", "files", "health_check",
      "image", "init", "labels", "logging", "memory_limit_mib", "no_new_privileges", "overlap", "overlap_shares_disks",
      "ports", "privileged", "proxy", "read_only_root_filesystem", "redeploy_token", "registry_credentials",
      "restart_policy", "rollback", "schedule", "secrets", "settle_seconds", "shm_size_mib", "sidecars", "stdin",
      "stop_grace_period_seconds", "stop_signal", "sysctls", "time_zone", "timeout_seconds", "tty", "ulimits", "user",
      "volumes", "wait_for_exit", "working_directory",
    ]
    ports = ["container_port", "host_address", "host_port", "protocol"]
    sidecars = [
      "add_capabilities", "args", "command", "cpu_limit", "devices", "drop_capabilities", "env", "env_file",
      "extra_groups", "extra_hosts", "files", "health_check", "image", "init", "labels", "logging", "memory_limit_mib",
      "name", "no_new_privileges", "privileged", "read_only_root_filesystem", "registry_credentials", "secrets",
      "settle_seconds", "shm_size_mib", "stdin", "stop_grace_period_seconds", "stop_signal", "sysctls", "tty",
      "ulimits", "user", "volumes", "working_directory",
    ]
    tasks = [
      "args", "at_boot", "command", "env", "files", "image", "name", "secrets", "timeout_seconds", "user", "volumes",
    ]
    proxies = [
      "access_log", "acme_ca_certificate", "acme_directory", "certificate", "domains", "email", "image", "path_prefix",
      "port", "protocol", "redirect_from", "trusted_proxies",
    ]
    certificates = ["chain", "key"]
    files        = ["content", "content_base64", "mode", "owner", "secret"]
    volumes      = ["disk", "disposable", "host_path", "memory", "mount_path", "named", "propagation", "read_only"]
    memories     = ["name", "size_mib"]
    disk_mounts  = ["device_name", "mode", "owner", "partition"]
    health_checks = [
      "command", "failure_threshold", "http", "interval_seconds", "none", "startup_seconds", "tcp", "timeout_seconds",
    ]
    http_probes          = ["headers", "https", "path", "port"]
    tcp_probes           = ["port"]
    registry_credentials = ["password", "username"]
    secrets              = ["location", "prefix", "project", "secret", "suffix", "url_encode", "version"]
    devices              = ["container_path", "host_path", "permissions"]
    ulimits              = ["hard", "soft"]
    loggings             = ["driver", "max_files", "max_size_mib", "options"]
    network_interfaces = [
      "external_ip", "external_ipv6", "network", "network_tier", "nic_type", "stack_type", "subnetwork",
      "subnetwork_project",
    ]
    disks = [
      "deletion_protection", "disk_type", "kms_key", "labels", "name", "read_only", "size_gb", "snapshot_schedule",
      "source", "source_snapshot",
    ]
    gpus = ["count", "driver_version", "type"]
  }

  fixes = {
    # What to write for the fields of konlet's format.
    konlet = {
      securitycontext   = "that is konlet's: set privileged on the container itself"
      volumemounts      = "that is konlet's: list each mount in volumes, with its mount_path and its source"
      emptydir          = "that is konlet's: use memory, with a name"
      gcepersistentdisk = "that is konlet's: use disk, with a device_name"
      pdname            = "that is konlet's: use device_name"
      fstype            = "that is konlet's: remove it, as it is always ext4"
    }
    env    = "use a map of names to values, as in { PORT = \"80\" }, in place of konlet's list of name and value"
    secret = "name a secret in Secret Manager, and never its value, as in { secret = \"db-password\" }"
  }
}
