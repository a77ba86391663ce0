// Rules that several tables share.
import { pattern, type ScalarField, wholeNumber } from "../terraform/schema/schema";
import { itemAt } from "../terraform/staged/collections";
import { call, Expression, type Value } from "../terraform/staged/expression";
import { matches } from "../terraform/staged/text";
import { IMAGE_REFERENCE } from "./image-reference";

export const PORT: ScalarField = { kind: "number", rule: wholeNumber(1, 65535) };

export const IPV4 = String.raw`(?:(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])\.){3}(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])`;

export const DRAIN_SECONDS: ScalarField = { kind: "number", rule: wholeNumber(0, 3600) };

export const FLAG: ScalarField = { kind: "bool", default: false };

/** A flag that decides which resources or blocks exist. */
export const STRUCTURAL_FLAG: ScalarField = { ...FLAG, structural: true };

export const IMAGE: ScalarField = {
  kind: "string",
  rule: pattern(IMAGE_REFERENCE, "use [registry/]name[:tag][@sha256:digest], with the name in lower case"),
};

/** An argument or an env value: anything that the kernel can pass to a process. */
export const PROCESS_TEXT: ScalarField = {
  kind: "string",
  confidential: true,
  // eslint-disable-next-line no-control-regex
  rule: pattern(/^[^\x00]*$/, "use text with no NUL character"),
};

export const ABSOLUTE_PATH = pattern(/^\/[^:\n]*$/, 'use an absolute path with no ":"');

export const MOUNT_PATH = pattern(
  /^(\/([^/.:\n]|\.[^/.:\n]|\.\.[^/:\n])[^/:\n]*)+\/?$/,
  'use an absolute path below "/", with no ":", "." or ".." part',
);

// eslint-disable-next-line no-control-regex
export const ENV_NAME = pattern(/^[^=\x00-\x20\x7f\xa0]+$/, 'use a name with no "=", space or control character');

export const SHORT_NAME = pattern(
  /^[A-Za-z0-9][A-Za-z0-9_.-]{0,62}$/,
  'use up to 63 letters, digits, "_", "." or "-", starting with a letter or digit',
);

export const OWNER: ScalarField = {
  kind: "string",
  rule: pattern(/^[0-9]{1,9}(:[0-9]{1,9})?$/, 'use numeric ids, as in "1000" or "1000:1000"'),
};

export const MODE: ScalarField = {
  kind: "string",
  rule: pattern(/^[0-7]{3,4}$/, 'use octal digits as text, as in "0640"'),
  canonical: (mode) => (mode instanceof Expression ? call("format", "%04s", mode) : String(mode).padStart(4, "0")),
};

/** Whether a command's first item looks like a whole command line. */
export function startsWithSpaces(command: Value): Value {
  return matches(itemAt(command ?? [], 0) ?? null, /\S\s+\S/);
}

export const UNSPLIT_ADVICE =
  "holds spaces, and no shell splits it, so it is taken for the name of one program; give each word as an item of its own";
