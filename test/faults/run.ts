// Takes the steps of a plan, on several VMs side by side.
import assert from "node:assert/strict";
import type { Step } from "./plan";
import { Rig } from "./rig";

export interface Outcome {
  readonly step: Step;
  readonly seconds: number;
  readonly applies: { green: number; red: number };
  /** What did not hold, with the agent's last words. */
  readonly problem?: string;
}

export function describeStep({ number, fault, kind, reboots }: Step): string {
  return `${number}. ${kind} revision, ${fault.name}${reboots ? ", then a reboot with no registry" : ""}`;
}

/** Each VM gets the same steps in every run. One on which a step has failed is replaced. */
export async function runSteps(steps: Step[], vms: number, tell?: (outcome: Outcome) => void): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  async function lane(index: number): Promise<void> {
    let rig: Rig | undefined;
    for (const step of steps.filter(({ number }) => number % vms === index)) {
      rig ??= await Rig.start();
      const outcome = await attempt(rig, step);
      outcomes.push(outcome);
      tell?.(outcome);
      if (outcome.problem) {
        await rig.sandbox.stop();
        rig = undefined;
      }
    }
    await rig?.sandbox.stop();
  }
  await Promise.all(Array.from({ length: vms }, (_, index) => lane(index)));
  return outcomes;
}

export async function takeStep(rig: Rig, { fault, kind, reboots, random }: Step): Promise<void> {
  const revision = await rig.build(kind);
  const { status, output } = await fault.run(rig, revision, random);
  await rig.invariants.checkRecovery();
  // A fault may fail the apply of a good revision, but not the next one.
  if (rig.wanted.isGood && status !== 0) assert.equal((await rig.wait()).status, 0, output);
  if (reboots) await rig.invariants.checkRebootWithoutRegistry();
}

async function attempt(rig: Rig, step: Step): Promise<Outcome> {
  const began = Date.now();
  rig.applies = { green: 0, red: 0 };
  const problem = await takeStep(rig, step).then(
    () => undefined,
    async (error) => {
      const journal = await rig.vm.journal("container-vm").catch(String);
      return `${describeStep(step)}\n${error}\n${journal.split("\n").slice(-40).join("\n")}`;
    },
  );
  return { step, problem, applies: rig.applies, seconds: Math.round((Date.now() - began) / 1000) };
}
