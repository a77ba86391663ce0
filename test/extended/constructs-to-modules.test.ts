// The steps of docs/cdktf.md, "Moving from constructs to modules".
import { CONTAINER_VM_FIELDS } from "../../src/constructs/vm/vm-options";
import { CONTAINER_GROUP_FIELDS } from "../../src/constructs/group/group-options";
import { ContainerGroup, ContainerVm, DataDisk, HealthCheck, Volume } from "../../src";
import { helloApp, Sandbox } from "../sandbox";
import { Workspace } from "../support/workspace";

let sandbox: Sandbox;
beforeAll(async () => void (sandbox = await Sandbox.start({ timeScale: 0.3 })));
afterAll(() => sandbox.stop());

const container = { image: `${helloApp}:1.0`, env: { TEXT: "${as typed}" }, healthCheck: HealthCheck.http(8080) };
const place = { zone: "us-central1-a", externalIp: true };
const group = { ...place, name: "api", container };
const vm = {
  ...place,
  name: "web",
  disks: { data: DataDisk.create({ sizeGb: 1 }) },
  container: { ...container, volumes: [Volume.disk("data", { mountPath: "/data" })] },
};

const NEW_ADDRESSES: [RegExp, string][] = [
  [/^google_compute_instance\.web$/, "module.web.google_compute_instance.this"],
  [/^google_compute_disk\.web_data_\w+/, "module.web.google_compute_disk.data"],
  [/^null_resource\.web_\w+/, "module.web.null_resource.redeploy[0]"],
  [/^google_compute_instance_template\.api_\w+/, "module.api.google_compute_instance_template.template"],
  [/^google_compute_instance_group_manager\.api_\w+/, "module.api.google_compute_instance_group_manager.zonal[0]"],
  [/^google_compute_health_check\.api_health_\w+/, "module.api.google_compute_health_check.health[0]"],
  [/^google_compute_health_check\.api_repair_\w+/, "module.api.google_compute_health_check.repair[0]"],
  [/^terraform_data\.api_newest_revision_\w+/, "module.api.terraform_data.newest_revision"],
  [/^google_compute_firewall\.api_\w+/, "module.api.google_compute_firewall.probes[0]"],
  [/^null_resource\.api_\w+/, "module.api.null_resource.redeploy[0]"],
];

test("a VM and a group move to the modules with nothing changed and no container restarted", async () => {
  const workspace = new Workspace(sandbox);
  const containerIds = () => Promise.all(sandbox.vms().map(async (each) => (await each.app()).containerId));
  await workspace
    .useStack((stack) => [new ContainerVm(stack, "web", vm), new ContainerGroup(stack, "api", group)], "hcl")
    .apply();
  const before = await containerIds();

  const addresses = (await sandbox.run("terraform", ["state", "list"], { cwd: workspace.directory })).stdout.split(
    "\n",
  );
  const moves = NEW_ADDRESSES.map(([old, to]) => {
    const from = addresses.map((address) => old.exec(address)?.[0]).find(Boolean);
    return `moved {\n from = ${from}\n to = ${to}\n}\n`;
  });
  workspace.useHcl(
    workspace.moduleCall("web", "container-vm", CONTAINER_VM_FIELDS, vm) +
      workspace.moduleCall("api", "container-group", CONTAINER_GROUP_FIELDS, group) +
      moves.join(""),
  );
  const changed = Object.keys((await workspace.plan()).changes);
  expect(changed.filter((address) => !/terraform_data\.(?!\w*newest_revision)/.test(address))).toEqual([]);
  await workspace.apply();
  expect(before).toHaveLength(2);
  expect(await containerIds()).toEqual(before);
});
