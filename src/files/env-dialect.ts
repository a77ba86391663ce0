// The grammar of .env files. Terraform runs these patterns too, so they use only what RE2 and JavaScript share.

const SPACE = String.raw`[ \t]`;
const COMMENT = String.raw`#[^\n]*`;

/** What comes before the value. Its group is the name. */
export const ENV_ASSIGNMENT = String.raw`(?:export${SPACE}+)?([A-Za-z0-9_.-]+)${SPACE}*=`;

const SINGLE_QUOTED = String.raw`'([^']*)'`;
const DOUBLE_QUOTED = String.raw`"([^"\\]*(?:\\[\s\S][^"\\]*)*)"`;
// Backticks quote in some dialects and run a command in others. Curly quotes and no-break spaces come from pasting,
// and would become part of the value unseen. All need real quotes around them.
const BLANK = String.raw` \t\n\xa0`;
const UNQUOTED = String.raw`([^${BLANK}'"\x60‘’“”„][^${BLANK}]*(?:${SPACE}+[^${BLANK}#][^${BLANK}]*)*)`;
// The empty value is tried first, which makes a comment of `NAME= #text`.
const VALUE = `(?:${SPACE}*(?:${SINGLE_QUOTED}|${DOUBLE_QUOTED}|${UNQUOTED}))??`;
const ENTRY = `${ENV_ASSIGNMENT}${VALUE}(?:${SPACE}+${COMMENT}|${SPACE}*)`;

/**
 * One line with its line end, or several if a quoted value spans them. Successive matches cover the whole of any text
 * that ends in LF. The groups are: name, single-quoted value, double-quoted value, unquoted value, malformed line.
 * Blank lines and comments set none of them, and `NAME=` sets only the first.
 */
export const ENV_LINE = String.raw`${SPACE}*(?:${ENTRY}|${COMMENT})?\n|([^\n]+)\n`;

/** Cuts a double-quoted value into escapes and the runs of text between them. */
export const ENV_QUOTED_PIECE = String.raw`\\[\s\S]|[^\\]+`;

/** What those pieces stand for. Any other piece stands for itself. */
export const ENV_ESCAPES: Readonly<Record<string, string>> = {
  "\\n": "\n",
  "\\r": "\r",
  "\\t": "\t",
  '\\"': '"',
  "\\\\": "\\",
};
