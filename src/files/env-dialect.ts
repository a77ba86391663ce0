// The grammar of .env files. Terraform runs these patterns too, so they use only what RE2 and JavaScript share.

const SPACE = String.raw`[ \t]`;
const COMMENT = String.raw`#[^\n]*`;

// A ":" is part of a name only inside it, as in .NET's `Logging:Level`. At its end it takes the place of "=".
const NAME_PART = String.raw`[A-Za-z0-9_.\[\]-]+`;

/** The start of an entry. Its group is the name. */
export const ENV_NAMED = `(?:export${SPACE}+)?(${NAME_PART}(?::+${NAME_PART})*)${SPACE}*`;

// `\'` is an escape only where it cannot be the end of the value, as it is in `'C:\temp\'`.
const SINGLE_QUOTED = String.raw`'([^']*(?:\\'[^']*)*?)'`;
const DOUBLE_QUOTED = String.raw`"([^"\\]*(?:\\[\s\S][^"\\]*)*)"`;
const BACKTICKED = String.raw`\x60([^\x60]*)\x60`;
// Curly quotes and no-break spaces come from pasting, and would become part of the value unseen. They need real quotes.
const BLANK = String.raw` \t\n\xa0`;
const UNQUOTED = String.raw`([^${BLANK}'"\x60‘’“”„][^${BLANK}]*(?:${SPACE}+[^${BLANK}#][^${BLANK}]*)*)`;
// The empty value is tried first, which makes a comment of `NAME= #text` and of `NAME: #text`.
const VALUE = `(?:${SPACE}*(?:${SINGLE_QUOTED}|${DOUBLE_QUOTED}|${BACKTICKED}|${UNQUOTED}))??`;
const ENTRY = `${ENV_NAMED}(?::|(?:=|:${SPACE})${VALUE})(?:${SPACE}+${COMMENT}|${SPACE}*)`;

/**
 * One line with its line end, or several if a quoted value spans them. Successive matches cover the whole of any text
 * that ends in LF. The groups are: the name; the value in single quotes, double quotes, backticks or none; and a
 * malformed line. Blank lines and comments set none of them, and `NAME=` sets only the first.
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

/** What Compose would not leave as it is, outside single quotes: `${VAR}`, `$VAR`, `$$` and `\$`. */
export const ENV_DOLLAR = /\$[A-Za-z_{$]|\\\$/;

/** Follows the place and the name. */
export const ENV_DOLLAR_ADVICE =
  "keeps its value as written, where Compose would expand ${VAR} and $VAR, and read $$ and \\$ as one $; " +
  "write the text that the container should get, in single quotes";
