import { FLAG } from "../container/rules";
import { type Fields, pattern, wholeNumber } from "../terraform/schema";
import { DATA_DISK, type DataDisk } from "./data-disk";
import { DECLARATION_FIELDS, type DeclarationOptions } from "./declaration-options";
import { RESOURCE_NAME } from "./names";

/** What a single VM and the members of a group have in common. */
export interface MachineOptions extends DeclarationOptions {
  /** @default - the provider's */
  readonly project?: string;
  /** @default "e2-small" */
  readonly machineType?: string;
  /**
   * The network's name or self link.
   * @default - the subnetwork's, or else "default"
   */
  readonly network?: string;
  /**
   * The subnetwork's name or self link.
   * @default - the network's automatic one in the region
   */
  readonly subnetwork?: string;
  /**
   * The host project of a Shared VPC.
   * @default - the VM's project
   */
  readonly subnetworkProject?: string;
  /**
   * Gives the VM an ephemeral external IP. Without one it needs Private Google Access to pull from Google's registries,
   * and Cloud NAT for others.
   * @default false
   */
  readonly externalIp?: boolean;
  /**
   * Network tags.
   * @default - none
   */
  readonly tags?: string[];
  /** @default - none */
  readonly labels?: Record<string, string>;
  /**
   * The email of the VM's service account.
   * @default - the project's default account
   */
  readonly serviceAccount?: string;
  /**
   * Access scopes.
   * @default - `cloud-platform` for a `serviceAccount`; for the default account, only pulling, logging and monitoring
   */
  readonly scopes?: string[];
  /**
   * An image or image family. A new release in the family changes nothing; another value here replaces the VM.
   * @default - the family `cos-stable`, or `cos-arm64-stable` for an Arm machine type
   */
  readonly bootImage?: string;
  /** @default - the image's size */
  readonly bootDiskSizeGb?: number;
  /** @default - Google's for the machine type; in a group `pd-balanced`, or `hyperdisk-balanced` where that is needed */
  readonly bootDiskType?: string;
  /**
   * Persistent disks, by device name.
   * @default - none
   */
  readonly disks?: Record<string, DataDisk>;
  /**
   * Uses Spot VMs, which Google may stop at any time.
   * @default false
   */
  readonly spot?: boolean;
  /**
   * Shielded VM's Secure Boot. Its other features are always on.
   * @default true
   */
  readonly secureBoot?: boolean;
  /**
   * Lets `serviceAccount` read just the secrets that the container uses. Their ids must be known at plan.
   * @default false
   */
  readonly grantSecretAccess?: boolean;
  /**
   * Resolves Artifact Registry tags to digests at plan, so that pushing a tag again redeploys.
   * @default false
   */
  readonly resolveImageDigests?: boolean;
}

/** Terraform users often pass "" for "unset", which here would mean a public IP or another network. */
export const TEXT = { kind: "string", rule: pattern(/./, "give a value, or leave it out") } as const;

export const MACHINE_FIELDS: Fields<MachineOptions> = {
  ...DECLARATION_FIELDS,
  project: { ...TEXT, description: "The project. By default, the provider's." },
  machineType: { ...TEXT, default: "e2-small", description: "The machine type." },
  network: {
    ...TEXT,
    description: "The network's name or self link. By default the subnetwork's, or else \"default\".",
  },
  subnetwork: { ...TEXT, description: "The subnetwork's name or self link." },
  subnetworkProject: { ...TEXT, description: "The host project of a Shared VPC." },
  externalIp: {
    ...FLAG,
    structural: true,
    description: "Gives the VM an ephemeral external IP. Without one, pulls need Private Google Access or Cloud NAT.",
  },
  tags: { kind: "list", item: { ...TEXT, rule: RESOURCE_NAME }, description: "Network tags." },
  labels: { kind: "map", item: { kind: "string" }, description: "Labels." },
  serviceAccount: {
    ...TEXT,
    rule: pattern(/^[^@:\s]+@[^@\s]+$/, "use the account's email"),
    description: "The email of the VM's service account. By default, the project's default account.",
  },
  scopes: {
    kind: "list",
    item: TEXT,
    description: "Access scopes. By default cloud-platform for a service_account, and else only pulling and logging.",
  },
  bootImage: { ...TEXT, description: "An image or family. By default cos-stable, or cos-arm64-stable on Arm." },
  bootDiskSizeGb: { kind: "number", rule: wholeNumber(10, 65_536), description: "By default, the image's size." },
  bootDiskType: { ...TEXT, description: "The boot disk's type. By default, one that suits the machine type." },
  disks: {
    kind: "map",
    item: { kind: "object", shape: DATA_DISK },
    keyRule: RESOURCE_NAME,
    description: "Persistent disks by device name: new ones by size_gb, existing ones by source.",
  },
  spot: { ...FLAG, description: "Uses Spot VMs, which Google may stop at any time." },
  secureBoot: { kind: "bool", default: true, description: "Shielded VM's Secure Boot." },
  grantSecretAccess: {
    ...FLAG,
    structural: true,
    description: "Lets service_account read just the secrets that the container uses.",
  },
  resolveImageDigests: {
    ...FLAG,
    structural: true,
    description: "Resolves Artifact Registry tags to digests at plan, so that pushing a tag again redeploys.",
  },
};
