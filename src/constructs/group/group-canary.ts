// A second revision on some of a group's VMs.
import type { Construct } from "constructs";
import type { ReleaseName, Services } from "../../spec/services";
import type { Checks } from "../../terraform/checks/checks";
import { oneLine } from "../../terraform/hcl/layout";
import { named } from "../../terraform/stack/elements";
import { tokenPrinter } from "../../terraform/stack/tokens";
import { get, isPresent } from "../../terraform/staged/collections";
import { Expression, type Value } from "../../terraform/staged/expression";
import { and, equals, exceeds, not, when } from "../../terraform/staged/logic";
import { quoted } from "../../terraform/staged/text";
import type { Declared } from "../declaration/declare";
import { describeRelease } from "../declaration/describe";
import { CANARY, type GroupReading } from "./group-options";

export function isCanaryGiven(scope: Construct, { input }: GroupReading): Value {
  return named(scope, "is_canary_given", isPresent(input.canary));
}

/** A canary whose container has been made the group's is no canary any more. */
export function differsFromGroup(scope: Construct, services: Services, isGiven: Value, declared: Declared): Value {
  if (!declared.canary) return false;
  if (isGiven instanceof Expression) {
    return when(isGiven, not(equals(declared.canary.revision, declared.revision)), false);
  }
  // A construct's blocks have to be known at synth.
  const written = (release: ReleaseName): string =>
    oneLine(describeRelease(services, release).spec, tokenPrinter(scope));
  return written("canary") !== written("main");
}

export function checkCanary(
  checks: Checks,
  { input, given }: GroupReading,
  group: { isGiven: Value; leastSize: Value; isProactive: Value },
): void {
  const { say } = checks;
  checks.about("What a canary needs of its group.");
  checks.refuseEach(given(CANARY), (canary) => ({
    when: not(exceeds(group.leastSize, get(canary, "size"))),
    message: say`canary.size ${quoted(get(canary, "size"))} leaves none of the group's ${group.leastSize} VMs on <container>; lower it, or raise <size> or <autoscaling.minSize>`,
  }));
  checks.refuse(
    and(group.isGiven, not(group.isProactive)),
    say`<updatePolicy> "opportunistic" would put no VM on the canary; remove one`,
  );
  checks.refuse(
    and(group.isGiven, not(equals(input.targetShape, "EVEN"))),
    say`Google runs no canary with <targetShape> ${quoted(input.targetShape)}; remove one`,
  );
}
