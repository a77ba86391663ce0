import type { AttachedDisk, MachineSpec } from "../../contract";
import { badRequest, inUse, invalidField, zoneExhausted } from "../api/errors";
import { fingerprint, type Json, timestamp } from "../api/json";
import type { Cloud } from "../cloud";
import type { ServiceAccounts } from "../services/service-accounts";
import type { Addresses } from "./addresses";
import { labelFields } from "./collection";
import type { Disks } from "./disks";
import { metadataField, schedulingField, serviceAccountsField, tagsField } from "./instance-fields";
import { nameOf, pathOf, placeOf } from "./links";
import { checkNetworks, ipv6Fields, type Networks } from "./networks";
import { policyLinks } from "./resource-policies";
import {
  acceleratorsOf,
  checkDiskType,
  checkHardware,
  checkSeriesChange,
  cpuPlatformOf,
  defaultDiskType,
  disksOf,
  isLocalSsd,
} from "./series";

const SHUTDOWN_SECONDS = 120;
const PREEMPTION_SECONDS = 30;
// The API says 375, which would be slow to format.
const LOCAL_SSD_ACTUAL_GB = 1;

/** The life of a VM, whether a request or a group manager drives it. */
export class Instances {
  constructor(
    private readonly cloud: Cloud,
    private readonly parts: { networks: Networks; addresses: Addresses; disks: Disks; accounts: ServiceAccounts },
  ) {}

  /** Checks everything, and only then stores the instance and its new disks. `firstStart` boots it. */
  add(fields: Json, zone: string): Json {
    const { store } = this.cloud;
    const { disks, accounts } = this.parts;
    store.checkAvailable(`${zone}/instances`, fields.name);
    if (!fields.disks?.[0]?.boot) throw invalidField("resource.disks", "", "The first disk must be a boot disk.");
    if (!fields.networkInterfaces?.length) throw badRequest("At least one network interface is required.");
    fields = { ...fields, disks: disksOf(fields) };

    const wanted: (Json | undefined)[] = fields.disks.map((entry: Json, index: number) => {
      if (isLocalSsd(entry)) return undefined;
      return entry.source ? this.attachable(entry, zone) : disks.prepare(newDiskFields(entry, fields, index), zone);
    });
    const machineType = this.machineTypeFor(fields.machineType, wanted[0]!, zone);
    const scheduling = schedulingField(fields.scheduling);
    for (const disk of wanted) if (disk) checkDiskType(machineType, disk.type);
    checkHardware({ ...fields, scheduling });
    checkNetworks(
      fields.networkInterfaces.map((nic: Json) => this.parts.networks.subnetworkFor(nic, zone)),
      fields,
    );
    const deviceNames = fields.disks.map(({ deviceName }: Json, index: number) => deviceName || defaultDevice(index));
    if (new Set(deviceNames).size < deviceNames.length) throw duplicateDevice(deviceNames);

    const instance = store.add(`${zone}/instances`, "instance", {
      canIpForward: false,
      deletionProtection: false,
      shieldedInstanceConfig: { enableSecureBoot: false, enableVtpm: true, enableIntegrityMonitoring: true },
      ...fields,
      ...labelFields(fields.labels),
      machineType,
      guestAccelerators: acceleratorsOf(fields),
      resourcePolicies: policyLinks(this.cloud, fields.resourcePolicies, zone),
      metadata: metadataField(fields.metadata),
      tags: tagsField(fields.tags),
      scheduling,
      serviceAccounts: serviceAccountsField(fields.serviceAccounts, accounts),
      networkInterfaces: fields.networkInterfaces.map((nic: Json, index: number) =>
        this.networkInterface(nic, index, zone),
      ),
      cpuPlatform: cpuPlatformOf(machineType),
      fingerprint: fingerprint(fields),
      params: undefined,
      // For tests: Google shows these only through Resource Manager.
      resourceManagerTags: fields.params?.resourceManagerTags ?? fields.resourceManagerTags,
      status: "PROVISIONING",
    });
    instance.disks = wanted.map((disk, index) =>
      disk
        ? attachment(fields.disks[index], disk.selfLink ? disk : disks.add(disk, zone), index)
        : localSsd(fields.disks[index], index),
    );
    return instance;
  }

  /** A VM that finds no room is not created, and neither are its new disks. */
  async firstStart(instance: Json): Promise<void> {
    const { store } = this.cloud;
    if (this.hasRoom(instance.zone)) return this.start(instance);
    const disks = persistentDisks(instance).map(({ source }) => store.get(source));
    for (const resource of [instance, ...disks.filter(({ status }) => status === "CREATING")]) store.remove(resource);
    throw zoneExhausted(pathOf(instance.zone));
  }

  hasRoom(zone: string): boolean {
    return !this.cloud.faults.exhaustedZones.has(nameOf(zone));
  }

  async start(instance: Json): Promise<void> {
    if (instance.status === "RUNNING") return;
    if (!this.hasRoom(instance.zone)) throw zoneExhausted(pathOf(instance.zone));
    Object.assign(instance, { status: "STAGING", cpuPlatform: cpuPlatformOf(instance.machineType) });
    for (const { source } of persistentDisks(instance)) await this.parts.disks.provision(this.cloud.store.get(source));
    for (const { diskId } of localSsds(instance)) await this.cloud.hypervisor.createDisk(diskId, LOCAL_SSD_ACTUAL_GB);
    for (const config of accessConfigs(instance)) {
      config.natIP ??= this.parts.addresses.claimExternal(undefined, instance.zone);
    }
    instance.lastStartTimestamp = timestamp();
    try {
      await this.cloud.hypervisor.powerOn(this.machineSpec(instance));
    } catch (error) {
      instance.status = "TERMINATED";
      throw error;
    }
    instance.status = "RUNNING";
  }

  async stop(instance: Json, graceSeconds = SHUTDOWN_SECONDS): Promise<void> {
    if (instance.status === "TERMINATED") return;
    const wasOn = instance.status === "RUNNING";
    instance.status = "STOPPING";
    if (wasOn) await this.cloud.hypervisor.powerOff(instance.id, graceSeconds);
    for (const { diskId } of localSsds(instance)) await this.cloud.hypervisor.deleteDisk(diskId);
    for (const config of accessConfigs(instance)) {
      if (!this.parts.addresses.reservationOf(config.natIP)) delete config.natIP;
    }
    Object.assign(instance, { status: "TERMINATED", lastStopTimestamp: timestamp() });
  }

  /** Cuts the power and restores it. The API shows no trace of this, not even in `lastStartTimestamp`. */
  async reset(instance: Json): Promise<void> {
    if (instance.status !== "RUNNING") throw badRequest(`The resource '${pathOf(instance.selfLink)}' is not ready`);
    await this.cloud.hypervisor.powerOff(instance.id, 0);
    await this.cloud.hypervisor.powerOn(this.machineSpec(instance));
  }

  async preempt(instance: Json): Promise<void> {
    if (!instance.scheduling.preemptible) throw new Error(`${instance.name} is not a spot VM`);
    await this.stop(instance, PREEMPTION_SECONDS);
    if (instance.scheduling.instanceTerminationAction === "DELETE") await this.delete(instance);
  }

  async delete(instance: Json, principal = "deployer@example.com"): Promise<void> {
    const { store } = this.cloud;
    await this.stop(instance);
    for (const { source, autoDelete } of persistentDisks(instance)) {
      const disk = store.find(source);
      if (disk && autoDelete && store.usersOf(disk).length === 1) await this.parts.disks.delete(disk);
    }
    store.remove(instance);
    this.cloud.events.emit("instanceDeleted", instance, principal);
  }

  attachDisk(instance: Json, entry: Json): () => Promise<void> {
    const disk = this.attachable(entry, placeOf(instance.selfLink));
    checkDiskType(instance.machineType, disk.type);
    const index = Math.max(...instance.disks.map((other: Json) => other.index)) + 1;
    const added = attachment(entry, disk, index);
    if (instance.disks.some(({ deviceName }: Json) => deviceName === added.deviceName)) {
      throw duplicateDevice(added.deviceName);
    }
    return async () => {
      instance.disks.push(added);
      if (instance.status === "RUNNING") await this.cloud.hypervisor.attachDisk(instance.id, this.hardware(added));
    };
  }

  detachDisk(instance: Json, deviceName: string | null): () => Promise<void> {
    const entry = instance.disks.find((disk: Json) => disk.deviceName === deviceName && !disk.boot);
    if (!entry) throw invalidField("disk", deviceName, "No attached data disk found with this device name.");
    return async () => {
      if (instance.status === "RUNNING") await this.cloud.hypervisor.detachDisk(instance.id, entry.deviceName);
      instance.disks = instance.disks.filter((disk: Json) => disk !== entry);
    };
  }

  machineTypeFor(reference: string, bootDisk: Json, zone: string): string {
    const type = this.cloud.store.resolve("resource.machineType", reference, `${zone}/machineTypes`);
    if (bootDisk.architecture && bootDisk.architecture !== type.architecture) {
      const why = `Requested boot disk architecture (${bootDisk.architecture}) is not compatible with machine type architecture (${type.architecture}).`;
      throw invalidField("resource.disks[0]", "", why);
    }
    return type.selfLink;
  }

  /** Checks another machine type against what a VM has. */
  checkMachineType(instance: Json, machineType: string): void {
    if (instance.disks.some(isLocalSsd)) throw badRequest("The machine type of a VM with Local SSD cannot be changed.");
    checkSeriesChange(instance.machineType, machineType);
    for (const { source } of instance.disks) checkDiskType(machineType, this.cloud.store.get(source).type);
    // Only a new request says which interface it wants.
    checkHardware({ ...instance, machineType, disks: [] });
  }

  accessConfig(config: Json, zone: string): Json {
    return {
      kind: "compute#accessConfig",
      type: "ONE_TO_ONE_NAT",
      name: config.name || "external-nat",
      networkTier: config.networkTier || "PREMIUM",
      natIP: this.parts.addresses.claimExternal(config.natIP, zone),
    };
  }

  private networkInterface(nic: Json, index: number, zone: string): Json {
    const subnetwork = this.parts.networks.subnetworkFor(nic, zone);
    return {
      ...nic,
      kind: "compute#networkInterface",
      name: `nic${index}`,
      network: subnetwork.network,
      subnetwork: subnetwork.selfLink,
      networkIP: this.parts.addresses.claimInternal(nic.networkIP, subnetwork),
      accessConfigs: (nic.accessConfigs ?? []).map((config: Json) => this.accessConfig(config, zone)),
      ...ipv6Fields(nic, subnetwork),
      fingerprint: fingerprint(nic),
    };
  }

  /** Many VMs can read a disk, or one can write to it. */
  private attachable({ source, mode }: Json, zone: string): Json {
    const { store } = this.cloud;
    const disk = store.resolve("resource.disks.source", source, `${zone}/disks`);
    if (placeOf(disk.selfLink) !== zone) {
      throw invalidField("resource.disks.source", source, "The disk must be in the same zone as the instance.");
    }
    const writes = (user: Json): boolean =>
      user.disks.some((entry: Json) => entry.source === disk.selfLink && entry.mode === "READ_WRITE");
    const rival = store.usersOf(disk).find((user) => mode !== "READ_ONLY" || writes(user));
    if (rival) throw inUse("disk", pathOf(disk.selfLink), pathOf(rival.selfLink));
    return disk;
  }

  private machineSpec(instance: Json): MachineSpec {
    const { id, name, guestAccelerators } = instance;
    const [[boot, ...others], [nic]] = [persistentDisks(instance), instance.networkInterfaces];
    const { sourceImage } = this.cloud.store.get(boot.source);
    const image = sourceImage && this.cloud.store.find(sourceImage);
    return {
      id,
      name,
      internalIp: nic.networkIP,
      externalIp: nic.accessConfigs[0]?.natIP,
      bootDiskId: this.hardware(boot).diskId,
      bootDiskSizeGb: Number(boot.diskSizeGb),
      bootImage: image && { name: image.name, creationTimestamp: image.creationTimestamp },
      disks: [...others.map((entry: Json) => this.hardware(entry)), ...localSsds(instance)],
      gpus: guestAccelerators[0]?.acceleratorCount ?? 0,
    };
  }

  private hardware({ source, deviceName, mode }: Json): AttachedDisk {
    return { diskId: this.cloud.store.get(source).id, deviceName, readOnly: mode === "READ_ONLY" };
  }
}

const defaultDevice = (index: number): string => `persistent-disk-${index}`;

const duplicateDevice = (names: unknown): Error =>
  invalidField("resource.disks.deviceName", names, "Device names must be unique within an instance.");

const persistentDisks = ({ disks }: Json): Json[] => disks.filter((disk: Json) => !isLocalSsd(disk));

const accessConfigs = ({ networkInterfaces }: Json): Json[] =>
  networkInterfaces.flatMap((nic: Json) => nic.accessConfigs);

/** The guest finds an NVMe one by its number, whatever its device name. */
function localSsds({ id, disks }: Json): AttachedDisk[] {
  return disks.filter(isLocalSsd).map((disk: Json, number: number) => ({
    diskId: `${id}-ssd-${number}`,
    deviceName: disk.interface === "NVME" ? `local-nvme-ssd-${number}` : disk.deviceName,
    readOnly: false,
  }));
}

function localSsd(entry: Json, index: number): Json {
  const fields = { ...entry, initializeParams: undefined };
  return { kind: "compute#attachedDisk", mode: "READ_WRITE", boot: false, diskSizeGb: "375", ...fields, index };
}

function newDiskFields({ initializeParams = {}, mode, diskEncryptionKey }: Json, instance: Json, index: number): Json {
  const { diskName, diskSizeGb, diskType, sourceImage, sourceSnapshot, labels, resourcePolicies } = initializeParams;
  if (mode === "READ_ONLY" && !sourceImage) {
    throw invalidField(`resource.disks[${index}].mode`, mode, "A new blank disk cannot be attached read-only.");
  }
  const name = diskName || (index === 0 ? instance.name : `${instance.name}-${index}`);
  const type = diskType || defaultDiskType(instance.machineType);
  return { name, sizeGb: diskSizeGb, type, sourceImage, sourceSnapshot, labels, resourcePolicies, diskEncryptionKey };
}

function attachment(entry: Json, disk: Json, index: number): Json {
  return {
    kind: "compute#attachedDisk",
    type: "PERSISTENT",
    mode: entry.mode || "READ_WRITE",
    source: disk.selfLink,
    deviceName: entry.deviceName || defaultDevice(index),
    index,
    boot: index === 0,
    autoDelete: entry.autoDelete ?? false,
    interface: entry.interface || "SCSI",
    diskEncryptionKey: disk.diskEncryptionKey,
    diskSizeGb: disk.sizeGb,
    architecture: disk.architecture,
  };
}
