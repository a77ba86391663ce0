// One Compose file, under Compose itself on one VM and through `cdktf deploy` on another. The app and the move of its
// data are the manual's, word for word. The tests run in order.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { WITHOUT_AGENT } from "../../scripts/bench/contenders";
import { cdktf } from "../../scripts/demo/cdktf";
import { AgentVm } from "../agent/agent-vm";
import { type Container, Sandbox, type Vm } from "../sandbox";
import { output, tools } from "../sandbox/tools";
import { CONTAINER_VM } from "../support/command";
import { expectEditWithNoGap, PASSWORD, prepareShop, REPORT, SHOP, withCompose } from "../support/compose-shop";
import { blocks } from "../support/guide";
import { root } from "../support/snippets";

const PAGE = readFileSync(join(root, "docs", "compose.md"), "utf8");
const APP = `
  import { GoogleProvider } from "${require.resolve("@cdktf/provider-google/lib/provider")}";
  import { NullProvider } from "${require.resolve("@cdktf/provider-null/lib/provider")}";
  import { App, TerraformStack, TerraformVariable } from "${require.resolve("cdktf")}";
  import { ContainerVm, DataDisk, Secret, Services } from "cdktf-container-vm";
  const app = new App();
  const stack = new TerraformStack(app, "shop");
  new GoogleProvider(stack, "google");
  new NullProvider(stack, "null");
  ${blocks(PAGE, "ts")[0].replace("TAG:", "NGINX_TAG:")}
  app.synth();`;

let sandbox: Sandbox;
let folder: string;
let ours: Vm;
let theirs: Vm;

beforeAll(async () => {
  sandbox = await Sandbox.start();
  folder = join(sandbox.directory, "project");
  ours = sandbox.vm("shop");
  const account = await prepareShop(sandbox, folder);
  writeFileSync(join(folder, "main.ts"), APP.replace(/shop-vm@[\w.-]+/, account));
  await Promise.all([deploy(), composeUp()]);
});
afterAll(() => sandbox.stop());

async function deploy() {
  const env = { ...sandbox.env, PATH: withCompose(sandbox.env.PATH), TF_VAR_tag: "1.27" };
  const { output } = await cdktf(folder, ["deploy", "--auto-approve"], env, "main.ts");
  expect(output).toContain("Apply complete!");
}

/** /etc is the one place on the VM from which a program may run. */
async function composeUp() {
  ({ vm: theirs } = await AgentVm.create(sandbox, "laptop", WITHOUT_AGENT));
  const archive = join(sandbox.directory, "shop.tar");
  await output("tar", ["-cf", archive, "-C", SHOP, "."]);
  await theirs.sh("mkdir /etc/shop && tar -xf - -C /etc/shop", readFileSync(archive));
  await theirs.sh("cat >/etc/docker-compose && chmod +x /etc/docker-compose", readFileSync(tools.compose));
  await theirs.sh(`cd /etc/shop && NGINX_TAG=1.27 DB_PASSWORD=${PASSWORD} /etc/docker-compose up --detach --wait`);
}

async function containerOf(vm: Vm, service: string): Promise<Container> {
  const isIt = ({ name, details }: Container) =>
    details.Config.Labels["com.docker.compose.service"] === service ||
    new RegExp(`^container-vm-${service}-\\w+$`).test(name);
  return (await vm.containers({ all: true })).find(isIt)!;
}

async function expectAlike<T>(ask: (vm: Vm) => Promise<T>): Promise<T> {
  const answer = await ask(ours);
  expect(answer).toEqual(await ask(theirs));
  return answer;
}

const inside = (service: string, script: string) => async (vm: Vm) =>
  vm.sh(`docker exec -i ${(await containerOf(vm, service)).id} sh -e`, script);

test.each(["web", "report", "db", "cache"])("%s has the same command, env and settings", async (service) => {
  const { env } = await expectAlike(async (vm) => {
    const { Path, Args, Config, HostConfig, State } = (await containerOf(vm, service)).details;
    return {
      command: [Path, ...Args],
      // Docker takes a name with no value for one that is not set.
      env: Config.Env.filter((entry: string) => entry.includes("=")).sort(),
      process: [Config.Image, Config.User, Config.WorkingDir, Config.StopTimeout ?? 10, State.Status, State.ExitCode],
      limits: [HostConfig.ReadonlyRootfs, HostConfig.CapDrop, HostConfig.ShmSize, HostConfig.Ulimits ?? []],
    };
  });
  if (service === "web") expect(env).toContain("DOLLARS=$HOME ${not.a.variable} %{ if x } $${twice} #{a} &{b}");
});

test.each([
  ["web", "/etc/nginx/conf.d/new /srv/site/index.html /srv/reports", ["ro", "ro", "ro"]],
  ["db", "/var/lib/postgresql/data /docker-entrypoint-initdb.d/schema.sql", ["rw", "ro"]],
  ["cache", "/data /scratch /", ["rw", "rw", "ro"]],
])("%s may write to the same mounts", async (service, paths, expected) => {
  const script = `for path in ${paths}; do touch $path 2>/dev/null && echo rw || echo ro; done`;
  expect((await expectAlike(inside(service, script))).split("\n")).toEqual(expected);
});

test("the mounts hold the same, and hide the same of the image", async () => {
  const files = await expectAlike(inside("web", "find /etc/nginx/conf.d /srv -type f | sort | xargs sha256sum"));
  expect(files.split("\n")).toHaveLength(5);
  expect(await expectAlike(inside("cache", "df -k /scratch; stat -c '%u %a' /data"))).toMatch(/tmpfs +4096 .*\n999 /);
});

test("they give the same answers", async () => {
  const pages = ["/", "/path", "/motd", "/reports/report.txt"];
  const answers = await expectAlike((vm) => Promise.all(pages.map((page) => vm.read(page, 80))));
  expect(answers).toEqual(["The shop is open.\n", "/path\n", "nginx 1.27 costs $5\n", REPORT]);
  expect(await expectAlike(inside("db", "psql -U shop -Atc 'SHOW cluster_name'"))).toBe("the shop");
});

test("a port on loopback is open there alone", async () => {
  const ping = (host: string) => (vm: Vm) =>
    vm.sh(`bash -c 'exec 3<>/dev/tcp/${host}/6380 && echo PING >&3 && head -c 5 <&3' 2>/dev/null || echo closed`);
  expect(await expectAlike(ping("127.0.0.1"))).toBe("+PONG");
  expect(await expectAlike((vm) => ping(vm.address)(vm))).toBe("closed");
});

test("an edit is deployed with no failed request", () => expectEditWithNoGap(ours, folder, deploy));

test("the manual's steps move a volume's data", async () => {
  const [pack, unpack] = blocks(PAGE.split("## Moving your data")[1], "sh");
  await inside("db", `psql -U shop -c "INSERT INTO products VALUES ('from the old host')"`)(theirs);
  const archive = await theirs.sh(`set -e; cd /var\n${pack}\n{ echo; gzip -1 <data.tar | base64 -w0; }`);
  writeFileSync(join(folder, "data.tar.gz"), Buffer.from(archive.split("\n").at(-1)!, "base64"));

  const command = `container-vm() { "${[process.execPath, ...CONTAINER_VM].join('" "')}" "$@"; }`;
  const moved = await sandbox.run("bash", ["-ec", `${command}\ngunzip data.tar.gz\n${unpack}`], { cwd: folder });
  expect(moved).toMatchObject({ status: 0 });
  expect(await inside("db", "psql -U shop -Atc 'TABLE products'")(ours)).toBe("teapot\nfrom the old host");
});
