import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Header, pack } from "tar-stream";
import { buffer } from "node:stream/consumers";
import { isFetched } from "../../../scripts/tools/catalog";
import { guestRoot, output } from "../tools";

export interface ImageOptions {
  /** What the app answers at `/`. The same options always give the same digest. */
  readonly version: string;
  readonly user?: string;
  /** What the image says it is built for, such as "arm64". Its programs stay this machine's. @default this machine's */
  readonly architecture?: string;
  /** @default ["/app/main.sh"] */
  readonly entrypoint?: string[];
  readonly cmd?: string[];
  readonly env?: Record<string, string>;
  readonly volumes?: string[];
  readonly stopSignal?: string;
  /** Put the image in an index, as multi-platform builds do. The digest is then the index's. */
  readonly index?: boolean;
  /** The image's own HEALTHCHECK. */
  readonly healthcheck?: { command: string[]; intervalSeconds?: number; retries?: number };
}

export interface Blob {
  readonly mediaType: string;
  readonly digest: string;
  readonly data: Buffer;
}

interface Layer extends Blob {
  readonly diffId: string;
}

type Entry = Partial<Header> & { name: string; content?: Buffer | string };

export interface Image {
  /** What a tag points to. */
  readonly manifest: Blob;
  /** The manifests that an index lists. */
  readonly children: Blob[];
  readonly blobs: Blob[];
}

/** This machine's, and so the VMs', in Docker's words. */
export const hostArchitecture = process.arch === "x64" ? "amd64" : process.arch;
let baseLayer: Promise<Layer> | undefined;

/** Two layers: busybox with the app, which all images share, and the version. */
export async function buildImage(options: ImageOptions): Promise<Image> {
  baseLayer ??= baseEntries().then(layerOf);
  const layers = [await baseLayer, await layerOf([{ name: "app/version", content: `${options.version}\n` }])];
  const { healthcheck, architecture = hostArchitecture } = options;
  const platform = { os: "linux", architecture };
  const config = jsonBlob("application/vnd.docker.container.image.v1+json", {
    ...platform,
    rootfs: { type: "layers", diff_ids: layers.map(({ diffId }) => diffId) },
    config: {
      User: options.user,
      Entrypoint: options.entrypoint ?? ["/app/main.sh"],
      Cmd: options.cmd,
      Env: Object.entries({ PATH: "/bin", ...options.env }).map(([name, value]) => `${name}=${value}`),
      Volumes: options.volumes && Object.fromEntries(options.volumes.map((path) => [path, {}])),
      StopSignal: options.stopSignal,
      Healthcheck: healthcheck && {
        Test: ["CMD", ...healthcheck.command],
        Interval: (healthcheck.intervalSeconds ?? 0.5) * 1e9,
        Retries: healthcheck.retries,
      },
    },
  });
  const blobs = [config, ...layers];
  const manifest = manifestBlob("manifest.v2", { config: descriptor(config), layers: layers.map(descriptor) });
  if (!options.index) return { manifest, children: [], blobs };
  const index = manifestBlob("manifest.list.v2", { manifests: [{ ...descriptor(manifest), platform }] });
  return { manifest: index, children: [manifest], blobs };
}

function manifestBlob(kind: string, fields: object): Blob {
  const mediaType = `application/vnd.docker.distribution.${kind}+json`;
  return jsonBlob(mediaType, { schemaVersion: 2, mediaType, ...fields });
}

async function baseEntries(): Promise<Entry[]> {
  const entries: Entry[] = [
    { name: "tmp", type: "directory", mode: 0o1777 },
    { name: "app/main.sh", mode: 0o755, content: readFileSync(join(__dirname, "app/main.sh")) },
  ];
  // Without the guest nothing can run an image, and only its digest matters.
  if (!isFetched("guest")) return entries;
  const busybox = join(guestRoot, "usr/bin/busybox");
  const applets = (await output(busybox, ["--list"])).split("\n").filter((name) => name && name !== "busybox");
  return [
    ...entries,
    { name: "bin/busybox", mode: 0o755, content: readFileSync(busybox) },
    ...applets.map((name): Entry => ({ name: `bin/${name}`, type: "symlink", linkname: "busybox" })),
  ];
}

async function layerOf(entries: Entry[]): Promise<Layer> {
  const archive = pack();
  const directories = ["app", "bin"].map((name): Entry => ({ name, type: "directory" }));
  for (const { content, ...header } of [...directories, ...entries]) {
    archive.entry({ ...header, mtime: new Date(0) }, content ?? "");
  }
  archive.finalize();
  const tar = await buffer(archive);
  const data = gzipSync(tar, { level: 1 });
  const mediaType = "application/vnd.docker.image.rootfs.diff.tar.gzip";
  return { mediaType, data, digest: digestOf(data), diffId: digestOf(tar) };
}

function jsonBlob(mediaType: string, value: object): Blob {
  const data = Buffer.from(JSON.stringify(value));
  return { mediaType, data, digest: digestOf(data) };
}

function descriptor({ mediaType, digest, data }: Blob): object {
  return { mediaType, digest, size: data.length };
}

function digestOf(data: Buffer): string {
  return `sha256:${createHash("sha256").update(data).digest("hex")}`;
}
