// Rules between the services of one release.
import { type Checks, eachEntry } from "../terraform/checks/checks";
import { harmless } from "../terraform/checks/redaction";
import {
  distinct,
  flatten,
  get,
  groupBy,
  getOr,
  hasAny,
  hasRepeats,
  itemAt,
  mapToList,
  mapToObject,
} from "../terraform/staged/collections";
import { code, isList, isMap, type Value, writtenOnce } from "../terraform/staged/expression";
import { and, contains, equals, isSet, not, or } from "../terraform/staged/logic";
import { join, lower, quoted, text } from "../terraform/staged/text";
import { claim, refuseClashes } from "./claims";
import { EVERY_ADDRESS } from "./container-shape";
import { checkSites } from "./proxy-checks";
import { hasOwnNetwork, type ResolvedService, type Services } from "./services";

export function checkServices(checks: Checks, services: Services): void {
  const { say } = checks;
  checks.about("What services need of each other, and what only one of them can have.");
  checkDependencies(checks, services);
  refuseClashes(checks, services, {
    name: "names",
    claimsOf: namesOf,
    message: (paths, name) =>
      say`${paths} both go by ${quoted(name)}, in some case of its letters; rename one, or remove the alias`,
  });
  refuseClashes(checks, services, {
    name: "ports",
    claimsOf: portsOf,
    clashes: (addresses) => or(contains(addresses, EVERY_ADDRESS), hasRepeats(addresses)),
    message: (paths, port) =>
      say`${paths} both take port ${harmless(port)} of the VM; give one another <hostPort> or <hostAddress>, or remove it`,
  });
  checkSites(checks, services);
}

/** A resolver ignores the case of a name. */
function namesOf(service: Value<ResolvedService>, path: Value): Value {
  const names = mapToList(flatten([[get(service, "goesBy")], get(service, "aliases")]), "name", (name) => lower(name));
  return mapToList(distinct(names), "name", (name) => claim(service, path, name));
}

function portsOf(service: Value<ResolvedService>, path: Value): Value {
  const mapped = mapToList(get(service, "ports"), "index, port", (port, index) =>
    claim(
      service,
      text`${path}.ports[${index}]`,
      text`${get(port, "hostPort")}/${get(port, "protocol")}`,
      get(port, "hostAddress"),
    ),
  );
  // On the VM's network, only its check tells of a port that it opens.
  const checked = mapToList(
    ["http", "tcp"].map((kind) => getOr(get(service, "healthCheck"), kind as "http" | "tcp")),
    "probe",
    (probe) => claim(service, path, text`${get(probe as Value<{ port: number }>, "port")}/tcp`, EVERY_ADDRESS),
    (probe) => and(not(hasOwnNetwork(service)), isSet(probe)),
  );
  return flatten([mapped, checked]);
}

function checkDependencies(checks: Checks, services: Services): void {
  const { say } = checks;
  const byRelease = groupBy(services.byPath, "service", (each) => [get(each, "release"), get(each, "goesBy")]);
  const names = writtenOnce("service_names", byRelease, "By their release.");
  checks.refuseEach(services, (service, path) => {
    const known = itemAt(names, get(service, "release"));
    return eachEntry(distinct(get(service, "dependsOn")), "dependency", (name) => ({
      when: not(contains(known, name)),
      message: say`${path}.<dependsOn> has ${quoted(name)}, which is no service; use one of ${harmless(join(", ", known))}`,
    }));
  });
  const cycles = checks.module ? code("module.spec.cycles") : cyclesIn(services);
  checks.refuseAll(
    eachEntry(cycles, "path, members", (members, path) => ({
      when: hasAny(members),
      message: say`${path}.<dependsOn> leads round in a cycle, so none of ${harmless(join(", ", members))} could start first; remove one of their dependencies`,
    })),
  );
}

/** The services of each cycle, under the path of the first of them. module-gen/hcl/spec/cycles.tf does the same. */
function cyclesIn({ byPath }: Services): Value<Record<string, string[]>> {
  const all = isMap(byPath) ? (Object.values(byPath) as Value<ResolvedService>[]) : [];
  const reachedFrom = (start: Value<ResolvedService>): Set<Value<ResolvedService>> => {
    const needs = (service: Value<ResolvedService>): Value<ResolvedService>[] => {
      const names = get(service, "dependsOn");
      const peers = all.filter((other) => get(other, "release") === get(service, "release"));
      return peers.filter((other) => isList(names) && names.includes(get(other, "goesBy")));
    };
    const reached = new Set(needs(start));
    for (const service of reached) for (const next of needs(service)) reached.add(next);
    return reached;
  };
  const reach = new Map(all.map((service) => [service, reachedFrom(service)]));
  return mapToObject(byPath, "", (service, path) => {
    const members = [...(reach.get(service) ?? [])].filter((other) => reach.get(other)?.has(service));
    const names = members.map((member) => String(get(member, "goesBy"))).sort();
    return [path, equals(names[0] ?? null, get(service, "goesBy")) === true ? names : []];
  });
}
