// A scheduled service through the module, on one VM. The tests run in order. test_schedules.py has the calendar's part.
import { AgentVm } from "../agent/agent-vm";
import { NAMED_VOLUMES, runsByService } from "../agent/services";
import { containerVm } from "../cli/harness";
import { helloApp, Sandbox, until, type Vm } from "../sandbox";
import { DEFAULT_ACCOUNT } from "../sandbox/google";
import { blocks, page } from "../support/guide";
import { Workspace } from "../support/workspace";

const VOLUME = `${NAMED_VOLUMES}/reports`;
const SCRIPT = `set -e
  mkdir /tmp/lock
  echo "web is $(wget -qO- http://web:8080/), and the key is $KEY"
  echo "$KEY" >>/reports/runs
  while [ -e /reports/hold ]; do sleep 0.1; done
  [ ! -e /reports/fail ]`;

let sandbox: Sandbox;
let workspace: Workspace;
let vm: Vm;

function declare(web: string): Workspace {
  return workspace.useHcl(`
    module "shop" {
      source      = "${workspace.source("container-vm")}"
      name        = "shop"
      zone        = "us-central1-a"
      external_ip = true
      scopes      = ["cloud-platform"]
      disks       = { volumes = { size_gb = 10 } }
      services = {
        web = { image = "${helloApp}:${web}", health_check = { http = { port = 8080 } }, settle_seconds = 0 }
        report = {
          image      = "${helloApp}:1.0"
          command    = ["sh", "-c", ${JSON.stringify(SCRIPT)}]
          depends_on = ["web"]
          secrets    = { KEY = { secret = "key" } }
          volumes    = [{ named = "reports", mount_path = "/reports" }]
          schedule   = "0 12 29 2 *"
          time_zone  = "Asia/Kathmandu"
        }
      }
    }`);
}

function command(verb: string, ...args: string[]) {
  Object.assign(process.env, sandbox.env);
  return containerVm(verb, "shop", "--zone", "us-central1-a", ...args);
}

const runs = async () => (await vm.sh(`cat ${VOLUME}/runs 2>/dev/null || true`)).split("\n").filter(Boolean);

/** Unlike `status`, this uses none of the VM's ten queries a minute. */
const untilReported = (state: string) =>
  until(`the report to be ${state}`, () => {
    const { status } = new AgentVm(sandbox, "shop");
    return status.state === "running" && status.services.includes(`"report","state":"${state}"`);
  });

/** The filter of the manual's alert. */
async function alerts(): Promise<unknown[]> {
  const [filter] = blocks(page("services.md"), "text").filter((block) => block.includes("severity"));
  const entries = [];
  let pageToken: string | undefined;
  sandbox.google.resetLogReads();
  do {
    const response = await fetch(`${sandbox.apiUrl}/v2/entries:list`, {
      method: "POST",
      headers: { authorization: `Bearer ${sandbox.google.accessToken}` },
      body: JSON.stringify({ resourceNames: [`projects/${sandbox.project}`], filter, pageToken }),
    });
    const found: any = await response.json();
    entries.push(...(found.entries ?? []));
    pageToken = found.nextPageToken;
  } while (pageToken);
  return entries;
}

beforeAll(async () => {
  sandbox = await Sandbox.start({ googleProvider: 6 });
  sandbox.google.addSecret("key", "k3y-0f-the-shop");
  sandbox.google.grant(DEFAULT_ACCOUNT, "roles/secretmanager.secretAccessor");
  workspace = new Workspace(sandbox);
  vm = sandbox.vm("shop");
});
afterAll(() => sandbox.stop());

test("a deploy does not run it, and status has its next time, by the VM's zone data", async () => {
  await declare("1.0").apply();
  const { code, stdout } = await command("status");
  expect([await runs(), code]).toEqual([[], 0]);
  expect(stdout).toMatch(/^report +scheduled /m);
  expect(stdout).toMatch(/^report +- +\d{4}-02-29 06:15 UTC$/m);
});

test("run gives it its secret, its volume and the others' names, and a deploy of another lets it end", async () => {
  await vm.sh(`touch ${VOLUME}/hold`);
  const running = command("run", "report");
  await until("the run to begin", async () => (await runs()).length > 0);
  const before = (await runsByService(vm)).report;
  await declare("2.0").apply();
  expect((await runsByService(vm)).report).toEqual(before);

  await vm.sh(`rm ${VOLUME}/hold`);
  const { code, stdout } = await running;
  expect([code, await runs()]).toEqual([0, ["k3y-0f-the-shop"]]);
  expect(stdout).toMatch(/The run of service report succeeded.*\n +\| web is 1\.0, and the key is \[redacted\]\n$/);
});

test("a failure shows in run, in status, in an apply with no change, and to the manual's alert", async () => {
  const message = "The run of service report failed. It exited with status 1.";
  await vm.sh(`touch ${VOLUME}/fail`);
  expect(await command("run", "report")).toMatchObject({ code: 1, stdout: expect.stringContaining("web is 2.0") });
  await untilReported("failing");
  expect(await command("status")).toMatchObject({ code: 1, stdout: expect.stringContaining(message) });
  const { output } = await workspace.apply();
  expect(output).toMatch(/No changes\.[^]*a scheduled service is failing: report;/);
  await until("the entry", async () => (await alerts()).length > 0);
  expect(await alerts()).toMatchObject([
    { severity: "ERROR", jsonPayload: { vm: "shop", service: "report", message } },
  ]);
});

test("a run that fell due while the VM was off is made up, and its success clears the failure", async () => {
  // As if the VM had been off for years: the record is put back while no agent can write it.
  const record = "/var/lib/container-vm/schedules.json";
  await vm.sh(
    `rm ${VOLUME}/fail; systemctl stop container-vm; sed -i 's/"doneUntil": [0-9.]*/"doneUntil": 1e9/' ${record}`,
  );
  await vm.powerCut();
  await untilReported("scheduled");
  expect([(await runs()).length, (await command("status")).code]).toEqual([3, 0]);
  expect((await vm.containers({ all: true })).filter(({ name }) => name.includes("-report-"))).toHaveLength(1);
});
