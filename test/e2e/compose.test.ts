// A Compose file through `import` and the module. The tests run in order on one VM.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Sandbox, until, type Vm } from "../sandbox";
import { CONTAINER_VM } from "../support/command";
import { containerIds, expectEditWithNoGap, PASSWORD, prepareShop, REPORT, withCompose } from "../support/compose-shop";
import { Workspace } from "../support/workspace";

let sandbox: Sandbox;
let workspace: Workspace;
let vm: Vm;

beforeAll(async () => {
  sandbox = await Sandbox.start();
  workspace = new Workspace(sandbox);
  vm = sandbox.vm("shop");
  const account = await prepareShop(sandbox, workspace.directory);
  workspace.useHcl(`module "shop" {
    source              = "${workspace.source("container-vm")}"
    name                = "shop"
    zone                = "us-central1-a"
    external_ip         = true
    service_account     = "${account}"
    grant_secret_access = true
    disks               = local.disks
    services            = local.services
  }`);
});
afterAll(() => sandbox.stop());

async function importAndApply() {
  const mappings = ["--secret", "DB_PASSWORD=db-password", "--variable", "NGINX_TAG"];
  const command = [...CONTAINER_VM, "import", "compose.yaml", "--format", "hcl", ...mappings];
  const env = { PATH: withCompose(sandbox.env.PATH), DB_PASSWORD: PASSWORD };
  const imported = await sandbox.run(process.execPath, command, { cwd: workspace.directory, env });
  expect(imported).toMatchObject({ status: 0 });
  await workspace.addFile("compose.tf", imported.stdout).apply("-var=nginx_tag=1.27");
}

test("it deploys, and the password is not in the state", async () => {
  await importAndApply();
  expect(await vm.read("/reports/report.txt", 80)).toBe(REPORT);
  expect(await vm.read("/motd", 80)).toBe("nginx 1.27 costs $5\n");
  expect(readFileSync(join(workspace.directory, "terraform.tfstate"), "utf8")).not.toContain(PASSWORD);
});

test("a tmpfs takes the place of an image's VOLUME", async () => {
  expect(await vm.sh("docker volume ls --quiet")).toBe("");
});

test("an edit is deployed with no failed request", () => expectEditWithNoGap(vm, workspace.directory, importAndApply));

test("a restart empties a tmpfs, and keeps an anonymous volume", async () => {
  const { cache } = await containerIds(vm);
  await vm.sh(`docker exec ${cache} touch /scratch/left /data/kept && docker kill ${cache}`);
  const list = async () => (await vm.exec(`docker exec ${(await containerIds(vm)).cache} find /scratch /data`)).stdout;
  expect(await until("the cache to run again", list)).toBe("/scratch\n/data\n/data/kept\n");
});
