const UNIT_SECONDS: Record<string, number> = { d: 86_400, h: 3600, m: 60, s: 1 };
const DURATION = /^(\d{1,6}[dhms])+$/;
const MOMENT = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;

/** The two largest units, as in "3d4h" or "45s". */
export function formatDuration(seconds: number): string {
  const units = Object.entries(UNIT_SECONDS);
  const whole = Math.max(Math.round(seconds), 0);
  const parts = units.map(
    ([unit, size], index) => `${Math.floor((whole % (units[index - 1]?.[1] ?? Infinity)) / size)}${unit}`,
  );
  const first = parts.findIndex((part) => !part.startsWith("0"));
  return (
    parts
      .slice(first, first + 2)
      .filter((part) => !part.startsWith("0"))
      .join("") || "0s"
  );
}

/** Reads "90m", meaning that long before `now`, or a moment. One with no offset is in UTC, as all that we print is. */
export function parseTime(option: string, text: string, now: number): number {
  const parts = DURATION.test(text) ? [...text.matchAll(/(\d+)(\w)/g)] : [];
  const seconds = parts.reduce((sum, [, count, unit]) => sum + Number(count) * UNIT_SECONDS[unit], 0);
  if (parts.length > 0) return Math.max(now - seconds * 1000, 0);
  const [, day, clock = "00:00", offset = "Z"] = MOMENT.exec(text) ?? [];
  const time = Date.parse(`${day}T${clock}${offset}`);
  // `Date` takes 30 February for a day in March.
  if (!Number.isNaN(time) && new Date(day).toISOString().startsWith(day)) return time;
  const advice = "use an age such as 15m, 2h or 1d12h, or a time such as 2026-03-01T14:30:00Z";
  throw new Error(`${option} ${JSON.stringify(text)} is not valid; ${advice}`);
}
