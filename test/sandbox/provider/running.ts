import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import * as http2 from "node:http2";
import { type AddressInfo, connect } from "node:net";
import { buffer } from "node:stream/consumers";
import { exitStatus } from "../../../scripts/process";
import { narrowSchema } from "./schema";

const GET_SCHEMA = "/tfplugin5.Provider/GetSchema";
const GRPC = { "content-type": "application/grpc" };
const EMPTY_MESSAGE = Buffer.alloc(5);

/** The real provider in its debug mode, in which it outlives a command, behind a relay that narrows its schema. */
export class RunningProvider {
  static async start(program: string, env: NodeJS.ProcessEnv): Promise<RunningProvider> {
    // Its log would be written only to be thrown away.
    const quiet = { TF_LOG_SDK: "off", TF_LOG_PROVIDER_GOOGLE: "off" };
    const child = spawn(program, ["-debug"], { env: { ...env, ...quiet }, stdio: ["ignore", "pipe", "ignore"] });
    const ended = exitStatus(child);
    const socket = await new Promise<string>((resolve, reject) => {
      let printed = "";
      child.stdout.on("data", (chunk) => {
        const match = /"String":"(.*?)"/.exec((printed += chunk));
        if (match) resolve(match[1]);
      });
      ended.then((status) => reject(new Error(`${program} exited ${status} as it started: ${printed}`)), reject);
    });

    const upstream = http2.connect("http://provider", { createConnection: () => connect(socket) });
    const request = upstream.request({ ...GRPC, ":method": "POST", ":path": GET_SCHEMA });
    const provider = new RunningProvider(child, ended, upstream, await buffer(request.end(EMPTY_MESSAGE)));
    await once(provider.server.listen(0, "127.0.0.1"), "listening");
    return provider;
  }

  private readonly server = http2.createServer();
  private readonly sessions = new Set<http2.Http2Session>();
  private narrowed: Buffer = EMPTY_MESSAGE;

  private constructor(
    private readonly child: ChildProcess,
    private readonly ended: Promise<number>,
    private readonly upstream: http2.ClientHttp2Session,
    private readonly schema: Buffer,
  ) {
    upstream.on("error", () => {});
    this.server.on("session", (session) => this.sessions.add(session.on("close", () => this.sessions.delete(session))));
    this.server.on("stream", (stream, headers) => {
      // Terraform ends without closing its streams.
      stream.on("error", () => {});
      if (headers[":path"] === GET_SCHEMA) this.answerWithSchema(stream);
      else this.relay(stream, headers);
    });
  }

  /** The value for this provider in `TF_REATTACH_PROVIDERS`, for a command that uses only these types. */
  offer(types: ReadonlySet<string>): object {
    this.narrowed = narrowSchema(this.schema, types);
    const Addr = { Network: "tcp", String: `127.0.0.1:${(this.server.address() as AddressInfo).port}` };
    return { Protocol: "grpc", ProtocolVersion: 5, Pid: this.child.pid, Test: true, Addr };
  }

  async stop(): Promise<void> {
    this.server.close();
    for (const session of [this.upstream, ...this.sessions]) session.destroy();
    this.child.kill("SIGKILL");
    await this.ended;
  }

  private answerWithSchema(stream: http2.ServerHttp2Stream): void {
    stream.respond(GRPC, { waitForTrailers: true });
    stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": "0" }));
    stream.end(this.narrowed).resume();
  }

  private relay(stream: http2.ServerHttp2Stream, headers: http2.IncomingHttpHeaders): void {
    if (this.upstream.destroyed) return stream.close(http2.constants.NGHTTP2_INTERNAL_ERROR);
    const request = this.upstream.request(headers);
    let trailers = {};
    request.on("trailers", (received) => (trailers = received));
    request.on("error", (error) => stream.destroy(error));
    request.on("response", (response) => {
      if (stream.closed || stream.destroyed) return;
      // An error with no message has its status in the headers.
      if ("grpc-status" in response) return stream.respond(response, { endStream: true });
      stream.respond(response, { waitForTrailers: true });
      request.pipe(stream);
    });
    stream.on("wantTrailers", () => stream.sendTrailers(trailers));
    stream.on("close", () => request.close(http2.constants.NGHTTP2_CANCEL));
    stream.pipe(request);
  }
}
