import { ApiError, badRequest } from "../api/errors";
import type { Json } from "../api/json";
import type { Cloud } from "../cloud";
import { Collection, labelFields } from "./collection";
import { GLOBAL, pathOf, projectOf } from "./links";

/** Snapshots. One of a data disk holds its data; one of a boot disk only records that it was taken. */
export class Snapshots {
  private readonly withData = new Set<string>();

  constructor(private readonly cloud: Cloud) {
    new Collection(cloud, { kind: "snapshot", places: [GLOBAL] })
      .insertWith(
        (fields, place) => this.add(fields, cloud.store.resolve("sourceDisk", fields.sourceDisk, place)),
        (snapshot) => this.take(snapshot, cloud.store.get(snapshot.sourceDisk)),
      )
      .labelled()
      .deletable((snapshot) => () => this.delete(snapshot));
  }

  add(fields: Json, disk: Json): Json {
    return this.cloud.store.add(collectionOf(disk.selfLink), "snapshot", {
      ...fields,
      ...labelFields(fields.labels),
      sourceDisk: disk.selfLink,
      sourceDiskId: disk.id,
      diskSizeGb: disk.sizeGb,
      status: "CREATING",
    });
  }

  async take(snapshot: Json, disk: Json): Promise<void> {
    if (!disk.sourceImage) {
      await this.cloud.hypervisor.copyDisk(disk.id, snapshot.id, Number(snapshot.diskSizeGb));
      this.withData.add(snapshot.id);
    }
    snapshot.status = "READY";
  }

  /** The snapshot that a new disk in a zone names as its source. */
  restorable(reference: string, zone: string): Json {
    const snapshot = this.cloud.store.resolve("resource.sourceSnapshot", reference, collectionOf(zone));
    if (snapshot.status !== "READY") {
      throw new ApiError(400, "resourceNotReady", `The resource '${pathOf(snapshot.selfLink)}' is not ready`);
    }
    if (!this.withData.has(snapshot.id)) throw badRequest("The sandbox cannot restore a snapshot of a boot disk.");
    return snapshot;
  }

  private async delete(snapshot: Json): Promise<void> {
    await this.cloud.hypervisor.deleteDisk(snapshot.id);
    this.cloud.store.remove(snapshot);
  }
}

const collectionOf = (link: string): string => `projects/${projectOf(link)}/global/snapshots`;
