// Redeploys through real applies.
import { setTimeout as sleep } from "node:timers/promises";
import { type ContainerSpec, HealthCheck } from "../../src";
import { GroupView } from "../../test/support/group";
import { Workspace } from "../../test/support/workspace";
import { failedRequests, Probe } from "./probe";
import type { Measure } from "./report";
import { crashingImage, type Image, inSandbox, newImage, type Sizes } from "./section";
import { inTurn } from "./statistics";

/** These last many seconds, and a faster client would take the processor from Terraform. */
const PROBE_INTERVAL_MS = 20;
/** Two of the group's health probes. */
const AFTERMATH_MS = 10_000;
/** The agent's first five reports in a minute go out at once. */
const RUNS_BACK_TO_BACK = 5;
/** The default, declared here because the measure leaves it out. */
const SETTLE_SECONDS = 5;

export function apply({ slowRuns, applyIntervalSeconds }: Sizes): Promise<Measure[]> {
  return inSandbox(async (sandbox) => {
    const workspace = new Workspace(sandbox);
    const deploy = (image: Image): Promise<void> =>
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

export function group(): Promise<Measure[]> {
  return inSandbox(async (sandbox) => {
    const workspace = new Workspace(sandbox);
    const members = new GroupView(sandbox, "api");
    const declare = (image: Image): Workspace =>
      workspace.useGroup("constructs", {
        name: "api",
        region: "us-central1",
        size: 3,
        externalIp: true,
        container: running(image),
      });
    await applyExpecting("success", declare(await newImage(sandbox)));

    const [good, broken] = [await newImage(sandbox), await crashingImage(sandbox)];
    const rollOut = async (kind: string, work: () => Promise<void>): Promise<Measure> => {
      const { answers } = await Probe.during(loadBalancer(members), PROBE_INTERVAL_MS, work);
      const versions = (await members.apps()).map(({ version }) => version);
      if (versions.join() !== Array(3).fill(good.version).join()) {
        throw new Error(
          `After the ${kind} rollout the group serves [${versions}], and not ${good.version} three times.`,
        );
      }
      return {
        name: `Failed requests of ${answers.length.toLocaleString("en-US")}: ${kind} group rollout`,
        unit: "",
        samples: [failedRequests(answers)],
        target: { of: "max", atMost: 0 },
      };
    };
    return [
      await rollOut("good", () => applyExpecting("success", declare(good))),
      await rollOut("broken", async () => {
        await applyExpecting("failure", declare(broken));
        await sleep(AFTERMATH_MS);
      }),
    ];
  });
}

/** Asks the members that the group calls healthy, in turn, and never tries again. */
function loadBalancer(members: GroupView): () => Promise<string> {
  let requests = 0;
  return async () => {
    const { serving } = members;
    if (serving.length === 0) throw new Error("No member is healthy.");
    return serving[requests++ % serving.length].read();
  };
}

function running({ reference }: Image): ContainerSpec {
  return { image: reference, healthCheck: HealthCheck.http(8080) };
}

/** Unlike the workspace's own `apply`, this leaves the rate limit of guest attributes in force. */
async function applyExpecting(outcome: "success" | "failure", workspace: Workspace): Promise<void> {
  const { status, output } = await workspace.terraform("apply", "-auto-approve", "-input=false");
  if ((status === 0) !== (outcome === "success")) {
    throw new Error(`${output}\nThe apply should have ended in ${outcome}.`);
  }
}
