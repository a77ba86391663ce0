import { once } from "node:events";
import { IncomingHttpHeaders, IncomingMessage, request, RequestOptions, Server } from "node:http";
import { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";

export interface HttpResponse {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
}

/** One request on a connection of its own, so that nothing is kept open to a container that a test replaces. */
export async function httpRequest(options: RequestOptions, body?: Buffer | Readable): Promise<HttpResponse> {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const sent = request({ agent: false, ...options }, resolve).on("error", reject);
    if (body instanceof Readable) body.on("error", (error) => sent.destroy(error)).pipe(sent);
    else sent.end(body);
  });
  return { status: response.statusCode ?? 0, headers: response.headers, body: await text(response) };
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
