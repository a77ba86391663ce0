import { snippets } from "./snippets";
import type { Workspace } from "./workspace";

const [, RECIPE] = snippets("hcl").find(([, code]) => code.includes('resource "terraform_data" "os"'))!;

export const OS_FAMILY = /family += "(.*)"/.exec(RECIPE)![1];

/** The recipe's own resources, as of that month. */
export function osResources(month: string): string {
  return RECIPE.slice(0, RECIPE.indexOf("module ")).replace("2027-01", month);
}

/** The manual's recipe for OS updates, as of that month, for a module called `web` with these inputs. */
export function withOsRecipe(workspace: Workspace, month: string, module: string, inputs: string): Workspace {
  return workspace.useHcl(
    RECIPE.replace("2027-01", month)
      .replace(/\.\/cdktf-container-vm[^"]*/, workspace.source(module))
      .replace(/^ *disks .*\n *container .*/m, () => inputs),
  );
}
