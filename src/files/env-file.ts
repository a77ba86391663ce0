import { ENV_DOLLAR, ENV_DOLLAR_ADVICE, ENV_ESCAPES, ENV_LINE, ENV_NAMED, ENV_QUOTED_PIECE } from "./env-dialect";
import { cleanText, readTextFile } from "./text";

/**
 * Reads `.env` files into a container's `env`: `NAME=value` or `NAME: value` lines with optional `export`, quotes and
 * comments. Nothing is expanded, and a `$` that Compose would expand gets a warning. A malformed line is an error.
 */
export class EnvFile {
  /** Reads a file in UTF-8 or UTF-16. A relative path starts at the working directory. */
  public static read(path: string): Record<string, string> {
    return toMap(readEnvEntries(path));
  }

  /** Reads the text of a file. */
  public static parse(text: string): Record<string, string> {
    return toMap(parseEnv(cleanText(text, ".env"), ".env"));
  }

  private constructor() {}
}

export interface EnvEntry {
  readonly name: string;
  readonly value: string;
  /** The file and line, if the value has a `$` that Compose would read otherwise. */
  readonly dollarAt?: string;
}

export function readEnvEntries(path: string): EnvEntry[] {
  return parseEnv(readTextFile(path), path);
}

function toMap(entries: EnvEntry[]): Record<string, string> {
  for (const { name, dollarAt } of entries) {
    if (dollarAt) process.emitWarning(`${dollarAt}: ${name} ${ENV_DOLLAR_ADVICE}`, "EnvFileWarning");
  }
  return Object.fromEntries(entries.map(({ name, value }) => [name, value]));
}

function parseEnv(text: string, source: string): EnvEntry[] {
  const entries: EnvEntry[] = [];
  let line = 1;
  for (const match of `${text}\n`.matchAll(new RegExp(ENV_LINE, "g"))) {
    const [, name, singleQuoted, doubleQuoted, backticked, unquoted, malformed]: (string | undefined)[] = match;
    const place = `${source}:${line}`;
    if (malformed !== undefined) throw new Error(`${place}: ${explain(malformed)}`);
    if (name !== undefined) {
      const value = singleQuoted?.replaceAll("\\'", "'") ?? backticked ?? unquoted ?? unescape(doubleQuoted ?? "");
      entries.push({ name, value, dollarAt: ENV_DOLLAR.test(doubleQuoted ?? unquoted ?? "") ? place : undefined });
    }
    line += match[0].split("\n").length - 1;
  }
  return entries;
}

function unescape(value: string): string {
  return value.replace(new RegExp(ENV_QUOTED_PIECE, "g"), (piece) =>
    Object.hasOwn(ENV_ESCAPES, piece) ? ENV_ESCAPES[piece] : piece,
  );
}

/** Quotes nothing from the line: even what looks like a name may be the rest of a secret. */
function explain(line: string): string {
  if (line.includes("\xa0")) return "the line has a no-break space; type a plain one, or quote the value";
  if (!/=|:[ \t]/.test(line)) return 'the line has no "="; write NAME=value, and quote a value that spans lines';
  const start = new RegExp(`^[ \t]*${ENV_NAMED}(?:=|:[ \t])[ \t]*`).exec(line);
  if (!start) return 'the name is not valid; use letters, digits, "_", ".", "-", ":" or square brackets';
  return /^['"`]/.test(line.slice(start[0].length))
    ? 'the value\'s quote is never closed, or text follows it; end the line with the quote or a " #" comment'
    : "the value starts with a curly quote; put it in straight single or double quotes";
}
