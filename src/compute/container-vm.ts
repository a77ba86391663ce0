import { ComputeInstance } from "@cdktf/provider-google/lib/compute-instance";
import type { TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { warnOfUnawaitedExit } from "../container/container-checks";
import { PROXY } from "../container/proxy";
import { hasDomains } from "../container/proxy-checks";
import { FLAG } from "../container/rules";
import { namedTiming, timingOf } from "../container/timing";
import { VOLUME } from "../container/volume";
import { deployedRevision } from "../redeploy/deployed-revision";
import { defineVmWait, VM_WAIT_FIELDS, type VmWaitOptions } from "../redeploy/vm-wait";
import { warnOfShortWait } from "../redeploy/wait";
import { Checks } from "../terraform/checks";
import { get } from "../terraform/collections";
import { blockIf, define, exposed, publishOutputs } from "../terraform/elements";
import type { Value } from "../terraform/expression";
import { and, attempt, equals, isGiven, isNull, isSet, not, or, orElse, when } from "../terraform/logic";
import type { Described, TerraformOptions } from "../terraform/meta-props";
import { setting } from "../terraform/normalise";
import { type Reading, readProps } from "../terraform/props";
import { choice, type Fields } from "../terraform/schema";
import { quoted, sha1, substring, text } from "../terraform/text";
import { diskSettings } from "./data-disk";
import { isKonlet } from "./declare";
import { defineMachine, type Machine } from "./machine";
import { MACHINE_FIELDS, type MachineOptions, TEXT } from "./machine-options";
import { RESOURCE_NAME, ZONE } from "./names";
import { checkOverlap, OVERLAP_FIELDS, type OverlapOptions, overlapOptions } from "./overlap";
import { defineVmDisks } from "./vm-disks";

/** What a changed revision does to a VM. */
export enum Redeploy {
  /** The container is swapped on the running VM. */
  IN_PLACE = "in-place",
  /** The VM is replaced under the same name. It keeps its static IPs and data disks, and loses its boot disk. */
  REPLACE = "replace",
}

export interface ContainerVmProps extends MachineOptions, OverlapOptions, VmWaitOptions, TerraformOptions {
  /** The VM's name. */
  readonly name: string;
  /** @default - the provider's */
  readonly zone?: string;
  /** @default Redeploy.IN_PLACE */
  readonly redeploy?: Redeploy;
  /**
   * A reserved external IP. It implies `externalIp`, and so does a token that turns out null.
   * @default - none
   */
  readonly externalIpAddress?: string;
  /** @default - one that Google picks */
  readonly internalIpAddress?: string;
  /**
   * The boot disk's device name. To adopt an existing VM without replacing it, give the one that it has, usually
   * `persistent-disk-0`. A change of `bootImage` then no longer replaces the VM.
   * @default - a hash of `bootImage`
   */
  readonly bootDeviceName?: string;
  /**
   * Keeps the VM from being deleted.
   * @default false
   */
  readonly deletionProtection?: boolean;
}

export const CONTAINER_VM_FIELDS: Fields<Described<ContainerVmProps>> = {
  name: { kind: "string", required: true, rule: RESOURCE_NAME, description: "The VM's name." },
  zone: { kind: "string", rule: ZONE, description: "The zone. By default, the provider's." },
  ...MACHINE_FIELDS,
  ...OVERLAP_FIELDS,
  redeploy: {
    kind: "string",
    default: Redeploy.IN_PLACE,
    rule: choice(Object.values(Redeploy)),
    description: 'What a changed revision does: "in-place" swaps the container, and "replace" replaces the VM.',
  },
  externalIpAddress: { ...TEXT, description: "A reserved external IP. It implies external_ip." },
  internalIpAddress: { ...TEXT, description: "The internal IP. By default, Google picks one." },
  bootDeviceName: {
    ...TEXT,
    description:
      "To adopt an existing VM without replacing it, its boot disk's device name: usually persistent-disk-0.",
  },
  deletionProtection: { ...FLAG, description: "Keeps the VM from being deleted." },
  ...VM_WAIT_FIELDS,
};

/** One VM that runs a container, and redeploys it when it changes. */
export class ContainerVm extends Construct {
  readonly instance: ComputeInstance;
  /** The SHA-256 of what runs. */
  readonly revision: string;
  readonly internalIp: string;
  /** Null in Terraform if the VM has none. */
  readonly externalIp: string;
  /**
   * The wait, for things that must come after the deploy to depend on. With `waitForExit`, that is after the job's end.
   * Absent without `waitForDeploy`.
   */
  readonly deployed?: TerraformResource;

  constructor(scope: Construct, id: string, props: ContainerVmProps) {
    super(scope, id);
    const { provider, dependsOn = [], ...described } = props;
    const checks = new Checks(this);
    const reading = readProps(checks, CONTAINER_VM_FIELDS, described);
    const { input } = reading;
    const replaces = equals(input.redeploy, Redeploy.REPLACE);
    checkVm(checks, reading, replaces);
    checkOverlap(checks, reading);
    const timing = namedTiming(this, timingOf(reading.given, input.drainSeconds));
    warnOfShortWait(checks, input, timing.startSeconds);
    const machine = defineMachine(this, checks, reading, { provider, agentOptions: overlapOptions(input) });
    const hasExternalIp = or(input.externalIp, isGiven(input.externalIpAddress));

    const instance = define(
      this,
      "Default",
      ComputeInstance,
      {
        name: input.name,
        zone: input.zone,
        ...machine.arguments,
        tags: input.tags,
        allowStoppingForUpdate: true,
        deletionProtection: input.deletionProtection,
        bootDisk: {
          deviceName: orElse(input.bootDeviceName, replacementKey(machine, replaces)),
          initializeParams: { image: machine.bootImage, size: input.bootDiskSizeGb, type: input.bootDiskType },
        },
        attachedDisk: defineVmDisks(this, input, diskSettings(this, input.disks), { provider, dependsOn }),
        networkInterface: [
          {
            ...machine.networkInterface,
            networkIp: input.internalIpAddress,
            accessConfig: [blockIf(hasExternalIp, { natIp: input.externalIpAddress })],
          },
        ],
      },
      {
        comment:
          "The image is ignored, so that a new COS release changes nothing. What should replace the VM is hashed\n" +
          "into the boot disk's device name instead.",
        provider,
        dependsOn: [machine.grants, ...dependsOn],
        lifecycle: { ignoreChanges: ["boot_disk[0].initialize_params[0].image"] },
      },
    );
    const wait = { enabled: input.waitForDeploy, timing, provider, dependsOn: [instance.element] };
    const internalIp = instance.attribute("network_interface[0].network_ip");
    const externalIp = attempt(instance.attribute("network_interface[0].access_config[0].nat_ip"));

    this.instance = instance.element;
    this.deployed = defineVmWait(this, { ...wait, instance: instance.attribute, revision: machine.revision }, input);
    this.revision = exposed(this, "revision", machine.revision).asString;
    this.internalIp = exposed(this, "internalIp", internalIp).asString;
    this.externalIp = exposed(this, "externalIp", externalIp).asString;
    publishOutputs(this, {
      name: [instance.attribute("name"), "The VM's name."],
      zone: [instance.attribute("zone"), "The VM's zone."],
      selfLink: [instance.attribute("self_link"), "The VM's self link."],
      instanceId: [instance.attribute("instance_id"), "The VM's numeric id, which changes when it is replaced."],
      internalIp: [internalIp, "The VM's internal IP."],
      externalIp: [externalIp, "The VM's external IP, or null."],
      revision: [machine.revision, "The SHA-256 of what runs."],
      deployedRevision: deployedRevision(this.deployed, machine.revision),
      instance: [instance.self, "The whole google_compute_instance."],
    });
  }
}

/** A device name, whose change replaces the VM. `replace_triggered_by` would too, but cdktf cannot print it as HCL. */
function replacementKey(machine: Machine, replaces: Value): Value {
  return text`boot-${substring(sha1(text`${machine.bootImage} ${when(replaces, machine.revision, "")}`), 0, 12)}`;
}

function checkVm(checks: Checks, { input, given }: Reading<Described<ContainerVmProps>>, replaces: Value): void {
  const { say } = checks;
  checks.refuse(
    and(replaces, isSet(input.bootDeviceName)),
    say`<bootDeviceName> keeps the VM from being replaced, which <redeploy> asks for; remove one`,
  );
  checks.refuse(
    and(replaces, input.deletionProtection),
    say`<deletionProtection> keeps the VM from being replaced, which <redeploy> asks for; remove one`,
  );
  checks.refuse(
    and(replaces, input.overlap),
    'overlap swaps containers on a running VM, which redeploy "replace" never does; remove one',
  );
  // A VM with no external IP is reached some other way, as through a load balancer, so nothing is said of it.
  checks.warnEach("ephemeral_address", given(PROXY), (proxy, path) => ({
    when: when(input.externalIp, and(hasDomains(proxy), isNull(input.externalIpAddress)), false),
    message: say`the VM's external IP changes whenever it stops, and ${path}.domains that point at it then lead nowhere; reserve an address, and give it as <externalIpAddress>`,
  }));
  checks.warn(
    "konlet_not_restarted",
    and(isKonlet(input.runtime), not(replaces), not(input.waitForDeploy)),
    say`without <waitForDeploy> nothing restarts konlet, so a change takes effect only at the VM's next boot`,
  );
  warnOfUnawaitedExit(checks, input.container, input.waitForDeploy);
  checks.warnEach("host_paths_erased", given(VOLUME), (volume, path) => ({
    when: and(replaces, isSet(get(volume, "hostPath")), not(setting(VOLUME, volume, "readOnly"))),
    message: say`${path} writes to ${quoted(get(volume, "hostPath"))} on the boot disk, which every redeploy erases; use a data disk, or set <readOnly>`,
  }));
}
