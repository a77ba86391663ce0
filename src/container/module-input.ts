import { Checks } from "../terraform/checks";
import { hclBlockValue } from "../terraform/layout";
import { readValue } from "../terraform/props";
import type { ContainerSpec } from "./container";
import { CONTAINER } from "./container-shape";

/** A container that holds no token as the modules' `container` input, indented to stand inside a `module` block. */
export function moduleInputHcl(container: ContainerSpec): string {
  return hclBlockValue(readValue(new Checks(), CONTAINER, container, "container"), 1);
}
