import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Header, pack } from "tar-stream";
import { buffer } from "node:stream/consumers";
import { isFetched } from "../../../scripts/tools/catalog";
import { guestRoot, output } from "../tools";
import { Blob, descriptor, digestOf, hostArchitecture, Image, jsonBlob, manifestBlob, memoryBlob } from "./blob";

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
  readonly workingDirectory?: string;
  readonly volumes?: string[];
  readonly stopSignal?: string;
  /** Put the image in an index, as multi-platform builds do. The digest is then the index's. */
  readonly index?: boolean;
  /** The image's own HEALTHCHECK. */
  readonly healthcheck?: { command: string[]; intervalSeconds?: number; retries?: number };
}

export type Layer = Blob & { readonly diffId: string };

export type Entry = Partial<Header> & { name: string; content?: Buffer | string };

const manifestType = "application/vnd.docker.distribution.manifest.v2+json";
const indexType = "application/vnd.docker.distribution.manifest.list.v2+json";
const appDirectories = ["app", "bin"].map((name): Entry => ({ name, type: "directory" }));
let baseLayer: Promise<Layer> | undefined;

/** Two layers: busybox with the app, which all images share, and the version. */
export async function buildImage(options: ImageOptions): Promise<Image> {
  baseLayer ??= baseEntries().then(layerOf);
  const version = await layerOf([...appDirectories, { name: "app/version", content: `${options.version}\n` }]);
  return assembleImage([await baseLayer, version], options);
}

export function assembleImage(layers: readonly Layer[], options: Omit<ImageOptions, "version">): Image {
  const { healthcheck, architecture = hostArchitecture } = options;
  const platform = { os: "linux", architecture };
  const config = jsonBlob("application/vnd.docker.container.image.v1+json", {
    ...platform,
    rootfs: { type: "layers", diff_ids: layers.map(({ diffId }) => diffId) },
    config: {
      User: options.user,
      Entrypoint: options.entrypoint ?? ["/app/main.sh"],
      Cmd: options.cmd,
      WorkingDir: options.workingDirectory,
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
  const manifest = manifestBlob(manifestType, { config: descriptor(config), layers: layers.map(descriptor) });
  if (!options.index) return { manifest, children: [], blobs };
  const index = manifestBlob(indexType, { manifests: [{ ...descriptor(manifest), platform }] });
  return { manifest: index, children: [manifest], blobs };
}

async function baseEntries(): Promise<Entry[]> {
  const entries: Entry[] = [
    ...appDirectories,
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

export async function layerOf(entries: Entry[]): Promise<Layer> {
  const archive = pack();
  for (const { content, ...header } of entries) {
    archive.entry({ ...header, mtime: new Date(0) }, content ?? "");
  }
  archive.finalize();
  const tar = await buffer(archive);
  const blob = memoryBlob("application/vnd.docker.image.rootfs.diff.tar.gzip", gzipSync(tar, { level: 1 }));
  return { ...blob, diffId: digestOf(tar) };
}
