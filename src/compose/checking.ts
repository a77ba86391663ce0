// The plan's own checks, so that what an import prints is not refused later.
import { Token } from "cdktf";
import { VALUE_LIMIT } from "../constructs/declaration/metadata-checks";
import { checkOverlaps } from "../constructs/declaration/overlap";
import { canonicalDeclaration } from "../spec/canonical";
import type { Service } from "../spec/container";
import { containerProblems } from "../spec/validate";
import { snakeCase } from "../terraform/staged/expression";
import { mapValues } from "./fields";

/** For the revision and the options, which stand beside the services. */
const RESERVED_BYTES = 4096;
const STAND_IN: Service = { image: "stand-in:1" };

/** What only Terraform will know, and so what no check can refuse now. */
export const unknownText = (): string => Token.asString({ creationStack: [], resolve: () => "" });

/** @param isExcused whether a service has an error already that explains why it has no image */
export function planProblems(given: Record<string, Service>, isExcused: (name: string) => boolean): string[] {
  const services = mapValues(given, (service, name) => (isExcused(name) ? { ...STAND_IN, ...service } : service));
  const problems = containerProblems(undefined, services, checkOverlaps);
  if (problems.length === 0) return sizeProblems(services);

  // A bad field keeps the rules between fields from running, and the other services should not have to wait for those.
  const isAtFault = (name: string): boolean => problems.some((each) => each.startsWith(`services["${name}"]`));
  const others = mapValues(services, (service, name) => (isAtFault(name) ? STAND_IN : service));
  return [...problems, ...containerProblems(undefined, others, checkOverlaps)].map(inComposeSpelling);
}

function inComposeSpelling(problem: string): string {
  return problem
    .replace(/\bservices\["([^"]*)"\]/g, "services.$1")
    .replace(/"(\\.|[^"\\])*"|\bservices\.[^\s.]+|\b[a-z]+[A-Z]\w*/g, (word) =>
      /^\w+$/.test(word) ? snakeCase(word) : word,
    );
}

function sizeProblems(services: Record<string, Service>): string[] {
  const [bytes, room] = [sizeOf(canonicalDeclaration(undefined, services)), VALUE_LIMIT - RESERVED_BYTES];
  if (bytes <= room) return [];
  const [largest] = Object.keys(services).sort((one, other) => sizeOf(services[other]) - sizeOf(services[one]));
  const advice = `build files into an image, first those of ${largest}, which is the largest`;
  return [`services: with their files they take ${bytes} bytes, and ${room} fit in metadata; ${advice}`];
}

function sizeOf(value: object): number {
  // Terraform writes each of these characters as an escape.
  return Buffer.byteLength(JSON.stringify(value).replace(/[<>&]/g, "\\u0000"));
}
