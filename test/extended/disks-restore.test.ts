// The procedure in docs/data.md, with that page's own HCL and command. The tests run in order, and each builds on the last.
import { ComputeDisk } from "@cdktf/provider-google/lib/compute-disk";
import { ComputeSnapshot } from "@cdktf/provider-google/lib/compute-snapshot";
import { ContainerVm, DataDisk, HealthCheck, Volume } from "../../src";
import { Sandbox, type Vm } from "../sandbox";
import { output } from "../sandbox/tools";
import { snippets } from "../support/snippets";
import { Workspace } from "../support/workspace";

const image = "registry.example.com/db:2.1";
const zone = "us-central1-a";

let sandbox: Sandbox;
let workspace: Workspace;
let vm: Vm;

function inNewSandbox(): void {
  beforeAll(async () => {
    sandbox = await Sandbox.start({ googleProvider: 6 });
    workspace = new Workspace(sandbox);
    vm = sandbox.vm("db");
    await sandbox.registry.push(image, { version: "2.1" });
  });
  afterAll(() => sandbox.stop());
}

function documented(language: string): string {
  const found = snippets(language).filter(
    ([place, code]) => place.startsWith("docs/data.md") && /db-monday/.test(code),
  );
  expect(found).toHaveLength(1);
  return found[0][1];
}

const containerId = async () => (await vm.app()).containerId;
const inContainer = async (script: string) => vm.sh(`docker exec ${await containerId()} sh -c '${script}'`);
const write = (text: string) => inContainer(`printf ${text} >/data/orders && sync -f /data`);
const orders = () => vm.read("/files/data/orders");
const dataDisks = () => sandbox.google.resources("disk").flatMap(({ name, sourceImage }) => (sourceImage ? [] : name));

describe("in HCL, from a created disk", () => {
  inNewSandbox();
  const onOldDisk = (hcl: string) => hcl.replace('device_name = "restored"', 'device_name = "data"');
  const withoutOldDisk = (hcl: string) => hcl.replace(/data += \{ size_gb.*/, "");
  const declare = (edit = (hcl: string) => hcl) =>
    workspace.useHcl(edit(documented("hcl")).replace(/\.\/cdktf-container-vm[^"]*/, workspace.source("container-vm")));

  test("the container moves to the snapshot's data", async () => {
    await declare((hcl) => onOldDisk(hcl.slice(hcl.indexOf("module ")).replace(/restored = .*/, ""))).apply();
    await write("monday");
    await output("sh", ["-c", documented("sh")], { env: sandbox.env });
    await write("tuesday");

    await declare().apply();
    expect(await orders()).toBe("monday");
    await write("wednesday");
  });

  test("the old disk is protected, and still holds what was written after the snapshot", async () => {
    await declare(onOldDisk).apply();
    const inPlace = (hcl: string) => onOldDisk(withoutOldDisk(hcl)).replace("restored = {", "data = {");
    const refused = await declare(inPlace).tryApply();
    expect([refused.status, refused.output]).toEqual([1, expect.stringContaining("Disk db-data is protected")]);
    expect(await orders()).toBe("tuesday");
  });

  test("the old disk and the snapshot are deleted, and the container runs on", async () => {
    await declare((hcl) => hcl.replace("size_gb = 10", "$&, deletion_protection = false")).apply();
    const before = await vm.containers();
    const snapshot = `${sandbox.apiUrl}/compute/v1/projects/${sandbox.project}/global/snapshots/db-monday`;
    await fetch(snapshot, { method: "DELETE", headers: { authorization: `Bearer ${sandbox.google.accessToken}` } });

    await declare(withoutOldDisk).apply();
    expect([dataDisks(), sandbox.google.resources("snapshot")]).toEqual([["db-restored"], []]);
    expect(await orders()).toBe("wednesday");
    expect((await vm.containers())[0].details.State.StartedAt).toBe(before[0].details.State.StartedAt);
  });
});

describe("in TypeScript, from an existing disk", () => {
  inNewSandbox();

  /** Each snapshot gets a disk of its name. `attached` names a disk for each device, and the volume is on the last. */
  function declare(snapshots: string[], attached: Record<string, string>): Workspace {
    return workspace.useStack((stack) => {
      const disks: Record<string, ComputeDisk> = {
        old: new ComputeDisk(stack, "old", { name: "old", zone, size: 10 }),
      };
      for (const name of snapshots) {
        const snapshot = new ComputeSnapshot(stack, `snapshot-${name}`, { name, zone, sourceDisk: disks.old.name });
        disks[name] = new ComputeDisk(stack, name, {
          name,
          zone,
          snapshot: snapshot.name,
          lifecycle: { preventDestroy: true },
        });
      }
      const devices = Object.entries(attached);
      new ContainerVm(stack, "db", {
        ...{ name: "db", zone, externalIp: true },
        disks: Object.fromEntries(devices.map(([device, name]) => [device, DataDisk.existing(disks[name].selfLink)])),
        container: {
          image,
          volumes: [Volume.disk(devices[devices.length - 1][0], { mountPath: "/data" })],
          healthCheck: HealthCheck.command(["sh", "-c", "! grep -s damaged /data/orders"], {
            startupSeconds: 3,
            failureThreshold: 100,
          }),
          settleSeconds: 1,
        },
      });
    });
  }

  test("data on which the container fails leaves it running on the old disk", async () => {
    await declare([], { data: "old" }).apply();
    const before = await containerId();
    await write("damaged");
    await declare(["bad"], { data: "old" }).apply("-target=google_compute_disk.bad");
    await write("monday");

    expect((await declare(["bad", "good"], { data: "old", first: "bad" }).tryApply()).status).toBe(1);
    expect([await containerId(), await orders()]).toEqual([before, "monday"]);
  });

  test("good data is served, and the old disk is detached and kept", async () => {
    await write("tuesday");
    await declare(["bad", "good"], { data: "old", first: "bad", second: "good" }).apply();
    expect(await orders()).toBe("monday");

    const before = await containerId();
    await declare(["bad", "good"], { second: "good" }).apply();
    expect([await containerId(), await orders()]).toEqual([before, "monday"]);
    expect(dataDisks()).toContain("old");
  });

  test("a swap in place is green only once the same container runs on the other disk", async () => {
    const before = await containerId();
    await declare(["bad", "good"], { second: "old" }).apply();
    expect([await containerId(), await orders()]).toEqual([before, "tuesday"]);
  });
});
