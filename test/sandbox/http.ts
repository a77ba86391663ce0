import { once } from "node:events";
import { ClientRequest, IncomingHttpHeaders, IncomingMessage, request, RequestOptions, Server } from "node:http";
import { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";

const ANSWER_MS = 30_000;

export interface HttpResponse {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
}

/** One request on a connection of its own, so that nothing is kept open to a container that a test replaces. */
export async function httpRequest(options: RequestOptions, body?: Buffer | Readable): Promise<HttpResponse> {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const sent = request({ agent: false, ...options }, resolve).on("error", reject);
    if (options.timeout) limitWait(sent);
    if (body instanceof Readable) body.on("error", (error) => sent.destroy(error)).pipe(sent);
    else sent.end(body);
  });
  return { status: response.statusCode ?? 0, headers: response.headers, body: await text(response) };
}

/**
 * For a request that was made with a `timeout`, which then holds only until it has connected. The kernel accepts a
 * connection at once, but on a busy VM the answer may take long.
 */
export function limitWait(sent: ClientRequest): ClientRequest {
  const giveUp = () => sent.destroy(new Error(`No ${sent.socket?.connecting ? "connection" : "answer"} in time`));
  return sent.setTimeout(ANSWER_MS, giveUp);
}

export function httpGet(options: RequestOptions, timeoutMs: number): Promise<HttpResponse> {
  return httpRequest({ ...options, signal: AbortSignal.timeout(timeoutMs) });
}

/** Servers that close together. */
export class Listeners {
  private readonly servers: Server[] = [];

  /** Gives `host:port`. */
  async listen(server: Server, host = "127.0.0.1", port = 0): Promise<string> {
    this.servers.push(server);
    await once(server.listen(port, host), "listening");
    return `${host}:${(server.address() as AddressInfo).port}`;
  }

  close(): void {
    for (const server of this.servers.splice(0)) server.close().closeAllConnections();
  }
}
