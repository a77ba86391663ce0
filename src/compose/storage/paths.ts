import { createHash } from "node:crypto";
import { isAbsolute, relative, sep } from "node:path";

const LONGEST_NAME = 63;

export function isWithin(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return !isAbsolute(way) && way.split(sep)[0] !== "..";
}

/** The way from a folder to a path, with forward slashes. */
export function wayTo(path: string, folder: string): string {
  return relative(folder, path).replaceAll(sep, "/");
}

/** A volume's name from words and paths. It depends on nothing else, or an edit would part a service from its data. */
export function volumeName(...words: string[]): string {
  const text = words.join("/");
  const name = (text.match(/[A-Za-z0-9][\w.]*/g) ?? []).join("-");
  if (name && name.length <= LONGEST_NAME && /^[ -~]*$/.test(text)) return name;
  const hash = createHash("sha256").update(text).digest("hex").slice(0, 8);
  return [name.slice(0, LONGEST_NAME - hash.length - 1), hash].filter(Boolean).join("-");
}
