// A group under Terraform, and a client that asks it through a load balancer.
import { setTimeout as sleep } from "node:timers/promises";
import { TerraformOutput } from "cdktf";
import { ContainerGroup, type ContainerGroupProps } from "../../../src";
import { type Sandbox, until } from "../../../test/sandbox";
import { GroupView } from "../../../test/support/group";
import { Workspace } from "../../../test/support/workspace";
import { type Answer, Probe } from "../probe";
import type { Image } from "../section";
import { APP_PORT, applyExpecting, PROBE_INTERVAL_MS, running } from "../terraform";
import { Haproxy, type HttpHealthCheck } from "./haproxy";

const NAME = "api";
const SIZE = 3;
const MEMBERSHIP_INTERVAL_MS = 100;

type Settings = Pick<ContainerGroupProps, "drainSeconds">;

export class BalancedGroup {
  static async create(sandbox: Sandbox, image: Image, settings: Settings): Promise<BalancedGroup> {
    const group = new BalancedGroup(sandbox, settings);
    await group.apply("success", image);
    return group;
  }

  private readonly workspace: Workspace;
  private readonly view: GroupView;

  private constructor(
    private readonly sandbox: Sandbox,
    private readonly settings: Settings,
  ) {
    this.workspace = new Workspace(sandbox);
    this.view = new GroupView(sandbox, NAME);
  }

  /** Gives the apply's output. The canary has one VM. */
  apply(outcome: "success" | "failure", image: Image, canary?: Image): Promise<string> {
    this.workspace.useStack((stack) => {
      const { healthCheck } = new ContainerGroup(stack, NAME, {
        ...{ name: NAME, region: "us-central1", size: SIZE, externalIp: true, ...this.settings },
        container: running(image),
        canary: canary && { container: running(canary), size: 1 },
      });
      new TerraformOutput(stack, "health_check", { value: healthCheck?.name });
    });
    return applyExpecting(outcome, this.workspace);
  }

  /** It throws unless the healthy members run just these, one each, and each has answered through the balancer. */
  async requireServing(probe: Probe, images: readonly Image[]): Promise<void> {
    const wanted = images.map(({ version }) => version).sort();
    const found = (await this.view.apps()).map(({ version }) => version).sort();
    if (found.join() !== wanted.join()) throw new Error(`The group serves [${found}], and not [${wanted}].`);
    for (const version of wanted) await probe.untilServing(version);
  }

  /** Counting goes on after `work` for as long as the balancer could take to notice that a member has failed. */
  async answersDuring(work: (probe: Probe) => Promise<void>): Promise<Answer[]> {
    const check = await this.exposedHealthCheck();
    const balancer = await Haproxy.start(this.sandbox.directory, check);
    let isDone = false;
    const measure = async (): Promise<Answer[]> => {
      await until("HAProxy to find every member healthy", async () => (await balancer.countHealthy()) === SIZE);
      const { answers } = await Probe.during(
        () => balancer.read(),
        PROBE_INTERVAL_MS,
        async (probe) => {
          await work(probe);
          await sleep(check.checkIntervalSec * check.unhealthyThreshold * 1000);
        },
      );
      return answers;
    };
    try {
      const measuring = measure().finally(() => (isDone = true));
      return (await Promise.all([measuring, this.followMembers(balancer, () => isDone)]))[0];
    } finally {
      await balancer.stop();
    }
  }

  private async exposedHealthCheck(): Promise<HttpHealthCheck> {
    const name = (await this.workspace.outputs()).health_check;
    return this.sandbox.google.resources("healthCheck").find((check) => check.name === name) as HttpHealthCheck;
  }

  /** The balancer has each member for as long as its VM has power, and is told nothing else about it. */
  private async followMembers(balancer: Haproxy, isDone: () => boolean): Promise<void> {
    let known: string[] = [];
    while (!isDone()) {
      const members = new Set(this.view.members.map(({ name }) => name));
      const vms = this.sandbox.vms().filter(({ name }) => members.has(name));
      // Each VM has an address of its own, even one that takes the name of another.
      const addresses = vms.map(({ address }) => address);
      for (const each of addresses) if (!known.includes(each)) await balancer.add(each, `${each}:${APP_PORT}`);
      for (const each of known) if (!addresses.includes(each)) await balancer.remove(each);
      known = addresses;
      await sleep(MEMBERSHIP_INTERVAL_MS);
    }
  }
}
