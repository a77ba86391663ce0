// The Logging query language, as far as comparisons, `log_id` and the logical operators go. Anything else is refused.
import { badRequest } from "../api/errors";
import type { Json } from "../api/json";

export type Filter = (entry: Json) => boolean;

const MAX_LENGTH = 20_000;
const TOKEN = /\s*("(?:\\.|[^"\\])*"|=~|!~|!=|>=|<=|[=:<>().]|[\w-]+|\S)/gy;
const TIME_FIELDS = ["timestamp", "receiveTimestamp"];
const PLAIN_FIELDS = ["insertId", "logName", "textPayload", "resource.type", ...TIME_FIELDS];
const SEVERITIES = ["DEFAULT", "DEBUG", "INFO", "NOTICE", "WARNING", "ERROR", "CRITICAL", "ALERT", "EMERGENCY"];
const NESTED_FIELD = /^(jsonPayload|protoPayload|labels|resource\.labels)\../;

const ORDERS: Record<string, (difference: number) => boolean> = {
  "=": (difference) => difference === 0,
  "!=": (difference) => difference !== 0,
  ">": (difference) => difference > 0,
  ">=": (difference) => difference >= 0,
  "<": (difference) => difference < 0,
  "<=": (difference) => difference <= 0,
};

export function parseFilter(text: string): Filter {
  if (text.length > MAX_LENGTH) throw badRequest(`Filter cannot be longer than ${MAX_LENGTH} characters.`);
  const tokens = Array.from(text.matchAll(TOKEN), ([, token]) => token);
  const fail = (): never => {
    throw badRequest(`Unparseable filter: syntax error at token '${tokens[0] ?? "<EOF>"}'`);
  };
  const take = (token: string): boolean => tokens[0] === token && tokens.shift() !== undefined;
  const expect = (token: string): boolean => take(token) || fail();
  const word = (): string => {
    if (!/^("[^]*"|[\w-]+)$/.test(tokens[0] ?? "") || /^(AND|OR|NOT)$/.test(tokens[0])) fail();
    return tokens.shift()!.replace(/^"(.*)"$/s, (_, inner: string) => inner.replace(/\\(["\\])/g, "$1"));
  };

  // OR binds tighter than AND, which may be left out.
  function conjunction(leaf: () => Filter): Filter {
    const terms = [disjunction(leaf)];
    while (take("AND") || (tokens.length > 0 && tokens[0] !== ")")) terms.push(disjunction(leaf));
    return (entry) => terms.every((term) => term(entry));
  }
  function disjunction(leaf: () => Filter): Filter {
    const terms = [operand(leaf)];
    while (take("OR")) terms.push(operand(leaf));
    return (entry) => terms.some((term) => term(entry));
  }
  function operand(leaf: () => Filter): Filter {
    if (take("NOT")) {
      const negated = operand(leaf);
      return (entry) => !negated(entry);
    }
    if (!take("(")) return leaf();
    const inner = conjunction(leaf);
    expect(")");
    return inner;
  }
  function comparison(): Filter {
    if (take("log_id")) {
      const [, id] = [expect("("), word(), expect(")")] as const;
      return ({ logName }) => logName.endsWith(`/logs/${encodeURIComponent(id)}`);
    }
    const path = [word()];
    while (take(".")) path.push(word());
    const operator = /^(=~|!~|:)$/.test(tokens[0]) || tokens[0] in ORDERS ? tokens.shift()! : fail();
    return operand(() => compare(path, operator, word()));
  }

  const filter = tokens.length > 0 ? conjunction(comparison) : () => true;
  return tokens.length > 0 ? fail() : filter;
}

/** A comparison with a missing field is false, whatever its operator. */
function compare(path: string[], operator: string, value: string): Filter {
  const field = path.join(".");
  if (field === "severity") return severityTest(operator, value);
  if (!PLAIN_FIELDS.includes(field) && !NESTED_FIELD.test(field)) throw badRequest(`Field not found: '${field}'.`);
  const holds = TIME_FIELDS.includes(field) ? timeTest(operator, value) : textTest(operator, value);
  return (entry) => {
    const found: unknown = path.reduce((parent, key) => parent?.[key], entry);
    return typeof found === "string" && holds(found);
  };
}

/** An entry with none has the lowest. */
function severityTest(operator: string, value: string): Filter {
  const bound = SEVERITIES.indexOf(value.toUpperCase());
  if (!(operator in ORDERS) || bound < 0) {
    throw badRequest(`Field 'severity' with value '${value}' has incorrect type.`);
  }
  return ({ severity = "DEFAULT" }) => ORDERS[operator](SEVERITIES.indexOf(severity) - bound);
}

function timeTest(operator: string, value: string): (time: string) => boolean {
  if (!(operator in ORDERS) || !/^\d{4}-/.test(value) || Number.isNaN(Date.parse(value))) {
    throw badRequest(`Field 'timestamp' with value '${value}' has incorrect type.`);
  }
  const bound = nanoseconds(value);
  return (time) => ORDERS[operator](Number(nanoseconds(time) - bound));
}

/** Only regular expressions mind the case. They are RE2's, which has no look-around and no back-references. */
function textTest(operator: string, value: string): (text: string) => boolean {
  if (operator.endsWith("~")) {
    if (/\(\?<?[=!]|\\[1-9]/.test(value)) throw badRequest(`Invalid regular expression: '${value}'.`);
    const pattern = new RegExp(value);
    return (text) => pattern.test(text) === (operator === "=~");
  }
  const wanted = value.toLowerCase();
  if (operator === ":") return (text) => text.toLowerCase().includes(wanted);
  return (text) => ORDERS[operator](text.toLowerCase().localeCompare(wanted));
}

export function nanoseconds(time: string): bigint {
  const belowMillisecond = /\.\d{3}(\d+)/.exec(time)?.[1] ?? "";
  return BigInt(Date.parse(time)) * 1_000_000n + BigInt(belowMillisecond.padEnd(6, "0"));
}
