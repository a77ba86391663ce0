// The sandbox has two halves: `google/` answers as Google's APIs do, and `machines/` runs real VMs in namespaces.
// This file is all that they know of each other.
import type { IncomingMessage, ServerResponse } from "node:http";

export interface AttachedDisk {
  readonly diskId: string;
  readonly deviceName: string;
  readonly readOnly: boolean;
}

export interface MachineSpec {
  /** The instance id: a replaced VM has a new one. */
  readonly id: string;
  readonly name: string;
  readonly internalIp: string;
  readonly externalIp?: string;
  /** The boot disk's id. What the guest stores there outlives a shutdown. */
  readonly bootDiskId: string;
  readonly bootDiskSizeGb: number;
  /** The release of COS that the boot disk was made from. */
  readonly bootImage?: { readonly name: string; readonly creationTimestamp: string };
  readonly disks: readonly AttachedDisk[];
  /** How many GPUs the stand-in for `cos-extensions` finds. */
  readonly gpus?: number;
}

/** What the API does to hardware. Without Linux and root, one that runs nothing takes its place. */
export interface Hypervisor {
  /** Resolves once the power is on. The guest then boots by itself, from what the metadata server tells it. */
  powerOn(machine: MachineSpec): Promise<void>;
  /** Asks the guest to shut down, as stop, delete and preemption do, and cuts the power after `graceSeconds`. */
  powerOff(machineId: string, graceSeconds: number): Promise<void>;
  createDisk(diskId: string, sizeGb: number): Promise<void>;
  /** Makes a disk, or a snapshot, of what has been written to another. What a guest still holds in memory is left out. */
  copyDisk(sourceId: string, diskId: string, sizeGb: number): Promise<void>;
  resizeDisk(diskId: string, sizeGb: number): Promise<void>;
  /** Boot disks too, which are never passed to `createDisk`. */
  deleteDisk(diskId: string): Promise<void>;
  attachDisk(machineId: string, disk: AttachedDisk): Promise<void>;
  detachDisk(machineId: string, deviceName: string): Promise<void>;
  /** One health probe of a VM: a TCP connection, or with `path` an HTTP GET that must answer 200. */
  probe(machineId: string, port: number, path?: string): Promise<boolean>;
}

/** What a VM can reach: Private Google Access gives "google"; an external IP or Cloud NAT gives "internet". */
export type Egress = "none" | "google" | "internet";

/** What the machines ask of Google's side. */
export interface GoogleSide {
  /** Compute Engine, Cloud Logging, Secret Manager and Artifact Registry's API, told apart by path. */
  handleApi(request: IncomingMessage, response: ServerResponse): void;
  /** The metadata server, as one VM sees it. */
  handleMetadata(machineId: string, request: IncomingMessage, response: ServerResponse): void;
  egress(machineId: string): Egress;
  /** Whether a token's account and scopes let it pull from a Google registry. */
  mayPull(accessToken: string, repository: string): boolean;
  /** Tells Artifact Registry's API of a push, as in `us-docker.pkg.dev/project/repository/app:1`. */
  recordPush(reference: string, digest: string): void;
}
