// Archives in the layouts that the sandbox's own Docker is too old to write.
import { writeFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { pack } from "tar-stream";
import { Blob, descriptor, hostArchitecture, Image, jsonBlob, manifestBlob } from "../blob";
import { buildImage, Entry } from "../image";

const otherArchitecture = hostArchitecture === "arm64" ? "amd64" : "arm64";
const manifestType = "application/vnd.oci.image.manifest.v1+json";

export async function writeTar(path: string, entries: readonly Entry[]): Promise<string> {
  const archive = pack();
  for (const { content, ...header } of entries) archive.entry(header, content ?? "");
  archive.finalize();
  writeFileSync(path, await buffer(archive));
  return path;
}

export function contentOf(blob: Blob): Buffer {
  if (!("data" in blob)) throw new Error(`${blob.digest} is not in memory`);
  return blob.data;
}

export const blobsOf = ({ manifest, children, blobs }: Image): Blob[] => [manifest, ...children, ...blobs];

/** The files of an OCI layout whose index.json has these entries. */
export function ociLayout(manifests: object[], blobs: readonly Blob[]): Entry[] {
  return [
    ...blobs.map((blob) => ({ name: `blobs/${blob.digest.replace(":", "/")}`, content: contentOf(blob) })),
    { name: "index.json", content: JSON.stringify({ schemaVersion: 2, manifests }) },
    { name: "oci-layout", content: JSON.stringify({ imageLayoutVersion: "1.0.0" }) },
  ];
}

/** The test app with OCI's media types. */
export async function ociImage(version: string, architecture = hostArchitecture): Promise<Image> {
  const [config, ...layers] = (await buildImage({ version, architecture })).blobs;
  return imageOf(
    config,
    layers.map((layer) => ({ ...layer, mediaType: "application/vnd.oci.image.layer.v1.tar+gzip" })),
  );
}

/** What buildx makes: two platforms, and an attestation. This machine's platform is not the first. */
export async function multiPlatform(version: string) {
  const [other, own] = [await ociImage("other", otherArchitecture), await ociImage(version)];
  const attestation = imageOf(jsonBlob("", {}), [jsonBlob("application/vnd.in-toto+json", { subject: [] })]);
  const entries = [
    { ...descriptor(other.manifest), platform: { os: "linux", architecture: otherArchitecture } },
    { ...descriptor(own.manifest), platform: { os: "linux", architecture: hostArchitecture } },
    { ...descriptor(attestation.manifest), platform: { os: "unknown", architecture: "unknown" } },
  ];
  const index = manifestBlob("application/vnd.oci.image.index.v1+json", { manifests: entries });
  return { index, entries, other, own, attestation };
}

function imageOf(anyConfig: Blob, layers: Blob[]): Image {
  const config = { ...anyConfig, mediaType: "application/vnd.oci.image.config.v1+json" };
  const manifest = manifestBlob(manifestType, { config: descriptor(config), layers: layers.map(descriptor) });
  return { manifest, children: [], blobs: [config, ...layers] };
}
