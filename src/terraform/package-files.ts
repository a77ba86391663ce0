import { readFileSync } from "node:fs";
import path from "node:path";

/** The path of a file under `src`. Scripts and the agent ship as they are, so this holds from `lib/js` too. */
export function sourcePath(...parts: string[]): string {
  return path.join(__dirname, "..", "..", "src", ...parts);
}

const INCLUDE_LINE = /^(?:\. \.\/|# @include )(\S+)\n/gm;

/**
 * A script as one text, because it travels in an environment variable or in metadata.
 * A line `. ./NAME`, or `# @include NAME` inside a quoted here-document, gives way to that neighbouring file.
 */
export function readScript(file: string): string {
  if (path.basename(file) === "__main__.py") return joinPackage(file, new Set());
  return readFileSync(file, "utf8").replace(INCLUDE_LINE, (_line, name: string) =>
    readScript(path.join(path.dirname(file), name)),
  );
}

const NEIGHBOUR_IMPORT = /^from \.(\w+) import .*\n/gm;
const FUTURE_IMPORT = /^from __future__ import .*\n\n/m;

/** A Python package as one program. The first import of each module gives way to its text, and later ones go. */
function joinPackage(file: string, joined: Set<string>): string {
  return readFileSync(file, "utf8").replace(NEIGHBOUR_IMPORT, (_line, name: string) => {
    if (joined.has(name)) return "";
    joined.add(name);
    // Python takes this line only at the top of a program.
    return `${joinPackage(path.join(path.dirname(file), `${name}.py`), joined).replace(FUTURE_IMPORT, "")}\n\n`;
  });
}
