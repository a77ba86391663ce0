// docs/backups.md, as something that a test can follow.
import type { Sandbox } from "../sandbox";
import { type RunResult, tools } from "../sandbox/tools";
import { CONTAINER_VM } from "./command";
import { blocks, page } from "./guide";
import type { Workspace } from "./workspace";

const [functions, take, list, load, oneTable, whole, forget, start] = blocks(page("backups.md"), "sh");

export const BACKUP_STEPS = { take, list, load, oneTable, whole, forget, start };

export function tryBackupSteps(sandbox: Sandbox, workspace: Workspace, script: string, dump = ""): Promise<RunResult> {
  const quoted = [process.execPath, ...CONTAINER_VM].map((word) => `'${word}'`).join(" ");
  const programs = `container-vm() { ${quoted} "$@"; }; terraform() { '${tools.terraform}' "$@"; }`;
  return sandbox.run("bash", ["-ec", `${programs}\n${functions}DUMP=${dump}\n${script}`], { cwd: workspace.directory });
}

/** Throws unless they succeed. */
export async function followBackupSteps(...given: Parameters<typeof tryBackupSteps>): Promise<string> {
  const { status, stdout, output } = await tryBackupSteps(...given);
  if (status !== 0) throw new Error(output);
  return stdout;
}
