// What each machine series can have, by Google's documentation.
import { badRequest, invalidField } from "../api/errors";
import type { Json } from "../api/json";
import { nameOf } from "./links";

interface Series {
  /** The first is what a boot disk gets by default. */
  readonly diskTypes: readonly string[];
  readonly localSsds?: boolean;
  readonly confidential?: readonly string[];
  readonly builtInGpu?: string;
}

const PERSISTENT = ["pd-standard", "pd-balanced", "pd-ssd"];
const HYPERDISK = ["hyperdisk-balanced"];

const SERIES: Record<string, Series> = {
  f1: { diskTypes: PERSISTENT },
  g1: { diskTypes: PERSISTENT },
  e2: { diskTypes: PERSISTENT },
  t2a: { diskTypes: PERSISTENT },
  t2d: { diskTypes: PERSISTENT },
  n1: { diskTypes: PERSISTENT, localSsds: true },
  n2: { diskTypes: [...PERSISTENT, "pd-extreme"], localSsds: true },
  n2d: { diskTypes: PERSISTENT, localSsds: true, confidential: ["SEV", "SEV_SNP"] },
  g2: { diskTypes: ["pd-balanced", "pd-ssd"], localSsds: true, builtInGpu: "nvidia-l4" },
  c3: { diskTypes: ["pd-balanced", "pd-ssd", ...HYPERDISK], confidential: ["TDX"] },
  c4a: { diskTypes: HYPERDISK },
  n4: { diskTypes: HYPERDISK },
};

const seriesName = (machineType: string): string => nameOf(machineType).split("-")[0];
const seriesOf = (machineType: string): Series => SERIES[seriesName(machineType)] ?? { diskTypes: PERSISTENT };

export const defaultDiskType = (machineType: string): string => seriesOf(machineType).diskTypes[0];

/** The API lists the GPUs that come with a machine type as it does those that were asked for. */
export function acceleratorsOf({ machineType, guestAccelerators }: Json): Json[] {
  const { builtInGpu } = seriesOf(machineType);
  if (guestAccelerators?.length) return guestAccelerators;
  return builtInGpu ? [{ acceleratorType: builtInGpu, acceleratorCount: 1 }] : [];
}

/** A machine type that comes with a local SSD gets it unasked. */
export function disksOf({ machineType, disks }: Json): Json[] {
  const bundled = { type: "SCRATCH", interface: "NVME", deviceName: "local-ssd-0", autoDelete: true };
  return comesWithLocalSsd(machineType) && !disks.some(isLocalSsd) ? [...disks, bundled] : disks;
}

const comesWithLocalSsd = (machineType: string): boolean => machineType.endsWith("-lssd");

export function checkDiskType(machineType: string, diskType: string): void {
  if (!seriesOf(machineType).diskTypes.includes(nameOf(diskType))) {
    throw badRequest(`${nameOf(diskType)} disk type cannot be used by ${nameOf(machineType)} machine type.`);
  }
}

/** Checks an instance, with its defaults filled in, against its machine type. */
export function checkHardware(instance: Json): void {
  const { machineType, scheduling, disks } = instance;
  const [name, series] = [seriesName(machineType), seriesOf(machineType)];
  const migrates = scheduling.onHostMaintenance === "MIGRATE";

  for (const { acceleratorType } of acceleratorsOf(instance)) {
    if (migrates) throw badRequest("Instances with guest accelerators do not support live migration.");
    if (name !== "n1" && nameOf(acceleratorType) !== series.builtInGpu) {
      throw badRequest(`[${nameOf(machineType)}, ${nameOf(acceleratorType)}] features are not compatible.`);
    }
  }
  if (name === "e2" && !migrates && !scheduling.preemptible) {
    throw badRequest("e2 instances do not support onHostMaintenance=TERMINATE unless they are preemptible.");
  }

  const technology = instance.confidentialInstanceConfig?.confidentialInstanceType;
  if (technology) {
    const field = "resource.confidentialInstanceConfig";
    if (!series.confidential?.includes(technology)) {
      throw invalidField(field, technology, "The series does not have it.");
    }
    if (migrates && technology !== "SEV") throw invalidField(field, technology, "It does not support live migration.");
    if (disks.some((disk: Json) => disk.interface === "SCSI")) throw invalidField(field, technology, "It needs NVMe.");
  }

  if (!disks.some(isLocalSsd)) return;
  if (!series.localSsds && !comesWithLocalSsd(machineType)) {
    throw badRequest(`[${nameOf(machineType)}, local-ssd] features are not compatible.`);
  }
  const stopsItself = scheduling.maxRunDuration && scheduling.instanceTerminationAction === "STOP";
  if (stopsItself && !scheduling.onInstanceStopAction?.discardLocalSsd) {
    throw invalidField("resource.scheduling.onInstanceStopAction", "", "A VM with Local SSD must discard it to stop.");
  }
}

export const isLocalSsd = ({ type }: Json): boolean => type === "SCRATCH";
