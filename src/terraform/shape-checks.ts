// Finds every object in some props, and checks each against its table.
import { type Checks, eachEntry, type Subjects } from "./checks";
import { fieldValue, keys, length, mapToList, mapToObject, merge, mergeAll } from "./collections";
import { Expression, snakeCase, type Value } from "./expression";
import { checkFields, isCollection, isObject, pathToField, pathToItem } from "./field-checks";
import { contains, equals, isSet, not } from "./logic";
import { allFields, type Field, type Shape, shapeIn } from "./schema";
import { quoted, text } from "./text";

/** All the objects of a shape that the props hold. In Terraform each has all its fields, null where not given. */
export type Given = <T>(shape: Shape<T>) => Subjects<T>;

/** Checks props against their table, down to the last nested object. */
export function checkShapes(checks: Checks, root: Shape, props: Value): Given {
  const sources = new Map<Shape, Value[]>([[root, [{ "": props }]]]);
  const found = new Map<Shape, Subjects>();
  const shapes = outermostFirst(root);
  const add = (shape: Shape, byPath: Value): unknown => sources.set(shape, [...(sources.get(shape) ?? []), byPath]);

  for (const shape of shapes) {
    const isBase = shapes.some((other) => other.base === shape);
    const candidates = merge(...(sources.get(shape) ?? []));
    const byPath = isBase ? candidates : objectsAmong(candidates, shape);
    const stored = byPath instanceof Expression ? checks.local(`each_${shape.name}`, byPath) : byPath;
    const subjects = { name: shape.name, byPath: stored };
    found.set(shape, subjects);

    if (!isBase) checkNames(checks, shape, subjects);
    checkFields(checks, subjects, shape.fields);
    for (const [name, field] of Object.entries(shape.fields)) {
      const inner = shapeIn(field);
      if (inner) add(inner, valuesIn(checks, subjects, name, field));
    }
    if (shape.base) add(shape.base, subjects.byPath);
  }
  return (shape) => found.get(shape) ?? { name: shape.name, byPath: {} };
}

/** Each shape after all those that hold it. */
function outermostFirst(root: Shape): Shape[] {
  const innermostFirst = new Set<Shape>();
  const visit = (shape: Shape): void => {
    const inner = [...Object.values(shape.fields).map(shapeIn), shape.base];
    for (const child of inner.reverse()) if (child && !innermostFirst.has(child)) visit(child);
    innermostFirst.add(shape);
  };
  visit(root);
  return [...innermostFirst].reverse();
}

function objectsAmong(candidates: Value, shape: Shape): Value {
  const blank = Object.fromEntries(Object.keys(allFields(shape)).map((name) => [snakeCase(name), null]));
  const filled = (object: Value): Value => (object instanceof Expression ? merge(blank, object) : object);
  return mapToObject(candidates, "path, given", (object, path) => [path, filled(object)], isObject);
}

/** The objects that one field of the subjects holds, by path. */
function valuesIn(checks: Checks, subjects: Subjects, name: string, field: Field): Value {
  const values = mapToObject(subjects.byPath, `path, ${subjects.name}`, (subject, path) => [
    pathToField(path, checks.spell(name)),
    fieldValue(subject, name),
  ]);
  if (field.kind === "object") return values;
  const itemsOf = (items: Value, path: Value): Value =>
    mapToObject(items, "key, item", (item, key) => [pathToItem(field, path, key), item]);
  return mergeAll(mapToList(values, "path, items", itemsOf, isCollection));
}

export function unknownFieldMessage(path: Value, name: Value, allowed: string[]): Value {
  const where = path === "" ? "unknown prop" : text`${path} has an unknown field`;
  return text`${where} ${quoted(name)}; use ${allowed.join(", ")}`;
}

function checkNames(checks: Checks, shape: Shape, subjects: Subjects): void {
  const allowed = Object.keys(allFields(shape));
  // The names in a construct's props were checked as they were read.
  if (subjects.byPath instanceof Expression) {
    checks.refuseEach(subjects, (subject, path) =>
      eachEntry(keys(subject), "name", (name) => ({
        when: not(contains(allowed.map(snakeCase), name)),
        message: unknownFieldMessage(path, name, allowed.map(snakeCase)),
      })),
    );
  }
  const { oneOf } = shape;
  if (!oneOf) return;
  checks.refuseEach(subjects, (subject, path) => {
    const alternatives = oneOf.map((name) => fieldValue(subject, name));
    const chosen = mapToList(alternatives, "choice", () => 1, isSet);
    const names = oneOf.map((name) => checks.spell(name)).join(", ");
    return { when: not(equals(length(chosen), 1)), message: text`${path} needs exactly one of ${names}` };
  });
}
