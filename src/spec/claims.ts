// What only one of a release's services can have, or what they have to agree on.
import { type Checks, eachEntry } from "../terraform/checks/checks";
import { harmless } from "../terraform/checks/redaction";
import { flatten, get, groupBy, itemAt, length, mapToList, pluck } from "../terraform/staged/collections";
import { type Value, writtenOnce } from "../terraform/staged/expression";
import { and, exceeds } from "../terraform/staged/logic";
import { join, quoted } from "../terraform/staged/text";
import type { ResolvedService, Services } from "./services";

interface Claim {
  readonly path: string;
  readonly release: string;
  readonly on: string;
  /** What decides whether it can stand beside another claim on the same. */
  readonly terms?: string;
}

export interface ClaimRule {
  readonly name: string;
  /** The list of a service's claims. */
  claimsOf(service: Value<ResolvedService>, path: Value): Value;
  /** Whether several claims on one thing clash, given their terms. By default they do. */
  clashes?(terms: Value): Value;
  message(paths: Value, on: Value): Value;
}

export function claim(service: Value<ResolvedService>, path: Value, on: Value, terms?: Value): Value {
  return { path, release: get(service, "release"), on, ...(terms !== undefined && { terms }) };
}

export function refuseClashes(checks: Checks, services: Services, rule: ClaimRule): void {
  const claims: Value<Claim[]> = flatten(mapToList(services.byPath, "path, service", rule.claimsOf));
  const byTarget = groupBy(claims, "claim", (each) => [quoted([get(each, "release"), get(each, "on")]), each]);
  const grouped: Value<Record<string, Claim[]>> = writtenOnce(`claims.${rule.name}`, byTarget);
  checks.refuseAll(
    eachEntry(grouped, "same", (same) => ({
      when: and(exceeds(length(same), 1), rule.clashes?.(pluck(same, "terms")) ?? true),
      message: rule.message(harmless(join(" and ", pluck(same, "path"))), get(itemAt(same, 0), "on")),
    })),
  );
}
