import { ComputeInstance } from "@cdktf/provider-google/lib/compute-instance";
import type { TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { warnOfUnawaitedExit } from "../../spec/container-checks";
import { WAIT_SECONDS_KEY } from "../../spec/metadata-keys";
import { PROXY } from "../../spec/proxy";
import { hasDomains } from "../../spec/proxy-checks";
import { resolveServices, type Services } from "../../spec/services";
import { namedTiming, type Timing, timingOf } from "../../spec/timing";
import { VOLUMES_DISK } from "../../spec/volume";
import { deployedRevision } from "../../wait/deployed-revision";
import { defineCheckBeforeDeletion, propsExcept } from "../../wait/runner-check";
import { defineVmWait, VM_WAIT_FIELDS, vmWaitSeconds } from "../../wait/vm-wait";
import { warnOfShortWait } from "../../wait/wait";
import { Checks } from "../../terraform/checks/checks";
import { type Reading, readProps } from "../../terraform/checks/props";
import { convert } from "../../terraform/schema/schema";
import { isMadeAnew } from "../../terraform/stack/changes";
import { define, exposed, exposedOrNull, local, named, publishOutputs } from "../../terraform/stack/elements";
import type { Described } from "../../terraform/stack/meta-props";
import { get } from "../../terraform/staged/collections";
import { call, type Value, writtenOnce } from "../../terraform/staged/expression";
import { and, attempt, equals, isNull, isSet, not, orElse, when } from "../../terraform/staged/logic";
import { sha1, substring, text } from "../../terraform/staged/text";
import { guardBootDisk, refuseDataOnBootDisk } from "../declaration/boot-disk-data";
import { diskSettings } from "../machine/data-disk";
import { DECLARATION_FIELDS } from "../declaration/declaration-options";
import { isKonlet } from "../declaration/declare";
import { guardMountedDisks, guardProtectedDisks } from "./disk-guards";
import { givenContainers } from "../declaration/given-containers";
import { defineMachine, type Machine } from "../machine/machine";
import { checkOverlapOptions, checkOverlaps, OVERLAP_FIELDS, overlapOptions } from "../declaration/overlap";
import { defineCheckedView } from "../declaration/plan-view";
import { instanceArguments, settingsThatReplace } from "../machine/settings";
import { keepsRecords } from "../machine/settings/disks";
import { withGpuTime } from "../machine/settings/gpu";
import { warnOfIpv4Only } from "../machine/settings/network";
import { warnOfFailedRuns } from "./failed-runs";
import { warnOfOldVm } from "./vm-age";
import { checkPlannedVm } from "./vm-changes";
import { defineVmDisks } from "./vm-disks";
import { CONTAINER_VM_FIELDS, type ContainerVmProps, Redeploy, type VmInput } from "./vm-options";

/** The props that reach the VM only through its metadata, or not at all. */
const NO_SETTINGS = [
  ...Object.keys({ ...DECLARATION_FIELDS, ...OVERLAP_FIELDS, ...VM_WAIT_FIELDS }),
  ...["resolveImageDigests", "grantSecretAccess"],
];

/** The runner check does not watch the props that replace the VM: it would fail between the deletion and the creation. */
const UNWATCHED = [
  ...NO_SETTINGS,
  ...["name", "zone", "project", "redeploy", "hostname", "bootImage", "bootDeviceName", "bootDiskType"],
  ...["bootDiskSizeGb", "kmsKey", "gpu", "confidential", "localSsds", "spot", "maxRunDurationSeconds"],
  ...["reservationAffinity", "specificReservation", "nicType", "internalIpAddress", "additionalNetworkInterfaces"],
  "resourceManagerTags",
];

/** One VM that runs a container, and redeploys it when it changes. */
export class ContainerVm extends Construct {
  /** The underlying `google_compute_instance`, for its other attributes and for overrides. */
  readonly instance: ComputeInstance;
  /** The SHA-256 of the declared container. It is available before the deploy: to wait for that, use `deployed`. */
  readonly revision: string;
  /** The VM's internal IP address. */
  readonly internalIp: string;
  /** The VM's external IP address. It is null in Terraform if the VM has none. */
  readonly externalIp: string;
  /** The first interface's IPv6 address, external or internal. It is null in Terraform if there is none. */
  readonly ipv6Address: string;
  /**
   * The resource that waits for the deploy. Put it in the `dependsOn` of whatever must come after the deploy or, with
   * `waitForExit`, after the job's end. It is undefined if `waitForDeploy` is off.
   */
  readonly deployed?: TerraformResource;

  constructor(scope: Construct, id: string, props: ContainerVmProps) {
    super(scope, id);
    givenContainers.set(this, props);
    const { provider, dependsOn = [], ...described } = props;
    const checks = new Checks(this);
    const reading = readProps(checks, CONTAINER_VM_FIELDS, described);
    const { input } = reading;
    const replaces = equals(input.redeploy, Redeploy.REPLACE);
    const services = resolveServices({ main: input }, { ...input, replacesVms: replaces });
    checkVm(checks, reading, services, replaces);
    checkOverlapOptions(checks, input);
    checkOverlaps(checks, reading.given, services, when(replaces, 'redeploy "replace" never does that'));
    const timing = namedTiming(withGpuTime(timingOf(reading.given, input.drainSeconds), input));
    warnOfShortWait(checks, input, timing.startSeconds);
    const machine = defineMachine(this, checks, reading, {
      provider,
      agentOptions: { ...overlapOptions(input), replacesVm: when(replaces, true) },
      metadata: waitMetadata(input, timing),
      services,
      restartsAll: when(replaces, "on a new VM, with a gap in service"),
    });
    const bootDeviceName = orElse(input.bootDeviceName, replacementKey(this, input, machine, replaces));
    const subject = { project: input.project, zone: input.zone, name: input.name, runtime: input.runtime };
    const declared = defineCheckedView(this, machine.view, {
      check: { enabled: input.waitForDeploy, options: input, subject },
      watched: [input.waitTimeoutSeconds, ...propsExcept(input, UNWATCHED)],
      dependsOn,
    });
    const first = [declared, ...dependsOn];
    const disks = diskSettings(this, input.disks);
    const vmDisks = defineVmDisks(this, input, disks, { provider, dependsOn: first });

    const instance = define(
      this,
      "Default",
      ComputeInstance,
      {
        name: input.name,
        zone: input.zone,
        ...instanceArguments(input, { bootImage: machine.bootImage, bootDeviceName }),
        metadata: machine.metadata,
        allowStoppingForUpdate: orElse(input.allowStoppingForUpdate, isNull(input.bootDeviceName)),
        deletionProtection: input.deletionProtection,
        attachedDisk: vmDisks.attached,
      },
      {
        comment:
          "The image is ignored, so that a new COS release changes nothing. What should replace the VM is hashed\n" +
          "into the boot disk's device name instead. So are local SSDs, which some machine types bring unasked.",
        provider,
        dependsOn: [...machine.grants, ...first],
        readThrough: "instance",
        lifecycle: { ignoreChanges: ["boot_disk[0].initialize_params[0].image", "scratch_disk"] },
      },
    );
    defineCheckBeforeDeletion(this, and(input.waitForDeploy, replaces), instance.attribute, input);
    const wait = { enabled: input.waitForDeploy, timing, provider, dependsOn: [instance.element] };
    const internalIp = instance.attribute("network_interface[0].network_ip");
    const externalIp = attempt(instance.attribute("network_interface[0].access_config[0].nat_ip"));
    const ipv6Paths = ["ipv6_access_config[0].external_ipv6", "ipv6_address"];
    // `coalesce` fails on empty text, which leads `try` to the next.
    const ipv6Places = ipv6Paths.map((path) => call("coalesce", instance.attribute(`network_interface[0].${path}`)));
    const ipv6Address = call("try", ...ipv6Places, null);

    this.instance = instance.element;
    this.deployed = defineVmWait(
      this,
      { ...wait, isKonlet: isKonlet(input.runtime), instance: instance.attribute, revision: machine.revision },
      input,
    );

    checkPlannedVm(checks, input, instance.attribute);
    warnOfOldVm(checks, instance.attribute("creation_timestamp"), isKonlet(input.runtime));
    warnOfFailedRuns(this, checks, services, {
      instance: instance.attribute,
      provider,
      dependsOn: [instance.element, this.deployed],
    });
    checks.about("Changes that would lose data, or take a disk from the release that serves.");
    const isNew = local(
      this,
      "is_vm_made_anew",
      isMadeAnew(instance.attribute("instance_id")),
      undefined,
      "changes.tf",
    );
    guardBootDisk(this, checks, reading.given, {
      instance: instance.element,
      isReplaced: and(not(replaces), isNew),
      settings: propsExcept(input, NO_SETTINGS),
    });
    guardProtectedDisks(this, checks, disks, vmDisks, instance.element);
    const deployed = this.deployed ?? instance.element;
    guardMountedDisks(this, checks, reading.given, disks, { attribute: instance.attribute, isNew, deployed, provider });
    checks.conclude("planned_vm", "change_checked");

    this.revision = exposed(this, "revision", machine.revision).asString;
    this.internalIp = exposed(this, "internalIp", internalIp).asString;
    this.externalIp = exposedOrNull(this, "externalIp", externalIp);
    this.ipv6Address = exposedOrNull(this, "ipv6Address", ipv6Address);
    publishOutputs(this, {
      name: [instance.attribute("name"), "The VM's name."],
      zone: [instance.attribute("zone"), "The VM's zone."],
      selfLink: [instance.attribute("self_link"), "The VM's self link."],
      instanceId: [instance.attribute("instance_id"), "The VM's numeric id, which changes when it is replaced."],
      internalIp: [internalIp, "The VM's internal IP."],
      externalIp: [externalIp, "The VM's external IP, or null."],
      ipv6Address: [ipv6Address, "The IPv6 address of the VM's first interface, or null."],
      revision: [machine.revision, "The SHA-256 of the declared container."],
      deployedRevision: deployedRevision(this.deployed, machine.revision),
      instance: [instance.self, "The whole google_compute_instance."],
    });
  }
}

/** Tells the agent that an apply waits, and how long, so that it gives a revision up when the wait does. */
function waitMetadata(input: VmInput, timing: Timing): Value {
  const seconds = convert("string", vmWaitSeconds(input, timing));
  return when(and(input.waitForDeploy, not(isKonlet(input.runtime))), { [WAIT_SECONDS_KEY]: seconds }, {});
}

/** A device name, whose change replaces the VM. `replace_triggered_by` would too, but cdktf cannot print it as HCL. */
function replacementKey(scope: Construct, input: VmInput, machine: Machine, replaces: Value): Value {
  const settings = named(
    scope,
    "settings_that_replace",
    settingsThatReplace(input),
    "The provider would miss a change to these, or fail at it.",
  );
  const hash = sha1(text`${machine.bootImage} ${when(replaces, machine.revision, "")}${settings}`);
  return writtenOnce("boot_device_name", text`boot-${substring(hash, 0, 12)}`, "A new device name replaces the VM.");
}

function checkVm(
  checks: Checks,
  reading: Reading<Described<ContainerVmProps>>,
  services: Services,
  replaces: Value,
): void {
  const { input, given } = reading;
  const { say } = checks;
  checks.about("What a VM that is replaced at each deploy cannot have.");
  checks.refuse(
    and(replaces, isSet(input.bootDeviceName)),
    say`<bootDeviceName> keeps the VM from being replaced, which <redeploy> asks for; remove one`,
  );
  checks.refuse(
    and(replaces, input.deletionProtection),
    say`<deletionProtection> keeps the VM from being replaced, which <redeploy> asks for; remove one`,
  );
  refuseDataOnBootDisk(checks, given, replaces, 'redeploy "replace" makes a new VM at each deploy');
  checks.refuseEach(given(PROXY), (proxy, path) => ({
    when: and(replaces, hasDomains(proxy), isNull(get(proxy, "certificate")), not(keepsRecords(input.disks, given))),
    message: say`${path}.domains would get new certificates at each deploy, as redeploy "replace" erases the old ones, and Let's Encrypt gives only five a week; to keep them, add a disk called "${VOLUMES_DISK}" that no container mounts whole, or else remove redeploy or give a certificate of your own`,
  }));
  warnOfIpv4Only(checks, reading, services);
  // A VM with no external IP is reached some other way, as through a load balancer, so nothing is said of it.
  checks.warnEach(given(PROXY), (proxy, path) => ({
    when: when(input.externalIp, and(hasDomains(proxy), isNull(input.externalIpAddress)), false),
    message: say`the VM's external IP changes whenever it stops, and ${path}.domains that point at it then lead nowhere; reserve an address, and give it as <externalIpAddress>`,
  }));
  checks.warn(
    and(isKonlet(input.runtime), not(replaces), not(input.waitForDeploy)),
    say`without <waitForDeploy> nothing restarts konlet, so a change takes effect only at the VM's next boot`,
  );
  warnOfUnawaitedExit(checks, given, input.waitForDeploy);
}
