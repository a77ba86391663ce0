// A new revision beside the old, with a client asking throughout. The tests run in order on one VM.
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { toolProgram } from "../../scripts/tools/catalog";
import { type ContainerSpec, HealthCheck, Protocol } from "../../src";
import { AgentVm } from "../agent/agent-vm";
import { helloApp, Sandbox, until, type Vm } from "../sandbox";
import { httpGet } from "../sandbox/http";
import { output } from "../sandbox/tools";
import { answersDuring, echoApp } from "../support/echo-app";

const ports = [
  { hostPort: 80, containerPort: 8080 },
  { hostPort: 53, containerPort: 5353, protocol: Protocol.UDP },
];
const sidecars = [{ name: "cache", image: `${helloApp}:1.0`, env: { PORT: "9090" }, settleSeconds: 0 }];

let sandbox: Sandbox;
let web: AgentVm;
let vm: Vm;

const OVERLAP = { overlap: true };
const published = (container: ContainerSpec): ContainerSpec => ({ ...container, ports, sidecars });

const ask = async (path = "/") => (await vm.get(80, path, 120_000)).body;
const inApp = (version: string, script: string) =>
  vm.sh(
    `for id in $(docker ps -qf name=app); do docker exec $id sh -c '[ $VERSION != ${version} ] || ${script}'; done`,
  );
const untilServing = (version: string) => until(version, async () => (await ask()).startsWith(`${version} `), 120);

beforeAll(async () => {
  sandbox = await Sandbox.start();
  web = await AgentVm.create(sandbox, "web");
  vm = web.vm;
  await web.apply(published(echoApp("one")));
});
afterAll(() => sandbox.stop());

test("turning it on restarts nothing, and the first deploy after that drops nothing", async () => {
  const [before, client] = [await vm.runs(), (await ask()).split(" ")[1]];
  await web.apply(published(echoApp("one")), OVERLAP);
  expect(await vm.runs()).toEqual(before);

  const udp = createSocket("udp4").unref();
  const askByUdp = async () => {
    udp.send("?", 53, vm.address);
    return String((await once(udp, "message", { signal: AbortSignal.timeout(10_000) }))[0]);
  };
  expect(await askByUdp()).toBe(`one ${client}`);
  const held = ask("/held");
  const answers = await answersDuring(ask, async () => {
    const applying = web.apply(published(echoApp("two", { WARM_UP_SECONDS: "2" })), { ...OVERLAP, drainSeconds: 200 });
    await untilServing("two");
    await until("the flow to move", async () => (await askByUdp()) === `two ${client}`);
    await web.untilStatus({ phase: "draining" });
    await inApp("one", "touch /tmp/release");
    await applying;
  });
  udp.close();

  expect([answers, await held, await ask()]).toEqual([["one", "two"], `one ${client}`, `two ${client}`]);
  expect(await vm.containers({ all: true })).toHaveLength(3);
});

test("it is reached from the VM, from its own container, and at a load balancer's address", async () => {
  const { networkIP } = sandbox.google.instance("web")!.networkInterfaces[0];
  // As Google's network and its guest agent do for a passthrough load balancer.
  const balancer = vm.address.replace(/\d+\.\d+$/, "250.1");
  const [, client] = (await ask()).split(" ");
  await output(toolProgram("guest", "ip"), ["route", "add", balancer, "via", vm.address, "src", client]);
  await vm.sh(`ip route add local ${balancer} dev eth0 proto 66`);

  expect((await httpGet({ host: balancer }, 20_000)).body).toBe(`two ${client}`);
  for (const host of ["localhost", networkIP]) expect(await vm.sh(`curl -sS -m 20 ${host}`)).toMatch(/^two /);
  expect(await inApp("two", `/bin/busybox timeout 20 /bin/busybox wget -qO- ${networkIP}`)).toMatch(/^two /);
});

test("a revision that never passes gets no request, and the old containers are not touched", async () => {
  const before = await vm.runs();
  const healthCheck = HealthCheck.http(8080, { path: "/healthz", startupSeconds: 3 });
  const answers = await answersDuring(ask, async () => {
    const { status, output } = await web.tryApply(
      published({ ...echoApp("broken", { UNHEALTHY: "1" }), healthCheck }),
      OVERLAP,
    );
    expect([status, output]).toEqual([1, expect.stringMatching(/did not pass its health check.*was left running/)]);
  });
  expect([answers, await vm.runs()]).toEqual([["two"], before]);
});

test("one that fails while it settles gives way to the old one, which is still warm, even after an agent's crash", async () => {
  const before = await vm.runs();
  const answers = await answersDuring(ask, async () => {
    const applying = web.tryApply(published({ ...echoApp("fickle"), settleSeconds: 200 }), OVERLAP);
    await untilServing("fickle");
    await vm.sh("systemctl kill --signal=KILL container-vm");
    await until("the deploy to go on", async () =>
      /has started\.\n[^]*Prepare \w+: it is declared/.test(
        (await vm.journal("container-vm")).split("Deploying").at(-1)!,
      ),
    );
    await untilServing("fickle");
    await inApp("fickle", "touch /tmp/unhealthy");
    expect(await applying).toMatchObject({ status: 1, output: expect.stringMatching(/while settling.*Rolled back/) });
  });
  expect([new Set(answers), answers.at(-1), await vm.runs()]).toEqual([new Set(["two", "fickle"]), "two", before]);
});

test("the rules come back after a reboot, and none is left once it is turned off", async () => {
  await vm.reboot();
  await untilServing("two");

  await web.apply(published(echoApp("three")));
  expect(await ask()).toMatch(/^three /);
  expect(await vm.sh("iptables-save")).not.toMatch(/CONTAINER-VM|127.0.0.0\/8 -i docker0/);
});
