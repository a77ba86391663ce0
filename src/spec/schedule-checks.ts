// Rules about a schedule that its grammar cannot state, and what it cannot go with.
import { type Checks, eachEntry } from "../terraform/checks/checks";
import { harmless } from "../terraform/checks/redaction";
import { flatten, get, getOr, hasAny, itemAt, lookup, mapToList, steps } from "../terraform/staged/collections";
import { Expression, expression, type Value, writtenOnce } from "../terraform/staged/expression";
import {
  and,
  attempt,
  contains,
  equals,
  exceeds,
  isNull,
  isSet,
  not,
  or,
  orElse,
  plus,
  when,
} from "../terraform/staged/logic";
import { groupsIn, lower, matches, quoted, replace } from "../terraform/staged/text";
import { RestartPolicy } from "./container";
import { MONTHS, WEEKDAYS } from "./schedule";
import type { ResolvedService, Services } from "./services";

export function checkSchedules(checks: Checks, services: Services, isInGroup: Value): void {
  const { say } = checks;
  checks.about("Schedules, and what they cannot go with.");
  checks.refuseEach(services, (service, path) => ({
    when: and(
      isNull(get(service, "schedule")),
      or(isSet(get(service, "timeoutSeconds")), not(equals(get(service, "timeZone"), "UTC"))),
    ),
    message: say`${path} has <timeZone> or <timeoutSeconds>, which do nothing without <schedule>; give it one, or remove them`,
  }));
  const refuse = (
    problem: (service: Value<ResolvedService>, schedule: Value) => Value,
    message: (path: Value, schedule: Value) => Value,
  ): void =>
    checks.refuseEach(services, (service, path) => {
      const schedule = get(service, "schedule");
      return { when: when(isSet(schedule), problem(service, schedule), false), message: message(path, schedule) };
    });
  if (isInGroup !== false) {
    refuse(
      () => isInGroup,
      (path) => say`${path}.schedule would run on every VM of the group; give that service a VM of its own`,
    );
  }
  refuse(
    (_service, schedule) => hasBackwardRange(schedule),
    (path, schedule) =>
      say`${path}.schedule ${quoted(schedule)} has a range that runs backwards; split it in two, as in "22-23,0-2"`,
  );
  refuse(
    (_service, schedule) => neverFires(schedule),
    (path, schedule) =>
      say`${path}.schedule ${quoted(schedule)} would never run, as none of its months has such a day; choose another`,
  );
  refuse(
    (service) => or(hasAny(get(service, "ports")), isSet(get(service, "proxy")), hasHealthCheck(service)),
    (path) =>
      say`${path} has <schedule>, so it runs only now and then, and cannot have ports, proxy or <healthCheck>; remove those`,
  );
  refuse(
    (service) => or(get(service, "waitForExit"), get(service, "overlaps")),
    (path) =>
      say`${path} has <schedule>, so a deploy does not run it, and it cannot have <waitForExit> or overlap; remove those`,
  );
  refuse(
    (service) => equals(get(service, "restartPolicy"), RestartPolicy.ON_FAILURE),
    (path) => say`${path} has <schedule>, and a run that fails is not tried again; remove <restartPolicy>`,
  );
  checkNoneDependsOnThem(checks, services);
}

function hasHealthCheck(service: Value<ResolvedService>): Value {
  const check = get(service, "healthCheck");
  return and(isSet(check), isNull(getOr(check, "none")));
}

function checkNoneDependsOnThem(checks: Checks, services: Services): void {
  const names = mapToList(services.byPath, "service", (each) =>
    when(isSet(get(each, "schedule")), get(each, "goesBy"), ""),
  );
  const scheduled = writtenOnce("scheduled_services", names);
  checks.refuseEach(services, (service, path) =>
    eachEntry(get(service, "dependsOn"), "dependency", (name) => ({
      when: contains(scheduled, name),
      message: checks.say`${path}.<dependsOn> has ${harmless(name)}, which runs on a schedule, so there is nothing to wait for; remove it`,
    })),
  );
}

function numberOf(word: Value): Value {
  const names = [...MONTHS.map((name, index) => [name, index + 1]), ...WEEKDAYS.map((name, index) => [name, index])];
  const table = Object.fromEntries(names);
  return lookup(word instanceof Expression ? writtenOnce("cron_names", expression(table)) : table, lower(word), word);
}

/** At the end of a range, Sunday is 7. */
function hasBackwardRange(schedule: Value): Value {
  const verdicts = mapToList(groupsIn(schedule, /(\w+)-(\w+)/), "ends", (ends) => {
    const [first, last] = [itemAt(ends, 0), itemAt(ends, 1)];
    return and(not(equals(lower(last), "sun")), exceeds(numberOf(first), numberOf(last)));
  });
  return attempt(contains(verdicts, true), false);
}

/** Only the 30th and the 31st can be missing, and only a weekday that begins with `*` does not stand in for them. */
function neverFires(schedule: Value): Value {
  const items = groupsIn(replace(schedule, /^(?:\S+ +){3}(\S+) .*$/, "$1"), /(\w+)(?:-(\w+))?(?:\/(\d+))?/);
  const months = mapToList(items, "item", (item) => {
    const [first, last, step] = [0, 1, 2].map((index) => itemAt(item, index));
    return steps(numberOf(first), plus(numberOf(orElse(last, first)), 1), orElse(step, 1));
  });
  const has30th = matches(schedule, /^(\S+ +){2}(\S+,)?30/);
  const lackDay = mapToList(flatten(months), "month", (month) =>
    or(equals(month, 2), and(not(has30th), contains([4, 6, 9, 11], month))),
  );
  return and(
    matches(schedule, /^(\S+ +){2}(3[01](-3[01](\/\d+)?)?,?)+ +[^* ]+ +\*/),
    attempt(not(contains(lackDay, false)), false),
  );
}
