import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { lock } from "proper-lockfile";
import { output } from "../process";
import * as catalog from "./catalog";
import { Tool, toolDirectory, toolsDirectory } from "./catalog";
import { fetchCondaTool } from "./conda";

export { canFetchCondaTools } from "./conda";
export const canFetchGuest = process.platform === "linux" && catalog.findOnPath("apt-get") !== undefined;

/** What `cdktf deploy` needs to run against the sandbox. */
export const sandboxTools: Tool[] = ["terraform", "google6", "null", ...(canFetchGuest ? ["guest" as const] : [])];

/** Fetches the tools that are missing. Several processes may call it at once. */
export async function fetchTools(tools: readonly Tool[]): Promise<void> {
  const isMissing = (tool: Tool): boolean =>
    !catalog.isFetched(tool) && !(tool === "gcloud" && catalog.findOnPath("gcloud"));

  await mkdir(toolsDirectory, { recursive: true });
  if (tools.some(isMissing)) {
    const release = await lock(toolsDirectory, {
      lockfilePath: join(toolsDirectory, "lock"),
      stale: 30_000,
      retries: { retries: 1800, factor: 1, minTimeout: 1000 },
    });
    try {
      for (const tool of tools) if (isMissing(tool)) await fetchTool(tool);
    } finally {
      await release();
    }
  }
  await configureMirrors();
}

async function fetchTool(tool: Tool): Promise<void> {
  await rm(toolDirectory(tool), { recursive: true, force: true });
  await (catalog.isDebianTool(tool) ? fetchDebianTool(tool) : fetchCondaTool(tool));
  await writeFile(catalog.completionMarker(tool), "");
}

async function fetchDebianTool(tool: catalog.DebianTool): Promise<void> {
  const packages = catalog.debianPackages[tool];
  console.error(`Unpacking into .tools/, with their dependencies and without installing them:`);
  console.error(`  ${packages.join(" ")}`);
  await output("sh", [join(__dirname, `${tool}.sh`), toolDirectory(tool), ...packages]);
}

async function configureMirrors(): Promise<void> {
  for (const google of [undefined, "google6", "google7"] as const) {
    const mirrors = (google ? ([google, "null"] as const) : catalog.providers)
      .filter(catalog.isFetched)
      .map(
        (tool) => `  filesystem_mirror {\n    path = ${JSON.stringify(join(toolDirectory(tool), "plugins"))}\n  }\n`,
      );
    const path = catalog.mirrorConfiguration(google);
    await writeFile(`${path}.${process.pid}`, `provider_installation {\n${mirrors.join("")}}\n`);
    await rename(`${path}.${process.pid}`, path);
  }
}
