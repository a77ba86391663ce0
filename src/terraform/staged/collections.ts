import {
  call,
  code,
  computable,
  Expression,
  type FieldName,
  type FieldOf,
  group,
  hcl,
  isKnown,
  isList,
  isMap,
  type ItemOf,
  operand,
  snakeCase,
  type Value,
} from "./expression";
import { equals, exceeds, isSet, not, revealed, when } from "./logic";

/** An attribute of an object, by the name of its prop. Objects hold their attributes in snake case. */
export function get<T, A extends FieldName<T>>(object: Value<T>, name: A): Value<FieldOf<T, A>>;
export function get<T, A extends FieldName<T>, B extends FieldName<FieldOf<T, A>>>(
  object: Value<T>,
  name: A,
  inner: B,
): Value<FieldOf<FieldOf<T, A>, B>>;
export function get(object: Value, ...names: string[]): Value {
  return names.reduce(fieldValue, object);
}

/** A field of an object that may be null, or else `fallback`. */
export function getOr<T, A extends FieldName<T>>(
  object: Value<T>,
  name: A,
  fallback: Value = null,
): Value<FieldOf<T, A>> {
  if (object === null) return fallback;
  return object instanceof Expression ? call("try", fieldValue(object, name), fallback) : fieldValue(object, name);
}

/** `get` for code that walks a table, and so has its names from there. */
export function fieldValue(object: Value, name: string): Value {
  return attribute(object, snakeCase(name));
}

/** An attribute by its exact name; null where a known object lacks it. */
export function attribute(object: Value, name: string): Value {
  if (object instanceof Expression) return new Expression([...operand(object).parts, `.${name}`]);
  return isMap(object) && Object.hasOwn(object, name) ? object[name] : null;
}

/** The entry of a map for a key, or `fallback`. */
export function lookup<T>(map: Value<T>, key: Value, fallback: Value): Value<ItemOf<T>> {
  if (!isMap(map) || typeof key !== "string") return call("lookup", map, key, fallback);
  return Object.hasOwn(map, key) ? map[key] : fallback;
}

/** Terraform orders text by its UTF-8 bytes, and JavaScript by UTF-16 units. */
function byBytes(left: string, right: string): number {
  return Buffer.compare(Buffer.from(left), Buffer.from(right));
}

function entriesOf(collection: Value): [Value, Value][] {
  if (isList(collection)) return collection.map((item, index) => [index, item]);
  return isMap(collection) ? Object.entries(collection).sort(([left], [right]) => byBytes(left, right)) : [];
}

type Step<Result = Value, Collection = unknown> = (item: Value<ItemOf<Collection>>, key: Value) => Result;

/** @param names the loop's variables in HCL: `"item"` or `"key, item"` */
function loop(
  brackets: "[]" | "{}",
  collection: Value,
  names: string,
  body: Step<Expression>,
  where?: Step,
): Expression {
  const [item, key] = names.split(", ").reverse().map(code);
  const condition = where?.(item, key) ?? true;
  const clauses = [hcl`for ${code(names)} in ${operand(collection)} :`, body(item, key)];
  if (condition !== true) clauses.push(hcl`if ${condition}`);
  return group("clauses", brackets[0], clauses, brackets[1]);
}

/** The entries that pass `where`, or undefined if only Terraform can tell which those are. */
function knownEntries(collection: Value, where?: Step): [Value, Value][] | undefined {
  if (collection instanceof Expression) return undefined;
  const entries = entriesOf(collection);
  const verdicts = entries.map(([key, item]) => where?.(item, key) ?? true);
  return verdicts.every(isKnown) ? entries.filter((_entry, index) => verdicts[index]) : undefined;
}

/** `[for names in collection : transform if where]` */
export function mapToList<T, Result>(
  collection: Value<T>,
  names: string,
  transform: Step<Value<Result>, T>,
  where?: Step<Value, T>,
): Value<Result[]> {
  return (
    knownEntries(collection, where)?.map(([key, item]) => transform(item, key)) ??
    loop("[]", collection, names, (item, key) => hcl`${transform(item, key)}`, where)
  );
}

/** `{ for names in collection : key => value if where }` */
export function mapToObject<T, Result>(
  collection: Value<T>,
  names: string,
  transform: Step<[Value, Value<Result>], T>,
  where?: Step<Value, T>,
): Value<Record<string, Result>> {
  const entries = knownEntries(collection, where)?.map(([key, item]) => transform(item, key));
  if (entries?.every(([key]) => isKnown(key))) return Object.fromEntries(entries);
  return loop("{}", collection, names, (item, key) => arrow(transform(item, key)), where);
}

function arrow([key, value]: [Value, Value]): Expression {
  return hcl`${key} => ${value}`;
}

/** A map from each key that `transform` gives to the list of its values. */
export function groupBy<T, Result>(
  collection: Value<T>,
  names: string,
  transform: Step<[Value, Value<Result>], T>,
  where?: Step<Value, T>,
): Value<Record<string, Result[]>> {
  const entries = knownEntries(collection, where)?.map(([key, item]) => transform(item, key));
  if (entries === undefined) {
    return loop("{}", collection, names, (item, key) => hcl`${arrow(transform(item, key))}...`, where);
  }
  if (!entries.every(([key]) => isKnown(key))) return loop("{}", entries, "pair", () => code("pair[0] => pair[1]..."));
  const groups = new Map<string, Value[]>();
  for (const [key, value] of entries) groups.set(String(key), [...(groups.get(String(key)) ?? []), value]);
  return Object.fromEntries(groups);
}

/** The values that `transform` gives, in the order of their keys, keeping the last one for each key. */
export function sortedByKey<T>(collection: Value<T>, names: string, transform: Step<[Value, Value], T>): Value {
  return mapToList(groupBy(collection, names, transform), "same", (same) =>
    isList(same) ? same[same.length - 1] : hcl`reverse(${same})[0]`,
  );
}

/** The item at an index of a list, or at a key of a map. It must be there. */
export function itemAt<T>(collection: Value<T>, key: Value): Value<ItemOf<T>> {
  if (isList(collection) && typeof key === "number") return collection[key];
  return isMap(collection) && typeof key === "string" ? collection[key] : hcl`${operand(collection)}[${key}]`;
}

export function merge(...maps: Value[]): Value {
  const given = maps.filter((map) => map instanceof Expression || (isMap(map) && Object.keys(map).length > 0));
  if (given.every(isMap)) return Object.fromEntries(given.flatMap((map) => Object.entries(map)));
  return given.length === 1 ? given[0] : call("merge", ...given);
}

export function mergeAll(maps: Value): Value {
  return isList(maps) ? merge(...maps) : hcl`merge(${maps}...)`;
}

/** One list from a list of lists. Only Terraform flattens deeper than that. */
export function flatten(lists: Value): Value {
  return isList(lists) && lists.every(isList) ? lists.flat() : call("flatten", lists);
}

/** One field of each object in a list. */
export function pluck<T, A extends FieldName<T>>(list: Value<T[]>, name: A): Value<FieldOf<T, A>[]> {
  return isList(list) ? list.map((item) => fieldValue(item, name)) : fieldValue(hcl`${operand(list)}[*]`, name);
}

export function length(collection: Value): Value {
  return collection instanceof Expression ? call("length", collection) : entriesOf(collection).length;
}

export function isEmpty(collection: Value): Value {
  return equals(length(collection), 0);
}

export function hasAny(collection: Value): Value {
  const verdict = exceeds(length(collection), 0);
  if (!(verdict instanceof Expression)) return verdict;
  return new Expression(verdict.parts, { ...verdict.traits, negation: () => isEmpty(collection) as Expression });
}

export function keys(map: Value): Value {
  return map instanceof Expression ? call("keys", map) : entriesOf(map).map(([key]) => key);
}

export const distinct = computable("distinct", (list: Value[]) => [
  ...new Map(list.map((item) => [JSON.stringify(item), item])).values(),
]);

/** The whole numbers from 0 to below `limit`, which Terraform holds to 1024. */
export const range = computable("range", (limit: number) => [...Array.from({ length: Math.min(limit, 1024) }).keys()]);

/** From `start` up to `limit`, which is left out and must not be lower. */
export const steps = computable("range", (start: number, limit: number, step: number) =>
  Array.from({ length: Math.ceil((limit - start) / step) }, (_, index) => Number(start) + index * step),
);

export const sort = computable("sort", (list: string[]) => [...list].sort(byBytes));

/** Whether a list has an item twice. */
export function hasRepeats(list: Value): Value {
  return length(list) !== 1 && exceeds(length(list), length(distinct(list)));
}

const EMPTY = ["null", "[]", "{}"];

/** It compares JSON, as `[] == tolist([])` is false. The verdict is revealed, or it would mark all that it filters. */
function isNullOrEmpty(value: Value): Value {
  if (value instanceof Expression) return call("contains", EMPTY, revealed(call("jsonencode", value)));
  return isKnown(value) && EMPTY.includes(JSON.stringify(value));
}

/** Revealed, or one sensitive entry would mark the whole map. */
export function isPresent(entry: Value): Value {
  return revealed(isSet(entry));
}

/** The entries of an object that pass `where`. */
export function filtered<T>(object: Value<T>, where: Step<Value, T>): Value<T> {
  const kept = isMap(object)
    ? Object.fromEntries(Object.entries(object).filter(([key, value]) => where(value, key) !== false))
    : object;
  return mapToObject(kept, "k, v", (value, key) => [key, value], where as Step) as Value;
}

/** `object` less what is null or empty. */
export function compact(object: Value): Value {
  return filtered(object, (value) => not(isNullOrEmpty(value)));
}

/** `compact` for an object that holds no list or map, which Terraform does faster. */
export function withoutNulls(object: Value): Value {
  return filtered(object, isPresent);
}

/** Null if `value` equals `unwanted`. */
export function unless(value: Value, unwanted: Value): Value {
  return value === null || unwanted === null ? value : when(equals(value, unwanted), null, value);
}
