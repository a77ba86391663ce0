import { chmod, link, mkdir, readdir, rename, stat, writeFile } from "node:fs/promises";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { output } from "../process";
import { CondaTool, condaPackages, findOnPath, providers, toolDirectory, toolsDirectory } from "./catalog";

const micromambaVersion = "2.3.2-0";
const condaPlatforms: Record<string, string | undefined> = {
  "linux-x64": "linux-64",
  "linux-arm64": "linux-aarch64",
  "darwin-x64": "osx-64",
  "darwin-arm64": "osx-arm64",
};
const condaPlatform = condaPlatforms[`${process.platform}-${process.arch}`];

export const canFetchCondaTools = condaPlatform !== undefined;

export async function fetchCondaTool(tool: CondaTool): Promise<void> {
  const isProvider = providers.some((provider) => provider === tool);
  console.error(`Fetching ${condaPackages[tool].join(", ")} from conda-forge into .tools/`);
  await output(await micromamba(), [
    ...["create", "--yes", "--quiet", "--override-channels", "-c", "conda-forge"],
    ...["--root-prefix", join(toolsDirectory, "mamba"), "--prefix", toolDirectory(tool)],
    ...(isProvider ? ["--no-deps"] : []),
    ...condaPackages[tool],
  ]);
  if (isProvider) await mirrorForOpenTofu(join(toolDirectory(tool), "plugins"));
}

async function micromamba(): Promise<string> {
  const path = findOnPath("micromamba") ?? join(toolsDirectory, `micromamba-${micromambaVersion}`);
  if (existsSync(path)) return path;

  const url = `https://github.com/mamba-org/micromamba-releases/releases/download/${micromambaVersion}/micromamba-${condaPlatform}`;
  console.error(`Fetching ${url}`);
  const response = await fetch(url).catch(() => undefined);
  if (!response?.ok) throw new Error(`Could not download ${url}; put micromamba on PATH and try again`);
  await writeFile(`${path}.part`, Buffer.from(await response.arrayBuffer()));
  await chmod(`${path}.part`, 0o755);
  await rename(`${path}.part`, path);
  return path;
}

/** OpenTofu looks for the same providers under its own registry's name, and does not follow linked folders. */
async function mirrorForOpenTofu(plugins: string): Promise<void> {
  const source = join(plugins, "registry.terraform.io");
  for (const entry of await readdir(source, { recursive: true })) {
    if (!(await stat(join(source, entry))).isFile()) continue;
    const target = join(plugins, "registry.opentofu.org", entry);
    await mkdir(dirname(target), { recursive: true });
    await link(join(source, entry), target);
  }
}
