// The recipe under "OS updates" in docs/vms.md, with that page's own HCL. Each group of tests runs in order.
import { DataDisk, Redeploy } from "../../src";
import { runsByService } from "../agent/services";
import { containerVm } from "../cli/harness";
import { helloApp, Sandbox, until } from "../sandbox";
import { pushTraefik } from "../sandbox/software";
import { useBothFaces } from "../support/both-faces";
import { GroupView } from "../support/group";
import { checkOut, CURRENT, type Library, SECOND_RELEASE } from "../support/history";
import { OS_FAMILY, withOsRecipe } from "../support/os-recipe";
import { askSecurely, domain, startAuthority } from "../support/proxy";
import { Workspace } from "../support/workspace";

const zone = "us-central1-a";

let sandbox: Sandbox;
let workspace: Workspace;

function inNewSandbox(): void {
  beforeAll(async () => {
    sandbox = await Sandbox.start();
    workspace = new Workspace(sandbox);
  });
  beforeEach(() => Object.assign(process.env, sandbox.env));
  afterAll(() => sandbox.stop());
}

const status = async (...args: string[]) => (await containerVm("status", ...args, "--zone", zone)).stdout;

describe("a VM", () => {
  inNewSandbox();
  const service = (name: string, more = "") => `${name} = {
    image   = "${helloApp}:${name}"
    env     = { APP_EVENTS = "/log/events", APP_STOP_SECONDS = 1 }
    volumes = [{ mount_path = "/log", named = "log" }]
    ${more}
  }`;
  const migrate =
    '{ name = "migrate", command = ["sh", "-c", "echo migrate >>/log/events"], volumes = [{ mount_path = "/log", named = "log" }] }';
  const declare = (month: string) =>
    withOsRecipe(
      workspace,
      month,
      "container-vm",
      `disks = { volumes = { size_gb = 1 } }
      services = {
        ${service("db")}
        ${service("web", `depends_on = ["db"]\nbefore_deploy = [${migrate}]`)}
      }`,
    );

  test("with an old OS is warned of, and status shows its age", async () => {
    for (const version of ["db", "web"]) await sandbox.registry.push(`${helloApp}:${version}`, { version });
    const oldImage = sandbox.google.releaseImage(OS_FAMILY, 100);
    const { output } = await declare("2027-01").apply();
    expect(output).toContain(`Warning: web: The operating system, ${oldImage}, is 100 days old`);
    expect(output).not.toContain("the VM is over 90 days old");
    expect(await status("web")).toContain(`web: runs ${oldImage}, built 100 days ago`);
  });

  test("is left alone by a new release of COS, and warned of even in an apply that changes nothing", async () => {
    sandbox.google.releaseImage(OS_FAMILY);
    sandbox.google.backdateInstance("web", 91);
    const { changes, output } = await workspace.plan();
    expect([changes, output]).toEqual([{}, expect.stringContaining('VM "web": the VM is over 90 days old')]);
  });

  test("stops in order, and the new one has the volume, the history and the finished task", async () => {
    const newImage = sandbox.google.releaseImage(OS_FAMILY);
    const { output } = await declare("2027-04").apply();
    expect(output).not.toMatch(/Warning/);
    expect(await status("web")).toContain(`web: runs ${newImage}, built today`);
    const events = await sandbox.vm("web").sh("cat /mnt/disks/*/*/volumes/log/events");
    expect(events.split("\n")).toEqual([
      ...["start db", "migrate", "start web", "SIGTERM web", "SIGTERM db"],
      ...["start db", "start web"],
    ]);
    const { stdout } = await containerVm("history", "web", "--zone", zone);
    expect(stdout.match(/ deployed /g)).toHaveLength(2);
  });

  test("stays if there is no newer image", async () => {
    const { changes } = await declare("2027-05").plan();
    expect(Object.keys(changes)).toEqual(["terraform_data.os"]);
  });
});

describe("a group", () => {
  inNewSandbox();

  test("gets the new OS with all its members answering throughout", async () => {
    const inputs = `size = 2\ndrain_seconds = 0\ncontainer = { image = "${helloApp}:1.0", health_check = { http = { port = 8080 } } }`;
    const group = new GroupView(sandbox, "web");
    await withOsRecipe(workspace, "2027-01", "container-group", inputs).apply();
    const newImage = sandbox.google.releaseImage(OS_FAMILY);
    expect((await workspace.plan()).changes).toEqual({});

    const update = () => withOsRecipe(workspace, "2027-04", "container-group", inputs).apply();
    expect((await group.fewestAnsweringDuring(update)).fewest).toBe(2);
    expect(await status("web", "--group")).toContain(` and 1 more: runs ${newImage}, built today`);
  });
});

describe("a VM that the second release gave a certificate", () => {
  inNewSandbox();
  const disks = { volumes: DataDisk.create({ sizeGb: 1 }) };
  let [acme, root] = [{}, ""];
  const apply = (library: Library, more = {}) =>
    useBothFaces(workspace, library, ({ face }) => {
      const container = { image: `${helloApp}:1.0`, proxy: { port: 8080, ...acme } };
      return face === "constructs" ? { vms: [{ name: "web", zone, externalIp: true, container, ...more }] } : {};
    }).apply();

  test("gets the disk with no restart, and its successor serves the same certificate", async () => {
    const [vm, release] = [sandbox.vm("web"), await checkOut(SECOND_RELEASE.commit, sandbox.directory)];
    await Promise.all([pushTraefik(sandbox.registry, "traefik:v3.7.1"), pushTraefik(sandbox.registry)]);
    await apply(release);
    const authority = await startAuthority(vm, 365 * 86_400);
    [acme, root] = [{ ...authority.acme, domains: [domain] }, authority.root];
    await apply(release);
    const answer = await until("the certificate", () => askSecurely(vm, root));
    const runs = await runsByService(vm);

    await apply(CURRENT);
    await apply(CURRENT, { disks });
    expect(await runsByService(vm)).toEqual(runs);
    sandbox.google.backdateInstance("web", 91);
    expect((await workspace.plan()).output).toMatch(/web: the VM is over 90 days old/);

    // The authority ran on the old VM, so there is no other certificate to be had.
    await apply(CURRENT, { disks, bootImage: `cos-cloud/${sandbox.google.releaseImage(OS_FAMILY)}` });
    expect(await askSecurely(vm, root)).toEqual(answer);
    expect(await runsByService(vm)).not.toEqual(runs);
  });

  test("keeps it when each deploy makes a new VM", async () => {
    const instance = () => sandbox.google.instance("web")?.id;
    const [before, answer] = [instance(), await askSecurely(sandbox.vm("web"), root)];
    await apply(CURRENT, { disks, redeploy: Redeploy.REPLACE });
    expect(instance()).not.toBe(before);
    expect(await askSecurely(sandbox.vm("web"), root)).toEqual(answer);
  });
});
