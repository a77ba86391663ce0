import { createHash } from "node:crypto";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { run, RunResult } from "../../../scripts/process";
import { AttachedDisk, MachineSpec } from "../contract";
import { until } from "../until";
import { Boot } from "./boot";
import { Disk, LoopDevice } from "./disk";
import { lines, Network } from "./network";

/** The stand-in for konlet gives way to a program at this path. */
const realKonlet = "usr/share/gce-containers/konlet";

/** What all the machines of a sandbox share. */
export interface Site {
  readonly directory: string;
  readonly network: Network;
  /** Lines for /etc/hosts. */
  readonly hosts: readonly string[];
  readonly certificateAuthority: string;
  /** Whether the machines have a logging agent. */
  readonly logging: boolean;
  /** Trouble in the sandbox itself, for which nobody is waiting. */
  readonly errors: string[];
}

/** A VM from power-on to power-off, through any number of boots. */
export class Machine {
  private readonly directory: string;
  private readonly devices = new Map<string, LoopDevice>();
  private bootDevice?: LoopDevice;
  private boot?: Boot;
  private isPowered = true;
  private changes: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly site: Site,
    readonly spec: MachineSpec,
    /** Where this process reaches the VM. */
    readonly address: string,
  ) {
    this.directory = mkdtempSync(join(site.directory, "vm-"));
    for (const name of ["dev", "block", "scratch"]) mkdirSync(join(this.directory, name));
    this.writeOwnFiles();
  }

  get pid(): number | undefined {
    return this.boot?.pid;
  }

  powerOn(bootDisk: Promise<Disk>): Promise<void> {
    return this.inTurn(async () => {
      this.bootDevice = await LoopDevice.open(await bootDisk);
      await this.startBoot();
    });
  }

  powerOff(graceSeconds: number): Promise<void> {
    this.isPowered = false;
    return this.inTurn(async () => {
      await this.endBoot(graceSeconds);
      for (const device of [...this.devices.values(), this.bootDevice]) device?.close();
      this.devices.clear();
      this.bootDevice = undefined;
      rmSync(this.directory, { recursive: true, force: true });
    });
  }

  /** With no grace, as if the power failed for a moment. */
  restart(graceSeconds: number): Promise<void> {
    return this.inTurn(async () => {
      await this.endBoot(graceSeconds);
      await this.startBoot();
    });
  }

  /** Ends a shutdown that is under way. */
  cutPower(): void {
    if (this.pid !== undefined) this.boot?.cutPower();
  }

  attach({ deviceName, readOnly }: AttachedDisk, disk: Disk): Promise<void> {
    return this.inTurn(async () => {
      const device = await LoopDevice.open(disk, readOnly);
      this.devices.set(deviceName, device);
      await device.publish(this.directory, deviceName);
    });
  }

  detach(deviceName: string): Promise<void> {
    return this.inTurn(async () => {
      this.devices.get(deviceName)?.close();
      this.devices.delete(deviceName);
    });
  }

  /** Finds partitions that were made since the disks were attached. */
  async rescanDisks(): Promise<void> {
    for (const [deviceName, device] of this.devices) await device.publish(this.directory, deviceName);
  }

  /** Runs a shell command in the guest, as root. */
  async exec(script: string, input?: string | Buffer): Promise<RunResult> {
    // Until systemd runs, the guest's root is still this machine's.
    const pid = await until(`${this.spec.name} to run`, () => this.boot?.runsSystemd && this.pid, 30);
    const shell = ["/usr/bin/env", "-i", "/bin/sh", "-c", '. /etc/profile && exec sh -c "$1"', "sh", script];
    return run("nsenter", ["--target", String(pid), "--all", ...shell], { input });
  }

  private inTurn(change: () => Promise<void>): Promise<void> {
    const result = this.changes.then(change);
    this.changes = result.catch(() => {});
    return result;
  }

  /** Where `sandbox-ssh` looks the VM up. */
  private get pidFile(): string {
    return join(this.site.directory, "running", this.spec.name);
  }

  private async startBoot(): Promise<void> {
    if (!this.isPowered || !this.bootDevice) return;
    await this.rescanDisks();
    const boot = new Boot({ name: this.spec.name, directory: this.directory, bootDevice: this.bootDevice.path });
    this.boot = boot;
    void boot.ended.then(async ({ wantsRestart, error }) => {
      if (error) this.site.errors.push(`${this.spec.name} failed to boot, with ${error}`);
      if (wantsRestart && this.boot === boot) await this.restart(0).catch((cause) => this.site.errors.push(`${cause}`));
    });
    await boot.start((pid) => this.site.network.plugIn(pid, this.address, this.spec));
    writeFile(this.pidFile, String(boot.pid));
  }

  private async endBoot(graceSeconds: number): Promise<void> {
    const { boot } = this;
    if (!boot) return;
    const timer = setTimeout(() => boot.cutPower(), boot.isUp ? graceSeconds * 1000 : 0);
    if (boot.isUp && graceSeconds > 0) await this.exec("systemctl start --no-block poweroff.target");
    await boot.ended;
    clearTimeout(timer);
    this.boot = undefined;
    rmSync(this.pidFile, { force: true });
  }

  private writeOwnFiles(): void {
    const { network, hosts, certificateAuthority, logging } = this.site;
    const { name, internalIp, bootDiskId } = this.spec;
    const files = {
      "etc/hostname": lines([name]),
      "etc/hosts": lines(["127.0.0.1 localhost", "::1 localhost", `${internalIp} ${name}`, ...hosts]),
      "etc/machine-id": lines([createHash("md5").update(bootDiskId).digest("hex")]),
      "etc/sandbox/network": network.guestSetup(this.address, this.spec),
      "etc/sandbox/gpus": lines([String(this.spec.gpus ?? 0)]),
      ...releaseFiles(this.spec),
      "etc/ssl/certs/ca-certificates.crt": certificateAuthority,
      ...(logging && { "etc/sandbox/logging": "" }),
    };
    for (const [path, text] of Object.entries(files)) writeFile(join(this.directory, "layer", path), text);
    if (process.env.SANDBOX_KONLET) cpSync(process.env.SANDBOX_KONLET, join(this.directory, "layer", realKonlet));
  }
}

/** How COS tells its release, and when its kernel was built. boot.sh puts the second under /proc. */
function releaseFiles({ bootImage }: MachineSpec): Record<string, string> {
  const [, milestone = "133", build = "19000-0-0"] = /(\d+)-(\d+-\d+-\d+)$/.exec(bootImage?.name ?? "") ?? [];
  const built = new Date(bootImage?.creationTimestamp ?? Date.now());
  const [weekday, day, month, year, time] = built.toUTCString().split(/,? /);
  return {
    "etc/os-release": lines(["ID=cos", `VERSION_ID=${milestone}`, `BUILD_ID=${build.replaceAll("-", ".")}`]),
    "etc/sandbox/kernel": lines([`#1 SMP ${weekday} ${month} ${day.replace(/^0/, " ")} ${time} UTC ${year}`]),
  };
}

function writeFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
