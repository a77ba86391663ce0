import { invalidField, notFound } from "../api/errors";
import type { Json } from "../api/json";
import type { Cloud } from "../cloud";
import { Collection, labelFields } from "./collection";
import { GLOBAL, pathOf } from "./links";

const COS_IMAGES = "projects/cos-cloud/global/images";
const NEWEST_MILESTONE = 133;
const CHANNELS = ["121-lts", "125-lts", "129-lts", "133-lts", "stable", "beta", "dev"];

/** Container-Optimized OS's public images. */
export class Images {
  private releases = 0;

  constructor(private readonly cloud: Cloud) {
    for (const channel of CHANNELS) {
      this.release(`cos-${channel}`);
      this.release(`cos-arm64-${channel}`);
    }
    new Collection(cloud, { kind: "image", places: [GLOBAL] });
    cloud.api.route("GET", `/compute/v1/(${GLOBAL}/images/family/*)`, "compute.images.getFromFamily", ({ path }) => {
      const image = this.find(path);
      if (!image) throw notFound(path);
      return image;
    });
  }

  release(family: string): Json {
    // The provider tells an image's family from its name, so names follow Google's pattern.
    const prefix = family.endsWith("-lts") ? family.slice(0, -"-lts".length) : `${family}-${NEWEST_MILESTONE}`;
    return this.cloud.store.add(COS_IMAGES, "image", {
      name: `${prefix}-19000-${++this.releases}-0`,
      family,
      architecture: family.includes("arm64") ? "ARM64" : "X86_64",
      status: "READY",
      diskSizeGb: "10",
      sourceType: "RAW",
      guestOsFeatures: [{ type: "UEFI_COMPATIBLE" }, { type: "GVNIC" }],
      ...labelFields({}),
    });
  }

  resolve(field: string, reference: string): Json {
    // gcloud names a family by its view from a zone.
    const image = this.find(pathOf(reference).replace(/zones\/[^/]+\/imageFamilyViews/, "global/images/family"));
    if (!image) throw invalidField(field, reference, "The referenced image resource cannot be found.");
    return image;
  }

  private find(path: string): Json | undefined {
    const [collection, family] = path.split("/family/");
    const { store } = this.cloud;
    return family ? store.list(collection).findLast((image) => image.family === family) : store.find(path);
  }
}
