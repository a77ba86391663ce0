// A module's variables, from the table of a construct's props.
import { flatten, isEmpty, mapToList } from "./collections";
import { call, code, type Expression, snakeCase, type Value } from "./expression";
import { attempt, revealed } from "./logic";
import type { Assertion } from "./module-stack";
import { allFields, type Field, isScalar, type Shape, shapeIn } from "./schema";
import { unknownFieldMessage } from "./shape-checks";
import { join } from "./text";

export interface Variable {
  readonly name: string;
  readonly description: string;
  readonly type: Value;
  /** Absent for a required variable. */
  readonly default?: Value;
  /** Whether null stays null, instead of meaning the default or being an error. */
  readonly nullable: boolean;
  readonly validations?: readonly Assertion[];
  /** The table for the objects in it. */
  readonly field?: Field;
}

export function variablesFor(fields: Readonly<Record<string, Field>>): Variable[] {
  return Object.entries(fields).map(([prop, field]) => {
    const name = snakeCase(prop);
    const shape = shapeIn(field);
    const fallback = field.required ? undefined : defaultOf(field);
    return {
      name,
      description: field.description ?? "",
      type: code(typeOf(field)),
      default: fallback,
      nullable: fallback === null,
      validations: shape && [knownNamesOnly(name, field, shape)],
      field: shape && field,
    };
  });
}

/** Props for the construct, each of which reads its variable. */
export function propsFrom<Props>(fields: Readonly<Record<string, Field>>): Props {
  return Object.fromEntries(Object.keys(fields).map((prop) => [prop, variable(snakeCase(prop))])) as Props;
}

export function variable(name: string): Expression {
  return code(`var.${name}`);
}

/** Objects are `any`: a typed `object()` silently drops a misspelt attribute. */
function typeOf(field: Field): string {
  if (isScalar(field)) return field.kind;
  return field.kind === "object" || shapeIn(field) ? "any" : `${field.kind}(${field.item.kind})`;
}

function defaultOf(field: Field): Value {
  if (isScalar(field)) return field.default ?? null;
  return { object: null, list: [], map: {} }[field.kind];
}

function knownNamesOnly(name: string, field: Field, shape: Shape): Assertion {
  const allowed = Object.keys(allFields(shape)).map(snakeCase);
  const namesIn = (object: Value): Value => attempt(call("keys", object), []);
  const given = field.kind === "object" ? namesIn(variable(name)) : flatten(mapToList(variable(name), "item", namesIn));
  const unknown = call("setsubtract", given, allowed);
  const messages = mapToList(unknown, "name", (key) => unknownFieldMessage(name, key, allowed));
  return { condition: isEmpty(unknown), message: revealed(join("\n", messages)) };
}
