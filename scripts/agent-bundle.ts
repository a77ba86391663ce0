// Packs the agent for metadata. Every VM's state holds a copy, so it is kept small.
import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
// Node's own zlib gives different bytes on different versions and CPUs, and these bytes are the agent's version.
import { gzip } from "pako";
import { sourcePath } from "../src/terraform/package-files";

/** Python files by their path in the package. */
export type Sources = Record<string, string>;

const DOCSTRING = /(?<=(?<![^])|^ *(?:def |class |\)).*:\n)(?<docstringIndent> *)"""(?:\\[^]|[^\\])*?"""$/;
const STRING = /(?<quote>"""|'''|"|')(?:\\[^]|[^\\])*?\k<quote>/;
const COMMENT = / *#.*/;
const INDENT = /^ +/;
const TOKEN = new RegExp([DOCSTRING, STRING, COMMENT, INDENT].map(({ source }) => source).join("|"), "gm");

export function agentSources(): Sources {
  const folder = sourcePath("agent", "container_vm");
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".py"));
  return Object.fromEntries(names.map((name) => [name.replaceAll(sep, "/"), readFileSync(join(folder, name), "utf8")]));
}

/** The value of the metadata key `container-vm-agent`. Equal sources give equal bytes. */
export function packAgent(sources: Sources = agentSources()): string {
  const names = Object.keys(sources).sort();
  // Python source cannot hold a NUL, so one marks the start of each file.
  const archive = names.map((name) => `\0${name}\n${shrink(sources[name])}`).join("");
  const files = {
    "__main__.py": shrink(readFileSync(sourcePath("agent", "unpack.py"), "utf8")),
    "sources.gz.base64": Buffer.from(gzip(archive, { level: 9, memLevel: 9 })).toString("base64"),
  };
  return `${JSON.stringify({ files }, null, 1)}\n`;
}

/** Blanks comments and docstrings, and indents with tabs, which saves a fifth. Every line of code keeps its number. */
function shrink(python: string): string {
  const tabs = (spaces: string): string => spaces.replaceAll("    ", "\t");
  return python.replace(TOKEN, (text, docstringIndent?: string, quote?: string) => {
    if (docstringIndent !== undefined) return `${tabs(docstringIndent)}""${text.replace(/[^\n]/g, "")}`;
    if (quote !== undefined) return text;
    return text.includes("#") ? "" : tabs(text);
  });
}
