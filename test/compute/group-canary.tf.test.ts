// Which VMs a canary's coming, promotion and going replace, under the real provider. The tests go in order.
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { ContainerGroupProps } from "../../src";
import { Sandbox } from "../sandbox";
import { tools } from "../sandbox/tools";
import { useBothFaces } from "../support/both-faces";
import { GroupView } from "../support/group";
import { CURRENT } from "../support/history";
import { Workspace } from "../support/workspace";
import { GROUP } from "./group-refusals";

const FACES = ["constructs", "modules"];

let sandbox: Sandbox;
let workspace: Workspace;
const known = new Set<string>();

beforeAll(async () => {
  sandbox = await Sandbox.start({ machines: false, timeScale: 0.01, googleProvider: 6 });
  workspace = new Workspace(sandbox, tools.oldestTerraform);
});
afterAll(() => sandbox.stop());

function declare(main: string, canary?: string, more: Partial<ContainerGroupProps> = {}): Workspace {
  return useBothFaces(workspace, CURRENT, ({ face, sensitive }) => {
    const container = (VERSION: string) => ({ ...GROUP.container, env: { VERSION, TOKEN: sensitive("hidden") } });
    const versions = {
      container: container(main),
      canary: canary ? { container: container(canary), size: 1 } : undefined,
    };
    return { groups: [{ name: face, zone: "us-central1-a", size: 3, waitForDeploy: false, ...versions, ...more }] };
  });
}

/** Gives each VM's version, with a "+" if the apply made it, which has to be the same in both faces. */
async function apply(...configuration: Parameters<typeof declare>): Promise<string> {
  await declare(...configuration).apply();
  const [constructs, modules] = await Promise.all(FACES.map(versionsIn));
  expect(constructs).toBe(modules);
  return modules;
}

async function versionsIn(name: string): Promise<string> {
  const group = new GroupView(sandbox, name);
  await group.untilStable();
  const versions = group.members.map((member) => {
    const version = /VERSION\W+value\W+(\w+)/.exec(JSON.stringify(sandbox.google.instance(member.name)!.metadata))![1];
    const isNew = !known.has(member.id!);
    known.add(member.id!);
    return version + (isNew ? "+" : "");
  });
  return versions.sort().join(" ");
}

test("Terraform can import, with groups in the configuration that are yet to be made", async () => {
  declare("v1").addFile("network.tf", 'resource "google_compute_network" "default" { name = "default" }');
  expect(await workspace.terraform("import", "google_compute_network.default", "default")).toMatchObject({ status: 0 });
  rmSync(join(workspace.directory, "terraform.tfstate"));
});

test("a canary takes its share of the VMs, and leaves the others", async () => {
  expect(await apply("v1")).toBe("v1+ v1+ v1+");
  expect(await apply("v1", "v2")).toBe("v1 v1 v2+");
});

test("promoting it keeps its VM, and leaves nothing to plan", async () => {
  expect(await apply("v2")).toBe("v2 v2+ v2+");
  expect((await workspace.tryPlan()).output).toContain("No changes.");
});

test("the next canary leaves the promoted VMs, and can be promoted as a third one comes", async () => {
  expect(await apply("v2", "v3")).toBe("v2 v2 v3+");
  expect(await apply("v3", "v4")).toBe("v3 v3+ v4+");
});

test("removing a canary takes its VM back", async () => {
  expect(await apply("v3")).toBe("v3 v3 v3+");
});

test("a canary that is left in place after its promotion is no canary", async () => {
  await apply("v3", "v5");
  expect(await apply("v5", "v5")).toBe("v5 v5+ v5+");
});

test("an ordinary change reaches a promoted revision's VMs, and leaves one template", async () => {
  expect(await apply("v5", undefined, { labels: { team: "a" } })).toBe("v5+ v5+ v5+");
  expect(await apply("v6")).toBe("v6+ v6+ v6+");
  expect(sandbox.google.resources("instanceTemplate")).toHaveLength(FACES.length);
});
