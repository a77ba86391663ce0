import { badRequest, invalidField } from "../api/errors";
import type { Json } from "../api/json";
import type { Cloud } from "../cloud";
import { Collection, labelFields } from "./collection";
import type { Images } from "./images";
import { GLOBAL, projectOf, ZONAL } from "./links";

const DEFAULT_SIZE_GB = 500;

/** Persistent disks. A snapshot records that it was taken, but holds no data. */
export class Disks {
  constructor(
    private readonly cloud: Cloud,
    private readonly images: Images,
  ) {
    const view = (disk: Json): Json => ({ users: cloud.store.usersOf(disk).map(({ selfLink }) => selfLink) });
    new Collection(cloud, { kind: "disk", places: [ZONAL], view })
      .insertWith(
        (fields, zone) => this.add(this.prepare(fields, zone), zone),
        (disk) => this.provision(disk),
      )
      .labelled()
      .deletable((disk) => () => this.delete(disk))
      .action("resize", (disk, { body }) => this.resize(disk, Number(body.sizeGb)))
      .action("createSnapshot", (disk, { body }) => {
        const snapshot = this.addSnapshot(body, disk);
        return () => (snapshot.status = "READY");
      });

    new Collection(cloud, { kind: "snapshot", places: [GLOBAL] })
      .insertWith(
        (fields, place) => this.addSnapshot(fields, cloud.store.resolve("sourceDisk", fields.sourceDisk, place)),
        (snapshot) => (snapshot.status = "READY"),
      )
      .labelled()
      .deletable();
  }

  prepare(fields: Json, zone: string): Json {
    const { store } = this.cloud;
    store.checkAvailable(`${zone}/disks`, fields.name);
    if (fields.sourceSnapshot) throw badRequest("The sandbox cannot restore a snapshot.");
    const image = fields.sourceImage ? this.images.resolve("resource.sourceImage", fields.sourceImage) : undefined;
    const sizeGb = Number(fields.sizeGb) || Number(image?.diskSizeGb ?? DEFAULT_SIZE_GB);
    if (sizeGb < Number(image?.diskSizeGb ?? 1)) {
      throw invalidField("resource.sizeGb", sizeGb, "Requested disk size cannot be smaller than the image size.");
    }
    return {
      physicalBlockSizeBytes: "4096",
      ...fields,
      ...labelFields(fields.labels),
      ...(image && { sourceImage: image.selfLink, sourceImageId: image.id, architecture: image.architecture }),
      type: store.resolve("resource.type", fields.type || "pd-standard", `${zone}/diskTypes`).selfLink,
      sizeGb: String(sizeGb),
      status: "CREATING",
    };
  }

  add(prepared: Json, zone: string): Json {
    return this.cloud.store.add(`${zone}/disks`, "disk", prepared);
  }

  async provision(disk: Json): Promise<void> {
    if (disk.status !== "CREATING") return;
    if (!disk.sourceImage) await this.cloud.hypervisor.createDisk(disk.id, Number(disk.sizeGb));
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

  private addSnapshot(fields: Json, disk: Json): Json {
    return this.cloud.store.add(`projects/${projectOf(disk.selfLink)}/global/snapshots`, "snapshot", {
      ...fields,
      ...labelFields(fields.labels),
      sourceDisk: disk.selfLink,
      sourceDiskId: disk.id,
      diskSizeGb: disk.sizeGb,
      status: "CREATING",
    });
  }
}
