import { Annotations } from "cdktf";
import type { Construct } from "constructs";
import { oneLine } from "../hcl/layout";
import type { Subjects } from "../schema/objects";
import { inConstruct, inModule, type Wording } from "../schema/wording";
import { requireSameCdktf } from "../stack/cdktn";
import { isKnownAtPlan } from "../stack/changes";
import { local } from "../stack/elements";
import { ModuleStack, type Problem } from "../stack/module-stack";
import { PlanWarning } from "../stack/plan-warning";
import { Precondition } from "../stack/precondition";
import { fromString } from "../stack/tokens";
import { flatten, keys, mapToList, merge } from "../staged/collections";
import { call, Expression, isKnown, isList, type ItemOf, snakeCase, type Value } from "../staged/expression";
import { equals, not, revealed, when } from "../staged/logic";
import { concatenate, join, text } from "../staged/text";
import { bracketed, withoutSensitive, withoutUrlPasswords } from "./redaction";

/** Something that is wrong if `when` holds. The message says where, what and how to mend it. */
export interface Finding {
  readonly when: Value;
  readonly message: Value;
}

/** Objects of several shapes, for a rule about a field that they all have. */
export function together<A, B>(first: Subjects<A>, ...others: Subjects<B>[]): Subjects<A | B> {
  return { name: first.name, byPath: merge(...[first, ...others].map(({ byPath }) => byPath)) };
}

export type Finder<T = unknown> = (item: Value<T>, key: Value) => Finding | Value;

function isFinding(found: Finding | Value): found is Finding {
  return typeof found === "object" && found !== null && "when" in found;
}

/**
 * The messages about the entries of a collection, in lists that may nest and hold empty text.
 * `find` gives one finding about an entry, or more such messages.
 */
export function eachEntry<T>(collection: Value<T>, names: string, find: Finder<ItemOf<T>>): Value {
  const isLoop = collection instanceof Expression;
  const message = (item: Value, key: Value): Value => {
    const found = find(item, key);
    if (!isFinding(found)) return found;
    return isLoop ? found.message : when(found.when, found.message, "");
  };
  const applies = (item: Value, key: Value): Value => {
    const found = find(item, key);
    return isFinding(found) ? found.when : true;
  };
  return mapToList(collection, names, message, isLoop ? applies : undefined);
}

/** The result of `eachEntry` as one list, with no empty text. */
export function withoutBlanks(messages: Value): Value {
  const leaves = (value: Value): Value[] => (isList(value) ? value.flatMap(leaves) : [value]);
  const filled = leaves(messages).filter((message) => message !== "");
  return filled.every(isKnown) ? filled : call("compact", call("flatten", isList(messages) ? filled : messages));
}

/** `eachEntry` for the names in a map. */
export function overKeys(map: Value, find: Finder): Value {
  return eachEntry(keys(map), "name", find);
}

function messagesAbout(subjects: Subjects, find: Finder): Value {
  return eachEntry(subjects.byPath, `path, ${subjects.name}`, find);
}

/** What is known at synth to be wrong with a construct's props. */
export class InvalidProps extends Error {
  constructor(
    path: string | undefined,
    readonly problems: string[],
  ) {
    super(problems.map((problem) => `${path}: ${problem}`).join("\n"));
  }
}

/** Collects what is wrong with a construct's props. What is known fails at synth, and the rest in Terraform. */
export class Checks {
  readonly module?: ModuleStack;
  private found: Problem[] = [];
  private topic = "";

  /** @param scope where to report; without one, only `throwKnownProblems` is of use */
  constructor(readonly scope?: Construct) {
    if (scope) requireSameCdktf(scope);
    this.module = scope && ModuleStack.around(scope);
    this.module?.checks.push(this);
    scope?.node.addValidation({ validate: () => this.unconcluded() });
  }

  /** A prop's name as the user spells it. */
  spell(name: string): string {
    return this.module ? snakeCase(name) : name;
  }

  /** Our own words, in which a prop such as `<machineType>` is spelt as the user does. */
  respell(words: Wording): string {
    return this.module ? inModule(words) : inConstruct(words);
  }

  /** A message with values in it. Its words are respelt, and a value that turns out sensitive is hidden. */
  readonly say = (literals: TemplateStringsArray, ...values: Value[]): Value => {
    const words = literals.map((literal) => this.respell(literal));
    return concatenate(words.flatMap((word, index) => (index === 0 ? [word] : [bracketed(values[index - 1]), word])));
  };

  /** Says what the next rules are about, which a module prints above them. */
  about(topic: string): void {
    this.topic = topic;
  }

  refuse(condition: Value, message: Value): void {
    if (condition !== false) this.found.push({ topic: this.topic, when: condition, messages: message });
  }

  /** Takes the result of `eachEntry`. */
  refuseAll(messages: Value): void {
    if (isList(messages)) messages.forEach((each) => this.refuseAll(each));
    else if (messages !== "") this.refuse(true, messages);
  }

  /** `find` gives one finding about a subject, or the result of `eachEntry`. */
  refuseEach<T>(subjects: Subjects<T>, find: Finder<T>): void {
    if (subjects.byPath instanceof Expression) {
      this.refuseAll(messagesAbout(subjects, find));
      return;
    }
    mapToList(subjects.byPath, "", (subject, path) => {
      const found = find(subject, path);
      if (isFinding(found)) this.refuse(found.when, found.message);
      else this.refuseAll(found);
      return null;
    });
  }

  /** At synth an annotation, if the answer is known by then. In a module, a line of its `check` block. */
  warn(condition: Value, message: Value): void {
    this.warnAll(when(condition, message, ""));
  }

  /** For what only a plan can know, so that a construct too needs a `check` block. The condition must not be unknown. */
  warnInPlan(name: string, condition: Value, message: Value): void {
    // Terraform refuses a `check` whose condition is a constant.
    if (this.module || typeof condition === "boolean") this.warn(condition, message);
    else if (this.scope) new PlanWarning(this.scope, name, not(condition), text`${this.scope.node.path}: ${message}`);
  }

  warnEach<T>(subjects: Subjects<T>, find: Finder<T>): void {
    this.warnAll(messagesAbout(subjects, find));
  }

  /** Takes the result of `eachEntry`. */
  warnAll(messages: Value): void {
    if (isList(messages)) messages.forEach((each) => this.warnAll(each));
    else if (messages === "" || !this.scope) return;
    else if (this.module) this.module.warnings.push(messages);
    else if (typeof messages === "string") Annotations.of(this.scope).addWarning(messages);
  }

  /** A local that only the checks use. */
  local<T>(name: string, value: Value<T>, comment?: string): Value<T> {
    return this.scope ? local(this.scope, name, value, comment) : value;
  }

  private get problems(): Value[] {
    return this.found.map((problem) => when(problem.when, problem.messages, ""));
  }

  /** An error for each check that came after the last `conclude`, where nothing would enforce it. */
  unconcluded(): string[] {
    return this.problems.map(
      (problem) => `a check came after the last conclude(); add it before that: ${oneLine(problem, String)}`,
    );
  }

  throwKnownProblems(): void {
    const known = this.problems.filter((problem) => typeof problem === "string");
    if (known.length > 0) throw new InvalidProps(this.scope?.node.path, known.map(withoutUrlPasswords).map(String));
  }

  /**
   * Throws what is known to be wrong so far, and leaves the rest to Terraform: the result is an expression that fails
   * on the same grounds, to pass to `after`, or null if nothing is left to check.
   *
   * @param resource in a module, the `terraform_data` that gets the rules as its preconditions
   */
  conclude(name: string, resource = "checked"): Value {
    this.throwKnownProblems();
    const verdict = this.module ? this.module.recordProblems(resource, this.found) : this.verdictOfConstruct(name);
    this.found = [];
    return verdict;
  }

  private verdictOfConstruct(name: string): Value {
    if (this.found.length === 0 || !this.scope) return null;
    // They are kept apart, so that a value that is unknown at plan puts off only its own.
    const problems = this.local(`${name}_problems`, this.problems);
    const texts = mapToList(problems, "found", (found) => join("\n", call("compact", flatten([found]))));
    const shown = mapToList(texts, "problem", (problem) => revealed(withoutSensitive(problem)));
    const lines = mapToList(
      shown,
      "problem",
      (problem) => text`${this.scope?.node.path ?? ""}: ${problem}`,
      (problem) => when(isKnownAtPlan(problem), not(equals(problem, "")), false),
    );
    const errors = this.local(`${name}_errors`, join("\n", lines));
    // Terraform prints each reference in a condition, which would say the errors twice.
    const passed = this.local(`${name}_passed`, equals(errors, ""));
    return fromString(new Precondition(this.scope, `${name}_checked`, passed, errors).fqn);
  }
}
