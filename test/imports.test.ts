// The imports in src run one way, those of types too.
import { readdirSync, readFileSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { preProcessFile } from "typescript";

/** Each of these imports only from itself and from those before it. */
const LAYERS = [
  ...["staged", "schema", "hcl", "stack", "checks"].map((folder) => [`terraform/${folder}/`]),
  ...[["files/"], ["spec/"], ["wait/", "konlet/runtime/"], ["constructs/declaration/"], ["constructs/machine/"]],
  ...[
    ["constructs/vm/"],
    ["constructs/group/"],
    ["konlet/import/", "compose/"],
    ["module-gen/", "konlet/upstream-compat/"],
  ],
  ...[["testing/"], ["cli/"], ["index.ts"]],
];

const src = join(__dirname, "..", "src");
const files = readdirSync(src, { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".ts"))
  .map((file) => file.replaceAll(sep, "/"));
const imports = new Map(files.map((file) => [file, importsOf(file)]));

function importsOf(file: string): string[] {
  const paths = preProcessFile(readFileSync(join(src, file), "utf8")).importedFiles.map(({ fileName }) => fileName);
  return paths
    .filter((path) => path.startsWith("."))
    .flatMap((path) => {
      const target = posix.join(posix.dirname(file), path).replace(/\.js$/, "");
      return files.filter((other) => other === `${target}.ts` || other === posix.join(target, "index.ts"));
    });
}

const layerOf = (file: string): number => LAYERS.findIndex((layer) => layer.some((start) => file.startsWith(start)));

/** The shortest chain of imports from a file back to itself, if there is one. */
function cycleThrough(start: string): string[] {
  const chains = new Map([[start, start]]);
  for (const [file, chain] of chains) {
    for (const next of imports.get(file)!) {
      if (next === start) return [`${chain} -> ${start}`];
      if (!chains.has(next)) chains.set(next, `${chain} -> ${next}`);
    }
  }
  return [];
}

test("imports are found, of types and folders too", () => {
  expect(imports.get("constructs/machine/machine-fields.ts")).toEqual(
    expect.arrayContaining([
      "constructs/machine/settings/index.ts",
      "constructs/machine/settings/options.ts",
      "spec/rules.ts",
    ]),
  );
});

test("every file belongs to a layer", () => {
  expect(files.filter((file) => layerOf(file) === -1)).toEqual([]);
});

test("no file imports from a later layer", () => {
  const upwards = [...imports].flatMap(([file, targets]) =>
    targets.filter((target) => layerOf(target) > layerOf(file)).map((target) => `${file} -> ${target}`),
  );
  expect(upwards).toEqual([]);
});

test("no file imports itself, by any way round", () => {
  expect(files.flatMap(cycleThrough)).toEqual([]);
});
