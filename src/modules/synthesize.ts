// The Terraform modules: each is one construct whose props are the module's variables.
import { App } from "cdktf";
import { readFileSync } from "node:fs";
import { CONTAINER_DECLARATION_FIELDS, ContainerDeclaration } from "../compute/container-declaration";
import { ContainerGroup } from "../compute/container-group";
import { CONTAINER_VM_FIELDS, ContainerVm } from "../compute/container-vm";
import { CONTAINER_GROUP_FIELDS } from "../compute/group-options";
import { REDEPLOY_TRIGGER_FIELDS, RedeployTrigger, type RedeployTriggerProps } from "../redeploy/redeploy-trigger";
import { call, code } from "../terraform/expression";
import { printModule } from "../terraform/module-printer";
import { ModuleStack } from "../terraform/module-stack";
import { propsFrom, type Variable, variable, variablesFor } from "../terraform/module-variables";
import { sourcePath } from "../terraform/package-files";
import { moduleReadme } from "./readme";
import { UPSTREAM_COMPAT_VARIABLES, UpstreamCompat } from "./upstream-compat";

interface ModuleDefinition {
  readonly variables: readonly Variable[];
  create(stack: ModuleStack): unknown;
}

const STRING = code("string");

const INSTANCE: Variable = {
  name: "instance",
  description: "The google_compute_instance, or google_compute_instance_from_template, as a whole. Give this or group.",
  type: call("object", {
    name: STRING,
    zone: STRING,
    project: STRING,
    instance_id: STRING,
    metadata: call("map", STRING),
  }),
  default: null,
  nullable: true,
};

const GROUP: Variable = {
  name: "group",
  description: "The google_compute_instance_group_manager, or the regional one, as a whole. Give this or instance.",
  type: call("object", { project: STRING, self_link: STRING, instance_group: STRING }),
  default: null,
  nullable: true,
};

const MODULES: Record<string, ModuleDefinition> = {
  "container-declaration": {
    variables: variablesFor(CONTAINER_DECLARATION_FIELDS),
    create: (stack) => new ContainerDeclaration(stack, "module", propsFrom(CONTAINER_DECLARATION_FIELDS)),
  },
  "redeploy-trigger": {
    variables: [INSTANCE, GROUP, ...variablesFor(REDEPLOY_TRIGGER_FIELDS)],
    create: (stack) => {
      const props = {
        ...propsFrom<object>(REDEPLOY_TRIGGER_FIELDS),
        instance: variable(INSTANCE.name),
        group: variable(GROUP.name),
      };
      return new RedeployTrigger(stack, "module", props as unknown as RedeployTriggerProps);
    },
  },
  "container-vm": {
    variables: variablesFor(CONTAINER_VM_FIELDS),
    create: (stack) => new ContainerVm(stack, "module", propsFrom(CONTAINER_VM_FIELDS)),
  },
  "container-group": {
    variables: variablesFor(CONTAINER_GROUP_FIELDS),
    create: (stack) => new ContainerGroup(stack, "module", propsFrom(CONTAINER_GROUP_FIELDS)),
  },
  "upstream-compat": {
    variables: UPSTREAM_COMPAT_VARIABLES,
    create: (stack) => new UpstreamCompat(stack, "module"),
  },
};

/** Every file under `modules/`, by its path from there. */
export function synthesizeModules(): Map<string, string> {
  const files = new Map<string, string>();
  for (const [name, { variables, create }] of Object.entries(MODULES)) {
    const stack = new ModuleStack(new App({ stackTraces: false }), name);
    create(stack);
    const introduction = readFileSync(sourcePath("modules", "introductions", `${name}.md`), "utf8");
    for (const [file, content] of printModule(stack, variables)) files.set(`${name}/${file}`, content);
    files.set(`${name}/README.md`, moduleReadme(introduction, variables, stack));
  }
  return files;
}
