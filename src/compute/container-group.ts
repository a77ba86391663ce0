import type { ComputeHealthCheck } from "@cdktf/provider-google/lib/compute-health-check";
import type { ComputeInstanceGroupManager } from "@cdktf/provider-google/lib/compute-instance-group-manager";
import type { ComputeInstanceTemplate } from "@cdktf/provider-google/lib/compute-instance-template";
import type { ComputeRegionInstanceGroupManager } from "@cdktf/provider-google/lib/compute-region-instance-group-manager";
import type { TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { warnOfUnawaitedExit } from "../container/container-checks";
import { ANY_CONTAINER } from "../container/container-shape";
import { hasDigest } from "../container/image-lock";
import { KEYS } from "../container/metadata-keys";
import { hasProxy } from "../container/proxy-checks";
import { deployedRevision } from "../redeploy/deployed-revision";
import { defineWait } from "../redeploy/wait";
import { Checks } from "../terraform/checks";
import { distinct, get, hasAny, length } from "../terraform/collections";
import { exposed, named, publishOutputs } from "../terraform/elements";
import { hcl, type Value } from "../terraform/expression";
import { and, attempt, equals, exceeds, isGiven, isNull, isSet, not, or, orElse, when } from "../terraform/logic";
import type { Described } from "../terraform/meta-props";
import { setting } from "../terraform/normalise";
import { type Reading, readProps } from "../terraform/props";
import { quoted } from "../terraform/text";
import { isResolvable } from "./artifact-registry";
import { DATA_DISK, diskSettings, newDisks } from "./data-disk";
import { defineGroupHealth } from "./group-health";
import { defineManager } from "./group-manager";
import { AUTOSCALING, CONTAINER_GROUP_FIELDS, type ContainerGroupProps } from "./group-options";
import { defineTemplate } from "./group-template";
import { defineMachine } from "./machine";
import { planRollout } from "./rollout";

const ZONES_THAT_GOOGLE_PICKS = 3;

/** A managed instance group that runs a container, and rolls its VMs when that changes. */
export class ContainerGroup extends Construct {
  readonly template: ComputeInstanceTemplate;
  /** The manager of a zonal group. */
  readonly zonalManager?: ComputeInstanceGroupManager;
  /** The manager of a regional group. */
  readonly regionalManager?: ComputeRegionInstanceGroupManager;
  /** The health check, if one was created. */
  readonly healthCheck?: ComputeHealthCheck;
  /** The instance group's self link, for a load balancer's backend. */
  readonly instanceGroup: string;
  /** The network tag of the VMs, for a firewall rule of your own for Google's probes. */
  readonly healthTag: string;
  /** The SHA-256 of what runs. */
  readonly revision: string;
  /** The wait, for things that must come after the rollout to depend on. Absent if apply does not wait. */
  readonly deployed?: TerraformResource;

  constructor(scope: Construct, id: string, props: ContainerGroupProps) {
    super(scope, id);
    const { provider, dependsOn = [], ...described } = props;
    const checks = new Checks(this);
    const reading = readProps(checks, CONTAINER_GROUP_FIELDS, described);
    const { input } = reading;
    const disks = diskSettings(this, input.disks);
    const ownDisks = named(this, "own_disks", newDisks(disks));
    const isRegional = not(isGiven(input.zone));
    const isStateful = named(
      this,
      "is_stateful",
      or(hasAny(ownDisks), input.statefulInternalIp, input.statefulExternalIp),
    );
    const regionZones = when(hasAny(input.zones), length(distinct(input.zones)), ZONES_THAT_GOOGLE_PICKS);
    const zoneCount = named(this, "zone_count", when(isRegional, regionZones, 1));
    const minSize = setting(AUTOSCALING, input.autoscaling, "minSize");
    const leastSize = named(this, "least_size", orElse(minSize, orElse(input.size, 1)));

    checkGroup(checks, reading, isStateful);
    const rollout = planRollout(this, checks, input.updatePolicy, {
      zoneCount,
      leastSize,
      isStateful,
      isAutoscaled: isSet(input.autoscaling),
    });
    const health = defineGroupHealth(this, checks, reading, provider);
    const machine = defineMachine(this, checks, reading, { provider, agentOptions: { healthPort: input.healthPort } });
    const template = defineTemplate(this, input, { machine, disks, healthTag: health.tag }, { provider });
    const manager = defineManager(
      this,
      input,
      { templateLink: template.attribute("self_link_unique"), isRegional, ownDisks, health, rollout },
      { provider, dependsOn: [machine.grants, health.firewall, ...dependsOn] },
    );
    this.deployed = defineWait(this, {
      script: "group.sh",
      enabled: and(input.waitForDeploy, rollout.isProactive),
      options: input,
      provider,
      dependsOn: manager.resources,
      triggers: { revision: machine.revision, template: template.attribute("name") },
      environment: {
        PROJECT: template.attribute("project"),
        ZONE: orElse(input.zone, ""),
        REGION: orElse(input.region, ""),
        GROUP: input.name,
        TEMPLATE: template.attribute("name"),
        MIN_SIZE: leastSize,
        REVISION: machine.revision,
        RUNTIME: input.runtime,
        // After an upgrade the template still holds the earlier agent, and so do its members.
        AGENT_VERSION: attempt(hcl`${template.attribute("metadata")}[${KEYS.agentVersion}]`, ""),
      },
    });

    this.template = template.element;
    this.zonalManager = manager.zonal;
    this.regionalManager = manager.regional;
    this.healthCheck = health.check;
    this.instanceGroup = exposed(this, "instanceGroup", manager.attribute("instance_group")).asString;
    this.healthTag = exposed(this, "healthTag", health.tag).asString;
    this.revision = exposed(this, "revision", machine.revision).asString;
    publishOutputs(this, {
      instanceGroup: [manager.attribute("instance_group"), "The instance group, for a load balancer's backend."],
      namedPorts: [input.namedPorts, "The ports by name, for a backend service's port_name."],
      manager: [manager.attribute("self_link"), "The group manager's self link."],
      template: [template.attribute("self_link"), "The current template's self link."],
      healthCheck: [health.checkId, "The health check's id, or null. A load balancer can use it too."],
      healthTag: [health.tag, "The network tag of the VMs, for a firewall rule of your own."],
      revision: [machine.revision, "The SHA-256 of what runs."],
      deployedRevision: deployedRevision(this.deployed, machine.revision),
    });
  }
}

function checkGroup(
  checks: Checks,
  { input, given }: Reading<Described<ContainerGroupProps>>,
  isStateful: Value,
): void {
  const { say } = checks;
  const scales = isSet(input.autoscaling);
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
  checks.refuse(
    hasProxy(given),
    "container.proxy is for one VM, as each member would ask for certificates of its own; remove it, and put a load balancer in front of the group",
  );
  checks.refuseEach(given(AUTOSCALING), (autoscaling, path) => {
    const [least, most] = [get(autoscaling, "minSize"), get(autoscaling, "maxSize")];
    return {
      when: and(isSet(most), attempt(exceeds(least, most), false)),
      message: say`${path}.<minSize> ${quoted(least)} is above <maxSize>; lower it or raise that`,
    };
  });
  checks.refuseEach(given(DATA_DISK), (disk, path) => ({
    when: and(isSet(get(disk, "source")), not(setting(DATA_DISK, disk, "readOnly"))),
    message: say`${path} is one disk for all members, so it cannot be writable; set <readOnly>, or give <sizeGb> for a disk each`,
  }));
  checks.refuseEach(given(DATA_DISK), (disk, path) => ({
    when: isSet(get(disk, "name")),
    message: say`${path}.name cannot be given in a group, which names each member's disk; remove it`,
  }));
  warnOfUnawaitedExit(checks, input.container, input.waitForDeploy);
  checks.warnEach("unpinned_images", given(ANY_CONTAINER), (container, path) => {
    const image = get(container, "image");
    const isResolved = and(input.resolveImageDigests, isResolvable(image));
    return {
      when: and(not(hasDigest(image)), isNull(input.imageLockFile), not(isResolved)),
      message: say`${path}.image ${quoted(image)} has no digest, so members may differ if the tag moves; add one, or use <imageLockFile>, or <resolveImageDigests> for Artifact Registry`,
    };
  });
}
