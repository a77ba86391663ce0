// Follows docs/migrating-from-konlet.md: the configuration, the diffs and the command are read from the page.
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Sandbox, until, type Vm } from "../sandbox";
import { Workspace } from "../support/workspace";

const ROOT = join(__dirname, "..", "..");
const [INTRODUCTION, ...STEPS] = readFileSync(join(ROOT, "docs", "migrating-from-konlet.md"), "utf8").split(/^## /m);
const HOST_PATH = "/mnt/disks/gce-containers-mounts/gce-persistent-disks/data";

/** Stands in for Google's module, as far as the page's configuration uses it. */
const GOOGLES_MODULE = `
  variable "container" {}
  variable "volumes" {}
  variable "restart_policy" {}
  data "google_compute_image" "coreos" {
    project = "cos-cloud"
    family  = "cos-stable"
  }
  output "source_image" { value = data.google_compute_image.coreos.self_link }
  output "vm_container_label" { value = data.google_compute_image.coreos.name }
  output "metadata_value" {
    value = yamlencode({ spec = { containers = [var.container], volumes = var.volumes, restartPolicy = var.restart_policy } })
  }`;

let sandbox: Sandbox, workspace: Workspace, vm: Vm;
let configuration = blocks(INTRODUCTION, "hcl")[0];
let original: ReturnType<typeof identity>;

function blocks(markdown: string, language: string) {
  return [...markdown.matchAll(new RegExp(`^\`\`\`${language}.*\n([^]*?)^\`\`\``, "gm"))].map(([, body]) => body);
}

function edit(before: string, after: string) {
  expect(configuration).toContain(before);
  configuration = before ? configuration.replace(before, () => after) : configuration + after;
  workspace.useHcl(configuration.replace(/"terraform-google-modules\/.*\n.*version.*/, '"./googles-module"'));
}

function follow(step: number) {
  for (const diff of blocks(STEPS[step - 1], "diff")) {
    const without = (sign: string) => diff.replace(new RegExp(`^[${sign}].*\n`, "gm"), "").replace(/^./gm, "");
    edit(without("+"), without("-"));
  }
}

function identity() {
  const { id, networkInterfaces } = sandbox.google.instance("web")!;
  return { id, internalIp: networkInterfaces[0].networkIP, externalIp: networkInterfaces[0].accessConfigs[0].natIP };
}

beforeAll(async () => {
  sandbox = await Sandbox.start();
  workspace = new Workspace(sandbox);
  vm = sandbox.vm("web");
  symlinkSync(ROOT, join(workspace.directory, "cdktf-container-vm"));
  mkdirSync(join(workspace.directory, "googles-module"));
  writeFileSync(join(workspace.directory, "googles-module", "main.tf"), GOOGLES_MODULE);
  edit('value = "hello" }', 'value = "hello" }, { name = "APP_EVENTS", value = "/data/events" }');
  await workspace.apply();
  await vm.untilServing("1.0");
  original = identity();
});
afterAll(() => sandbox.stop());

test("changing the source gives an empty plan", async () => {
  follow(1);
  follow(2);
  expect((await workspace.tryPlan()).output).toContain("No changes.");
});

test("adding the trigger leaves the container alone, and a new COS release leaves the VM", async () => {
  const { containerId } = await vm.app();
  const release = sandbox.google.releaseImage("cos-stable");
  follow(3);
  expect((await workspace.apply()).output).toContain("already runs this declaration");
  expect(sandbox.google.instance("web")!.labels["container-vm"]).toBe(release);
  expect(identity()).toEqual(original);
  expect(await vm.app()).toMatchObject({ containerId });
});

test("with the trigger, a change redeploys", async () => {
  edit("hello-app:1.0", "hello-app:2.0");
  await workspace.apply();
  expect(await vm.read("/files/data/events")).toBe("start 1.0\nSIGTERM 1.0\nstart 2.0\n");
});

test("moving to the agent asks for one reboot, while konlet's container serves on", async () => {
  const { containerId } = await vm.app();
  sandbox.google.backdateStart("web", 86_400);
  follow(4);
  const { status, output } = await workspace.tryApply();
  expect(status).toBe(1);
  expect(output).toContain(/```text\n *(.*)/.exec(STEPS[3])![1]);
  expect(await vm.app()).toMatchObject({ containerId });
});

test("after the reboot the agent runs the same container on the same VM, IPs and disk", async () => {
  const before = await vm.app();
  const events = await vm.read("/files/data/events");
  await vm.reboot();
  await until("the agent's first report", () => sandbox.google.guestAttributes("web")["container-vm/status"]);
  await workspace.apply();

  const after = await vm.app();
  expect(after).toEqual({ ...before, containerId: after.containerId });
  expect(identity()).toEqual(original);
  expect(await vm.containers({ all: true })).toMatchObject([
    { id: after.containerId, name: expect.stringMatching(/^container-vm-/) },
  ]);
  // Every container that started on the disk was asked to stop, but for the one that runs.
  expect(await vm.sh(`cat ${HOST_PATH}/events`)).toMatch(new RegExp(`^${events}(SIGTERM 2.0\nstart 2.0\n?)+$`));
});

test("the imported container gives an empty plan", async () => {
  const cli = `"${join(ROOT, "node_modules", ".bin", "tsx")}" "${join(ROOT, "src", "cli", "main.ts")}"`;
  const command = blocks(STEPS[4], "sh")[0].replace("npx container-vm", cli);
  const cwd = workspace.directory;
  expect(await sandbox.run("sh", ["-c", command], { cwd })).toMatchObject({ status: 0 });
  edit("", readFileSync(join(cwd, "container.tf"), "utf8"));
  follow(5);
  expect((await workspace.tryPlan()).output).toContain("No changes.");
});
