// Built on node:http because Node 20's fetch ignores HTTPS_PROXY.
import http from "node:http";
import https from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import { HttpsProxyAgent } from "https-proxy-agent";
import { getProxyForUrl } from "proxy-from-env";

export interface HttpRequest {
  readonly method?: string;
  readonly headers?: Record<string, string>;
  readonly body?: string;
  readonly timeoutSeconds?: number;
}

export interface HttpReply {
  readonly status: number;
  readonly headers: http.IncomingHttpHeaders;
  readonly body: Buffer;
}

const ATTEMPTS = 4;
const FIRST_DELAY_SECONDS = 0.5;
const MAX_DELAY_SECONDS = 60;
const TIMEOUT_SECONDS = 30;
const MAX_BODY_BYTES = 16 * 1024 * 1024;
const PASSING_STATUSES = [429, 500, 502, 503, 504];
const PASSING_ERRORS = ["ECONNRESET", "EPIPE", "EAI_AGAIN"];

/** Sends a request that is safe to repeat, and repeats it while the trouble may pass. Redirects are not followed. */
export async function send(url: URL, request: HttpRequest = {}): Promise<HttpReply> {
  const { timeoutSeconds = TIMEOUT_SECONDS } = request;
  for (let attempt = 1; ; attempt++) {
    let delay = FIRST_DELAY_SECONDS * 2 ** (attempt - 1);
    try {
      const reply = await sendOnce(url, request, timeoutSeconds);
      delay = retryAfterSeconds(reply) ?? delay;
      if (!PASSING_STATUSES.includes(reply.status) || attempt === ATTEMPTS || delay > MAX_DELAY_SECONDS) return reply;
    } catch (cause) {
      const { code = "", message } = cause as NodeJS.ErrnoException;
      if (!PASSING_ERRORS.includes(code) || attempt === ATTEMPTS) {
        const reason = code === "ABORT_ERR" ? `no answer in ${timeoutSeconds} seconds` : message.trim() || code;
        throw new Error(`cannot reach ${url.origin}: ${reason}`, { cause });
      }
    }
    await sleep(delay * 1000);
  }
}

/** The wait that a server asks for, as a number of seconds or as a date. */
export function retryAfterSeconds(reply: HttpReply): number | undefined {
  const value = reply.headers["retry-after"] ?? "";
  const seconds = /^\d+$/.test(value) ? Number(value) : (Date.parse(value) - serverTime(reply)) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(0, Math.ceil(seconds));
}

/** The server's clock in milliseconds, which is right even where this machine's is not. */
export function serverTime(reply: HttpReply): number {
  return Date.parse(reply.headers.date ?? "") || Date.now();
}

export function isLoopback(url: URL): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(url.hostname);
}

async function sendOnce(
  url: URL,
  { method = "GET", headers, body }: HttpRequest,
  timeoutSeconds: number,
): Promise<HttpReply> {
  const proxy = isLoopback(url) ? "" : getProxyForUrl(url.href);
  const options = {
    method,
    headers: { "user-agent": "container-vm", ...headers },
    agent: proxy ? new HttpsProxyAgent(proxy) : undefined,
    signal: AbortSignal.timeout(timeoutSeconds * 1000),
  };
  const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
    (url.protocol === "https:" ? https : http).request(url, options, resolve).on("error", reject).end(body);
  });
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    length += chunk.length;
    if (length > MAX_BODY_BYTES) throw new Error("its answer is larger than 16 MB");
    chunks.push(chunk);
  }
  return { status: response.statusCode ?? 0, headers: response.headers, body: Buffer.concat(chunks) };
}
