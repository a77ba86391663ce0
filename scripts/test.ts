// npm test [-- [unit|terraform|e2e]… [JEST ARGUMENTS]]: runs the tiers named, or all of them.
import { availableParallelism } from "node:os";
import { delimiter, join } from "node:path";
import { isolationNeeds, runIsolated } from "./isolation";
import { output, runAttached, runMain } from "./process";
import { canFetchCondaTools, canFetchGuest, fetchTools, sandboxTools } from "./tools";
import { isLinuxRoot, repositoryRoot, Tool, toolProgram } from "./tools/catalog";

interface Tier {
  readonly tools: Tool[];
  readonly workers: number;
  /** What this machine lacks to run it. */
  readonly lacks: string | false;
}

const cores = availableParallelism();
// Tests that run Terraform spend much of their time waiting.
const whileWaiting = Math.min(2 * cores, 8);
const terraformTools: Tool[] = [...sandboxTools, "oldestTerraform", "tofu", "tflint", "google7", "python", "gcloud"];
const tiers: Record<string, Tier> = {
  unit: { tools: [], workers: cores, lacks: false },
  terraform: { tools: terraformTools, workers: whileWaiting, lacks: !canFetchCondaTools && "Linux or macOS" },
  e2e: {
    tools: [...terraformTools, "software", "traefik"],
    workers: whileWaiting,
    lacks: !(isLinuxRoot && canFetchGuest) && isolationNeeds,
  },
};
const pythonSuites = [
  { name: "agent", sources: ["src/agent"], tests: "test/agent" },
  { name: "konlet restart", sources: ["src/redeploy/scripts", "src/agent"], tests: "test/redeploy/scripts" },
];
const jest = [process.execPath, require.resolve("jest/bin/jest")] as const;
const interrupted = 130;

runMain(async () => {
  const args = process.argv.slice(2);
  const named: string[] = [];
  while (Object.hasOwn(tiers, args[0])) named.push(...args.splice(0, 1));
  const wanted = named.length > 0 ? named : await tiersWithTests(args);
  if (wanted.length === 0) throw new Error(`No test matches ${args.join(" ")}`);

  const possible = wanted.filter((name) => !tiers[name].lacks);
  // The isolated tiers share one run, so that no core idles while the last file of the first one ends.
  const runs = [possible.filter((name) => name === "unit"), possible.filter((name) => name !== "unit")];
  const steps = runs
    .filter((names) => names.length > 0)
    .map((names) => ({ name: names.join(" and "), run: () => runTiers(names, args) }));
  if (wanted.includes("unit") && args.length === 0 && canFetchCondaTools) {
    steps.unshift(...pythonSuites.map((suite) => ({ name: suite.name, run: () => runPythonTests(suite) })));
  }

  const failed: string[] = [];
  for (const { name, run } of steps) {
    console.error(`\n== ${name} tests`);
    const status = await run();
    if (status >= interrupted) return status;
    if (status !== 0) failed.push(name);
  }

  const gaps = gapsIn(wanted);
  for (const gap of gaps) console.error(`Left out: ${gap}.`);
  if (failed.length > 0) console.error(`Failed: ${failed.join(", ")} tests.`);
  const ranTooLittle = gaps.length > 0 && (Boolean(process.env.CI) || steps.length === 0);
  return failed.length > 0 || ranTooLittle ? 1 : 0;
});

async function tiersWithTests(args: string[]): Promise<string[]> {
  const found = [];
  for (const name of Object.keys(tiers)) {
    const list = (): Promise<string> => output(jest[0], [jest[1], "--selectProjects", name, "--listTests", ...args]);
    if (args.length === 0 || (await list()).includes(".test.ts")) found.push(name);
  }
  return found;
}

async function runTiers(names: string[], args: string[]): Promise<number> {
  const workers = Math.max(...names.map((name) => tiers[name].workers));
  await fetchTools(names.flatMap((name) => tiers[name].tools));
  const choosesWorkers = args.some((arg) => /^(-i|-w|--runInBand|--maxWorkers)/.test(arg));
  const options = ["--selectProjects", ...names, ...(choosesWorkers ? [] : [`--maxWorkers=${workers}`])];
  // The isolation's temporary folder does not last, and jest's cache should.
  const cache = `--cacheDirectory=${join(repositoryRoot, "node_modules/.cache/jest")}`;
  return (names.includes("unit") ? runAttached : runIsolated)(jest[0], [jest[1], ...options, cache, ...args]);
}

async function runPythonTests({ sources, tests }: (typeof pythonSuites)[number]): Promise<number> {
  await fetchTools(["python"]);
  return runAttached(toolProgram("python", "python3"), ["-B", "-m", "unittest", "discover", "-s", tests], {
    env: { ...process.env, PYTHONPATH: sources.map((source) => join(repositoryRoot, source)).join(delimiter) },
  });
}

function gapsIn(wanted: string[]): string[] {
  const gaps = wanted.flatMap((name) =>
    tiers[name].lacks ? `the ${name} tests, which need ${tiers[name].lacks}` : [],
  );
  if (wanted.includes("unit") && !canFetchCondaTools) gaps.push("the Python tests, which need Linux or macOS");
  if (wanted.includes("terraform") && !canFetchGuest) {
    gaps.push("the checks with cloud-init, systemd and the real registry, which need a Linux with apt");
  }
  return gaps;
}
