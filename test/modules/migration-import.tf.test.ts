// Step 5 of docs/migrating-from-konlet.md, whose configuration, diffs and command are read from the page.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../sandbox";
import { blocks, Guide, SECTIONS } from "../support/guide";
import { root } from "../support/snippets";
import { Workspace } from "../support/workspace";

const [INTRODUCTION, ...STEPS] = SECTIONS;
const CLI = `"${join(root, "node_modules", ".bin", "tsx")}" "${join(root, "src", "cli", "main.ts")}"`;

let sandbox: Sandbox;
beforeAll(async () => void (sandbox = await Sandbox.start({ machines: false })));
afterAll(() => sandbox.stop());

test("a container with a sensitive value is imported, and the plan changes nothing in Google Cloud", async () => {
  const workspace = new Workspace(sandbox);
  const guide = new Guide(workspace, blocks(INTRODUCTION, "hcl")[0]);
  guide.edit("", 'variable "greeting" {\n default = "hunter2"\n sensitive = true\n}\n');
  guide.edit('value = "hello"', "value = var.greeting");
  for (const step of STEPS.slice(0, 4)) guide.follow(step);
  // No VM boots here.
  guide.edit(
    "  instance = google_compute_instance.web\n",
    "  instance = google_compute_instance.web\n  wait_for_deploy = false\n",
  );
  await workspace.apply();

  const command = blocks(STEPS[4], "sh")[0].replace("npx --no -- container-vm", CLI);
  expect(await sandbox.run("sh", ["-c", command], { cwd: workspace.directory })).toMatchObject({ status: 0 });
  const file = join(workspace.directory, "container.tf");
  guide.edit("", readFileSync(file, "utf8"));
  guide.edit('GREETING = "hunter2"', "GREETING = var.greeting");
  guide.follow(STEPS[4]);

  const { changes, output } = await workspace.plan();
  expect(changes).toEqual({
    "module.declaration.terraform_data.checked": ["create"],
    "module.declaration.terraform_data.declared": ["create"],
  });
  expect(output).not.toContain("hunter2");
});
