import { KEYS } from "../../spec/metadata-keys";
import { metadataValue, nameAndZone, type ComputeApi, type Instance, type Metadata } from "../google/compute";
import { printable } from "../terminal";
import { formatDuration } from "../time";
import { declaredServices, isEditedByHand } from "./declaration";
import { readReport, type AgentState, type Report } from "./report";
import { runOf, serviceStatuses, type Observed, type ServiceStatus } from "./services";

/** The agent reports once a minute. The wait has the same limit: see test/redeploy/verdicts.test.ts. */
const STALE_AFTER_MS = 3 * 60_000;
/** A crash loop is over once its container has held for this long. */
const CRASH_LOOP_MS = 10 * 60_000;
const DAY_MS = 86_400_000;
const EDITED = "its declaration was edited by hand, so it is not the revision that it names; apply again to restore it";

/** The agent's own state, or the reason why there is no word from it. */
export type VmState = AgentState | "starting" | "absent" | "stale" | "silent" | "konlet" | "unmanaged" | "unknown";

/** What `--json` prints for each VM. */
export interface VmStatus {
  readonly name: string;
  readonly zone: string;
  /** Only for a group's member that is to run the canary. */
  readonly canary?: true;
  readonly state: VmState;
  /** Null if it cannot be told. */
  readonly inSync: boolean | null;
  readonly wanted: string | null;
  readonly running: string | null;
  /** The main image of `container` as `wanted` declares it, and as `running` did. */
  readonly wantedImage: string | null;
  readonly image: string | null;
  readonly images: Record<string, string>;
  /** Of the main container's present run: the latest, if there are several services. */
  readonly startedAt: string | null;
  readonly uptimeSeconds: number | null;
  /** Null if the VM does not count them. */
  readonly restarts: number | null;
  readonly crashLooping: boolean;
  readonly editedByHand: boolean;
  readonly reportedAt: string | null;
  readonly message: string | null;
  readonly agentError: string | null;
  readonly warnings: string[];
  readonly logs: string[];
  /** `container` is one of them. */
  readonly services: ServiceStatus[];
  readonly unusedVolumes: string[];
  /** The operating system's release, and the whole days since that was built. */
  readonly os: string | null;
  readonly osAgeDays: number | null;
}

export type Observation = Pick<VmStatus, "state" | "inSync"> & Partial<VmStatus> & { readonly observed?: Observed };

const NOTHING_KNOWN = {
  ...{ running: null, images: {}, startedAt: null, uptimeSeconds: null, restarts: null },
  ...{ crashLooping: false, editedByHand: false, reportedAt: null, message: null, agentError: null },
  ...{ warnings: [], logs: [], unusedVolumes: [], os: null, osAgeDays: null },
};

/** `wanted` is the metadata that the VM should have. */
export function vmStatus(link: string, wanted: Metadata | undefined, observation: Observation): VmStatus {
  const { state, inSync, observed, ...details } = observation;
  const declared = declaredServices(wanted);
  const services = serviceStatuses(declared, observed);
  const container = declared.find(({ isContainer }) => isContainer);
  const main = observed?.report.services.length ? services.find(({ name }) => name === container?.name) : services[0];
  return {
    ...{ ...nameAndZone(link), state, inSync, wanted: metadataValue(wanted, KEYS.revision) ?? null },
    ...{ wantedImage: container?.containers[0].image ?? null, image: main?.image ?? null },
    ...{ ...NOTHING_KNOWN, ...details, services },
  };
}

/** What runs on a VM. What is wanted comes from metadata: a report's own idea of it may be old, or forged. */
export async function observe(api: ComputeApi, instance: Instance, wanted: Metadata | undefined): Promise<Observation> {
  if (instance.status !== "RUNNING") {
    const state = ["PENDING", "PROVISIONING", "STAGING"].includes(instance.status) ? "starting" : "stopped";
    return { state, inSync: false, message: `the VM is ${instance.status}` };
  }
  const revision = metadataValue(wanted, KEYS.revision);
  const observation = await observeRunning(api, instance, revision);
  if (isEditedByHand(instance.metadata)) {
    const message = [EDITED, observation.message].filter(Boolean).join(". Also: ");
    return { ...observation, inSync: false, editedByHand: true, message };
  }
  // Whatever it runs, a member that still has an older template's metadata is not up to date.
  return metadataValue(instance.metadata, KEYS.revision) === revision ? observation : { ...observation, inSync: false };
}

/** The agent's last report, however old, or why there is none. */
export async function lastReport(api: ComputeApi, instance: Instance): Promise<Report | Observation> {
  const has = (key: string): boolean => metadataValue(instance.metadata, key) !== undefined;
  if (!has(KEYS.declaration)) {
    return has(KEYS.konletDeclaration)
      ? cannotTell("konlet", 'konlet does not report; run "docker ps" on the VM, or move it to the agent runtime')
      : cannotTell("unmanaged", "its metadata declares no container");
  }
  const report = await readReport(api, instance.selfLink);
  if (report === undefined) {
    return cannotTell("silent", "the agent has not reported; unless the VM has just booted, read its serial console");
  }
  if (typeof report === "string") return cannotTell("unknown", report);
  return report.instanceId === instance.id ? report : cannotTell("silent", "the only report is from another VM");
}

async function observeRunning(api: ComputeApi, instance: Instance, wanted: string | undefined): Promise<Observation> {
  const report = await lastReport(api, instance);
  if ("inSync" in report) return report;

  const reportedAt = report.time.toISOString();
  const staleness = whyStale(report, instance, api.now);
  if (staleness) {
    const lastWord = [report.state, report.message].filter(Boolean).join(": ");
    return { ...cannotTell("stale", `its last report ${staleness}, and said ${lastWord}`), reportedAt };
  }
  const { running = null, agentError = null, warnings, logs, services, unusedVolumes } = report;
  const state = report.state === "running" && isAllStopped(report) ? "stopped" : report.state;
  // The agent's state leaves out a service that is stopped on request, or was failing before the last deploy.
  const areAllWell = state !== "stopped" && services.every((service) => isSuccess(service.state));
  const crashLoop = describeCrashLoop(report, api.now);
  return {
    ...{ state, running, reportedAt, agentError, warnings, logs, unusedVolumes, ...runOf(report, api.now) },
    inSync: runsWanted(report, wanted) && areAllWell && !crashLoop,
    images: Object.fromEntries(report.images),
    os: report.os ?? null,
    osAgeDays: report.osTime ? Math.max(Math.floor((api.now - report.osTime.getTime()) / DAY_MS), 0) : null,
    observed: { report, metadata: instance.metadata, now: api.now },
    crashLooping: crashLoop !== undefined,
    message: report.message ?? crashLoop ?? null,
  };
}

/** With only `container`, the report has no line for the service, and only a warning tells. */
function isAllStopped({ services, warnings }: Report): boolean {
  if (services.length > 0) return services.every(({ state }) => state === "stopped");
  return warnings.some((warning) => warning.startsWith("Stopped on request"));
}

/** Between two crashes the container runs, and may even settle. */
function describeCrashLoop({ crashLoopTime, crash = "", state }: Report, now: number): string | undefined {
  const age = crashLoopTime ? now - crashLoopTime.getTime() : Infinity;
  // A job that has got to its end is past its failed tries.
  if (age >= CRASH_LOOP_MS || state === "completed") return undefined;
  const since = formatDuration(age / 1000);
  return `a container keeps crashing, last ${since} ago, and has to hold for 10m to be in sync. ${crash}`.trim();
}

export function cannotTell(state: VmState, message: string): Observation {
  return { state, inSync: null, message: printable(message) };
}

function whyStale(report: Report, instance: Instance, now: number): string | undefined {
  const time = report.time.getTime();
  // A report's time is in whole seconds.
  if (time <= Date.parse(instance.lastStartTimestamp ?? "") - 1000) return "is from before the VM started";
  // The boot script writes only once that it could start no agent.
  if (report.hasNoAgent) return undefined;
  if (now - time > STALE_AFTER_MS) return `is ${Math.floor((now - time) / 60_000)} minutes old`;
  return time - now > STALE_AFTER_MS ? "is dated in the future" : undefined;
}

function runsWanted(report: Report, wanted: string | undefined): boolean {
  return isSuccess(report.state) && wanted !== undefined && report.wanted === wanted && report.running === wanted;
}

function isSuccess(state: string): boolean {
  return ["running", "completed", "scheduled"].includes(state);
}
