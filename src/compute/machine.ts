// What an instance and an instance template share.
import type { ComputeInstanceNetworkInterface } from "@cdktf/provider-google/lib/compute-instance";
import type { ITerraformDependable, TerraformProvider } from "cdktf";
import type { Construct } from "constructs";
import { imageUsers } from "../container/image-lock";
import { SECRET } from "../container/secret";
import { DISK_MOUNT, VOLUME } from "../container/volume";
import type { Checks } from "../terraform/checks";
import { get, hasAny, isEmpty, keys, lookup } from "../terraform/collections";
import { type Body, named } from "../terraform/elements";
import { Expression, expression, hcl, type Value } from "../terraform/expression";
import { and, attempt, contains, equals, isNull, isSet, not, orElse, when } from "../terraform/logic";
import { setting } from "../terraform/normalise";
import type { Input, Reading } from "../terraform/props";
import { matches, quoted } from "../terraform/text";
import { resolveDigests } from "./artifact-registry";
import { DATA_DISK, type DataDisk } from "./data-disk";
import { declare, type Declared, type DeclareOptions, isKonlet } from "./declare";
import type { MachineOptions } from "./machine-options";
import { grantSecretAccess } from "./secret-grants";

const ARM_MACHINE_TYPE = /^(t2a|c4a|n4a|a4x)-/;
const HYPERDISK_ONLY_MACHINE_TYPE = /^(c4|c4a|c4d|n4|n4a|n4d|m4|x4|h4d|g4|a4|a4x)-/;
const COS_FAMILIES = "projects/cos-cloud/global/images/family";

// The default account is an editor of the project unless someone has changed that, so scopes are all that limits it.
const NARROW_SCOPES = ["storage-ro", "logging-write", "monitoring-write"];

export interface Machine extends Declared {
  /** The arguments that instances and templates have in common. */
  readonly arguments: ReturnType<typeof sharedArguments>;
  readonly networkInterface: Body<
    Pick<ComputeInstanceNetworkInterface, "network" | "subnetwork" | "subnetworkProject">
  >;
  readonly bootImage: Value;
  /** What must exist before a VM boots. */
  readonly grants?: ITerraformDependable;
}

export interface MachineExtras extends Pick<DeclareOptions, "agentOptions" | "canary"> {
  readonly provider?: TerraformProvider;
}

/** Call it after all other checks, as `declare`. */
export function defineMachine(
  scope: Construct,
  checks: Checks,
  reading: Reading<MachineOptions>,
  { provider, ...extras }: MachineExtras,
): Machine {
  const { input, given } = reading;
  checkMachine(checks, reading);
  const declared = declare(scope, checks, reading, {
    pins: resolveDigests(scope, input.resolveImageDigests, imageUsers(given), provider),
    ...extras,
    defaultMetadata: { "google-logging-enabled": "true" },
  });
  const family = when(isArm(input), `${COS_FAMILIES}/cos-arm64-stable`, `${COS_FAMILIES}/cos-stable`);
  return {
    ...declared,
    grants: grantSecretAccess(scope, input, given(SECRET), provider),
    bootImage: named(scope, "boot_image", orElse(input.bootImage, family)),
    networkInterface: {
      network: when(isNull(input.subnetwork), orElse(input.network, "default"), input.network),
      subnetwork: input.subnetwork,
      subnetworkProject: input.subnetworkProject,
    },
    arguments: sharedArguments(input, declared.metadata),
  };
}

function sharedArguments(input: Input<MachineOptions>, metadata: Value) {
  const scopes = when(isNull(input.serviceAccount), NARROW_SCOPES, ["cloud-platform"]);
  return {
    project: input.project,
    machineType: input.machineType,
    labels: isEmpty(input.labels) === true ? undefined : expression(input.labels),
    metadata,
    serviceAccount: { email: input.serviceAccount, scopes: when(hasAny(input.scopes), input.scopes, scopes) },
    // Spelt out for standard VMs too: Terraform would not notice the block going away.
    scheduling: {
      provisioningModel: when(input.spot, "SPOT", "STANDARD"),
      preemptible: input.spot,
      automaticRestart: not(input.spot),
      onHostMaintenance: when(input.spot, "TERMINATE"),
      instanceTerminationAction: when(input.spot, "STOP"),
    },
    shieldedInstanceConfig: { enableSecureBoot: input.secureBoot, enableVtpm: true, enableIntegrityMonitoring: true },
  };
}

function isArm(input: Input<MachineOptions>): Value {
  return matches(input.machineType, ARM_MACHINE_TYPE);
}

export function takesOnlyHyperdisk(machineType: Value): Value {
  return matches(machineType, HYPERDISK_ONLY_MACHINE_TYPE);
}

function checkMachine(checks: Checks, { input, given }: Reading<MachineOptions>): void {
  const { say } = checks;
  checks.refuse(
    and(isKonlet(input.runtime), isArm(input)),
    say`<machineType> ${quoted(input.machineType)} is Arm, where konlet never ran; set <runtime> to "agent"`,
  );
  checks.refuse(
    and(hasAny(given(SECRET).byPath), isNull(input.serviceAccount), isEmpty(input.scopes)),
    say`<container> uses secrets, which the default account's narrow scopes cannot read; set <serviceAccount>`,
  );
  checks.refuse(
    and(input.grantSecretAccess, isNull(input.serviceAccount)),
    say`<grantSecretAccess> has no account to grant to; set <serviceAccount>`,
  );
  checks.refuse(
    and(input.resolveImageDigests, isSet(input.imageLockFile)),
    say`<resolveImageDigests> and <imageLockFile> both pin images; remove one`,
  );
  checks.refuseEach(given(DATA_DISK), (disk, path) => ({
    when: and(isSet(get(disk, "sizeGb")), setting(DATA_DISK, disk, "readOnly")),
    message: say`${path} is new and read-only, so it would stay blank; remove <readOnly>, or use an existing disk`,
  }));
  checks.refuseEach(given(DATA_DISK), (disk, path) => ({
    when: and(
      isSet(get(disk, "sizeGb")),
      takesOnlyHyperdisk(input.machineType),
      matches(setting(DATA_DISK, disk, "diskType"), /^pd-/),
    ),
    message: say`${path} is a Persistent Disk, which ${quoted(input.machineType)} cannot attach; set <diskType> to "hyperdisk-balanced"`,
  }));
  checks.refuseEach(given(DISK_MOUNT), (mount, path) => {
    const deviceName = get(mount, "deviceName");
    return {
      when: and(isSet(deviceName), not(attempt(contains(keys(input.disks), deviceName), false))),
      message: say`${path}.<deviceName> ${quoted(deviceName)} is not attached; add it to <disks>`,
    };
  });
  checks.refuseEach(given(VOLUME), (volume, path) => {
    const deviceName = get(volume, "disk", "deviceName");
    const disk: Value<DataDisk> =
      input.disks instanceof Expression ? hcl`${input.disks}[${deviceName}]` : lookup(input.disks, deviceName, null);
    const isReadOnly = deviceName !== null && attempt(equals(get(disk, "readOnly"), true), false);
    return {
      when: and(isReadOnly, not(setting(VOLUME, volume, "readOnly"))),
      message: say`${path} is writable, but its disk is attached read-only; set <readOnly> on the volume`,
    };
  });
}
