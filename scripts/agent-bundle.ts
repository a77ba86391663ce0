// Packs the agent for metadata. Every VM's state holds a copy, so it is kept small.
import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
// Node's own zlib gives different bytes on different versions and CPUs, and these bytes are the agent's version.
import { gzip } from "pako";
import { sourcePath } from "../src/terraform/package-files";

/** Python files by their path in the package. */
export type Sources = Record<string, string>;

const DOCSTRING = /(?<=(?<![^])|^ *(?:def |class |\)).*:\n)(?<indent> *)"""(?:\\[^]|[^\\])*?"""$/;
const STRING = /(?<quote>"""|'''|"|')(?:\\[^]|[^\\])*?\k<quote>/;
const COMMENT = / *#.*/;
const PROSE_OR_STRING = new RegExp([DOCSTRING, STRING, COMMENT].map(({ source }) => source).join("|"), "gm");

export function agentSources(): Sources {
  const folder = sourcePath("agent", "container_vm");
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".py"));
  return Object.fromEntries(names.map((name) => [name.replaceAll(sep, "/"), readFileSync(join(folder, name), "utf8")]));
}

/** The value of the metadata key `container-vm-agent`. Equal sources give equal bytes. */
export function packAgent(sources: Sources = agentSources()): string {
  const names = Object.keys(sources).sort();
  const archive = JSON.stringify(Object.fromEntries(names.map((name) => [name, withoutProse(sources[name])])));
  const files = {
    "__main__.py": withoutProse(readFileSync(sourcePath("agent", "unpack.py"), "utf8")),
    "sources.json.gz.base64": Buffer.from(gzip(archive, { level: 9, memLevel: 9 })).toString("base64"),
  };
  return `${JSON.stringify({ files }, null, 1)}\n`;
}

/** Blanks comments and docstrings, which are a sixth of the archive. Every line of code keeps its number. */
function withoutProse(python: string): string {
  return python.replace(PROSE_OR_STRING, (text, indent?: string, quote?: string) => {
    if (quote !== undefined) return text;
    return indent === undefined ? "" : `${indent}""${text.replace(/[^\n]/g, "")}`;
  });
}
