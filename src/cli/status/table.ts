import type { VmStatus } from "./vm";

const HEADINGS = ["NAME", "ZONE", "STATE", "WANTED", "RUNNING", "IN SYNC", "DIGEST"];

/** One row a VM, and below them whatever each has to say. */
export function statusTable(instances: readonly VmStatus[]): string[] {
  const rows = [HEADINGS, ...instances.map(cellsOf)];
  const widths = HEADINGS.map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const table = rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]))
      .join("  ")
      .trimEnd(),
  );
  const notes = [...instances.flatMap(notesOn), ...warningsOf(instances)];
  return notes.length > 0 ? [...table, "", ...notes] : table;
}

function cellsOf({ name, zone, canary, state, wanted, running, inSync, images }: VmStatus): string[] {
  const digests = Object.entries(images).map(([container, digest], _, all) => {
    const short = digest.replace(/^.*(sha256:.{12}).*$/, "$1");
    return all.length > 1 ? `${container}=${short}` : short;
  });
  const verdict = inSync === null ? "?" : inSync ? "yes" : "no";
  const target = wanted && `${wanted.slice(0, 12)}${canary ? " (canary)" : ""}`;
  return [name, zone, state, target, running?.slice(0, 12), verdict, digests.join(" ")].map((cell) => cell || "-");
}

/** Every line starts with our own text, so that a VM cannot forge a row. */
function notesOn({ name, inSync, message, agentError, logs }: VmStatus): string[] {
  return [
    ...(message && !inSync ? [`${name}: ${message}`] : []),
    ...(agentError ? [`${name}: a newer agent could not start: ${agentError}`] : []),
    ...(logs.length > 0 && !(message && !inSync) ? [`${name}: last log lines:`] : []),
    ...logs.map((line) => `  | ${line}`),
  ];
}

/** A group's members mostly have the same warnings, so each is shown once. */
function warningsOf(instances: readonly VmStatus[]): string[] {
  return [...new Set(instances.flatMap(({ warnings }) => warnings))].map((warning) => {
    const [first, ...others] = instances.filter(({ warnings }) => warnings.includes(warning));
    return `Warning: ${first.name}${others.length > 0 ? ` and ${others.length} more` : ""}: ${warning}`;
  });
}
