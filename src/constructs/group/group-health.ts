// The health checks: one that gates a group's rollouts and heals its VMs, and one for a load balancer.
import { ComputeFirewall } from "@cdktf/provider-google/lib/compute-firewall";
import { ComputeHealthCheck } from "@cdktf/provider-google/lib/compute-health-check";
import type { ITerraformDependable, TerraformProvider } from "cdktf";
import type { Construct } from "constructs";
import { HTTP_PROBE, type HttpProbe } from "../../spec/health-check";
import { type Checks, overKeys } from "../../terraform/checks/checks";
import { convert } from "../../terraform/schema/schema";
import { blockIf, defineIf, named } from "../../terraform/stack/elements";
import { get, getOr, isPresent, mapToList } from "../../terraform/staged/collections";
import { call, isList, type Value, writtenOnce } from "../../terraform/staged/expression";
import { and, attempt, isNull, isSet, not, or, orElse, revealed, when } from "../../terraform/staged/logic";
import { matches, quoted, replace, sha1, substring, text } from "../../terraform/staged/text";
import { isKonlet } from "../declaration/declare";
import type { GroupInput, GroupReading } from "./group-options";
import { LIVE_PATH } from "../declaration/health-port";

const GOOGLE_PROBE_RANGES = ["35.191.0.0/16", "130.211.0.0/22"];
const HOST_HEADER = /^host$/i;
const PROBING = { checkIntervalSec: 5, timeoutSec: 5, healthyThreshold: 1 };
/** Docker or the agent gets the chance to restart before the VM is recreated. */
const FAILURES_BEFORE_REPAIR = 10;
const FAILURES_BEFORE_NO_TRAFFIC = 2;
// This also keeps each until the group has let go of it, when it is no longer wanted.
const lifecycle = { createBeforeDestroy: true };

export interface GroupHealth {
  /** Whether the group has a check, and its id. */
  readonly isChecked: Value;
  readonly groupCheckId: Value;
  /** Whether Google recreates VMs that fail it, or have stopped. */
  readonly repairs: Value;
  /** For a load balancer. */
  readonly check?: ComputeHealthCheck;
  readonly checkId: Value;
  /** The network tag of the group's VMs that the firewall rule names. */
  readonly tag: Value;
  /** @param templateNetwork the network that Google finds for the template's subnetwork */
  defineFirewall(templateNetwork: Value): ITerraformDependable | undefined;
}

export function defineGroupHealth(
  scope: Construct,
  checks: Checks,
  { input, given }: GroupReading,
  provider?: TerraformProvider,
): GroupHealth {
  const konlet = isKonlet(input.runtime);
  // Konlet runs one container, so any probe is that one's.
  const probe = (kind: "tcp" | "http"): Value =>
    writtenOnce(`probes.${kind}`, getOr(get(input.container, "healthCheck"), kind));
  const [tcp, http]: Value<HttpProbe>[] = [probe("tcp"), probe("http")];
  const isTcp = named(scope, "probes_tcp", and(konlet, isPresent(tcp)));
  const isOwn = isSet(input.existingHealthCheck);
  const creates = named(scope, "creates_health_check", and(not(isOwn), or(not(konlet), isPresent(http), isTcp)));
  const declaredPort = when(isTcp, getOr(tcp, "port"), getOr(http, "port"));
  const port = named(scope, "probe_port", when(konlet, declaredPort, input.healthPort));
  const isHttps = named(scope, "probes_https", revealed(when(konlet, getOr(http, "https", false), false)));
  const request = {
    port,
    requestPath: when(konlet, getOr(http, "path", "/"), "/"),
    host: when(konlet, hostHeader(http)),
  };
  checks.about("What Google's probes of a konlet VM cannot send.");
  checks.refuseEach(given(HTTP_PROBE), (probe, path) =>
    overKeys(get(probe, "headers"), (header) => ({
      when: and(konlet, not(isOwn), not(matches(header, HOST_HEADER))),
      message: checks.say`${path}.headers has ${quoted(header)}, but with konlet Google probes the container, and sends no header but Host; remove it, or set <runtime> to "agent"`,
    })),
  );
  const { mayCheck, repairs } = planHealing(scope, checks, input);
  checks.warn(
    not(or(creates, isOwn)),
    checks.say`the group has no health check, so a rollout of a broken container succeeds; give <container> an HTTP or TCP <healthCheck>, or set <runtime> to "agent"`,
  );

  // Checks and firewall rules are global, and groups in different places may share a name.
  const hash = substring(sha1(text`${orElse(input.region, orElse(input.zone, "nowhere"))}/${input.name}`), 0, 8);
  const nameFor = (purpose: string): Value => text`${substring(input.name, 0, 47)}-${purpose}-${hash}`;
  const name = named(scope, "health_name", nameFor("health"));
  const check = defineIf(
    creates,
    scope,
    "health",
    ComputeHealthCheck,
    {
      project: input.project,
      name,
      ...PROBING,
      unhealthyThreshold: when(konlet, FAILURES_BEFORE_REPAIR, FAILURES_BEFORE_NO_TRAFFIC),
      httpHealthCheck: blockIf(not(or(isTcp, isHttps)), request),
      httpsHealthCheck: blockIf(isHttps, request),
      tcpHealthCheck: blockIf(isTcp, { port }),
    },
    { comment: "Whether a VM is ready for traffic. With konlet, the group heals by it too.", provider, lifecycle },
  );
  const repairCheck = defineIf(
    and(creates, not(konlet), mayCheck),
    scope,
    "repair",
    ComputeHealthCheck,
    {
      project: input.project,
      name: nameFor("repair"),
      ...PROBING,
      unhealthyThreshold: FAILURES_BEFORE_REPAIR,
      httpHealthCheck: { port, requestPath: LIVE_PATH },
    },
    { comment: "Whether a VM has settled once, and needs no new one since.", provider, lifecycle },
  );

  const ownId = get(input.existingHealthCheck, "id");
  const checkId = when(isOwn, ownId, check?.attribute("id"));
  return {
    isChecked: and(or(creates, isOwn), mayCheck),
    groupCheckId: when(or(isOwn, konlet), checkId, repairCheck?.attribute("id")),
    repairs,
    check: check?.element,
    checkId,
    tag: name,
    defineFirewall: (templateNetwork) =>
      defineIf(
        and(creates, input.healthFirewallRule),
        scope,
        "probes",
        ComputeFirewall,
        {
          ...networkOf(input, templateNetwork),
          name,
          sourceRanges: GOOGLE_PROBE_RANGES,
          targetTags: [name],
          allow: [{ protocol: "tcp", ports: [convert("string", port)] }],
        },
        { provider, lifecycle },
      )?.element,
  };
}

function hostHeader(probe: Value<HttpProbe>): Value {
  const headers = getOr(probe, "headers", {});
  const hosts = mapToList(
    headers,
    "name, value",
    (value) => value,
    (_value, name) => matches(name, HOST_HEADER),
  );
  return isList(hosts) ? (hosts[0] ?? null) : attempt(call("one", hosts));
}

/** Provider 6 can keep the check and not act on it only by turning all repairs off. */
function planHealing(scope: Construct, checks: Checks, input: GroupInput): { mayCheck: Value; repairs: Value } {
  // Google refuses that under an autoscaler, and a preempted VM would never come back.
  const needsRepairs = or(isSet(input.autoscaling), input.spot);
  const mayCheck = named(scope, "may_check_health", when(input.autohealing, true, not(needsRepairs)));
  checks.warn(
    not(mayCheck),
    checks.say`with <autoscaling> or <spot>, turning <autohealing> off takes the health check off the group, so a broken revision replaces every VM; apply still fails, but turn it on to keep serving`,
  );
  return { mayCheck, repairs: or(input.autohealing, needsRepairs) };
}

function networkOf(input: GroupInput, templateNetwork: Value): { project: Value; network: Value } {
  const isImplied = and(isSet(input.subnetwork), isNull(input.network));
  const inLink = /^.*projects\/([^/]+)\/regions\/.*$/;
  const project = orElse(input.subnetworkProject, input.project);
  return {
    project: when(and(isImplied, matches(input.subnetwork, inLink)), replace(input.subnetwork, inLink, "$1"), project),
    network: when(isImplied, templateNetwork, orElse(input.network, "default")),
  };
}
