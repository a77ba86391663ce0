import { setTimeout as sleep } from "node:timers/promises";
import { asApiError, notFound } from "../api/errors";
import { type Json, newId, timestamp } from "../api/json";
import type { ApiServer } from "../api/server";
import { GLOBAL, linkTo, locationField, placeOf, REGIONAL, ZONAL } from "./links";

const START_DELAY_MS = 20;

// The provider polls at once and then every 10 s. A slow answer to the first poll spares each change that wait.
const HOLD_MS = 9_000;

/** Changes happen after the request that asked for them has been answered, one at a time for each resource. */
export class Operations {
  private readonly byPath = new Map<string, { operation: Json; done: Promise<unknown> }>();
  private readonly queues = new Map<string, Promise<unknown>>();

  constructor(
    api: ApiServer,
    private readonly onChange: () => void,
  ) {
    const pattern = `/compute/v1/((?:${GLOBAL}|${REGIONAL}|${ZONAL})/operations/*)`;
    api.route("GET", pattern, "compute.operations.get", ({ path }) => this.poll(path));
    api.route("POST", `${pattern}/wait`, "compute.operations.get", ({ path }) => this.poll(path));
    api.route("GET", `/compute/v1/(${ZONAL}/operations)`, "compute.zoneOperations.list", ({ path, query }) =>
      this.list(path, query.get("filter") ?? ""),
    );
  }

  start(operationType: string, target: Json, work: () => unknown): Json {
    const id = newId();
    const name = `operation-${Date.now()}-${id}`;
    const path = `${placeOf(target.selfLink)}/operations/${name}`;
    const operation: Json = {
      kind: "compute#operation",
      id,
      name,
      ...locationField(path),
      operationType,
      targetLink: target.selfLink,
      targetId: target.id,
      status: "RUNNING",
      progress: 0,
      insertTime: timestamp(),
      startTime: timestamp(),
      selfLink: linkTo(path),
    };
    const done = this.enqueue(target, () => sleep(START_DELAY_MS).then(work))
      .catch((cause) => {
        const error = asApiError(cause);
        Object.assign(operation, { httpErrorStatusCode: error.code, error: { errors: [error.toOperationError()] } });
      })
      .then(() => Object.assign(operation, { status: "DONE", progress: 100, endTime: timestamp() }));
    this.byPath.set(path, { operation, done });
    return { ...operation };
  }

  /** Runs `work` once earlier changes to `target` are over. */
  enqueue(target: Json, work: () => unknown): Promise<unknown> {
    const result = (this.queues.get(target.id) ?? Promise.resolve()).then(work).finally(this.onChange);
    this.queues.set(target.id, Promise.allSettled([result]));
    return result;
  }

  async settled(): Promise<void> {
    await Promise.all(this.queues.values());
  }

  /** Of Google's filters, it knows only a row of `(field = value)`. */
  private list(collection: string, filter: string): Json {
    const terms = [...filter.matchAll(/\((\w+) = "?(\w+)"?\)/g)];
    const items = [...this.byPath]
      .filter(([path]) => path.startsWith(`${collection}/`))
      .map(([, { operation }]) => operation)
      .filter((operation) => terms.every(([, field, value]) => operation[field] === value));
    return { kind: "compute#operationList", ...(items.length > 0 && { items }) };
  }

  private async poll(path: string): Promise<Json> {
    const entry = this.byPath.get(path);
    if (!entry) throw notFound(path);
    await Promise.race([entry.done, sleep(HOLD_MS, undefined, { ref: false })]);
    return entry.operation;
  }
}
