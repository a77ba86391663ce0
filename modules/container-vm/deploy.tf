# Generated from the constructs by `npm run generate`. Do not edit.

# A deploy: what the plan shows of it, the check before it, and the wait after it.

# Fails the apply before the change, if the wait that follows it could not run here.
# Shows in the plan each field that changes, and hides only the sensitive ones. Not `input`, whose old sensitive
# values the next plan prints, and no `ignore_changes`, which has it print the new ones. State from earlier releases
# has unmarked passwords under `containers`, which a plan would print if that key went.
resource "terraform_data" "declared" {
  triggers_replace = {
    runs     = module.spec.views["main"]
    options  = local.agent_options
    restart  = local.restarts_all != null ? "${local.restarts_all} (${substr(local.revision, 0, 8)})" : null
    metadata = local.own_metadata
    machine = (var.wait_for_deploy
      ? sha1(jsonencode([
        "54407c1fe14b", var.wait_timeout_seconds, var.description, var.tags, var.labels, var.machine_type,
        var.min_cpu_platform, var.resource_policies, var.network, var.subnetwork, var.subnetwork_project,
        var.external_ip, var.network_tier, var.stack_type, var.external_ipv6, var.can_ip_forward, var.service_account,
        var.scopes, var.no_service_account, module.types.disks, var.on_host_maintenance, var.secure_boot, var.vtpm,
        var.integrity_monitoring, var.external_ip_address, var.allow_stopping_for_update, var.deletion_protection,
      ]))
      : null
    )
    containers = sensitive(null)
  }

  provisioner "local-exec" {
    command = (var.wait_for_deploy
      ? "eval \"$CONTAINER_VM_SCRIPT\" # The wait needs sh, curl and awk: install them, or set wait_for_deploy to false"
      : "exit 0"
    )
    interpreter = var.wait_for_deploy ? ["sh", "-c"] : null
    quiet       = true
    environment = (var.wait_for_deploy
      ? { for name, value in {
        SCRIPT              = file("${path.module}/files/tools.sh")
        TOKEN_FROM_PROVIDER = var.token_from_provider
        ENDPOINT            = var.compute_endpoint
        PROJECT             = var.project
        ZONE                = var.zone
        NAME                = var.name
        RUNTIME             = var.runtime
      } : "CONTAINER_VM_${name}" => nonsensitive(value) }
      : null
    )
  }
}

# The same for a VM that is replaced, whose deletion does not wait for `declared`.
resource "terraform_data" "runner_check_before_deletion" {
  count = var.wait_for_deploy && var.redeploy == "replace" ? 1 : 0

  triggers_replace = { instance_id = local.instance.instance_id, runtime = var.runtime }
  input = { for name, value in {
    TOKEN_FROM_PROVIDER = var.token_from_provider
    ENDPOINT            = var.compute_endpoint
    PROJECT             = local.instance.project
    ZONE                = local.instance.zone
    NAME                = local.instance.name
    RUNTIME             = var.runtime
  } : "CONTAINER_VM_${name}" => nonsensitive(value) }

  provisioner "local-exec" {
    when        = destroy
    command     = "eval \"$CONTAINER_VM_SCRIPT\" # The wait needs sh, curl and awk: install them, or remove this resource with terraform state rm"
    interpreter = ["sh", "-c"]
    quiet       = true
    environment = merge({
      CONTAINER_VM_SCRIPT          = file("${path.module}/files/tools.sh")
      CONTAINER_VM_RUNTIME         = self.triggers_replace.runtime
      CONTAINER_VM_BEFORE_DELETION = true
    }, self.input)
  }
}

# A constant, which takes no API call. Any pending change to what this depends on puts its reading off until
# apply. Its id is then unknown, which reruns the wait: repaired drift and new agent code are confirmed too.
data "google_compute_lb_ip_ranges" "pending_change" {
  count = var.wait_for_deploy ? 1 : 0

  depends_on = [google_compute_instance.this]
}

# Holds the provider's access token, in state and in saved plans.
data "google_client_config" "caller" {
  count = var.wait_for_deploy && var.token_from_provider ? 1 : 0

  depends_on = [google_compute_instance.this]
}

# Fails the apply unless the declared container runs. Values reach the script as data, never as its text.
resource "null_resource" "redeploy" {
  count = var.wait_for_deploy ? 1 : 0

  triggers = {
    revision    = "${local.revision}${substr(one(data.google_compute_lb_ip_ranges.pending_change[*].id), 0, 0)}"
    instance_id = local.instance.instance_id
  }

  provisioner "local-exec" {
    command     = "eval \"$CONTAINER_VM_SCRIPT\""
    interpreter = ["sh", "-c"]
    quiet       = true
    environment = { for name, value in {
      SCRIPT = (
        var.runtime == "konlet" ? file("${path.module}/files/konlet.sh") : file("${path.module}/files/vm.sh")
      )
      PROJECT         = local.instance.project
      ZONE            = local.instance.zone
      INSTANCE        = local.instance.name
      INSTANCE_ID     = local.instance.instance_id
      REVISION        = local.revision
      AGENT_VERSION   = try(local.instance.metadata["container-vm-agent-version"], "")
      PLAN_TIME       = plantimestamp()
      KONLET_SHA256   = try(sha256(local.instance.metadata["gce-container-declaration"]), "")
      SSH_ROUTE       = var.ssh_route
      TOKEN           = one(data.google_client_config.caller[*].access_token)
      ENDPOINT        = var.compute_endpoint
      TIMEOUT_SECONDS = local.wait_seconds
    } : "CONTAINER_VM_${name}" => nonsensitive(value) }
  }

  lifecycle {
    ignore_changes = [triggers["rerun"]]
  }
}
