// Real PostgreSQL, Redis and nginx as images. scripts/tools/software.sh makes their file systems; this adds what makes
// them start, stop and keep data as the official images do.
import { createReadStream, existsSync, readFileSync, renameSync, statSync } from "node:fs";
import { createHash, randomUUID } from "node:crypto";
import { dirname, join } from "node:path";
import { output } from "../../../scripts/process";
import { type CondaTool, isFetched, toolDirectory, toolProgram } from "../../../scripts/tools/catalog";
import type { Registry } from "../registry";
import { assembleImage, Entry, ImageOptions, Layer, layerOf } from "../registry/image";

export type Software = "postgres" | "redis" | "nginx";

/** Clients that run on this machine, to ask a VM from outside. */
export const clients = { psql: toolProgram("software", "psql"), redisCli: toolProgram("software", "redis-cli") };

interface Recipe extends Omit<ImageOptions, "version"> {
  readonly files: Entry[];
}

const PATH = "/usr/local/bin:/usr/sbin:/usr/bin";
const ownFile = (name: string): Buffer => readFileSync(join(__dirname, name));
const folder = (name: string, id = 0, mode = 0o755): Entry => ({ name, type: "directory", uid: id, gid: id, mode });
const link = (name: string, linkname: string): Entry => ({ name, type: "symlink", linkname });
const entrypoint = (script: string): Entry => ({
  name: "usr/local/bin/docker-entrypoint.sh",
  mode: 0o755,
  content: ownFile(script),
});
const account = (name: string, id: number): Entry[] => [
  { name: "etc/passwd", content: `root:x:0:0::/root:/bin/sh\n${name}:x:${id}:${id}::/:/bin/sh\n` },
  { name: "etc/group", content: `root:x:0:\n${name}:x:${id}:\n` },
];

const recipes: Record<Software, Recipe> = {
  postgres: {
    entrypoint: ["docker-entrypoint.sh"],
    cmd: ["postgres"],
    env: { PATH, LANG: "C.UTF-8", PGDATA: "/var/lib/postgresql/data" },
    volumes: ["/var/lib/postgresql/data"],
    stopSignal: "SIGINT",
    files: [
      ...account("postgres", 999),
      entrypoint("postgres.sh"),
      folder("docker-entrypoint-initdb.d"),
      ...["run/postgresql", "var/lib/postgresql", "var/lib/postgresql/data"].map((name) => folder(name, 999, 0o1777)),
    ],
  },
  redis: {
    entrypoint: ["docker-entrypoint.sh"],
    cmd: ["redis-server"],
    env: { PATH },
    volumes: ["/data"],
    workingDirectory: "/data",
    files: [...account("redis", 999), entrypoint("redis.sh"), folder("data", 999)],
  },
  nginx: {
    entrypoint: [],
    cmd: ["nginx", "-g", "daemon off;"],
    env: { PATH },
    stopSignal: "SIGQUIT",
    files: [
      ...account("nginx", 101),
      { name: "etc/nginx/nginx.conf", content: ownFile("nginx.conf") },
      { name: "etc/nginx/conf.d/default.conf", content: "server { listen 80; root /usr/share/nginx/html; }\n" },
      { name: "usr/share/nginx/html/index.html", content: "nginx is running\n" },
      folder("var/lib/nginx"),
      link("var/log/nginx/access.log", "/dev/stdout"),
      link("var/log/nginx/error.log", "/dev/stderr"),
    ],
  },
};

/** Stores an image under a reference, and gives its digest. Each reference gets an image of its own. */
export async function pushSoftware(registry: Registry, software: Software, reference: string): Promise<string> {
  const { files, ...options } = recipes[software];
  const top = await layerOf([...files, { name: "etc/image-reference", content: `${reference}\n` }]);
  return registry.store(reference, assembleImage([await softwareLayer(software), top], options));
}

/** The programs, with busybox and their libraries. */
export function softwareLayer(software: Software): Promise<Layer> {
  if (!isFetched("software")) {
    throw new Error('The software is not here; call fetchTools(["software"]) before the isolation');
  }
  return layerIn(join(toolDirectory("software"), `${software}.tar`));
}

/** The agent's default for `proxy`. */
export const traefikImage = "traefik:v3.7.15";

/** conda-forge's build, which is older than the default image. */
export function pushTraefik(registry: Registry, reference = traefikImage): Promise<string> {
  return pushProgram(registry, reference, "traefik", "traefik");
}

/** An image of one program from conda-forge, on the nginx image's files for its loader. */
export async function pushProgram(
  registry: Registry,
  reference: string,
  tool: CondaTool,
  name: string,
): Promise<string> {
  const file = join(toolDirectory(tool), "layer.tar");
  if (!existsSync(file)) {
    // Several VMs of one process may get here at once.
    const draft = `${file}.${randomUUID()}`;
    await output("tar", ["-cf", draft, "-C", dirname(toolProgram(tool, name)), name]);
    renameSync(draft, file);
  }
  const layers = await Promise.all([softwareLayer("nginx"), layerIn(file)]);
  return registry.store(reference, assembleImage(layers, { entrypoint: [`/${name}`], env: { IMAGE: reference } }));
}

/** It is not compressed, which spares both ends the time. */
async function layerIn(file: string): Promise<Layer> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(file, { highWaterMark: 2 ** 20 })) hash.update(chunk);
  const digest = `sha256:${hash.digest("hex")}`;
  const mediaType = "application/vnd.docker.image.rootfs.diff.tar";
  return { mediaType, file, digest, diffId: digest, size: statSync(file).size };
}
