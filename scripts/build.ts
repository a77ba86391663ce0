// npm run build
import { join } from "node:path";
import { buildPackage } from "./package";
import { runMain } from "./process";
import { repositoryRoot } from "./tools/catalog";

runMain(async () => {
  await buildPackage(join(repositoryRoot, "lib"));
  return 0;
});
