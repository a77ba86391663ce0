// Real HAProxy as a load balancer that learns of health only from its own probes.
import { type ChildProcess, spawn } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { until } from "../../../test/sandbox";
import { httpGet } from "../../../test/sandbox/http";
import { exitStatus } from "../../process";
import { toolProgram } from "../../tools/catalog";

const REQUEST_TIMEOUT_MS = 2000;

/** As Compute Engine's API shows one. */
export interface HttpHealthCheck {
  readonly checkIntervalSec: number;
  readonly timeoutSec: number;
  readonly healthyThreshold: number;
  readonly unhealthyThreshold: number;
  readonly httpHealthCheck: { readonly port: number; readonly requestPath: string };
}

export class Haproxy {
  /** Its files go in a new folder under `parent`. */
  static async start(parent: string, check: HttpHealthCheck): Promise<Haproxy> {
    const directory = mkdtempSync(join(parent, "haproxy-"));
    const file = join(directory, "haproxy.cfg");
    writeFileSync(file, configuration(directory, check));
    const child = spawn(toolProgram("haproxy", "haproxy"), ["-db", "-q", "-f", file], { stdio: "inherit" });
    const haproxy = new Haproxy(directory, check, child, exitStatus(child));
    await until("HAProxy to start", () => haproxy.command("show info"), 10);
    return haproxy;
  }

  private constructor(
    private readonly directory: string,
    private readonly check: HttpHealthCheck,
    private readonly child: ChildProcess,
    private readonly ended: Promise<number>,
  ) {}

  /** One request on a new connection. Gives the body of a 200, or throws. */
  async read(): Promise<string> {
    const { status, body } = await httpGet({ socketPath: join(this.directory, "front") }, REQUEST_TIMEOUT_MS);
    if (status !== 200) throw new Error(`HAProxy answered ${status}.`);
    return body;
  }

  /** It gets no request until it has passed the check. */
  async add(name: string, address: string): Promise<void> {
    const { checkIntervalSec, healthyThreshold, unhealthyThreshold, httpHealthCheck } = this.check;
    const probes = `port ${httpHealthCheck.port} inter ${checkIntervalSec}s rise ${healthyThreshold} fall ${unhealthyThreshold}`;
    const server = `members/${name}`;
    // HAProxy takes a new server to be healthy, so it has no weight until it has been marked down.
    await this.change(`add server ${server} ${address} weight 0 check ${probes}`, "New server registered.");
    await this.change(`enable health ${server}; enable server ${server}; set server ${server} health down`);
    await this.change(`set weight ${server} 1`);
  }

  async remove(name: string): Promise<void> {
    await this.change(`disable server members/${name}`);
  }

  /** How many servers get requests. */
  async countHealthy(): Promise<number> {
    const [header, ...rows] = (await this.command("show stat members 4 -1")).split("\n").map((line) => line.split(","));
    return rows.filter((row) => row[header.indexOf("status")].startsWith("UP")).length;
  }

  async stop(): Promise<void> {
    this.child.kill("SIGKILL");
    await this.ended;
  }

  private async change(command: string, expected = ""): Promise<void> {
    const answer = await this.command(command);
    if (answer !== expected) throw new Error(`HAProxy answered "${command}" with: ${answer}`);
  }

  private async command(line: string): Promise<string> {
    const socket = connect(join(this.directory, "admin"));
    socket.write(`${line}\n`);
    return (await text(socket)).trim();
  }
}

function configuration(directory: string, { timeoutSec, httpHealthCheck }: HttpHealthCheck): string {
  return `global
  nbthread 1
  maxconn 100
  stats socket ${join(directory, "admin")} level admin

defaults
  mode http
  retries 0
  no option redispatch
  timeout connect ${timeoutSec}s
  timeout check ${timeoutSec}s
  timeout client 30s
  timeout server 30s

frontend front
  bind ${join(directory, "front")}
  default_backend members

backend members
  balance roundrobin
  option httpchk GET ${httpHealthCheck.requestPath}
  http-check expect status 200
`;
}
