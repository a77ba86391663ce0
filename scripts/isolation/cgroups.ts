import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** A control group's folder in one hierarchy. Version 1 has a hierarchy for each controller, version 2 just one. */
export interface Cgroup {
  readonly version: 1 | 2;
  readonly mountPoint: string;
  readonly directory: string;
}

const read = (...path: string[]): string => readFileSync(join(...path), "utf8").trim();

/** Where this process may make groups that stay within its own limits. */
export function ownCgroups(): Cgroup[] {
  const memberships = read("/proc/self/cgroup")
    .split("\n")
    .map((line) => line.split(":"));
  return read("/proc/mounts")
    .split("\n")
    .map((line) => line.split(" "))
    .filter(([, mountPoint, type]) => type.startsWith("cgroup") && mountPoint.startsWith("/sys/fs/cgroup"))
    .map(([, mountPoint, type, options]) => {
      const version = type === "cgroup2" ? 2 : 1;
      const membership = memberships.find(([, controllers]) =>
        version === 2 ? controllers === "" : options.split(",").includes(controllers.split(",")[0]),
      );
      let directory = join(mountPoint, membership?.slice(2).join(":") ?? "").replace(/\/$/, "");
      // In version 2, a group that holds processes cannot hand its controllers down.
      while (version === 2 && directory !== mountPoint && read(directory, "cgroup.subtree_control") === "") {
        directory = dirname(directory);
      }
      return { version, mountPoint, directory };
    });
}

export function childCgroups(parents: readonly Cgroup[], name: string): Cgroup[] {
  return parents.map((parent) => ({ ...parent, directory: join(parent.directory, name) }));
}

export function createCgroups(cgroups: readonly Cgroup[]): void {
  for (const { version, mountPoint, directory } of cgroups) {
    mkdirSync(directory);
    if (version === 2 || !mountPoint.endsWith("cpuset")) continue;
    // A new cpuset has no CPUs, and so takes no process.
    for (const file of ["cpuset.cpus", "cpuset.mems"]) {
      writeFileSync(join(directory, file), read(dirname(directory), file));
    }
  }
}

/** Gives the groups that many times the usual share of a busy processor. */
export function weighCgroups(cgroups: readonly Cgroup[], times: number): void {
  for (const { version, directory } of cgroups) {
    const path = join(directory, version === 2 ? "cpu.weight" : "cpu.shares");
    if (existsSync(path)) writeFileSync(path, String(times * Number(read(path))));
  }
}

/** Goes before a command, which then runs in these groups. */
export function inCgroups(cgroups: readonly Cgroup[]): string[] {
  const script = 'while [ "$1" != -- ]; do echo $$ >"$1/cgroup.procs"; shift; done; shift; exec "$@"';
  return ["sh", "-ec", script, "sh", ...cgroups.map(({ directory }) => directory), "--"];
}

export function delegateControllers(cgroups: readonly Cgroup[]): void {
  for (const { directory } of cgroups.filter(({ version }) => version === 2)) {
    const controllers = read(directory, "cgroup.controllers").replace(/\S+/g, "+$&");
    if (controllers) writeFileSync(join(directory, "cgroup.subtree_control"), controllers);
  }
}
