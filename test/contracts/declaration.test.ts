// TypeScript's side of what it shares with the VM. test/agent/test_contracts.py holds the agent to the same files.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DECLARATION_FIELDS } from "../../src/constructs/declaration/declaration-options";
import { OVERLAP_FIELDS } from "../../src/constructs/declaration/overlap";
import { GPU_SHAPE } from "../../src/constructs/machine/settings/gpu";
import { canonicalDeclaration } from "../../src/spec/canonical";
import { NAMED_CONTAINER } from "../../src/spec/container-shape";
import { GROUP_WAIT_SECONDS } from "../../src/wait/group-wait";
import { USUAL_WAIT_SECONDS } from "../../src/wait/vm-wait";
import { isScalar, type Shape, shapeIn } from "../../src/terraform/schema/schema";
import { FULL_CONTAINER } from "../support/containers";
import { SCHEDULED, STACK } from "../support/services";

interface Row {
  readonly shape?: string;
  readonly default: unknown;
  readonly sameAs?: string;
}

const read = (file: string) => readFileSync(join(__dirname, file), "utf8");
const table = JSON.parse(read("defaults.json"));
const rows = Object.entries<Row>(table.fields).map(([path, row]) => ({ ...row, name: path.split(".").at(-1) }));

/** By `SHAPE.FIELD`, for this shape and all within it. */
function defaultsIn(shape: Shape | undefined): [string, unknown][] {
  if (!shape) return [];
  const own = Object.entries(shape.fields).flatMap(([name, field]): [string, unknown][] => {
    if (!isScalar(field)) return defaultsIn(shapeIn(field));
    const value = field.defaultsTo ? { sameAs: field.defaultsTo } : field.default;
    return value === undefined ? [] : [[`${shape.name}.${name}`, value]];
  });
  return [...own, ...defaultsIn(shape.base)];
}

test("every default of a field that reaches the VM is in the table, with the same value", () => {
  const { rollback, reportLogs } = DECLARATION_FIELDS;
  const shapes: Shape[] = [
    NAMED_CONTAINER,
    { name: "options", fields: { rollback, reportLogs, ...OVERLAP_FIELDS } },
    { name: "gpu", fields: { driverVersion: GPU_SHAPE.fields.driverVersion } },
  ];
  const listed = rows
    .filter(({ shape }) => shape)
    .map((row) => [`${row.shape}.${row.name}`, row.sameAs ? { sameAs: row.sameAs } : row.default]);
  expect(Object.fromEntries(shapes.flatMap(defaultsIn))).toEqual(Object.fromEntries(listed));
});

test("so are the waits, within which the agent keeps an image's own check", () => {
  expect({ vm: USUAL_WAIT_SECONDS, group: GROUP_WAIT_SECONDS }).toEqual(table.waitSeconds);
});

test("the declarations that the agent's tests parse are those of the fullest container and services", () => {
  expect(canonicalDeclaration(FULL_CONTAINER)).toEqual(JSON.parse(read("full-declaration.json")));
  expect(canonicalDeclaration(undefined, { backup: SCHEDULED, ...STACK })).toEqual(
    JSON.parse(read("services-declaration.json")),
  );
});

test("the page on formats gives each default on a line that names its field", () => {
  const lines = read("../../docs/development/formats.md").split("\n");
  const isGiven = ({ name, default: value }: (typeof rows)[number]) =>
    lines.some((line) => line.includes(`${name}`) && line.split(/[\s`()|,;]+/).includes(`${value}`));
  expect(rows.filter((row) => !row.sameAs && !isGiven(row)).map(({ name }) => name)).toEqual([]);
});
