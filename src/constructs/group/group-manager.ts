// Zonal and regional groups are different resources with nearly the same arguments. A module holds both.
import { ComputeAutoscaler } from "@cdktf/provider-google/lib/compute-autoscaler";
import { ComputeRegionAutoscaler } from "@cdktf/provider-google/lib/compute-region-autoscaler";
import { ComputeInstanceGroupManager } from "@cdktf/provider-google/lib/compute-instance-group-manager";
import { ComputeRegionInstanceGroupManager } from "@cdktf/provider-google/lib/compute-region-instance-group-manager";
import type { ITerraformDependable, TerraformResource } from "cdktf";
import type { Construct } from "constructs";
import type { MetaArguments } from "../../terraform/stack/definition";
import { blockIf, blocks, defineIf } from "../../terraform/stack/elements";
import { get, hasAny } from "../../terraform/staged/collections";
import type { Value } from "../../terraform/staged/expression";
import { and, equals, isNull, isSet, not, orElse, when } from "../../terraform/staged/logic";
import { autoscalerArguments } from "./autoscaling";
import type { DataDisks } from "../machine/data-disk";
import type { GroupHealth } from "./group-health";
import { type GroupInput, TargetShape } from "./group-options";
import type { Versions } from "./group-versions";
import type { Rollout } from "./rollout";

export interface ManagerParts {
  readonly versions: Versions;
  readonly initialDelaySeconds: Value;
  readonly isRegional: Value;
  /** The disks that each member has to itself. */
  readonly ownDisks: Value<DataDisks>;
  readonly health: GroupHealth;
  readonly rollout: Rollout;
}

export interface Manager {
  readonly zonal?: ComputeInstanceGroupManager;
  readonly regional?: ComputeRegionInstanceGroupManager;
  readonly autoscaler?: TerraformResource;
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
    ComputeInstanceGroupManager,
    { zone: input.zone, ...shared, updatePolicy: rollout.updatePolicy },
    { ...meta, comment },
  );
  const isEven = equals(input.targetShape, TargetShape.EVEN);
  const regional = defineIf(
    isRegional,
    scope,
    "regional",
    ComputeRegionInstanceGroupManager,
    {
      region: input.region,
      distributionPolicyZones: when(hasAny(input.zones), input.zones),
      distributionPolicyTargetShape: input.targetShape,
      ...shared,
      updatePolicy: {
        ...rollout.updatePolicy,
        // Evening out zones deletes VMs. It also has to be off already when a group gains stateful disks.
        // Google refuses it for members with a time limit.
        instanceRedistributionType: when(
          and(isEven, not(rollout.recreates), isNull(input.maxRunDurationSeconds)),
          "PROACTIVE",
          "NONE",
        ),
      },
    },
    meta,
  );
  const attribute = (path: string): Value =>
    when(isRegional, regional?.attribute(path) ?? null, zonal?.attribute(path));

  const scales = isSet(input.autoscaling);
  const scaler = autoscalerArguments(input);
  const { provider } = meta;
  const zonalScaler = defineIf(
    and(scales, not(isRegional)),
    scope,
    "zonal_autoscaler",
    ComputeAutoscaler,
    { zone: input.zone, target: zonal?.attribute("id"), ...scaler },
    { provider },
  );
  const regionalScaler = defineIf(
    and(scales, isRegional),
    scope,
    "regional_autoscaler",
    ComputeRegionAutoscaler,
    { region: input.region, target: regional?.attribute("id"), ...scaler },
    { provider },
  );
  const resources = [zonal, regional, zonalScaler, regionalScaler].map((resource) => resource?.element);
  const autoscaler = (zonalScaler ?? regionalScaler)?.element;
  return { zonal: zonal?.element, regional: regional?.element, autoscaler, resources, attribute };
}

function managerArguments(input: GroupInput, { versions, initialDelaySeconds, ownDisks, health }: ManagerParts) {
  const keptIp = { interfaceName: "nic0", deleteRule: "ON_PERMANENT_INSTANCE_DELETION" };
  return {
    project: input.project,
    name: input.name,
    description: input.groupDescription,
    baseInstanceName: orElse(input.baseInstanceName, input.name),
    // Left unset under an autoscaler, or each apply would undo its work.
    targetSize: when(isNull(input.autoscaling), orElse(input.size, 1)),
    version: versions.blocks,
    targetPools: when(hasAny(input.targetPools), input.targetPools),
    namedPort: blocks(input.namedPorts, "named_port", (port, name) => ({ name, port })),
    autoHealingPolicies: blockIf(health.isChecked, {
      healthCheck: health.groupCheckId,
      initialDelaySec: initialDelaySeconds,
    }),
    // Spelt out, as Terraform would not notice the block going away.
    instanceLifecyclePolicy: { defaultActionOnFailure: when(health.repairs, "REPAIR", "DO_NOTHING") },
    statefulDisk: blocks(ownDisks, "stateful_disk", (disk, deviceName) => ({
      deviceName,
      deleteRule: when(get(disk, "deletionProtection"), "NEVER", "ON_PERMANENT_INSTANCE_DELETION"),
    })),
    statefulInternalIp: [blockIf(input.statefulInternalIp, keptIp)],
    statefulExternalIp: [blockIf(input.statefulExternalIp, keptIp)],
  };
}
