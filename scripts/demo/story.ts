// Takes the stack example through the steps while customers place orders. It throws wherever a promise is not kept.
import { isDeepStrictEqual } from "node:util";
import { type Container, type Sandbox, until, type Vm } from "../../test/sandbox";
import { pushSoftware, pushTraefik } from "../../test/sandbox/software";
import { type Order, placeOrder, pushShop, shopImage } from "../../test/sandbox/software/shop";
import { Probe } from "../bench/probe";
import type { RunResult } from "../process";
import { highlights } from "./cdktf";
import { type Step, steps } from "./steps";

/** Applies the example with this for its variable `image`. */
export type Apply = (image: string) => Promise<RunResult>;
export type Show = (label: string, ...lines: string[]) => void;

/** It breaks a URL unless it is escaped. */
export const PASSWORD = "p@ss/w0rd:#?";
const STORES = { postgres: "postgres:17.5", redis: "redis:7.4.5" } as const;
const CUSTOMERS = 4;
const ORDER_INTERVAL_MS = 200;
/** Generous, so that a busy machine does not pass for an outage. */
const ORDER_TIMEOUT_MS = 30_000;

export class Story {
  /** Stores what the example asks its user for: the password and the images. */
  static async begin(sandbox: Sandbox, apply: Apply, show: Show): Promise<Story> {
    const { google, registry } = sandbox;
    google.addSecret("db-password", PASSWORD);
    await pushSoftware(registry, "postgres", STORES.postgres);
    await pushSoftware(registry, "redis", STORES.redis);
    await pushTraefik(registry);
    for (const release of new Set(steps.map((step) => step.release))) await pushShop(registry, release);
    return new Story(sandbox.vm("shop"), apply, show);
  }

  private readonly acknowledged: Order[] = [];
  /** What ran after the last step. */
  private before: Container[] = [];

  private constructor(
    private readonly vm: Vm,
    private readonly apply: Apply,
    private readonly show: Show,
  ) {}

  async tell(step: Step): Promise<void> {
    this.show("declared", shopImage(step.release));
    await (this.before.length > 0 ? this.deployUnderLoad(step) : this.deploy(step));
    // The nightly backup may happen to run.
    const running = (await this.vm.containers()).filter(({ name }) => !name.includes("-backup-"));
    await this.checkApp(step, running);
    this.checkStores(running);
    await this.checkOrders(running);
    this.before = running;
  }

  private async deploy(step: Step): Promise<void> {
    const began = Date.now();
    const { status, output } = await this.apply(shopImage(step.release));
    const outcome = status !== 0 ? "fails" : output.includes("No changes.") ? "changes nothing" : "deploys";
    demand(outcome === step.outcome, `${output}\nExpected a run that ${step.outcome}, but it ${outcome}.`);
    const blamesWorker = /Service worker exited with status 1\b.*Rolled back/.test(output);
    demand(status === 0 || blamesWorker, `${output}\nExpected the worker's crash, and a rollback.`);
    const verdict = `${status === 0 ? "Succeeded" : "Failed"} after ${Math.round((Date.now() - began) / 1000)} s.`;
    this.show("deploy", ...highlights(output), verdict);
  }

  /** The customers are outside the VM, and never try an order again. */
  private async deployUnderLoad(step: Step): Promise<void> {
    const failures: unknown[] = [];
    const ask = async (): Promise<string> => {
      try {
        return (await this.order()).takenBy;
      } catch (error) {
        failures.push(error);
        throw error;
      }
    };
    const { answers } = await Probe.during(ask, ORDER_INTERVAL_MS, () => this.deploy(step), CUSTOMERS);
    demand(failures.length === 0, `${failures.length} of ${answers.length} requests failed. The first: ${failures[0]}`);
    const versions = [...new Set(answers.map(({ version }) => version))];
    const shares = versions.map((each) => `${each} took ${answers.filter(({ version }) => version === each).length}`);
    this.show("requests", `${answers.length} orders meanwhile, and none failed: ${shares.join(", ")}`);
  }

  /** One more order shows which versions are at work. */
  private async checkApp({ serving, outcome }: Step, running: Container[]): Promise<void> {
    const { id, takenBy } = await this.order();
    const shippedBy = await until("the worker to ship an order", () =>
      this.query(running, `SELECT shipped_by FROM orders WHERE id = ${id}`),
    );
    const versions = `web ${takenBy}, worker ${shippedBy}`;
    demand(takenBy === serving.version && shippedBy === serving.version, `Expected ${serving.version}: ${versions}.`);

    const images = running.map(({ image }) => image).filter((image) => image.includes("/shop:"));
    demand(isDeepStrictEqual(images, [shopImage(serving), shopImage(serving)]), `The app runs as ${images}.`);
    const isUntouched = isDeepStrictEqual(running.map(processOf), this.before.map(processOf));
    demand(isUntouched || outcome !== "changes nothing", "Nothing changed, and yet a container was restarted.");
    this.show("serving", `${versions}${isUntouched ? "; nothing restarted" : ""}`);
  }

  private checkStores(running: Container[]): void {
    for (const [name, image] of Object.entries(STORES)) {
      const now = processOf(containerOf(running, image));
      const before = this.before.length > 0 && processOf(containerOf(this.before, image));
      demand(!before || before === now, `${name} was restarted: it was ${before}, and is ${now}.`);
      this.show(name, before ? `still ${now}` : now);
    }
  }

  /** The worker has shipped the last order, and so every earlier one that Redis has kept. */
  private async checkOrders(running: Container[]): Promise<void> {
    const shipped = await this.query(running, "SELECT id, taken_by FROM orders WHERE shipped_by IS NOT NULL");
    const rows = new Set(shipped.split("\n"));
    const lost = this.acknowledged.filter(({ id, takenBy }) => !rows.has(`${id}|${takenBy}`));
    demand(lost.length === 0, `Acknowledged orders are missing or were never shipped: ${lost.map(({ id }) => id)}.`);
    this.show("orders", `${this.acknowledged.length} acknowledged so far; each is in the database, and shipped`);
  }

  private async order(): Promise<Order> {
    const order = await placeOrder(this.vm, ORDER_TIMEOUT_MS);
    this.acknowledged.push(order);
    return order;
  }

  private query(running: Container[], sql: string): Promise<string> {
    return this.vm.sh(`docker exec -i ${containerOf(running, STORES.postgres).id} psql -At -U shop`, sql);
  }
}

function containerOf(containers: Container[], image: string): Container {
  const found = containers.filter((each) => each.image === image);
  demand(found.length === 1, `The VM should run ${image} once, and runs it ${found.length} times.`);
  return found[0];
}

function processOf({ details: { State } }: Container): string {
  return `process ${State.Pid}, started at ${State.StartedAt}`;
}

function demand(isKept: boolean, problem: string): void {
  if (!isKept) throw new Error(problem);
}
