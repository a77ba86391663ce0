// Which entries hold the lines that were asked for, and what is in them. All of it is as COS's logging agent ships it.
import { textField } from "../../files/json";
import { allOf, anyOf, between, compare, inLog, onVms, type Entry } from "../google/logging";
import { printable, printableOutput } from "../terminal";
import type { DeclaredService } from "../status/declaration";
import { fullName, namePattern } from "./names";
import type { Period } from "./revision";
import { instanceIdOf, type Source } from "./sources";

const NAME = "cos.googleapis.com/container_name";
const ID = "cos.googleapis.com/container_id";
const STREAM = "cos.googleapis.com/stream";
const AGENT_LOG = "cos_journal_warning";

export interface Selection {
  readonly sources: readonly Source[];
  /** What the first of them that still exists declares. */
  readonly declared: readonly DeclaredService[];
  /** Full names, or `web/*` for all of a service's. An empty list means all containers, or with `agent` none. */
  readonly containers: readonly string[];
  readonly agent: boolean;
  readonly revision?: { readonly prefix: string; readonly periods: readonly Period[] };
}

/** What `--json` prints for each line. */
export interface Line {
  readonly time: string;
  readonly instance: string;
  /** Null for the agent's own lines. */
  readonly container: string | null;
  readonly containerId: string | null;
  readonly stream: "stdout" | "stderr" | null;
  readonly message: string;
}

export function filterFor(selection: Omit<Selection, "declared">): string {
  const { sources, containers, agent } = selection;
  const wantsContainers = containers.length > 0 || !agent;
  return allOf(
    onVms(sources.map(({ id }) => id)),
    anyOf(wantsContainers && containerLines(selection), agent && agentLines(selection)),
  );
}

function containerLines({ containers, revision }: Pick<Selection, "containers" | "revision">): string {
  const named = (pattern: string): string => compare(`jsonPayload."${NAME}"`, "=~", `^/?(${pattern})$`);
  const withIds = (ids: readonly string[]): string | false =>
    ids.length > 0 && compare(`jsonPayload."${ID}"`, ":", ...new Set(ids));
  const names = `(${containers.map(namePattern).join("|")})`;
  return allOf(
    inLog("cos_containers"),
    containers.length > 0 && named(dockerNames(names)),
    revision &&
      anyOf(
        withIds(revision.periods.flatMap(({ made }) => made)),
        ...revision.periods.map(
          ({ kept, since, until }) => kept.length > 0 && allOf(withIds(kept), between(since, until)),
        ),
        named(`klt-.*-${revision.prefix.slice(0, 12)}[0-9a-f]{0,6}-[a-z]{4}`),
      ),
  );
}

function agentLines({ revision }: Pick<Selection, "revision">): string {
  return allOf(
    inLog(AGENT_LOG),
    compare("jsonPayload._SYSTEMD_UNIT", "=", "container-vm.service"),
    revision &&
      anyOf(
        ...revision.periods.map(({ instanceId, since, until }) => allOf(onVms([instanceId]), between(since, until))),
        compare("jsonPayload.MESSAGE", ":", `Revision ${revision.prefix.slice(0, 12)}`),
      ),
  );
}

/** A pattern for the Docker names that the agent and konlet give a container of this declared name. */
function dockerNames(name: string): string {
  return `container-vm-${name}-[0-9a-f]{12}|klt-${name}(-[0-9a-f]{12})?-[a-z]{4}`;
}

const DOCKER_NAME = new RegExp(`^/?(?:${dockerNames("(.+?)")})$`);

export function linesIn(entry: Entry, { sources, declared }: Pick<Selection, "sources" | "declared">): Line[] {
  const payload = entry.jsonPayload;
  const isFromAgent = entry.logName?.endsWith(`/${AGENT_LOG}`);
  const containerId = textField(payload, ID)?.match(/^[0-9a-f]{12,64}$/)?.[0] ?? null;
  const name = declaredName(textField(payload, NAME), declared);
  const origin = {
    time: entry.timestamp,
    instance: sources.find(({ id }) => id === instanceIdOf(entry))?.name ?? "",
    container: isFromAgent ? null : (name ?? containerId?.slice(0, 12) ?? "?"),
    containerId,
    stream: (["stdout", "stderr"] as const).find((stream) => stream === payload?.[STREAM]) ?? null,
  };
  const text = [payload?.message, payload?.MESSAGE, entry.textPayload].find((each) => typeof each === "string");
  const lines = printableOutput(text ?? JSON.stringify(payload ?? {})).replace(/\n$/, "");
  return lines.split("\n").map((message) => ({ ...origin, message }));
}

/** A container that is not ours keeps Docker's name. */
function declaredName(dockerName: string | undefined, declared: readonly DeclaredService[]): string | undefined {
  const [, agentName, konletName] = DOCKER_NAME.exec(dockerName?.slice(0, 200) ?? "") ?? [];
  const name = (agentName ?? konletName ?? dockerName)?.match(/^\/?([\w.-]{1,128})$/)?.[1];
  return name && agentName ? fullName(name, declared) : name;
}

/** Every line starts with our own text, so that a container cannot pass for another, or for the agent. */
export function formatLine({ time, instance, container, message }: Line, isGroup: boolean): string {
  const origin = [new Date(time).toISOString(), ...(isGroup ? [instance] : []), container ?? "(agent)"];
  return `${printable(origin.join(" "))} | ${message}`;
}
