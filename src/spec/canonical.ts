// The canonical declaration: konlet's format plus our fields, with one spelling for each thing that can run.
// module-gen/hcl/spec/main.tf gives the same JSON in a module.
import { Checks } from "../terraform/checks/checks";
import { readValue } from "../terraform/checks/props";
import { filledObject } from "../terraform/schema/filled";
import { allFields, convert, type Field, isScalar, type Shape } from "../terraform/schema/schema";
import {
  compact,
  distinct,
  fieldValue,
  flatten,
  get,
  isPresent,
  mapToList,
  mapToObject,
  merge,
  sort,
  sortedByKey,
  unless,
  withoutNulls,
} from "../terraform/staged/collections";
import { isList, isMap, type Value, type ValueMap } from "../terraform/staged/expression";
import { equals, isGiven, when } from "../terraform/staged/logic";
import { sha1, substring, text } from "../terraform/staged/text";
import type { ContainerOptions, ContainerSpec, DeployTask, Service, ServiceOptions } from "./container";
import { ANY_CONTAINER, CONTAINER_NAME, MAIN_CONTAINER, NAMED_CONTAINER, SERVICE, TASK } from "./container-shape";
import { envFromFile } from "./env-from-file";
import { isDisposable } from "./lasting-data";
import { type HttpProxy, LETS_ENCRYPT, OMITTED_PROXY_IMAGE, PROXY, trimmedPrefix } from "./proxy";
import { DISK_MOUNT, MEMORY, VOLUME, type Volume } from "./volume";

/** Gives the reference to run for a declared one. */
export type Pin = (image: Value) => Value;

/** A container or a task. */
export interface Member {
  readonly given: Value<ContainerOptions & { name: string }>;
  readonly fileEnv: Value;
  /** Its canonical fields, before what is unset is dropped. */
  readonly fields: ValueMap;
  /** The canonical volumes that it mounts. */
  readonly sources: readonly Value[];
}

export interface Canonical {
  readonly spec: Value;
  /** With the main one first. */
  readonly containers: readonly Member[];
  readonly tasks: readonly Member[];
  /** What a service has beside those, before what is unset is dropped. */
  readonly serviceFields: ValueMap;
}

/** For a construct's container that has been read with `readProps`. */
export function canonicalParts(service: Value<ServiceOptions>, pin: Pin = (image) => image): Canonical {
  const containers = [service, ...itemsOf(get(service, "sidecars"))].map((each) => ofContainer(each, pin));
  const tasks = itemsOf(get(service, "beforeDeploy")).map((each) => ofTask(each, pin));
  const sources = [...containers, ...tasks].flatMap((each) => each.sources);
  const { sidecars, beforeDeploy, ...own } = canonicalFields({ ...MAIN_CONTAINER, base: undefined }, service);
  const serviceFields = {
    ...own,
    proxy: canonicalProxy(get(service, "proxy"), pin),
    volumes: sortedByKey<{ name: string }[]>(sources, "source", (source) => [fieldValue(source, "name"), source]),
  };
  const compacted = (members: Member[]): Value => members.map(({ fields }) => compact(fields));
  const spec = compact({ ...serviceFields, containers: compacted(containers), beforeDeploy: compacted(tasks) });
  return { spec, containers, tasks, serviceFields };
}

/** A construct's lists of objects are never tokens. */
function itemsOf(list: Value): Value[] {
  return list as Value[];
}

/** One spelling for a value: sorted, with camel-case keys and no defaults. */
function canonical(field: Field, value: Value): Value {
  if (value === null) return null;
  if (isScalar(field)) {
    const typed = field.kind === "string" ? convert("string", value) : value;
    return unless(field.canonical?.(typed) ?? typed, field.default ?? null);
  }
  if (field.kind === "object") return compact(canonicalFields(field.shape, value));
  if (field.kind === "map") return mapToObject(value, "k, v", (item, k) => [k, canonical(field.item, item)], isPresent);
  if (field.isSet && !isScalar(field.item)) {
    const keyOf = field.sortKey ?? ((item: Value): Value => fieldValue(item, String(field.unique)));
    return sortedByKey(value, "", (item) => [keyOf(item), canonical(field.item, item)]);
  }
  const items = mapToList(value, "item", (item) => canonical(field.item, item));
  return field.isSet ? sort(distinct(items)) : items;
}

function canonicalFields(shape: Shape, object: Value): ValueMap {
  const entries = Object.entries(allFields(shape)).map(([name, field]) => {
    const value = canonical(field, fieldValue(object, name));
    return [name, isScalar(field) && field.defaultsTo ? unless(value, fieldValue(object, field.defaultsTo)) : value];
  });
  return Object.fromEntries(entries);
}

function ofContainer(given: Value<ContainerOptions>, pin: Pin): Member {
  const { envFile, privileged, volumes, ...fields } = canonicalFields(ANY_CONTAINER, given);
  const fileEnv = envFromFile(get(given, "envFile"));
  return member(given, fileEnv, {
    name: canonical(CONTAINER_NAME, fieldValue(given, "name")),
    ...fields,
    image: pin(fields.image),
    securityContext: withoutNulls({ privileged }),
  });
}

function ofTask(given: Value<DeployTask>, pin: Pin): Member {
  const { volumes, ...fields } = canonicalFields(TASK, given);
  return member(given, {}, { ...fields, image: fields.image === null ? null : pin(fields.image) });
}

function member(given: Value, fileEnv: Value, fields: ValueMap): Member {
  const volumes: Value<Volume>[] = itemsOf(fieldValue(given, "volumes"));
  const env = mapToList(merge(fileEnv, fields.env), "k, v", (value, name) => ({ name, value }));
  const volumeMounts = sortedByKey(volumes, "", (volume) => [fieldValue(volume, "mountPath"), canonicalMount(volume)]);
  const sources = flatten(volumes.map((volume) => (volumeName(volume) === null ? [] : [canonicalSource(volume)])));
  return { given, fileEnv, fields: { ...fields, env, volumeMounts }, sources: itemsOf(sources) };
}

function canonicalProxy(proxy: Value<HttpProxy>, pin: Pin): Value {
  if (proxy === null) return null;
  const fields = canonicalFields(PROXY, proxy);
  return compact({
    ...fields,
    pathPrefix: unless(trimmedPrefix(get(proxy, "pathPrefix")), ""),
    image: fields.image === null ? null : unless(pin(fields.image), OMITTED_PROXY_IMAGE),
    accessLog: unless(fields.accessLog, false),
    acmeDirectory: unless(fields.acmeDirectory, LETS_ENCRYPT),
  });
}

/** A volume is named for what it is, so that the order of the list does not matter. One with no source has no name. */
export function volumeName(volume: Value<Volume>): Value {
  const [hostPath, memory, disk] = [get(volume, "hostPath"), get(volume, "memory"), get(volume, "disk")];
  const named = get(volume, "named");
  const partition = get(disk, "partition");
  const ofDisk = text`disk-${get(disk, "deviceName")}${when(equals(partition, 0), "", text`-part${partition}`)}`;
  const ofHost = text`host-${substring(sha1(hostPath), 0, 8)}`;
  const other = when(isGiven(disk), ofDisk, when(isGiven(hostPath), ofHost));
  return when(isGiven(named), text`named-${named}`, when(isGiven(memory), get(memory, "name"), other));
}

/** On a host path, `disposable` only lifts refusals. It is left out there, so that setting it restarts nothing. */
function canonicalMount(volume: Value<Volume>): Value {
  const { mountPath, readOnly, propagation } = canonicalFields(VOLUME, volume);
  const disposable = get(volume, "hostPath") === null ? when(isDisposable(volume), true) : null;
  return withoutNulls({ name: volumeName(volume), mountPath, readOnly, propagation, disposable });
}

function canonicalSource(volume: Value<Volume>): Value {
  const [hostPath, memory, disk] = [get(volume, "hostPath"), get(volume, "memory"), get(volume, "disk")];
  const { sizeMib } = canonicalFields(MEMORY, memory);
  const { deviceName, ...settings } = canonicalFields(DISK_MOUNT, disk);
  return compact({
    name: volumeName(volume),
    named: convert("string", get(volume, "named")),
    hostPath: hostPath === null ? null : { path: convert("string", hostPath) },
    emptyDir: memory === null ? null : withoutNulls({ medium: "Memory", sizeMib }),
    gcePersistentDisk: withoutNulls({ pdName: deviceName, ...settings }),
  });
}

/** One release's spec. The fields of `container` stay at the top, so that with no services it is as it always was. */
export function releaseSpec(container: Value, services: ValueMap): Value {
  return merge(container, Object.keys(services).length > 0 ? { services } : null);
}

/** The canonical declaration of what holds no token, as plain data with sorted keys. */
export function canonicalDeclaration(
  container?: ContainerSpec,
  services: Record<string, Service> = {},
): { spec: Record<string, unknown> } {
  const specOf = (shape: Shape, given: object): Value =>
    canonicalParts(filledObject(shape, readValue(new Checks(), { kind: "object", shape }, given, ""))).spec;
  const specs = Object.entries(services).map(([name, service]) => [name, specOf(SERVICE, service)]);
  const spec = releaseSpec(container ? specOf(NAMED_CONTAINER, container) : null, Object.fromEntries(specs));
  return { spec: withSortedKeys(spec) as Record<string, unknown> };
}

function withSortedKeys(value: Value): Value {
  if (isList(value)) return value.map(withSortedKeys);
  return isMap(value) ? mapToObject(value, "", (item, key) => [key, withSortedKeys(item)]) : value;
}
