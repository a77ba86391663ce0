// Every outside program that the checks use, its pinned version, and where it lands.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

export const repositoryRoot = resolve(__dirname, "../..");
export const toolsDirectory = join(repositoryRoot, ".tools");
export const isLinuxRoot = process.platform === "linux" && process.getuid?.() === 0;

export const condaPackages = {
  terraform: ["terraform=1.15.5"],
  oldestTerraform: ["terraform=1.7.5"],
  tofu: ["opentofu=1.11.5"],
  tflint: ["tflint=0.62.1"],
  google6: ["terraform-provider-google=6.49.2"],
  google7: ["terraform-provider-google=7.33.0"],
  null: ["terraform-provider-null=3.2.4"],
  python: ["python=3.11", "pyyaml=6"],
  oldestPython: ["python=3.8", "pyyaml=6"],
  linters: ["python=3.11", "ruff=0.16.9", "mypy=2.3.0", "shellcheck=0.11.0", "actionlint=1.7.12"],
  traefik: ["traefik=3.7.1"],
  grpc: ["grpcurl=1.9.3", "etcd=3.4.16"],
  gcloud: ["google-cloud-sdk=588.0.0"],
  compose: ["docker-compose=5.5.1"],
} as const;

/** With their dependencies, these are the VMs' operating system. Their versions are the distribution's. */
const guestPackages = [
  ...["base-files", "bash", "dash", "coreutils", "diffutils", "findutils", "grep", "sed", "mawk", "tar", "gzip"],
  ...["hostname", "procps", "util-linux", "bsdutils", "mount", "fdisk", "e2fsprogs", "libc-bin", "sudo", "systemd"],
  ...["systemd-sysv", "iproute2", "iptables", "conntrack", "netbase", "curl", "openssl", "jq", "python3"],
  ...["cloud-init", "docker.io", "docker-registry", "busybox-static", "pebble", "wrk", "tzdata"],
];

/** The tests' PostgreSQL, Redis and nginx images are made from these. */
const softwarePackages = ["postgresql", "redis-server", "nginx", "busybox-static", "util-linux", "libc-bin"];

/** Each is unpacked by the script of its name. */
export const debianPackages = {
  guest: guestPackages,
  software: softwarePackages,
  docker28: ["docker.io=28.*", "docker-cli=28.*", "containerd"],
};

export type CondaTool = keyof typeof condaPackages;
export type DebianTool = keyof typeof debianPackages;
export type Tool = CondaTool | DebianTool;

export function isDebianTool(tool: Tool): tool is DebianTool {
  return tool in debianPackages;
}

export const providers = ["google6", "google7", "null"] as const satisfies Tool[];

/** A changed pin gives a new folder, so an old download is never mistaken for the wanted one. */
export function toolDirectory(tool: Tool): string {
  const hash = createHash("sha256").update(recipeOf(tool).join()).digest("hex");
  return join(toolsDirectory, `${tool}-${hash.slice(0, 8)}`);
}

function recipeOf(tool: Tool): readonly unknown[] {
  if (tool === "guest") return [...guestPackages, isLinuxRoot];
  if (tool === "software") return [...softwarePackages, readFileSync(join(__dirname, "software.sh"), "utf8")];
  return isDebianTool(tool) ? debianPackages[tool] : condaPackages[tool];
}

export function toolProgram(tool: Tool, name: string): string {
  return join(toolDirectory(tool), "bin", name);
}

/** Written last, so that an interrupted download starts again. */
export function completionMarker(tool: Tool): string {
  return join(toolDirectory(tool), ".complete");
}

export function isFetched(tool: Tool): boolean {
  return existsSync(completionMarker(tool));
}

/** Terraform's CLI configuration: the mirror with both Google providers, or with just one. */
export function mirrorConfiguration(google?: "google6" | "google7"): string {
  return join(toolsDirectory, `${google ?? "all"}.tfrc`);
}

export function findOnPath(name: string): string | undefined {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((directory) => join(directory, name))
    .find((path) => existsSync(path));
}
