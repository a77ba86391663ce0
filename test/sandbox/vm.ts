import { httpGet, httpRequest, HttpResponse } from "./http";
import { Machine } from "./machines/machine";
import { RunResult } from "./tools";
import { until } from "./until";

export interface Container {
  readonly id: string;
  readonly name: string;
  readonly image: string;
  readonly running: boolean;
  /** All that `docker inspect` says. */
  readonly details: any;
}

/** What the test app says of itself. */
export interface App {
  readonly version: string;
  readonly containerId: string;
  readonly env: Record<string, string>;
  readonly args: string[];
}

const appPort = 8080;
const shutdownSeconds = 90;
const filler = "/var/filler";

/** A test's handle on an instance. It follows the name, so it outlives reboots and replacement. */
export class Vm {
  constructor(
    readonly name: string,
    private readonly find: () => Machine | undefined,
  ) {}

  /** Where this process reaches the VM. A replaced VM has a new address. */
  get address(): string {
    return this.machine.address;
  }

  /** Where this process reaches the VM's Docker, until the next boot. */
  get dockerSocket(): string {
    return `/proc/${this.machine.pid}/root/run/docker.sock`;
  }

  /** One HTTP request from outside the VM. It fails if the port is closed, or the VM's firewall drops it. */
  async get(port = appPort, path = "/", timeoutMs?: number): Promise<HttpResponse> {
    const target = { host: this.address, port, path };
    return timeoutMs ? httpGet(target, timeoutMs) : httpRequest({ ...target, timeout: 2000 });
  }

  /** The body of an answer that has to be a 200. */
  async read(path = "/", port = appPort, timeoutMs?: number): Promise<string> {
    const { status, body } = await this.get(port, path, timeoutMs);
    if (status !== 200) throw new Error(`${this.name}:${port}${path} answered ${status}`);
    return body;
  }

  async app(port = appPort): Promise<App> {
    const list = async (path: string): Promise<string[]> => (await this.read(path, port)).split("\0").slice(0, -1);
    const env = Object.fromEntries((await list("/environ")).map((entry) => entry.split(/=(.*)/s, 2)));
    // Docker mounts /etc/hostname from a folder that is named for the container.
    const containerId = /containers\/([0-9a-f]{64})\//.exec(await this.read("/mounts", port))?.[1] ?? "";
    return { version: await this.read("/", port), containerId, env, args: await list("/arguments") };
  }

  async untilServing(version: string, port = appPort): Promise<void> {
    await until(`${this.name} to serve ${version}`, async () => (await this.read("/", port)) === version);
  }

  /** Waits until Docker is up, and user data and the startup script have run. */
  async untilBooted(): Promise<void> {
    await until(
      `${this.name} to boot`,
      async () => (await this.exec("systemctl is-active multi-user.target")).status === 0,
    );
  }

  /** Runs a shell command as root. A failure is a result, not an error. */
  async exec(script: string, input?: string | Buffer): Promise<RunResult> {
    return this.machine.exec(script, input);
  }

  /** The output of a shell command that has to succeed, without its last newline. */
  async sh(script: string, input?: string | Buffer): Promise<string> {
    const { status, stdout, output } = await this.exec(script, input);
    if (status !== 0) throw new Error(`On ${this.name}, \`${script}\` exited ${status}:\n${output}`);
    return stdout.replace(/\n$/, "");
  }

  /** A GET from the Docker Engine API, as JSON. */
  async docker(path: string): Promise<any> {
    const { status, body } = await httpGet({ socketPath: this.dockerSocket, path }, 30_000);
    if (status === 404) return undefined;
    if (status !== 200) throw new Error(`Docker on ${this.name} answered ${status} for ${path}: ${body}`);
    return JSON.parse(body);
  }

  /** The running containers, or with `all` the stopped ones too, sorted by name. */
  async containers({ all = false } = {}): Promise<Container[]> {
    const listed: { Id: string }[] = await this.docker(`/containers/json?all=${all}`);
    const inspected = await Promise.all(listed.map(({ Id }) => this.docker(`/containers/${Id}/json`)));
    return inspected
      .filter(Boolean)
      .map((details) => ({
        id: details.Id,
        name: details.Name.slice(1),
        image: details.Config.Image,
        running: details.State.Running,
        details,
      }))
      .sort((a, b) => a.name.localeCompare(b.name));
  }

  /** What changes if a running container is restarted or replaced. */
  async runs(): Promise<string[]> {
    return (await this.containers()).map(({ id, details }) => `${id} ${details.State.StartedAt}`);
  }

  /** What `docker events` prints with these options, up to now. Docker keeps only its last 256 events. */
  async dockerEvents(options = ""): Promise<string> {
    // `--until 0s` is rounded down to a whole second, and so would miss the latest events.
    return this.sh(`docker events --since 0 --until $(date +%s.%N) ${options}`);
  }

  /** A container's exit statuses, one a line, even after it has been removed. */
  async exitCodes(id: string): Promise<string> {
    return this.dockerEvents(`--filter container=${id} --filter event=die --format '{{.Actor.Attributes.exitCode}}'`);
  }

  /** The journal of every boot, for one unit or for all. */
  async journal(unit?: string): Promise<string> {
    return this.sh(`journalctl --sync; journalctl --quiet --no-hostname ${unit ? `--unit '${unit}'` : ""}`);
  }

  /** Shuts down in order and starts again. Like `powerCut`, it resolves when the next boot begins. */
  async reboot(): Promise<void> {
    await this.machine.restart(shutdownSeconds);
  }

  /** Kills every process at once, and starts again. */
  async powerCut(): Promise<void> {
    await this.machine.restart(0);
  }

  /** Containers outlive the restart, unless `liveRestore` is turned off, which lasts until the next boot. */
  async restartDocker({ liveRestore = true } = {}): Promise<void> {
    await this.sh(`sed -i -E 's/("live-restore": )[a-z]+/\\1${liveRestore}/' /etc/docker/daemon.json`);
    await this.sh("systemctl reload docker");
    await until("Docker to reload", async () => (await this.docker("/info")).LiveRestoreEnabled === liveRestore);
    await this.sh("systemctl restart docker");
  }

  /** Leaves no room on the boot disk, until `freeDisk`. */
  async fillDisk(): Promise<void> {
    // fallocate writes nothing, so it is quick and takes no memory. It keeps what it got, and dd takes the crumbs.
    const allocate = `fallocate --length $(df --output=size -B1 /var | tail -n 1) ${filler}`;
    await this.exec(`sync -f /var; ${allocate}; dd if=/dev/zero of=${filler}.end bs=4k`);
  }

  async freeDisk(): Promise<void> {
    await this.sh(`rm -f ${filler} ${filler}.end; sync -f /var`);
  }

  /** Makes the `-partN` links for partitions that a test has just made. */
  async rescanDisks(): Promise<void> {
    await this.machine.rescanDisks();
  }

  private get machine(): Machine {
    const machine = this.find();
    if (!machine) throw new Error(`No VM named ${this.name} is running`);
    return machine;
  }
}
