// Where a revision ran. A log entry has its container's id, and nothing of its revision.
import { textField } from "../../files/json";
import { mapConcurrently } from "../concurrency";
import { allOf, between, compare, inLog, onVms, type LoggingApi } from "../google/logging";
import { readReport, UNDER_WAY, type Deploy } from "../status/report";
import { instanceIdOf, type Apis, type Source } from "./sources";

/** The agent logs a deploy's outcome just after the end that the history records. */
const OUTCOME_LOG_DELAY_MS = 1000;
/** The history lists only this many containers of a deploy. A group's member that keeps retrying can make more. */
const MAX_RECORDED_CONTAINERS = 20;
/** An event gets its time when it reaches the journal, which may be after the container's first lines. */
const EVENT_DELAY_MS = 60_000;

/** A revision's time on one VM, in milliseconds. */
export interface Period {
  readonly instanceId: string;
  readonly since: number;
  /** Infinite if the revision still runs, or its end is not known. */
  readonly until: number;
  /** The ids of the containers that were made for it. All of their output counts. */
  readonly made: readonly string[];
  /** The ids of those that it took over from an earlier revision. Only their output in this period counts. */
  readonly kept: readonly string[];
  readonly deploy?: Deploy;
}

export function revisionPrefix(text: string): string {
  if (/^[0-9a-f]{6,64}$/.test(text)) return text;
  const advice = 'use six or more of its hex digits, as apply and "container-vm history" print them';
  throw new Error(`--revision ${JSON.stringify(text)} is not valid; ${advice}`);
}

/** Reads each VM's history. Where that is missing or incomplete, as for a deleted VM, it searches Docker's events. */
export async function findPeriods(
  apis: Apis,
  sources: readonly Source[],
  prefix: string,
  since: number,
): Promise<Period[]> {
  const recorded = await mapConcurrently(sources, async ({ id, link }) => {
    const report = link && (await readReport(apis.compute, link));
    return typeof report === "object" && report.instanceId === id ? fromHistory(id, report.history ?? [], prefix) : [];
  });
  const others = sources.filter((_, index) => isIncomplete(recorded[index])).map(({ id }) => id);
  return [...recorded.flat(), ...(others.length > 0 ? await fromEvents(apis.logging, others, prefix, since) : [])];
}

function isIncomplete(periods: readonly Period[]): boolean {
  return periods.length === 0 || periods.some(({ made }) => made.length >= MAX_RECORDED_CONTAINERS);
}

function fromHistory(instanceId: string, history: readonly Deploy[], prefix: string): Period[] {
  return history.flatMap((deploy, index) => {
    if (!deploy.revision.startsWith(prefix)) return [];
    const { time, made, kept } = deploy;
    return { instanceId, since: time.getTime(), until: endOf(deploy, history.slice(index + 1)), made, kept, deploy };
  });
}

function endOf({ time, seconds, outcome }: Deploy, later: readonly Deploy[]): number {
  if (outcome === "deployed") return later.find((each) => each.outcome === "deployed")?.time.getTime() ?? Infinity;
  return UNDER_WAY.includes(outcome) ? Infinity : time.getTime() + seconds * 1000 + OUTCOME_LOG_DELAY_MS;
}

/** COS ships `docker events`, and an event shows the container's label, which names the revision that it was made for. */
async function fromEvents(
  logging: LoggingApi,
  instanceIds: string[],
  prefix: string,
  since: number,
): Promise<Period[]> {
  const says = (text: string): string => compare("jsonPayload.MESSAGE", ":", text);
  const filter = allOf(inLog("cos_system"), onVms(instanceIds), says("container create"), says(prefix), between(since));
  const creation = new RegExp(`^\\S+ container create ([0-9a-f]{12}).*container-vm=\\{[^{]*"revision": "${prefix}`);
  const periods = new Map<string, Period>();
  for (const entry of await logging.newest(filter)) {
    const [instanceId, id] = [instanceIdOf(entry), creation.exec(textField(entry.jsonPayload, "MESSAGE") ?? "")?.[1]];
    if (!instanceId || !id) continue;
    const made = [id, ...(periods.get(instanceId)?.made ?? [])];
    periods.set(instanceId, {
      instanceId,
      since: Date.parse(entry.timestamp) - EVENT_DELAY_MS,
      until: Infinity,
      made,
      kept: [],
    });
  }
  return [...periods.values()];
}
