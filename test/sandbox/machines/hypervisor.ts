import { randomUUID } from "node:crypto";
import { connect } from "node:net";
import { join } from "node:path";
import { AttachedDisk, Hypervisor, MachineSpec } from "../contract";
import { httpGet } from "../http";
import { Disk } from "./disk";
import { Machine, Site } from "./machine";

const probeTimeoutMs = 1000;

/** Runs each VM in namespaces of its own. */
export class NamespaceHypervisor implements Hypervisor {
  private readonly machines = new Map<string, Machine>();
  private readonly addresses = new Map<string, string>();
  private readonly disks = new Map<string, Disk>();
  private readonly bootDisks = new Map<string, Promise<Disk>>();
  private isClosed = false;

  constructor(private readonly site: Site) {}

  /** The machines that have power. */
  get running(): Machine[] {
    return [...this.machines.values()];
  }

  async powerOn(spec: MachineSpec): Promise<void> {
    if (this.isClosed) return;
    const address = this.addresses.get(spec.id) ?? this.site.network.allocateAddress();
    this.addresses.set(spec.id, address);
    const machine = new Machine(this.site, spec, address);
    this.machines.set(spec.id, machine);
    const attachments = spec.disks.map((disk) => machine.attach(disk, this.disk(disk.diskId)));
    await Promise.all([...attachments, machine.powerOn(this.bootDisk(spec))]);
  }

  async powerOff(machineId: string, graceSeconds: number): Promise<void> {
    const machine = this.machines.get(machineId);
    await machine?.powerOff(graceSeconds);
    if (this.machines.get(machineId) === machine) this.machines.delete(machineId);
  }

  async createDisk(diskId: string, sizeGb: number): Promise<void> {
    this.disks.set(diskId, this.newDisk(sizeGb));
  }

  async copyDisk(sourceId: string, diskId: string, sizeGb: number): Promise<void> {
    const copy = this.newDisk(sizeGb);
    await copy.copyFrom(this.disk(sourceId));
    await copy.resize(sizeGb);
    this.disks.set(diskId, copy);
  }

  async resizeDisk(diskId: string, sizeGb: number): Promise<void> {
    await this.disks.get(diskId)?.resize(sizeGb);
  }

  async deleteDisk(diskId: string): Promise<void> {
    (this.disks.get(diskId) ?? (await this.bootDisks.get(diskId)))?.delete();
    this.disks.delete(diskId);
    this.bootDisks.delete(diskId);
  }

  async attachDisk(machineId: string, disk: AttachedDisk): Promise<void> {
    await this.machines.get(machineId)?.attach(disk, this.disk(disk.diskId));
  }

  async detachDisk(machineId: string, deviceName: string): Promise<void> {
    await this.machines.get(machineId)?.detach(deviceName);
  }

  async probe(machineId: string, port: number, path?: string): Promise<boolean> {
    const host = this.machines.get(machineId)?.address;
    if (host === undefined) return false;
    if (path === undefined) return acceptsConnection(host, port);
    const response = await httpGet({ host, port, path }, probeTimeoutMs).catch(() => undefined);
    return response?.status === 200;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    for (const machine of this.running) machine.cutPower();
    await Promise.all([...this.machines.keys()].map((id) => this.powerOff(id, 0)));
  }

  private disk(diskId: string): Disk {
    const disk = this.disks.get(diskId);
    if (!disk) throw new Error(`The disk ${diskId} was never created`);
    return disk;
  }

  private bootDisk({ bootDiskId, bootDiskSizeGb }: MachineSpec): Promise<Disk> {
    let formatted = this.bootDisks.get(bootDiskId);
    if (!formatted) {
      const disk = this.newDisk(bootDiskSizeGb);
      formatted = disk.format().then(() => disk);
      this.bootDisks.set(bootDiskId, formatted);
    }
    return formatted;
  }

  private newDisk(sizeGb: number): Disk {
    return new Disk(join(this.site.directory, `${randomUUID()}.disk`), sizeGb);
  }
}

function acceptsConnection(host: string, port: number): Promise<boolean> {
  const socket = connect({ host, port, timeout: probeTimeoutMs });
  return new Promise<boolean>((resolve) => {
    socket.on("connect", () => resolve(true));
    socket.on("error", () => resolve(false)).on("timeout", () => resolve(false));
  }).finally(() => socket.destroy());
}
