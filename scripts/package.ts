import { rm } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import { output } from "./process";
import { repositoryRoot } from "./tools/catalog";

/** Writes the package's code and types into `lib`, in place of all that is there. */
export async function buildPackage(lib: string): Promise<void> {
  await rm(lib, { recursive: true, force: true });
  // `npm run lint` checks the types.
  const compiler = [require.resolve("typescript/bin/tsc"), "--noCheck", "--project", "tsconfig.build.json"];
  await output(process.execPath, [...compiler, "--outDir", join(lib, "types")], { cwd: repositoryRoot });
  // One file each, as Node takes longer to find and load sixty than the constructs take to run.
  await build({
    absWorkingDir: repositoryRoot,
    entryPoints: { index: "src/index.ts", cli: "src/cli/main.ts" },
    outdir: join(lib, "js"),
    bundle: true,
    packages: "external",
    platform: "node",
    target: "node20",
  });
}
