// `npm run generate` rewrites everything that is derived from the constructs. Tests fail while any of it is stale.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { generatedFiles, root, staleFiles } from "./generated";

const files = generatedFiles();
for (const name of staleFiles(files)) {
  const content = files.get(name);
  if (content === undefined) {
    rmSync(join(root, name));
  } else {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  console.log(`${content === undefined ? "removed" : "wrote"} ${name}`);
}
