import { ENV_ASSIGNMENT, ENV_ESCAPES, ENV_LINE, ENV_QUOTED_PIECE } from "./env-dialect";
import { cleanText, positionAt, readTextFile } from "./text";

/**
 * Reads `.env` files into a container's `env`: `NAME=value` lines with optional `export`, quotes and comments.
 * Nothing is expanded, and a malformed line is an error.
 */
export class EnvFile {
  /** Reads a file in UTF-8 or UTF-16. A relative path starts at the working directory. */
  public static read(path: string): Record<string, string> {
    return parseEnv(readTextFile(path), path);
  }

  /** Reads the text of a file. */
  public static parse(text: string): Record<string, string> {
    return parseEnv(cleanText(text, ".env"), ".env");
  }

  private constructor() {}
}

function parseEnv(text: string, source: string): Record<string, string> {
  const entries: [string, string][] = [];
  for (const match of `${text}\n`.matchAll(new RegExp(ENV_LINE, "g"))) {
    const [, name, singleQuoted, doubleQuoted, unquoted, malformed]: (string | undefined)[] = match;
    if (malformed !== undefined) {
      throw new Error(`${source}:${positionAt(text, match.index).line}: ${explain(malformed)}`);
    }
    if (name !== undefined) entries.push([name, singleQuoted ?? unquoted ?? unescape(doubleQuoted ?? "")]);
  }
  return Object.fromEntries(entries);
}

function unescape(value: string): string {
  return value.replace(new RegExp(ENV_QUOTED_PIECE, "g"), (piece) =>
    Object.hasOwn(ENV_ESCAPES, piece) ? ENV_ESCAPES[piece] : piece,
  );
}

/** Quotes nothing from the line: even what looks like a name may be the rest of a secret. */
function explain(line: string): string {
  if (line.includes("\xa0")) return "the line has a no-break space; type a plain one, or quote the value";
  if (!line.includes("=")) return 'the line has no "="; write NAME=value, and quote a value that spans lines';
  if (!new RegExp(`^[ \t]*${ENV_ASSIGNMENT}`).test(line)) {
    return 'the name is not valid; use letters, digits, "_", "." or "-"';
  }
  return /^[^=]*=\s*['"]/.test(line)
    ? 'the value\'s quote is never closed, or text follows it; end the line with the quote or a " #" comment'
    : "the value starts with a backtick or a curly quote; put it in straight single or double quotes";
}
