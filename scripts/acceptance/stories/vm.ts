// One VM: deploy, deploy the same, change, break, retry, revert.
import { basename } from "node:path/posix";
import { isDeepStrictEqual } from "node:util";
import { ApiError } from "../../../src/cli/google/api";
import { metadataValue } from "../../../src/cli/google/compute";
import { parseObject } from "../../../src/files/json";
import type { App } from "../app";
import type { Sights, VmStep } from "../evidence";
import type { Vm } from "../project";
import type { Applied } from "../terraform";
import { searchVmLogs } from "./logs";
import { appOn, meanwhile, pageOf, poll, type Stage } from "./stage";

/** The wait has just spent the VM's ten queries a minute, and after a red apply the VM may still be booting. */
const FOR_FACTS = { seconds: 120, everySeconds: 10 };

interface Attribute {
  readonly namespace: string;
  readonly key: string;
  readonly value: string;
}

export async function tellVmStory(stage: Stage): Promise<void> {
  const { evidence, project } = stage;
  const path = project.vmPath("vm");
  const first = await evidence.gather("vmDeploy", async () => {
    const apply = await deploy(stage, "deploy", "one");
    return { apply, page: apply.isGreen ? await pageOf(await appOn(stage, path)) : undefined };
  });
  if (first?.page) await redeploy(stage, path);
  const vm = first && (await project.find<Vm>(path));
  if (!vm) return;
  await evidence.gather("machine", () => describeMachine(stage, vm));
  await evidence.gather("facts", async () => {
    const attributes = await readAttributes(stage, path);
    const status = attributes.find(({ namespace, key }) => namespace === "container-vm" && key === "status");
    evidence.seen.agentStatus = status && parseObject(status.value);
    const lines = attributes.find(isFacts)!.value.matchAll(/^(\w+)=(.*)$/gm);
    return Object.fromEntries(Array.from(lines, ([, name, value]) => [name, value.trim()]));
  });
}

async function redeploy(stage: Stage, path: string): Promise<void> {
  const { evidence, project } = stage;
  const app = await appOn(stage, path);
  const step = (title: string, release: string) => () => whileAsking(app, deploy(stage, title, release));

  await evidence.gather("vmRepeat", step("change nothing", "one"));
  const changed = await evidence.gather("vmChange", step("change", "two"));
  if (!changed?.apply.isGreen) return;
  const vm = await project.get<Vm>(path);
  await evidence.gather("operations", () => listOperations(stage, vm.id));
  await evidence.gather("vmBreak", step("break, which has to fail", "broken"));
  await evidence.gather("vmRetry", async () => {
    const entries = async () => new Set((await project.get<Vm>(path)).metadata?.items);
    const before = await entries();
    const retry = await step("retry, which has to fail", "broken")();
    return { ...retry, isMetadataSame: isDeepStrictEqual(before, await entries()) };
  });
  await evidence.gather("vmRevert", step("revert", "two"));
  const revision = metadataValue(vm.metadata, "container-vm-revision") ?? "";
  await searchVmLogs(stage, { id: vm.id, revision, app });
}

function deploy(stage: Stage, title: string, release: string): Promise<Applied> {
  const { machineType, bootImage, gpu, localSsd } = stage.settings;
  const machine = { type: machineType, boot_image: bootImage, gpu, local_ssds: Number(localSsd) };
  return stage.apply("vm", title, { release, machine });
}

async function whileAsking(app: App, applying: Promise<Applied>): Promise<VmStep> {
  const requests = { sent: 0, failed: 0 };
  const apply = await meanwhile(applying, async () => {
    requests.sent++;
    if (!(await app.page())) requests.failed++;
    return true;
  });
  return { apply, requests, page: await pageOf(app) };
}

async function listOperations({ project }: Stage, vmId: string): Promise<Sights["operations"]> {
  try {
    return { vmId, found: await project.operationsOf(vmId) };
  } catch (error) {
    if (error instanceof ApiError && error.status === 400) return { status: error.status, text: error.message };
    throw error;
  }
}

async function describeMachine({ project }: Stage, vm: Vm): Promise<Sights["machine"]> {
  const { sourceImage } = await project.get<{ sourceImage: string }>(vm.disks[0].source);
  return { type: basename(vm.machineType), cpuPlatform: vm.cpuPlatform, image: await project.get(sourceImage) };
}

/** All of them, once the startup script's is among them. */
async function readAttributes(stage: Stage, path: string): Promise<Attribute[]> {
  let refusal = "";
  const attributes = await poll(stage, FOR_FACTS, async () => {
    const { status, text } = await stage.project.guestAttributes(path);
    refusal = status === 200 ? "" : `: ${text}`;
    const items: Attribute[] = (status === 200 && JSON.parse(text).queryValue?.items) || [];
    return items.some(isFacts) && items;
  });
  if (!attributes) throw new Error(`the VM's startup script has reported nothing${refusal}`);
  return attributes;
}

function isFacts({ namespace, key }: Attribute): boolean {
  return namespace === "acceptance" && key === "facts";
}
