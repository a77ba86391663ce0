import type { ContainerSpec, Service } from "../../spec/container";
import { CONTAINER, SERVICES } from "../../spec/container-shape";
import { DRAIN_SECONDS, PORT, STRUCTURAL_FLAG } from "../../spec/rules";
import { WAIT_FIELDS, type WaitOptions } from "../../wait/wait";
import type { Reading } from "../../terraform/checks/props";
import { choice, type Fields, type ShapeOf, wholeNumber } from "../../terraform/schema/schema";
import type { Described, TerraformOptions } from "../../terraform/stack/meta-props";
import { AUTOSCALING, type Autoscaling, GROUP_SIZE } from "./autoscaling";
import { MACHINE_FIELDS } from "../machine/machine-fields";
import { REGION, RESOURCE_NAME, resourceName, ZONE } from "../machine/names";
import type { MachineOptions } from "../machine/settings/options";
import { UPDATE_POLICY, type UpdatePolicy } from "./update-policy";

/** How a regional group spreads its VMs over its zones. */
export enum TargetShape {
  /** Each zone gets the same number of VMs, even if one has run out of capacity. */
  EVEN = "EVEN",
  /** The VMs are spread as evenly as the zones' capacity allows. */
  BALANCED = "BALANCED",
  /** The VMs go wherever there is capacity or a reservation. */
  ANY = "ANY",
  /** All VMs are in one zone, which Google picks. */
  ANY_SINGLE_ZONE = "ANY_SINGLE_ZONE",
}

/** A Compute Engine health check that you manage yourself. */
export interface ExistingHealthCheck {
  /** The id or self link of a `google_compute_health_check`. */
  readonly id: string;
}

/** A second revision that runs on some of a group's VMs. */
export interface Canary {
  /**
   * The container that the canary's VMs run. All that the canary and the group run must be fully known at plan.
   * @default - only `services`
   */
  readonly container?: ContainerSpec;
  /**
   * All the services that the canary's VMs run, those that are the same as the group's included.
   * @default - only `container`
   */
  readonly services?: Record<string, Service>;
  /** How many of the group's VMs run the canary. They count towards the group's size. */
  readonly size: number;
}

/** The props of `ContainerGroup`. */
export interface ContainerGroupProps extends MachineOptions, WaitOptions, TerraformOptions {
  /** The group's name. Changing it replaces the group. */
  readonly name: string;
  /**
   * The prefix of the VMs' names. Changing it replaces the group, so to adopt a group, give the prefix that it has.
   * @default - the group's `name`
   */
  readonly baseInstanceName?: string;
  /**
   * Free text about the group itself. Changing it replaces a regional group, so to adopt one, give the description that
   * it has.
   * @default - none
   */
  readonly groupDescription?: string;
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
   * The zones that a regional group uses. Changing them replaces the group. If you remove this setting, the group stays
   * in the zones that it has.
   * @default - three that Google picks
   */
  readonly zones?: string[];
  /**
   * How a regional group spreads its VMs over its zones. Only `EVEN` moves VMs between zones, and allows a canary.
   * @default TargetShape.EVEN
   */
  readonly targetShape?: TargetShape;
  /**
   * The number of VMs, canaries included.
   * @default - 1, or whatever `autoscaling` decides
   */
  readonly size?: number;
  /**
   * Lets Google decide the size, by CPU, by load or by schedule.
   * @default - a fixed `size`
   */
  readonly autoscaling?: Autoscaling;
  /**
   * Runs a second revision on some of the VMs. To promote it, make the canary's container the group's `container`: the
   * VMs that already run it are kept.
   * @default - none
   */
  readonly canary?: Canary;
  /**
   * How the group replaces its VMs when there is a new revision.
   * @default - `UpdatePolicy.rolling()`, or `UpdatePolicy.recreate()` for a stateful group
   */
  readonly updatePolicy?: UpdatePolicy;
  /**
   * Port numbers by name. A load balancer's backend service refers to a port by its name.
   * @default - none
   */
  readonly namedPorts?: Record<string, number>;
  /**
   * The self links of target pools that the VMs join, for a network load balancer.
   * @default - none
   */
  readonly targetPools?: string[];
  /**
   * How long a VM that is shutting down keeps serving after it has begun to report that it is not ready. A load
   * balancer needs 15 s or more to notice and send its requests elsewhere.
   * @default - 15, or less if the containers' grace periods need the time
   */
  readonly drainSeconds?: number;
  /**
   * Whether Google recreates a VM that fails the group's health check. If you turn it off, Google does not restart a
   * stopped VM either. If you turn it off together with `autoscaling` or `spot`, the group has no health check at all,
   * so nothing stops a broken rollout.
   * @default true
   */
  readonly autohealing?: boolean;
  /**
   * The port on which the agent answers the group's health check. Changing it makes the old VMs unhealthy at once.
   * @default 18642
   */
  readonly healthPort?: number;
  /**
   * Whether to create the firewall rule that lets Google's health probes reach the VMs. Turn it off if another project
   * owns the rules, as in a Shared VPC.
   * @default true
   */
  readonly healthFirewallRule?: boolean;
  /**
   * A health check of your own for the group to use. You then provide its firewall rule too.
   * @default - one is created
   */
  readonly existingHealthCheck?: ExistingHealthCheck;
  /**
   * How long a new VM has to boot, pull and turn healthy before the group recreates it.
   * @default - 300, and more for a container that is slow to start
   */
  readonly initialDelaySeconds?: number;
  /**
   * Makes each member keep its internal IP through rollouts and repairs. The group is then stateful.
   * @default false
   */
  readonly statefulInternalIp?: boolean;
  /**
   * Gives each member an external IP that it keeps through rollouts and repairs. The group is then stateful.
   * @default false
   */
  readonly statefulExternalIp?: boolean;
}

// An object and not plain text, so that whether it is set is known at plan even while the id is not.
const EXISTING_HEALTH_CHECK: ShapeOf<ExistingHealthCheck> = {
  name: "existing_health_check",
  fields: { id: { kind: "string", required: true } },
};

export const CANARY: ShapeOf<Canary> = {
  name: "canary",
  fields: {
    container: CONTAINER,
    services: SERVICES,
    size: { kind: "number", required: true, rule: wholeNumber(1, 4000) },
  },
};

export const CONTAINER_GROUP_FIELDS: Fields<Described<ContainerGroupProps>> = {
  // Google adds five characters for each VM.
  name: { kind: "string", required: true, rule: resourceName(58) },
  baseInstanceName: { kind: "string", rule: resourceName(58) },
  groupDescription: { kind: "string" },
  zone: { kind: "string", rule: ZONE },
  region: { kind: "string", rule: REGION },
  zones: { kind: "list", item: { kind: "string", rule: ZONE } },
  targetShape: { kind: "string", default: TargetShape.EVEN, rule: choice(Object.values(TargetShape)) },
  size: { kind: "number", rule: GROUP_SIZE },
  ...MACHINE_FIELDS,
  autoscaling: { kind: "object", shape: AUTOSCALING },
  canary: { kind: "object", shape: CANARY },
  updatePolicy: { kind: "object", shape: UPDATE_POLICY },
  namedPorts: { kind: "map", item: PORT, structural: true, keyRule: RESOURCE_NAME },
  targetPools: { kind: "list", item: { kind: "string" } },
  drainSeconds: DRAIN_SECONDS,
  autohealing: { kind: "bool", default: true, structural: true },
  healthPort: { ...PORT, default: 18642 },
  healthFirewallRule: { kind: "bool", default: true, structural: true },
  existingHealthCheck: { kind: "object", shape: EXISTING_HEALTH_CHECK },
  initialDelaySeconds: { kind: "number", rule: wholeNumber(0, 3600) },
  statefulInternalIp: STRUCTURAL_FLAG,
  statefulExternalIp: STRUCTURAL_FLAG,
  ...WAIT_FIELDS,
};

export type GroupReading = Reading<Described<ContainerGroupProps>>;
export type GroupInput = GroupReading["input"];
