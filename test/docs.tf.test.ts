// The manual's TypeScript compiles, and its HCL plans, and an example that is shown in both means the same in both.
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import * as library from "../src";
import { Sandbox } from "./sandbox";
import { lacksToPullAndLog } from "./support/pull-and-log";
import { inGoogleCloud, pages, root, snippets, twinsIn } from "./support/snippets";
import { newStack, synthesize } from "./support/stack";
import { Workspace } from "./support/workspace";

/** A snippet may use `stack` and the library's exports without importing them. */
function withPreamble(code: string): string {
  const unmentioned = Object.keys(library).filter((name) => !new RegExp(`import \\{[^}]*\\b${name}\\b`).test(code));
  const stack = /const stack\b/.test(code) ? "" : 'declare const stack: import("cdktf").TerraformStack;';
  return `import { ${unmentioned.join(", ")} } from "cdktf-container-vm"; ${stack}\n${code}`;
}

test("every TypeScript snippet compiles", () => {
  // The page on the sandbox shows a test, not the library.
  const shown = snippets("ts").filter(([place]) => !place.startsWith("docs/development/sandbox.md"));
  const sources = new Map(shown.map(([place, code]) => [join(root, `${place}.ts`), withPreamble(code)]));
  const { config } = ts.readConfigFile(join(root, "tsconfig.json"), ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, root);
  const host = ts.createCompilerHost(options);
  host.readFile = (file) => sources.get(file) ?? ts.sys.readFile(file);
  const program = ts.createProgram([...sources.keys()], options, host);

  const errors = [...sources.keys()].flatMap((file) => ts.getPreEmitDiagnostics(program, program.getSourceFile(file)));
  expect(sources.size).toBeGreaterThan(2);
  expect(ts.formatDiagnostics(errors, host)).toBe("");
});

/** Runs a snippet, and gives its stack as the JSON of a child module. */
function asModule(code: string): string {
  const body = withPreamble(code).replace("app.synth();", "");
  const program = ts.transpile(body, { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 });
  const run = new Function("require", "exports", "stack", `{ ${program}; return stack; }`);
  return JSON.stringify({ ...JSON.parse(synthesize(run(jest.requireActual, {}, newStack()))), provider: undefined });
}

describe("planned", () => {
  const twins = pages.flatMap((page) =>
    twinsIn(page).map((pair, index) => ({ name: `${page} ${index + 1}`, ...pair })),
  );
  const alone = snippets("hcl").filter(([, code]) => !twins.some(({ hcl }) => hcl === code));
  const moduleName = (name: string) => name.replace(/\W/g, "_");
  let changes: any[];
  const createdBy = (name: string) =>
    inGoogleCloud(changes.filter(({ address }) => address.startsWith(`module.${moduleName(name)}.`)));

  // Each snippet is a module of one configuration, so that Terraform starts only once.
  beforeAll(async () => {
    const sandbox = await Sandbox.start({ machines: false });
    try {
      const workspace = new Workspace(sandbox);
      const call = (name: string, file: string, code: string): string => {
        const folder = join(workspace.directory, moduleName(name));
        mkdirSync(folder);
        symlinkSync(root, join(folder, "cdktf-container-vm"));
        writeFileSync(join(folder, file), code);
        return `module "${moduleName(name)}" {\n  source = "./${moduleName(name)}"\n}\n`;
      };
      const calls = [
        ...alone.map(([place, code]) => call(place, "main.tf", code)),
        ...twins.map((pair) => call(`${pair.name} hcl`, "main.tf", pair.hcl)),
        ...twins.map((pair) => call(`${pair.name} ts`, "cdk.tf.json", asModule(pair.ts))),
      ];
      changes = (await workspace.useHcl(calls.join("")).plan()).json.resource_changes;
    } finally {
      await sandbox.stop();
    }
  });

  test.each(twins.map(({ name }) => name))("example %s is the same in HCL and TypeScript", (name) => {
    expect(createdBy(`${name} hcl`)).not.toEqual([]);
    expect(createdBy(`${name} ts`)).toEqual(createdBy(`${name} hcl`));
  });

  test("every example can pull its image and ship its logs", () => {
    const modules = new Set(changes.map(({ address }) => address.split(".")[1]));
    const changesOf = (name: string) => changes.filter(({ address }) => address.split(".")[1] === name);
    expect(modules.size).toBeGreaterThan(10);
    expect([...modules].flatMap((name) => lacksToPullAndLog(changesOf(name)))).toEqual([]);
  });

  test("the tutorial's steps go to a second revision, a broken one, back, and to the first with overlap", () => {
    const declarations = twinsIn("docs/tutorial.md").map((_step, index) => {
      const created: any[] = createdBy(`docs/tutorial.md ${index + 1} hcl`);
      return JSON.parse(created.find(({ metadata }) => metadata).metadata["container-vm-declaration"]);
    });
    const revisions = declarations.map(({ revision }) => revision.slice(0, 12));
    expect(revisions.map((revision) => revisions.indexOf(revision))).toEqual([0, 1, 2, 1, 0]);
    expect(declarations.at(-1).options.overlap).toBe(true);
    const shown = readFileSync(join(root, "docs", "tutorial.md"), "utf8").match(/\b[0-9a-f]{12}\b/g);
    expect(new Set(shown)).toEqual(new Set(revisions));
  });
});
