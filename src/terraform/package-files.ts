import { readFileSync } from "node:fs";
import path from "node:path";

/** The path of a file under `src`. Scripts and the agent ship as they are, so this holds from `lib` too. */
export function sourcePath(...parts: string[]): string {
  return path.join(__dirname, "..", "..", "src", ...parts);
}

const INCLUDE_LINE = /^(?:\. \.\/|# @include )(\S+)\n/gm;

/**
 * A script as one text, because it travels in an environment variable or in metadata.
 * A line `. ./NAME`, or `# @include NAME` inside a quoted here-document, gives way to that neighbouring file.
 */
export function readScript(file: string): string {
  return readFileSync(file, "utf8").replace(INCLUDE_LINE, (_line, name: string) =>
    readScript(path.join(path.dirname(file), name)),
  );
}
