// When a service starts, and what happens when it ends.
import { RestartPolicy } from "../../spec/container";
import type { Part } from "../fields";
import { handled, type Keys, leftOut, mapKeys } from "../keys";
import type { Dependency } from "../reading/model";
import type { Place } from "../report";
import type { Context } from "./context";

/** By the words of `restart`, and of `deploy.restart_policy.condition`. */
const POLICIES = new Map([
  ["always", RestartPolicy.ALWAYS],
  ["unless-stopped", RestartPolicy.ALWAYS],
  ["any", RestartPolicy.ALWAYS],
  ["on-failure", RestartPolicy.ON_FAILURE],
  ["no", RestartPolicy.NEVER],
  ["none", RestartPolicy.NEVER],
]);

const DEPENDENCY_KEYS: Keys = {
  condition: handled,
  required: handled,
  restart: leftOut("a deploy of the dependency does not restart this service; the dependency keeps its address"),
};

export function dependsOn(dependencies: Record<string, Dependency>, place: Place, { project }: Context): Part {
  const running = Object.entries(dependencies).filter(([name, dependency]) => {
    if (!Object.hasOwn(project.services, name)) return place.at(name).note("is left out, as that does not run");
    mapKeys(DEPENDENCY_KEYS, dependency, place.at(name), undefined);
    if (dependency.required === false) place.at(name).warn("is required here, so the deploy fails if that does");
    return true;
  });
  return { dependsOn: running.map(([name]) => name) };
}

export function restartFields(place: Place, context: Context): Part | undefined {
  const { name, service, project, own } = context;
  const waitForExit = Object.values(project.services).some(
    ({ depends_on }) => depends_on?.[name]?.condition === "service_completed_successfully",
  );
  if (own.restartPolicy) return { waitForExit };

  const written = service.deploy?.restart_policy?.condition ?? service.restart;
  if (own.schedule) {
    if (written) place.at("restart").note("does not matter here, as the schedule starts each run");
    return { waitForExit };
  }
  if (!written) return { waitForExit, restartPolicy: waitForExit ? RestartPolicy.NEVER : unsetPolicy(place, context) };
  const [word, attempts] = written.split(":");
  if (!POLICIES.has(word)) return place.at("restart").refuse("use no, always, on-failure or unless-stopped");
  if (attempts) place.at("restart").warn("its count is left out, so it is restarted however often it fails");
  return { waitForExit, restartPolicy: POLICIES.get(word) };
}

/**
 * Compose restarts nothing unless it is told to. Nobody wants that of a server in production, where it would also rule
 * out an overlap. Anything else may be a script that must not run over and over.
 */
function unsetPolicy(place: Place, { service, own }: Context): RestartPolicy {
  const isServer = service.ports ?? service.expose ?? service.healthcheck?.test ?? own.proxy ?? own.healthCheck;
  if (isServer ?? own.overlap) {
    place.at("restart").note('is not set, and this is a server, so it is always restarted; for a job, write "no"');
    return RestartPolicy.ALWAYS;
  }
  place.at("restart").warn("is not set, so it stays down if it exits, as under Compose; for a server, write always");
  return RestartPolicy.NEVER;
}
