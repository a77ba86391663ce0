// How a module takes its inputs: inputs.tf, and the child modules that check them and give them their types.
import { assignments, type Block } from "../terraform/hcl/blocks";
import { lineEach } from "../terraform/hcl/layout";
import { objectsByShape, type Sieve } from "../terraform/schema/objects";
import {
  allFields,
  defaultOf,
  type Field,
  holdsObjects,
  isScalar,
  type ScalarField,
  type Shape,
  shapeIn,
  shapesWithin,
} from "../terraform/schema/schema";
import { inModule } from "../terraform/schema/wording";
import type { ModuleInputs } from "../terraform/stack/module-stack";
import { fieldValue, mapToObject, merge } from "../terraform/staged/collections";
import { call, code, expression, snakeCase, type Value } from "../terraform/staged/expression";
import { type Local, localsBlock } from "./locals";
import { SUBJECT } from "./rules";
import { FIXES } from "./spec-constants";
import { FIELDS_COMMENT, objectsVariable, plural, settingsVariable } from "./validations";

/** Any value may be of any type here, or only partly known. Of all collections, `reverse` takes only lists and sets. */
const AS_GIVEN: Sieve = {
  isObject: (value) => call("can", call("keys", value)),
  holdsItems: (value, kind) =>
    call("can", kind === "map" ? call("keys", value) : call("length", call("reverse", value))),
  itemsOfList: (list) => call("flatten", [list]),
};

const GIVEN = `Every object in the inputs, by its kind and its path. What stands in the place of one is passed over: the type of the
object that holds it reports that. \`reverse\` takes only a list or a set.`;

const TYPES = `Gives each input that holds objects its type and its defaults. This module's own variables have to be \`any\`, because a
typed object drops a misspelt name in silence.`;

export interface InputFiles {
  /** The blocks of each file, by its path in the module. */
  readonly blocks: Record<string, Block[]>;
  readonly hasObjects: boolean;
}

export function inputFiles({ root, values }: ModuleInputs, isChecked: Value): InputFiles {
  const all = Object.entries(root.fields);
  const settings = all.filter((entry): entry is [string, ScalarField] => isScalar(entry[1]) && !!entry[1].rule);
  const typed = all.filter(([, field]) => shapeIn(field));
  const inputs: Shape = { name: "inputs", fields: Object.fromEntries(all.filter(([, field]) => hasParts(field))) };
  const valuesOf = (fields: [string, unknown][]): [string, Value][] =>
    fields.map(([prop]) => [snakeCase(prop), fieldValue(values, prop)]);
  const settingsValue = lineEach([["subject", SUBJECT], ...valuesOf(settings)]);
  const hasObjects = typed.length > 0;
  const shapes = hasObjects ? shapesWithin(inputs) : [];

  const sourcesOf = (shape: Shape): Value[] => {
    const derived = shapes.filter(({ base }) => base === shape);
    return derived.length > 0 ? derived.flatMap(sourcesOf) : [code(`local.objects.${plural(shape)}`)];
  };
  const bases = shapes
    .filter((shape) => shapes.some(({ base }) => base === shape))
    .map((shape) => [plural(shape), merge(...sourcesOf(shape))] as const);
  const objects = call("merge", code("local.objects"), lineEach([["mistakes", code("local.mistakes")], ...bases]));
  const fields = moduleCall("fields", "Checks each field by itself.", {
    settings: settingsValue,
    ...(hasObjects && { objects }),
  });
  const variables = [{ ...settingsVariable(settings), comment: FIELDS_COMMENT }];
  const passed = assignments({
    description: "Terraform 1.7 would skip the validations at apply if nothing read their variables.",
    value: true,
    depends_on: ["settings", ...(hasObjects ? ["objects"] : [])].map((name) => code(`var.${name}`)),
  });
  const ofFields = {
    "fields/variables.tf": variables,
    "fields/outputs.tf": [{ header: 'output "passed"', paragraphs: [passed] }],
  };
  if (!hasObjects) return { hasObjects, blocks: { "inputs.tf": [fields], ...ofFields } };

  const types = moduleCall("types", TYPES, {
    ...Object.fromEntries(valuesOf(typed)),
    depends_on: code("[module.fields]"),
  });
  const given = givenLocals(inputs, Object.fromEntries(valuesOf(Object.entries(inputs.fields))), isChecked);
  return {
    hasObjects,
    blocks: {
      "inputs.tf": [fields, types, ...localsBlock(given, { comment: GIVEN }), ...localsBlock(nameTables(shapes))],
      ...ofFields,
      "fields/objects.tf": [objectsVariable(shapes)],
      "types/variables.tf": typed.map(([prop, field]) => ({
        header: `variable "${snakeCase(prop)}"`,
        paragraphs: [assignments({ description: `The input ${snakeCase(prop)}.`, type: typeOf(field) })],
      })),
      "types/outputs.tf": typed.map(([prop]) => ({
        header: `output "${snakeCase(prop)}"`,
        paragraphs: [
          assignments({ description: "The same, typed and with its defaults.", value: code(`var.${snakeCase(prop)}`) }),
        ],
      })),
    },
  };
}

export function moduleCall(name: string, comment: string, inputs: Record<string, Value>): Block {
  const { depends_on, ...own } = inputs;
  const paragraphs = [{ source: `./${name}` }, own, { depends_on }].map(assignments);
  return { header: `module "${name}"`, comment, paragraphs };
}

/** Whether there is more to check in it than Terraform does by the variable's type. */
function hasParts(field: Field): boolean {
  if (isScalar(field)) return false;
  if (field.kind === "object" || (field.kind === "map" && field.keyRule)) return true;
  return !isScalar(field.item) || field.item.rule !== undefined;
}

/** A shape that holds objects has a local of its own, which those inside it read. */
function givenLocals(inputs: Shape, values: Value, isChecked: Value): Local[] {
  const holders: Local[] = [];
  const keep = (shape: Shape, value: Value): Value => {
    if (!holdsObjects(shape)) return value;
    holders.push({ name: `given_${plural(shape)}`, value });
    return code(`local.given_${plural(shape)}`);
  };
  const found = [...objectsByShape(inputs, values, { sieve: AS_GIVEN, spell: snakeCase, keep })];
  const kinds = found
    .filter(([shape]) => !found.some(([{ base }]) => base === shape))
    .map(([shape, { byPath }]) => [plural(shape), expression(byPath)] as const);
  const given = mapToObject(lineEach(kinds), "kind, objects", (each, kind) => [
    kind,
    mapToObject(
      each,
      "path, object",
      (object, path) => [path, object],
      () => isChecked,
    ),
  ]);
  return [...holders, { name: "given", value: isChecked === true ? lineEach(kinds) : given }];
}

function nameTables(shapes: readonly Shape[]): Local[] {
  const own = shapes.filter((shape) => !shapes.some(({ base }) => base === shape));
  const names = own.map((shape) => [plural(shape), Object.keys(allFields(shape)).map(snakeCase).sort()] as const);
  const konlet = shapes.flatMap((shape) => Object.entries(shape.konletFields ?? {}));
  return [
    { name: "field_names", comment: "The fields that each kind of object has.", value: lineEach(names) },
    {
      name: "fixes.konlet",
      comment: "What to write for the fields of konlet's format.",
      value: lineEach(konlet.map(([name, fix]) => [name.toLowerCase(), inModule(fix)])),
    },
    ...FIXES,
  ];
}

function typeOf(field: Field): Value {
  if (isScalar(field)) return code(field.kind);
  if (field.kind !== "object") return call(field.kind, typeOf(field.item));
  const { shape } = field;
  const attributes = Object.entries(allFields(shape)).map(([prop, each]) => {
    const fallback = defaultOf(each, shape.oneOf?.includes(prop));
    const optional = call("optional", typeOf(each), ...(fallback === null ? [] : [fallback]));
    return [snakeCase(prop), each.required ? typeOf(each) : optional] as const;
  });
  return call("object", lineEach(attributes));
}
