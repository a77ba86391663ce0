// The Terraform modules: each is one construct whose props are the module's variables.
import { App } from "cdktf";
import { readFileSync } from "node:fs";
import { CONTAINER_DECLARATION_FIELDS, ContainerDeclaration } from "../compute/container-declaration";
import { ContainerGroup } from "../compute/container-group";
import { CONTAINER_VM_FIELDS, ContainerVm } from "../compute/container-vm";
import { CONTAINER_GROUP_FIELDS } from "../compute/group-options";
import { REDEPLOY_TRIGGER_FIELDS, RedeployTrigger, type RedeployTriggerProps } from "../redeploy/redeploy-trigger";
import { attribute } from "../terraform/collections";
import { call, code, type Value } from "../terraform/expression";
import { when } from "../terraform/logic";
import { printModule } from "../terraform/module-printer";
import { ModuleStack } from "../terraform/module-stack";
import { propsFrom, type Variable, variable, variablesFor } from "../terraform/module-variables";
import { sourcePath } from "../terraform/package-files";
import { quoted, text } from "../terraform/text";
import { tokenPrinter } from "../terraform/tokens";
import { printFieldTables } from "./field-tables";
import { moduleReadme } from "./readme";
import { UPSTREAM_COMPAT_VARIABLES, UpstreamCompat } from "./upstream-compat";

interface ModuleDefinition {
  readonly variables: readonly Variable[];
  /** What errors and warnings start with, so that each names its VM or group under `for_each`. */
  readonly subject: Value;
  create(stack: ModuleStack): unknown;
}

/** The checks' loops, which are the same in every module. */
const COPIED = ["field-checks.tf", "verdict/main.tf"];

const NAME: Variable = {
  name: "name",
  description: "The VM or group that this is for. Errors and warnings start with it, or else with the image.",
  type: code("string"),
  default: null,
  nullable: true,
};

const IMAGE = attribute(variable("container"), "image");
const NAME_OR_IMAGE = call(
  "try",
  text`"${variable(NAME.name)}"`,
  when(call("issensitive", IMAGE), "container", text`image "${IMAGE}"`),
  "container",
);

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
    variables: [...variablesFor(CONTAINER_DECLARATION_FIELDS), NAME],
    subject: NAME_OR_IMAGE,
    create: (stack) => new ContainerDeclaration(stack, "module", propsFrom(CONTAINER_DECLARATION_FIELDS)),
  },
  "redeploy-trigger": {
    variables: [INSTANCE, GROUP, ...variablesFor(REDEPLOY_TRIGGER_FIELDS)],
    subject: code('try("VM \\"${var.instance.name}\\"", "group \\"${basename(var.group.self_link)}\\"", "trigger")'),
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
    subject: text`VM ${quoted(variable("name"))}`,
    create: (stack) => new ContainerVm(stack, "module", propsFrom(CONTAINER_VM_FIELDS)),
  },
  "container-group": {
    variables: variablesFor(CONTAINER_GROUP_FIELDS),
    subject: text`group ${quoted(variable("name"))}`,
    create: (stack) => new ContainerGroup(stack, "module", propsFrom(CONTAINER_GROUP_FIELDS)),
  },
  "upstream-compat": {
    variables: [...UPSTREAM_COMPAT_VARIABLES, NAME],
    subject: NAME_OR_IMAGE,
    create: (stack) => new UpstreamCompat(stack, "module"),
  },
};

/** Every file under `modules/`, by its path from there. */
export function synthesizeModules(): Map<string, string> {
  const files = new Map<string, string>();
  for (const [name, { variables, subject, create }] of Object.entries(MODULES)) {
    const stack = new ModuleStack(new App({ stackTraces: false }), name);
    create(stack);
    const fieldTables = stack.inputs && printFieldTables(stack.inputs, tokenPrinter(stack));
    for (const [file, content] of printModule(stack, { variables, subject, fieldTables })) {
      files.set(`${name}/${file}`, content);
    }
    for (const file of COPIED) files.set(`${name}/${file}`, read("hcl", file));
    files.set(`${name}/README.md`, moduleReadme(read("introductions", `${name}.md`), variables, stack));
  }
  return files;
}

function read(...path: string[]): string {
  return readFileSync(sourcePath("modules", ...path), "utf8");
}
