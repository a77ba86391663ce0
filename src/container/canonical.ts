// The canonical declaration: konlet's format plus our fields, with one spelling for each thing that can run.
import type { Construct } from "constructs";
import { Checks } from "../terraform/checks";
import {
  compact,
  flatten,
  get,
  itemAt,
  length,
  mapToList,
  mapToObject,
  merge,
  sortedByKey,
  unless,
} from "../terraform/collections";
import { named } from "../terraform/elements";
import { type FieldName, type FieldOf, isList, isMap, type Value } from "../terraform/expression";
import { isObject } from "../terraform/field-checks";
import { equals, isGiven, isSet, plus, when } from "../terraform/logic";
import { ifPresent, normalise, normaliseObject, setting } from "../terraform/normalise";
import { readValue } from "../terraform/props";
import { convert } from "../terraform/schema";
import { sha1, substring, text } from "../terraform/text";
import type { ContainerOptions, ContainerSpec, DeployTask } from "./container";
import { ANY_CONTAINER, CONTAINER, CONTAINER_NAME, MAIN_CONTAINER, TASK } from "./container-shape";
import { envFromFile } from "./env-from-file";
import { type HttpProxy, PROXY, PROXY_IMAGE } from "./proxy";
import { DISK_MOUNT, MEMORY, VOLUME, type Volume } from "./volume";

type NamedVolume = Volume & { readonly name: string };

export interface CanonicalOptions {
  /** Where to name values that are used twice. */
  readonly scope?: Construct;
  /** The reference to run for a declared one. */
  readonly pin?: (image: Value) => Value;
}

/** The `spec` for a container that has passed its checks. */
export function canonicalSpec(
  container: Value<ContainerSpec>,
  { scope, pin = (image) => image }: CanonicalOptions = {},
): Value {
  const name = (id: string, value: Value, comment?: string): Value =>
    scope ? named(scope, id, value, comment) : value;
  const forEach = (all: Value, id: string, find: (each: Value<ContainerOptions>) => Value, comment: string): Value =>
    name(id, mapToList(all, "container", find), comment);

  const containers = name("containers", flatten([[container], listIn(container, "sidecars")]), "The main one first.");
  const tasks = name("tasks", listIn(container, "beforeDeploy"));
  const envFiles = forEach(
    containers,
    "env_files",
    (each) => envFromFile(get(each, "envFile")),
    "Each container's .env file.",
  );
  const volumes = forEach(
    flatten([containers, tasks]),
    "named_volumes",
    (each) =>
      mapToList(listIn(each, "volumes"), "volume", (volume) => merge(volume, { name: volumeName(volume) }), isObject),
    "Each container's volumes and then each task's, named for what they are so that their order does not matter.",
  );
  const canonicalContainers = mapToList(containers, "index, container", (each, index) =>
    canonicalContainer(each, { pin, fileEnv: itemAt(envFiles, index), volumes: itemAt(volumes, index) }),
  );
  const canonicalTasks = mapToList(tasks, "index, task", (task, index) =>
    canonicalTask(task, itemAt(volumes, plus(length(containers), index))),
  );
  const canonicalVolumes = sortedByKey<NamedVolume[]>(flatten(volumes), "volume", (volume) => [
    get(volume, "name"),
    canonicalVolume(volume),
  ]);
  return normaliseObject({ ...MAIN_CONTAINER, base: undefined }, container, {
    name: null,
    sidecars: null,
    containers: name(
      "canonical_containers",
      canonicalContainers,
      "`one(setsubtract([x], [d]))` is null for default d.",
    ),
    beforeDeploy: name("canonical_tasks", canonicalTasks),
    proxy: canonicalProxy(get(container, "proxy"), pin),
    volumes: name("canonical_volumes", canonicalVolumes),
  });
}

export function listIn<T, Name extends FieldName<T>>(object: Value<T>, name: Name): Value<FieldOf<T, Name>> {
  const list = get(object, name);
  return ifPresent<unknown>(
    list,
    mapToList(list, "item", (item) => item),
    [],
  );
}

interface ContainerParts {
  pin(image: Value): Value;
  readonly fileEnv: Value;
  readonly volumes: Value;
}

function canonicalContainer(container: Value<ContainerOptions>, { pin, fileEnv, volumes }: ContainerParts): Value {
  const field = (name: keyof ContainerOptions): Value => normalise(ANY_CONTAINER.fields[name], get(container, name));
  return normaliseObject({ ...ANY_CONTAINER, fields: { name: CONTAINER_NAME, ...ANY_CONTAINER.fields } }, container, {
    image: ifPresent(get(container, "image"), pin(convert("string", get(container, "image")))),
    env: mapToList(merge(fileEnv, field("env")), "name, value", (value, name) => ({ name, value })),
    envFile: null,
    privileged: null,
    securityContext: compact({ privileged: field("privileged") }),
    volumes: null,
    volumeMounts: volumeMounts(volumes),
  });
}

function canonicalTask(task: Value<DeployTask>, volumes: Value): Value {
  const env = get(task, "env");
  const entries = mapToList(env, "name, value", (value, name) => ({ name, value: convert("string", value) }), isSet);
  return normaliseObject(TASK, task, {
    env: ifPresent(env, entries),
    volumes: null,
    volumeMounts: volumeMounts(volumes),
  });
}

function canonicalProxy(proxy: Value<HttpProxy>, pin: (image: Value) => Value): Value {
  const image = get(proxy, "image");
  const pinned = when(isSet(image), pin(convert("string", image)));
  return normaliseObject(PROXY, proxy, { image: ifPresent(image, unless(pinned, PROXY_IMAGE)) });
}

function volumeMounts(volumes: Value<NamedVolume[]>): Value {
  const mount = (volume: Value<NamedVolume>): Value =>
    normaliseObject(VOLUME, volume, { name: get(volume, "name"), hostPath: null, memory: null, disk: null });
  return sortedByKey(volumes, "volume", (volume) => [get(volume, "mountPath"), mount(volume)]);
}

function sourceOf<Kind extends "hostPath" | "memory" | "disk">(
  volume: Value<Volume>,
  kind: Kind,
): { source: Value<FieldOf<Volume, Kind>>; isChosen: Value } {
  const source = get(volume, kind);
  return { source, isChosen: ifPresent(source, isGiven(source), false) };
}

export function volumeName(volume: Value<Volume>): Value {
  const [memory, disk] = [sourceOf(volume, "memory"), sourceOf(volume, "disk")];
  const partition = setting(DISK_MOUNT, disk.source, "partition");
  const partSuffix = when(equals(partition, 0), "", text`-part${partition}`);
  const diskName = text`disk-${get(disk.source, "deviceName")}${partSuffix}`;
  const hostName = text`host-${substring(sha1(get(volume, "hostPath")), 0, 8)}`;
  const name = when(
    memory.isChosen,
    convert("string", get(memory.source, "name")),
    when(disk.isChosen, diskName, hostName),
  );
  return ifPresent(memory.source, name, "");
}

function canonicalVolume(volume: Value<NamedVolume>): Value {
  const [host, memory, disk] = [sourceOf(volume, "hostPath"), sourceOf(volume, "memory"), sourceOf(volume, "disk")];
  const pdName = setting(DISK_MOUNT, disk.source, "deviceName");
  return compact({
    name: get(volume, "name"),
    hostPath: when(host.isChosen, { path: convert("string", host.source) }),
    emptyDir: when(memory.isChosen, normaliseObject(MEMORY, memory.source, { name: null, medium: "Memory" })),
    gcePersistentDisk: when(disk.isChosen, normaliseObject(DISK_MOUNT, disk.source, { deviceName: null, pdName })),
  });
}

/** The canonical declaration of a container that holds no token, as plain data with sorted keys. */
export function canonicalDeclaration(container: ContainerSpec): { spec: Record<string, unknown> } {
  const spec = canonicalSpec(readValue(new Checks(), CONTAINER, container, "container"));
  return { spec: withSortedKeys(spec) as Record<string, unknown> };
}

function withSortedKeys(value: Value): Value {
  if (isList(value)) return value.map(withSortedKeys);
  return isMap(value) ? mapToObject(value, "", (item, key) => [key, withSortedKeys(item)]) : value;
}
