import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { readScript, sourcePath } from "../terraform/package-files";

/** The agent's code as it travels in metadata: JSON that maps each file name to its text. */
export function agentBundle(): string {
  const folder = sourcePath("agent", "container_vm");
  const names = readdirSync(folder).filter((name) => name.endsWith(".py"));
  const files = names.sort().map((name) => [name, readFileSync(`${folder}/${name}`, "utf8")]);
  return `${JSON.stringify({ files: Object.fromEntries(files) }, null, 1)}\n`;
}

/** The version that an agent started from `bundle` reports. */
export function agentVersion(bundle: string): string {
  return createHash("sha256").update(bundle).digest("hex").slice(0, 12);
}

/** The script that cloud-init runs at every boot to start the agent. */
export function bootScript(): string {
  return readScript(sourcePath("agent", "boot", "boot.sh"));
}
