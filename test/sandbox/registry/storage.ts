import { ChildProcess, spawn } from "node:child_process";
import { createReadStream, writeFileSync } from "node:fs";
import { join } from "node:path";
import { exitStatus } from "../../../scripts/process";
import { HttpResponse, httpRequest } from "../http";
import { tools } from "../tools";
import { until } from "../until";
import { Blob, Image } from "./blob";

/** The real registry, without authentication, on a socket. A repository's name there starts with its host. */
export class Storage {
  static async start(directory: string): Promise<Storage> {
    const socketPath = join(directory, "registry.sock");
    const configuration = join(directory, "registry.yml");
    writeFileSync(
      configuration,
      JSON.stringify({
        version: "0.1",
        log: { level: "error", accesslog: { disabled: true } },
        storage: { filesystem: { rootdirectory: join(directory, "registry") }, delete: { enabled: true } },
        http: { net: "unix", addr: socketPath, secret: "sandbox" },
      }),
    );
    const server = spawn("setpriv", ["--pdeathsig", "KILL", tools.dockerRegistry, "serve", configuration], {
      detached: true,
      stdio: "ignore",
      env: { PATH: process.env.PATH },
    });
    const storage = new Storage(socketPath, server, exitStatus(server));
    await until("the registry to listen", () => storage.send("GET", "/v2/"));
    return storage;
  }

  /** For each blob, a repository that has it. */
  private readonly owners = new Map<string, string>();

  private constructor(
    readonly socketPath: string,
    private readonly server: ChildProcess,
    private readonly exited: Promise<number>,
  ) {}

  async push(repository: string, tagOrDigest: string, { manifest, children, blobs }: Image): Promise<void> {
    const distinct = new Map(blobs.map((blob) => [blob.digest, blob]));
    await Promise.all([...distinct.values()].map((blob) => this.upload(repository, blob)));
    for (const child of children) await this.send("PUT", `/v2/${repository}/manifests/${child.digest}`, child);
    await this.send("PUT", `/v2/${repository}/manifests/${tagOrDigest}`, manifest);
  }

  async stop(): Promise<void> {
    this.server.kill("SIGKILL");
    await this.exited;
  }

  private async upload(repository: string, blob: Blob): Promise<void> {
    const owner = this.owners.get(blob.digest);
    const mount = owner ? `?mount=${blob.digest}&from=${owner}` : "";
    const { status, headers } = await this.send("POST", `/v2/${repository}/blobs/uploads/${mount}`);
    if (status === 201) return;
    const { pathname, search } = new URL(headers.location ?? "");
    await this.send("PUT", `${pathname}${search}&digest=${blob.digest}`, blob);
    this.owners.set(blob.digest, repository);
  }

  private async send(method: string, path: string, blob?: Blob): Promise<HttpResponse> {
    // Node follows a body with an empty write, which fails if the server has answered and closed by then.
    const headers = {
      connection: "keep-alive",
      ...(blob && { "content-type": blob.mediaType, "content-length": blob.size }),
    };
    const body = blob && ("file" in blob ? createReadStream(blob.file, { highWaterMark: 2 ** 20 }) : blob.data);
    const response = await httpRequest({ socketPath: this.socketPath, method, path, headers }, body);
    if (response.status >= 300) throw new Error(`${method} ${path} gave ${response.status}: ${response.body}`);
    return response;
  }
}
