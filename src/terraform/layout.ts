import { Expression, expression, type Group, isList, isMap, objectKey, type Part, type Value } from "./expression";

/** Gives the HCL for a cdktf token. */
export type TokenPrinter = (token: unknown) => string;

const WIDTH = 120;
const INDENT = "  ";

function noTokens(): string {
  throw new Error("a token has no HCL outside a stack");
}

/** HCL on one line, the only form that cdktf's own HCL renderer leaves intact. */
export function oneLine(value: Value, printToken: TokenPrinter = noTokens): string {
  return expression(value)
    .parts.map((part) => flatPart(part, printToken))
    .join("");
}

function flatPart(part: Part, printToken: TokenPrinter): string {
  if (typeof part === "string") return part;
  if ("token" in part) return printToken(part.token);
  const separator = ["list", "arguments", "object"].includes(part.style) ? ", " : " ";
  const padding = part.open === "{" && part.items.length > 0 ? " " : "";
  const items = part.items
    .map((item, index) => (part.names ? `${part.names[index]} = ` : "") + oneLine(item, printToken))
    .join(separator);
  return part.open + padding + items + padding + part.close;
}

/** HCL for people to read, starting `taken` columns into a line that is indented `depth` levels. */
export function manyLines(value: Value, depth: number, taken: number, printToken: TokenPrinter = noTokens): string {
  const { parts } = expression(value);
  let printed = "";
  parts.forEach((part, index) => {
    const lineStart = printed.lastIndexOf("\n") + 1;
    const column = (lineStart === 0 ? taken : 0) + printed.length - lineStart;
    const flat = flatPart(part, printToken);
    const tail = parts[index + 1];
    const fits = column + flat.length + (typeof tail === "string" ? tail.length : 0) <= WIDTH;
    const breakable = typeof part === "object" && "style" in part && part.style !== "unbroken";
    printed += breakable && !fits ? brokenGroup(part, depth, column, printToken) : flat;
  });
  return printed;
}

function brokenGroup(group: Group, depth: number, column: number, printToken: TokenPrinter): string {
  if (group.items.length === 0) return group.open + group.close;
  const last = group.items[group.items.length - 1];
  if (group.style === "arguments" && isBracketed(last)) {
    const leading = group.items.slice(0, -1).map((item) => `${oneLine(item, printToken)}, `);
    const head = group.open + leading.join("");
    if (column + head.length < WIDTH - 20 && leading.join("").length < 50) {
      return head + manyLines(last, depth, column + head.length, printToken) + group.close;
    }
  }
  const indent = INDENT.repeat(depth + 1);
  if (group.names) {
    const entries = group.names.map((name, index) => {
      return [name, manyLines(group.items[index], depth + 1, indent.length + name.length + 3, printToken)] as const;
    });
    return `{\n${alignAssignments(entries, indent).join("\n")}\n${INDENT.repeat(depth)}}`;
  }
  const comma = group.style === "list" || (group.style === "arguments" && group.open !== "(") ? "," : "";
  const print = (item: Expression): string => indent + manyLines(item, depth + 1, indent.length, printToken);
  const lines = isListOfWords(group)
    ? filledLines(
        group.items.map((item) => `${oneLine(item, printToken)},`),
        indent,
      )
    : group.items.map((item) => {
        const isTooLong = indent.length + oneLine(item, printToken).length > WIDTH;
        return (isTooLong ? withoutParentheses(item) : [item]).map(print).join("\n") + comma;
      });
  const [open, close] = group.style === "operands" ? ["(", ")"] : [group.open, group.close];
  return `${open}\n${lines.join("\n")}\n${INDENT.repeat(depth)}${close}`;
}

/** The lines of a condition that stands between brackets, where a line may end anywhere. */
function withoutParentheses(item: Expression): readonly Expression[] {
  const parts = item.parts.filter((part) => part !== "");
  const [prefix, last] = [parts.slice(0, -1), parts[parts.length - 1]];
  if (!isGroup(last) || last.style !== "operands" || prefix.some((part) => part !== "if ")) return [item];
  return [new Expression([...prefix, ...last.items[0].parts]), ...last.items.slice(1)];
}

function isListOfWords({ style, items }: Group): boolean {
  return (
    style === "list" &&
    items.every(({ parts }) => parts.length === 1 && /^("\w+"|(var|local)\.\w+)$/.test(String(parts[0])))
  );
}

function filledLines(words: string[], indent: string): string[] {
  const lines: string[] = [];
  for (const word of words) {
    const last = lines.length - 1;
    if (last >= 0 && lines[last].length + word.length < WIDTH) lines[last] += ` ${word}`;
    else lines.push(indent + word);
  }
  return lines;
}

function isGroup(part: Part): part is Group {
  return typeof part === "object" && "style" in part;
}

/** Whether it is a list, an object or a call of one argument, whose bracket can share the line of a call. */
function isBracketed(value: Expression): boolean {
  const first = value.parts.find((part) => part !== "");
  if (first === undefined || !isGroup(first)) return false;
  if (first.style === "arguments") return first.items.length === 1;
  return first.open === "[" || first.open === "{";
}

/** Known data the way people write it and `terraform fmt` leaves it: one attribute to a line, equals signs aligned. */
export function hclBlockValue(value: Value, depth: number): string {
  const indent = INDENT.repeat(depth + 1);
  const close = INDENT.repeat(depth);
  if (isList(value) && value.some(isMap)) {
    return `[\n${value.map((item) => `${indent}${hclBlockValue(item, depth + 1)},\n`).join("")}${close}]`;
  }
  if (!isMap(value) || Object.keys(value).length === 0) return withPlainEscapes(oneLine(value));
  const entries = Object.entries(value).map(([key, item]) => [objectKey(key), hclBlockValue(item, depth + 1)] as const);
  return `{\n${alignAssignments(entries, indent).join("\n")}\n${close}}`;
}

/** `$${` and `%%{` read better than the escapes that get past cdktf, except after another `$` or `%`. */
function withPlainEscapes(source: string): string {
  return source.replace(/\\\\|(?<![$%])\\u002([45])(?=\{)/g, (match, digit) =>
    digit ? (digit === "4" ? "$$" : "%%") : match,
  );
}

/** `name = value` lines. Equals signs line up through each run of one-line values. */
export function alignAssignments(entries: readonly (readonly [string, string])[], indent: string): string[] {
  const isOneLine = (index: number): boolean => entries[index] !== undefined && !entries[index][1].includes("\n");
  return entries.map(([name, value], index) => {
    let [start, end] = [index, index + 1];
    while (isOneLine(index) && isOneLine(start - 1)) start--;
    while (isOneLine(index) && isOneLine(end)) end++;
    const width = Math.max(...entries.slice(start, end).map(([other]) => other.length));
    return `${indent}${name.padEnd(width)} = ${value}`;
  });
}
