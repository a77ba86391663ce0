// Tables that say what becomes of each of Compose's keys. A key that its table lacks is an error.
import { combined, isData, type Part } from "./fields";
import type { Place } from "./report";

/** Gives the fields that a key's value stands for, or says why there are none. */
export type Key<Context = unknown> = (value: never, place: Place, context: Context) => Part | undefined;
export type Keys<Context = unknown> = Readonly<Record<string, Key<Context>>>;

export function mapKeys<Context>(table: Keys<Context>, object: object | null, place: Place, context: Context): Part {
  const given = Object.entries(object ?? {}).filter(([, value]) => value !== null && value !== undefined);
  return combined(given.map(([name, value]) => keyOf(table, name)(value as never, place.at(name), context)));
}

function keyOf<Context>(table: Keys<Context>, name: string): Key<Context> {
  if (Object.hasOwn(table, name)) return table[name];
  if (name.startsWith("x-")) return idle("the only extension that is read is a service's x-container-vm");
  return refused("this version of container-vm does not know the key; remove it, or upgrade");
}

/** It is read with another key, or Compose has already applied it. */
export const handled: Key = () => undefined;

/** It is one of our fields under another name. */
export function becomes<T>(field: keyof Part, convert: (value: T) => unknown = (value) => value): Key {
  return (value) => ({ [field]: convert(value) });
}

export function nested<Context>(table: Keys<Context>): Key<Context> {
  return (value: object, place, context) => mapKeys(table, value, place, context);
}

/** Leaving it out changes nothing here. */
export function idle(why: string): Key {
  return (value, place) => (isBlank(value) ? undefined : place.note(`does not matter here, as ${why}`));
}

/** It only limits or tunes the container, which runs without it. */
export function leftOut(effect: string): Key {
  return (value, place) => (isBlank(value) ? undefined : place.warn(`is left out, so ${effect}`));
}

/** @param harmless the values that mean what we do anyway */
export function refused(advice: string, ...harmless: unknown[]): Key {
  return (value, place) => {
    if (harmless.includes(value)) return place.note("does not matter here, as it is the default");
    return isBlank(value) ? undefined : place.refuse(`cannot be honoured: ${advice}`);
  };
}

/** Compose prints some objects even if the file has none. */
function isBlank(value: unknown): boolean {
  return isData(value) && Object.keys(value).length === 0;
}
