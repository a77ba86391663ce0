// What a machine type's name says of it.
import { type Value, writtenOnce } from "../../../terraform/staged/expression";
import { and, not, or, when } from "../../../terraform/staged/logic";
import { matches, matchesChosen, replace, text } from "../../../terraform/staged/text";

function series(prefixes: string): RegExp {
  return new RegExp(`^(${prefixes})-.`);
}

/** Whether the machine type's name matches. A module has each such fact by name. */
function fact(name: string, machineType: Value, pattern: RegExp, comment?: string): Value {
  return writtenOnce(`machine.${name}`, matches(nameOf(machineType), pattern), comment);
}

function nameOf(machineType: Value): Value {
  return writtenOnce("machine_name", replace(machineType, /^.*\//, ""), "It may be given by its link.");
}

/** Whether a pattern matches the whole name of the machine type. */
export function isNamed(machineType: Value, pattern: Value): Value {
  return matchesChosen(nameOf(machineType), text`^(${pattern})$`);
}

/** The first number after the series, as text: the vCPUs, or on the A series the GPUs. "0" if there is none. */
export function sizeOf(machineType: Value): Value {
  const name = nameOf(machineType);
  return writtenOnce(
    "machine.size",
    when(matches(name, /-\d/), replace(name, /^.*?-(\d+).*$/, "$1"), "0"),
    "Its vCPUs, or on the A series its GPUs.",
  );
}

// Every series since these takes Hyperdisk alone, so the lists are complete and need no upkeep.
const OLDEST = "f1|g1|custom|e2|n1|n2d?|t2[ad]|c2d?|a2";
const WITH_STANDARD_DISK = series(`${OLDEST}|m[12]`);
const WITHOUT_HYPERDISK_BOOT = series(`${OLDEST}|g2`);
const WITH_PERSISTENT_DISK = series(`${OLDEST}|m[123]|c3d?|g2|h3|z3|a3-(high|mega|edge)gpu|ct[2-5][a-z]*`);
const NO_DISK = "^none$";

/** A rule that lists the types with some feature refuses only these series, as a later one may have it too. */
export function isKnownSeries(machineType: Value): Value {
  const known = series(`${OLDEST}|n4[ad]?|c3d?|c4[adn]?|h3|h4d|m[1-4]|m4n|x[45]|z3|z4[dm]|a3|a4x?|g[24]`);
  return fact(
    "is_known",
    machineType,
    known,
    "Rules that list the types with some feature let a later series through.",
  );
}

export function isArm(machineType: Value): Value {
  return fact("is_arm", machineType, series("t2a|c4a|n4a|a4x"));
}

export function isE2(machineType: Value): Value {
  return fact("is_e2", machineType, series("e2"));
}

export function isBareMetal(machineType: Value): Value {
  return fact("is_bare_metal", machineType, /-metal$/);
}

/** Bare metal lacks it, but for these two series. */
export function lacksShieldedVm(machineType: Value): Value {
  return and(
    isBareMetal(machineType),
    isKnownSeries(machineType),
    not(fact("shields_bare_metal", machineType, series("a4x|c4a"))),
  );
}

export function lacksSpot(machineType: Value): Value {
  return or(and(isBareMetal(machineType), isKnownSeries(machineType)), fact("is_a4x", machineType, series("a4x")));
}

/** The third generation and later need gVNIC. */
export function lacksVirtio(machineType: Value): Value {
  return and(isKnownSeries(machineType), not(fact("takes_virtio", machineType, series(`${OLDEST}|m[12]|g2`))));
}

export function hasBuiltInGpus(machineType: Value): Value {
  return fact("has_gpus", machineType, series("[ag][2-9][a-z]?"));
}

/** The only series to which GPUs can be added. */
export function isN1(machineType: Value): Value {
  return fact("is_n1", machineType, series("n1|custom"));
}

/** Besides those with GPUs: TPUs, H4D, bare metal, and the Z3 and Z4D types with the most local SSD. */
export function cannotMigrate(machineType: Value): Value {
  const types = /^(ct\d|tpu|h4d).|-metal\b|z3-\w+-(88$|88-high|176)|z4d-\w+-(192-high|384)/;
  return fact("cannot_migrate", machineType, types);
}

export const OLDER_CPUS = /Bridge|well|Skylake|(Cascade|Ice) Lake|Rome|Milan/;

/** Whether a VM that runs on this processor is of the first two generations, and the machine type of a later one. */
export function isLaterGeneration(machineType: Value, cpuPlatform: Value): Value {
  // M3, G2 and TPUs are left out: they run on those processors themselves.
  const isLater = fact(
    "is_third_generation_or_later",
    machineType,
    series("[acgh][3-9][a-z]?|[mnx][4-9][a-z]?|z[3-9][a-z]?|t2a"),
  );
  return and(isLater, matches(cpuPlatform, OLDER_CPUS));
}

function takesOnlyHyperdisk(machineType: Value): Value {
  const isTooNew = not(fact("takes_persistent_disks", machineType, WITH_PERSISTENT_DISK));
  return or(isBareMetal(machineType), isTooNew);
}

export function suitableDiskType(machineType: Value): Value {
  return writtenOnce(
    "machine_disks.suitable",
    when(takesOnlyHyperdisk(machineType), "hyperdisk-balanced", "pd-balanced"),
  );
}

/** A pattern for the Persistent Disks that a machine type cannot attach. */
function tooOldDisks(machineType: Value): Value {
  const byAge = when(fact("takes_standard_disks", machineType, WITH_STANDARD_DISK), NO_DISK, "(^|/)pd-standard$");
  const pattern = when(takesOnlyHyperdisk(machineType), "(^|/)pd-[a-z]+$", byAge);
  return writtenOnce("machine_disks.too_old", pattern, "A pattern for the Persistent Disks that it cannot attach.");
}

/** Whether a disk type is a Persistent Disk that the machine type cannot attach. */
export function isTooOldFor(machineType: Value, diskType: Value): Value {
  return matchesChosen(diskType, tooOldDisks(machineType));
}

export function cannotBootFrom(machineType: Value, diskType: Value): Value {
  const tooNew = when(fact("cannot_boot_from_hyperdisk", machineType, WITHOUT_HYPERDISK_BOOT), "|(^|/)hyperdisk-", "");
  const refused = text`${tooOldDisks(machineType)}${tooNew}`;
  return matchesChosen(diskType, refused);
}
