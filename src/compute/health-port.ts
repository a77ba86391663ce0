// The agent's answers to health checks, for a group.
import { PORT } from "../container/rules";
import type { Checks } from "../terraform/checks";
import type { Value, ValueMap } from "../terraform/expression";
import { and, isSet } from "../terraform/logic";
import { type ScalarField, wholeNumber } from "../terraform/schema";

/** 200 while the containers pass their checks. */
export const READY_PATH = "/ready";
/** 200 from when the revision has first settled until the agent asks for a new VM. */
export const LIVE_PATH = "/live";

export const OWN_HEALTH_PORT: ScalarField = {
  ...PORT,
  description: `For a group of your own, a port on which the agent answers ${LIVE_PATH} for autohealing and ${READY_PATH} for traffic.`,
};

export const DRAIN_SECONDS: ScalarField = {
  kind: "number",
  rule: wholeNumber(0, 3600),
  description: `How long a VM that shuts down serves on while ${READY_PATH} answers 503. By default, not at all.`,
};

/** @param options props by name, each null unless given */
export function refuseForKonlet(checks: Checks, isKonlet: Value, options: ValueMap): void {
  for (const [name, value] of Object.entries(options)) {
    checks.refuse(
      and(isKonlet, isSet(value)),
      `${checks.spell(name)} is not something that konlet can do; remove it, or set runtime to "agent"`,
    );
  }
}
