import type { ComputeHealthCheck } from "@cdktf/provider-google/lib/compute-health-check";
import type { ComputeInstanceGroupManager } from "@cdktf/provider-google/lib/compute-instance-group-manager";
import type { ComputeInstanceTemplate } from "@cdktf/provider-google/lib/compute-instance-template";
import type { ComputeRegionInstanceGroupManager } from "@cdktf/provider-google/lib/compute-region-instance-group-manager";
import type { TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { warnOfUnawaitedExit } from "../../spec/container-checks";
import { hasDigest, imageUsers } from "../../spec/image-lock";
import { PROXY } from "../../spec/proxy";
import { resolveServices } from "../../spec/services";
import { deployedRevision } from "../../wait/deployed-revision";
import { defineGroupWait } from "../../wait/group-wait";
import { groupSubject, propsExcept } from "../../wait/runner-check";
import { WAIT_FIELDS } from "../../wait/wait";
import { Checks, eachEntry } from "../../terraform/checks/checks";
import { readProps } from "../../terraform/checks/props";
import { defineWatch, digestOf, isMadeAnew } from "../../terraform/stack/changes";
import { exposed, named, publishOutputs } from "../../terraform/stack/elements";
import { distinct, get, getOr, hasAny, isEmpty, length, mapToList } from "../../terraform/staged/collections";
import type { Value } from "../../terraform/staged/expression";
import {
  and,
  equals,
  exceeds,
  isGiven,
  isNull,
  isSet,
  not,
  or,
  orElse,
  revealed,
  when,
} from "../../terraform/staged/logic";
import { quoted } from "../../terraform/staged/text";
import { isResolvable } from "../machine/artifact-registry";
import { checkAutoscaling } from "./autoscaling";
import { IN_A_GROUP, refuseDataOnBootDisk } from "../declaration/boot-disk-data";
import { DATA_DISK, type DataDisks, diskSettings, newDisks } from "../machine/data-disk";
import { isKonlet } from "../declaration/declare";
import { givenContainers } from "../declaration/given-containers";
import { checkCanary, differsFromGroup, isCanaryGiven } from "./group-canary";
import { defineGroupHealth } from "./group-health";
import { defineManager, type Manager } from "./group-manager";
import {
  CONTAINER_GROUP_FIELDS,
  type ContainerGroupProps,
  type GroupInput,
  type GroupReading,
  TargetShape,
} from "./group-options";
import { templateMaker } from "./group-template";
import { planTimes } from "./group-times";
import { defineVersions } from "./group-versions";
import { checkOverlaps } from "../declaration/overlap";
import { defineCheckedView } from "../declaration/plan-view";
import { ON_NEW_VMS, refuseForKonlet } from "../declaration/health-port";
import { defineMachine } from "../machine/machine";
import { type GroupOutline, planRollout } from "./rollout";
import { checkSettingsInGroup } from "../machine/settings";

const ZONES_THAT_GOOGLE_PICKS = 3;

const REPLACE_THE_GROUP = [
  "name",
  "baseInstanceName",
  "groupDescription",
  "project",
  "zone",
  "region",
  "zones",
] as const;

/**
 * The props that the runner check does not watch. Some reach the group only through a revision, or not at all. The rest
 * replace it, and the check would then fail between its deletion and its creation.
 */
const UNWATCHED = [
  ...Object.keys(WAIT_FIELDS),
  ...[
    "container",
    "services",
    "canary",
    "imageLockFile",
    "resolveImageDigests",
    "grantSecretAccess",
    "healthFirewallRule",
  ],
  ...REPLACE_THE_GROUP,
];

/** A managed instance group that runs a container, and rolls its VMs when that changes. */
export class ContainerGroup extends Construct {
  /**
   * The instance template for the group's container. An override on it also applies to a canary's template, unless it
   * is of the metadata.
   */
  readonly template: ComputeInstanceTemplate;
  /** The manager of a zonal group. */
  readonly zonalManager?: ComputeInstanceGroupManager;
  /** The manager of a regional group. */
  readonly regionalManager?: ComputeRegionInstanceGroupManager;
  /** The `ComputeAutoscaler` or `ComputeRegionAutoscaler`, if the group has `autoscaling`. */
  readonly autoscaler?: TerraformResource;
  /**
   * The health check to give a global backend service. It asks whether a VM is ready for traffic, and is
   * undefined if none was created.
   */
  readonly healthCheck?: ComputeHealthCheck;
  /** The instance group's self link, for a load balancer's backend. */
  readonly instanceGroup: string;
  /**
   * A network tag that the group's VMs have. Use it as the target of your own firewall rules, such as one for a load
   * balancer's proxies.
   */
  readonly healthTag: string;
  /** The SHA-256 of the declared container. It is available before the rollout: to wait for that, use `deployed`. */
  readonly revision: string;
  /**
   * The resource that waits for the rollout. Put it in the `dependsOn` of whatever must come after the rollout. It is
   * undefined if apply does not wait.
   */
  readonly deployed?: TerraformResource;

  constructor(scope: Construct, id: string, props: ContainerGroupProps) {
    super(scope, id);
    givenContainers.set(this, props);
    const { provider, dependsOn = [], ...described } = props;
    const checks = new Checks(this);
    const reading = readProps(checks, CONTAINER_GROUP_FIELDS, described);
    const { input } = reading;
    const disks = diskSettings(this, input.disks);
    const ownDisks = newDisks(disks);
    const outline = outlineOf(this, reading, disks, ownDisks);
    const isCanary = isCanaryGiven(this, reading);

    const canary = { container: getOr(input.canary, "container"), services: getOr(input.canary, "services", {}) };
    const services = resolveServices(
      { main: input, canary },
      { rollback: input.rollback, replacesVms: true, isGroup: true },
    );

    checkGroup(checks, reading, outline);
    checkOverlaps(checks, reading.given, services, "a group makes new VMs at each deploy");
    checkSettingsInGroup(checks, input);
    const rollout = planRollout(this, checks, input.updatePolicy, outline);
    checkCanary(checks, reading, { isGiven: isCanary, leastSize: outline.leastSize, isProactive: rollout.isProactive });
    const { initialDelaySeconds, defaultWaitSeconds } = planTimes(this, checks, reading);
    const health = defineGroupHealth(this, checks, reading, provider);
    const agentOptions = { healthPort: input.healthPort, drainSeconds: input.drainSeconds };
    const machine = defineMachine(this, checks, reading, {
      provider,
      agentOptions,
      services,
      hasCanary: isCanary,
      restartsAll: ON_NEW_VMS,
      isTemplate: true,
    });

    const runsCanary = named(this, "runs_canary", differsFromGroup(this, services, isCanary, machine));
    const canarySize = revealed(getOr(input.canary, "size"));
    const versions = defineVersions(
      this,
      machine,
      { isGiven: isCanary, runs: runsCanary, size: canarySize },
      templateMaker(this, input, { machine, disks, healthTag: health.tag }, { provider }),
    );
    const firewall = health.defineFirewall(versions.template.attribute("network_interface[0].network"));
    const isAwaited = and(input.waitForDeploy, rollout.isProactive);
    const declared = defineCheckedView(this, machine.view, {
      check: {
        enabled: isAwaited,
        options: input,
        subject: groupSubject(input, versions.template.attribute("project")),
      },
      watched: [when(isCanary, machine.canary?.revision ?? null), canarySize, ...propsExcept(input, UNWATCHED)],
      dependsOn,
    });
    const manager = defineManager(
      this,
      input,
      { versions, initialDelaySeconds, isRegional: not(isGiven(input.zone)), ownDisks, health, rollout },
      { provider, dependsOn: [...machine.grants, firewall, declared, ...dependsOn] },
    );
    guardStatefulDisks(this, checks, input, ownDisks, manager);
    const wait = {
      enabled: isAwaited,
      manager: manager.attribute,
      revision: machine.revision,
      defaultTimeoutSeconds: defaultWaitSeconds,
      environment: { CANARY_REVISION: machine.canary?.revision ?? "", MIN_SIZE: outline.leastSize },
    };
    this.deployed = defineGroupWait(this, { ...wait, provider, dependsOn: manager.resources }, input);

    this.template = versions.template.element;
    this.zonalManager = manager.zonal;
    this.regionalManager = manager.regional;
    this.autoscaler = manager.autoscaler;
    this.healthCheck = health.check;
    this.instanceGroup = exposed(this, "instanceGroup", manager.attribute("instance_group")).asString;
    this.healthTag = exposed(this, "healthTag", health.tag).asString;
    this.revision = exposed(this, "revision", machine.revision).asString;
    publishOutputs(this, {
      instanceGroup: [manager.attribute("instance_group"), "The instance group, for a load balancer's backend."],
      namedPorts: [input.namedPorts, "The ports by name, for a backend service's port_name."],
      manager: [manager.attribute("self_link"), "The group manager's self link."],
      template: [versions.selfLink, "The self link of the template that runs the group's container."],
      healthCheck: [
        health.checkId,
        "For a global backend service: the id of the check of whether a VM is ready, or null.",
      ],
      healthTag: [health.tag, "The network tag of the VMs, for a firewall rule of your own."],
      revision: [machine.revision, "The SHA-256 of the declared container."],
      canaryRevision: [when(runsCanary, machine.canary?.revision ?? null), "The canary's revision, or null."],
      deployedRevision: deployedRevision(this.deployed, machine.revision),
    });
  }
}

function outlineOf(
  scope: Construct,
  { input }: GroupReading,
  disks: Value<DataDisks>,
  ownDisks: Value<DataDisks>,
): GroupOutline {
  const writable = mapToList(
    disks,
    "disk",
    () => true,
    (disk) => not(get(disk, "readOnly")),
  );
  const regionZones = when(hasAny(input.zones), length(distinct(input.zones)), ZONES_THAT_GOOGLE_PICKS);
  const minSize = getOr(input.autoscaling, "minSize");
  const isStateful = named(
    scope,
    "is_stateful",
    or(hasAny(ownDisks), input.statefulInternalIp, input.statefulExternalIp),
  );
  return {
    zoneCount: named(scope, "zone_count", when(isGiven(input.zone), 1, regionZones)),
    leastSize: named(scope, "least_size", orElse(minSize, orElse(input.size, 1))),
    isStateful,
    cannotSurge: named(scope, "cannot_surge", or(isStateful, hasAny(writable))),
    isAutoscaled: isSet(input.autoscaling),
  };
}

/** A new group cannot take over the disks of the one that it replaces. */
function guardStatefulDisks(
  scope: Construct,
  checks: Checks,
  input: GroupInput,
  ownDisks: Value<DataDisks>,
  manager: Manager,
): void {
  if (isEmpty(ownDisks) === true) return;
  checks.about("Changes that would lose data.");
  const settings = when(hasAny(ownDisks), digestOf(REPLACE_THE_GROUP.map((name) => input[name])), "");
  const watch = defineWatch(scope, "group_settings", settings, {
    comment: "Lets a plan tell a group that a setting replaces from one that is new.",
    dependsOn: manager.resources,
  });
  const isReplaced = checks.local("is_group_replaced", and(watch.hasChanged, isMadeAnew(manager.attribute("id"))));
  const messages = eachEntry(ownDisks, "name, disk", (disk, name) => ({
    when: and(isReplaced, get(disk, "deletionProtection")),
    message: checks.say`disks[${quoted(name)}] is protected, and this plan replaces the group, whose new members would start on blank disks; undo the change to its name, <baseInstanceName>, <groupDescription>, project, zone, region or zones, or set <deletionProtection> to false if the data may be left behind`,
  }));
  checks.refuseAll(messages);
  checks.conclude("planned_group", "change_checked");
}

function checkGroup(checks: Checks, { input, given }: GroupReading, outline: GroupOutline): void {
  const { say } = checks;
  const { isStateful, isAutoscaled: scales } = outline;
  checks.about("Where the group is, and how large.");
  checks.refuse(
    equals(isNull(input.zone), isNull(input.region)),
    say`a group needs exactly one of <zone> and <region>`,
  );
  checks.refuse(and(isSet(input.zone), hasAny(input.zones)), say`<zones> is for a regional group; remove it or <zone>`);
  checks.refuse(and(scales, isSet(input.size)), say`<size> and <autoscaling> would fight over the size; remove one`);
  checks.refuse(
    and(scales, isStateful),
    say`<autoscaling> does not work with stateful disks or IPs; give a fixed <size> instead`,
  );
  checks.refuseEach(given(PROXY), (_proxy, path) => ({
    when: true,
    message: say`${path} is for one VM, as each member would ask for certificates of its own; remove it, and put a load balancer in front of the group`,
  }));
  checks.refuse(
    and(isSet(input.zone), not(equals(input.targetShape, TargetShape.EVEN))),
    say`<targetShape> is for a regional group; remove it or <zone>`,
  );
  checks.refuse(
    and(isSet(input.maxRunDurationSeconds), not(scales)),
    say`<maxRunDurationSeconds> deletes each member at its end and shrinks the group, until no VM is left; remove it, or add <autoscaling>, which makes new ones`,
  );
  refuseDataOnBootDisk(checks, given, true, IN_A_GROUP);
  checkAutoscaling(checks, given, input.autoscaling);
  refuseForKonlet(checks, isKonlet(input.runtime), { drainSeconds: input.drainSeconds });
  const mostSize = orElse(getOr(input.autoscaling, "maxSize"), outline.leastSize);
  checks.refuseEach(given(DATA_DISK), (disk, path) => ({
    when: and(
      isSet(get(disk, "source")),
      not(get(disk, "readOnly")),
      or(exceeds(mostSize, 1), exceeds(outline.zoneCount, 1)),
    ),
    message: say`${path} is one disk for all members, so it cannot be writable; set <readOnly>, give <sizeGb> for a disk each, or have at most one VM in the disk's <zone>`,
  }));
  checks.refuseEach(given(DATA_DISK), (disk, path) => ({
    when: isSet(get(disk, "name")),
    message: say`${path}.name cannot be given in a group, which names each member's disk; remove it`,
  }));
  warnOfUnawaitedExit(checks, given, input.waitForDeploy);
  // It stays in the template all the same: without it, an upgrade would roll the groups that have it.
  checks.warn(
    not(input.rollback),
    "rollback does nothing in a group, whose new VMs have nothing to go back to; remove it along with your next release, as that change alone would replace the VMs",
  );
  checks.warnEach(imageUsers(given), (container, path) => {
    const image = get(container, "image");
    const isResolved = and(input.resolveImageDigests, isResolvable(image));
    return {
      when: and(isSet(image), not(hasDigest(image)), isNull(input.imageLockFile), not(isResolved)),
      message: say`${path}.image ${quoted(image)} has no digest, so members may differ if the tag moves; add one, or use <imageLockFile>, or <resolveImageDigests> for Artifact Registry`,
    };
  });
}
