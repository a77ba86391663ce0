// A good revision on one VM.
import type { Sandbox } from "../../test/sandbox";
import { type Contender, Ours, PROBE_INTERVAL_MS, startBaselines, untilCalm } from "./contenders";
import { gapMs, Probe } from "./probe";
import { compared, type Measure } from "./report";
import { inSandbox, newImage, type Sizes } from "./section";
import { inTurn } from "./statistics";

const PROBE_TIMEOUT_MS = 2000;

export function redeploy({ runs }: Sizes): Promise<Measure[]> {
  return inSandbox(async (sandbox) => {
    const contenders = (await Promise.all([Ours.start(sandbox), startBaselines(sandbox)])).flat();
    const measure = (contender: Contender): Promise<Timing> => timeRedeploy(sandbox, contender);
    await inTurn(contenders, 1, measure);
    const timings = await inTurn(contenders, runs, measure);
    return [
      {
        name: "Gap in service on one VM",
        unit: "ms",
        ...compared(contenders, timings, ({ gap }) => gap),
        target: { of: "ratio", atMost: 0.75 },
      },
      {
        name: "Change until the new version serves",
        unit: "ms",
        ...compared(contenders, timings, ({ untilServing }) => untilServing),
        target: { of: "ratio", atMost: 1 },
      },
    ];
  });
}

interface Timing {
  readonly gap: number;
  readonly untilServing: number;
}

async function timeRedeploy(sandbox: Sandbox, contender: Contender): Promise<Timing> {
  const image = await newImage(sandbox);
  const { answers, result } = await Probe.during(
    () => contender.vm.read("/", undefined, PROBE_TIMEOUT_MS),
    PROBE_INTERVAL_MS,
    async (probe) => {
      const began = await contender.redeploy(image);
      return (await probe.untilServing(image.version)) - began;
    },
  );
  await untilCalm(contender.vm);
  return { gap: gapMs(answers), untilServing: result };
}
