import { formatDuration } from "../time";
import { withoutDigest } from "./declaration";
import { fittedTable, wrapped, type Column } from "./layout";
import { UPGRADE_FIRST } from "./report";
import type { ContainerStatus, ServiceStatus } from "./services";
import type { VmStatus } from "./vm";

const LOG_MARGIN = "  | ";

/** A service on one VM, or on several members where it is the same but for its uptime. */
interface Row {
  readonly service: ServiceStatus;
  readonly vms: VmStatus[];
}

/** The VMs, then their services, and then whatever they and their group have to say. */
export function statusLines(instances: readonly VmStatus[], aboutGroup: string | undefined): string[] {
  const notes = [
    ...instances.flatMap(notesOn),
    ...[...sharedNotes(instances), ...(aboutGroup ? [aboutGroup] : [])].flatMap((note) => wrapped(note)),
  ];
  const parts = [vmTable(instances), serviceTable(instances), scheduleTable(instances), notes];
  return parts.flatMap((lines) => (lines.length > 0 ? ["", ...lines] : [])).slice(1);
}

function vmTable(instances: readonly VmStatus[]): string[] {
  const columns = ["NAME", "ZONE", "STATE", "WANTED", "RUNNING", "IN SYNC"];
  return fittedTable(
    columns.map((heading) => ({ heading, shrinks: heading === "NAME" })),
    instances.map(({ name, zone, canary, state, wanted, running, inSync }) => [
      ...[name, zone, state],
      wanted && `${wanted.slice(0, 12)}${canary ? " (canary)" : ""}`,
      running && running.slice(0, 12),
      inSync === null ? "?" : inSync ? "yes" : "no",
    ]),
  );
}

/** A sidecar's row has only its image. Its state and its restarts count as its service's. */
function serviceTable(instances: readonly VmStatus[]): string[] {
  const rows = rowsOf(instances);
  const hasStates = rows.some(({ service }) => service.state !== null);
  const name = hasStates || instances.some(({ services }) => services.length > 1) ? "SERVICE" : "CONTAINER";
  const columns: (Column | false)[] = [
    { heading: name, shrinks: true },
    instances.length > 1 && { heading: "VM", shrinks: true },
    hasStates && { heading: "STATE" },
    ...[{ heading: "UPTIME" }, { heading: "RESTARTS" }, { heading: "DIGEST" }, { heading: "IMAGE", shrinks: true }],
  ];
  const cells = rows.flatMap(({ service, vms }) => {
    const { name, state, uptimeSeconds, restarts, sidecars } = service;
    const uptime = uptimeSeconds === null ? null : formatDuration(uptimeSeconds);
    const where = vms.length === instances.length ? "all" : namesOf(vms);
    return [
      [name, where, state, uptime, restarts?.toString() ?? null, ...imageCells(service)],
      ...sidecars.map((sidecar) => [`  ${sidecar.name}`, "", "", "", "", ...imageCells(sidecar)]),
    ];
  });
  const shown = cells.map((row) => row.filter((_, index) => columns[index]));
  return rows.length > 0
    ? fittedTable(
        columns.filter((column) => column !== false),
        shown,
      )
    : [];
}

function scheduleTable(instances: readonly VmStatus[]): string[] {
  const minute = (time: string | undefined): string | null =>
    time ? `${time.slice(0, 16).replace("T", " ")} UTC` : null;
  const rows = instances
    .flatMap(({ services }) => services)
    .filter(({ lastRunAt, nextRunAt }) => lastRunAt ?? nextRunAt)
    .map(({ name, lastRunAt, nextRunAt }) => [name, minute(lastRunAt), minute(nextRunAt)]);
  const columns = [{ heading: "SCHEDULED", shrinks: true }, { heading: "LAST RUN" }, { heading: "NEXT RUN" }];
  return rows.length > 0 ? fittedTable(columns, rows) : [];
}

/** With several services, members share rows, or a group would fill many screens. The shortest uptime stands for them. */
function rowsOf(instances: readonly VmStatus[]): Row[] {
  const rows = new Map<string, Row>();
  for (const vm of instances) {
    for (const service of vm.services) {
      const alike = { ...service, startedAt: null, uptimeSeconds: null, message: null };
      const key = JSON.stringify([alike, vm.services.length === 1 && vm.name]);
      const { service: other = service, vms = [] } = rows.get(key) ?? {};
      const isYounger = (service.uptimeSeconds ?? Infinity) < (other.uptimeSeconds ?? Infinity);
      rows.set(key, { service: isYounger ? service : other, vms: [...vms, vm] });
    }
  }
  const order = [...rows.values()].map(({ service }) => service.name);
  return [...rows.values()].sort((one, other) => order.indexOf(one.service.name) - order.indexOf(other.service.name));
}

function imageCells({ digest, image, wantedImage }: ContainerStatus): (string | null)[] {
  return [
    digest && digest.replace(/^.*sha256:/, "").slice(0, 12),
    image ? withoutDigest(image) : wantedImage && `${withoutDigest(wantedImage)} (wanted)`,
  ];
}

/** Every line starts with our own text, so that a VM cannot forge a row. */
function notesOn({ name, inSync, message, agentError, logs }: VmStatus): string[] {
  const notes = [
    ...(message && !inSync ? [message] : []),
    ...(agentError ? [`a newer agent could not start: ${agentError}`] : []),
    ...(logs.length > 0 && !(message && !inSync) ? ["last log lines:"] : []),
  ];
  return [
    ...notes.flatMap((note) => wrapped(`${name}: ${note}`)),
    ...logs.flatMap((line) => wrapped(LOG_MARGIN + line, LOG_MARGIN)),
  ];
}

/** A group's members mostly say the same, so each of these is shown once. */
function sharedNotes(instances: readonly VmStatus[]): string[] {
  const once = (notesOf: (vm: VmStatus) => readonly string[]): string[] => {
    const sayers = new Map<string, VmStatus[]>();
    for (const vm of instances) for (const note of notesOf(vm)) sayers.set(note, [...(sayers.get(note) ?? []), vm]);
    return [...sayers].map(([note, vms]) => `${namesOf(vms)}: ${note}`);
  };
  return [
    ...once(serviceNotes),
    ...once(({ warnings }) => warnings).map((warning) => `Warning: ${warning}`),
    ...once(({ unusedVolumes: names }) =>
      names.length > 0 ? [`named volumes that nothing mounts, and that are kept: ${names.join(", ")}`] : [],
    ),
    ...once(({ os, osAgeDays: days }) => (os ? [`runs ${os}${days === null ? "" : `, built ${daysAgo(days)}`}`] : [])),
    ...once(({ running, restarts }) => (running && restarts === null ? [UPGRADE_FIRST] : [])),
  ];
}

/** Those that the VM's message or a warning does not already give. */
function serviceNotes({ services, message, warnings }: VmStatus): string[] {
  const isNew = (text: string): boolean => ![message ?? "", ...warnings].some((said) => said.includes(text));
  return services.flatMap(({ name, message }) => (message && isNew(message) ? `${name}: ${message}` : []));
}

function daysAgo(days: number): string {
  return new Intl.RelativeTimeFormat("en", { numeric: "auto" }).format(-days, "day");
}

function namesOf([first, ...others]: readonly VmStatus[]): string {
  return `${first.name}${others.length > 0 ? ` and ${others.length} more` : ""}`;
}
