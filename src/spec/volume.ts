import { choice, pattern, type ShapeOf, wholeNumber } from "../terraform/schema/schema";
import { ABSOLUTE_PATH, FLAG, MODE, MOUNT_PATH, OWNER, SHORT_NAME } from "./rules";

/**
 * Whether a filesystem that is later mounted below a volume appears on the other side, in the container or on the VM.
 * The values are Docker's.
 */
export enum MountPropagation {
  /** Mounts pass in neither direction. */
  RPRIVATE = "rprivate",
  /** Mounts pass from the VM to the container. Use it for an app that reads what a sidecar mounts. */
  RSLAVE = "rslave",
  /** Mounts pass in both directions. Use it for a sidecar that mounts a filesystem, as gcsfuse does. */
  RSHARED = "rshared",
  /** As `rprivate`, but not for the mounts that are already below the volume. */
  PRIVATE = "private",
  /** As `rslave`, but not for the mounts that are already below the volume. */
  SLAVE = "slave",
  /** As `rshared`, but not for the mounts that are already below the volume. */
  SHARED = "shared",
}

/** How a container mounts a volume of any kind. */
export interface VolumeOptions {
  /** The volume's path in the container. */
  readonly mountPath: string;
  /**
   * Keeps the container from writing to the volume.
   * @default false
   */
  readonly readOnly?: boolean;
  /**
   * Whether filesystems that are later mounted below the volume pass between the container and the VM. A disk or a
   * named volume cannot be `shared` or `rshared`.
   * @default - Docker's: `rprivate`, or `rslave` for a path that holds /var/lib/docker
   */
  readonly propagation?: MountPropagation;
}

/** The options of `Volume.hostPath`. */
export interface HostPathVolumeOptions extends VolumeOptions {
  /**
   * Says that the volume's data may be lost. Without it, the plan refuses whatever would erase or corrupt a writable
   * host path. Setting it on a host path restarts nothing.
   * @default - the data has to last
   */
  readonly disposable?: boolean;
}

/** The options of `Volume.disposable`. */
export interface DisposableVolumeOptions {
  /** The volume's path in the container. */
  readonly mountPath: string;
}

/** The options of `Volume.memory`. */
export interface MemoryVolumeOptions extends VolumeOptions {
  /**
   * The most that the folder may hold.
   * @default - half of the VM's memory
   */
  readonly sizeMib?: number;
  /**
   * Makes the folder this container's alone, and empty at each start, as Docker's `--tmpfs` is.
   * @default - it is shared by name, and lasts until the VM stops
   */
  readonly disposable?: boolean;
}

/** The options of `Volume.disk`. */
export interface DiskVolumeOptions extends VolumeOptions {
  /**
   * The number of the partition to mount. All volumes of one disk must name the same partition.
   * @default - the whole disk
   */
  readonly partition?: number;
  /**
   * The owner to give the disk's top folder, as `UID` or `UID:GID`. Set it for an image that does not run as root.
   * @default - left as it is
   */
  readonly owner?: string;
  /**
   * The permissions to give the disk's top folder, as a string of octal digits.
   * @default - left as it is
   */
  readonly mode?: string;
}

/** The folder behind a volume that `Volume.memory` made. */
export interface MemorySource {
  /** The folder's name. Containers that give the same name share the folder. */
  readonly name: string;
  readonly sizeMib?: number;
}

/** The disk behind a volume that `Volume.disk` made. */
export interface DiskSource {
  /** The disk's device name, which is its key in the `disks` of the VM or group. */
  readonly deviceName: string;
  readonly partition?: number;
  readonly owner?: string;
  readonly mode?: string;
}

/** Storage that a container mounts. */
export class Volume {
  /**
   * A folder that outlives deploys and the VM, on the disk `volumes`. Containers that give the same name share it. As
   * in Docker, it is filled from the image that first mounts it.
   */
  static named(name: string, options: VolumeOptions): Volume {
    return new Volume({ ...options, named: name });
  }

  /** A file or folder of the VM. It is on the boot disk, which a replaced VM does not keep. */
  static hostPath(path: string, options: HostPathVolumeOptions): Volume {
    return new Volume({ ...options, hostPath: path });
  }

  /** A folder that each deploy fills anew from the image. Use it for an image's `VOLUME` whose data may go. */
  static disposable(options: DisposableVolumeOptions): Volume {
    return new Volume({ ...options, disposable: true });
  }

  /** A folder in memory. Containers that give the same name share it. */
  static memory(name: string, options: MemoryVolumeOptions): Volume {
    const { sizeMib, ...mount } = options;
    return new Volume({ ...mount, memory: { name, sizeMib } });
  }

  /**
   * A persistent disk, formatted as ext4 if it is blank.
   * @param deviceName its key in the `disks` of the VM or group
   */
  static disk(deviceName: string, options: DiskVolumeOptions): Volume {
    const { partition, owner, mode, ...mount } = options;
    return new Volume({ ...mount, disk: { deviceName, partition, owner, mode } });
  }

  declare readonly mountPath: string;
  declare readonly readOnly?: boolean;
  declare readonly propagation?: MountPropagation;
  /**
   * The name of a folder on the disk `volumes`, which outlives deploys and the VM. Containers that give the same name
   * share it. As in Docker, it is filled from the image that first mounts it.
   */
  declare readonly named?: string;
  /** A file or folder of the VM, which a replaced VM does not keep. */
  declare readonly hostPath?: string;
  /** A folder in memory. */
  declare readonly memory?: MemorySource;
  /** A persistent disk, formatted as ext4 if it is blank. */
  declare readonly disk?: DiskSource;
  /**
   * Says that the volume's data may be lost. Without it, the plan refuses whatever would erase or corrupt a writable
   * host path. With only a mount path, the volume is a folder that each deploy fills anew from the image. A folder
   * in memory is then the container's alone, and empty at each start.
   * @default - the data has to last
   */
  declare readonly disposable?: boolean;

  private constructor(fields: Volume) {
    Object.assign(this, fields);
  }
}

/** The device name of the disk that holds the named volumes. */
export const VOLUMES_DISK = "volumes";

const DEVICE_NAME = pattern(
  /^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$/,
  'use the name that the disk is attached under: up to 63 letters, digits, "_", "." or "-"',
);

export const MEMORY: ShapeOf<MemorySource> = {
  name: "memory",
  fields: {
    name: { kind: "string", required: true, rule: SHORT_NAME },
    sizeMib: { kind: "number", rule: wholeNumber(1, 33_554_432) },
  },
};

export const DISK_MOUNT: ShapeOf<DiskSource> = {
  name: "disk_mount",
  konletFields: {
    pdName: "that is konlet's: use <deviceName>",
    fsType: "that is konlet's: remove it, as it is always ext4",
  },
  fields: {
    deviceName: { kind: "string", required: true, rule: DEVICE_NAME },
    partition: { kind: "number", default: 0, rule: wholeNumber(0, 128) },
    owner: OWNER,
    mode: MODE,
  },
};

export const VOLUME: ShapeOf<Volume> = {
  name: "volume",
  konletFields: {
    emptyDir: "that is konlet's: use memory, with a name",
    gcePersistentDisk: "that is konlet's: use disk, with a <deviceName>",
  },
  fields: {
    mountPath: { kind: "string", required: true, rule: MOUNT_PATH },
    readOnly: FLAG,
    propagation: { kind: "string", rule: choice(Object.values(MountPropagation)) },
    named: { kind: "string", rule: SHORT_NAME },
    hostPath: { kind: "string", rule: ABSOLUTE_PATH },
    memory: { kind: "object", shape: MEMORY },
    disk: { kind: "object", shape: DISK_MOUNT },
    disposable: { kind: "bool" },
  },
};
