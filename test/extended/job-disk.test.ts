// A disk that only a scheduled job mounts. Between its runs, no container shows that the disk has been swapped.
import { AgentVm, ZONE } from "../agent/agent-vm";
import { NAMED_VOLUMES } from "../agent/services";
import { helloApp, Sandbox, until } from "../sandbox";

const RUN_JOB = `import json, socket
agent = socket.socket(socket.AF_UNIX)
agent.connect("/run/container-vm/control.sock")
agent.sendall(json.dumps({"run": "job"}).encode() + b"\\n")
print(agent.makefile().read())`;

let sandbox: Sandbox;

beforeAll(async () => {
  sandbox = await Sandbox.start();
});
afterAll(() => sandbox.stop());

test("a job's next run has the disk that took the place of its own", async () => {
  const machine = await AgentVm.create(sandbox, "jobs");
  await machine.attachBlankDisk("volumes");
  const job = {
    containers: [
      {
        image: `${helloApp}:1.0`,
        command: ["sh", "-c", "echo ran >>/dumps/runs"],
        volumeMounts: [{ name: "dumps", mountPath: "/dumps" }],
      },
    ],
    volumes: [{ name: "dumps", named: "dumps" }],
    schedule: "0 12 29 2 *",
  };
  await machine.applySpec({ services: { job } });
  const run = async () => JSON.parse(await machine.vm.sh(`python3 -c '${RUN_JOB}'`));
  expect(await run()).toMatchObject({ done: true });

  const isAttached = async () => (await machine.vm.exec("test -e /dev/disk/by-id/google-volumes")).status === 0;
  await machine.compute("instances/jobs/detachDisk?deviceName=volumes");
  await until("the disk to go", async () => !(await isAttached()));
  await machine.compute("disks", { name: "other", sizeGb: "1" });
  await machine.compute("instances/jobs/attachDisk", { deviceName: "volumes", source: `zones/${ZONE}/disks/other` });
  await until("the other disk to come", isAttached);

  expect(await run()).toMatchObject({ done: true });
  expect(await machine.vm.sh(`cat ${NAMED_VOLUMES}/dumps/runs`)).toBe("ran");
});
