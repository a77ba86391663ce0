import { cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { output, run, terraformEnv, tools } from "../sandbox/tools";

const root = join(__dirname, "..", "..");
const copy = mkdtempSync(join(tmpdir(), "modules-"));
beforeAll(() => cpSync(join(root, "modules"), copy, { recursive: true }));
afterAll(() => rmSync(copy, { recursive: true, force: true }));

async function expectClean(program: string, args: string[], cwd: string) {
  const result = await run(program, args, { cwd, env: terraformEnv(7) });
  expect(result).toMatchObject({ status: 0, output: expect.not.stringContaining("Warning") });
}

test.each(["modules", "examples/terraform"])("terraform fmt changes nothing in %s", async (folder) => {
  await expectClean(tools.terraform, ["fmt", "-check", "-diff", "-recursive"], join(root, folder));
});

const EXTRA_RULES = ["documented_variables", "documented_outputs", "standard_module_structure", "naming_convention"];

test.each(readdirSync(join(root, "modules")))("%s passes validate and tflint", async (module) => {
  const cwd = join(copy, module);
  await output(tools.terraform, ["init"], { cwd, env: terraformEnv(7) });
  await expectClean(tools.terraform, ["validate", "-no-color"], cwd);
  await expectClean(tools.tflint, ["--no-color", ...EXTRA_RULES.map((rule) => `--enable-rule=terraform_${rule}`)], cwd);
});
