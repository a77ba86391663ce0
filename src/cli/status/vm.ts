import { KEYS } from "../../container/metadata-keys";
import { messageOf, printable } from "../terminal";
import { metadataValue, type ComputeApi, type Metadata } from "./compute-api";
import { parseReport, type AgentState, type Report } from "./report";

/** The agent reports once a minute, and Google may drop a few writes. */
const STALE_AFTER_MS = 5 * 60_000;
/** How far a VM's clock may be from Google's. */
const CLOCK_SLACK_MS = 10_000;
const REPORT_QUERY = "getGuestAttributes?variableKey=container-vm%2Fstatus";

export interface Instance {
  readonly id: string;
  readonly selfLink: string;
  readonly status: string;
  readonly lastStartTimestamp?: string;
  readonly metadata?: Metadata;
}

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
  readonly images: Record<string, string>;
  readonly reportedAt: string | null;
  readonly message: string | null;
  readonly agentError: string | null;
  readonly warnings: string[];
  readonly logs: string[];
}

export type Observation = Pick<VmStatus, "state" | "inSync"> & Partial<VmStatus>;

export function vmStatus(link: string, wanted: string | undefined, observation: Observation): VmStatus {
  const [zone, , name] = link.split("/").slice(-3);
  const { state, inSync, ...details } = observation;
  const nothing = { running: null, images: {}, reportedAt: null, message: null, agentError: null };
  return { name, zone, state, inSync, wanted: wanted ?? null, ...nothing, warnings: [], logs: [], ...details };
}

/** What runs on a VM. `wanted` comes from metadata: a report's own idea of it may be old, or forged. */
export async function observe(api: ComputeApi, instance: Instance, wanted: string | undefined): Promise<Observation> {
  if (instance.status !== "RUNNING") {
    const state = ["PENDING", "PROVISIONING", "STAGING"].includes(instance.status) ? "starting" : "stopped";
    return { state, inSync: false, message: `the VM is ${instance.status}` };
  }
  const observation = await observeRunning(api, instance, wanted);
  // Whatever it runs, a member that still has an older template's metadata is not up to date.
  return metadataValue(instance.metadata, KEYS.revision) === wanted ? observation : { ...observation, inSync: false };
}

async function observeRunning(api: ComputeApi, instance: Instance, wanted: string | undefined): Promise<Observation> {
  const has = (key: string): boolean => metadataValue(instance.metadata, key) !== undefined;
  if (!has(KEYS.declaration)) {
    return has(KEYS.konletDeclaration)
      ? cannotTell("konlet", 'konlet does not report; run "docker ps" on the VM, or move it to the agent runtime')
      : cannotTell("unmanaged", "its metadata declares no container");
  }

  const report = await readReport(api, instance);
  if (report === undefined) {
    return cannotTell("silent", "the agent has not reported; unless the VM has just booted, read its serial console");
  }
  if (typeof report === "string") return cannotTell("unknown", report);
  if (report.instanceId !== instance.id) return cannotTell("silent", "the only report is from another VM");

  const reportedAt = report.time.toISOString();
  const staleness = whyStale(report, instance, api.now);
  if (staleness) {
    const lastWord = [report.state, report.message].filter(Boolean).join(": ");
    return { ...cannotTell("stale", `its last report ${staleness}, and said ${lastWord}`), reportedAt };
  }
  const { state, running = null, images, message = null, agentError = null, warnings, logs } = report;
  const inSync = runsWanted(report, wanted);
  return { state, inSync, running, images, reportedAt, message, agentError, warnings, logs };
}

/** The report, or why it cannot be read, or undefined if there is none. */
async function readReport(api: ComputeApi, instance: Instance): Promise<Report | string | undefined> {
  try {
    const attribute = await api.find<{ variableValue?: string }>(`${instance.selfLink}/${REPORT_QUERY}`);
    return attribute?.variableValue ? parseReport(attribute.variableValue) : undefined;
  } catch (error) {
    return messageOf(error);
  }
}

export function cannotTell(state: VmState, message: string): Observation {
  return { state, inSync: null, message: printable(message) };
}

function whyStale(report: Report, instance: Instance, now: number): string | undefined {
  const time = report.time.getTime();
  if (time < Date.parse(instance.lastStartTimestamp ?? "") - CLOCK_SLACK_MS) return "is from before the VM started";
  if (now - time > STALE_AFTER_MS) return `is ${Math.floor((now - time) / 60_000)} minutes old`;
  return time - now > STALE_AFTER_MS ? "is dated in the future" : undefined;
}

function runsWanted(report: Report, wanted: string | undefined): boolean {
  if (wanted === undefined) return false;
  // A job that has finished runs nothing, and is still all that was asked for.
  if (report.state === "completed") return report.wanted === wanted;
  return report.state === "running" && report.running === wanted;
}
