import { FLAG, PORT } from "../container/rules";
import { waitFields, type WaitOptions } from "../redeploy/wait";
import type { Described, TerraformOptions } from "../terraform/meta-props";
import { type Fields, numberBetween, type ShapeOf, wholeNumber } from "../terraform/schema";
import { MACHINE_FIELDS, type MachineOptions } from "./machine-options";
import { REGION, RESOURCE_NAME, resourceName, ZONE } from "./names";
import { UPDATE_POLICY, type UpdatePolicy } from "./update-policy";

export interface Autoscaling {
  readonly minSize: number;
  readonly maxSize: number;
  /**
   * The share of CPU in use to aim for, such as 0.6.
   * @default - 0.6, unless `loadBalancingUtilization` is set
   */
  readonly cpuUtilization?: number;
  /**
   * The share of the load balancer's serving capacity in use to aim for.
   * @default - not used
   */
  readonly loadBalancingUtilization?: number;
  /**
   * How long a new VM's load is ignored.
   * @default 60
   */
  readonly cooldownSeconds?: number;
}

export interface ExistingHealthCheck {
  /** The id or self link of a `google_compute_health_check`. */
  readonly id: string;
}

export interface ContainerGroupProps extends MachineOptions, WaitOptions, TerraformOptions {
  /** The group's name, and the start of its VMs' names. */
  readonly name: string;
  /**
   * The zone of a zonal group.
   * @default - give this or `region`
   */
  readonly zone?: string;
  /**
   * The region of a regional group.
   * @default - give this or `zone`
   */
  readonly region?: string;
  /**
   * The zones of a regional group. Other zones replace the group; removing this leaves it in those that it has.
   * @default - three that Google picks
   */
  readonly zones?: string[];
  /** @default - 1, or whatever `autoscaling` decides */
  readonly size?: number;
  /** @default - a fixed `size` */
  readonly autoscaling?: Autoscaling;
  /** @default - `UpdatePolicy.rolling()`, or `UpdatePolicy.recreate()` for a stateful group */
  readonly updatePolicy?: UpdatePolicy;
  /**
   * Ports by name, for a load balancer.
   * @default - none
   */
  readonly namedPorts?: Record<string, number>;
  /**
   * The port on which the agent answers the group's health check. Changing it makes the old VMs unhealthy at once.
   * @default 18642
   */
  readonly healthPort?: number;
  /**
   * Whether to create the firewall rule that lets Google's probes in. Turn it off where another project owns the rules.
   * @default true
   */
  readonly healthFirewallRule?: boolean;
  /**
   * A health check of your own, whose firewall rule is yours too.
   * @default - one is created
   */
  readonly existingHealthCheck?: ExistingHealthCheck;
  /**
   * How long a new VM has to boot, pull and turn healthy before the group recreates it.
   * @default 300
   */
  readonly initialDelaySeconds?: number;
  /**
   * Each member keeps its internal IP, which makes the group stateful.
   * @default false
   */
  readonly statefulInternalIp?: boolean;
  /**
   * Each member has an external IP and keeps it, which makes the group stateful.
   * @default false
   */
  readonly statefulExternalIp?: boolean;
}

const SIZE = wholeNumber(0, 4000);
const UTILIZATION = { kind: "number", rule: numberBetween(0.01, 1) } as const;

export const AUTOSCALING: ShapeOf<Autoscaling> = {
  name: "autoscaling",
  fields: {
    minSize: { kind: "number", required: true, rule: SIZE },
    maxSize: { kind: "number", required: true, rule: SIZE },
    cpuUtilization: UTILIZATION,
    loadBalancingUtilization: UTILIZATION,
    cooldownSeconds: { kind: "number", default: 60, rule: wholeNumber(15, 3600) },
  },
};

// An object and not plain text, so that whether it is set is known at plan even while the id is not.
export const EXISTING_HEALTH_CHECK: ShapeOf<ExistingHealthCheck> = {
  name: "existing_health_check",
  fields: { id: { kind: "string", required: true } },
};

export const CONTAINER_GROUP_FIELDS: Fields<Described<ContainerGroupProps>> = {
  // Google adds five characters for each VM.
  name: { kind: "string", required: true, rule: resourceName(58), description: "The group's name." },
  zone: { kind: "string", rule: ZONE, description: "The zone of a zonal group. Give this or region." },
  region: { kind: "string", rule: REGION, description: "The region of a regional group. Give this or zone." },
  zones: {
    kind: "list",
    item: { kind: "string", rule: ZONE },
    description: "The zones of a regional group. By default, three that Google picks.",
  },
  size: { kind: "number", rule: SIZE, description: "The number of VMs. By default 1, unless there is autoscaling." },
  ...MACHINE_FIELDS,
  autoscaling: { kind: "object", shape: AUTOSCALING, description: "Lets Google decide the size, by CPU or by load." },
  updatePolicy: {
    kind: "object",
    shape: UPDATE_POLICY,
    description: "How VMs move to a new revision. By default rolling with surge, or recreate for a stateful group.",
  },
  namedPorts: {
    kind: "map",
    item: PORT,
    structural: true,
    keyRule: RESOURCE_NAME,
    description: "Ports by name, for a load balancer.",
  },
  healthPort: { ...PORT, default: 18642, description: "The port on which the agent answers the group's health check." },
  healthFirewallRule: {
    kind: "bool",
    default: true,
    structural: true,
    description: "Whether to create the firewall rule that lets Google's probes in.",
  },
  existingHealthCheck: {
    kind: "object",
    shape: EXISTING_HEALTH_CHECK,
    description: "A health check of your own, whose firewall rule is yours too.",
  },
  initialDelaySeconds: {
    kind: "number",
    default: 300,
    rule: wholeNumber(0, 3600),
    description: "How long a new VM has to boot, pull and turn healthy before the group recreates it.",
  },
  statefulInternalIp: { ...FLAG, structural: true, description: "Each member keeps its internal IP." },
  statefulExternalIp: { ...FLAG, structural: true, description: "Each member has an external IP and keeps it." },
  ...waitFields(1800),
};
