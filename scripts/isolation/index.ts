import { spawn } from "node:child_process";
import { mkdtempSync, readlinkSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { exitStatus, runAttached } from "../process";
import { isFetched, isLinuxRoot, toolProgram } from "../tools/catalog";
import {
  Cgroup,
  childCgroups,
  createCgroups,
  delegateControllers,
  inCgroups,
  ownCgroups,
  weighCgroups,
} from "./cgroups";

/**
 * The command's share of a busy processor, where each VM has 1. Without a group of its own, each of Terraform's threads
 * may get as much as all VMs together, and the VMs' timeouts run out.
 */
const COMMAND_WEIGHT = 3;

export const isolationNeeds = "root on Debian 12 or a Linux like it, such as a VM or a privileged container";

/** Call it once the sandbox's tools are fetched. */
export function canIsolate(): boolean {
  return isLinuxRoot && isFetched("guest");
}

export function isIsolated(): boolean {
  const network = process.env.SANDBOX_NETWORK;
  return network !== undefined && network === readlinkSync("/proc/self/ns/net");
}

/** The control groups under which VMs make their own. */
export function isolationCgroups(): Cgroup[] {
  return JSON.parse(process.env.SANDBOX_CGROUPS ?? "[]");
}

/** Removes the groups on `finish`, or when this process dies. */
export function startJanitor(cgroups: readonly Cgroup[]): { finish(): Promise<number> } {
  const janitor = spawn("sh", [join(__dirname, "janitor.sh"), ...cgroups.map(({ directory }) => directory)], {
    detached: true,
    stdio: ["pipe", "ignore", "inherit"],
  });
  const status = exitStatus(janitor);
  return {
    finish: () => {
      janitor.stdin.end();
      return status;
    },
  };
}

export interface IsolationOptions {
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
}

/**
 * Runs a command on this terminal, in namespaces that have no route out and leave nothing behind, and gives its exit
 * status. Where `canIsolate` is false, the command only gets a temporary folder of its own.
 */
export async function runIsolated(
  command: string,
  args: readonly string[],
  { cwd, env = process.env }: IsolationOptions = {},
): Promise<number> {
  if (isIsolated()) return runAttached(command, args, { cwd, env });
  if (!canIsolate()) return runWithOwnTemporaryFolder(command, args, { cwd, env });

  const cgroups = childCgroups(ownCgroups(), `container-vm-sandbox-${process.pid}`);
  const commandCgroups = childCgroups(cgroups, "command");
  const janitor = startJanitor(cgroups);
  try {
    createCgroups(cgroups);
    delegateControllers(cgroups);
    createCgroups(commandCgroups);
    weighCgroups(commandCgroups, COMMAND_WEIGHT);
    return await runAttached(
      "setpriv",
      [
        ...["--pdeathsig", "KILL", ...inCgroups(commandCgroups)],
        ...["unshare", "--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"],
        ...["sh", join(__dirname, "init.sh"), toolProgram("guest", "ip"), command, ...args],
      ],
      // unshare blocks SIGTERM.
      { cwd, env: { ...env, SANDBOX_CGROUPS: JSON.stringify(cgroups) }, killSignal: "SIGKILL" },
    );
  } finally {
    await janitor.finish();
  }
}

/** Runs the current script again through `runIsolated`, with the same arguments. Gives undefined in that second run. */
export async function rerunIsolated(): Promise<number | undefined> {
  if (process.env.SANDBOX_SCRIPT === process.argv[1]) return undefined;
  return runIsolated(process.execPath, [...process.execArgv, ...process.argv.slice(1)], {
    env: { ...process.env, SANDBOX_SCRIPT: process.argv[1] },
  });
}

async function runWithOwnTemporaryFolder(
  command: string,
  args: readonly string[],
  { cwd, env }: IsolationOptions,
): Promise<number> {
  const folder = mkdtempSync(join(tmpdir(), "cvm-"));
  try {
    return await runAttached(command, args, { cwd, env: { ...env, TMPDIR: folder } });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
