// The grammar of a service's schedule. The agent's spec/schedule.py gives it its meaning.
import { pattern, type ScalarField } from "../terraform/schema/schema";
import { TIME_ZONE_NAME } from "./time-zones";

export const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
export const WEEKDAYS = "sun mon tue wed thu fri sat".split(" ");

/** A list of values and ranges. A range, or `*`, may have a step. */
function cronField(value: string, step: string): string {
  const item = `(${value})|(\\*|(${value})-(${value}))(/(${step}))?`;
  return `(${item})(,(${item}))*`;
}

const [DAY, MONTH] = ["0?[1-9]|[12][0-9]|3[01]", "0?[1-9]|1[0-2]"];
const CRON_FIELDS = [
  cronField("[0-5]?[0-9]", "[1-9]|[1-5][0-9]|60"),
  cronField("[01]?[0-9]|2[0-3]", "[1-9]|1[0-9]|2[0-4]"),
  cronField(DAY, DAY),
  cronField([MONTH, ...MONTHS].join("|"), MONTH),
  cronField(["[0-7]", ...WEEKDAYS].join("|"), "[1-7]"),
];

export const SCHEDULE: ScalarField = {
  kind: "string",
  rule: pattern(
    new RegExp(`^${CRON_FIELDS.join(" +")}$`, "i"),
    'use five cron fields, as in "30 3 * * MON-FRI": the minute (0-59), hour (0-23), day (1-31), month (1-12) and weekday (0-7)',
    // Terraform would take the long "s" for an "s" in any case.
    /[^ -~]/,
  ),
};

export const TIME_ZONE: ScalarField = {
  kind: "string",
  default: "UTC",
  rule: pattern(TIME_ZONE_NAME, 'use a name from the IANA time zone database, as in "Europe/Berlin"'),
};
