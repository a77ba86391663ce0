// The wait runs after the change. These find out before it whether the wait can run where Terraform does.
import type { Construct } from "constructs";
import type { Input } from "../terraform/checks/props";
import type { MetaArguments } from "../terraform/stack/definition";
import { defineIf, inlineFile } from "../terraform/stack/elements";
import { ModuleStack } from "../terraform/stack/module-stack";
import { TerraformData } from "../terraform/stack/terraform-data";
import { call, code, expression, isKnown, snakeCase, type Value, type ValueMap } from "../terraform/staged/expression";
import { after, isNull, when } from "../terraform/staged/logic";
import { quoted, sha1, text } from "../terraform/staged/text";
import { scriptEnvironment, shippedScript, type WaitOptions, waitScript } from "./wait";

const SCRIPT = "tools.sh";

/** What the wait will read, so that the check can try its permissions. */
export interface Subject {
  readonly project: Value;
  readonly zone: Value;
  readonly name: Value;
  readonly runtime: Value;
  /** Of a group: `zones/ZONE` or `regions/REGION`. */
  readonly groupLocation?: Value;
}

export function groupSubject(group: Record<"name" | "zone" | "region" | "runtime", Value>, project: Value): Subject {
  const { name, zone, region, runtime } = group;
  const groupLocation = text`${when(isNull(zone), "regions", "zones")}/${when(isNull(zone), region, zone)}`;
  return { project, zone, name, runtime, groupLocation };
}

type CheckedOptions = Pick<Input<WaitOptions>, "tokenFromProvider"> & Partial<Input<WaitOptions>>;

export interface RunnerCheck {
  readonly enabled: Value;
  readonly options: CheckedOptions;
  readonly subject?: Subject;
  /** The prop that turns the check off. */
  readonly switchName?: string;
}

/** The provisioner of a resource that is replaced before each change. What depends on that follows the check. */
export function runnerCheck(scope: Construct, check: RunnerCheck): Pick<MetaArguments, "comment" | "localExec"> {
  const { enabled, options, subject, switchName = "waitForDeploy" } = check;
  if (enabled === false) return {};
  const advice = `set ${ModuleStack.around(scope) ? snakeCase(switchName) : switchName} to false`;
  const environment = scriptEnvironment({ SCRIPT: shippedScript(scope, SCRIPT), ...inputsOf(options, subject) });
  const { command, interpreter, ...others } = running(when(enabled, environment), advice);
  return {
    comment: "Fails the apply before the change, if the wait that follows it could not run here.",
    // A provisioner cannot be left out by a variable. With no interpreter, it takes the system's own shell.
    localExec: { command: when(enabled, command, "exit 0"), interpreter: when(enabled, interpreter), ...others },
  };
}

/** Text that changes with any of these, so that the check runs again. */
export function watching(values: readonly Value[]): Value {
  const known = values.filter(isKnown);
  const digested = [...(known.length > 1 ? [sha1(quoted(known))] : known), ...values.filter((each) => !isKnown(each))];
  return call("sha1", call("jsonencode", digested));
}

/** Metadata for the user's own resource, which comes before the trigger and so cannot be held back by it. */
export function afterRunnerCheck(
  scope: Construct,
  options: CheckedOptions & { checkRunner: Value },
  metadata: Value,
): Value {
  if (options.checkRunner === false) return metadata;
  const check = defineIf(
    options.checkRunner,
    scope,
    "runner_check",
    TerraformData,
    { triggersReplace: watching([metadata]) },
    runnerCheck(scope, { enabled: true, options, switchName: "checkRunner" }),
  );
  return after(check?.self ?? null, metadata);
}

/**
 * Terraform deletes a VM that it replaces before it creates anything that the VM depends on, the check included. Only
 * the deletion of what depends on the VM comes sooner.
 */
export function defineCheckBeforeDeletion(
  scope: Construct,
  enabled: Value,
  instance: (attribute: string) => Value,
  options: CheckedOptions & { runtime: Value },
): void {
  if (enabled === false) return;
  const { runtime } = options;
  const subject = { project: instance("project"), zone: instance("zone"), name: instance("name"), runtime };
  // A provisioner that runs on destroy may read no local, and sees only what the last apply stored.
  const own = {
    CONTAINER_VM_SCRIPT: inlineFile(scope, SCRIPT, waitScript(SCRIPT)),
    CONTAINER_VM_RUNTIME: code("self.triggers_replace.runtime"),
    CONTAINER_VM_BEFORE_DELETION: true,
  };
  const environment = call("merge", own, code("self.input"));
  defineIf(
    enabled,
    scope,
    "runner_check_before_deletion",
    TerraformData,
    {
      triggersReplace: expression({ instance_id: instance("instance_id"), runtime }),
      input: scriptEnvironment(inputsOf(options, subject)),
    },
    {
      comment: "The same for a VM that is replaced, whose deletion does not wait for `declared`.",
      localExec: { when: "destroy", ...running(environment, "remove this resource with terraform state rm") },
    },
  );
}

function inputsOf({ tokenFromProvider, computeEndpoint }: CheckedOptions, subject?: Subject): ValueMap {
  const inputs = Object.entries({ tokenFromProvider, endpoint: computeEndpoint, ...subject });
  const given = inputs.filter(([, value]) => value !== undefined && value !== null);
  return Object.fromEntries(given.map(([name, value]) => [snakeCase(name).toUpperCase(), value as Value]));
}

/** With no `sh`, the error holds only the command, so that is where the advice is. */
function running(environment: Value, wayRound: string): ValueMap {
  return {
    command: `eval "$CONTAINER_VM_SCRIPT" # The wait needs sh, curl and awk: install them, or ${wayRound}`,
    interpreter: ["sh", "-c"],
    quiet: true,
    environment,
  };
}

/** The values of a construct's props, less those that are named. */
export function propsExcept(input: ValueMap, names: readonly string[]): Value[] {
  return Object.entries(input).flatMap(([name, value]) => (names.includes(name) ? [] : [value]));
}
