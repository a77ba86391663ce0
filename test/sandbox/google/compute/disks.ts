import { invalidField } from "../api/errors";
import type { Json } from "../api/json";
import type { Cloud } from "../cloud";
import { Collection, labelFields } from "./collection";
import type { Images } from "./images";
import { ZONAL } from "./links";
import { policyLinks, serveResourcePolicies, withPolicyActions } from "./resource-policies";
import { Snapshots } from "./snapshots";

const DEFAULT_SIZE_GB = 500;

/** Persistent disks. */
export class Disks {
  private readonly snapshots: Snapshots;

  constructor(
    private readonly cloud: Cloud,
    private readonly images: Images,
  ) {
    this.snapshots = new Snapshots(cloud);
    serveResourcePolicies(cloud);
    const view = (disk: Json): Json => ({ users: cloud.store.usersOf(disk).map(({ selfLink }) => selfLink) });
    withPolicyActions(
      cloud,
      new Collection(cloud, { kind: "disk", places: [ZONAL], view, uses: (disk) => disk.resourcePolicies }),
    )
      .insertWith(
        (fields, zone) => this.add(this.prepare(fields, zone), zone),
        (disk) => this.provision(disk),
      )
      .labelled()
      .deletable((disk) => () => this.delete(disk))
      .action("resize", (disk, { body }) => this.resize(disk, Number(body.sizeGb)))
      .action("createSnapshot", (disk, { body }) => {
        const snapshot = this.snapshots.add(body, disk);
        return () => this.snapshots.take(snapshot, disk);
      });
  }

  prepare(fields: Json, zone: string): Json {
    const { store } = this.cloud;
    store.checkAvailable(`${zone}/disks`, fields.name);
    if (fields.sourceSnapshot && fields.sourceImage) {
      throw invalidField(
        "resource.sourceSnapshot",
        fields.sourceSnapshot,
        "Cannot specify both source image and source snapshot.",
      );
    }
    const snapshot = fields.sourceSnapshot ? this.snapshots.restorable(fields.sourceSnapshot, zone) : undefined;
    const image = fields.sourceImage ? this.images.resolve("resource.sourceImage", fields.sourceImage) : undefined;
    const sizeGb = Number(fields.sizeGb) || Number((image ?? snapshot)?.diskSizeGb ?? DEFAULT_SIZE_GB);
    if (snapshot && sizeGb < Number(snapshot.diskSizeGb)) {
      const why = `Requested disk size cannot be smaller than the snapshot size (${snapshot.diskSizeGb} GB)`;
      throw invalidField("resource.sizeGb", sizeGb, why);
    }
    if (sizeGb < Number(image?.diskSizeGb ?? 1)) {
      throw invalidField("resource.sizeGb", sizeGb, "Requested disk size cannot be smaller than the image size.");
    }
    return {
      physicalBlockSizeBytes: "4096",
      ...fields,
      ...labelFields(fields.labels),
      ...(image && { sourceImage: image.selfLink, sourceImageId: image.id, architecture: image.architecture }),
      ...(snapshot && { sourceSnapshot: snapshot.selfLink, sourceSnapshotId: snapshot.id }),
      type: store.resolve("resource.type", fields.type || "pd-standard", `${zone}/diskTypes`).selfLink,
      resourcePolicies: policyLinks(this.cloud, fields.resourcePolicies, zone),
      diskEncryptionKey: keyInUse(fields.diskEncryptionKey),
      sizeGb: String(sizeGb),
      status: "CREATING",
    };
  }

  add(prepared: Json, zone: string): Json {
    return this.cloud.store.add(`${zone}/disks`, "disk", prepared);
  }

  async provision(disk: Json): Promise<void> {
    if (disk.status !== "CREATING") return;
    const { hypervisor } = this.cloud;
    if (disk.sourceSnapshotId) await hypervisor.copyDisk(disk.sourceSnapshotId, disk.id, Number(disk.sizeGb));
    else if (!disk.sourceImage) await hypervisor.createDisk(disk.id, Number(disk.sizeGb));
    disk.status = "READY";
  }

  async delete(disk: Json): Promise<void> {
    await this.cloud.hypervisor.deleteDisk(disk.id);
    this.cloud.store.remove(disk);
  }

  private resize(disk: Json, sizeGb: number): () => Promise<void> {
    if (!(sizeGb > Number(disk.sizeGb))) {
      throw invalidField("sizeGb", sizeGb, `New disk size must be larger than existing size '${disk.sizeGb}' GiB.`);
    }
    return async () => {
      if (!disk.sourceImage) await this.cloud.hypervisor.resizeDisk(disk.id, sizeGb);
      disk.sizeGb = String(sizeGb);
    };
  }
}

/** Google names the version of the key that it used. Nothing is encrypted here. */
function keyInUse(given: Json | undefined): Json | undefined {
  return given?.kmsKeyName ? { kmsKeyName: `${given.kmsKeyName}/cryptoKeyVersions/1` } : undefined;
}
