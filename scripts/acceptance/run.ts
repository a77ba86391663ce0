// A run from the first apply to the report.
import { createHash } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findCredentials } from "../../src/cli/google/api";
import { LoggingApi } from "../../src/cli/google/logging";
import { printLines } from "../../src/cli/terminal";
import { repositoryRoot } from "../tools/catalog";
import { judgeAll } from "./checks";
import { describeApply, inSeconds } from "./checks/check";
import { cleanUp, leftoversIn, removalAdvice } from "./clean-up";
import { Evidence } from "./evidence";
import { Interruption } from "./interruption";
import { preflight } from "./preflight";
import { Project } from "./project";
import { redactor } from "./redaction";
import { allHeld, EXIT, formatReport } from "./report";
import { APP_PORT, DRAIN_SECONDS, HEALTH_PORT, IMAGE, PROXY_PORT, type Settings } from "./settings";
import { tellStories } from "./stories";
import type { Part, Stage } from "./stories/stage";
import { Configuration } from "./terraform";

type Parts = Record<Part, Configuration>;

/** Gives the exit status. Only the report goes to standard output. */
export async function runAcceptance(settings: Settings, endpoint: string): Promise<number> {
  const credentials = findCredentials();
  const project = new Project(settings, credentials);
  const logging = new LoggingApi(settings.project, credentials);
  const versions = await preflight(project);

  const began = project.now;
  const interruption = new Interruption(say).listen();
  const { signal } = interruption;
  const evidence = new Evidence(signal, givens(settings));
  // Not a temporary folder: the state has to outlive a crash of this machine.
  const folder = join(repositoryRoot, ".acceptance", settings.name);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  say(`The state and Terraform's logs are in ${folder}`);
  const [base, vm, stack, group, single] = ["base", "vm", "stack", "group", "single"].map(
    (name) => new Configuration(name, folder, interruption, (line) => say(`${name}:   ${line}`)),
  );

  const apply = applier(settings, { base, vm, stack, group, single });
  await tellStories({ settings, evidence, project, logging, signal, began, say, apply });
  versions["Google provider"] = base.providerVersion() ?? "none";

  const remains = await cleanUp({ base, others: [vm, stack, group, single], project, interruption, say });
  const leftovers = leftoversIn(remains);
  if (remains.doubt) say(`Could not check that nothing named ${settings.name}… is left: ${remains.doubt}`);
  if (remains.doubt && leftovers.length === 0) evidence.miss("leftovers", remains.doubt);
  else evidence.seen.leftovers = leftovers;

  const results = judgeAll(evidence);
  const circumstances = { ...describeRun(settings, evidence, began), ...versions };
  const report = formatReport({ endpoint, circumstances }, results, redactor(settings, process.env));
  await new Promise((resolve) => process.stdout.write(`\n${report}\n`, resolve));

  if (leftovers.length === 0 && (allHeld(results) || signal.aborted)) rmSync(folder, { recursive: true });
  else keepRecords(folder, report, remains.inState.length > 0);
  printLines(process.stderr, removalAdvice(remains, folder));

  if (leftovers.length > 0) return EXIT.leftovers;
  if (signal.aborted) return EXIT.interrupted;
  return allHeld(results) ? EXIT.held : EXIT.notAllHeld;
}

function say(text: string): void {
  printLines(process.stderr, [`${new Date().toTimeString().slice(0, 8)} ${text}`]);
}

function givens({ secret, localSsd, gpu }: Settings): Evidence["seen"] {
  return {
    secretHash: createHash("sha256").update(secret).digest("hex"),
    hardware: [...(localSsd ? ["local-ssd"] : []), ...(gpu ? ["gpu"] : [])],
  };
}

function applier({ name, project, zone, key }: Settings, parts: Parts): Stage["apply"] {
  const app = {
    image: IMAGE,
    app_port: APP_PORT,
    proxy_port: PROXY_PORT,
    health_port: HEALTH_PORT,
    drain_seconds: DRAIN_SECONDS,
  };
  const run = { name, project, zone, key, ...app };
  return async (part, title, variables) => {
    say(`${part}: ${title}`);
    const applied = await parts[part].apply({ run, base: parts.base.outputs.base?.value, ...variables });
    say(`${part}: ${describeApply(applied)}`);
    return applied;
  };
}

function describeRun({ zone, machineType }: Settings, { seen: { facts } }: Evidence, began: number) {
  return {
    Began: new Date(began).toISOString(),
    Took: inSeconds(process.uptime()),
    Zone: zone,
    VM: [machineType ?? "e2-small", facts?.architecture, facts?.system].filter(Boolean).join(", "),
  };
}

/** A state holds the run's secret, so it stays only while it is needed. */
function keepRecords(folder: string, report: string, needsState: boolean): void {
  if (!needsState) rmSync(join(folder, "terraform"), { recursive: true, force: true });
  writeFileSync(join(folder, "report.md"), report);
  say(`The report and Terraform's logs are kept in ${folder}. Unlike the report, the logs name the project.`);
}
