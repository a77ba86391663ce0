import { createHash } from "node:crypto";
import {
  call,
  computable,
  escapeText,
  Expression,
  expression,
  group,
  hcl,
  isKnown,
  type Part,
  unicodeEscape,
  type Value,
  writtenOnce,
} from "./expression";

/** Pieces of text, and values to convert to text, one after another. */
export function concatenate(pieces: readonly Value[]): Value {
  if (pieces.every(isKnown)) return pieces.map(String).join("");
  const parts: Part[] = [];
  let pending = "";
  for (const piece of pieces.flatMap((piece) => (piece instanceof Template ? piece.pieces : [piece]))) {
    if (piece instanceof Expression) {
      // A `$` right before an interpolation would escape it.
      parts.push(escapeText(pending).replace(/\$$/, unicodeEscape), "${", ...piece.parts, "}");
      pending = "";
    } else {
      pending += String(piece);
    }
  }
  return new Template(pieces, new Expression([...parts, escapeText(pending)]));
}

/** Keeps its pieces, so that text inside text prints as one string. */
export class Template extends Expression {
  readonly pieces: readonly Value[];

  constructor(pieces: readonly Value[], content: Expression) {
    super(group("unbroken", '"', [content], '"').parts);
    this.pieces = pieces.flatMap((piece) => (piece instanceof Template ? piece.pieces : [piece]));
  }

  /** The same as a call, which can take several lines. A sentence reads better whole, however long. */
  asFormat(): Expression | undefined {
    const pattern = this.pieces.map((piece) =>
      piece instanceof Expression ? "%s" : String(piece).replaceAll("%", "%%"),
    );
    const values = this.pieces.filter((piece) => piece instanceof Expression);
    return /\w+ \w+ /.test(pattern.join("")) ? undefined : call("format", pattern.join(""), ...values);
  }
}

/** Text with values in it. */
export function text(literals: TemplateStringsArray, ...values: Value[]): Value {
  return concatenate(literals.flatMap((literal, index) => (index === 0 ? [literal] : [values[index - 1], literal])));
}

/** Any value as a message shows it. */
export const quoted = computable("jsonencode", (value: Value) => JSON.stringify(value));

export const join = computable("join", (separator: string, items: Value[]) => items.join(separator));

/** For ASCII text. */
export const lower = computable("lower", (value: string) => value.toLowerCase());

/** For ASCII text. */
export const substring = computable("substr", (value: string, start: number, count: number) =>
  value.slice(start, start + count),
);

export const sha1 = computable("sha1", (value: string) => createHash("sha1").update(String(value)).digest("hex"));

/** The pattern in RE2's syntax. Write patterns in what JavaScript and RE2 have in common. */
export function re2(pattern: RegExp): string {
  const flags = pattern.flags.replace(/[^is]/g, "");
  return (flags && `(?${flags})`) + pattern.source.replaceAll("\\/", "/");
}

/** A pattern as an argument. With a name, a module writes it once. */
export function patternText(pattern: RegExp, name?: string): Value {
  return name === undefined ? re2(pattern) : writtenOnce(name, expression(re2(pattern)));
}

/** False for anything that Terraform would not convert to text. */
export function matches(value: Value, pattern: RegExp, name?: string): Value {
  if (value instanceof Expression) return call("can", call("regex", patternText(pattern, name), value));
  return typeof value !== "object" && pattern.test(String(value));
}

/** `matches` with a pattern that is itself a value. */
export function matchesChosen(value: Value, pattern: Value): Value {
  if (typeof pattern === "string") return matches(value, new RegExp(pattern));
  return value !== null && call("can", call("regex", pattern, value));
}

/** For each match of a pattern, the text of its groups. One that took no part is null. */
export function groupsIn(value: Value, pattern: RegExp): Value<string[][]> {
  if (value instanceof Expression) return call("regexall", re2(pattern), value);
  const found = String(value).matchAll(new RegExp(pattern, `${pattern.flags}g`));
  return [...found].map(([, ...groups]) => groups.map((each) => each ?? null));
}

/** `value` with the first match of an anchored pattern replaced; `$1` stands for a group. */
export function replace(value: Value, pattern: RegExp, replacement: string): Value {
  if (value instanceof Expression) return call("replace", value, `/${re2(pattern)}/`, replacement);
  return String(value).replace(pattern, replacement);
}

/** The size of text in UTF-8. Terraform's `length` counts characters. */
export function byteLength(value: Value): Value {
  if (!(value instanceof Expression)) return Buffer.byteLength(String(value));
  return hcl`floor(length(trimsuffix(trimsuffix(base64encode(${value}), "="), "=")) * 3 / 4)`;
}
