// Checks the values of an object's fields by their kinds and rules.
import { type Checks, eachEntry, type Finding, type Subjects } from "./checks";
import { fieldValue, hasRepeats, keys, mapToList } from "./collections";
import { call, Expression, hcl, isList, isMap, snakeCase, type Value } from "./expression";
import { and, isNull, isSet, not, or } from "./logic";
import { ifPresent } from "./normalise";
import {
  convert,
  type Field,
  isScalar,
  type ListField,
  type MapField,
  type Rule,
  type Scalar,
  shapeIn,
} from "./schema";
import { quoted, text } from "./text";

// These two look at a collection's outline alone, so that they give a verdict while its contents are unknown.
export function isObject(value: Value): Value {
  return value instanceof Expression ? call("can", call("keys", value)) : isMap(value);
}

export function isCollection(value: Value): Value {
  return value instanceof Expression ? hcl`can([for item in ${value} : 0])` : isList(value) || isMap(value);
}

function converts(kind: Scalar, value: Value): Value {
  return value instanceof Expression ? call("can", convert(kind, value)) : convert(kind, value) !== null;
}

const KIND_RULES: Record<Field["kind"], Rule> = {
  string: { test: (value) => converts("string", value), fix: "use text" },
  number: { test: (value) => converts("number", value), fix: "use a number" },
  bool: { test: (value) => converts("bool", value), fix: "use true or false" },
  list: { test: (value) => and(isCollection(value), not(isObject(value))), fix: "use a list, in square brackets" },
  map: { test: isObject, fix: "use a map of names to values" },
  object: { test: isObject, fix: "use an object" },
};

function ruleFor(field: Field): Rule {
  return (isScalar(field) && field.rule) || KIND_RULES[field.kind];
}

/** A collection or an object may hold anything, passwords included. */
function isShown(field: Field): boolean {
  return isScalar(field) && !field.confidential;
}

export function pathToField(path: Value, name: Value): Value {
  return path === "" ? name : text`${path}.${name}`;
}

export function pathToItem(field: Field, path: Value, key: Value): Value {
  return text`${path}[${field.kind === "map" ? quoted(key) : key}]`;
}

/** One kind of check. Fields with the same `key` share it, so that a module has one loop for all of them. */
interface FieldCheck {
  readonly key: string;
  find(value: Value, path: Value): Finding | Value;
}

export function checkFields(checks: Checks, subjects: Subjects, fields: Readonly<Record<string, Field>>): void {
  const isLoose = subjects.byPath instanceof Expression;
  const shared = new Map<string, { check: FieldCheck; names: string[] }>();
  // Most fields are not set, and passing over them speeds up synth.
  const isUnused = (name: string): boolean =>
    isMap(subjects.byPath) && Object.values(subjects.byPath).every((subject) => fieldValue(subject, name) === null);
  for (const [name, field] of Object.entries(fields)) {
    if (!field.required && isUnused(name)) continue;
    for (const check of checksFor(checks, field, isLoose)) {
      const key = isLoose ? check.key : `${name} ${check.key}`;
      shared.set(key, { check, names: [...(shared.get(key)?.names ?? []), name] });
    }
  }
  for (const { check, names } of shared.values()) {
    checks.refuseEach(subjects, (subject, path) => {
      if (names.length === 1) {
        return check.find(fieldValue(subject, names[0]), pathToField(path, checks.spell(names[0])));
      }
      return eachEntry(hcl`${names.map(snakeCase)}`, "field", (name) => {
        const value = new Expression(hcl`${subject}[${name}]`.parts, { mayFail: true });
        return check.find(value, pathToField(path, name));
      });
    });
  }
}

/** @param isLoose whether values come from an `any`. Otherwise Terraform itself checks the kind of an expression. */
function checksFor(checks: Checks, field: Field, isLoose: boolean): FieldCheck[] {
  const breaks = (judged: Field, value: Value): Value => {
    const hasOnlyKind = ruleFor(judged) === KIND_RULES[judged.kind] && !shapeIn(judged);
    return value instanceof Expression && !isLoose && hasOnlyKind ? false : not(ruleFor(judged).test(value));
  };
  const invalid = (judged: Field, value: Value, path: Value): Value =>
    text`${path}${isShown(judged) ? text` ${quoted(value)}` : ""} is not valid; ${checks.respell(ruleFor(judged).fix)}`;
  const keyFor = (judged: Field): string => `${isShown(judged)} ${ruleFor(judged).fix}`;

  const found: FieldCheck[] = [];
  // A module's required variable cannot be null.
  if (field.required && (isLoose || !checks.module)) {
    found.push({
      key: "required",
      find: (value, path) => ({ when: isNull(value), message: text`${path} is required` }),
    });
  }
  found.push({
    key: keyFor(field),
    find: (value, path) => ({ when: and(isSet(value), breaks(field, value)), message: invalid(field, value, path) }),
  });
  if (field.kind !== "list" && field.kind !== "map") return found;

  const findInItems = (items: Value, path: Value): Value => {
    if (items instanceof Expression && breaks(field.item, items) === false) return [];
    const messages = eachEntry(items, "key, item", (item, key) => ({
      // Null takes an entry out of a map, and means nothing in a list.
      when:
        field.kind === "map" ? and(isSet(item), breaks(field.item, item)) : or(isNull(item), breaks(field.item, item)),
      message: invalid(field.item, item, pathToItem(field, path, key)),
    }));
    return ifPresent(items, messages, []);
  };
  found.push({ key: `${field.kind} of ${keyFor(field.item)}`, find: findInItems });
  return [...found, ...(field.kind === "map" ? nameChecks(checks, field) : repeatChecks(checks, field))];
}

function nameChecks(checks: Checks, { keyRule }: MapField): FieldCheck[] {
  if (!keyRule) return [];
  const find = (items: Value, path: Value): Value => {
    const messages = eachEntry(isList(items) ? [] : keys(items), "name", (name) => ({
      when: not(keyRule.test(name)),
      message: text`${path} name ${quoted(name)} is not valid; ${checks.respell(keyRule.fix)}`,
    }));
    return ifPresent(items, messages, []);
  };
  return [{ key: `names ${keyRule.fix}`, find }];
}

function repeatChecks(checks: Checks, { identity }: ListField): FieldCheck[] {
  if (!identity) return [];
  const find = (items: Value, path: Value): Finding => ({
    when: hasRepeats(items, identity.of),
    message: text`${path} repeats a ${checks.respell(identity.name)} in ${quoted(mapToList(items, "item", identity.of))}; give each its own`,
  });
  return [{ key: `repeats ${identity.name}`, find }];
}
