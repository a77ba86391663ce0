// Rules that span several fields of a container.
import { type Checks, overKeys, together } from "../terraform/checks";
import { get, isEmpty, keys, mapToList } from "../terraform/collections";
import type { Value } from "../terraform/expression";
import { and, attempt, contains, equals, exceeds, isSet, not, or } from "../terraform/logic";
import { setting } from "../terraform/normalise";
import type { Given } from "../terraform/shape-checks";
import { quoted } from "../terraform/text";
import { type ContainerSpec, RestartPolicy } from "./container";
import { ANY_CONTAINER, MAIN_CONTAINER, SIDECAR, TASK, ULIMIT } from "./container-shape";
import { checkEnvFiles } from "./env-from-file";
import { HEALTH_CHECK } from "./health-check";
import { checkMounts } from "./mount-checks";
import { checkProxy } from "./proxy-checks";
import { namesPassword } from "./rules";

/** The rules for each container by itself. */
export function checkContainers(checks: Checks, given: Given): void {
  const { say } = checks;
  checks.refuseEach(given(MAIN_CONTAINER), (main, path) => ({
    when: and(waitsForExit(main), equals(setting(MAIN_CONTAINER, main, "restartPolicy"), RestartPolicy.ALWAYS)),
    message: say`${path}.<waitForExit> waits for an end that never comes with <restartPolicy> "Always", the default; set that to "Never" or "OnFailure"`,
  }));
  checks.refuseEach(given(HEALTH_CHECK), (check, path) => ({
    when: and(isSet(get(check, "command")), attempt(isEmpty(get(check, "command")), false)),
    message: say`${path}.command is empty; give a program and its arguments`,
  }));
  checks.refuseEach(given(ULIMIT), (limit, path) => {
    const [soft, hard] = [get(limit, "soft"), get(limit, "hard")];
    return {
      when: attempt(and(isSet(hard), not(equals(hard, -1)), or(equals(soft, -1), exceeds(soft, hard))), false),
      message: say`${path}.soft ${quoted(soft)} is above the hard limit; lower it or raise that`,
    };
  });
  checkEnvFiles(checks, given(ANY_CONTAINER));
  checkNamedOnce(checks, given);
  checks.refuseEach(given(TASK), (task, path) => ({
    when: and(...(["command", "args"] as const).map((name) => attempt(isEmpty(get(task, name)), true))),
    message: say`${path} has nothing to run; give it a command, args or both`,
  }));
  checkProxy(checks, given);

  checks.warnEach("passwords_in_env", together(given(ANY_CONTAINER), given(TASK)), (each, path) =>
    overKeys(get(each, "env"), (name) => ({
      when: namesPassword(name),
      message: say`${path}.env name ${quoted(name)} looks like a password, and env values can be read in the VM's metadata and in Terraform's state; move it to <secrets>`,
    })),
  );
}

/** The rules between the containers of one revision. `prefix` tells its locals from another's. */
export function checkTogether(checks: Checks, given: Given, container: Value<ContainerSpec>, prefix: string): void {
  checks.refuseEach(given(SIDECAR), (sidecar, path) => ({
    when: equals(get(sidecar, "name"), setting(MAIN_CONTAINER, container, "name")),
    message: checks.say`${path}.name is also the main container's; give each its own`,
  }));
  checkMounts(checks, given, prefix);
  checks.refuseEach(given(TASK), (task, path) => {
    const taken = mapToList(given(ANY_CONTAINER).byPath, "each", (each) => setting(MAIN_CONTAINER, each, "name"));
    return {
      when: attempt(contains(taken, setting(TASK, task, "name")), false),
      message: checks.say`${path}.name is also a container's; give each its own`,
    };
  });
}

export function waitsForExit(container: Value): Value {
  return setting(MAIN_CONTAINER, container, "waitForExit");
}

export function warnOfUnawaitedExit(checks: Checks, container: Value, waitForDeploy: Value): void {
  checks.warn(
    "exit_not_awaited",
    and(waitsForExit(container), not(waitForDeploy)),
    checks.say`without <waitForDeploy> apply does not wait for the job, despite <container.waitForExit>; turn it on, or remove that`,
  );
}

function checkNamedOnce(checks: Checks, given: Given): void {
  checks.refuseEach(given(ANY_CONTAINER), (container, path) =>
    overKeys(get(container, "secrets"), (name) => ({
      when: attempt(contains(keys(get(container, "env")), name), false),
      message: checks.say`${path} has ${quoted(name)} in both <env> and <secrets>; remove one`,
    })),
  );
}
