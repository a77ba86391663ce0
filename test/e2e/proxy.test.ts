// Real Traefik in front of the app, with certificates from Pebble. The tests run in order on one VM.
import { once } from "node:events";
import { Agent, request } from "node:http";
import { type ContainerSpec, HealthCheck, type HttpProxy } from "../../src";
import { AgentVm } from "../agent/agent-vm";
import { containerVm } from "../cli/harness";
import { Sandbox, until, type Vm } from "../sandbox";
import { httpRequest } from "../sandbox/http";
import { pushTraefik } from "../sandbox/software";
import { answersDuring, echoApp } from "../support/echo-app";
import { askSecurely, domain, startAuthority, statusOfConnect } from "../support/proxy";

let sandbox: Sandbox;
let web: AgentVm;
let vm: Vm;

const OVERLAP = { overlap: true };
const proxied = (container: ContainerSpec, proxy: Partial<HttpProxy> = {}): ContainerSpec => ({
  ...container,
  proxy: { port: 8080, ...proxy },
});

const proxyRun = async () =>
  (await vm.containers()).filter(({ name }) => name.includes("_proxy")).map(({ details }) => details.State.StartedAt);

beforeAll(async () => {
  sandbox = await Sandbox.start();
  await pushTraefik(sandbox.registry);
  web = await AgentVm.create(sandbox, "web");
  vm = web.vm;
  await web.apply(proxied(echoApp("one")), OVERLAP);
});
afterAll(() => sandbox.stop());

test("the app is told the client's address, and WebSockets pass", async () => {
  const sent = request({ host: vm.address, agent: false, headers: { connection: "Upgrade", upgrade: "websocket" } });
  const [, socket] = await once(sent.end(), "upgrade");
  socket.write("hello\n");
  expect(String((await once(socket, "data"))[0])).toBe("one hello\n");

  const forged = await httpRequest({ host: vm.address, headers: { "x-forwarded-for": "192.0.2.1" } });
  expect(forged.body).toBe(`one ${socket.localAddress}`);
  socket.destroy();
});

test("the app gets each address as it was sent, or spelt in a way that means the same", async () => {
  const asSent = [
    ...["/bucket/logs//a.txt", "/img/https://cdn.example.com/a.png", "//a", "//", "/a//", "/a/./b", "/a/../b", "/.."],
    ...["/a%2Fb", "/a%25b", "/a%23b", "/a%3Fb", "/a%5Cb", "/a%00b", "/a%3Bb", "/a%20b", "/a%252Fb", "/%C3%A9", "/%FF"],
    ...["/a;v=1/b", "/a+b", "/a:b@c,d=e&f", "/a!$'()*", "/a[0]", "/ping", "/a?", "/a??", "/a?b=2&a=1&b=3", "/a?&&b"],
    ...["/a?b=c+d%20e", "/a?b=%2f%7e", "/a?b=%zz%", "/a?b=//c/../d", '/a?b[]={"c"}|'],
  ];
  const expected = {
    ...Object.fromEntries(asSent.map((address) => [address, address])),
    "/find?ids=1;2;3": "/find?ids=1%3B2%3B3",
    "//a/../b?c=1;2": "//a/../b?c=1%3B2",
    "/a%2fb": "/a%2Fb",
    "/%7Ea%41/%2e%2e": "/~aA/..",
    "/a|b{c}": "/a%7Cb%7Bc%7D",
    "http://example.com": "/",
    // The exception: Go spells a path anew if it holds a character that no URL may hold, and Traefik has no option.
    "/a%2Fb|c": "/a/b%7Cc",
  };
  const headers = { "tell-address": "1" };
  const arrival = async (path: string) => [path, (await httpRequest({ host: vm.address, path, headers })).body];
  expect(Object.fromEntries(await Promise.all(Object.keys(expected).map(arrival)))).toEqual(expected);
});

test("no CONNECT reaches the app", async () => {
  expect(await statusOfConnect(vm)).toBe(404);
});

test("it listens on nothing but 80 and 443, and has no Docker socket", async () => {
  const { State, Mounts } = (await vm.containers()).find(({ name }) => name.includes("_proxy"))!.details;
  const listening = await vm.sh(`nsenter -t ${State.Pid} -n ss -Hlntu | awk '{ print $5 }' | sort`);
  expect(listening.split("\n")).toEqual(["*:443", "*:80", "127.0.0.1:8082"]);
  expect(Mounts.map(({ Destination }: any) => Destination).sort()).toEqual(["/certificates", "/routes"]);
});

test("one connection carries POSTs through a deploy and a broken one, and none fails", async () => {
  const [before, agent, sockets] = [await proxyRun(), new Agent({ keepAlive: true, maxSockets: 1 }), new Set()];
  agent.on("free", (socket) => sockets.add(socket));
  const post = async () => (await httpRequest({ host: vm.address, method: "POST", agent }, Buffer.from("order"))).body;
  const healthCheck = HealthCheck.http(8080, { path: "/healthz", startupSeconds: 3 });

  const answers = await answersDuring(post, async () => {
    expect((await web.apply(proxied(echoApp("two", { WARM_UP_SECONDS: "2" })), OVERLAP)).output).not.toContain(
      "Warning: web",
    );
    expect(
      (await web.tryApply(proxied({ ...echoApp("broken", { UNHEALTHY: "1" }), healthCheck }), OVERLAP)).status,
    ).toBe(1);
  });
  agent.destroy();
  expect([answers, sockets.size, await proxyRun()]).toEqual([["one", "two"], 1, before]);
});

test("without overlap it refuses requests itself once the old app's address has gone", async () => {
  const ask = async () => {
    const { status, body } = await vm.get(80, "/", 120_000);
    return status === 200 ? body : String(status);
  };
  // Longer than a request can hang.
  const slow = echoApp("slow", { WARM_UP_SECONDS: "6" });
  const answers = await answersDuring(ask, () => web.apply(proxied(slow)), 100);
  expect([answers[0], ...answers.slice(-2)]).toEqual(["two", "503", "slow"]);
});

test("it gets a certificate, redirects to it, renews it, and keeps it across a deploy and a reboot", async () => {
  // A certificate that lasts a day is due for renewal at once.
  const { acme, root } = await startAuthority(vm, 86_400);
  const proxy = { domains: [domain], redirectFrom: ["elsewhere.example.com"], email: "ops@example.com", ...acme };

  await web.apply(proxied(echoApp("two"), proxy), OVERLAP);
  const { serial } = await until("a certificate", () => askSecurely(vm, root));
  expect(await httpRequest({ host: vm.address, path: "/cart", headers: { host: domain } })).toMatchObject({
    status: 301,
    headers: { location: `https://${domain}/cart` },
  });

  const { output } = await web.apply(proxied(echoApp("three"), proxy), OVERLAP);
  expect(output).toContain("no certificate yet for elsewhere.example.com, and");
  expect(await askSecurely(vm, root)).toEqual({ version: "three", serial });

  // The next try for that domain is 15 minutes away, and a restart brings it forward. Pebble caches names for 5 s.
  await vm.sh(`echo '${vm.address} elsewhere.example.com' >>/etc/hosts; sleep 5`);
  Object.assign(process.env, sandbox.env);
  expect(await containerVm("restart", "web", "--zone", "us-central1-a")).toMatchObject({ code: 0 });
  await until("the other certificate", () => askSecurely(vm, root, "elsewhere.example.com"));

  // Traefik looks for certificates that are due once a day, and as it starts. The authority is held back until the proxy
  // can be reached again, so that its challenge cannot come too early on a busy machine.
  const run = await proxyRun();
  await vm.sh("systemctl kill -s STOP pebble; docker kill $(docker ps -qf name=_proxy)");
  await until("the proxy", async () => String(await proxyRun()) !== String(run) && askSecurely(vm, root));
  await vm.sh("systemctl kill -s CONT pebble");
  const renewed = await until("a renewal", async () => {
    const answer = await askSecurely(vm, root);
    return answer.serial !== serial && answer;
  });

  await vm.reboot(); // Pebble does not come back.
  expect(await until("the proxy", async () => (await askSecurely(vm, root)).version === "three", 120)).toBe(true);
  expect(await askSecurely(vm, root)).toEqual(renewed);
});
