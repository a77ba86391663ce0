// Searches of Cloud Logging, with the filters of `container-vm logs` wherever it has one.
import { allOf, between, compare, inLog, onVms, type Entry } from "../../../src/cli/google/logging";
import { filterFor, linesIn } from "../../../src/cli/logs/lines";
import { findPeriods } from "../../../src/cli/logs/revision";
import { findSources } from "../../../src/cli/logs/sources";
import { findFleet } from "../../../src/cli/target";
import type { App } from "../app";
import type { Sights } from "../evidence";
import { BROKEN_LINE, REQUESTED_LINE } from "../settings";
import { groupTarget, poll, type Stage } from "./stage";

export const FOR_NEW_ENTRY = { seconds: 180, everySeconds: 3 };
const FOR_OLDER_ENTRY = { seconds: 60, everySeconds: 10 };

interface Subject {
  readonly id: string;
  readonly revision: string;
  readonly app: App;
}

export async function searchVmLogs(stage: Stage, { id, revision, app }: Subject): Promise<void> {
  const { evidence, logging, project, settings, began } = stage;
  // With no link, the revision is looked for in Docker's events, as for a VM that is gone.
  const sources = [{ id, name: "vm" }];
  const count = (name: "brokenLines" | "agentWarnings" | "revisionEvents", search: () => Promise<unknown[]>) =>
    evidence.gather(name, () => poll(stage, FOR_OLDER_ENTRY, async () => (await search()).length));

  await evidence.gather("requestedLine", () => timeNewLine(stage, id, app));
  await count("brokenLines", () => linesSaying(stage, id, BROKEN_LINE));
  await count("agentWarnings", () => find(stage, filterFor({ sources, containers: [], agent: true })));
  await count("revisionEvents", () =>
    findPeriods({ compute: project, logging }, sources, revision.slice(0, 12), began),
  );
  await evidence.gather("envEvents", async () => {
    const filter = allOf(inLog("cos_system"), onVms([id]), compare("jsonPayload.MESSAGE", ":", settings.key));
    return (await find(stage, filter)).length;
  });
}

export async function searchAuditLog(stage: Stage, deletedId: string): Promise<void> {
  const { evidence, logging, project, began } = stage;
  const target = groupTarget(stage, "group");
  await evidence.gather("deletedMembers", async () => {
    const fleet = { ...(await findFleet(project, target)), vms: [] };
    return poll(stage, FOR_OLDER_ENTRY, async () => {
      const deleted = await findSources({ compute: project, logging }, target, fleet, began);
      return deleted.filter(({ id }) => id === deletedId).length;
    });
  });
}

async function timeNewLine(stage: Stage, vmId: string, app: App): Promise<Sights["requestedLine"]> {
  stage.say("vm: searching Cloud Logging");
  await app.errand("log");
  const entry = await poll(stage, FOR_NEW_ENTRY, async () => (await linesSaying(stage, vmId, REQUESTED_LINE)).at(0));
  if (!entry) return {};
  const [{ container, containerId }] = linesIn(entry, { sources: [], declared: [] });
  const delaySeconds = (stage.logging.now - Date.parse(entry.receiveTimestamp ?? entry.timestamp)) / 1000;
  return { container, hasId: containerId !== null, delaySeconds };
}

function linesSaying(stage: Stage, id: string, text: string): Promise<Entry[]> {
  const allContainers = filterFor({ sources: [{ id, name: "vm" }], containers: [], agent: false });
  return find(stage, allOf(allContainers, compare("jsonPayload.message", ":", text)));
}

export function find({ logging, began }: Stage, filter: string): Promise<Entry[]> {
  return logging.newest(allOf(filter, between(began)));
}
