// The health check that gates a group's rollouts and heals its VMs.
import type { ComputeHealthCheck } from "@cdktf/provider-google/lib/compute-health-check";
import type { ITerraformDependable, TerraformProvider } from "cdktf";
import type { Construct } from "constructs";
import { HTTP_PROBE, TCP_PROBE } from "../container/health-check";
import type { Checks } from "../terraform/checks";
import { get, hasAny } from "../terraform/collections";
import { blockIf, defineIf, named } from "../terraform/elements";
import type { Value } from "../terraform/expression";
import { and, isNull, isSet, not, or, orElse, revealed, when } from "../terraform/logic";
import type { Described } from "../terraform/meta-props";
import { setting } from "../terraform/normalise";
import type { Reading } from "../terraform/props";
import { convert, type Shape } from "../terraform/schema";
import { sha1, substring, text } from "../terraform/text";
import { google } from "./bindings";
import { isKonlet } from "./declare";
import type { ContainerGroupProps } from "./group-options";

const GOOGLE_PROBE_RANGES = ["35.191.0.0/16", "130.211.0.0/22"];

export interface GroupHealth {
  readonly exists: Value;
  readonly checkId: Value;
  readonly check?: ComputeHealthCheck;
  readonly firewall?: ITerraformDependable;
  /** The network tag of the group's VMs that the firewall rule names. */
  readonly tag: Value;
}

export function defineGroupHealth(
  scope: Construct,
  checks: Checks,
  { input, given }: Reading<Described<ContainerGroupProps>>,
  provider?: TerraformProvider,
): GroupHealth {
  const konlet = isKonlet(input.runtime);
  // Konlet runs one container, so any probe is that one's.
  const declares = (probe: Shape): Value => revealed(hasAny(given(probe).byPath));
  const [tcp, http] = [get(input.container, "healthCheck", "tcp"), get(input.container, "healthCheck", "http")];
  const isTcp = named(scope, "probes_tcp", and(konlet, declares(TCP_PROBE)));
  const isOwn = isSet(input.existingHealthCheck);
  const creates = named(scope, "creates_health_check", and(not(isOwn), or(not(konlet), declares(HTTP_PROBE), isTcp)));
  const declaredPort = when(isTcp, setting(TCP_PROBE, tcp, "port"), setting(HTTP_PROBE, http, "port"));
  const port = named(scope, "probe_port", when(konlet, declaredPort, input.healthPort));
  const opensFirewall = and(creates, input.healthFirewallRule);

  checks.warn(
    "no_health_check",
    not(or(creates, isOwn)),
    checks.say`the group has no health check, so a rollout of a broken container succeeds; give <container> an HTTP or TCP <healthCheck>, or set <runtime> to "agent"`,
  );
  checks.refuse(
    and(opensFirewall, isSet(input.subnetwork), isNull(input.network)),
    checks.say`the firewall rule for health checks needs the subnetwork's network; set <network> too, or turn <healthFirewallRule> off`,
  );

  // Checks and firewall rules are global, and groups in different places may share a name.
  const place = orElse(input.region, input.zone);
  const hash = substring(sha1(text`${place}/${input.name}`), 0, 8);
  const name = named(scope, "health_name", text`${substring(input.name, 0, 47)}-health-${hash}`);
  // This also keeps both until the group has let go of them, when they are no longer wanted.
  const meta = { provider, lifecycle: { createBeforeDestroy: true } };
  const check = defineIf(
    creates,
    scope,
    "health",
    google.ComputeHealthCheck,
    {
      project: input.project,
      name,
      checkIntervalSec: 5,
      timeoutSec: 5,
      healthyThreshold: 1,
      // Restarting the container is the agent's job, and gets its chance before the VM is recreated.
      unhealthyThreshold: 10,
      httpHealthCheck: blockIf(not(isTcp), {
        port,
        requestPath: when(konlet, setting(HTTP_PROBE, http, "path"), "/"),
      }),
      tcpHealthCheck: blockIf(isTcp, { port }),
    },
    meta,
  );
  const firewall = defineIf(
    opensFirewall,
    scope,
    "probes",
    google.ComputeFirewall,
    {
      project: orElse(input.subnetworkProject, input.project),
      name,
      network: orElse(input.network, "default"),
      sourceRanges: GOOGLE_PROBE_RANGES,
      targetTags: [name],
      allow: [{ protocol: "tcp", ports: [convert("string", port)] }],
    },
    meta,
  );
  return {
    exists: or(creates, isOwn),
    checkId: when(isOwn, get(input.existingHealthCheck, "id"), check?.attribute("id")),
    check: check?.element,
    firewall: firewall?.element,
    tag: name,
  };
}
