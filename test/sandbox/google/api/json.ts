import { createHash, randomInt } from "node:crypto";

export type Json = Record<string, any>;

export function newId(): string {
  const nineDigits = (): string => String(randomInt(1e9)).padStart(9, "0");
  return `${randomInt(1, 9)}${nineDigits()}${nineDigits()}`;
}

/** Compute Engine writes its times in Pacific time. */
export function timestamp(date = new Date()): string {
  return new Date(date.getTime() - 8 * 3_600_000).toISOString().replace("Z", "-08:00");
}

export function fingerprint(value: unknown): string {
  const digest = createHash("sha256").update(JSON.stringify(value ?? null));
  return `${digest.digest().subarray(0, 8).toString("base64url")}=`;
}

export const clone = (value: Json): Json => JSON.parse(JSON.stringify(value));

const isObject = (value: unknown): value is Json => typeof value === "object" && !!value && !Array.isArray(value);

/** RFC 7386, which PATCH follows: objects merge, lists are replaced and null removes. */
export function mergePatch(target: Json, patch: Json): Json {
  const merged = { ...target };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete merged[key];
    else if (value !== undefined) merged[key] = isObject(value) ? mergePatch(merged[key] ?? {}, value) : value;
  }
  return merged;
}

/** Changes a resource in place, as others hold on to the object. */
export function replaceFields(resource: Json, fields: Json): void {
  for (const key of Object.keys(resource)) delete resource[key];
  Object.assign(resource, fields);
}

/** The provider pads some lists with nulls, which Google ignores. */
export function parse(body: string): Json {
  return JSON.parse(body || "{}", (_, item) => (Array.isArray(item) ? item.filter((one) => one !== null) : item)) ?? {};
}

/** Google leaves out nulls and empty lists, and escapes what HTML gives a meaning to. */
export function serialize(value: unknown, pretty: boolean): string {
  const omitEmpty = (_: string, item: unknown): unknown =>
    item === null || (Array.isArray(item) && item.length === 0) ? undefined : item;
  const text = JSON.stringify(value, omitEmpty, pretty ? 2 : 0);
  return `${text.replace(/[<>&=']/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`)}\n`;
}

/** Applies a `fields` parameter such as `name,metadata/items(key,value)`. */
export function selectFields(value: Json, fields: string): Json {
  const paths: string[][] = [];
  const prefixes: string[][] = [[]];
  for (const [, name, delimiter] of fields.matchAll(/([^,()]*)([,()]|$)/g)) {
    const path = [...prefixes.at(-1)!, ...name.trim().split("/")];
    if (delimiter === "(") prefixes.push(path);
    else if (name) paths.push(path);
    if (delimiter === ")" && prefixes.length > 1) prefixes.pop();
  }
  return select(value, paths);
}

function select(value: any, paths: string[][]): any {
  if (paths.some((path) => path.length === 0)) return value;
  if (Array.isArray(value)) return value.map((item) => select(item, paths));
  if (!isObject(value)) return undefined;
  const entries = Object.entries(value).flatMap(([key, item]) => {
    const below = paths.filter(([first]) => first === key || first === "*").map((path) => path.slice(1));
    return below.length > 0 ? [[key, select(item, below)]] : [];
  });
  return Object.fromEntries(entries);
}

export function page(field: string, items: Json[], query: URLSearchParams, defaultSize = 500): Json {
  const size = Number(query.get("maxResults") ?? query.get("pageSize")) || defaultSize;
  const start = Number(Buffer.from(query.get("pageToken") ?? "", "base64").toString());
  const end = start + size;
  const nextPageToken = end < items.length ? Buffer.from(String(end)).toString("base64") : undefined;
  return { [field]: items.slice(start, end), nextPageToken };
}
