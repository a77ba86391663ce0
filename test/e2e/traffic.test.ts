// Whether clients get through, by each way into a VM. The tests run in order on one VM.
import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import { get as getSecurely } from "node:https";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { type ContainerSpec, HealthCheck } from "../../src";
import { AgentVm } from "../agent/agent-vm";
import { helloApp, Sandbox, until, type Vm } from "../sandbox";
import { pushSoftware, pushTraefik } from "../sandbox/software";
import { echoApp } from "../support/echo-app";
import { nginx, nginxImage } from "../support/nginx-app";

const MIB = 1024 * 1024;
const OVERLAP = { overlap: true, drainSeconds: 200 };
const published = { ports: [{ hostPort: 80, containerPort: 8080 }] };
const proxied = { proxy: { port: 8080 } };

let sandbox: Sandbox;
let web: AgentVm;
let vm: Vm;

const app = (tag: string, wayIn: Partial<ContainerSpec>, port = 8080): ContainerSpec => ({
  ...{ image: `${helloApp}:${tag}`, env: { PORT: `${port}` }, healthCheck: HealthCheck.http(port), settleSeconds: 0 },
  ...wayIn,
});
const ask = async (port = 80) => (await vm.get(port, "/", 30_000)).body;

/** The container that has this in its environment. */
const idWith = async (variable: string) =>
  (await vm.containers()).find(({ details }) => details.Config.Env?.includes(variable))!.id;

beforeAll(async () => {
  sandbox = await Sandbox.start();
  await Promise.all([pushTraefik(sandbox.registry), pushSoftware(sandbox.registry, "nginx", nginxImage)]);
  web = await AgentVm.create(sandbox, "web");
  vm = web.vm;
});
afterAll(() => sandbox.stop());

describe("on the VM's network", () => {
  beforeAll(() => web.apply(app("1.0", {})));

  testFlushedFirewall(8080);
});

describe("with published ports", () => {
  beforeAll(() => web.apply(app("1.0", published)));

  testFlushedFirewall(80);
  testMovedPort(published, {});

  test("a port that Docker could publish only by half leads nowhere afterwards", async () => {
    // The agent would otherwise mend the chain before Docker can miss it.
    await vm.sh(`set -e; systemctl kill --signal=STOP container-vm; rm /run/container-vm/docker-rules.json
      iptables-save -t filter >/run/filter; iptables -w -F FORWARD; iptables -w -F DOCKER; iptables -w -X DOCKER
      systemctl kill --signal=CONT container-vm`);
    const applying = web.tryApply(app("2.0", { ports: [...published.ports, { hostPort: 81, containerPort: 8080 }] }));
    await until("Docker to fail", () => vm.sh("journalctl -u container-vm | grep 'iptables failed'"));
    await until("no port to lead anywhere", () => vm.sh("! iptables-save -t nat | grep DNAT && echo none"), 20);
    await vm.sh("iptables-restore -w </run/filter");

    expect((await applying).status).toBe(0);
    expect([await ask(80), await ask(81)]).toEqual(["2.0", "2.0"]);
  });
});

describe("with overlap", () => {
  // Overlap takes effect when a container changes.
  beforeAll(() => web.apply(app("1.0", { ...published, args: ["changed"] }), OVERLAP));

  testFlushedFirewall(80);
  testSlowClient(published, 3 * MIB);

  test("a release that dies while an idle client holds up the drain gives way to the old container", async () => {
    await web.apply({ ...echoApp("old"), ...published }, OVERLAP);
    const before = await vm.runs();
    const idle = connect(80, vm.address).unref();
    await once(idle, "connect");

    const applying = web.tryApply({ ...echoApp("new"), ...published }, OVERLAP);
    await web.untilStatus({ message: "Waiting for the old containers' connections to end." });
    expect(await ask()).toMatch(/^new /);
    await vm.sh(`docker kill ${await idWith("VERSION=new")}`);

    expect(await applying).toMatchObject({ status: 1, output: expect.stringContaining("exited with status 137") });
    expect([await ask(), await vm.runs()]).toEqual([expect.stringMatching(/^old /), before]);
    idle.write("GET / HTTP/1.1\r\nConnection: close\r\n\r\n");
    expect(await text(idle)).toContain("\r\n\r\nold ");
  });
});

describe("behind the proxy", () => {
  beforeAll(() => web.apply(app("1.0", proxied), OVERLAP));

  testFlushedFirewall(80);
  testMovedPort(proxied, OVERLAP);
  testSlowClient(proxied, 20 * MIB);

  test("a redirect to HTTPS does not hide a broken release from its check", async () => {
    const redirect = "if ($http_x_forwarded_proto != https) { return 301 https://$host$request_uri; }";
    const answering = (answer: string): ContainerSpec => ({
      ...nginx(`listen 8080; ${redirect} return ${answer};`),
      ...{ ...proxied, healthCheck: HealthCheck.http(8080, { path: "/up", startupSeconds: 5 }) },
    });
    await web.apply(answering("200 sound"), OVERLAP);

    expect(await web.tryApply(answering("500 broken"), OVERLAP)).toMatchObject({
      status: 1,
      output: expect.stringContaining("GET /up on port 8080 answered 500"),
    });
    const [response] = await once(
      getSecurely({ host: vm.address, agent: false, rejectUnauthorized: false }),
      "response",
    );
    expect([(await vm.get(80, "/", 30_000)).status, await text(response)]).toEqual([301, "sound"]);
  });
});

function testFlushedFirewall(port: number): void {
  test.each([
    ["its rules are flushed", "iptables -w -F"],
    ["its chains are deleted", "for table in filter nat; do iptables -w -t $table -F; iptables -w -t $table -X; done"],
  ])("the firewall is mended after %s, and nothing restarts", async (_, damage) => {
    const before = await vm.runs();
    // The agent is held, so that the damage can be seen.
    await vm.sh(`set -e; systemctl kill --signal=STOP container-vm; ${damage}`);
    const meanwhile = await vm.read("/", port).catch(() => "no answer");
    await vm.sh("systemctl kill --signal=CONT container-vm");

    await until("a client to get through", async () => (await vm.read("/", port)) === "1.0", 30);
    expect([meanwhile, await vm.runs()]).toEqual(["no answer", before]);
  });
}

function testMovedPort(wayIn: Partial<ContainerSpec>, options: object): void {
  test("a release that passes its check on another port than clients reach is refused", async () => {
    expect(await web.tryApply(app("2.0", wayIn, 8000), options)).toMatchObject({
      status: 1,
      output: expect.stringContaining("Nothing listens on 8080/tcp"),
    });
    expect(await ask()).toBe("1.0");
  });
}

/** The app closes the connection long before the client has read what the kernel holds for it. */
function testSlowClient(wayIn: Partial<ContainerSpec>, size: number): void {
  test("a slow client gets all of its download across a deploy", async () => {
    const old = await idWith("PORT=8080");
    await vm.sh(`docker exec ${old} sh -c 'head -c ${size} /dev/zero >/download'`);
    const pid = await vm.sh(`docker inspect --format '{{.State.Pid}}' ${old}`);
    const sent = get({ host: vm.address, path: "/files/download", agent: false });
    const [response]: IncomingMessage[] = await once(sent, "response");

    const readSlowly = async () => {
      await vm.untilServing("2.0", 80);
      // A container that has gone may send no reset.
      response.setTimeout(30_000, () => response.destroy(new Error("The download has stalled")));
      let [received, nextLook, hasStalled] = [0, 0, false];
      for await (const chunk of response) {
        received += chunk.length;
        if (hasStalled || received < nextLook) continue;
        nextLook = received + size / 100;
        hasStalled = await hasClosedWithUnsentBytes(pid);
        if (hasStalled) await sleep(5000); // for longer than it takes to stop the app
      }
      return { received, hasStalled };
    };
    const [download, { output }] = await Promise.all([
      readSlowly().catch(String),
      web.apply(app("2.0", wayIn), OVERLAP),
    ]);
    expect(download).toEqual({ received: size, hasStalled: true });
    expect(output).not.toContain("connections still open");
  });
}

/** That is FIN_WAIT1, or 04, with a send queue of 4 KiB or more. */
async function hasClosedWithUnsentBytes(pid: string): Promise<boolean> {
  return / 04 0*[1-9A-F][0-9A-F]{3,}:/.test(await vm.sh(`cat /proc/${pid}/net/tcp*`));
}
