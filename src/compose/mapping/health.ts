import { HEALTH_CHECK, type HealthCheckOptions } from "../../spec/health-check";
import type { ScalarField } from "../../terraform/schema/schema";
import { isData, type Part } from "../fields";
import { handled, idle, type Keys, mapKeys } from "../keys";
import type { Healthcheck } from "../reading/model";
import type { Place } from "../report";
import { seconds } from "../units";
import type { Context } from "./context";

const DOCKERS = { interval: 30, timeout: 30, retries: 3 };

const HEALTH_KEYS: Keys = {
  test: handled,
  disable: handled,
  interval: handled,
  timeout: handled,
  retries: handled,
  start_period: handled,
  start_interval: idle("a new container is probed often until it passes"),
};

export function healthcheck(check: Healthcheck, place: Place, { own }: Context): Part | undefined {
  mapKeys(HEALTH_KEYS, check, place, undefined);
  if (isData(own.healthCheck) && own.healthCheck.none) return undefined;
  const [form, ...words] = check.test ?? [];
  if (check.disable || form === "NONE") return { healthCheck: { none: true } };
  if (form) {
    const command = form === "CMD-SHELL" ? ["/bin/sh", "-c", ...words] : words;
    return { healthCheck: { command, ...timing(check, place) } };
  }
  if (!(check.interval ?? check.timeout ?? check.retries ?? check.start_period)) return undefined;
  if (own.healthCheck) return { healthCheck: timing(check, place) };
  return place.refuse("has no test, and the image's HEALTHCHECK runs only with its own timing; add the image's test");
}

function timing(check: Healthcheck, place: Place): HealthCheckOptions {
  const interval = seconds(check.interval) || DOCKERS.interval;
  const retries = check.retries || DOCKERS.retries;
  const fitted = (name: keyof HealthCheckOptions, key: string, wanted: number): number => {
    const { form } = (HEALTH_CHECK.fields[name] as ScalarField).rule!;
    const highest = form.kind === "range" ? form.highest : Infinity;
    if (wanted > highest) place.at(key).warn(`is cut to ${highest}, which is the most that it can be`);
    return Math.min(Math.ceil(wanted), highest);
  };
  // Docker gives a container up after this long. It waits out slow probes too, so never allow less than we do anyway.
  const startup = seconds(check.start_period) + interval * retries;
  const usual = Number((HEALTH_CHECK.fields.startupSeconds as ScalarField).default);
  return {
    startupSeconds: fitted("startupSeconds", "start_period", Math.max(startup, usual)),
    timeoutSeconds: fitted("timeoutSeconds", "timeout", seconds(check.timeout) || DOCKERS.timeout),
    intervalSeconds: fitted("intervalSeconds", "interval", interval),
    failureThreshold: fitted("failureThreshold", "retries", retries),
  };
}
