// What `docker save` wrote before Docker 25: a manifest.json that lists each image's config and layers by path.
import { Blob, descriptor, Image, manifestBlob } from "../blob";
import { Choice } from "./choice";
import { ArchiveFiles, compressionOf, howToSave } from "./files";

interface SavedImage {
  readonly Config: string;
  readonly RepoTags?: string[] | null;
  readonly Layers: string[];
}

export function dockerChoices(files: ArchiveFiles): Choice[] {
  const saved = files.json("manifest.json");
  if (!Array.isArray(saved) || !saved.every(isSavedImage)) {
    throw new Error(`its manifest.json is not a list of images; ${howToSave}`);
  }
  return saved.map((image) => ({ names: image.RepoTags ?? [], read: () => readImage(files, image) }));
}

function isSavedImage(entry: Partial<SavedImage> | null): entry is SavedImage {
  return typeof entry?.Config === "string" && Array.isArray(entry.Layers);
}

async function readImage(files: ArchiveFiles, { Config, Layers }: SavedImage): Promise<Image> {
  const config = { ...files.get(Config), mediaType: "application/vnd.oci.image.config.v1+json" };
  const { rootfs } = (files.json(Config) ?? {}) as { rootfs?: { diff_ids?: string[] } };
  const layers = await Promise.all(Layers.map((path, index) => readLayer(files, path, rootfs?.diff_ids?.[index])));
  const manifest = manifestBlob("application/vnd.oci.image.manifest.v1+json", {
    config: descriptor(config),
    layers: layers.map(descriptor),
  });
  return { manifest, children: [], blobs: [config, ...layers] };
}

/** Docker saves plain layers. Other tools write this layout with compressed ones. */
async function readLayer(files: ArchiveFiles, path: string, diffId?: string): Promise<Blob> {
  const layer = files.get(path);
  const compression = await compressionOf(layer.file);
  if (!compression && layer.digest !== diffId) {
    throw new Error(`its ${path} does not match its digest; save the image again`);
  }
  return { ...layer, mediaType: `application/vnd.oci.image.layer.v1.tar${compression ? `+${compression}` : ""}` };
}
