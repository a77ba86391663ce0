// Rules that span several fields of a container.
import { type Checks, eachEntry, type Finding, overKeys, together } from "../terraform/checks/checks";
import type { Given } from "../terraform/checks/props";
import { flatten, get, isEmpty, keys, pluck } from "../terraform/staged/collections";
import type { Value } from "../terraform/staged/expression";
import { and, contains, equals, exceeds, isNull, isSet, not, or, when } from "../terraform/staged/logic";
import { matches, quoted } from "../terraform/staged/text";
import { RestartPolicy } from "./container";
import { ANY_CONTAINER, MAIN_CONTAINER, TASK, ULIMIT } from "./container-shape";
import { checkEnvFiles, overFileNames } from "./env-from-file";
import { HEALTH_CHECK } from "./health-check";
import { imageUsers } from "./image-lock";
import { NOT_PULLABLE, OVERLONG_REFERENCE } from "./image-reference";
import { checkMounts } from "./mount-checks";
import { checkNetwork } from "./network-checks";
import { namesPassword } from "./passwords";
import { checkProxy } from "./proxy-checks";
import { startsWithSpaces, UNSPLIT_ADVICE } from "./rules";
import { SECRET } from "./secret";
import type { Services } from "./services";

/** The rules for each container by itself. */
export function checkContainers(checks: Checks, given: Given, services: Services): void {
  const { say } = checks;
  checks.about("Rules that span several fields of a container.");
  checks.refuseEach(given(MAIN_CONTAINER), (main, path) => ({
    when: and(get(main, "waitForExit"), equals(get(main, "restartPolicy"), RestartPolicy.ALWAYS)),
    message: say`${path}.<waitForExit> waits for an end that never comes with <restartPolicy> "Always", the default; set that to "Never" or "OnFailure"`,
  }));
  checks.refuseEach(given(HEALTH_CHECK), (check, path) => ({
    when: when(isSet(get(check, "command")), isEmpty(get(check, "command")), false),
    message: say`${path}.command is empty; give a program and its arguments`,
  }));
  checks.refuseEach(given(ULIMIT), (limit, path) => {
    const [soft, hard] = [get(limit, "soft"), get(limit, "hard")];
    return {
      when: when(isSet(hard), and(not(equals(hard, -1)), or(equals(soft, -1), exceeds(soft, hard))), false),
      message: say`${path}.soft ${quoted(soft)} is above the hard limit; lower it or raise that`,
    };
  });
  checks.refuseEach(given(SECRET), (secret, path) => ({
    when: and(isSet(get(secret, "location")), matches(get(secret, "secret"), /^projects\//)),
    message: say`${path}.location is for a secret's id, and this is a full name; give the id, or put "locations/LOCATION/" in the name`,
  }));
  checkImages(checks, given);
  checkEnvFiles(checks, given(ANY_CONTAINER));
  checkNamedOnce(checks, given);
  checks.refuseEach(given(TASK), (task, path) => ({
    when: and(isNull(get(task, "image")), isEmpty(get(task, "command")), isEmpty(get(task, "args"))),
    message: say`${path} has nothing to run; give it a command, args or an image`,
  }));
  checkNamesApart(checks, services);
  checkMounts(checks, given);
  checkProxy(checks, given, services);
  checkNetwork(checks, services);
  warnOfPasswords(checks, given);
  warnOfUnsplitCommands(checks, given);
}

function checkImages(checks: Checks, given: Given): void {
  checks.refuseEach(imageUsers(given), (user, path) => ({
    when: matches(get(user, "image"), NOT_PULLABLE),
    message: checks.say`${path}.image ${quoted(get(user, "image"))} is an image's id or a reserved name, which Docker cannot pull; use its name in a registry, with a tag or a digest`,
  }));
  checks.refuseEach(imageUsers(given), (user, path) => ({
    when: matches(get(user, "image"), OVERLONG_REFERENCE),
    message: checks.say`${path}.image has a name of more than 255 characters, which Docker refuses; use a shorter one`,
  }));
}

function warnOfUnsplitCommands(checks: Checks, given: Given): void {
  const runners = together(together(given(ANY_CONTAINER), given(TASK)), given(HEALTH_CHECK));
  checks.warnEach(runners, (runner, path) => ({
    when: startsWithSpaces(get(runner, "command")),
    message: checks.say`${path}.command[0] ${UNSPLIT_ADVICE}`,
  }));
}

function warnOfPasswords(checks: Checks, given: Given): void {
  const password =
    (path: Value, field: string) =>
    (name: Value): Finding => ({
      when: namesPassword(name),
      message: checks.say`${path}.${checks.spell(field)} name ${quoted(name)} looks like a password, and env values can be read in the VM's metadata and in Terraform's state; move it to <secrets>`,
    });
  checks.warnEach(given(ANY_CONTAINER), (each, path) => overFileNames(each, path, password(path, "envFile")));
  checks.warnEach(together(given(ANY_CONTAINER), given(TASK)), (each, path) =>
    overKeys(get(each, "env"), password(path, "env")),
  );
}

function checkNamesApart(checks: Checks, services: Services): void {
  const { say } = checks;
  checks.refuseEach(services, (service, path) =>
    eachEntry(get(service, "sidecars"), "index, sidecar", (sidecar, index) => ({
      when: equals(get(sidecar, "name"), get(service, "goesBy")),
      message: say`${path}.sidecars[${index}].name is also the main container's; give each its own`,
    })),
  );
  checks.refuseEach(services, (service, path) =>
    eachEntry(get(service, "beforeDeploy"), "index, task", (task, index) => ({
      when: contains(flatten([[get(service, "goesBy")], pluck(get(service, "sidecars"), "name")]), get(task, "name")),
      message: say`${path}.<beforeDeploy>[${index}].name is also a container's; give each its own`,
    })),
  );
}

export function warnOfUnawaitedExit(checks: Checks, given: Given, waitForDeploy: Value): void {
  checks.warnEach(given(MAIN_CONTAINER), (main, path) => ({
    when: and(get(main, "waitForExit"), not(waitForDeploy)),
    message: checks.say`without <waitForDeploy> apply does not wait for the job, despite ${path}.<waitForExit>; turn it on, or remove that`,
  }));
}

function checkNamedOnce(checks: Checks, given: Given): void {
  checks.refuseEach(together(given(ANY_CONTAINER), given(TASK)), (container, path) =>
    overKeys(get(container, "secrets"), (name) => ({
      when: contains(keys(get(container, "env")), name),
      message: checks.say`${path} has ${quoted(name)} in both <env> and <secrets>; remove one`,
    })),
  );
  // No error: such files are in use, and taking the line out changes the revision.
  checks.warnEach(given(ANY_CONTAINER), (container, path) =>
    overFileNames(container, path, (name) => ({
      when: contains(keys(get(container, "secrets")), name),
      message: checks.say`${path} has ${quoted(name)} in both <envFile> and <secrets>, and the secret wins; remove it from the file, whose values can be read in the VM's metadata`,
    })),
  );
}
