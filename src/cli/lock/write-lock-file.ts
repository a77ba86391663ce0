import { existsSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { messageOf } from "../terminal";

/** Replaces the file in one step, so that a full disk or an interrupt leaves the old one whole. */
export function writeLockFile(file: string, digests: ReadonlyMap<string, string>): void {
  const images = Object.fromEntries([...digests].sort(([one], [other]) => (one < other ? -1 : 1)));
  const exists = existsSync(file);
  // Renaming over a symbolic link would cut the tie to a shared file.
  const target = exists ? realpathSync(file) : file;
  const draft = `${target}.${process.pid}.tmp`;
  try {
    const mode = exists ? statSync(target).mode : undefined;
    writeFileSync(draft, `${JSON.stringify({ format: 1, images }, null, 2)}\n`, { mode, flush: true });
    renameSync(draft, target);
  } catch (cause) {
    if (existsSync(draft)) rmSync(draft);
    throw new Error(`${file}: cannot be written (${messageOf(cause)})`, { cause });
  }
}
