// Imports projects that a test writes, with the real Compose.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { containerVm } from "../cli/harness";
import { withCompose } from "../support/compose-shop";
import { newFolder } from "../support/saved-files";

export type Files = Record<string, string | Buffer>;

const startedIn = process.cwd();
afterEach(() => process.chdir(startedIn));

/** Writes a project, and goes into its folder. */
export function enterProject(compose: string | object, files: Files = {}): string {
  const folder = join(newFolder(), "laptop-folder");
  const text = typeof compose === "string" ? compose : JSON.stringify(compose);
  for (const [name, content] of Object.entries({ "compose.yaml": text, ...files })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  process.chdir(folder);
  process.env.PATH = withCompose();
  return folder;
}

/** Services that each have an image, and are always restarted unless they say otherwise. */
export function stackOf(services: Record<string, object>, rest: object = {}): object {
  const whole = Object.entries(services).map(([name, keys]) => [name, { image: "a:1", restart: "always", ...keys }]);
  return { services: Object.fromEntries(whole), ...rest };
}

/** The module's inputs, and what was said of them. */
export async function imported(...args: string[]) {
  const { code, stdout, stderr } = await containerVm("import", "compose.yaml", "--format", "json", ...args);
  if (code !== 0) throw new Error(stderr);
  return { ...JSON.parse(stdout), stdout, said: stderr };
}

/** The errors, without the word "error". */
export async function refusals(...args: string[]): Promise<string[]> {
  const { code, stdout, stderr } = await containerVm("import", "compose.yaml", ...args);
  expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
  return stderr.match(/(?<=^error: ).*/gm)!;
}

export const starting = (...starts: string[]) =>
  starts.map((start) => expect.stringMatching(new RegExp(`^${start.replace(/[^\w ]/g, "\\$&")}`)));
