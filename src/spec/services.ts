// One model of what runs: `container` is one service among `services`.
import type { Subjects } from "../terraform/schema/objects";
import {
  flatten,
  get,
  getOr,
  hasAny,
  isPresent,
  itemAt,
  mapToList,
  mapToObject,
  merge,
  pluck,
} from "../terraform/staged/collections";
import { snakeCase, type Value, type ValueMap, writtenOnce } from "../terraform/staged/expression";
import { and, contains, equals, isSet, not, or, orElse, revealed } from "../terraform/staged/logic";
import { quoted, replace, text } from "../terraform/staged/text";
import { type ContainerSpec, RestartPolicy, type Service } from "./container";
import { sharesMounts, writesLastingData } from "./lasting-data";
import type { Volume } from "./volume";

/** A service or `container`, with what the VM's settings make of it. */
export interface ResolvedService extends ContainerSpec, Service {
  /** A group with a canary has two. */
  readonly release: ReleaseName;
  /** Its key in `services`, or the `name` of `container`. */
  readonly goesBy: string;
  readonly isInServices: boolean;
  /** Whether two copies of it run during a deploy. */
  readonly overlaps: boolean;
  readonly rollsBack: boolean;
}

export type Services = Subjects<ResolvedService>;
export type ReleaseName = "main" | "canary";

/** What one revision runs. Either may be null. */
export interface Release {
  readonly container: Value<ContainerSpec>;
  readonly services: Value<Record<string, Service>>;
}

/** The VM's own settings. Those of an overlap are for `container` alone. */
export interface VmSettings {
  readonly rollback: Value;
  readonly overlap?: Value;
  readonly overlapSharesDisks?: Value;
  /** Whether a deploy makes new VMs, where two copies on one VM never meet. */
  readonly replacesVms?: Value;
  /** There a service's own `rollback` does nothing, and so is left out: a change to it would roll the group. */
  readonly isGroup?: boolean;
}

const ABOUT = `Every service by its path, with \`container\` as one of them. By default, a service overlaps where that spares its clients
a gap, and where two copies can do no harm.`;

export function resolveServices(releases: Partial<Record<ReleaseName, Release>>, vm: VmSettings): Services {
  const parts = Object.entries(releases).flatMap(([release, { container, services }]) => {
    const prefix = release === "main" ? "" : `${release}.`;
    const resolved = (service: Value, fields: ValueMap): Value =>
      merge(service, Object.fromEntries(Object.entries({ release, ...fields }).map(([k, v]) => [snakeCase(k), v])));
    const ofContainer = (each: Value<ContainerSpec>): Value =>
      resolved(each, {
        goesBy: get(each, "name"),
        isInServices: false,
        overlaps: vm.overlap ?? false,
        overlapSharesDisks: vm.overlapSharesDisks ?? false,
        rollsBack: vm.rollback,
      });
    const ofService = (each: Value<Service>, name: Value): Value => {
      const rollsBack = orElse(get(each, "rollback"), vm.rollback);
      const byDefault = and(not(vm.replacesVms ?? false), rollsBack, hasClients(each), isSafeTwice(each));
      const overlaps = revealed(orElse(get(each, "overlap"), byDefault));
      const ignored = vm.isGroup && { rollback: null };
      // A declaration leaves this name out.
      return resolved(each, { name: "app", goesBy: name, isInServices: true, overlaps, rollsBack, ...ignored });
    };
    return [
      mapToObject(
        { [`${prefix}container`]: container },
        "path, container",
        (each, path) => [path, ofContainer(each)],
        isPresent,
      ),
      mapToObject(
        services ?? {},
        "name, service",
        (each, name) => [text`${prefix}services[${quoted(name)}]`, ofService(each, name)],
        isPresent,
      ),
    ];
  });
  return { name: "service", byPath: writtenOnce("services", merge(...parts), ABOUT) };
}

/** Otherwise its containers are on the VM's network. */
export function hasOwnNetwork(service: Value<ResolvedService>): Value {
  return or(get(service, "isInServices"), hasAny(get(service, "ports")), isSet(get(service, "proxy")));
}

function hasClients(service: Value<Service>): Value {
  const hasHttpCheck = isSet(getOr(get(service, "healthCheck"), "http"));
  return or(isSet(get(service, "proxy")), and(hasAny(get(service, "ports")), hasHttpCheck));
}

function isSafeTwice(service: Value<Service>): Value {
  const volumes: Value<Volume[]> = flatten([
    get(service, "volumes"),
    flatten(pluck(get(service, "sidecars"), "volumes")),
  ]);
  const objections = mapToList(volumes, "volume", (volume) => or(writesLastingData(volume), sharesMounts(volume)));
  return and(equals(get(service, "restartPolicy"), RestartPolicy.ALWAYS), not(contains(objections, true)));
}

/** The path of the service that holds what is at a path. */
export function servicePathOf(path: Value): Value {
  return replace(path, /^((?:canary\.)?(?:container|services\["[^"]*"\])).*$/, "$1");
}

export function serviceOf({ byPath }: Services, path: Value): Value<ResolvedService> {
  return itemAt(byPath, servicePathOf(path));
}
