// An OCI layout, which `docker save` also writes since Docker 25: an index.json, and blobs named for their digests.
import { Blob, Descriptor, hostArchitecture, Image, manifestBlob } from "../blob";
import { Choice } from "./choice";
import { ArchiveFiles, howToSave } from "./files";

interface Entry extends Descriptor {
  readonly platform?: { readonly os: string; readonly architecture: string };
  readonly annotations?: Record<string, string | undefined>;
}

export function ociChoices(files: ArchiveFiles): Choice[] {
  // Signatures and the like, which containerd lists beside their image.
  const entries = entriesOf(files, "index.json").filter(
    (entry) => !entry.annotations?.["io.containerd.manifest.subject"],
  );
  if (isOneIndex(entries)) return [{ names: namesOf(entries[0]), read: () => readPlatforms(files, entries) }];

  return [...new Set(entries.map(({ digest }) => digest))].map((digest) => {
    const tagged = entries.filter((entry) => entry.digest === digest);
    return { digest, names: tagged.flatMap(namesOf), read: () => readImage(files, tagged[0]) };
  });
}

/** Whether index.json itself lists the platforms of one image. */
function isOneIndex(entries: readonly Entry[]): boolean {
  const names = new Set(entries.map((entry) => namesOf(entry).join()));
  const platforms = entries.filter(isRunnable).map(({ platform }) => JSON.stringify(platform));
  const isEachDifferent = new Set(platforms).size === platforms.length;
  return entries.length > 1 && names.size === 1 && entries.every(({ platform }) => platform) && isEachDifferent;
}

function namesOf({ annotations = {} }: Entry): string[] {
  const name = annotations["io.containerd.image.name"] ?? annotations["org.opencontainers.image.ref.name"];
  return name === undefined ? [] : [name];
}

function readImage(files: ArchiveFiles, entry: Entry): Image {
  const manifest = readBlob(files, entry);
  if (isIndex(entry)) return readPlatforms(files, entriesOf(files, pathOf(entry)), manifest);
  return { manifest, children: [], blobs: partsOf(files, entry).map((part) => readBlob(files, part)) };
}

/** `docker save` keeps the whole index but only the platforms that were pulled, and a registry refuses such gaps. */
function readPlatforms(files: ArchiveFiles, entries: readonly Entry[], index?: Blob): Image {
  const listed = flatten(files, entries);
  const held = listed.filter((entry) => isHeld(files, entry));
  if (!held.some(isRunnable) || (listed.some(isForThisMachine) && !held.some(isForThisMachine))) {
    const platform = `linux/${hostArchitecture}`;
    throw new Error(
      `it lacks the layers for ${platform}, which the VMs run; \`docker pull --platform ${platform}\` the image, and save it again`,
    );
  }
  const isIntact = entries.every((entry) => held.includes(entry));
  const images = held.map((entry) => readImage(files, entry));
  return {
    manifest: index && isIntact ? index : manifestBlob("application/vnd.oci.image.index.v1+json", { manifests: held }),
    children: images.map(({ manifest }) => manifest),
    blobs: images.flatMap(({ blobs }) => blobs),
  };
}

/** Docker does not pull through an index within an index. */
function flatten(files: ArchiveFiles, entries: readonly Entry[]): Entry[] {
  return entries.flatMap((entry) =>
    isIndex(entry) && findBlob(files, entry) ? flatten(files, entriesOf(files, pathOf(entry))) : entry,
  );
}

function isHeld(files: ArchiveFiles, entry: Entry): boolean {
  return findBlob(files, entry) !== undefined && partsOf(files, entry).every((part) => findBlob(files, part));
}

const isIndex = ({ mediaType }: Entry): boolean => /\.(image\.index|manifest\.list)\./.test(mediaType);

/** An attestation's platform is unknown/unknown. */
const isRunnable = ({ platform }: Entry): boolean => platform?.os !== "unknown";

const isForThisMachine = ({ platform }: Entry): boolean =>
  platform?.os === "linux" && platform.architecture === hostArchitecture;

const pathOf = ({ digest }: Descriptor): string => `blobs/${digest.replace(":", "/")}`;

function entriesOf(files: ArchiveFiles, path: string): Entry[] {
  const { manifests } = (files.json(path) ?? {}) as { manifests?: unknown };
  return descriptors(path, manifests ?? []);
}

/** A manifest's config and layers. */
function partsOf(files: ArchiveFiles, manifest: Entry): Descriptor[] {
  const { config, layers } = (files.json(pathOf(manifest)) ?? {}) as { config?: unknown; layers?: unknown };
  return descriptors(pathOf(manifest), [config, layers ?? []].flat());
}

function descriptors(path: string, list: unknown): Entry[] {
  const isEntry = (item?: Partial<Entry>): boolean => typeof item?.digest === "string" && Boolean(item.mediaType);
  if (!Array.isArray(list) || !list.every(isEntry)) throw new Error(`its ${path} describes no image; ${howToSave}`);
  return list;
}

function findBlob(files: ArchiveFiles, wanted: Descriptor): Blob | undefined {
  return files.find(pathOf(wanted)) && readBlob(files, wanted);
}

function readBlob(files: ArchiveFiles, wanted: Descriptor): Blob {
  const found = files.get(pathOf(wanted));
  if (found.digest !== wanted.digest) {
    throw new Error(`its ${pathOf(wanted)} does not match its digest; save the image again`);
  }
  return { ...found, mediaType: wanted.mediaType };
}
