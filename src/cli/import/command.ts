import { buffer } from "node:stream/consumers";
import { canonicalDeclaration } from "../../spec/canonical";
import type { ContainerSpec } from "../../spec/container";
import { importDeclaration } from "../../konlet/import/declaration";
import { decodeText, readTextFile } from "../../files/text";
import { printLines, printableJson } from "../terminal";
import { type ComposeFlags, type Printed, printCompose } from "./compose";
import { containerHcl } from "./hcl";
import { containerTypeScript } from "./typescript";

export interface ImportOptions extends ComposeFlags {
  readonly file?: string[];
}

const CONTAINER_PRINTERS = {
  ts: containerTypeScript,
  hcl: containerHcl,
  json: (container: ContainerSpec) => printableJson(canonicalDeclaration(container)),
};

export async function importCommand(named: string[], { file = [], ...flags }: ImportOptions): Promise<void> {
  const files = [...named, ...file];
  if (files.length === 0) throw new Error("missing required argument 'file'");
  const input = files.includes("-") ? decodeText(await buffer(process.stdin), "stdin") : undefined;
  const [source, text] = files[0] === "-" ? ["stdin", input!] : [files[0], readTextFile(files[0])];
  const hasComposeFlags = files.length > 1 || Object.keys(flags).some((flag) => flag !== "format");
  if (hasComposeFlags && hasKey(text, "spec")) {
    throw new Error(`${source}: is a konlet declaration, which takes no other file and no option but --format`);
  }
  const isCompose = hasComposeFlags || looksLikeCompose(source, text);
  const { code, warnings, notes } = isCompose ? printCompose(files, input, flags) : printKonlet(text, source, flags);
  printLines(process.stderr, [...warnings.map((each) => `warning: ${each}`), ...notes.map((each) => `note: ${each}`)]);
  process.stdout.write(`${code}\n`);
}

function printKonlet(text: string, source: string, { format }: ImportOptions): Printed {
  const { container, warnings } = importDeclaration(text, source);
  return { code: CONTAINER_PRINTERS[format](container), warnings, notes: [] };
}

/** By its top-level keys. One that has neither kind's is broken, and its name tells whose error will help. */
function looksLikeCompose(source: string, text: string): boolean {
  const isNamedSo = /compose[^/\\]*$/i.test(source) && !hasKey(text, "kind", "metadata", "properties");
  return !hasKey(text, "spec") && (hasKey(text, "services", "include") || isNamedSo);
}

/** A top-level key is indented as far as the first key is, or follows a brace or a comma if the file is one line. */
function hasKey(text: string, ...names: string[]): boolean {
  const [firstLine = "", indent = ""] = /^( *)\{?[^\s#].*:.*/m.exec(text) ?? [];
  const start = firstLine.trimStart().startsWith("{") ? "[{,]\\s*" : `^${indent}`;
  return new RegExp(`${start}["']?(${names.join("|")})["']? *:`, "m").test(text);
}
