import { canonicalDeclaration } from "../../container/canonical";
import type { ContainerSpec } from "../../container/container";
import { moduleInputHcl } from "../../container/module-input";
import { importDeclaration } from "../../import/declaration";
import { MAX_BYTES, decodeText, readTextFile } from "../../files/text";
import { printLines, printableJson } from "../terminal";
import { containerTypeScript } from "./typescript";

export interface ImportOptions {
  readonly format: keyof typeof PRINTERS;
}

const STDIN = "stdin";

const PRINTERS = {
  ts: containerTypeScript,
  hcl: (container: ContainerSpec) => `locals {\n  container = ${moduleInputHcl(container)}\n}`,
  json: (container: ContainerSpec) => printableJson(canonicalDeclaration(container)),
};

export async function importCommand(file: string, { format }: ImportOptions): Promise<void> {
  const { container, warnings } =
    file === "-" ? importDeclaration(await readStdin(), STDIN) : importDeclaration(readTextFile(file), file);
  printLines(
    process.stderr,
    warnings.map((warning) => `warning: ${warning}`),
  );
  process.stdout.write(`${PRINTERS[format](container)}\n`);
}

async function readStdin(): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > MAX_BYTES) break;
  }
  return decodeText(bytes, STDIN);
}
