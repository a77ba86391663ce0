// Zonal and regional groups are different resources with nearly the same arguments. A module holds both.
import type { ComputeInstanceGroupManager } from "@cdktf/provider-google/lib/compute-instance-group-manager";
import type { ComputeRegionInstanceGroupManager } from "@cdktf/provider-google/lib/compute-region-instance-group-manager";
import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import { get, hasAny, sort } from "../terraform/collections";
import { blockIf, blocks, defineIf, type MetaArguments, named } from "../terraform/elements";
import type { Value } from "../terraform/expression";
import { and, isGiven, isNull, isSet, not, or, orElse, when } from "../terraform/logic";
import type { Described } from "../terraform/meta-props";
import { setting } from "../terraform/normalise";
import type { Input } from "../terraform/props";
import { join, sha1, substring, text } from "../terraform/text";
import { google } from "./bindings";
import type { DataDisks } from "./data-disk";
import type { GroupHealth } from "./group-health";
import { AUTOSCALING, type Autoscaling, type ContainerGroupProps } from "./group-options";
import type { Rollout } from "./rollout";

type GroupInput = Input<Described<ContainerGroupProps>>;

export interface ManagerParts {
  readonly templateLink: Value;
  readonly isRegional: Value;
  /** The disks that each member has to itself. */
  readonly ownDisks: Value<DataDisks>;
  readonly health: GroupHealth;
  readonly rollout: Rollout;
}

export interface Manager {
  readonly zonal?: ComputeInstanceGroupManager;
  readonly regional?: ComputeRegionInstanceGroupManager;
  /** The manager and its autoscaler. */
  readonly resources: (ITerraformDependable | undefined)[];
  attribute(path: string): Value;
}

export function defineManager(scope: Construct, input: GroupInput, parts: ManagerParts, meta: MetaArguments): Manager {
  const { isRegional, rollout } = parts;
  const shared = managerArguments(input, parts);
  const comment = "It does not wait for its VMs: a failed wait would taint it, and the next apply would replace it.";
  const zonal = defineIf(
    not(isRegional),
    scope,
    "zonal",
    google.ComputeInstanceGroupManager,
    { zone: input.zone, ...shared, updatePolicy: rollout.updatePolicy },
    { ...meta, comment },
  );
  const regional = defineIf(
    isRegional,
    scope,
    "regional",
    google.ComputeRegionInstanceGroupManager,
    {
      region: input.region,
      distributionPolicyZones: when(hasAny(input.zones), input.zones),
      ...shared,
      updatePolicy: {
        ...rollout.updatePolicy,
        // Evening out zones deletes VMs. It also has to be off already when a group gains stateful disks.
        instanceRedistributionType: when(rollout.recreates, "NONE", "PROACTIVE"),
      },
    },
    meta,
  );
  const attribute = (path: string): Value =>
    when(isRegional, regional?.attribute(path) ?? null, zonal?.attribute(path));

  const scales = isSet(input.autoscaling);
  const scaler = autoscalerArguments(scope, input);
  const { provider } = meta;
  const zonalScaler = defineIf(
    and(scales, not(isRegional)),
    scope,
    "zonal_autoscaler",
    google.ComputeAutoscaler,
    { zone: input.zone, target: zonal?.attribute("id"), ...scaler },
    { provider },
  );
  const regionalScaler = defineIf(
    and(scales, isRegional),
    scope,
    "regional_autoscaler",
    google.ComputeRegionAutoscaler,
    { region: input.region, target: regional?.attribute("id"), ...scaler },
    { provider },
  );
  const resources = [zonal, regional, zonalScaler, regionalScaler].map((resource) => resource?.element);
  return { zonal: zonal?.element, regional: regional?.element, resources, attribute };
}

function managerArguments(input: GroupInput, { templateLink, ownDisks, health }: ManagerParts) {
  const keptIp = { interfaceName: "nic0", deleteRule: "ON_PERMANENT_INSTANCE_DELETION" };
  return {
    project: input.project,
    name: input.name,
    baseInstanceName: input.name,
    // Left unset under an autoscaler, or each apply would undo its work.
    targetSize: when(isNull(input.autoscaling), orElse(input.size, 1)),
    version: [{ instanceTemplate: templateLink }],
    namedPort: blocks(input.namedPorts, "named_port", (port, name) => ({ name, port })),
    autoHealingPolicies: blockIf(health.exists, {
      healthCheck: health.checkId,
      initialDelaySec: input.initialDelaySeconds,
    }),
    statefulDisk: blocks(ownDisks, "stateful_disk", (disk, deviceName) => ({
      deviceName,
      deleteRule: when(get(disk, "deletionProtection"), "NEVER", "ON_PERMANENT_INSTANCE_DELETION"),
    })),
    statefulInternalIp: [blockIf(input.statefulInternalIp, keptIp)],
    statefulExternalIp: [blockIf(input.statefulExternalIp, keptIp)],
  };
}

function autoscalerArguments(scope: Construct, input: GroupInput) {
  const chosen = (name: keyof Autoscaling): Value => setting(AUTOSCALING, input.autoscaling, name);
  const [cpu, load] = [chosen("cpuUtilization"), chosen("loadBalancingUtilization")];
  const followsCpu = named(scope, "scales_by_cpu", or(isGiven(cpu), not(isGiven(load))));
  // A new name replaces the autoscaler, which is needed in two cases: an update would keep a CPU target that is no longer
  // given, and new zones replace the group, which cannot be deleted while it has an autoscaler.
  const hash = sha1(text`${input.name}/${join(",", sort(input.zones))}/${when(followsCpu, "cpu", "load")}`);
  return {
    project: input.project,
    name: text`${substring(input.name, 0, 54)}-${substring(hash, 0, 8)}`,
    autoscalingPolicy: {
      minReplicas: chosen("minSize"),
      maxReplicas: chosen("maxSize"),
      cooldownPeriod: chosen("cooldownSeconds"),
      cpuUtilization: blockIf(followsCpu, { target: orElse(cpu, 0.6) }),
      loadBalancingUtilization: blockIf(isGiven(load), { target: load }),
    },
  };
}
