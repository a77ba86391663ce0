import { CONTAINER_GROUP_FIELDS } from "../../src/compute/group-options";
import { GROUP } from "../compute/group-refusals";
import { Sandbox } from "../sandbox";
import { useRelease } from "../support/release";
import { Workspace } from "../support/workspace";

let sandbox: Sandbox;

beforeAll(async () => {
  sandbox = await Sandbox.start({ machines: false, timeScale: 0.01 });
});
afterAll(() => sandbox.stop());

test("a release with new agent code shows in a group's plan as a new template to roll out", async () => {
  const workspace = new Workspace(sandbox);
  const module = { name: "container-group", fields: CONTAINER_GROUP_FIELDS };
  const props = { ...GROUP, waitForDeploy: false };
  const before = useRelease(workspace, module, props);
  await workspace.apply();

  const after = useRelease(workspace, module, props, { agent: { "__init__.py": (code) => `${code}# Later.\n` } });
  const { changes, output } = await workspace.plan();

  const byType = Object.entries(changes).map(([address, actions]) => [address.split(".")[2], actions]);
  expect(Object.fromEntries(byType)).toMatchObject({
    google_compute_instance_template: ["create", "delete"],
    google_compute_region_instance_group_manager: ["update"],
  });
  expect(output).toMatch(new RegExp(`"container-vm-agent-version" += "${before}" -> "${after}"`));
  expect(output).not.toContain("# Later.");
});
