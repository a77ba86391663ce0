import { ComputeDiskResourcePolicyAttachment } from "@cdktf/provider-google/lib/compute-disk-resource-policy-attachment";
import { ComputeDisk } from "@cdktf/provider-google/lib/compute-disk";
import type { ComputeInstanceConfig } from "@cdktf/provider-google/lib/compute-instance";
import type { ITerraformDependable } from "cdktf";
import type { Construct } from "constructs";
import { readScript, sourcePath } from "../../files/package-files";
import type { Input } from "../../terraform/checks/props";
import type { AnyBody } from "../../terraform/hcl/body";
import { convert } from "../../terraform/schema/schema";
import { blocks, type Body, define, inlineFile } from "../../terraform/stack/elements";
import type { TerraformOptions } from "../../terraform/stack/meta-props";
import { get, isEmpty, merge, withoutNulls } from "../../terraform/staged/collections";
import { code, expression, hcl, type Value } from "../../terraform/staged/expression";
import { isGiven, orElse, revealed, when } from "../../terraform/staged/logic";
import { replace, text } from "../../terraform/staged/text";
import { type DataDisk, type DataDisks, having, newDisks } from "../machine/data-disk";
import { diskEncryptionKey } from "../machine/settings/encryption";
import type { ContainerVmProps } from "./vm-options";

const PROTECTION_LABEL = "container-vm-protected";
// Not a valid name, so Google's error quotes it. The provider takes up to 48 characters.
const REFUSED_SNAPSHOT = "PROTECTED: turn deletion protection off first";

export function protectDiskScript(): string {
  return readScript(sourcePath("constructs", "vm", "protect-disk.sh"));
}

/** A provisioner that fails the deletion of its resource while the disk is protected. */
export function refusingDeletion(scope: Construct, name: Value, isProtected: Value): AnyBody {
  return {
    when: "destroy",
    command: 'eval "$CONTAINER_VM_SCRIPT"',
    interpreter: ["sh", "-c"],
    quiet: true,
    environment: expression({
      CONTAINER_VM_SCRIPT: inlineFile(scope, "protect-disk.sh", protectDiskScript()),
      CONTAINER_VM_DISK: name,
      CONTAINER_VM_PROTECTED: isProtected,
    }),
  };
}

export interface VmDisks {
  /** The new disks, by device name. */
  readonly created: Value;
  readonly schedules?: ITerraformDependable;
  /** The blocks that attach all disks. */
  readonly attached: Body<ComputeInstanceConfig>["attachedDisk"];
}

export function defineVmDisks(
  scope: Construct,
  input: Input<Pick<ContainerVmProps, "name" | "zone" | "project" | "labels" | "kmsKey">>,
  disks: Value<DataDisks>,
  meta: TerraformOptions,
): VmDisks {
  const withKeys = having(disks, "kmsKey");
  // A construct knows if no disk has a key of its own, and then needs no dynamic block.
  const kmsKey = isEmpty(withKeys) === true ? input.kmsKey : orElse(each("kmsKey"), input.kmsKey);
  // It is defined even with no disks: Terraform runs no provisioner for a resource that has left the configuration.
  const created = define(
    scope,
    "data",
    ComputeDisk,
    {
      project: input.project,
      zone: input.zone,
      name: orElse(each("name"), text`${input.name}-${code("each.key")}`),
      size: each("sizeGb"),
      type: each("diskType"),
      labels: expression(
        merge(input.labels, withoutNulls(each("labels")), {
          [PROTECTION_LABEL]: convert("string", each("deletionProtection")),
        }),
      ),
      snapshot: each("sourceSnapshot"),
      diskEncryptionKey: diskEncryptionKey(kmsKey),
      createSnapshotBeforeDestroy: each("deletionProtection"),
      createSnapshotBeforeDestroyPrefix: when(each("deletionProtection"), REFUSED_SNAPSHOT),
    },
    {
      comment:
        "The provisioner refuses to delete a protected disk. Terraform skips it if this whole module is removed,\n" +
        "when only the state is left: that asks for a snapshot first, under a name that Google refuses.",
      forEach: newDisks(disks),
      ...meta,
      localExec: refusingDeletion(scope, code("self.name"), hcl`try(self.labels[${PROTECTION_LABEL}], "true")`),
    },
  );
  const schedules = defineSnapshotSchedules(scope, created.self, having(newDisks(disks), "snapshotSchedule"), meta);
  const attached = blocks(disks, "attached_disk", (disk, device) => ({
    deviceName: device,
    source: when(isGiven(get(disk, "sizeGb")), hcl`${created.self}[${device}].self_link`, get(disk, "source")),
    mode: when(get(disk, "readOnly"), "READ_ONLY", "READ_WRITE"),
  }));
  return { created: created.self, schedules, attached };
}

function defineSnapshotSchedules(
  scope: Construct,
  created: Value,
  disks: Value,
  { provider }: TerraformOptions,
): ITerraformDependable | undefined {
  if (isEmpty(disks) === true) return undefined;
  const ofDisk = (name: string): Value => hcl`${created}[each.key].${code(name)}`;
  // Unlike its name, a disk's id is unknown while it is being replaced, which makes the attachment again too.
  const disk = replace(ofDisk("id"), /^.*\//, "");
  return define(
    scope,
    "snapshot_schedule",
    ComputeDiskResourcePolicyAttachment,
    { project: ofDisk("project"), zone: ofDisk("zone"), disk, name: each("snapshotSchedule") },
    { forEach: revealed(disks), provider },
  ).element;
}

function each(name: keyof DataDisk): Value {
  return get(code("each.value") as Value<DataDisk>, name);
}
