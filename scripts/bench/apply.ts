// Redeploys through real applies.
import { setTimeout as sleep } from "node:timers/promises";
import { Workspace } from "../../test/support/workspace";
import { Probe } from "./probe";
import type { Measure } from "./report";
import { type Image, inSandbox, newImage, type Sizes } from "./section";
import { inTurn } from "./statistics";
import { applyExpecting, PROBE_INTERVAL_MS, running } from "./terraform";

/** The agent's first five reports in a minute go out at once. */
const RUNS_BACK_TO_BACK = 5;
/** The default, declared here because the measure leaves it out. */
const SETTLE_SECONDS = 5;

export function apply({ slowRuns, applyIntervalSeconds }: Sizes): Promise<Measure[]> {
  return inSandbox(async (sandbox) => {
    const workspace = new Workspace(sandbox);
    const deploy = (image: Image): Promise<unknown> =>
      applyExpecting(
        "success",
        workspace.useVm("constructs", {
          name: "web",
          zone: "us-central1-a",
          externalIp: true,
          container: { ...running(image), settleSeconds: SETTLE_SECONDS },
        }),
      );
    await deploy(await newImage(sandbox));

    let lastBegan = Date.now();
    const measure = async (intervalSeconds: number): Promise<number> => {
      const image = await newImage(sandbox);
      await sleep(Math.max(lastBegan + intervalSeconds * 1000 - Date.now(), 0));
      lastBegan = Date.now();
      const { result } = await Probe.during(
        () => sandbox.vm("web").read(),
        PROBE_INTERVAL_MS,
        async (probe) => {
          await deploy(image);
          return Date.now() - (await probe.untilServing(image.version));
        },
      );
      return result / 1000 - SETTLE_SECONDS;
    };
    const [spaced] = await inTurn([applyIntervalSeconds], slowRuns, measure);
    const [crowded] = await inTurn([0], RUNS_BACK_TO_BACK, measure);
    return [
      {
        name: `Settled until apply returns: applies ${applyIntervalSeconds} s apart`,
        unit: "s",
        samples: spaced,
        target: { of: "median", atMost: 8 },
      },
      { name: "Settled until apply returns: back to back", unit: "s", samples: crowded },
    ];
  });
}
