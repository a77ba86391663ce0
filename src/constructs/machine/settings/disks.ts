import { DISK_MOUNT, VOLUME, VOLUMES_DISK } from "../../../spec/volume";
import type { Given } from "../../../terraform/checks/props";
import { mapArgument } from "../../../terraform/hcl/body";
import type { Fields } from "../../../terraform/schema/schema";
import { blocks } from "../../../terraform/stack/elements";
import {
  flatten,
  get,
  getOr,
  hasAny,
  keys,
  lookup,
  mapToList,
  withoutNulls,
} from "../../../terraform/staged/collections";
import { Expression, hcl, type Value } from "../../../terraform/staged/expression";
import { and, attempt, contains, equals, isGiven, isSet, not, or, orElse, when } from "../../../terraform/staged/logic";
import { matches, quoted, replace } from "../../../terraform/staged/text";
import { DATA_DISK, type DataDisk } from "../data-disk";
import { RESOURCE_NAME } from "../names";
import { diskInterface } from "./confidential";
import { diskEncryptionKey } from "./encryption";
import { localSsdNames } from "./local-ssds";
import type { DataDiskOptions } from "./options";
import { isTooOldFor, suitableDiskType } from "./series";
import { machineSetting } from "./setting";

const FIELDS: Fields<DataDiskOptions> = {
  disks: { kind: "map", item: { kind: "object", shape: DATA_DISK }, keyRule: RESOURCE_NAME },
};

const ONLY_FOR_NEW = ["kmsKey", "sourceSnapshot", "snapshotSchedule"] as const;

/** In a module it fails if there is none, so read it inside a `try`. */
function diskCalled(disks: Value, deviceName: Value): Value<DataDisk> {
  return disks instanceof Expression ? hcl`${disks}[${deviceName}]` : lookup(disks, deviceName, null);
}

/** Whether the agent can leave its certificates to the next VM. It keeps none where a container would see the keys. */
export function keepsRecords(disks: Value, given: Given): Value {
  const mounted = mapToList(given(DISK_MOUNT).byPath, "mount", (mount) => get(mount, "deviceName"));
  return not(or(lacksVolumesDisk(disks), contains(mounted, VOLUMES_DISK)));
}

function lacksVolumesDisk(disks: Value): Value {
  return getOr(diskCalled(disks, VOLUMES_DISK), "readOnly", true);
}

// A single VM's disks are resources of their own, which vm-disks.ts defines and attaches.
export const DISKS = machineSetting(FIELDS, {
  check(checks, { input, given }) {
    const { say } = checks;
    checks.refuseEach(given(DATA_DISK), (disk, path) => ({
      when: and(isSet(get(disk, "sizeGb")), get(disk, "readOnly")),
      message: say`${path} is new and read-only, so it would stay blank; remove <readOnly>, or use an existing disk`,
    }));
    checks.refuseEach(given(DATA_DISK), (disk, path) => ({
      when: and(
        isSet(get(disk, "source")),
        or(hasAny(get(disk, "labels")), ...ONLY_FOR_NEW.map((name) => isSet(get(disk, name)))),
      ),
      message: say`${path} exists already, so it takes no labels, <kmsKey>, <sourceSnapshot> or <snapshotSchedule>; set them where it is declared`,
    }));
    checks.refuseEach(given(DATA_DISK), (disk, path) => ({
      when: and(isSet(get(disk, "sizeGb")), isTooOldFor(input.machineType, get(disk, "diskType"))),
      message: say`${path} is a Persistent Disk, which ${quoted(input.machineType)} cannot attach; set <diskType> to "${suitableDiskType(input.machineType)}"`,
    }));
    const line = checks.respell({
      construct: "disks: { volumes: DataDisk.create({ sizeGb: 20 }) }",
      module: "disks = { volumes = { size_gb = 20 } }",
    });
    checks.refuseEach(given(VOLUME), (volume, path) => ({
      when: and(isSet(get(volume, "named")), lacksVolumesDisk(input.disks)),
      message: say`${path} is a named volume, which needs a writable disk called "${VOLUMES_DISK}"; add ${line}`,
    }));
    checks.refuseEach(given(DISK_MOUNT), (mount, path) => {
      const deviceName = get(mount, "deviceName");
      const attached = flatten([keys(input.disks), localSsdNames(input)]);
      const otherWay = when(matches(deviceName, /^local-ssd-\d+$/), say`, or raise <localSsds>`, "");
      return {
        when: not(contains(attached, deviceName)),
        message: say`${path}.<deviceName> ${quoted(deviceName)} is not attached; add it to <disks>${otherWay}`,
      };
    });
    checks.refuseEach(given(VOLUME), (volume, path) => {
      const deviceName = get(volume, "disk", "deviceName");
      const disk = diskCalled(input.disks, deviceName);
      const isReadOnly = deviceName !== null && attempt(equals(get(disk, "readOnly"), true), false);
      return {
        when: and(isReadOnly, not(get(volume, "readOnly"))),
        message: say`${path} is writable, but its disk is attached read-only; set <readOnly> on the volume`,
      };
    });
  },
  forTemplate: (input, { disks }) => ({
    disk: blocks(disks, "disk", (disk, device) => {
      const isNew = isGiven(get(disk, "sizeGb"));
      const schedule = get(disk, "snapshotSchedule");
      return {
        boot: false,
        autoDelete: false,
        deviceName: device,
        diskSizeGb: get(disk, "sizeGb"),
        diskType: when(isNew, get(disk, "diskType")),
        // A template takes a zonal disk by its bare name.
        source: when(isNew, null, replace(get(disk, "source"), /^.*zones\/[^/]+\/disks\//, "")),
        mode: when(get(disk, "readOnly"), "READ_ONLY", "READ_WRITE"),
        interface: diskInterface(input),
        labels: mapArgument(withoutNulls(get(disk, "labels"))),
        sourceSnapshot: get(disk, "sourceSnapshot"),
        resourcePolicies: when(isGiven(schedule), [schedule]),
        diskEncryptionKey: diskEncryptionKey(when(isNew, orElse(get(disk, "kmsKey"), input.kmsKey))),
      };
    }),
  }),
});
