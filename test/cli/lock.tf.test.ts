// `container-vm lock` against the real registry.
import { spawn, type ChildProcess } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import path from "node:path";
import { newFolder, saved } from "../support/saved-files";
import { hasGuest, tools } from "../sandbox/tools";
import { containerVm } from "./harness";

const OCI = {
  manifest: "application/vnd.oci.image.manifest.v1+json",
  config: "application/vnd.oci.image.config.v1+json",
  index: "application/vnd.oci.image.index.v1+json",
};
const DOCKER = {
  manifest: "application/vnd.docker.distribution.manifest.v2+json",
  config: "application/vnd.docker.container.image.v1+json",
  index: "application/vnd.docker.distribution.manifest.list.v2+json",
};
const AUTH = Buffer.from("me:password").toString("base64");
const HTPASSWD = "me:$2b$04$JEweSh7jYBXpXOppdfMr.usa5iXESF/ANtBv0KRxAi7k89jntl67O";

let registry: ChildProcess;
let host: string;
let file: string;

function startRegistry(): Promise<string> {
  const config = {
    version: "0.1",
    storage: { inmemory: {} },
    http: { addr: "127.0.0.1:0" },
    auth: { htpasswd: { realm: "test", path: saved("htpasswd", HTPASSWD) } },
  };
  registry = spawn(tools.dockerRegistry, ["serve", saved("config.yml", JSON.stringify(config))], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  return new Promise((resolve, reject) => {
    let log = "";
    registry.stderr?.on("data", (chunk) => {
      const address = /listening on (127\.0\.0\.1:\d+)/.exec((log += chunk))?.[1];
      if (address) resolve(address);
    });
    registry.on("error", reject).on("exit", () => reject(new Error(log)));
  });
}

async function request(method: string, link: string, mediaType = "application/octet-stream", body?: string) {
  const headers = { authorization: `Basic ${AUTH}`, "content-type": mediaType };
  const response = await fetch(new URL(link, `http://${host}/v2/team/app/`), { method, headers, body });
  if (!response.ok) throw new Error(`${method} ${link}: ${await response.text()}`);
  return response;
}

async function put(linkFor: (digest: string) => string, mediaType: string, content: object, sentAs = mediaType) {
  const body = JSON.stringify(content);
  const digest = `sha256:${createHash("sha256").update(body).digest("hex")}`;
  await request("PUT", linkFor(digest), sentAs, body);
  return { mediaType, digest, size: body.length };
}

async function pushImage(types: typeof OCI, architecture: string, tag?: string) {
  const platform = { os: "linux", architecture };
  const upload = (await request("POST", "blobs/uploads/")).headers.get("location");
  const config = await put(
    (digest) => `${upload}&digest=${digest}`,
    types.config,
    platform,
    "application/octet-stream",
  );
  const manifest = { schemaVersion: 2, mediaType: types.manifest, config, layers: [] };
  return { ...(await put((digest) => `manifests/${tag ?? digest}`, types.manifest, manifest)), platform };
}

async function pushIndex(types: typeof OCI, architectures: string[], tag: string) {
  const manifests = await Promise.all(architectures.map((architecture) => pushImage(types, architecture)));
  return put(() => `manifests/${tag}`, types.index, { schemaVersion: 2, mediaType: types.index, manifests });
}

const lock = (...args: string[]) => containerVm("lock", "--file", file, ...args);
const locked = () => JSON.parse(readFileSync(file, "utf8")).images;

(hasGuest ? describe : describe.skip)("with a real registry", () => {
  beforeAll(async () => {
    host = await startRegistry();
  });
  afterAll(() => registry.kill());
  beforeEach(() => {
    file = path.join(newFolder(), "container-vm.lock.json");
    process.env.DOCKER_CONFIG = path.dirname(
      saved("config.json", JSON.stringify({ auths: { [host]: { auth: AUTH } } })),
    );
  });

  test.each([
    ["oci", OCI],
    ["docker", DOCKER],
  ])("locks %s images, and of a multi-platform one the index", async (tag, types) => {
    const digests = {
      [`${host}/team/app:${tag}-one`]: (await pushImage(types, "amd64", `${tag}-one`)).digest,
      [`${host}/team/app:${tag}-both`]: (await pushIndex(types, ["amd64", "arm64"], `${tag}-both`)).digest,
      [`${host}/team/app:${tag}-arm`]: (await pushIndex(types, ["arm64"], `${tag}-arm`)).digest,
    };
    expect(await lock(...Object.keys(digests))).toMatchObject({ code: 0, stderr: "" });
    expect(locked()).toEqual(digests);
  });

  test("notices a tag that was pushed again, once", async () => {
    await pushImage(OCI, "amd64", "latest");
    await lock(`${host}/team/app`);
    expect((await lock("--check")).code).toBe(0);

    const { digest } = await pushImage(OCI, "arm64", "latest");
    expect((await lock("--check")).code).toBe(1);
    await lock();
    expect(locked()).toEqual({ [`${host}/team/app`]: digest });
    expect((await lock("--check")).code).toBe(0);
  });

  test("tells a missing tag from a missing login", async () => {
    expect((await lock(`${host}/team/app:never`)).stderr).toContain("has no such image");
    process.env.DOCKER_CONFIG = newFolder();
    expect((await lock(`${host}/team/app:never`)).stderr).toContain('run "docker login"');
  });
});
