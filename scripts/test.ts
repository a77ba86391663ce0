// npm test [-- [unit|terraform|e2e|extended]… [JEST ARGUMENTS]]: runs the tiers named, or all but the last.
import { availableParallelism } from "node:os";
import { delimiter, join } from "node:path";
import { isolationNeeds, runIsolated } from "./isolation";
import { output, run, runAttached, runMain } from "./process";
import { canFetchCondaTools, canFetchGuest, fetchTools, sandboxTools } from "./tools";
import { condaPackages, isLinuxRoot, repositoryRoot, Tool, toolProgram } from "./tools/catalog";

type Python = "python" | "oldestPython";

interface Tier {
  readonly tools: Tool[];
  readonly python?: Python;
  readonly workers: number;
  /** What this machine lacks to run it. */
  readonly lacks: string | false;
}

interface Outcome {
  readonly name: string;
  readonly status: number;
  /** What it printed, if that has not been shown yet. */
  readonly output?: string;
}

const cores = availableParallelism();
// A test with VMs spends most of its time waiting, above all for Google's ten queries a minute. With more workers than
// this, the cores are no busier and each VM is slower.
const whileWaiting = Math.min(3 * cores, 16);
const terraformTools: Tool[] = [...sandboxTools, "oldestTerraform", "tofu", "tflint", "google7", "python", "gcloud"];
const tiers: Record<string, Tier> = {
  unit: { tools: [], python: "python", workers: cores, lacks: false },
  terraform: {
    tools: [...terraformTools, "oldestPython", "compose"],
    python: "oldestPython",
    workers: cores,
    lacks: !canFetchCondaTools && "Linux or macOS",
  },
  e2e: {
    tools: [...terraformTools, "compose", "software", "traefik"],
    workers: whileWaiting,
    lacks: !(isLinuxRoot && canFetchGuest) && isolationNeeds,
  },
  extended: {
    tools: [...terraformTools, "oldestPython", "compose", "software", "traefik", "grpc"],
    // The fault run and the acceptance run each have several VMs.
    workers: 2 * cores,
    lacks: !(isLinuxRoot && canFetchGuest) && isolationNeeds,
  },
};
const defaultTiers = ["unit", "terraform", "e2e"];
const pythonSuites = [
  { name: "agent", sources: ["src/agent"], tests: "test/agent" },
  { name: "konlet restart", sources: ["src/konlet/runtime", "src/agent"], tests: "test/redeploy/konlet" },
];
const jest = [process.execPath, require.resolve("jest/bin/jest")] as const;
const interrupted = 130;
// The isolation's temporary folder does not last, and what is kept here should.
const cache = join(repositoryRoot, "node_modules/.cache");

runMain(async () => {
  const args = process.argv.slice(2);
  const named: string[] = [];
  while (Object.hasOwn(tiers, args[0])) named.push(...args.splice(0, 1));
  const wanted = named.length > 0 ? named : await tiersWithTests(args);
  if (wanted.length === 0) {
    throw new Error(`No test matches ${args.join(" ")}; for one of the extended tier, name that tier`);
  }

  const possible = wanted.filter((name) => !tiers[name].lacks);
  const failed: string[] = [];
  for await (const { name, status, output } of runAll(possible, args)) {
    if (status >= interrupted) return status;
    if (output !== undefined) console.error(`\n== ${name} tests\n${output.trimEnd()}`);
    if (status !== 0) failed.push(name);
  }

  const gaps = gapsIn(wanted);
  for (const gap of gaps) console.error(`Left out: ${gap}.`);
  if (failed.length > 0) console.error(`Failed: ${failed.join(", ")} tests.`);
  const ranTooLittle = gaps.length > 0 && (Boolean(process.env.CI) || possible.length === 0);
  return failed.length > 0 || ranTooLittle ? 1 : 0;
});

async function* runAll(names: string[], args: string[]): AsyncGenerator<Outcome> {
  const isolated = names.filter((name) => name !== "unit");
  const pythons = args.length === 0 && canFetchCondaTools ? names.flatMap((name) => tiers[name].python ?? []) : [];

  // Downloads and the Python tests go on beside the unit tier, where no VM has to wait for a core.
  await fetchTools(pythons);
  const fetched = fetchTools(isolated.flatMap((name) => tiers[name].tools));
  const unit = names.includes("unit") ? [runTiers(["unit"], args)] : [];
  const first = [...unit, ...pythons.flatMap(startPythonTests)];
  await Promise.allSettled([fetched, ...first]);
  yield* first;

  await fetched;
  // The isolated tiers share one run, so that no core idles while the last file of the first one ends.
  if (isolated.length > 0) yield runTiers(isolated, args);
}

async function tiersWithTests(args: string[]): Promise<string[]> {
  const found = [];
  for (const name of defaultTiers) {
    const list = (): Promise<string> => output(jest[0], [jest[1], "--selectProjects", name, "--listTests", ...args]);
    if (args.length === 0 || (await list()).includes(".test.ts")) found.push(name);
  }
  return found;
}

async function runTiers(names: string[], args: string[]): Promise<Outcome> {
  const name = names.join(" and ");
  console.error(`\n== ${name} tests`);
  const workers = Math.max(...names.map((name) => tiers[name].workers));
  const choosesWorkers = args.some((arg) => /^(-i|-w|--runInBand|--maxWorkers)/.test(arg));
  const options = ["--selectProjects", ...names, ...(choosesWorkers ? [] : [`--maxWorkers=${workers}`])];
  const command = [jest[1], ...options, `--cacheDirectory=${join(cache, "jest")}`, ...args];
  return { name, status: await (names.includes("unit") ? runAttached : runIsolated)(jest[0], command) };
}

function startPythonTests(python: Python): Promise<Outcome>[] {
  const [version] = condaPackages[python];
  return pythonSuites.map(async ({ name, sources, tests }) => {
    const { status, output } = await run(
      toolProgram(python, "python3"),
      ["-B", "-m", "unittest", "discover", "-s", tests],
      {
        env: { ...process.env, PYTHONPATH: sources.map((source) => join(repositoryRoot, source)).join(delimiter) },
      },
    );
    return { name: `${name} (${version})`, status, output };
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
