import { Annotations } from "cdktf";
import type { Construct } from "constructs";
import { requireSameCdktf } from "./cdktn";
import { flatten, keys, mapToList, merge } from "./collections";
import { local } from "./elements";
import { call, code, Expression, hcl, isKnown, isList, type ItemOf, snakeCase, type Value } from "./expression";
import { oneLine } from "./layout";
import { equals, not, revealed, when } from "./logic";
import { ModuleStack } from "./module-stack";
import { ifPresent } from "./normalise";
import { concatenate, join, text } from "./text";

/** Something that is wrong if `when` holds. The message says where, what and how to mend it. */
export interface Finding {
  readonly when: Value;
  readonly message: Value;
}

/** Findings about each of some objects, by their paths. `name` is what HCL calls one of them. */
export interface Subjects<T = unknown> {
  readonly name: string;
  readonly byPath: Value<Record<string, T>>;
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

/** `eachEntry` for the names in a map that may be absent. */
export function overKeys(map: Value, find: Finder): Value {
  return ifPresent(map, eachEntry(keys(map), "name", find), []);
}

function messagesAbout(subjects: Subjects, find: Finder): Value {
  return eachEntry(subjects.byPath, `path, ${subjects.name}`, find);
}

/** Collects what is wrong with a construct's props. What is known fails at synth, and the rest in Terraform. */
export class Checks {
  readonly module?: ModuleStack;
  private problems: Value[] = [];

  /** @param scope where to report; without one, only `knownProblems` is of use */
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
  respell(words: string): string {
    return words.replace(/<([\w.]+)>/g, (_match, name: string) => this.spell(name));
  }

  /** A message with values in it, whose words are respelt. */
  readonly say = (literals: TemplateStringsArray, ...values: Value[]): Value => {
    const words = literals.map((literal) => this.respell(literal));
    return concatenate(words.flatMap((word, index) => (index === 0 ? [word] : [values[index - 1], word])));
  };

  refuse(condition: Value, message: Value): void {
    if (condition === false) return;
    const variable = this.module && soleVariable([condition, message]);
    if (variable) this.module?.validations.push({ variable, condition: not(condition), message });
    else this.problems.push(when(condition, message, ""));
  }

  /** Takes the result of `eachEntry`. */
  refuseAll(messages: Value): void {
    if (isList(messages)) messages.forEach((each) => this.refuseAll(each));
    else this.problems.push(messages);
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

  /** At synth an annotation, if the answer is known by then. In a module, a `check` block of that name. */
  warn(name: string, condition: Value, message: Value): void {
    if (this.module) this.module.warnings.set(name, { condition: not(condition), message });
    else if (condition === true) this.annotate(message);
  }

  warnEach<T>(name: string, subjects: Subjects<T>, find: Finder<T>): void {
    const messages = messagesAbout(subjects, find);
    if (!this.module) return this.annotate(messages);
    const said = this.local(`${name}_warning`, revealed(join("\n", flatten(messages))));
    this.warn(name, not(equals(said, "")), said);
  }

  /** A local that only the checks use. */
  local<T>(name: string, value: Value<T>, comment?: string): Value<T> {
    if (!this.scope) return value;
    const reference = local(this.scope, name, value, comment);
    this.module?.checkLocals.add(name);
    return reference;
  }

  private annotate(message: Value): void {
    if (isList(message)) message.forEach((each) => this.annotate(each));
    if (this.scope && typeof message === "string" && message !== "") Annotations.of(this.scope).addWarning(message);
  }

  /** An error for each check that came after the last `conclude`, where nothing would enforce it. */
  unconcluded(): string[] {
    return this.problems
      .filter((problem) => problem !== "")
      .map((problem) => `a check came after the last conclude(); add it before that: ${oneLine(problem, String)}`);
  }

  get knownProblems(): string[] {
    return this.problems.filter((problem) => typeof problem === "string").filter((problem) => problem !== "");
  }

  throwKnownProblems(): void {
    const lines = this.knownProblems.map((problem) => `${this.scope?.node.path}: ${problem}`);
    if (lines.length > 0) throw new Error(lines.join("\n"));
  }

  /**
   * Throws what is known to be wrong so far, and leaves the rest to Terraform: the result is an expression that fails
   * on the same grounds, to pass to `after`, or null if nothing is left to check.
   */
  conclude(name: string, enforced: Value = true): Value {
    this.throwKnownProblems();
    const open = this.problems.filter((problem) => problem !== "");
    this.problems = [];
    if (open.length === 0) return null;

    const problems = this.local(
      `${name}_problems`,
      open,
      "What is wrong by each rule. They are kept apart, so that a value that is unknown at plan puts off only its own.",
    );
    const texts = mapToList(problems, "found", (found) => revealed(join("\n", flatten([found]))));
    // Terraform's error says which module it is in, but knows no construct.
    const message = this.module ? code("problem") : text`${this.scope?.node.path ?? ""}: ${code("problem")}`;
    const refusal = call("tobool", call("replace", message, '"', "'"));
    const verdicts = mapToList(texts, "problem", (problem) => when(equals(problem, ""), true, refusal));
    return this.local(
      `${name}_checked`,
      enforced === true ? verdicts : when(enforced, hcl`${verdicts}`),
      "Stops Terraform with each problem in its error, before anything is changed: no message converts to a bool.",
    );
  }
}

/** The one variable that some values read, if they read nothing else: only then can its own validation check them. */
function soleVariable(values: Value[]): string | undefined {
  const references = new Set(oneLine(values, () => "local.token").match(/\b(var|local)\.\w+/g));
  const [reference] = references;
  return references.size === 1 && reference.startsWith("var.") ? reference.slice("var.".length) : undefined;
}
