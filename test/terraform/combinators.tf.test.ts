// Each combinator computes its result at synth if it can, and otherwise gives HCL. Here real Terraform evaluates that
// HCL for the same arguments, all in one run, and has to agree.
import fc, { type Arbitrary } from "fast-check";
import { manyLines, oneLine } from "../../src/terraform/hcl/layout";
import { choice, convert, numberBetween, wholeNumber } from "../../src/terraform/schema/schema";
import * as collections from "../../src/terraform/staged/collections";
import {
  code,
  expression,
  isKnown,
  isList,
  isMap,
  type Value,
  writtenOnce,
} from "../../src/terraform/staged/expression";
import * as logic from "../../src/terraform/staged/logic";
import * as numbers from "../../src/terraform/staged/numbers";
import * as texts from "../../src/terraform/staged/text";
import { anyText, SEED } from "../support/containers";
import { Workspace } from "../support/workspace";

const { and, equals, exceeds, isSet, not, or, plus, times, when } = logic;
const { text } = texts;

const SAMPLES = 12;

const bool = fc.boolean();
const number = fc.integer({ min: -3, max: 9 });
// Props are normalised as they are read, as Terraform does with all text.
const words = anyText.map((each) => each.normalize("NFC"));
// Few enough to repeat. The last two sort one way in UTF-8, and the other in UTF-16.
const name = fc.constantFrom("a", "b", "for", "x y", "${z}", "\uff5e", "\u{1f600}");
const ascii = fc.stringMatching(/^[a-c0-9/:$-]{0,8}$/);
const orNull = (of: Arbitrary<Value>) => fc.option(of, { freq: 3 });
const listOf = (of: Arbitrary<Value>) => fc.array(of, { maxLength: 4 });
const mapOf = (of: Arbitrary<Value>) => fc.dictionary(name, of, { maxKeys: 4, noNullPrototype: true });
const scalar = fc.oneof(bool, number, words);
const collection = fc.oneof(listOf(number), mapOf(number));
const anything = orNull(fc.oneof(scalar, listOf(scalar), mapOf(listOf(scalar))));
const pair = fc.record({ mount_path: name, size: number }, { noNullPrototype: true });
const numeral = fc.oneof(number, number.map(String), fc.constantFrom(1.5, "2.5", "1e1"));

type Case = [arguments: Arbitrary<Value>[], combine: (...args: Value<any>[]) => Value];

const isPositive = (item: Value): Value => exceeds(item, 0);
const byPath = (item: Value<{ mountPath: string }>): [Value, Value] => [collections.get(item, "mountPath"), item];

const CASES: Record<string, Case> = {
  expression: [[anything], (value) => value],

  writtenOnce: [[bool, bool, bool], (a, b, c) => and(writtenOnce("either", or(a, b)), c)],

  and: [[bool, bool, bool], (a, b, c) => and(a, or(b, c))],
  or: [[bool, bool, bool], (a, b, c) => or(and(a, b), c)],
  not: [[bool, bool, number], (a, b, n) => [not(and(a, or(not(b), isPositive(n)))), not(not(a)), not(equals(a, b))]],
  when: [
    [bool, bool, words, words],
    (a, b, yes, no) => when(when(a, b, false), yes, when(or(a, b), no, when(not(a), yes))),
  ],
  equals: [[orNull(fc.oneof(name, bool)), orNull(fc.oneof(name, bool))], equals],
  isNull: [[anything], logic.isNull],
  isSet: [[anything], isSet],
  isGiven: [[anything], logic.isGiven],
  exceeds: [[number, number], exceeds],
  lower: [[fc.constantFrom("Db_1", "web")], texts.lower],
  groupsIn: [[ascii], (value) => texts.groupsIn(value, /([A-C])(\d)?/i)],
  steps: [[number, fc.nat(9), fc.integer({ min: 1, max: 4 })], (a, b, c) => collections.steps(a, plus(a, b), c)],
  atLeast: [[number, number], logic.atLeast],
  plus: [[number, number, number], (a, b, c) => times(plus(a, b), c)],
  minus: [[number, number, number], (a, b, c) => logic.minus(a, logic.minus(b, plus(a, c)))],
  times: [[number, number, number], (a, b, c) => plus(a, times(b, c))],
  attempt: [[anything], (value) => logic.attempt(value, "failed")],
  // Terraform passes over empty text too, so a prop that has a fallback refuses it.
  orElse: [[orNull(words.filter(Boolean)), orNull(words)], logic.orElse],
  contains: [[listOf(name), name], logic.contains],
  revealed: [[anything], logic.revealed],
  after: [[bool, anything], (guard, value) => logic.after(guard, value)],

  get: [[pair], (item) => collections.get(item, "mountPath")],
  getOr: [[orNull(pair)], (item) => collections.getOr(item, "mountPath", "none")],
  pluck: [[listOf(pair)], (items) => collections.pluck(items as Value<{ mountPath: string }[]>, "mountPath")],
  fieldValue: [[pair], (item) => collections.fieldValue(item, "mountPath")],
  attribute: [[pair], (item) => collections.attribute(item, "size")],
  lookup: [[mapOf(words), name, words], collections.lookup],
  mapToList: [[collection], (all) => collections.mapToList(all, "k, v", (v, k) => [k, plus(v, 1)], isPositive)],
  mapToObject: [[collection], (all) => collections.mapToObject(all, "k, v", (v, k) => [text`k${k}`, v], isPositive)],
  groupBy: [
    [listOf(pair)],
    (all) => collections.groupBy(all, "item", byPath, (item: Value<any>) => isPositive(collections.get(item, "size"))),
  ],
  sortedByKey: [[listOf(pair)], (all) => collections.sortedByKey(all, "item", byPath)],
  itemAt: [[fc.tuple(anything, anything), fc.nat(1)], collections.itemAt],
  merge: [[mapOf(scalar), orNull(mapOf(scalar)), mapOf(scalar)], collections.merge],
  mergeAll: [[listOf(mapOf(scalar))], collections.mergeAll],
  flatten: [[listOf(listOf(scalar))], collections.flatten],
  length: [[collection], collections.length],
  isEmpty: [[collection], collections.isEmpty],
  hasAny: [[collection], collections.hasAny],
  keys: [[mapOf(number)], collections.keys],
  distinct: [[listOf(name)], collections.distinct],
  range: [[fc.nat(4)], collections.range],
  sort: [[listOf(name)], collections.sort],
  hasRepeats: [
    [listOf(pair)],
    (all) => collections.hasRepeats(collections.mapToList(all, "item", (item) => byPath(item)[0])),
  ],
  compact: [[anything, orNull(collection)], (first, second) => collections.compact({ first, second })],
  withoutNulls: [[orNull(scalar), orNull(scalar)], (first, second) => collections.withoutNulls({ first, second })],
  filtered: [[mapOf(number)], (all) => collections.filtered(all, isPositive)],
  isPresent: [[anything], collections.isPresent],
  unless: [[orNull(name), name], collections.unless],

  concatenate: [[words, scalar, words], (...pieces) => texts.concatenate(pieces)],
  text: [[words, words], (a, b) => text`$${a}%${text`{${b}$`}{`],
  // Terraform escapes a few more characters, which only shows in messages.
  quoted: [[fc.oneof(orNull(name), listOf(number))], texts.quoted],
  join: [[words, listOf(words)], texts.join],
  substring: [[ascii, fc.nat(3), fc.nat(9)], texts.substring],
  sha1: [[words], texts.sha1],
  matches: [[anything], (value) => [/^-?\d$/, /^TRUE$/i, /^.+$/s].map((regex) => texts.matches(value, regex))],
  matchesChosen: [[orNull(ascii), fc.constantFrom("^a", "(^|/)[b-c]+$")], texts.matchesChosen],
  replace: [[ascii], (value) => texts.replace(value, /^(.*)[/:]/, "$1 ")],
  byteLength: [[words], texts.byteLength],

  sum: [[fc.array(number, { minLength: 1, maxLength: 4 })], numbers.sum],
  largest: [[listOf(number)], numbers.largest],
  max: [[number, number], numbers.max],
  min: [[number, number], numbers.min],

  convert: [
    [orNull(numeral), orNull(bool)],
    (n, b) => [convert("number", n), convert("string", b), convert("bool", b)],
  ],
  choice: [[fc.oneof(name, anything)], choice(["a", "for"]).test],
  wholeNumber: [[fc.oneof(numeral, anything)], wholeNumber(0, 5).test],
  numberBetween: [[fc.oneof(numeral, anything)], numberBetween(0.5, 5).test],
};

/** The data that Terraform reads from a file, and so without our printer. */
const hidden: Value[] = [];
const hide = (value: Value): Value => code(`local.hidden[${hidden.push(value) - 1}]`);

function hideItems(value: Value): Value {
  if (isList(value)) return value.map(hide);
  return isMap(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, hide(item)])) : value;
}

/** What may be unknown at synth: everything as in a module, one argument, or the items of a known collection. */
function disguises(args: Value[], turn: number): Value[][] {
  return [
    args.map(hide),
    args.map((arg, index) => (index === turn % args.length ? hide(arg) : arg)),
    args.map(hideItems),
  ];
}

const trials = Object.entries(CASES).flatMap(([combinator, [parts, combine]]) =>
  fc.sample(fc.tuple(...parts), { seed: SEED, numRuns: SAMPLES }).flatMap((args, turn) =>
    disguises(args, turn).map((disguised) => {
      const staged = expression(combine(...disguised));
      // The printer for constructs, and the one for modules.
      const hcl = turn % 2 === 0 ? oneLine(staged) : manyLines(staged, 0, 90, String);
      return { combinator, args, hcl, known: combine(...args) };
    }),
  ),
);

/** Loses the sign of a zero. */
const asJson = (value: Value) => JSON.parse(JSON.stringify(value));

let results: Value[];

beforeAll(async () => {
  const workspace = new Workspace();
  try {
    workspace.useHcl(`
      locals { hidden = jsondecode(file("hidden.json")) }
      output "results" { value = jsonencode([\n${trials.map(({ hcl }) => hcl).join(",\n")}\n]) }`);
    await workspace.addFile("hidden.json", JSON.stringify(hidden)).apply();
    results = JSON.parse((await workspace.outputs()).results);
  } finally {
    workspace.remove();
  }
});

test("every combinator has a case", () => {
  const exported = Object.keys({ ...logic, ...collections, ...texts, ...numbers });
  // One is what `concatenate` gives, and the others only print a pattern, for `matches` and `replace`.
  expect(exported.filter((each) => !(each in CASES)).sort()).toEqual(["Template", "patternText", "re2"]);
});

test.each(Object.keys(CASES))("%s gives the same at synth and in Terraform", (combinator) => {
  const own = trials.map((trial, index) => ({ ...trial, result: results[index] }));
  for (const { args, hcl, known, result } of own.filter((trial) => trial.combinator === combinator)) {
    // `after` is always left to Terraform.
    const expected = combinator === "after" ? args[1] : known;
    expect(isKnown(expected)).toBe(true);
    expect({ args, hcl, result: asJson(result) }).toEqual({ args, hcl, result: asJson(expected) });
  }
});
