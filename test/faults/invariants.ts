// What has to hold whatever went wrong. The numbers are those of docs/faults.md.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { until } from "../sandbox";
import { FOREIGN_PORT, REPOSITORY, type Revision, SIDECAR_PORT } from "./revisions";
import type { Rig } from "./rig";

/** Named to tempt the agent. */
const FOREIGN = { running: "container-vm-app-foreign", stopped: "container-vm-side-foreign" };

export class Invariants {
  /** How long the VM has to recover. */
  patienceSeconds = 150;
  private readonly payload = randomBytes(32_768).toString("hex");
  private log = "";
  private foreignIds: string[] = [];
  private foreignStart?: string;
  private agentEndedAt = 0;

  constructor(private readonly rig: Rig) {}

  async setTheScene(): Promise<void> {
    const { vm, wanted } = this.rig;
    const { containerId } = await vm.app();
    await vm.sh(`docker exec -i ${containerId} sh -c 'cat >/data/payload'`, this.payload);
    const settings = `--network host --env PORT=${FOREIGN_PORT}`;
    this.foreignIds = [
      await vm.sh(`docker run --detach --restart always --name ${FOREIGN.running} ${settings} ${wanted.image}`),
      await vm.sh(`docker create --name ${FOREIGN.stopped} ${settings} ${REPOSITORY}:side`),
    ];
    await this.checkRecovery();
  }

  /** Call it before ending the agent, so that only its successor's word is taken for being done. */
  expectNewAgent(): void {
    this.agentEndedAt = Date.now() / 1000;
  }

  /** Call it before a fault that itself restarts every container. */
  expectForeignRestart(): void {
    this.foreignStart = undefined;
  }

  /** 2, at the moment that an apply succeeds. A fault that is still under way may leave nothing to answer. */
  async checkGreenApply(): Promise<void> {
    const { vm, wanted } = this.rig;
    assert(wanted.isGood, `Invariant 2: the apply of a ${wanted.kind} revision was green`);
    const [version, sidecar] = await Promise.all([
      vm.read().catch(() => wanted.version),
      this.sidecarGeneration().catch(() => wanted.sidecar),
    ]);
    const [found, expected] = [
      `${version} with sidecar ${sidecar}`,
      `${wanted.version} with sidecar ${wanted.sidecar}`,
    ];
    assert(found === expected, `Invariant 2: the apply of ${expected} was green while ${found} ran`);
  }

  /** 1 and 3, once the faults have stopped. */
  async checkRecovery(): Promise<void> {
    const { rig } = this;
    rig.candidates = [await this.eventually("Invariant 1", () => this.theOneThatRuns())];
    await this.eventually("Invariant 3", () => this.checkData());
    await this.eventually("Invariant 3", () => this.checkForeignContainers());
  }

  /** 4. If a broken revision is wanted, this is also a reboot after a rollback. */
  async checkRebootWithoutRegistry(): Promise<void> {
    const { sandbox, vm } = this.rig;
    sandbox.registry.faults = { down: true };
    this.expectForeignRestart();
    await vm.reboot();
    this.expectNewAgent();
    await this.eventually("Invariant 4", () => this.theOneThatRuns());
    sandbox.registry.faults = {};
    await this.checkRecovery();
  }

  private async theOneThatRuns(): Promise<Revision> {
    const { vm, wanted, candidates, status, metadata } = this.rig;
    // The report only tells when to look. The containers decide.
    const isDone =
      status.time >= Math.floor(this.agentEndedAt) &&
      status.wanted === metadata["container-vm-revision"] &&
      status.state === (wanted.isGood ? "running" : "failed");
    assert(isDone, `the agent reports ${JSON.stringify(status)}`);

    const version = await vm.read();
    const allowed = wanted.isGood ? [wanted] : candidates;
    const revision = allowed.find((each) => each.version === version);
    assert(revision, `${version} runs, not ${allowed.map((each) => each.version).join(" or ")}`);
    assert.equal(await this.sidecarGeneration(), revision.sidecar, "another revision's sidecar runs");

    const ours = (await vm.containers({ all: true })).filter(({ id }) => !this.foreignIds.includes(id));
    // While a pull is being retried, the agent keeps the stopped containers that it may yet need.
    const counted = ours.filter(({ running }) => running || wanted.kind !== "missing image");
    const states = counted.map(({ name, details }) => `${name.split("-")[2]} ${details.State.Status}`);
    assert.equal(states.sort().join(", "), "app running, side running");
    // Docker can lose track of a process, so count those too: one for each container, and one foreign.
    const groups = await vm.sh("cat /proc/[0-9]*/cgroup 2>/dev/null; true");
    assert.equal(new Set(groups.match(/[0-9a-f]{64}/g)).size, 3, "a container runs that Docker does not list");
    return revision;
  }

  private async checkData(): Promise<true> {
    const { vm } = this.rig;
    assert((await vm.read("/files/data/payload")) === this.payload, "a file on the data disk has changed");
    const log = await vm.read("/files/data/log");
    assert(log.startsWith(this.log), "the app's log on the data disk has lost lines");
    assert.match(await vm.read("/mounts"), / \/data rw.* - ext4 /, "the app's volume is not the disk");
    this.log = log;
    return true;
  }

  private async checkForeignContainers(): Promise<true> {
    const { vm } = this.rig;
    const [running, stopped] = await Promise.all(this.foreignIds.map((id) => vm.docker(`/containers/${id}/json`)));
    assert.equal(stopped?.State.Status, "created", "a foreign container was started or removed");
    assert.equal(running?.State.Status, "running", "a foreign container was stopped or removed");
    await vm.read("/", FOREIGN_PORT);
    this.foreignStart ??= running.State.StartedAt;
    assert.equal(running.State.StartedAt, this.foreignStart, "a foreign container was restarted");
    return true;
  }

  private async sidecarGeneration(): Promise<string | undefined> {
    return /GENERATION=(\d+)/.exec(await this.rig.vm.read("/environ", SIDECAR_PORT))?.[1];
  }

  private eventually<T extends object | true>(invariant: string, check: () => Promise<T>): Promise<T> {
    return until(invariant, check, this.patienceSeconds);
  }
}
