// The test app on one VM, as a client on the internet sees it.
import { send, type HttpReply } from "../../src/cli/http";
import { parseObject } from "../../src/files/json";
import type { Vm } from "./project";
import { APP_PORT, HEALTH_PORT } from "./settings";

const TIMEOUT_SECONDS = 10;

/** What terraform/files/app.sh says of itself. */
export interface Page {
  readonly release: string;
  /** New at each start of the container. */
  readonly start: string;
  readonly secretHash: string;
  /** The releases that have written to the data disk, in order. */
  readonly disk: string;
  /** How often one of them has been given the time to stop. */
  readonly cleanStops: number;
  readonly hasGpu: boolean;
}

export class App {
  private readonly address?: string;

  constructor(
    vm: Vm,
    private readonly key: string,
    private readonly port = APP_PORT,
  ) {
    this.address = vm.networkInterfaces[0].accessConfigs?.[0]?.natIP;
  }

  async page(): Promise<Page | undefined> {
    const reply = await this.ask(this.port, this.key);
    return reply?.status === 200 ? (parseObject(reply.body.toString()) as Page | undefined) : undefined;
  }

  /** The status with which the agent would answer a load balancer. */
  async readiness(): Promise<number | undefined> {
    return (await this.ask(HEALTH_PORT, "ready"))?.status;
  }

  async errand(name: "log" | "call-neighbours" | "write-guest-attribute"): Promise<string> {
    const reply = await this.ask(this.port, `cgi-bin/${this.key}?${name}`);
    if (reply?.status !== 200) throw new Error(`the app did not run its errand "${name}"`);
    return reply.body.toString().trim();
  }

  /** One try, on a new connection. */
  private async ask(port: number, path: string): Promise<HttpReply | undefined> {
    if (!this.address) return undefined;
    const request = { attempts: 1, timeoutSeconds: TIMEOUT_SECONDS, headers: { connection: "close" } };
    return send(new URL(`http://${this.address}:${port}/${path}`), request).catch(() => undefined);
  }
}
