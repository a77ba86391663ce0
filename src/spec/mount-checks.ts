// Rules that keep volumes and files from taking each other's place.
import { type Checks, eachEntry } from "../terraform/checks/checks";
import type { Given } from "../terraform/checks/props";
import { harmless } from "../terraform/checks/redaction";
import type { Subjects } from "../terraform/schema/objects";
import { convert, type Shape } from "../terraform/schema/schema";
import {
  distinct,
  fieldValue,
  flatten,
  get,
  getOr,
  groupBy,
  length,
  mapToList,
  mapToObject,
  merge,
  mergeAll,
  pluck,
} from "../terraform/staged/collections";
import { type FieldName, type Value, writtenOnce } from "../terraform/staged/expression";
import { and, contains, equals, exceeds, isGiven, isNull, isSet, not, or, when } from "../terraform/staged/logic";
import { sum } from "../terraform/staged/numbers";
import { join, quoted, text } from "../terraform/staged/text";
import { volumeName } from "./canonical";
import type { ContainerOptions } from "./container";
import { ANY_CONTAINER, MAIN_CONTAINER } from "./container-shape";
import { isDisposable, isOnDisk, sharesMounts } from "./lasting-data";
import { servicePathOf } from "./services";
import { DISK_MOUNT, MEMORY, VOLUME, type Volume, VOLUMES_DISK } from "./volume";

const SOURCES = ["named", "hostPath", "memory", "disk"] as const;

export function checkMounts(checks: Checks, given: Given): void {
  const { say } = checks;
  checks.about("No volume or file takes another's place.");
  checkSources(checks, given);
  const targets = mountTargets(checks, given);
  checks.refuseEach(targets, (each, path) =>
    eachEntry(get(each, "files"), "name", (name) => ({
      when: contains(get(each, "volumes"), name),
      message: say`${path} has both a file and a volume at ${quoted(name)}; move one`,
    })),
  );
  // A "/" at the end is the only other spelling that `MOUNT_PATH` lets through. Dropping it would change revisions.
  checks.refuseEach(targets, (each, path) => {
    const all = flatten([get(each, "volumes"), get(each, "files")]);
    return eachEntry(length(all) === 1 ? [] : all, "target", (target) => ({
      when: contains(all, text`${target}/`),
      message: say`${path} has two volumes or files at ${quoted(target)}, one with a "/" at its end; move one`,
    }));
  });
  // A memory volume is one service's.
  checkSharedAlike(checks, given, MEMORY, "name", (memory) => get(memory, "sizeMib"), servicePathOf);
  checks.refuseEach(given(VOLUME), (volume, path) => ({
    when: and(isOnDisk(volume), sharesMounts(volume)),
    message: say`${path}.propagation would leave the container's mounts on a disk, which could then not be unmounted; share a host path instead`,
  }));
}

export function hasNoSource(volume: Value<Volume>): Value {
  return and(...SOURCES.map((source) => isNull(get(volume, source))));
}

function checkSources(checks: Checks, given: Given): void {
  const { say } = checks;
  checks.refuseEach(given(VOLUME), (volume, path) => ({
    when: or(
      exceeds(sum(SOURCES.map((source) => when(isSet(get(volume, source)), 1, 0))), 1),
      and(hasNoSource(volume), not(isDisposable(volume))),
    ),
    message: say`${path} needs exactly one of named, <hostPath>, memory, disk; or only disposable, for a folder that is new at each deploy`,
  }));
  checks.refuseEach(given(VOLUME), (volume, path) => ({
    when: and(
      hasNoSource(volume),
      isDisposable(volume),
      or(get(volume, "readOnly"), isSet(get(volume, "propagation"))),
    ),
    message: say`${path} is a new folder for this container alone, so it takes no <readOnly> or propagation; remove that`,
  }));
  checks.refuseEach(given(VOLUME), (volume, path) => ({
    when: and(isSet(get(volume, "memory")), isDisposable(volume), isSet(get(volume, "propagation"))),
    message: say`${path} is disposable, and so this container's alone; remove that, or its propagation`,
  }));
  checks.refuseEach(given(VOLUME), (volume, path) => ({
    when: and(isOnDisk(volume), isDisposable(volume)),
    message: say`${path}.disposable is not for a disk or a named volume, which always keeps its data; remove it`,
  }));
}

function mountTargets(checks: Checks, given: Given): Subjects<Record<"volumes" | "files", string[]>> {
  const targetsOf = (mounter: Value<ContainerOptions>, owner: Value<ContainerOptions>): Value => ({
    volumes: pluck(get(mounter, "volumes"), "mountPath"),
    files: mapToList(
      mounter === owner ? get(owner, "files") : merge(get(owner, "files"), get(mounter, "files")),
      "name, file",
      (_file, name) => name,
      isSet,
    ),
  });
  const containers = mapToObject(given(ANY_CONTAINER).byPath, "path, container", (each, path) => [
    path,
    targetsOf(each, each),
  ]);
  const tasks = mapToList(given(MAIN_CONTAINER).byPath, "path, main", (main, path) =>
    mapToObject(get(main, "beforeDeploy"), "index, task", (task, index) => [
      text`${path}.${checks.spell("beforeDeploy")}[${index}]`,
      targetsOf(task as Value, main as Value),
    ]),
  );
  const comment =
    "Where each container and task has its volumes and its files. A task inherits the main container's files.";
  return { name: "targets", byPath: writtenOnce("mount_targets", merge(containers, mergeAll(tasks)), comment) };
}

/** The rules between the volumes of one revision. `prefix` tells its locals from another's. */
export function checkVolumesTogether(checks: Checks, given: Given, prefix = ""): void {
  checks.about("Volumes with one name are one volume on the VM.");
  // A disk is mounted by its device name alone, so two partitions of one disk would collide too.
  checkSharedAlike(checks, given, DISK_MOUNT, "deviceName", (disk) => [
    get(disk, "partition"),
    get(disk, "owner"),
    convert("number", get(disk, "mode")),
  ]);
  checkNamedApart(checks, given, prefix);
  checks.refuseEach(given(DISK_MOUNT), (disk, path) => ({
    when: and(equals(get(disk, "deviceName"), VOLUMES_DISK), usesNamedVolumes(given)),
    message: checks.say`${path} mounts the disk that holds the named volumes; use a named volume here too, or another disk`,
  }));
}

function usesNamedVolumes(given: Given): Value {
  return contains(
    mapToList(given(VOLUME).byPath, "volume", (volume) => isGiven(get(volume, "named"))),
    true,
  );
}

function checkSharedAlike<T>(
  checks: Checks,
  given: Given,
  shape: Shape<T>,
  nameField: FieldName<T>,
  settingsOf: (source: Value<T>) => Value,
  ownerOf: (path: Value) => Value = () => "",
): void {
  const all = given(shape).byPath;
  if (length(all) === 1) return;
  checks.refuseEach(given(shape), (source, path) => {
    const name = fieldValue(source, nameField);
    const variants = mapToList(
      all,
      "at, other",
      (other) => quoted(settingsOf(other as Value)),
      (other, at) => and(equals(fieldValue(other, nameField), name), equals(ownerOf(at), ownerOf(path))),
    );
    return {
      when: exceeds(length(distinct(variants)), 1),
      message: checks.say`${path} differs from another volume on ${quoted(name)}; give them the same settings`,
    };
  });
}

/** The declaration keeps one volume of each name, so the other's data would go to the wrong place. */
function checkNamedApart(checks: Checks, given: Given, prefix: string): void {
  const all = given(VOLUME).byPath;
  if (length(all) === 1) return;
  const byName: Value<Record<string, Record<"path" | "source", string>[]>> = groupBy(
    all,
    "path, volume",
    (volume, path) => {
      const source = quoted([get(volume, "named"), get(volume, "hostPath"), getOr(get(volume, "disk"), "deviceName")]);
      return [volumeName(volume), { path, source }];
    },
    (volume) => volumeName(volume) !== null && (checks.module ? not(hasNoSource(volume)) : true),
  );
  const named = writtenOnce(`${prefix}volumes_by_name`, byName, "The volumes by the names that they get on the VM.");
  const messages = eachEntry(named, "volume_name, same", (same, name) => ({
    when: exceeds(length(distinct(pluck(same, "source"))), 1),
    message: checks.say`${harmless(join(" and ", pluck(same, "path")))} are not one volume, but would share the name ${quoted(name)} on the VM; give one another memory name, <deviceName> or <hostPath>`,
  }));
  checks.refuseAll(messages);
}
