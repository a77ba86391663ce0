// Every file that a user hands us becomes text here, whichever editor or shell saved it.
import { isUtf8 } from "node:buffer";
import { closeSync, openSync, readSync } from "node:fs";

export const MAX_BYTES = 1024 * 1024;

const READ_PROBLEMS: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "this is a folder; name a file",
  EACCES: "you may not read this file",
};

/** Reads a file as `decodeText` does. It stops at the size limit, so a huge or endless file costs nothing. */
export function readTextFile(path: string): string {
  const buffer = Buffer.allocUnsafe(MAX_BYTES + 1);
  let length = 0;
  let file: number | undefined;
  try {
    file = openSync(path, "r");
    for (let count = -1; count !== 0 && length < buffer.length; length += count) {
      count = readSync(file, buffer, length, buffer.length - length, null);
    }
  } catch (cause) {
    const { code = "", message } = cause as NodeJS.ErrnoException;
    throw new Error(`${path}: ${READ_PROBLEMS[code] ?? message}`, { cause });
  } finally {
    if (file !== undefined) closeSync(file);
  }
  return decodeText(buffer.subarray(0, length), path);
}

/** UTF-8 or UTF-16, with or without a byte-order mark, as `cleanText`. `source` names the input in errors. */
export function decodeText(bytes: Buffer, source: string): string {
  checkSize(bytes.length, source);
  const encoding = detectEncoding(bytes);
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    // Guessing a legacy code page would silently change passwords.
    const where = encoding === "utf-8" ? `${source}:${firstLineNotInUtf8(bytes)}` : source;
    throw new Error(`${where}: this is not valid ${encoding.toUpperCase()}; save the file as UTF-8`);
  }
  return cleanText(text, source);
}

/** The text with no byte-order mark, and with LF for every kind of line end. */
export function cleanText(text: string, source: string): string {
  checkSize(Buffer.byteLength(text), source);
  if (text.includes("\0")) {
    throw new Error(`${source}: holds NUL characters, so it is binary or in another encoding; save it as UTF-8`);
  }
  return text.replace(/^\uFEFF+/, "").replace(/\r\n?/g, "\n");
}

function checkSize(bytes: number, source: string): void {
  if (bytes > MAX_BYTES) {
    throw new Error(`${source}: is larger than the limit of 1 MB; check that it is the right file`);
  }
}

function detectEncoding(bytes: Buffer): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  // All our formats begin with an ASCII character, half of which is zero in UTF-16.
  if (bytes[1] === 0) return "utf-16le";
  return bytes[0] === 0 ? "utf-16be" : "utf-8";
}

function firstLineNotInUtf8(bytes: Buffer): number {
  const lines = bytes.toString("latin1").split(/\r\n?|\n/);
  return lines.findIndex((line) => !isUtf8(Buffer.from(line, "latin1"))) + 1;
}

/** The line and column, from 1, of an offset into the text. */
export function positionAt(text: string, offset: number): { line: number; column: number } {
  const lines = text.slice(0, offset).split("\n");
  return { line: lines.length, column: lines[lines.length - 1].length + 1 };
}
