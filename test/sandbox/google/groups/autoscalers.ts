import { invalidField } from "../api/errors";
import type { Json } from "../api/json";
import type { Cloud } from "../cloud";
import { Collection } from "../compute/collection";
import { REGIONAL, ZONAL } from "../compute/links";
import { isStateful, repairsVms } from "./rules";

const DEFAULT_UTILIZATION = 0.6;

export function serveAutoscalers(cloud: Cloud): void {
  const prepare = (fields: Json, place: string): Json => {
    const manager = cloud.store.resolve("resource.target", fields.target, `${place}/instanceGroupManagers`);
    if (isStateful(manager)) throw invalidField("resource.target", fields.target, "A stateful group cannot autoscale.");
    if (!repairsVms(manager)) throw invalidField("resource.target", fields.target, "The group has repairs turned off.");
    if (cloud.store.usersOf(manager).some(({ name }) => name !== fields.name)) {
      throw invalidField("resource.target", fields.target, "The group already has an autoscaler.");
    }
    const policy = { minNumReplicas: 1, coolDownPeriodSec: 60, mode: "ON", ...fields.autoscalingPolicy };
    if (!(policy.maxNumReplicas >= policy.minNumReplicas)) {
      const why = "The maximum number of replicas must be at least the minimum.";
      throw invalidField("resource.autoscalingPolicy.maxNumReplicas", policy.maxNumReplicas, why);
    }
    if (!policy.loadBalancingUtilization) {
      policy.cpuUtilization ??= { utilizationTarget: DEFAULT_UTILIZATION, predictiveMethod: "NONE" };
    }
    return { ...fields, target: manager.selfLink, autoscalingPolicy: policy, status: "ACTIVE" };
  };

  new Collection(cloud, {
    kind: "autoscaler",
    places: [ZONAL, REGIONAL],
    namedInQuery: true,
    uses: ({ target }) => [target],
  })
    .insertable(prepare)
    .updatable(prepare)
    .deletable();
}

/** Unlike Google's, this autoscaler has no stabilization period: it shrinks a group at once. */
export function recommendedSize({ autoscalingPolicy: policy }: Json, load: number, size: number): number {
  if (policy.mode === "OFF") return size;
  const targets = [policy.cpuUtilization, policy.loadBalancingUtilization].map((signal) => signal?.utilizationTarget);
  const needed = Math.ceil(load / Math.min(1, ...targets.filter(Boolean)));
  const bounded = Math.min(Math.max(needed, policy.minNumReplicas), policy.maxNumReplicas);
  return policy.mode === "ON" ? bounded : Math.max(bounded, size);
}
