// Any process on a VM can write its report, so every field is checked, cut to size and made printable here.
import { setTimeout as sleep } from "node:timers/promises";
import { parseObject, textField, type JsonObject } from "../../files/json";
import { ApiError } from "../google/api";
import { nameAndZone, type ComputeApi } from "../google/compute";
import { messageOf, printable, printNote } from "../terminal";

const AGENT_STATES = ["waiting", "deploying", "running", "completed", "degraded", "failed", "stopped"] as const;
const REPORT_QUERY = "getGuestAttributes?variableKey=container-vm%2Fstatus";
/** A VM has ten queries a minute, and its agent needs some. These pauses add up to more than that minute. */
const SECONDS_AFTER_REFUSAL = [12, 24, 30];
const MAX_TEXT = 2000;
const MAX_LOG_LINES = 50;
const MAX_WARNINGS = 50;
const MAX_IMAGES = 2000;
const MAX_SERVICES = 200;
const MAX_VOLUMES = 1000;
const MAX_DEPLOYS = 100;
const MAX_CONTAINERS = 50;
const NAME = /^\w[\w.-]{0,127}$/;
const WORD = /^[a-z-]{1,20}$/;

/** For a report with no history. */
export const UPGRADE_FIRST = "the agent is from an earlier release; upgrade first, by applying with this one";

/** The outcomes of a deploy that has not ended. */
export const UNDER_WAY = ["deploying", "retrying"];

export type AgentState = (typeof AGENT_STATES)[number];

/** One entry of a VM's history. */
export interface Deploy {
  readonly time: Date;
  readonly revision: string;
  readonly image: string;
  /** One word. A later agent may have more of them. */
  readonly outcome: string;
  readonly seconds: number;
  readonly message?: string;
  /** Short ids: of the containers that were made for this revision, and of earlier ones that it took over. */
  readonly made: string[];
  readonly kept: string[];
  /** Those that it added, changed or removed, and how many more the agent had no room for. None with only `container`. */
  readonly services: string[];
  readonly moreServices: number;
}

export interface ServiceReport {
  readonly name: string;
  /** One word. A later agent may have more of them. */
  readonly state: string;
  readonly restarts: number;
  readonly startTime?: Date;
  readonly message?: string;
  readonly image?: string;
  /** With a schedule. */
  readonly lastRunTime?: Date;
  readonly nextRunTime?: Date;
}

export interface Report {
  readonly instanceId: string;
  readonly time: Date;
  readonly state: AgentState;
  readonly wanted?: string;
  readonly running?: string;
  readonly message?: string;
  readonly agentError?: string;
  /** Set if the boot script wrote it, as it could start no agent. */
  readonly hasNoAgent?: true;
  readonly warnings: string[];
  readonly logs: string[];
  /** By full name, the digest of each container that runs. A service's main one comes before its others. */
  readonly images: ReadonlyMap<string, string>;
  /** Empty with only `container`. */
  readonly services: ServiceReport[];
  readonly unusedVolumes: string[];
  /** The operating system's release, and when that was built. */
  readonly os?: string;
  readonly osTime?: Date;
  /** Oldest first. An agent that keeps none has none of the fields below either. */
  readonly history?: Deploy[];
  readonly startTime?: Date;
  readonly restarts?: number;
  readonly crash?: string;
  readonly crashLoopTime?: Date;
}

/** The report of the VM at this link, or why it cannot be read, or undefined if there is none. */
export async function readReport(api: ComputeApi, link: string): Promise<Report | string | undefined> {
  for (let refusals = 0; ; refusals++) {
    try {
      const attribute = await api.find<{ variableValue?: string }>(`${link}/${REPORT_QUERY}`, { stopsAt429: true });
      return attribute?.variableValue ? parseReport(attribute.variableValue) : undefined;
    } catch (error) {
      const seconds = error instanceof ApiError && error.status === 429 && SECONDS_AFTER_REFUSAL[refusals];
      if (!seconds) return messageOf(error);
      printNote(
        `${nameAndZone(link).name} has used its ten queries a minute; reading its report again in ${seconds} s`,
      );
      await sleep(seconds * 1000);
    }
  }
}

/** The report, or why the text is not one. */
export function parseReport(text: string): Report | string {
  const fields = parseObject(text);
  if (typeof fields?.format === "number" && fields.format > 1) {
    return `its report has format ${fields.format}; upgrade cdktf-container-vm to read it`;
  }
  const state = AGENT_STATES.find((known) => known === fields?.state);
  const instanceId = textField(fields, "instanceId");
  const time = timeField(fields, "time");
  if (fields?.format !== 1 || !state || !instanceId || !time) {
    return "container-vm/status holds something other than a report; another process on the VM may write there";
  }
  return {
    instanceId,
    time,
    state,
    wanted: revisionField(fields, "wanted"),
    running: revisionField(fields, "running"),
    message: lineField(fields, "message"),
    agentError: lineField(fields, "agentError"),
    hasNoAgent: fields.agent === "" || undefined,
    warnings: linesField(fields, "warnings").filter(Boolean).slice(0, MAX_WARNINGS).map(toLine),
    logs: linesField(fields, "logs").slice(-MAX_LOG_LINES).map(toLine),
    images: parseImages(textField(fields, "images") ?? ""),
    services: linesField(fields, "services").slice(0, MAX_SERVICES).flatMap(parseService),
    unusedVolumes: namesField(fields, "unusedVolumes").slice(0, MAX_VOLUMES),
    os: textField(fields, "os")?.match(NAME)?.[0],
    osTime: timeField(fields, "osTime"),
    history: typeof fields.history === "string" ? parseHistory(fields.history) : undefined,
    startTime: timeField(fields, "startTime"),
    restarts: amountField(fields, "restarts"),
    crash: lineField(fields, "crash"),
    crashLoopTime: timeField(fields, "crashLoopTime"),
  };
}

function parseService(line: string): ServiceReport[] {
  const fields = parseObject(line) ?? {};
  const [name, state] = [textField(fields, "name")?.match(NAME)?.[0], textField(fields, "state")?.match(WORD)?.[0]];
  if (!name || !state) return [];
  const [restarts, startTime] = [amountField(fields, "restarts") ?? 0, timeField(fields, "startTime")];
  const [message, image] = [lineField(fields, "message"), lineField(fields, "image")];
  const [lastRunTime, nextRunTime] = [timeField(fields, "lastRunTime"), timeField(fields, "nextRunTime")];
  return [{ name, state, restarts, startTime, message, image, lastRunTime, nextRunTime }];
}

function parseHistory(text: string): Deploy[] {
  return text
    .split("\n")
    .slice(-MAX_DEPLOYS)
    .flatMap((line) => {
      const fields = parseObject(line) ?? {};
      const [time, revision] = [timeField(fields, "time"), revisionField(fields, "revision")];
      const outcome = textField(fields, "outcome")?.match(WORD)?.[0];
      if (!time || !revision || !outcome) return [];
      const image = (lineField(fields, "image") ?? "").replace(/\s/g, "").slice(0, 400);
      const [seconds, message] = [amountField(fields, "seconds") ?? 0, lineField(fields, "message")];
      const services = namesField(fields, "services").slice(0, MAX_SERVICES);
      const moreServices = Number(textField(fields, "services")?.match(/\+(\d{1,3})$/)?.[1] ?? 0);
      const [made, kept] = [ids(fields.made), ids(fields.kept)];
      return { time, revision, image, outcome, seconds, message, made, kept, services, moreServices };
    });
}

/** They go into a query, so nothing else may pass. */
function ids(list: unknown): string[] {
  const isId = (item: unknown): item is string => typeof item === "string" && /^[0-9a-f]{12}$/.test(item);
  return Array.isArray(list) ? list.filter(isId).slice(-MAX_CONTAINERS) : [];
}

/** A count or a time in seconds. Ten digits last until the year 2286. */
function amountField(fields: JsonObject | undefined, name: string): number | undefined {
  const value = fields?.[name];
  return typeof value === "number" && value >= 0 && value < 1e10 ? value : undefined;
}

function timeField(fields: JsonObject | undefined, name: string): Date | undefined {
  const seconds = amountField(fields, name);
  return seconds === undefined ? undefined : new Date(seconds * 1000);
}

function revisionField(fields: JsonObject, name: string): string | undefined {
  return textField(fields, name)?.match(/^[0-9a-f]{64}$/)?.[0];
}

function lineField(fields: JsonObject, name: string): string | undefined {
  const text = textField(fields, name);
  return text && toLine(text);
}

function namesField(fields: JsonObject, name: string): string[] {
  return (textField(fields, name) ?? "").split(" ").filter((word) => NAME.test(word));
}

function linesField(fields: JsonObject, name: string): string[] {
  return textField(fields, name)?.trimEnd().split(/\r?\n/) ?? [];
}

function toLine(text: string): string {
  return printable(text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT)}…` : text);
}

function parseImages(text: string): Map<string, string> {
  const pairs = text.split(" ", MAX_IMAGES).map((pair) => /^([\w./-]{1,256})=([\w.:/@-]{1,400})$/.exec(pair));
  return new Map(pairs.flatMap((pair) => (pair ? [[pair[1], pair[2]]] : [])));
}
