import { randomBytes } from "node:crypto";
import { ApiError, badRequest } from "../api/errors";
import { fingerprint, type Json } from "../api/json";
import type { Cloud } from "../cloud";
import { nameOf, pathOf } from "../compute/links";
import { nanoseconds, parseFilter } from "./filter";

const READS_PER_MINUTE = 60;
const DEFAULT_PAGE_SIZE = 50;
const MAX_PAGE_SIZE = 1000;
/** From an entry's arrival until a search finds it. */
const INDEXING_MS = 2000;
/** Every search begins with a page that is empty but has a token, and has one again after each two full ones. */
const EMPTY_PAGE_EVERY = 3;

interface Stored {
  readonly entry: Json;
  readonly time: bigint;
  readonly searchableAt: number;
}

/** Where a search has got to. It goes on after an entry, so one that arrives meanwhile shifts nothing. */
interface Cursor {
  readonly query: string;
  readonly page: number;
  readonly after?: Stored;
}

export class Logging {
  private readonly stored: Stored[] = [];
  private readonly cursors = new Map<string, Cursor>();
  private reads: number[] = [];

  constructor(private readonly cloud: Cloud) {
    const { api, events } = cloud;
    const projectOf = (name = ""): string => name.split("/", 2).join("/");
    api.route(
      "POST",
      "/v2/(entries:list)",
      "logging.logEntries.list",
      ({ body }) => this.list(body),
      (body) => projectOf(body.resourceNames?.[0]),
    );
    api.route(
      "POST",
      "/v2/(entries:write)",
      "logging.logEntries.create",
      ({ body }) => {
        for (const entry of body.entries) this.write({ resource: body.resource, ...entry });
        return {};
      },
      (body) => projectOf(body.entries?.[0]?.logName),
    );
    events.on("instanceDeleted", (instance: Json, principalEmail: string) =>
      this.auditDeletion(instance, principalEmail),
    );
  }

  /** `receivedAt` is in milliseconds. The ids that Google gives keep the order of writing. */
  write(fields: Json, receivedAt = Date.now()): void {
    const receiveTimestamp = new Date(receivedAt).toISOString();
    const entry = {
      insertId: this.stored.length.toString(36).padStart(8, "0"),
      timestamp: receiveTimestamp,
      ...fields,
      receiveTimestamp,
    };
    const searchableAt = receivedAt + INDEXING_MS * this.cloud.timeScale;
    this.stored.push({ entry, time: nanoseconds(entry.timestamp), searchableAt });
  }

  resetRateLimit(): void {
    this.reads = [];
  }

  private list({ pageToken, ...query }: Json): Json {
    const { resourceNames = [], filter = "", orderBy = "timestamp asc", pageSize = 0, ...unknown } = query;
    this.countRead();
    if (Object.keys(unknown).length > 0) {
      throw badRequest(`Unknown name "${Object.keys(unknown)[0]}": Cannot find field.`);
    }
    if (resourceNames.length === 0) throw badRequest("At least one resource name must be specified.");
    if (!/^timestamp (asc|desc)$/.test(orderBy)) throw badRequest(`Invalid order_by: "${orderBy}".`);
    if (pageSize < 0 || pageSize > MAX_PAGE_SIZE) throw badRequest(`page_size must be between 0 and ${MAX_PAGE_SIZE}.`);
    const matches = parseFilter(filter);
    const cursor = pageToken ? this.cursors.get(pageToken) : { query: fingerprint(query), page: 0 };
    if (cursor?.query !== fingerprint(query)) throw badRequest("page_token doesn't match arguments from the request");
    if (cursor.page % EMPTY_PAGE_EVERY === 0) return { nextPageToken: this.tokenAfter(cursor, cursor.after) };

    const direction = orderBy.endsWith("desc") ? -1 : 1;
    const order = (one: Stored, other: Stored): number =>
      direction * Number(one.time - other.time) || one.entry.insertId.localeCompare(other.entry.insertId);
    const left = this.stored
      .filter((each) => each.searchableAt <= Date.now() && (!cursor.after || order(each, cursor.after) > 0))
      .filter(({ entry }) => resourceNames.includes(entry.logName.split("/logs/")[0]) && matches(entry))
      .sort(order);
    const page = left.slice(0, pageSize || DEFAULT_PAGE_SIZE);
    const nextPageToken = page.length < left.length ? this.tokenAfter(cursor, page.at(-1)) : undefined;
    return { entries: page.map(({ entry }) => entry), nextPageToken };
  }

  private tokenAfter({ query, page }: Cursor, after?: Stored): string {
    const token = randomBytes(24).toString("base64");
    this.cursors.set(token, { query, page: page + 1, after });
    return token;
  }

  private countRead(): void {
    this.reads = this.reads.filter((time) => time > Date.now() - 60_000);
    if (this.reads.length >= READS_PER_MINUTE) {
      const limit = "quota metric 'Read requests' and limit 'Read requests per minute'";
      throw new ApiError(429, "rateLimitExceeded", `Quota exceeded for ${limit} of service 'logging.googleapis.com'.`);
    }
    this.reads.push(Date.now());
  }

  /** Of all that Google audits, this is the one thing that the stand-in does. */
  private auditDeletion(instance: Json, principalEmail: string): void {
    const { project } = this.cloud;
    this.write({
      logName: `projects/${project}/logs/cloudaudit.googleapis.com%2Factivity`,
      resource: resourceOf(instance, project),
      protoPayload: {
        methodName: "v1.compute.instances.delete",
        resourceName: pathOf(instance.selfLink),
        authenticationInfo: { principalEmail },
      },
    });
  }
}

export function resourceOf({ id, zone }: Json, project: string): Json {
  return { type: "gce_instance", labels: { instance_id: id, project_id: project, zone: nameOf(zone) } };
}
