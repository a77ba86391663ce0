// Takes the steps of a plan, on several VMs side by side.
import { describeChange } from "./changes";
import type { Step } from "./plan";
import { Rig } from "./rig";
import type { Tally } from "./verdicts";

export interface Outcome {
  readonly step: Step;
  readonly seconds: number;
  readonly applies: Tally;
  /** What did not hold, with the agent's last words. */
  readonly problem?: string;
}

export function describeStep({ number, fault, kind, change, reboots }: Step): string {
  const what = `${kind} ${change && kind !== "good" ? change.broken : "revision"}`;
  const aim = change ? `, aimed at ${describeChange(change)}` : "";
  return `${number}. ${what}, ${fault.name}${aim}${reboots ? ", then a reboot with no registry" : ""}`;
}

/** Each VM gets the same steps in every run. One on which a step has failed is replaced. */
export async function runSteps(steps: Step[], vms: number, tell?: (outcome: Outcome) => void): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  async function lane(own: Step[]): Promise<void> {
    let rig: Rig | undefined;
    for (const [index, step] of own.entries()) {
      const withServices = step.change !== undefined;
      rig ??= await Rig.start({ withServices, withProxy: !withServices && own.some(({ fault }) => fault.needsProxy) });
      const outcome = await attempt(rig, step);
      outcomes.push(outcome);
      tell?.(outcome);
      if (outcome.problem || (own[index + 1]?.change !== undefined) !== withServices) {
        await rig.sandbox.stop();
        rig = undefined;
      }
    }
    await rig?.sandbox.stop();
  }
  await Promise.all(shareOut(steps, vms).map(lane));
  return outcomes;
}

/** The proxy's image is large and services need a VM of their own, so the steps that need the same go together. */
function shareOut(steps: Step[], vms: number): Step[][] {
  const needs = ({ change, fault }: Step) => (change ? 2 : Number(fault.needsProxy ?? false));
  const sorted = [...steps].sort((a, b) => needs(a) - needs(b));
  const start = (lane: number) => Math.round((lane * sorted.length) / vms);
  return Array.from({ length: vms }, (_, lane) => sorted.slice(start(lane), start(lane + 1)));
}

async function takeStep(rig: Rig, { fault, kind, change, reboots, random }: Step): Promise<void> {
  // The blog has to be there to be removed, and gone to be added.
  if (change?.twist === (rig.candidates[0].get("blog") ? "added" : "removed")) {
    await rig.apply(await rig.build("good", { at: "blog", broken: "blog", parts: ["blog"] }));
    await rig.invariants.checkRecovery();
  }
  const revision = await rig.build(kind, change);
  const run = () => fault.run(rig, revision, random);
  await (change ? rig.client.writeDuring(run) : run());
  await rig.invariants.checkRecovery();
  if (reboots) await rig.invariants.checkRebootWithoutRegistry();
}

async function attempt(rig: Rig, step: Step): Promise<Outcome> {
  const began = Date.now();
  const problem = await takeStep(rig, step).then(
    () => undefined,
    async (error) => {
      const journal = await rig.vm.journal("container-vm").catch(String);
      return `${describeStep(step)}\n${error}\n${journal.split("\n").slice(-80).join("\n")}`;
    },
  );
  return { step, problem, applies: rig.verdicts.takeTally(), seconds: Math.round((Date.now() - began) / 1000) };
}
