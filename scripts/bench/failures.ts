// Bad revisions on one VM.
import { setTimeout as sleep } from "node:timers/promises";
import { type Sandbox, until } from "../../test/sandbox";
import { type Contender, Ours, PROBE_INTERVAL_MS, startBaselines } from "./contenders";
import { type Answer, failedRequests, gapMs, Probe, recoveryTime } from "./probe";
import { timeRedeploy } from "./redeploy";
import { compared, type Measure } from "./report";
import { crashingImage, type Image, inSandbox, missingImage, newImage, type Sizes } from "./section";
import { inTurn, summarize } from "./statistics";

/** Long enough for the agent's first retry. */
const WATCH_MS = 1500;
/** The agent waits a second before it stops a container that it has just brought back. */
const REST_MS = 1200;
const NONE = { of: "max", atMost: 0 } as const;

export function failures({ runs, slowRuns }: Sizes): Promise<Measure[]> {
  return inSandbox(async (sandbox) => {
    const [ours, baselines] = await Promise.all([Ours.start(sandbox), startBaselines(sandbox)]);
    const contenders = [ours, ...baselines];

    const missing = await inTurn(contenders, slowRuns, (contender) =>
      contender === ours ? refused(ours, missingImage(), {}, /image/i) : attempted(contender, missingImage()),
    );
    sandbox.google.addSecret("locked", "The VM's account has no role on it.");
    const [unreadable] = await inTurn([ours], slowRuns, async () =>
      refused(ours, await newImage(sandbox), { secrets: { PASSWORD: { secret: "locked" } } }, /secret/i),
    );

    await timeRedeploy(sandbox, ours);
    const [crashes] = await inTurn([ours], runs, () => rollBack(sandbox, ours));
    // Once, and last: it leaves them down.
    const theirCrashes = await inTurn(baselines, 1, async (each) => attempted(each, await crashingImage(sandbox)));
    const startUp = summarize(crashes.map(({ startUpMs }) => startUpMs)).median;
    return [
      {
        name: "Failed requests: missing image",
        unit: "",
        ...compared(contenders, missing, failedRequests),
        target: NONE,
      },
      { name: "Failed requests: unreadable secret", unit: "", samples: unreadable.map(failedRequests), target: NONE },
      {
        name: "Gap in service: crashing revision",
        unit: "ms",
        ...compared(contenders, [crashes.map(({ answers }) => answers), ...theirCrashes], gapMs),
        target: { of: "median", atMost: 1000 + startUp },
      },
    ];
  });
}

async function attempted(baseline: Contender, image: Image): Promise<Answer[]> {
  const { answers } = await Probe.during(
    () => baseline.vm.read(),
    PROBE_INTERVAL_MS,
    async () => {
      await baseline.redeploy(image);
      await sleep(WATCH_MS);
    },
  );
  return answers;
}

/** It throws unless the agent tried the revision, and gave up for the reason that is meant. */
async function refused(ours: Ours, image: Image, fields: object, reason: RegExp): Promise<Answer[]> {
  const { answers } = await Probe.during(
    () => ours.vm.read(),
    PROBE_INTERVAL_MS,
    async () => {
      const { message } = await ours.agent.untilStatus({ state: "failed", wanted: ours.declare(image, fields) });
      if (!reason.test(message)) throw new Error(`The revision failed for another reason: ${message}`);
      await sleep(WATCH_MS);
    },
  );
  return answers;
}

async function rollBack(sandbox: Sandbox, ours: Ours): Promise<{ answers: Answer[]; startUpMs: number }> {
  const image = await crashingImage(sandbox);
  const { answers, result: recovered } = await Probe.during(
    () => ours.vm.read(),
    PROBE_INTERVAL_MS,
    async (probe) => {
      await ours.redeploy(image);
      const recovered = await until("the old version to come back", () => recoveryTime(probe.answers));
      await sleep(REST_MS);
      return recovered;
    },
  );
  const containers = await ours.vm.containers({ all: true });
  const [good, crashed] = [containers.find(({ running }) => running), containers.find(({ running }) => !running)];
  if (!good || crashed?.image !== image.reference) throw new Error(`${image.version} was not rolled back.`);
  return { answers, startUpMs: Math.max(recovered - Date.parse(good.details.State.StartedAt), 0) };
}
