// `restart`, `stop`, `start` and `run`: requests to the agent, on its control socket.
import { text } from "node:stream/consumers";
import { parseObject, textField } from "../../files/json";
import { mapConcurrently } from "../concurrency";
import { ExitCode } from "../exit-code";
import { ComputeApi, type Instance } from "../google/compute";
import { declaredServices, type DeclaredService } from "../status/declaration";
import { UPGRADE_FIRST } from "../status/report";
import { lastReport } from "../status/vm";
import {
  chosenContainer,
  commandFor,
  findFleet,
  noSuchVm,
  targetOf,
  type Target,
  type TargetOptions,
  type Vm,
} from "../target";
import { printable, printableJson, printableOutput, printLines, printNote } from "../terminal";
import { requireRunning, runOnVm, sshFailure, type SshOptions } from "./gcloud";

const MAX_TEXT = 4000;
const WHY_UNCHECKED = "konlet cannot tell whether a restarted container is healthy";

const VERBS = {
  restart: { doing: "restarting", done: "restarted" },
  stop: { doing: "stopping", done: "stopped" },
  start: { doing: "starting", done: "started" },
  run: { doing: "running", done: "succeeded" },
} as const;

export type Verb = keyof typeof VERBS;

export interface ControlOptions extends TargetOptions, SshOptions {
  readonly container?: string;
  readonly timeout?: number;
  readonly json?: boolean;
}

/** What `--json` prints for each VM. */
interface Result {
  readonly name: string;
  readonly zone: string;
  /** `unchecked` means that the container was restarted, and nothing on the VM can tell whether it is healthy. */
  readonly outcome: (typeof VERBS)[Verb]["done"] | "unchecked" | "failed" | "skipped";
  readonly message: string;
  readonly logs: string[];
}

interface Request {
  readonly verb: Verb;
  /** Empty for the main container of `container`, or of the only service. */
  readonly container: string;
}

interface Step {
  readonly vm: Vm;
  /** With no agent to run and check the restart, Docker is asked directly. */
  readonly isKonlet: boolean;
  readonly isHealthy: boolean;
}

/** One VM at a time, and none after a failure, so that a group keeps serving. */
export async function controlCommand(
  verb: Verb,
  name: string,
  service: string | undefined,
  options: ControlOptions,
): Promise<ExitCode> {
  const target = targetOf(name, options);
  const request = { verb, container: chosenContainer(service, options) };
  const results: Result[] = [];
  const hasFailed = (): boolean => results.some(({ outcome }) => outcome === "failed");

  for (const step of await plan(new ComputeApi(), target, request)) {
    const { name, zone } = step.vm;
    const skipped = { outcome: "skipped" as const, message: "Left alone after that failure.", logs: [] };
    const result = { name, zone, ...(hasFailed() ? skipped : await send(target, step, request, options)) };
    results.push(result);
    if (!options.json) {
      printLines(process.stdout, [`${name}: ${result.message}`, ...result.logs.map((line) => `  | ${line}`)]);
    }
  }

  if (options.json) process.stdout.write(`${printableJson({ instances: results })}\n`);
  else if (hasFailed()) printNote(`see more with: ${commandFor("logs", target)}`);
  return hasFailed() ? ExitCode.DIFFERS : ExitCode.OK;
}

/** Checks every VM before the first request. Unhealthy VMs go first, so that a failure spares the healthy ones. */
async function plan(api: ComputeApi, target: Target, request: Request): Promise<Step[]> {
  const { vms } = await findFleet(api, target);
  if (vms.length === 0) {
    const order = `\nnote: the VM comes before the service, as in: container-vm ${request.verb} VM ${target.name}`;
    throw new Error(noSuchVm(target).message + (request.container || target.isGroup ? "" : order));
  }
  if (request.verb === "stop" && vms.length > 1) {
    const problem = "a member with a stopped service is not ready for traffic, so this would take the whole group out";
    throw new Error(`${target.name}: ${problem}; choose one VM with --instance`);
  }
  const running = vms.filter(({ status }) => status === "RUNNING");
  if (running.length === 0) requireRunning(vms[0]);
  for (const vm of vms) if (!running.includes(vm)) printNote(`${vm.name} is ${vm.status}, and is left out`);

  const steps = await mapConcurrently(running, (vm) => stepFor(api, vm, request));
  const unchecked = steps.find(({ isKonlet }) => isKonlet);
  if (unchecked && steps.length > 1) {
    const advice = "so that the group keeps serving, restart one VM at a time with --instance";
    throw new Error(`${unchecked.vm.name}: ${WHY_UNCHECKED}; ${advice}`);
  }
  return steps.sort((one, other) => Number(one.isHealthy) - Number(other.isHealthy));
}

async function stepFor(api: ComputeApi, vm: Vm, request: Request): Promise<Step> {
  const instance = await api.get<Instance>(vm.link);
  requireName(request, vm, declaredServices(instance.metadata));
  const report = await lastReport(api, instance);
  if (!("inSync" in report) && !report.history && !report.hasNoAgent) throw new Error(`${vm.name}: ${UPGRADE_FIRST}`);
  const [isKonlet, { verb }] = [report.state === "konlet", request];
  if (isKonlet && verb !== "restart") throw new Error(`${vm.name}: konlet has no ${verb}; the agent runtime does`);
  return { vm, isHealthy: report.state === "running", isKonlet };
}

/** A bare `stop web` reads as if it stopped the VM, so only a restart has a default. */
function requireName({ verb, container }: Request, vm: Vm, declared: readonly DeclaredService[]): void {
  if (container || (verb === "restart" && (declared.length <= 1 || declared[0].isContainer))) return;
  const names = declared.map(({ name }) => name).join(", ");
  throw new Error(`say which service to ${verb}, after the VM's name; ${vm.name} has ${names || "none"}`);
}

async function send(
  target: Target,
  { vm, isKonlet }: Step,
  { verb, container }: Request,
  options: ControlOptions,
): Promise<Omit<Result, "name" | "zone">> {
  printNote(`${VERBS[verb].doing} ${container || "the main container"} on ${vm.name}`);
  const request = { verb, container, direct: isKonlet, timeout: options.timeout ?? null };
  const { child, status } = runOnVm(target, vm, { ...options, request, stdio: ["ignore", "pipe", "pipe"] });
  const [code, output, errorOutput] = await Promise.all([status, text(child.stdout!), text(child.stderr!)]);

  // A login script may have printed before it.
  const answer = parseObject(output.trimEnd().split("\n").at(-1) ?? "");
  if (code !== 0 || !answer) return { outcome: "failed", message: sshFailure(vm, code), logs: lastLines(errorOutput) };
  const message = printable((textField(answer, "message") ?? "").slice(0, MAX_TEXT));
  if (answer.done === true && isKonlet) {
    return { outcome: "unchecked", message: `${message} Check on it: ${WHY_UNCHECKED}.`, logs: [] };
  }
  return {
    outcome: answer.done === true ? VERBS[verb].done : "failed",
    message,
    logs: lastLines(textField(answer, "logs")),
  };
}

function lastLines(output = ""): string[] {
  return printableOutput(output.slice(-MAX_TEXT)).split("\n").filter(Boolean);
}
