import { closeSync, existsSync, mkdirSync, openSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { rmSync, statSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { output, run } from "../../../scripts/process";
import { toolProgram } from "../../../scripts/tools/catalog";

const gibibyte = 2 ** 30;
const copyAttempts = 3;

/** A persistent disk: a sparse file. */
export class Disk {
  readonly devices = new Set<LoopDevice>();

  constructor(
    readonly file: string,
    sizeGb: number,
  ) {
    writeFileSync(file, "");
    truncateSync(file, sizeGb * gibibyte);
  }

  async format(): Promise<void> {
    const options = "lazy_itable_init=1,lazy_journal_init=1,nodiscard";
    await output(toolProgram("guest", "mke2fs"), ["-q", "-t", "ext4", "-m", "0", "-E", options, this.file]);
  }

  /**
   * A snapshot is of one moment, so it starts again if the source was written to meanwhile. Writes may never pause, as
   * while a new ext4 zeroes its inode tables. Freezing the guest would flush its cache, which Google does not do.
   */
  async copyFrom(source: Disk): Promise<void> {
    for (let attempt = 0; attempt < copyAttempts; attempt++) {
      const before = statSync(source.file).mtimeMs;
      await output("cp", ["--sparse=always", source.file, this.file]);
      if (statSync(source.file).mtimeMs === before) return;
    }
  }

  async resize(sizeGb: number): Promise<void> {
    truncateSync(this.file, sizeGb * gibibyte);
    for (const { path } of this.devices) await output("losetup", ["--set-capacity", path]);
  }

  delete(): void {
    rmSync(this.file);
  }
}

/** A disk as a block device. The kernel frees it once nothing has it open, so a crash leaves none behind. */
export class LoopDevice {
  static async open(disk: Disk, readOnly = false): Promise<LoopDevice> {
    const flags = ["--find", "--show", "--partscan", ...(readOnly ? ["--read-only"] : [])];
    const device = new LoopDevice(disk, (await output("losetup", [...flags, disk.file])).trim());
    // Detaching a device that is open only marks it to be freed on its last close.
    await output("losetup", ["--detach", device.path]);
    return device;
  }

  private readonly descriptor: number;
  private entries: string[] = [];

  private constructor(
    private readonly disk: Disk,
    readonly path: string,
  ) {
    this.descriptor = openSync(path, "r");
    disk.devices.add(this);
  }

  /** Does udev's work in a machine's folder: device nodes and by-id links, for the disk and each partition. */
  async publish(machineDirectory: string, deviceName: string): Promise<void> {
    this.unpublish();
    // Some kernels read no partition tables themselves. It fails on a disk that has none.
    await run(toolProgram("guest", "partx"), ["--update", this.path]);

    const name = basename(this.path);
    const sysfs = realpathSync(`/sys/block/${name}`);
    const byId = join(machineDirectory, "dev/disk/by-id");
    mkdirSync(byId, { recursive: true });
    this.link(sysfs, join(machineDirectory, "block", name));
    for (const partition of [
      "",
      ...readdirSync(sysfs).filter((entry) => existsSync(join(sysfs, entry, "partition"))),
    ]) {
      const node = join(machineDirectory, "dev", partition || name);
      const [major, minor] = readFileSync(join(sysfs, partition, "dev"), "utf8")
        .trim()
        .split(":");
      await output("mknod", ["--mode=660", node, "b", major, minor]);
      this.entries.push(node);
      this.link(`../../${basename(node)}`, join(byId, `google-${deviceName}${partition.replace(`${name}p`, "-part")}`));
    }
  }

  close(): void {
    this.unpublish();
    this.disk.devices.delete(this);
    closeSync(this.descriptor);
  }

  private link(target: string, path: string): void {
    symlinkSync(target, path);
    this.entries.push(path);
  }

  private unpublish(): void {
    for (const entry of this.entries.splice(0)) rmSync(entry, { force: true });
  }
}
