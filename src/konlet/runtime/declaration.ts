// What konlet makes of a declaration.
import type { Construct } from "constructs";
import { type Checks, eachEntry, type Finding, together } from "../../terraform/checks/checks";
import type { Given } from "../../terraform/checks/props";
import { allFields, type Shape } from "../../terraform/schema/schema";
import {
  attribute,
  fieldValue,
  filtered,
  get,
  hasAny,
  itemAt,
  keys,
  mapToObject,
  merge,
} from "../../terraform/staged/collections";
import { call, Expression, expression, snakeCase, type Value, writtenOnce } from "../../terraform/staged/expression";
import { and, attempt, contains, isSet, not, or, when } from "../../terraform/staged/logic";
import { quoted, text } from "../../terraform/staged/text";
import { MAIN_CONTAINER } from "../../spec/container-shape";
import { isDisposable } from "../../spec/lasting-data";
import { hasNoSource } from "../../spec/mount-checks";
import { hasPasswordIn } from "../../spec/passwords";
import { DISK_MOUNT, MEMORY, VOLUME } from "../../spec/volume";

/** The fields of a canonical container that konlet reads. */
const READ_BY_KONLET = ["image", "command", "args", "env", "securityContext", "stdin", "tty", "volumeMounts"];

/** The fields that konlet knows nothing of, but that the restart honours. */
const READ_BY_RESTART = ["healthCheck", "settleSeconds", "stopGracePeriodSeconds"];

const SUPPORTED = new Map<Shape, string[]>([
  [
    MAIN_CONTAINER,
    [
      ...READ_BY_KONLET,
      ...READ_BY_RESTART,
      "name",
      "envFile",
      "privileged",
      "volumes",
      "restartPolicy",
      "redeployToken",
      // It has a default. Any other value needs `schedule`, which is refused.
      "timeZone",
    ],
  ],
  [VOLUME, ["mountPath", "readOnly", "hostPath", "memory", "disk", "disposable"]],
  [MEMORY, ["name"]],
  [DISK_MOUNT, ["deviceName", "partition"]],
]);

/** Values, as JSON, that ask for nothing. */
const IDLE = ["null", "[]", "{}", "false"];

const DEPRECATION =
  "Google deprecated konlet on 2025-07-21, shut it down for new and updated VMs on 2026-07-31 (some projects still " +
  "get it), and ends support on 2027-07-31; move to the agent runtime, as docs/migrating-from-konlet.md describes";

const warnedApps = new WeakSet<Construct>();

/** Once per synth, however many stacks and VMs use konlet. */
export function warnOfDeprecation(scope: Construct, checks: Checks, isKonlet: Value): void {
  if (isKonlet === false || warnedApps.has(scope.node.root)) return;
  warnedApps.add(scope.node.root);
  checks.warn(isKonlet, DEPRECATION);
}

/** Konlet ignores what it does not know, which would leave a container running without what it asked for. */
export function checkKonletSupport(checks: Checks, given: Given, isKonlet: Value): void {
  checks.about("Konlet ignores what it does not know, so a container would run without what it asked for.");
  if (isKonlet === false) return;
  checks.refuseEach(given(VOLUME), (volume, path) => ({
    when: and(isKonlet, isDisposable(volume), hasNoSource(volume)),
    message: checks.say`${path} has no source, which is not something that konlet can do; remove it, or set <runtime> to "agent"`,
  }));
  checks.refuseEach(given(VOLUME), (volume, path) => ({
    when: and(isKonlet, isDisposable(volume), isSet(get(volume, "memory"))),
    message: checks.say`${path}.disposable empties it at each start, which is not something that konlet can do; remove it, or set <runtime> to "agent"`,
  }));
  const unsupported = [...SUPPORTED].flatMap(([shape, supported]) =>
    Object.keys(allFields(shape)).filter((name) => !supported.includes(name)),
  );
  const [first, ...others] = [...SUPPORTED.keys()].map(given);
  const objects = mapToObject(
    together(first, ...others).byPath,
    "path, object",
    (each, path) => [path, each],
    () => isKonlet,
  );
  checks.refuseEach({ name: "object", byPath: objects }, (object, path) => {
    const find = (name: Value, value: Value): Finding => ({
      when: not(contains(IDLE, quoted(value))),
      message: checks.say`${path}.${name} is not something that konlet can do; remove it, or set <runtime> to "agent"`,
    });
    if (!(object instanceof Expression)) {
      return eachEntry(unsupported, "", (name) => find(checks.spell(String(name)), fieldValue(object, String(name))));
    }
    const names = call(
      "setintersection",
      keys(object),
      writtenOnce("not_for_konlet", expression(unsupported.map(snakeCase))),
    );
    return eachEntry(names, "name", (name) => find(name, itemAt(object, name)));
  });
}

function only(names: string[], object: Value): Value {
  return filtered(object, (_value, name) => contains(names, name));
}

function mainContainer(spec: Value): Value {
  // A module works this out for the agent too, and so with only services.
  return attempt(itemAt(attribute(spec, "containers"), 0), {});
}

/** Any value from a .env file counts as one. */
export function hasKonletPassword(spec: Value, envFileNames: Value): Value {
  return or(hasAny(envFileNames), hasPasswordIn(mainContainer(spec)));
}

/** Terraform writes the YAML, which quotes every string: js-yaml would quote for a token and not for its value. */
export function konletDeclaration(spec: Value, shortRevision: Value): Value {
  const container = mainContainer(spec);
  // With the revision in its name, a running container shows which revision it is.
  const name = text`${attempt(attribute(container, "name"), "app")}-${shortRevision}`;
  const containers = [merge(only(READ_BY_KONLET, container), { name })];
  return call("yamlencode", { spec: merge(only(["volumes", "restartPolicy"], spec), { containers }) });
}

export function konletRestartSettings(spec: Value, reportLogs: Value): Value {
  const options = when(reportLogs, null, { reportLogs: false });
  return call("jsonencode", merge(only(READ_BY_RESTART, mainContainer(spec)), options));
}
