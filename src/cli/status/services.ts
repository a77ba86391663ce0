// How each service of a VM stands: what the report says of it, beside what is declared.
import { KEYS } from "../../spec/metadata-keys";
import { metadataValue, type Metadata } from "../google/compute";
import { declaredServices, type DeclaredService } from "./declaration";
import type { Report } from "./report";

export interface ContainerStatus {
  readonly name: string;
  /** As the wanted revision declares it, and as the running one did. */
  readonly wantedImage: string | null;
  readonly image: string | null;
  readonly digest: string | null;
}

interface Run {
  readonly startedAt: string | null;
  readonly uptimeSeconds: number | null;
  readonly restarts: number | null;
}

/** What `--json` prints for each service. */
export interface ServiceStatus extends ContainerStatus, Run {
  /** The agent's word, or `absent`. Null where the VM's state says all that is known, as with only `container`. */
  readonly state: string | null;
  readonly message: string | null;
  /** Only for one with a schedule: when its last run that has ended began, and when the next is due. */
  readonly lastRunAt?: string;
  readonly nextRunAt?: string;
  /** Those that run, and the proxy. */
  readonly sidecars: ContainerStatus[];
}

/** A fresh report, with the VM's own metadata and Google's time. */
export interface Observed {
  readonly report: Report;
  readonly metadata: Metadata | undefined;
  readonly now: number;
}

type Standing = Pick<ServiceStatus, "name" | "state" | "message" | "lastRunAt" | "nextRunAt"> & Run;

const NO_RUN: Run = { startedAt: null, uptimeSeconds: null, restarts: null };

/** Those that the agent reports, in order of dependency, and then those that are only wanted. */
export function serviceStatuses(wanted: readonly DeclaredService[], observed: Observed | undefined): ServiceStatus[] {
  const reported = observed ? standings(wanted, observed) : [];
  const isAlone = wanted.every(({ isContainer }) => isContainer) && !observed?.report.services.length;
  const missing = wanted
    .filter(({ name }) => !reported.some((each) => isAlone || each.name === name))
    .map(({ name }) => ({ name, state: observed && !isAlone ? "absent" : null, message: null, ...NO_RUN }));
  const all = [...reported, ...missing];

  const [wantedImages, images] = [imagesOf(wanted), observed && runningImages(observed, all[0]?.name)];
  const containerStatus = (name: string): ContainerStatus => ({
    name,
    wantedImage: wantedImages.get(name) ?? null,
    image: images?.get(name) ?? null,
    digest: observed?.report.images.get(name) ?? null,
  });
  const running = [...(observed?.report.images.keys() ?? [])];
  const sidecarsOf = (service: string): string[] => {
    const after = running.includes(service) ? running.slice(running.indexOf(service) + 1) : [];
    const next = after.findIndex((name) => all.some((other) => other.name === name));
    return next < 0 ? after : after.slice(0, next);
  };
  return all.map((standing) => ({
    ...containerStatus(standing.name),
    ...standing,
    sidecars: sidecarsOf(standing.name).map(containerStatus),
  }));
}

function standings(wanted: readonly DeclaredService[], { report, now }: Observed): Standing[] {
  if (report.services.length > 0) {
    return report.services.map(({ name, state, message = null, lastRunTime, nextRunTime, ...run }) => ({
      name,
      state,
      message,
      ...runOf(run, now),
      ...{ lastRunAt: lastRunTime?.toISOString(), nextRunAt: nextRunTime?.toISOString() },
    }));
  }
  // With only `container`, the report as a whole is about it.
  const name = [...report.images.keys()].at(0) ?? wanted.find(({ isContainer }) => isContainer)?.name;
  return name ? [{ name, state: null, message: null, ...runOf(report, now) }] : [];
}

/** The first release's agent keeps no history, and counts no restarts. */
export function runOf({ startTime, restarts, history }: Partial<Report>, now: number): Run {
  return {
    startedAt: startTime?.toISOString() ?? null,
    uptimeSeconds: startTime ? Math.max(Math.round((now - startTime.getTime()) / 1000), 0) : null,
    restarts: restarts ?? (history ? 0 : null),
  };
}

/** The report names only each service's main image. The others are known where the VM's own declaration holds. */
function runningImages({ report, metadata }: Observed, main: string | undefined): Map<string, string | null> {
  const { running, services, history = [] } = report;
  const declared = running && running === metadataValue(metadata, KEYS.revision) ? declaredServices(metadata) : [];
  const reported = services.flatMap(({ name, image }) => (image ? [[name, image] as const] : []));
  if (declared.length + services.length > 0) return new Map([...imagesOf(declared), ...reported]);
  const deploy = history.findLast((each) => each.revision === running);
  return new Map(main && deploy?.image && deploy.services.length === 0 ? [[main, deploy.image]] : []);
}

function imagesOf(services: readonly DeclaredService[]): Map<string, string | null> {
  return new Map(services.flatMap(({ containers }) => containers.map(({ name, image }) => [name, image])));
}
