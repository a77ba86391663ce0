// A group's initial delay and its wait, which follow from how long the container may take.
import type { Construct } from "constructs";
import { ofCanary, ofMainRevision } from "../../spec/revisions";
import { beyondUsual, namedTiming, type Timing, timingOf } from "../../spec/timing";
import { GROUP_WAIT_SECONDS } from "../../wait/group-wait";
import { warnOfShortWait } from "../../wait/wait";
import type { Checks } from "../../terraform/checks/checks";
import { named } from "../../terraform/stack/elements";
import type { Value } from "../../terraform/staged/expression";
import { and, exceeds, isNull, isSet, orElse, plus } from "../../terraform/staged/logic";
import { max, min } from "../../terraform/staged/numbers";
import type { GroupReading } from "./group-options";
import { warnOfShortShutdown } from "../declaration/health-port";
import { withGpuTime } from "../machine/settings/gpu";

const USUAL_INITIAL_DELAY_SECONDS = 300;
const LONGEST_INITIAL_DELAY_SECONDS = 3600;
const LEAST_BOOT_SECONDS = 30;

export interface GroupTimes {
  readonly initialDelaySeconds: Value;
  readonly defaultWaitSeconds: Value;
}

export function planTimes(scope: Construct, checks: Checks, { input, given }: GroupReading): GroupTimes {
  const { say } = checks;
  const timings = [ofMainRevision(given), ofCanary(given)].map((each) => timingOf(each, input.drainSeconds));
  const longest = (part: keyof Timing): Value => max(...timings.map((each) => each[part]));
  const slowest = { startSeconds: longest("startSeconds"), stopSeconds: longest("stopSeconds") };
  const timing = namedTiming(withGpuTime(slowest, input));
  const longerStart = beyondUsual(timing, "startSeconds");
  const byDefault = min(plus(USUAL_INITIAL_DELAY_SECONDS, longerStart), LONGEST_INITIAL_DELAY_SECONDS);
  const delay = named(scope, "initial_delay", orElse(input.initialDelaySeconds, byDefault));

  const needed = plus(timing.startSeconds, LEAST_BOOT_SECONDS);
  const isTooShort = named(scope, "is_initial_delay_short", and(input.autohealing, exceeds(needed, delay)));
  const problem = say`a new VM needs up to ${needed} s to boot, run its tasks, start and settle, and Google recreates it after ${delay} s`;
  checks.warn(
    and(isTooShort, isSet(input.initialDelaySeconds)),
    say`${problem}; raise <initialDelaySeconds>, or remove it`,
  );
  checks.warn(
    and(isTooShort, isNull(input.initialDelaySeconds)),
    say`${problem}, which is the most that it allows; lower <startupSeconds>, <settleSeconds> or the tasks' <timeoutSeconds>, or turn <autohealing> off`,
  );
  warnOfShortWait(checks, input, timing.startSeconds);
  warnOfShortShutdown(checks, timing.stopSeconds, input.spot);
  return { initialDelaySeconds: delay, defaultWaitSeconds: plus(GROUP_WAIT_SECONDS, longerStart) };
}
