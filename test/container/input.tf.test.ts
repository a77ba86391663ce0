// Both faces read a .env file alike, and give the same warnings.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ContainerDeclaration, type ContainerSpec, HealthCheck, Secret } from "../../src";
import { CONTAINER_DECLARATION_FIELDS } from "../../src/constructs/declaration/container-declaration";
import { canonicalDeclaration } from "../../src/spec/canonical";
import { snakeCase } from "../../src/terraform/staged/expression";
import { tools } from "../sandbox/tools";
import { matrix } from "../support/matrix";
import { linesAbout } from "../support/module-errors";
import { newStack, warnings } from "../support/stack";
import { Workspace } from "../support/workspace";

const LINES: [line: string, env: Record<string, string>][] = [
  ["\uFEFF# settings", {}],
  ["export A=1 # one", {}],
  [`B="two\\n\\"2\\""`, { B: 'two\n"2"' }],
  ["A=again", { A: "again" }],
  ["Db.Token=hunter2", { "Db.Token": "hunter2" }],
  ["PASSWORD=overridden", { PASSWORD: "hunter2" }],
];
const PASSWORD_NAMES = ["PASSWORD", "PGPASSWORD", "api_key", "auth[token]", "db.pwd"];
const OTHER_NAMES = ["PWD", "OLDPWD", "PASSWORD_FILE", "BYPASS", "TOKENS"];

describe.each(
  matrix([
    ["Terraform", tools.terraform],
    ["the oldest Terraform", tools.oldestTerraform],
  ]),
)("in %s", (_name, program) => {
  let workspace: Workspace;
  beforeAll(() => void (workspace = new Workspace(undefined, program)));
  afterAll(() => workspace.remove());

  function saved(name: string, text: string): string {
    writeFileSync(join(workspace.directory, name), text);
    return join(workspace.directory, name);
  }

  const moduleFor = (container: ContainerSpec, index = 0) =>
    workspace
      .moduleCall(`m${index}`, "container-declaration", CONTAINER_DECLARATION_FIELDS, { container })
      .replace("{", `{\n name = "m${index}"`);

  test("a file gives the same values and warnings through both faces, and env wins over it", async () => {
    const envFile = saved("app.env", LINES.map(([line]) => line).join("\r\n"));
    const env = Object.fromEntries([...PASSWORD_NAMES, ...OTHER_NAMES].map((name) => [name, "hunter2"]));
    const container = {
      ...{ image: "app:1", envFile, env, command: ["httpd -f hunter2"] },
      secrets: { A: Secret.fromSecretManager("a") },
      sidecars: [{ name: "s", image: "s", command: ["sh", "-c", "a b"], healthCheck: HealthCheck.command(["a b"]) }],
      beforeDeploy: [{ name: "t", command: ["migrate up"], env: { TOKEN: "hunter2" } }],
    };
    const expected = {
      ...container,
      envFile: undefined,
      env: Object.assign({}, env, ...LINES.map(([, each]) => each)),
    };
    expect(canonicalDeclaration(container)).toEqual(canonicalDeclaration(expected));

    const output = `output "declared" { value = nonsensitive(module.m0.metadata["container-vm-declaration"]) }`;
    const { json } = await workspace.useHcl(moduleFor(container) + output).plan();
    expect(JSON.parse(json.planned_values.outputs.declared.value).spec).toEqual(canonicalDeclaration(expected).spec);

    const stack = newStack();
    new ContainerDeclaration(stack, "web", { container });
    const atSynth = warnings(stack).map((text) =>
      text.replace(/\b(envFile|beforeDeploy|healthCheck|imageLockFile)\b/g, snakeCase),
    );
    const problems = json.checks.flatMap(({ instances }: any) => instances).flatMap((each: any) => each.problems ?? []);
    const inModule = problems.flatMap(({ message }: any) => linesAbout('"m0"', message.split("\n")));
    // The oldest Terraform cannot tell what is sensitive, so it shows no value.
    const shown = (text: string): string =>
      program === tools.terraform ? text : text.replace('image "s"', "image (hidden)");
    expect(inModule.sort()).toEqual(atSynth.map(shown).sort());
    expect(atSynth.join()).not.toContain("hunter2");
    expect(atSynth.map((text) => text.replace(/ (looks like|holds|follows|in both) .*/, "")).sort()).toEqual(
      [
        'container.env_file name "Db.Token"',
        ...PASSWORD_NAMES.map((name) => `container.env name "${name}"`),
        ...['container.before_deploy[0].env name "TOKEN"', 'container.sidecars[0].image "s"', 'container has "A"'],
        ...["", ".before_deploy[0]", ".sidecars[0].health_check"].map((path) => `container${path}.command[0]`),
      ].sort(),
    );
  });

  test("both faces refuse a malformed line and a NUL", async () => {
    const [malformed, binary] = ["A='1\n2'\n\nhunter2\n", "A=hunter2\0"].map((text, index) => ({
      image: "app:1",
      envFile: saved(`${index}.env`, text),
    }));
    const synth = (container: ContainerSpec) => () => new ContainerDeclaration(newStack(), "web", { container });
    expect(synth(malformed)).toThrow("0.env:4: the line has no");
    expect(synth(binary)).toThrow("1.env: holds NUL");

    const { status, output } = await workspace.useHcl([malformed, binary].map(moduleFor).join("")).tryPlan();
    expect([status, output.includes("hunter2")]).toEqual([1, false]);
    expect(output).toMatch(/"m0": container.env_file: \S*(0\.env|\(hidden\)):4: the line has no/);
    expect(output).toMatch(/"m1": container.env_file \S*(1\.env|\(hidden\))" cannot be read/);
  });
});
