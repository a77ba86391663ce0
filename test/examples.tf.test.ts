import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "./sandbox";
import { output } from "./sandbox/tools";
import { Workspace } from "./support/workspace";

const root = join(__dirname, "..");
const examples = readdirSync(join(root, "examples")).filter((name) => name !== "terraform");

let sandbox: Sandbox;
beforeAll(async () => {
  sandbox = await Sandbox.start({ machines: false, googleProvider: 6 });
});
afterAll(() => sandbox.stop());

/** What a plan would create, by address. */
async function planned(workspace: Workspace) {
  const { json } = await workspace.plan();
  return Object.fromEntries(json.resource_changes.map(({ address, change }: any) => [address, change]));
}

test.each(examples)("%s plans the same from JSON as from HCL", async (example) => {
  const plans = [];
  for (const file of ["cdk.tf.json", "cdk.tf"]) {
    const workspace = new Workspace(sandbox);
    const outdir = join(workspace.directory, "out");
    const env = { ...sandbox.env, CDKTF_OUTDIR: outdir, SYNTH_HCL_OUTPUT: String(file === "cdk.tf") };
    await output(process.execPath, ["--import", "tsx", `examples/${example}/main.ts`], { cwd: root, env });
    const [stack] = readdirSync(join(outdir, "stacks"));
    // The backend would put state beside the example.
    const text = readFileSync(join(outdir, "stacks", stack, file), "utf8").replaceAll(root, workspace.directory);
    plans.push(await planned(workspace.useFile(file, text)));
  }
  expect(Object.keys(plans[0]).join()).toMatch(/google_compute_instance/);
  expect(plans[1]).toEqual(plans[0]);
});

test.each(readdirSync(join(root, "examples", "terraform")))("terraform/%s plans", async (example) => {
  const checkout = join(sandbox.directory, example);
  const workspace = new Workspace(sandbox, undefined, join(checkout, "examples", "terraform", example));
  mkdirSync(checkout, { recursive: true });
  symlinkSync(join(root, "modules"), join(checkout, "modules"));
  cpSync(join(root, "examples", "terraform", example), workspace.directory, { recursive: true });
  expect(Object.keys(await planned(workspace)).join()).toMatch(/google_compute_instance/);
});
