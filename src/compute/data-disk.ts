import type { Construct } from "constructs";
import { FLAG } from "../container/rules";
import { get, mapToObject } from "../terraform/collections";
import { named } from "../terraform/elements";
import type { Value } from "../terraform/expression";
import { isGiven, isSet } from "../terraform/logic";
import { settings } from "../terraform/normalise";
import { type ShapeOf, wholeNumber } from "../terraform/schema";
import { RESOURCE_NAME } from "./names";

export interface NewDiskOptions {
  /** It can grow later, but never shrink. */
  readonly sizeGb: number;
  /**
   * A disk type, such as `pd-ssd` or `hyperdisk-balanced`.
   * @default "pd-balanced"
   */
  readonly diskType?: string;
  /**
   * The name of a VM's disk. A group names its members' disks itself.
   * @default - the VM's name and the device name
   */
  readonly name?: string;
  /**
   * Keeps the data from being deleted. To delete it, set this to false and apply, then remove the disk.
   * @default true
   */
  readonly deletionProtection?: boolean;
}

export interface ExistingDiskOptions {
  /** @default false */
  readonly readOnly?: boolean;
}

/** A persistent disk to attach. `Volume.disk` mounts it. */
export class DataDisk {
  /** A blank disk that outlives the VM. In a group each member gets its own, which makes the group stateful. */
  static create(options: NewDiskOptions): DataDisk {
    return new DataDisk(options);
  }

  /** @param source the disk's name or self link. In a group of more than one, it has to be read-only. */
  static existing(source: string, options: ExistingDiskOptions = {}): DataDisk {
    return new DataDisk({ ...options, source });
  }

  declare readonly sizeGb?: number;
  declare readonly diskType?: string;
  declare readonly name?: string;
  declare readonly deletionProtection?: boolean;
  declare readonly source?: string;
  declare readonly readOnly?: boolean;

  private constructor(fields: DataDisk) {
    Object.assign(this, fields);
  }
}

/** By device name. */
export type DataDisks = Record<string, DataDisk>;

export const DATA_DISK: ShapeOf<DataDisk> = {
  name: "disk",
  oneOf: ["sizeGb", "source"],
  fields: {
    sizeGb: { kind: "number", rule: wholeNumber(1, 65_536) },
    diskType: { kind: "string", default: "pd-balanced" },
    name: { kind: "string", rule: RESOURCE_NAME },
    deletionProtection: { kind: "bool", default: true },
    source: { kind: "string" },
    readOnly: FLAG,
  },
};

/** Each disk with all its fields, typed and with their defaults. */
export function diskSettings(scope: Construct, disks: Value<DataDisks>): Value<DataDisks> {
  const filled = mapToObject(disks, "device, disk", (disk, device) => [device, settings(DATA_DISK, disk)], isSet);
  return named(scope, "disks", filled);
}

/** Those of `diskSettings` that are to be created. */
export function newDisks(disks: Value<DataDisks>): Value<DataDisks> {
  return mapToObject(
    disks,
    "device, disk",
    (disk, device) => [device, disk],
    (disk) => isGiven(get(disk, "sizeGb")),
  );
}
