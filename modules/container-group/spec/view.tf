# Written by hand in src/module-gen/hcl/spec/view.tf, and copied here. Edit it there.

# What a plan shows of each container and task. It is canonical, so it changes only with the meaning.

locals {
  # These are listed even where unset, so that one that only the apply will give leaves the others known.
  own_lines = ["name", "image", "command", "args", "env", "files", "secrets", "redeployToken"]

  # A service's own fields go with its main container.
  fields = merge(local.container_fields, local.task_fields, { for path, fields in local.service_fields : path => merge(
    local.container_fields[path],
    fields,
    { order = [for at in flatten(values(local.paths[path])) : local.members[at].name if at != path] },
  ) })

  # Each picks by index, as a conditional would mark the value in any case.
  shown = { for path, fields in local.fields : path => merge(
    { for name, value in fields : name => value if contains(["image", "command", "args", "secrets", "redeployToken"], name) },
    { for name, value in fields : name => [value, sensitive(value)][
      can(regex(local.passwords.in_json, jsonencode(value))) ? 1 : 0
    ] if contains(["command", "args", "redeployToken"], name) ? nonsensitive(try(length(value), 0) > 0) : false },
    { for name, files in fields : name => { for at, file in files : at => [file, sensitive(file)][
      can(file.contentBase64) || can(regex(local.passwords.in_text, file.content)) ? 1 : 0
    ] } if name == "files" },
    {
      env = { for name, value in local.env[path] : name => [value, sensitive(value)][
        can(regex(local.passwords.name, name)) || can(regex(local.passwords.in_text, value)) ? 1 : 0
      ] }
      settings = { for name, value in fields : name => [value, sensitive(value)][
        can(regex(local.passwords.in_json, jsonencode(value))) ? 1 : 0
      ] if contains(local.own_lines, name) ? false : !contains(local.unset, nonsensitive(jsonencode(value))) }
    },
  ) }

  # A network of the service's own has the hosts and the sysctls of all its containers.
  # A memory volume that a task fills is new with each revision, and in an overlap so are the others then.
  shared = { for path, fields in local.service_fields : path => {
    network = [for members in [[for at in local.paths[path].containers : local.container_fields[at]]] : {
      ports   = fields.ports
      hosts   = merge(members[*].extraHosts...)
      sysctls = { for name, value in merge(members[*].sysctls...) : name => value if startswith(name, "net.") }
    } if local.services[path].is_in_services || length(fields.ports) > 0 || fields.proxy != null]
    filled = flatten([
      for at in local.paths[path].tasks : [for v in local.volumes[at] : v.name if v.memory != null && !v.read_only]
    ])
  } }

  # What restarts a container when it changes: its own fields, but for those that only the agent acts on, its volumes,
  # and what it shares.
  causes = merge([for path, shared in local.shared : { for at in local.paths[path].containers : at => [
    { for name, value in local.canonical[at] : name => value if !contains(local.declaration.agent_side_fields, name) },
    toset([for source in local.sources[at] : jsonencode(source)]),
    local.service_fields[path].redeployToken,
    shared.network,
    local.services[path].is_in_services,
    local.services[path].is_in_services || length(local.service_fields[path].dependsOn) > 0,
    [
      for v in local.volumes[at] : merge(local.service_specs[path], { dependsOn = null, aliases = null })
      if v.memory != null && anytrue([for name in shared.filled : name == v.name || local.services[path].overlaps])
    ],
  ] }]...)

  # In an overlap, all of a service's containers are started anew.
  restarts = merge([for path, s in local.services : { for at in local.paths[path].containers : at => nonsensitive(format(
    at == path && s.schedule != null ? "from its next run (%.8s)"
    : s.overlaps ? "with no gap in service (%.8s)" : "with a gap in service (%.8s)",
    sha1(jsonencode(toset([
      for other in local.paths[path].containers : jsonencode(local.causes[other]) if other == at || s.overlaps
    ]))),
  )) } if var.restarts_each]...)

  # What the sites of a stack make of their one proxy, which is replaced when this changes.
  sites = { for release in var.releases : release => [
    for path, s in local.services : local.service_fields[path].proxy if nonsensitive(s.release == release && s.proxy != null)
  ] }
  proxy_views = { for release, sites in local.sites : release => { for name in ["_proxy"] : name => {
    settings = { for k, v in merge(sites...) : k => [v, sensitive(v)][
      can(regex(local.passwords.in_json, jsonencode(v))) ? 1 : 0
    ] if contains(local.declaration.proxy_wide, k) }
  } if length(sites) > 0 && length(local.releases[release].services) > 0 } }

  views = { for release in var.releases : release => merge(local.proxy_views[release], [for path, s in local.services : {
    for name, same in { for at in flatten(values(local.paths[path])) :
      (at == path ? s.goes_by : "${s.is_in_services ? "${s.goes_by}/" : ""}${local.members[at].name}") =>
      merge(local.shown[at], { for _ in setintersection(keys(local.restarts), [at]) : "restart" => local.restarts[at] })...
    } : name => same[0]
  } if nonsensitive(s.release == release)]...) }
}
