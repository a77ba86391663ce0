import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

const root = mkdtempSync(path.join(tmpdir(), "container-vm-test-"));
afterAll(() => rmSync(root, { recursive: true, force: true }));

export const newFolder = () => mkdtempSync(path.join(root, "case-"));

export const fixture = (name: string) => path.join(__dirname, "..", "import", "fixtures", name);

/** Writes a file into a folder of its own. */
export function saved(name: string, content: string | Buffer) {
  const file = path.join(newFolder(), name);
  writeFileSync(file, content);
  return file;
}

const crlf = (text: string) => text.replaceAll("\n", "\r\n");

/** The ways in which editors and shells save the same text. */
export const WAYS_TO_SAVE: [string, (text: string) => Buffer][] = [
  ["UTF-8", (text) => Buffer.from(text)],
  ["UTF-8 with a BOM", (text) => Buffer.from(`\uFEFF${text}`)],
  ["CRLF", (text) => Buffer.from(crlf(text))],
  ["CR", (text) => Buffer.from(text.replaceAll("\n", "\r"))],
  ["PowerShell's UTF-16", (text) => Buffer.from(`\uFEFF${crlf(text)}`, "utf16le")],
  ["UTF-16LE with no BOM", (text) => Buffer.from(text, "utf16le")],
  ["UTF-16BE", (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
  ["UTF-16BE with no BOM", (text) => Buffer.from(text, "utf16le").swap16()],
];
