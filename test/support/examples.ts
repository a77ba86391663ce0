import { cpSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "../sandbox";
import { Workspace } from "./workspace";

const root = join(__dirname, "..", "..");

/** The stand-in has no Cloud Storage. Put this in an `override.tf`. */
export const LOCAL_STATE = 'terraform {\n  backend "local" {}\n}\n';

/** An unchanged copy of a folder under `examples/terraform`, with the modules where it looks for them. */
export function exampleInHcl(sandbox: Sandbox, example: string): Workspace {
  const checkout = join(sandbox.directory, "checkout");
  const workspace = new Workspace(sandbox, undefined, join(checkout, "examples", "terraform", example));
  mkdirSync(checkout, { recursive: true });
  if (!existsSync(join(checkout, "modules"))) symlinkSync(join(root, "modules"), join(checkout, "modules"));
  cpSync(join(root, "examples", "terraform", example), workspace.directory, { recursive: true });
  return workspace;
}
