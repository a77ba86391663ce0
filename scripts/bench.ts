// npm run bench: measures us and the alternatives in turn. docs/development/performance.md has the method.
import { Command, InvalidArgumentError, Option } from "commander";
import { agent } from "./bench/agent";
import { modules } from "./bench/modules";
import { overlap } from "./bench/overlap";
import { redeploy } from "./bench/redeploy";
import { judge, markdown, type Result } from "./bench/report";
import type { Section, Sizes } from "./bench/section";
import { services } from "./bench/services";
import { describeSetting } from "./bench/setting";
import { stack } from "./bench/stack";
import { osUpdate } from "./bench/stack/os-update";
import { canIsolate, isIsolated, isolationNeeds, rerunIsolated } from "./isolation";
import { runMain } from "./process";
import { fetchTools, sandboxTools } from "./tools";
import { isLinuxRoot } from "./tools/catalog";

interface Options extends Sizes {
  readonly only?: string[];
  readonly json?: boolean;
}

const onVms: Record<string, Section> = { redeploy, overlap, stack, os: osUpdate, services, agent };
const sections: Record<string, Section> = { ...onVms, modules };

const options = new Command("npm run bench --")
  .addOption(new Option("--only <section...>", "run only these").choices(Object.keys(sections)))
  .option("--json", "print JSON, with every sample, in place of Markdown")
  .option("--runs <count>", "redeploys of each contender", positive, 9)
  .option("--overlap-deploys <count>", "overlapped deploys in a series; every fourth is broken", positive, 20)
  .option("--stack-runs <count>", "releases of the stack, and of slow services, by each contender", positive, 3)
  .option("--idle-seconds <seconds>", "how long the idle agent is watched", positive, 120)
  .option("--module-calls <count>", "calls of the container-vm module in the larger plans", positive, 200)
  .addHelpText("after", "\nSet SANDBOX_KONLET to the path of a real konlet binary to add it as a baseline.")
  .parse()
  .opts<Options>();

runMain(async () => {
  const wanted = options.only ?? Object.keys(sections);
  await fetchTools(sandboxTools.filter((tool) => isLinuxRoot || tool !== "guest"));
  if (wanted.includes("overlap") && canIsolate()) await fetchTools(["software", "traefik"]);
  if (wanted.includes("stack") && canIsolate()) await fetchTools(["software", "compose"]);
  if (wanted.includes("os") && canIsolate()) await fetchTools(["software"]);
  const status = await rerunIsolated();
  if (status !== undefined) return status;

  const impossible = wanted.filter((name) => name in onVms && !isIsolated());
  if (impossible.length > 0) {
    throw new Error(`${impossible.join(", ")}: VMs need ${isolationNeeds}. For the rest, use --only modules.`);
  }
  const setting = await describeSetting();

  const results: Result[] = [];
  const unfinished: string[] = [];
  for (const name of wanted) {
    const began = Date.now();
    process.stderr.write(`Measuring ${name}... `);
    try {
      results.push(...(await sections[name](options)).map(judge));
      console.error(`${Math.round((Date.now() - began) / 1000)} s`);
    } catch (error) {
      // The other sections' minutes are not lost.
      console.error(error);
      unfinished.push(name);
    }
  }
  if (unfinished.length > 0) setting["Sections that failed to run"] = unfinished.join(", ");
  const report = options.json ? JSON.stringify({ setting, results }, null, 2) : markdown(results, setting);
  await new Promise((resolve) => process.stdout.write(`${report}\n`, resolve));
  return unfinished.length > 0 ? 1 : 0;
});

function positive(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Use a whole number of 1 or more.");
  return Number(text);
}
