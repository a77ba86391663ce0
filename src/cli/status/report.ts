// Any process on a VM can write its report, so every field is checked, cut to size and made printable here.
import { parseObject, textField, type JsonObject } from "../../files/json";
import { printable } from "../terminal";

const AGENT_STATES = ["waiting", "deploying", "running", "completed", "degraded", "failed", "stopped"] as const;
const MAX_TEXT = 2000;
const MAX_LOG_LINES = 50;
const MAX_WARNINGS = 50;
const MAX_IMAGES = 50;

export type AgentState = (typeof AGENT_STATES)[number];

export interface Report {
  readonly instanceId: string;
  readonly time: Date;
  readonly state: AgentState;
  readonly wanted?: string;
  readonly running?: string;
  readonly message?: string;
  readonly agentError?: string;
  readonly warnings: string[];
  readonly logs: string[];
  /** Container name → digest. */
  readonly images: Record<string, string>;
}

/** The report, or why the text is not one. */
export function parseReport(text: string): Report | string {
  const fields = parseObject(text);
  if (typeof fields?.format === "number" && fields.format > 1) {
    return `its report has format ${fields.format}; upgrade cdktf-container-vm to read it`;
  }
  const state = AGENT_STATES.find((known) => known === fields?.state);
  const instanceId = textField(fields, "instanceId");
  const time = new Date(typeof fields?.time === "number" ? fields.time * 1000 : NaN);
  if (fields?.format !== 1 || !state || !instanceId || Number.isNaN(time.getTime())) {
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
    warnings: linesField(fields, "warnings").filter(Boolean).slice(0, MAX_WARNINGS).map(toLine),
    logs: linesField(fields, "logs").slice(-MAX_LOG_LINES).map(toLine),
    images: parseImages(textField(fields, "images") ?? ""),
  };
}

function revisionField(fields: JsonObject, name: string): string | undefined {
  return textField(fields, name)?.match(/^[0-9a-f]{64}$/)?.[0];
}

function lineField(fields: JsonObject, name: string): string | undefined {
  const text = textField(fields, name);
  return text && toLine(text);
}

function linesField(fields: JsonObject, name: string): string[] {
  return textField(fields, name)?.trimEnd().split(/\r?\n/) ?? [];
}

function toLine(text: string): string {
  return printable(text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT)}…` : text);
}

function parseImages(text: string): Record<string, string> {
  const pairs = text.split(" ", MAX_IMAGES).map((pair) => /^([\w.-]{1,128})=([\w.:/@-]{1,400})$/.exec(pair));
  return Object.fromEntries(pairs.flatMap((pair) => (pair ? [[pair[1], pair[2]]] : [])));
}
