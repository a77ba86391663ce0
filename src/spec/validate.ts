// The constructs' checks, for containers that come from users' files.
import { Checks, InvalidProps } from "../terraform/checks/checks";
import { type Given, readProps } from "../terraform/checks/props";
import type { ContainerSpec, Service } from "./container";
import { checkContainers } from "./container-checks";
import { CONTAINER, SERVICES } from "./container-shape";
import { checkVolumesTogether } from "./mount-checks";
import { namesPassword } from "./passwords";
import { startsWithSpaces } from "./rules";
import { checkSchedules } from "./schedule-checks";
import { checkServices } from "./service-checks";
import { type Release, resolveServices, type Services } from "./services";

/** What a construct would refuse at synth about a container and services. */
export function containerProblems(
  container?: ContainerSpec,
  services?: Record<string, Service>,
  checkMore?: (checks: Checks, given: Given, services: Services) => void,
): string[] {
  const checks = new Checks();
  try {
    const fields = { container: CONTAINER, services: SERVICES };
    const { input, given } = readProps<Record<keyof Release, unknown>>(checks, fields, { container, services });
    const resolved = resolveServices({ main: input }, { rollback: true });
    checkContainers(checks, given, resolved);
    checkServices(checks, resolved);
    checkSchedules(checks, resolved, false);
    checkVolumesTogether(checks, given);
    checkMore?.(checks, given, resolved);
    checks.throwKnownProblems();
    return [];
  } catch (error) {
    if (error instanceof InvalidProps) return error.problems;
    throw error;
  }
}

export function looksUnsplit(command: string[] = []): boolean {
  return startsWithSpaces(command) === true;
}

export function looksLikePassword(envName: string): boolean {
  return namesPassword(envName) === true;
}
