import { createHash } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { TOKEN_SECONDS } from "../access";
import { ApiError, badRequest } from "../api/errors";
import type { Json } from "../api/json";
import type { Cloud } from "../cloud";
import type { MetadataFault } from "../faults";
import type { GuestAttributes } from "./guest-attributes";
import { type Entry, isSet, noSuchPath, read, treeOf } from "./tree";

const ROOT = "/computeMetadata/v1/";
const GUEST_ATTRIBUTES = "instance/guest-attributes/";
const GARBAGE = Buffer.from('{"\xff\xfe\x00<html>', "latin1");

export interface MetadataRequest {
  /** When it arrived, in milliseconds since the epoch. */
  readonly time: number;
  readonly method: string;
  readonly url: string;
  /** Absent until it has been answered. */
  status?: number;
}

const etagOf = ({ body }: Entry): string => createHash("sha256").update(body).digest("hex").slice(0, 16);

export class MetadataServer {
  private readonly logs = new Map<string, MetadataRequest[]>();

  constructor(
    private readonly cloud: Cloud,
    private readonly guestAttributes: GuestAttributes,
  ) {}

  logOf(instanceId: string): MetadataRequest[] {
    if (!this.logs.has(instanceId)) this.logs.set(instanceId, []);
    return this.logs.get(instanceId)!;
  }

  async handle(instance: Json, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const logged: MetadataRequest = { time: Date.now(), method: request.method!, url: request.url! };
    this.logOf(instance.id).push(logged);
    const send = (status: number, body: string | Buffer, headers: Json = {}): void => {
      logged.status = status;
      const common = { "Metadata-Flavor": "Google", "Content-Length": Buffer.byteLength(body) };
      response.writeHead(status, { "Content-Type": "application/text", ...common, ...headers }).end(body);
    };
    const takeFault = (): MetadataFault | undefined =>
      this.cloud.faults.metadata.take(`${logged.method} ${logged.url}`);

    try {
      let fault = takeFault();
      const entry = fault ? undefined : await this.answer(instance, request, response);
      // A fault that was set during a long wait spoils that wait's answer too.
      if (!response.closed && logged.url.includes("wait_for_change")) fault ??= takeFault();
      if (fault === "silence") return;
      if (fault === "garbage") return send(200, GARBAGE);
      if (fault) return send(fault, "The metadata server is unavailable.\n");
      send(200, entry!.body, { ETag: etagOf(entry!), ...(entry!.isJson && { "Content-Type": "application/json" }) });
    } catch (error) {
      send(error instanceof ApiError ? error.code : 500, `${(error as Error).message}\n`);
    }
  }

  private async answer(instance: Json, request: IncomingMessage, response: ServerResponse): Promise<Entry> {
    const { pathname, searchParams: query } = new URL(request.url!, "http://metadata");
    if (pathname === "/") return { body: "computeMetadata/\n" };
    if (request.headers["metadata-flavor"] !== "Google" || request.headers["x-forwarded-for"]) {
      throw new ApiError(403, "forbidden", "Requests need Metadata-Flavor: Google, and no X-Forwarded-For.");
    }
    if (!pathname.startsWith(ROOT)) throw noSuchPath(pathname);

    const path = decodeURIComponent(pathname.slice(ROOT.length));
    if (path.startsWith(GUEST_ATTRIBUTES)) {
      const key = path.slice(GUEST_ATTRIBUTES.length);
      return { body: this.guestAttributes.serve(instance, request.method!, key, await text(request)) };
    }
    if (request.method !== "GET") throw new ApiError(405, "methodNotAllowed", "Only guest attributes can be written.");

    const waits = isSet(query, "wait_for_change");
    const account = /^instance\/service-accounts\/([^/]+)\/token$/.exec(path)?.[1];
    if (account && !waits) return this.token(instance, account);

    const current = (): Entry => read(treeOf(instance), path, query);
    if (!waits) return current();
    if (account || current().isListing) throw badRequest("This path does not support wait_for_change.");
    await this.waitForChange(current, query, response);
    return current();
  }

  private token({ serviceAccounts: [account] }: Json, name: string): Entry {
    if (!account?.scopes.length || !["default", account.email].includes(name)) throw noSuchPath(`${name}/token`);
    const token = { access_token: this.cloud.access.issueToken(account), expires_in: TOKEN_SECONDS };
    return { body: JSON.stringify({ ...token, token_type: "Bearer" }), isJson: true };
  }

  /** Ends when the value differs from `last_etag` or is gone, when time is up, or when the client leaves. */
  private waitForChange(current: () => Entry, query: URLSearchParams, response: ServerResponse): Promise<void> {
    const timeout = query.get("timeout_sec");
    if (timeout !== null && !/^\d+$/.test(timeout)) throw badRequest("timeout_sec must be an integer.");
    const known = query.get("last_etag") ?? etagOf(current());
    const { events } = this.cloud;
    return new Promise((resolve) => {
      const timer = timeout === null ? undefined : setTimeout(finish, Number(timeout) * 1000).unref();
      function finish(): void {
        clearTimeout(timer);
        events.off("change", check).off("close", finish);
        resolve();
      }
      function check(): void {
        try {
          if (etagOf(current()) !== known) finish();
        } catch {
          finish();
        }
      }
      events.on("change", check).on("close", finish);
      response.once("close", finish);
      check();
    });
  }
}
