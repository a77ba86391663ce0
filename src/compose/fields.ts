// A service's fields as plain data, put together and taken apart by the tables that describe them.
import type { Service } from "../spec/container";
import { SERVICE } from "../spec/container-shape";
import { allFields, type Field, isScalar } from "../terraform/schema/schema";
import { ShippedFile } from "./storage/shipped-file";

/** Some of a service's fields. Their values are checked only once the service is whole. */
export type Part = { readonly [Name in keyof Service]?: unknown };
export type Data = Record<string, unknown>;

export const SERVICE_FIELD: Field = { kind: "object", shape: SERVICE };

export function isData(value: unknown): value is Data {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof ShippedFile);
}

export function mapValues<T, U>(record: Record<string, T>, map: (value: T, key: string) => U): Record<string, U> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value, key)]));
}

/** The same data with each text, number or shipped file replaced. */
export function mapLeaves(value: unknown, map: (leaf: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, map));
  return isData(value) ? mapValues(value, (item) => mapLeaves(item, map)) : map(value);
}

/** Several parts as one. A later one wins. */
export function combined(parts: readonly (Part | undefined)[]): Part {
  return parts.reduce((whole, part) => overlaid(SERVICE_FIELD, whole, part) as Part, {}) as Part;
}

/** Objects, maps, sets of names and lists of what has a name or a path are merged. Anything else is replaced. */
function overlaid(field: Field, base: unknown, over: unknown): unknown {
  if (over === undefined) return base;
  if (field.kind === "list" && Array.isArray(base) && Array.isArray(over)) {
    const { unique, isSet, item } = field;
    if (unique) return [...base.filter((old) => !over.some((each) => each?.[unique] === old[unique])), ...over];
    return isSet && isScalar(item) ? [...new Set([...base, ...over])] : over;
  }
  if (isScalar(field) || field.kind === "list" || !isData(base) || !isData(over)) return over;

  const alternatives = (field.kind === "object" && field.shape.oneOf) || [];
  const displaced = alternatives.some((name) => name in over) ? alternatives : [];
  const kept = new Map(Object.entries(base).filter(([name]) => !displaced.includes(name)));
  const inner = (name: string): Field => (field.kind === "map" ? field.item : allFields(field.shape)[name]);
  return {
    ...Object.fromEntries(kept),
    ...mapValues(over, (each, name) => overlaid(inner(name), kept.get(name), each)),
  };
}

/** In the table's order, and without what is null, empty or the default. */
export function tidied(field: Field, value: unknown): unknown {
  if (field.kind === "list" && Array.isArray(value)) {
    return value.length === 0 ? undefined : value.map((item) => tidied(field.item, item) ?? null);
  }
  if (isScalar(field) || field.kind === "list" || !isData(value)) {
    return value === null || (isScalar(field) && value === field.default) ? undefined : value;
  }
  const fields = field.kind === "map" ? mapValues(value, () => field.item) : allFields(field.shape);
  const entries = Object.entries(mapValues(fields, (inner, name) => tidied(inner, value[name])));
  const given = entries.filter(([, each]) => each !== undefined);
  return given.length === 0 && field.kind === "map" ? undefined : Object.fromEntries(given);
}
