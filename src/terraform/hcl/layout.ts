import {
  Expression,
  expression,
  type Group,
  hcl,
  isList,
  isMap,
  type LocalName,
  objectKey,
  type Part,
  type Value,
} from "../staged/expression";
import { Template } from "../staged/text";

/** Gives the HCL for a cdktf token. */
export interface TokenPrinter {
  (token: unknown): string;
  /** In a module, gives the reference that stands for what is `writtenOnce`. */
  readonly toLocal?: (name: LocalName, value: Expression) => string;
}

const WIDTH = 120;
const BRIEF = 30;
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
  if (part.local && printToken.toLocal) return printToken.toLocal(part.local, part.items[0]);
  const items = part.items
    .map((item, index) => (part.names ? `${part.names[index]} = ` : "") + oneLine(item, printToken))
    .join(separatorOf(part));
  return part.open + paddingOf(part) + items + paddingOf(part) + part.close;
}

function separatorOf({ style }: Group): string {
  return ["list", "arguments", "object"].includes(style) ? ", " : " ";
}

function paddingOf({ open, items }: Group): string {
  return open === "{" && items.length > 0 ? " " : "";
}

/** Where something is printed: on a line that is indented `depth` levels, between other text of these widths. */
interface Place {
  readonly depth: number;
  readonly before: number;
  readonly after: number;
  readonly printToken: TokenPrinter;
}

/** HCL for people to read, starting `taken` columns into a line that is indented `depth` levels. */
export function manyLines(value: Value, depth: number, taken: number, printToken: TokenPrinter = noTokens): string {
  return printAt(value, { depth, before: taken, after: 0, printToken });
}

/** An object with a line for each entry, even where one line would hold them all. */
export function lineEach(entries: readonly (readonly [name: string, value: Value, comment?: string])[]): Expression {
  const object = expression(Object.fromEntries(entries)).parts[0] as Group;
  return new Expression([{ ...object, comments: entries.map(([, , comment]) => comment) }]);
}

function printAt(value: Value, place: Place): string {
  const isTooLong = place.before + oneLine(value, place.printToken).length + place.after > WIDTH;
  const { parts } = (isTooLong && value instanceof Template && value.asFormat()) || expression(value);
  const flat = parts.map((part) => flatPart(part, place.printToken));
  let printed = "";
  parts.forEach((part, index) => {
    const lineStart = printed.lastIndexOf("\n") + 1;
    const before = (lineStart === 0 ? place.before : 0) + printed.length - lineStart;
    const isLast = !parts.slice(index + 1).some(isBreakable);
    const after = isLast ? flat.slice(index + 1).join("").length + place.after : flat[index + 1].length;
    const breaks = isBreakable(part) && (before + flat[index].length + after > WIDTH || hasLineEach(part));
    printed += breaks ? brokenGroup(part, { ...place, before, after }) : flat[index];
  });
  return printed;
}

function isBreakable(part: Part): part is Group {
  return isGroup(part) && part.style !== "unbroken" && part.items.length > 0;
}

function hasLineEach(part: Part): boolean {
  return isGroup(part) && (part.comments !== undefined || part.items.some(({ parts }) => parts.some(hasLineEach)));
}

function brokenGroup(group: Group, place: Place): string {
  const inside = { ...place, depth: place.depth + 1, before: INDENT.length * (place.depth + 1), after: 0 };
  const enclose = (open: string, lines: string[], close: string): string =>
    [open, ...lines, INDENT.repeat(place.depth) + close].join("\n");
  if (group.names) return enclose("{", entryLines(group, inside), "}");
  if (group.style === "operands") {
    // A choice's condition stays beside its bracket where it fits, as a loop's head does.
    const [first, ...rest] = operandLines(group.items, inside);
    const head = `(${first.trimStart()}`;
    const fits = isChoice(group.items) && rest[0]?.trimStart().startsWith("? ") && !head.includes("\n");
    return fits && place.before + head.length <= WIDTH ? enclose(head, rest, ")") : enclose("(", [first, ...rest], ")");
  }
  const hugged = hugging(group, place);
  if (hugged) return hugged;

  const indent = INDENT.repeat(inside.depth);
  const flat = group.items.map((item) => oneLine(item, place.printToken));
  if (isListOfWords(group)) {
    const words = flat.map((word) => `${word},`);
    return enclose(group.open, filledLines(words, indent), group.close);
  }
  const comma = group.style === "clauses" || (group.style === "arguments" && group.items.length === 1) ? "" : ",";
  const linesOf = (item: Expression): string => {
    const operands = operandsOf(item);
    if (operands) return operandLines(operands, { ...inside, after: comma.length }).join("\n") + comma;
    return indent + printAt(item, { ...inside, after: comma.length }) + comma;
  };
  if (group.open === "try(") {
    // What it tries shares lines, as a fallback is mostly one word.
    const tried = group.items.map((item) => linesOf(item).trimStart());
    return enclose(group.open, filledLines(tried, indent), group.close);
  }
  if (group.style !== "clauses") return enclose(group.open, group.items.map(linesOf), group.close);

  // A loop's head stays beside its bracket where it fits.
  const head = group.open + paddingOf(group) + flat[0];
  const fits = place.before + head.length <= WIDTH;
  const clauses = group.items.slice(fits ? 1 : 0).map((item) => linesOf(item).trimStart());
  return enclose(fits ? head : group.open, filledLines(clauses, indent), group.close);
}

function entryLines({ names = [], items, comments = [] }: Group, inside: Place): string[] {
  const indent = INDENT.repeat(inside.depth);
  const entries = names.map((name, index) => [name, items[index]] as const);
  const print = (value: Value, before: number): string => printAt(value, { ...inside, before });
  // A comment starts a new run of aligned lines.
  const starts = entries.map((_entry, index) => index).filter((index) => index === 0 || comments[index]);
  return starts.flatMap((start, run) => [
    ...(comments[start] ? [`${start > 0 ? "\n" : ""}${indent}# ${comments[start]}`] : []),
    ...assignmentLines(entries.slice(start, starts[run + 1]), indent, print),
  ]);
}

function operandLines(operands: readonly Expression[], inside: Place): string[] {
  const printed = operands.map((item) => printAt(item, inside));
  const indent = INDENT.repeat(inside.depth);
  const fits = (...pieces: string[]): boolean =>
    !pieces.join().includes("\n") && (indent + pieces.join(" ")).length + inside.after <= WIDTH;
  if (!isChoice(operands) || fits(...printed)) return filledLines(printed, indent);

  const [test, yes, no] = printed;
  const conditions = operandsOf(operands[0]);
  const testLines = conditions && !fits(test) ? operandLines(conditions, { ...inside, after: 0 }) : [indent + test];
  const next = choiceIn(operands[2]);
  // Choices that follow one another form a ladder, with a condition and its result on each rung.
  if (next && fits(test, yes) && fits(oneLine(next[0], inside.printToken), oneLine(next[1], inside.printToken), " ")) {
    return [`${indent}${test} ${yes}`, ...operandLines([hcl`: ${next[0]}`, ...next.slice(1)], inside)];
  }
  const isBrief = (yes + no).length < BRIEF;
  const results = isBrief ? [`${yes} ${no}`] : [yes, no];
  return [...testLines, ...results.map((line) => indent + line)];
}

function isChoice(operands: readonly Expression[]): boolean {
  return operands[1].parts[0] === "? ";
}

/** The operands of the choice that is the alternative of another, in parentheses. */
function choiceIn({ parts: [, alternative, after] }: Expression): readonly Expression[] | undefined {
  const isBracketed = isGroup(alternative) && alternative.open === "(" && !alternative.local && after === "";
  const operands = isBracketed ? operandsOf(alternative.items[0]) : undefined;
  return operands && isChoice(operands) ? operands : undefined;
}

/** The group with its brackets and its other items on the first and last lines of its longest item, if they fit. */
function hugging(group: Group, place: Place): string | undefined {
  if (group.open === "(" || (group.style === "list" && group.items.length > 2)) return undefined;
  const flat = group.items.map((item) => oneLine(item, place.printToken));
  const longest = flat.reduce((best, item, index) => (item.length > flat[best].length ? index : best), 0);
  const groups = group.items[longest].parts.filter(isBreakable);
  if (groups.length === 0 || groups.some(({ style }) => style === "operands")) return undefined;
  // An item that would fit on a line of its own reads better whole, unless it is an argument in brackets of its own.
  const isLong = INDENT.length * (place.depth + 1) + flat[longest].length > WIDTH;
  const isBracketed = group.style === "arguments" && /^(\w+\()*[[{]/.test(flat[longest]);
  if (!(isLong || isBracketed) || flat[longest].startsWith("if ")) return undefined;

  const separator = separatorOf(group);
  const head =
    group.open +
    paddingOf(group) +
    flat
      .slice(0, longest)
      .map((item) => item + separator)
      .join("");
  const tail =
    flat
      .slice(longest + 1)
      .map((item) => separator + item)
      .join("") +
    paddingOf(group) +
    group.close;
  const [before, after] = [place.before + head.length, place.after + tail.length];
  if (before > WIDTH - 2 || INDENT.length * place.depth + after > WIDTH - 4) return undefined;
  const [first, ...rest] = printAt(group.items[longest], { ...place, before, after }).split("\n");
  const isIndented = (line: string): boolean => line.startsWith(INDENT.repeat(place.depth + 1));
  const opensOnce = rest.length > 0 && rest.slice(0, -1).every(isIndented);
  return opensOnce && before + first.length <= WIDTH ? head + [first, ...rest].join("\n") + tail : undefined;
}

/** The operands of a condition or a choice. Between brackets a line may end anywhere, so they need no parentheses. */
function operandsOf(item: Expression): readonly Expression[] | undefined {
  const parts = item.parts.filter((part) => part !== "");
  const [prefix, last] = [parts.slice(0, -1), parts[parts.length - 1]];
  if (!isGroup(last) || last.style !== "operands" || prefix.some((part) => part !== "if " && part !== ": ")) {
    return undefined;
  }
  return [new Expression([...prefix, ...last.items[0].parts]), ...last.items.slice(1)];
}

function isListOfWords({ style, items }: Group): boolean {
  return (
    style === "list" &&
    items.every(
      ({ parts }) => parts.length === 1 && /^("[\w-]+"|(var|local|module\.types)\.\w+)$/.test(String(parts[0])),
    )
  );
}

function filledLines(words: string[], indent: string): string[] {
  const lines: string[] = [];
  for (const word of words) {
    const last = lines.length - 1;
    if (last >= 0 && lines[last].length + word.length < WIDTH && !(lines[last] + word).includes("\n")) {
      lines[last] += ` ${word}`;
    } else lines.push(indent + word);
  }
  return lines;
}

function isGroup(part: Part): part is Group {
  return typeof part === "object" && "style" in part;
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
export function withPlainEscapes(source: string): string {
  return source.replace(/\\\\|(?<![$%])\\u002([45])(?=\{)/g, (match, digit) =>
    digit ? (digit === "4" ? "$$" : "%%") : match,
  );
}

/** `alignAssignments` for values that break where they do not fit, even if it is the alignment that takes their room. */
export function assignmentLines(
  entries: readonly (readonly [string, Value])[],
  indent: string,
  print: (value: Value, taken: number) => string,
): string[] {
  const printed = entries.map(([name, value]) => [name, print(value, indent.length + name.length + 3)] as const);
  const refitted = alignAssignments(printed, indent).map((line, index) => {
    const [name, text] = printed[index];
    return [name, line.length > WIDTH ? print(entries[index][1], line.length - text.length) : text] as const;
  });
  return alignAssignments(refitted, indent);
}

/** `name = value` lines. Equals signs line up through each run of one-line values. */
function alignAssignments(entries: readonly (readonly [string, string])[], indent: string): string[] {
  const isOneLine = (index: number): boolean => entries[index] !== undefined && !entries[index][1].includes("\n");
  return entries.map(([name, value], index) => {
    let [start, end] = [index, index + 1];
    while (isOneLine(index) && isOneLine(start - 1)) start--;
    while (isOneLine(index) && isOneLine(end)) end++;
    const width = Math.max(...entries.slice(start, end).map(([other]) => other.length));
    return `${indent}${name.padEnd(width)} = ${value}`;
  });
}
