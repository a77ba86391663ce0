// A scheduled service fails between applies, and an apply that deploys nothing has no wait to tell of it.
import { DataGoogleComputeInstanceGuestAttributes } from "@cdktf/provider-google/lib/data-google-compute-instance-guest-attributes";
import type { Construct } from "constructs";
import type { ResolvedService, Services } from "../../spec/services";
import type { Checks } from "../../terraform/checks/checks";
import { harmless } from "../../terraform/checks/redaction";
import { isKnownAtPlan } from "../../terraform/stack/changes";
import type { MetaArguments } from "../../terraform/stack/definition";
import { defineIf, local, named } from "../../terraform/stack/elements";
import { get, hasAny, mapToList } from "../../terraform/staged/collections";
import { call, hcl, type Value } from "../../terraform/staged/expression";
import { attempt, isGiven, isSet, revealed, when } from "../../terraform/staged/logic";
import { join, text } from "../../terraform/staged/text";

const REPORT = "container-vm/status";

interface Reported extends Pick<MetaArguments, "provider" | "dependsOn"> {
  /** An attribute of the instance. */
  instance(attribute: string): Value;
}

/** Any process on the VM can write its report, so the warning takes no text from it. */
export function warnOfFailedRuns(scope: Construct, checks: Checks, services: Services, vm: Reported): void {
  const { instance, ...meta } = vm;
  const hasSchedule = (service: Value<ResolvedService>): Value => {
    const schedule = get(service, "schedule");
    return checks.module ? revealed(when(isKnownAtPlan(schedule), isSet(schedule), true)) : isGiven(schedule);
  };
  const names = mapToList(services.byPath, "service", (service) => get(service, "goesBy"), hasSchedule);
  const scheduled = named(scope, "scheduled", revealed(names), "One that only the apply will give counts too.");
  const report = defineIf(
    hasAny(scheduled),
    scope,
    "report",
    DataGoogleComputeInstanceGuestAttributes,
    { project: instance("project"), zone: instance("zone"), name: instance("name"), variableKey: REPORT },
    { ...meta, comment: "The provider passes over a report that is missing or cannot be read." },
  );
  if (!report) return;
  const lines = attempt(hcl`${call("jsondecode", report.attribute("variable_value"))}.services`, "");
  const isFailing = (name: Value): Value =>
    attempt(call("strcontains", lines, text`{"name":"${name}","state":"failing"`), false);
  const failing = local(
    scope,
    "failing_schedules",
    mapToList(scheduled, "name", (name) => name, isFailing),
  );
  checks.warnInPlan(
    "runs_succeed",
    when(isKnownAtPlan(call("jsonencode", failing)), hasAny(failing), false),
    checks.say`a scheduled service is failing: ${harmless(join(", ", failing))}; "container-vm status" tells why`,
  );
}
