// What every story works with.
import { setTimeout as sleep } from "node:timers/promises";
import type { LoggingApi } from "../../../src/cli/google/logging";
import { findFleet, targetOf, type Target } from "../../../src/cli/target";
import { App, type Page } from "../app";
import type { Evidence, Member } from "../evidence";
import type { Project, Vm } from "../project";
import type { Settings } from "../settings";
import type { Applied } from "../terraform";

export type Part = "base" | "vm" | "stack" | "group" | "single";

export interface Stage {
  readonly settings: Settings;
  readonly evidence: Evidence;
  readonly project: Project;
  readonly logging: LoggingApi;
  readonly signal: AbortSignal;
  /** By Google's clock, in milliseconds. */
  readonly began: number;
  say(text: string): void;
  apply(part: Part, title: string, variables?: object): Promise<Applied>;
}

export interface Patience {
  readonly seconds: number;
  readonly everySeconds: number;
}

export function pause({ signal }: Stage, seconds: number): Promise<void> {
  return sleep(seconds * 1000, undefined, { signal });
}

/** The first result that is truthy, or the last one. */
export async function poll<Result>(stage: Stage, patience: Patience, look: () => Promise<Result>): Promise<Result> {
  const deadline = Date.now() + patience.seconds * 1000;
  for (;;) {
    const result = await look();
    if (result || Date.now() >= deadline) return result;
    await pause(stage, patience.everySeconds);
  }
}

/** Calls `sample` five times a second at most, until `work` ends or it gives false. */
export async function meanwhile<Result>(work: Promise<Result>, sample: () => Promise<boolean>): Promise<Result> {
  let isDone = false;
  const sampling = async (): Promise<void> => {
    while (!isDone && (await sample())) await sleep(200);
  };
  const [result] = await Promise.all([work.finally(() => (isDone = true)), sampling()]);
  return result;
}

export async function appOn({ project, settings }: Stage, link: string): Promise<App> {
  return new App(await project.get<Vm>(link), settings.key);
}

/** An app has to answer once apply ends. The second try is for the way to it. */
export async function pageOf(app: App): Promise<Page | undefined> {
  return (await app.page()) ?? app.page();
}

export function groupTarget({ settings: { name, project, zone } }: Stage, part: Part): Target {
  return targetOf(`${name}-${part}`, { project, zone, group: true });
}

/** A group that Google has refused has none. */
export async function membersOf(stage: Stage, part: Part): Promise<Member[]> {
  const target = groupTarget(stage, part);
  if (!(await stage.project.find(target.path))) return [];
  const { vms } = await findFleet(stage.project, target);
  return Promise.all(
    vms.map(async ({ id, link }) => {
      const vm = await stage.project.find<Vm>(link);
      return { id, link, page: vm && (await pageOf(new App(vm, stage.settings.key))) };
    }),
  );
}
