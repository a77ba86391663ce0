import type { Checks } from "../../terraform/checks/checks";
import { isKnownAtPlan } from "../../terraform/stack/changes";
import { call, hcl, type Value } from "../../terraform/staged/expression";
import { and, attempt, not, when } from "../../terraform/staged/logic";

// The agent has the same.
const OLD_SYSTEM_DAYS = 90;

/** The agent knows the OS's own age, but an apply that deploys nothing hears nothing from it. */
export function warnOfOldVm(checks: Checks, createdAt: Value, isKonlet: Value): void {
  const oldSince = call("timeadd", createdAt, `${OLD_SYSTEM_DAYS * 24}h`);
  const isOld = attempt(hcl`${call("timecmp", call("plantimestamp"), oldSince)} > 0`, false);
  checks.warnInPlan(
    "is_patched",
    // Google makes no new VM for konlet.
    when(and(not(isKonlet), isKnownAtPlan(createdAt)), isOld, false),
    checks.say`the VM is over ${OLD_SYSTEM_DAYS} days old, and its operating system does not patch itself; update it with a new VM, as the manual says under "OS updates"`,
  );
}
