// What looks like a password, and how to keep it out of a plan's output. The agent has rules of its own for logs, which
// must find at least as much.
import { URL_PASSWORD } from "../terraform/checks/redaction";
import { attribute, itemAt, mapToList, mapToObject } from "../terraform/staged/collections";
import { call, type Value } from "../terraform/staged/expression";
import { and, attempt, not, or, revealed, when } from "../terraform/staged/logic";
import { matches, quoted } from "../terraform/staged/text";

const KEY = "(api|app|role|access|private|secret|session|signing|encryption|master)[_-]?key(_base)?";
const WORD = `((require)?pass|passwd|password|passphrase|pwd|secret|token|credentials?|authorization|${KEY})`;
const OPTION = String.raw`--([\w-]+-)?${WORD}`;
// Not empty, and not the start of a variable or a path.
const VALUE = String.raw`["']?[^\s"'$/&;-]`;

export const PASSWORD_NAME = new RegExp(String.raw`(^|[_.:[-])${WORD}\]?$|password$`, "i");
const NOT_A_PASSWORD = /^(old)?pwd$/i;
export const PASSWORD_IN_TEXT = new RegExp(
  [
    URL_PASSWORD.source,
    `((^|[^a-z])${WORD}|password)(=|": *)${VALUE}`,
    `(password|authorization) *[=:] *${VALUE}`,
    `${OPTION}( |",")${VALUE}`,
    "PRIVATE KEY-----",
  ].join("|"),
  "i",
);

/** The same in JSON, where a name may be a key, an option's value is the next item, and text is escaped. */
export const PASSWORD_IN_JSON = new RegExp(
  [
    URL_PASSWORD.source,
    String.raw`((^|[^a-z]|\\[nrt])${WORD}\]?|password)(=${VALUE}|\\?":)`,
    `(password|authorization) *[=:] *${VALUE}`,
    `${OPTION}( ${VALUE}|",")`,
    "PRIVATE KEY-----",
  ].join("|"),
  "i",
);

/** Whether the name of a variable, a header or the like suggests that its value is a password. */
export function namesPassword(name: Value): Value {
  return and(matches(name, PASSWORD_NAME, "patterns.password_name"), not(matches(name, NOT_A_PASSWORD)));
}

/** Whether text has a password in it: in a URL, after `password=` or `--password`, or as a private key. */
export function holdsPassword(text: Value): Value {
  return matches(text, PASSWORD_IN_TEXT, "patterns.password_in_text");
}

/** `value`, marked sensitive if `condition` holds. It picks by index, as a conditional would mark it in any case. */
export function hiddenIf(condition: Value, value: Value): Value {
  return value === null ? null : itemAt([value, call("sensitive", value)], when(condition, 1, 0));
}

/** Any value, marked as a whole if there is a password in it. */
export function hiddenData(value: Value): Value {
  return hiddenIf(matches(quoted(value), PASSWORD_IN_JSON), value);
}

function isPassword(name: Value, value: Value): Value {
  return or(namesPassword(name), holdsPassword(value));
}

/** A map of text with its passwords marked. */
export function hiddenEntries(map: Value): Value {
  return mapToObject(map, "name, value", (value, name) => [name, hiddenIf(isPassword(name, value), value)]);
}

/** For a container in konlet's format, which only Terraform knows. Any part of it may be malformed. */
export function hasPasswordIn(container: Value): Value {
  const inEnv = mapToList(attribute(container, "env"), "entry", (entry) =>
    isPassword(attribute(entry, "name"), attribute(entry, "value")),
  );
  return revealed(or(attempt(call("anytrue", inEnv), false), holdsPassword(quoted(container))));
}
