import { setTimeout as sleep } from "node:timers/promises";
import { invalidField } from "../api/errors";
import type { Json } from "../api/json";
import type { Cloud } from "../cloud";
import { Collection } from "../compute/collection";
import type { Firewalls } from "../compute/firewalls";
import { GLOBAL, REGIONAL } from "../compute/links";

const PROBE_RANGES = ["35.191.0.0/16", "130.211.0.0/22"];

export type HealthState = "UNKNOWN" | "HEALTHY" | "UNHEALTHY" | "TIMEOUT";

export function serveHealthChecks(cloud: Cloud): void {
  new Collection(cloud, { kind: "healthCheck", places: [GLOBAL, REGIONAL] })
    .insertable(prepare)
    .updatable(prepare)
    .deletable();
}

function prepare(fields: Json): Json {
  const check: Json = { checkIntervalSec: 5, timeoutSec: 5, healthyThreshold: 2, unhealthyThreshold: 2, ...fields };
  if (check.timeoutSec > check.checkIntervalSec) {
    throw invalidField("resource.timeoutSec", check.timeoutSec, "TimeoutSec should be less than checkIntervalSec.");
  }
  for (const field of ["healthyThreshold", "unhealthyThreshold"]) {
    if (check[field] > 10) throw invalidField(`resource.${field}`, check[field], "Must be less than or equal to 10");
  }
  if (check.type !== "HTTP" && check.type !== "TCP") {
    throw invalidField("resource.type", check.type, "The sandbox probes by HTTP and TCP only.");
  }
  return check;
}

/** The health of one boot of one VM. */
export class HealthMonitor {
  state: HealthState = "UNKNOWN";
  hasBeenHealthy = false;
  private readonly startedAt = Date.now();
  private nextProbeAt = 0;
  private lastPassed = false;
  private streak = 0;

  constructor(
    private readonly cloud: Cloud,
    private readonly firewalls: Firewalls,
    private readonly instance: Json,
  ) {}

  needsRepair(initialDelaySec = 0): boolean {
    const isFailing = this.state === "UNHEALTHY" || this.state === "TIMEOUT";
    return isFailing && Date.now() > this.startedAt + initialDelaySec * 1000 * this.cloud.timeScale;
  }

  async probeIfDue(check: Json): Promise<void> {
    if (Date.now() < this.nextProbeAt) return;
    const dueAgainAt = Date.now() + check.checkIntervalSec * 1000 * this.cloud.timeScale;
    this.nextProbeAt = Infinity;
    const result = await this.probe(check);
    this.nextProbeAt = dueAgainAt;

    const passed = result === "HEALTHY";
    this.streak = passed === this.lastPassed ? this.streak + 1 : 1;
    this.lastPassed = passed;
    if (this.streak >= (passed ? check.healthyThreshold : check.unhealthyThreshold)) this.state = result;
    this.hasBeenHealthy ||= this.state === "HEALTHY";
  }

  private async probe({ type, httpHealthCheck, tcpHealthCheck, timeoutSec }: Json): Promise<HealthState> {
    const { port = 80, requestPath = "/" } = (type === "HTTP" ? httpHealthCheck : tcpHealthCheck) ?? {};
    const isOpen = PROBE_RANGES.every((range) => this.firewalls.admits(this.instance, range, port));
    if (!isOpen || this.instance.status !== "RUNNING") return "TIMEOUT";
    const answer = this.cloud.hypervisor.probe(this.instance.id, port, type === "HTTP" ? requestPath : undefined).then(
      (passed): HealthState => (passed ? "HEALTHY" : "UNHEALTHY"),
      (): HealthState => "TIMEOUT",
    );
    return Promise.race([answer, sleep<HealthState>(timeoutSec * 1000, "TIMEOUT", { ref: false })]);
  }
}
