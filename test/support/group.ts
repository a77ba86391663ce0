import { type Sandbox, until, type Vm } from "../sandbox";
import type { RunResult } from "../sandbox/tools";
import { CONTAINER_VM } from "./command";

/** A test's handle on a managed group. */
export class GroupView {
  constructor(
    private readonly sandbox: Sandbox,
    private readonly name: string,
  ) {}

  get members() {
    return this.sandbox.google.group(this.name).members;
  }

  get vms(): Vm[] {
    return this.members.map(({ name }) => this.sandbox.vm(name));
  }

  /** The members that a load balancer would send requests to. */
  get serving(): Vm[] {
    return this.members.filter(({ serving }) => serving).map(({ name }) => this.sandbox.vm(name));
  }

  /** What each serving member's container says of itself. */
  apps() {
    return Promise.all(this.serving.map((vm) => vm.app()));
  }

  async untilStable(): Promise<void> {
    await until(`${this.name} to be stable`, () => this.sandbox.google.group(this.name).isStable, 120);
  }

  /** Asks every VM's container again and again during `work`, and gives the fewest that answered in one round. */
  async fewestAnsweringDuring<Result>(work: () => Promise<Result>): Promise<{ fewest: number; result: Result }> {
    let fewest = Infinity;
    let isDone = false;
    const working = work().finally(() => (isDone = true));
    const round = async () => {
      fewest = Math.min(fewest, await this.countAnswering());
      return isDone;
    };
    const [result] = await Promise.all([working, until("the work to end", round, 280)]);
    return { fewest, result };
  }

  status(...flags: string[]): Promise<RunResult> {
    return this.command("status", ...flags);
  }

  /** Runs one of `container-vm`'s commands on it. */
  command(name: string, ...flags: string[]): Promise<RunResult> {
    return this.sandbox.run(process.execPath, [...CONTAINER_VM, name, this.name, ...flags]);
  }

  private async countAnswering(): Promise<number> {
    const asked = this.serving;
    const answers = await Promise.allSettled(asked.map((vm) => vm.get(8080, "/", 20_000)));
    // On a busy machine a VM may be taken out of service between being listed and being asked.
    const isWithdrawn = ({ name }: Vm): boolean => !this.serving.some((vm) => vm.name === name);
    const failed = asked.filter((_vm, index) => answers[index].status === "rejected");
    return failed.some(isWithdrawn) ? this.countAnswering() : asked.length - failed.length;
  }
}
