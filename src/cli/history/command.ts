import { mapConcurrently } from "../concurrency";
import { ExitCode } from "../exit-code";
import { ComputeApi, type Instance } from "../google/compute";
import { withoutDigest } from "../status/declaration";
import { type Deploy, UNDER_WAY, UPGRADE_FIRST } from "../status/report";
import { lastReport } from "../status/vm";
import { requireVms, targetOf, type TargetOptions, type Vm } from "../target";
import { messageOf, printable, printableJson, printLines, tableLines } from "../terminal";
import { formatDuration } from "../time";

const HEADINGS = ["TIME", "VM", "REVISION", "DURATION", "OUTCOME", "IMAGE"];

export interface HistoryOptions extends TargetOptions {
  readonly json?: boolean;
}

/** What `--json` prints for each deploy. */
interface Row {
  readonly time: string;
  readonly instance: string;
  readonly zone: string;
  readonly canary?: true;
  readonly revision: string;
  /** With services, that of the last one that it added or changed. */
  readonly image: string | null;
  /** Those that it added, changed or removed, and how many more the VM had no room to record. */
  readonly services: string[];
  readonly moreServices: number;
  /** Null until it has ended. */
  readonly durationSeconds: number | null;
  readonly outcome: string;
  readonly message: string | null;
}

export async function historyCommand(name: string, options: HistoryOptions): Promise<ExitCode> {
  const api = new ComputeApi();
  const vms = await requireVms(api, targetOf(name, options));
  const histories = await mapConcurrently(vms, async (vm) => ({ vm, history: await readHistory(api, vm) }));
  const deploys = histories
    .flatMap(({ vm, history }) => (typeof history === "string" ? [] : history.map((deploy) => rowOf(vm, deploy))))
    .sort((one, other) => other.time.localeCompare(one.time));
  const unknown = histories.flatMap(({ vm, history }) =>
    typeof history === "string" ? [{ instance: vm.name, message: printable(history) }] : [],
  );

  if (options.json) {
    process.stdout.write(`${printableJson({ deploys, unknown })}\n`);
  } else {
    const notes = unknown.map(({ instance, message }) => `${instance}: ${message}`);
    if (deploys.length === 0 && notes.length === 0) notes.push(`${name}: no deploy since the agent began to keep them`);
    const parts = [deploys.length > 0 ? table(deploys) : [], [...reasons(deploys), ...notes]];
    printLines(process.stdout, parts.flatMap((lines) => (lines.length > 0 ? ["", ...lines] : [])).slice(1));
  }
  return unknown.length > 0 ? ExitCode.TROUBLE : ExitCode.OK;
}

/** A VM's deploys, or why it cannot tell. The last report will do even if it is old, as that of a stopped VM is. */
async function readHistory(api: ComputeApi, vm: Vm): Promise<Deploy[] | string> {
  try {
    const report = await lastReport(api, await api.get<Instance>(vm.link));
    if ("inSync" in report) {
      return report.state === "konlet" ? "konlet keeps no history; the agent runtime does" : (report.message ?? "");
    }
    if (report.hasNoAgent) return `no agent runs: ${report.message}`;
    return report.history ?? UPGRADE_FIRST;
  } catch (error) {
    return messageOf(error);
  }
}

function rowOf(vm: Vm, deploy: Deploy): Row {
  const { time, revision, seconds, outcome, message, services, moreServices, made, kept } = deploy;
  // Its record then has the image of a service that it left alone.
  const onlyRemoved = services.length > 0 && outcome === "deployed" && made.length + kept.length === 0;
  return {
    ...{ time: time.toISOString(), instance: vm.name, zone: vm.zone, ...(vm.isCanary && { canary: true }) },
    ...{ revision, image: onlyRemoved ? null : deploy.image, services, moreServices },
    ...{ durationSeconds: UNDER_WAY.includes(outcome) ? null : seconds, outcome },
    message: message ?? null,
  };
}

function table(rows: readonly Row[]): string[] {
  const hasServices = rows.some(({ services }) => services.length > 0);
  const cells = rows.map(({ time, instance, canary, revision, durationSeconds, outcome, image, ...row }) => [
    time.replace(/\.\d+/, ""),
    canary ? `${instance} (canary)` : instance,
    revision.slice(0, 12),
    durationSeconds === null ? null : formatDuration(durationSeconds),
    outcome,
    image && withoutDigest(image),
    ...(hasServices ? [row.services.join(", ") + (row.moreServices ? ` and ${row.moreServices} more` : "")] : []),
  ]);
  return tableLines([[...HEADINGS, ...(hasServices ? ["SERVICES"] : [])], ...cells]);
}

/** Each starts with a revision, which no row does. Members that failed alike share a line. */
function reasons(rows: readonly Row[]): string[] {
  return [...new Set(rows.flatMap(({ revision, message }) => (message ? `${revision.slice(0, 12)}: ${message}` : [])))];
}
