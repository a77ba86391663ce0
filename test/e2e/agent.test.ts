// What no apply can bring about: metadata that Terraform would never write, and a VM that lacks something.
import { agentSources, packAgent } from "../../scripts/agent-bundle";
import { agentVersion } from "../../src/compute/agent-files";
import { AgentVm } from "../agent/agent-vm";
import { helloApp, Sandbox, until } from "../sandbox";

const healthPort = 9000;
const spec = (version: string) => ({
  containers: [{ image: `${helloApp}:${version}`, healthCheck: { http: { port: 8080 } } }],
});

/** Metadata for an agent with one more line of code. */
function agentWith(line: string) {
  const files = agentSources();
  const bundle = packAgent({ ...files, "__init__.py": `${files["__init__.py"]}${line}\n` });
  const version = agentVersion(bundle);
  return { version, keys: { "container-vm-agent": bundle, "container-vm-agent-version": version } };
}

let sandbox: Sandbox;

beforeAll(async () => {
  sandbox = await Sandbox.start();
});

afterAll(() => sandbox.stop());

async function serving(name: string) {
  const agent = await AgentVm.create(sandbox, name);
  const revision = agent.declare(spec("1.0"), { healthPort });
  await agent.untilStatus({ state: "running", running: revision });
  const ids = async () => (await agent.vm.containers()).map(({ id }) => id);
  return { agent, revision, ids, before: await ids() };
}

test("the health port answers throughout an upgrade, and code that dies without a word is rejected", async () => {
  const { agent, revision, ids, before } = await serving("upgraded");
  const next = agentWith("LATER = True");
  agent.declare(spec("1.0"), { healthPort }, next.keys);
  const answers = new Set<number>();
  do answers.add((await agent.vm.get(healthPort, "/", 30_000)).status);
  while (agent.status.agent !== next.version);
  expect([...answers]).toEqual([200]);

  const dying = agentWith("import os; os._exit(1)");
  agent.declare(spec("2.0"), { healthPort }, dying.keys);
  expect(await agent.untilStatus({ rejectedAgent: dying.version })).toMatchObject({
    ...{ agent: next.version, agentError: "it died 3 times while starting" },
    ...{ state: "failed", failure: "final", running: revision },
  });
  expect((await agent.vm.get(healthPort)).status).toBe(503);
  expect(await ids()).toEqual(before);
});

test("a declaration in a later format, or none at all, leaves the container running", async () => {
  const { agent, revision, ids, before } = await serving("garbled");
  sandbox.google.editMetadata(agent.name, { "container-vm-declaration": '{"format": 2}' });
  expect(await agent.untilStatus({ failure: "final" })).toMatchObject({
    running: revision,
    message: expect.stringContaining("has format 2, and this agent reads only format 1"),
  });

  sandbox.google.editMetadata(agent.name, { "container-vm-declaration": null });
  await agent.untilStatus({ wanted: "", running: revision });
  expect(await ids()).toEqual(before);

  sandbox.google.editMetadata(agent.name, { "gce-container-declaration": "spec: {}" });
  await until("the agent to make way for konlet", async () => (await agent.vm.containers({ all: true })).length === 0);
});

test("a VM that can run no agent says why", async () => {
  const broken = agentWith("raise RuntimeError('too new')");
  const agent = await AgentVm.create(sandbox, "agentless", broken.keys);
  expect(await agent.untilStatus({ state: "failed" })).toMatchObject({
    ...{ agent: "", rejectedAgent: broken.version, agentError: "RuntimeError: too new", failure: "final" },
  });

  const revision = agent.declare(spec("1.0"));
  await agent.vm.sh("systemctl stop container-vm; mkdir /run/unusable; ln -s /bin/false /run/unusable/python3");
  const boot = await agent.vm.exec("PATH=/run/unusable:$PATH sh", sandbox.google.metadata(agent.name)["user-data"]);
  expect(boot.status).toBe(1);
  expect(agent.status).toMatchObject({
    ...{ instanceId: sandbox.google.instance(agent.name)?.id, agent: "", wanted: revision, failure: "final" },
    message: expect.stringContaining("needs python3"),
  });
});
