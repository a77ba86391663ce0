import { createHash } from "node:crypto";

export interface Descriptor {
  readonly mediaType: string;
  readonly digest: string;
  readonly size: number;
}

/** Its content is in memory, or in a file if it may be large. */
export type Blob = Descriptor & ({ readonly data: Buffer } | { readonly file: string });

export interface Image {
  /** What a tag points to. */
  readonly manifest: Blob;
  /** The manifests that an index lists. */
  readonly children: Blob[];
  readonly blobs: Blob[];
}

/** This machine's, and so the VMs', in Docker's words. */
export const hostArchitecture = process.arch === "x64" ? "amd64" : process.arch;

export function memoryBlob(mediaType: string, data: Buffer): Blob {
  return { mediaType, data, size: data.length, digest: digestOf(data) };
}

export function jsonBlob(mediaType: string, value: object): Blob {
  return memoryBlob(mediaType, Buffer.from(JSON.stringify(value)));
}

export function manifestBlob(mediaType: string, fields: object): Blob {
  return jsonBlob(mediaType, { schemaVersion: 2, mediaType, ...fields });
}

export function descriptor({ mediaType, digest, size }: Descriptor): Descriptor {
  return { mediaType, digest, size };
}

export function digestOf(data: Buffer): string {
  return `sha256:${createHash("sha256").update(data).digest("hex")}`;
}
