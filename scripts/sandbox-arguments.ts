import { homedir } from "node:os";
import { resolve } from "node:path";

export interface SandboxArguments {
  /** Archives by reference. */
  readonly images: Record<string, string>;
  readonly command: string[];
}

export const usage = `Usage: npm run sandbox -- [--image REFERENCE=ARCHIVE]… COMMAND…
For example: npm run sandbox -- --image postgres:16=postgres.tar bash
ARCHIVE is a file from \`docker save\`, or a tar of an OCI layout. It may be gzipped.`;

/** Options end at the command, so that its own are left alone. Relative paths start from `folder`. */
export function parseArguments(argv: readonly string[], folder: string): SandboxArguments {
  const images = new Map<string, string>();
  const command = [...argv];
  while (command[0]?.startsWith("-")) {
    const [option, inline] = command.splice(0, 1)[0].split(/=(.*)/s);
    if (option === "--") break;
    if (option !== "--image") throw new Error(`There is no option ${option}`);
    const value = inline ?? command.shift() ?? "";
    const [reference, archive] = value.split(/=(.*)/s);
    if (!reference || !archive) throw new Error(`--image "${value}" is not REFERENCE=ARCHIVE`);
    if (images.has(reference)) throw new Error(`--image names ${reference} twice; give each archive its own tag`);
    // Shells leave a ~ alone in the middle of a word.
    images.set(reference, resolve(folder, archive.replace(/^~(?=\/)/, homedir)));
  }
  if (command.length === 0) throw new Error("The command to run is missing");
  return { images: Object.fromEntries(images), command };
}
