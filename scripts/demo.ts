// npm run demo: five real `cdktf deploy`s against the sandbox, and what the VM serves after each.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { helloApp, Sandbox } from "../test/sandbox";
import { cdktf, highlights } from "./demo/cdktf";
import { type Step, steps } from "./demo/steps";
import { isIsolated, isolationNeeds, rerunIsolated } from "./isolation";
import { runMain } from "./process";
import { canFetchCondaTools, fetchTools, sandboxTools } from "./tools";
import { isLinuxRoot } from "./tools/catalog";

interface Served {
  readonly version: string;
  readonly greeting: string;
  readonly container: string;
  readonly vm: string;
}

const INTERRUPTED = 130;
const WIDTH = 105;
const interrupt = new AbortController();

runMain(async () => {
  // The VMs' operating system is the largest download, and of no use without root.
  if (canFetchCondaTools) await fetchTools(sandboxTools.filter((tool) => isLinuxRoot || tool !== "guest"));
  const status = await rerunIsolated();
  if (status !== undefined) return status;

  // Ctrl-C reaches cdktf by itself. The sandbox has to outlive it, or Terraform would keep retrying.
  process.on("SIGINT", () => interrupt.abort());
  try {
    await (canFetchCondaTools ? deployAll(isIsolated()) : synthesizeOnly());
    return 0;
  } catch (error) {
    if (interrupt.signal.aborted) return INTERRUPTED;
    throw error;
  }
});

async function deployAll(machines: boolean): Promise<void> {
  console.log("Each step runs `cdktf deploy` on scripts/demo/app.ts, against a local stand-in for Google's API.");
  console.log(
    machines
      ? "Terraform, the agent and Docker are real. The VM is a set of Linux namespaces."
      : "No VM can run here, so the steps show only what Terraform changes.",
  );
  const sandbox = await Sandbox.start({ machines, googleProvider: 6 });
  try {
    const crash = { APP_EXIT: "1", APP_LOG: "panic: cannot open /etc/app/config.yaml" };
    await sandbox.registry.push(`${helloApp}:3.0-broken`, { version: "3.0-broken", env: crash });
    let served: Served | undefined;
    for (const [index, step] of steps.filter(({ outcome }) => machines || outcome !== "fails").entries()) {
      console.log(`\n${index + 1}. ${step.title}`);
      await deploy(sandbox, step, machines);
      if (machines) served = await showServed(sandbox, step, served);
      else show("metadata", `revision ${sandbox.google.metadata("web")["container-vm-revision"].slice(0, 12)}`);
    }
  } finally {
    await sandbox.stop();
  }
  if (!machines) {
    console.log("\nLeft out: the running container, the wait for it, and a broken image that is rolled back.");
    console.log(`They need ${isolationNeeds}.`);
  }
  console.log("\nNothing is left running. To try changes of your own: npm run sandbox -- bash");
}

async function deploy(sandbox: Sandbox, step: Step, waits: boolean): Promise<void> {
  interrupt.signal.throwIfAborted();
  show("declared", `hello-app:${step.tag}, GREETING=${step.greeting}`);
  const began = Date.now();
  const env = { ...sandbox.env, ...appInput(step), DEMO_WAIT: String(waits) };
  const { status, output } = await cdktf(sandbox.directory, ["deploy", "--auto-approve"], env);
  interrupt.signal.throwIfAborted();
  const outcome = status !== 0 ? "fails" : output.includes("No changes.") ? "changes nothing" : "deploys";
  if (outcome !== step.outcome) throw new Error(`${output}\nExpected a run that ${step.outcome}, but it ${outcome}.`);
  const verdict = `${status === 0 ? "Succeeded" : "Failed"} after ${Math.round((Date.now() - began) / 1000)} s.`;
  show("deploy", ...highlights(output), verdict);
}

/** Asks the container itself, and fails unless it answers as the step promises. */
async function showServed(sandbox: Sandbox, step: Step, before?: Served): Promise<Served> {
  const { version, env, containerId } = await sandbox.vm("web").app();
  const vm: string = sandbox.google.instance("web")?.id;
  const served = { version, greeting: env.GREETING, container: containerId, vm };
  const age = containerId === before?.container ? "the same" : "a new";
  const where = `${age} container (${containerId.slice(0, 12)}) on ${vm === before?.vm ? "the same" : "a new"} VM`;
  show("serving", `version ${version}, GREETING=${env.GREETING}, from ${where}`);

  const deployed = { version: step.tag, greeting: step.greeting, container: containerId, vm: before?.vm ?? vm };
  const promised = step.outcome === "deploys" ? deployed : before;
  if (!isDeepStrictEqual(served, promised)) throw new Error(`The VM should serve ${JSON.stringify(promised)}.`);
  return served;
}

async function synthesizeOnly(): Promise<void> {
  const directory = mkdtempSync(join(tmpdir(), "demo-"));
  try {
    const { status, output } = await cdktf(directory, ["synth"], { ...process.env, ...appInput(steps[0]) });
    if (status !== 0) throw new Error(output);
    const { resource } = JSON.parse(readFileSync(join(directory, "cdktf.out/stacks/demo/cdk.tf.json"), "utf8"));
    console.log(`\`cdktf synth\` turned scripts/demo/app.ts into: ${Object.keys(resource).join(", ")}.`);
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
  console.log(`Left out: every deploy. Terraform needs Linux or macOS here, and VMs need ${isolationNeeds}.`);
}

function appInput({ tag, greeting }: Step): NodeJS.ProcessEnv {
  return { DEMO_IMAGE: `${helloApp}:${tag}`, DEMO_GREETING: greeting };
}

function show(label: string, ...lines: string[]): void {
  const wrapped = lines.flatMap((line) => line.match(new RegExp(`.{1,${WIDTH}}(?: |$)|\\S+`, "g")) ?? []);
  wrapped.forEach((line, index) => console.log(`   ${(index === 0 ? label : "").padEnd(10)}${line.trimEnd()}`));
}
