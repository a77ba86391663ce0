// Real Traefik in front of the app, with certificates from Pebble. The tests run in order on one VM.
import { once } from "node:events";
import { Agent, request } from "node:http";
import { get as getSecurely } from "node:https";
import { text } from "node:stream/consumers";
import type { TLSSocket } from "node:tls";
import { type ContainerSpec, HealthCheck, type HttpProxy } from "../../src";
import { Sandbox, until, type Vm } from "../sandbox";
import { httpRequest } from "../sandbox/http";
import { pushTraefik } from "../sandbox/software";
import { answersDuring, echoApp } from "../support/echo-app";
import { Workspace } from "../support/workspace";

const domain = "shop.example.com";
// The VM's address on Docker's bridge.
const authority = "172.17.0.1";

let sandbox: Sandbox;
let workspace: Workspace;
let vm: Vm;

function declare(container: ContainerSpec, proxy: Partial<HttpProxy> = {}, overlap = true): Workspace {
  return workspace.useVm("modules", {
    ...{ name: "web", zone: "us-central1-a", externalIp: true, overlap },
    container: { ...container, proxy: { port: 8080, ...proxy } },
  });
}

const proxyRun = async () =>
  (await vm.containers()).filter(({ name }) => name.includes("_proxy")).map(({ details }) => details.State.StartedAt);

/** Starts Pebble on the VM, which is also the domain. It challenges each order at once. Gives its API's certificate. */
function startAuthority(): Promise<string> {
  const pebble = { listenAddress: ":14000", managementListenAddress: "127.0.0.1:15000", httpPort: 80, tlsPort: 443 };
  const dueAtOnce = { certificateValidityPeriod: 86_400 };
  const settings = JSON.stringify({
    pebble: { ...pebble, ...dueAtOnce, certificate: "/run/api.pem", privateKey: "/run/api.key" },
  });
  return vm.sh(`set -e; cd /run; echo '${settings}' >pebble.json; echo '${vm.address} ${domain}' >>/etc/hosts
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=pebble -keyout api.key -out api.pem \\
      -addext subjectAltName=IP:${authority},IP:127.0.0.1 2>/dev/null
    iptables -A INPUT -i docker0 -p tcp --dport 14000 -j ACCEPT
    systemd-run -q -E PEBBLE_VA_NOSLEEP=1 -E PEBBLE_WFE_NONCEREJECT=0 -E PEBBLE_AUTHZREUSE=0 \\
      pebble -config /run/pebble.json; cat api.pem`);
}

async function askSecurely(ca: string): Promise<{ version: string; serial: string }> {
  const options = { host: vm.address, servername: domain, headers: { host: domain }, ca, agent: false, timeout: 5000 };
  const sent = getSecurely(options).on("timeout", () => sent.destroy());
  const [response] = await once(sent, "response");
  const serial = (response.socket as TLSSocket).getPeerCertificate().serialNumber;
  return { version: (await text(response)).split(" ")[0], serial };
}

beforeAll(async () => {
  sandbox = await Sandbox.start({ googleProvider: 6 });
  await pushTraefik(sandbox.registry);
  workspace = new Workspace(sandbox);
  vm = sandbox.vm("web");
  await declare(echoApp("one")).apply();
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
    expect((await declare(echoApp("two", { WARM_UP_SECONDS: "2" })).apply()).output).not.toContain("Warning: web");
    expect((await declare({ ...echoApp("broken", { UNHEALTHY: "1" }), healthCheck }).tryApply()).status).toBe(1);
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
  const answers = await answersDuring(ask, () => declare(slow, {}, false).apply(), 100);
  expect([answers[0], ...answers.slice(-2)]).toEqual(["two", "503", "slow"]);
});

test("it gets a certificate, redirects to it, renews it, and keeps it across a deploy and a reboot", async () => {
  const acme = { acmeDirectory: `https://${authority}:14000/dir`, acmeCaCertificate: await startAuthority() };
  const proxy = { domains: [domain, "elsewhere.example.com"], email: "ops@example.com", ...acme };
  const root = await until("Pebble", () => vm.sh("curl -sS --cacert /run/api.pem https://127.0.0.1:15000/roots/0"));

  await declare(echoApp("two"), proxy).apply();
  const { serial } = await until("a certificate", () => askSecurely(root));
  expect(await httpRequest({ host: vm.address, path: "/cart", headers: { host: domain } })).toMatchObject({
    status: 301,
    headers: { location: `https://${domain}/cart` },
  });

  const { output } = await declare(echoApp("three"), proxy).apply();
  expect(output).toContain("no certificate yet for elsewhere.example.com, and");
  expect(await askSecurely(root)).toEqual({ version: "three", serial });

  // Traefik looks for certificates that are due once a day, and as it starts. Then the challenge can arrive before the
  // proxy answers, if the machine is busy, so a second start stands in for the next day.
  const newCertificate = async () => {
    const answer = await askSecurely(root);
    return answer.serial !== serial && answer;
  };
  const restartProxy = async () => {
    await vm.sh("docker kill $(docker ps -qf name=_proxy)");
    return until("a new certificate", newCertificate, 30).catch(async () => {
      throw new Error(await vm.sh("docker logs --tail 20 $(docker ps -aqf name=_proxy) 2>&1"));
    });
  };
  const renewed = await until("a renewal", restartProxy, 120);

  await vm.reboot(); // Pebble does not come back.
  expect(await until("the proxy", async () => (await askSecurely(root)).version === "three", 120)).toBe(true);
  expect(await askSecurely(root)).toEqual(renewed);
});
