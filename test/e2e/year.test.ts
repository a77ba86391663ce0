// A year on one VM: the stack example with a blog beside it, run by the manual's own steps. The tests run in order.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Agent, request } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { PASSWORD } from "../../scripts/demo/story";
import { helloApp, Sandbox, until, type Vm } from "../sandbox";
import { pushSoftware, pushTraefik } from "../sandbox/software";
import { pushShop, shopImage } from "../sandbox/software/shop";
import { BACKUP_STEPS, followBackupSteps } from "../support/backups";
import { answersDuring } from "../support/echo-app";
import { exampleInHcl } from "../support/examples";
import { OS_FAMILY, osResources } from "../support/os-recipe";
import { askSecurely, domain as SHOP, startAuthority } from "../support/proxy";
import type { Workspace } from "../support/workspace";

const BLOG = "blog.example.com";
const RELEASES = [
  { version: "1", columns: [] },
  { version: "2", columns: ["gift_note"] },
];

let sandbox: Sandbox;
let workspace: Workspace;
let vm: Vm;
let example: string;
let root: string;
let browser: Agent;
const now = { month: "2027-01", shop: RELEASES[0], blog: "1.0", acme: "" };
const acknowledged: string[] = [];

async function apply(changes: Partial<typeof now> = {}): Promise<string> {
  const { month, shop, blog, acme } = Object.assign(now, changes);
  const proxy = (name: string) => `proxy = { port = 8080, domains = ["${name}"]${acme} }`;
  const blogService = `blog = { image = "${helloApp}:${blog}", health_check = { http = { port = 8080 } }, ${proxy(BLOG)} }`;
  const edited = example
    .replace(/proxy += \{ port = 8080 \}/, (plain) => (acme ? proxy(SHOP) : plain))
    .replace("services = {", () => `boot_image = terraform_data.os.input\nservices = {\n${acme && blogService}`);
  return (await workspace.useHcl(osResources(month) + edited).apply(`-var=image=${shopImage(shop)}`)).output;
}

/** On a connection that stays open, and with the certificate checked. */
async function send(host: string, method: string, path: string): Promise<string> {
  const sent = request({ host: vm.address, servername: host, headers: { host }, method, path, agent: browser });
  const [response] = await once(sent.end(), "response");
  const body = await text(response);
  if (response.statusCode !== 200) throw new Error(`${host} answered ${response.statusCode}`);
  return body;
}

async function order(): Promise<string> {
  const [version, id] = (await send(SHOP, "POST", "/cgi-bin/order")).split(" ");
  acknowledged.push(id);
  return version;
}

/** The versions that each site answered with meanwhile, and any error. */
async function underLoad(work: () => Promise<unknown>): Promise<{ shop: string[]; blog: string[] }> {
  let blog: string[] = [];
  const shop = await answersDuring(
    order,
    async () => (blog = await answersDuring(() => send(BLOG, "GET", "/"), work, 100)),
    250,
  );
  return { shop, blog };
}

const sql = (query: string) => vm.sh("docker exec -i $(docker ps -qf name=container-vm-db-) psql -At -U shop", query);
const rows = () => sql("SELECT * FROM orders ORDER BY id");
const serials = () => Promise.all([SHOP, BLOG].map(async (name) => (await askSecurely(vm, root, name)).serial));
const commands = (script: string, dump?: string) => followBackupSteps(sandbox, workspace, script, dump);

beforeAll(async () => {
  sandbox = await Sandbox.start({ googleProvider: 6 });
  sandbox.google.addSecret("db-password", PASSWORD);
  sandbox.google.releaseImage(OS_FAMILY, 365);
  await pushSoftware(sandbox.registry, "postgres", "postgres:17.5");
  await pushSoftware(sandbox.registry, "redis", "redis:7.4.5");
  await Promise.all([pushTraefik(sandbox.registry), ...RELEASES.map((each) => pushShop(sandbox.registry, each))]);
  workspace = exampleInHcl(sandbox, "stack");
  example = readFileSync(join(workspace.directory, "main.tf"), "utf8");
  vm = sandbox.vm("shop");
});
afterAll(() => {
  browser?.destroy();
  return sandbox.stop();
});

test("two sites get their certificates", async () => {
  await apply();
  const authority = await startAuthority(vm, 365 * 86_400);
  await vm.sh(`echo '${vm.address} ${BLOG}' >>/etc/hosts`);
  ({ root } = authority);
  browser = new Agent({ ca: root, keepAlive: true });
  const { acmeDirectory, acmeCaCertificate } = authority.acme;
  await apply({
    acme: `, acme_directory = "${acmeDirectory}", acme_ca_certificate = ${JSON.stringify(acmeCaCertificate)}`,
  });
  expect(new Set(await until("the certificates", serials)).size).toBe(2);
});

test("each is deployed under load, and no request fails", async () => {
  expect(await underLoad(() => apply({ shop: RELEASES[1] }))).toEqual({ shop: ["1", "2"], blog: ["1.0"] });
  expect(await underLoad(() => apply({ blog: "2.0" }))).toEqual({ shop: ["2"], blog: ["1.0", "2.0"] });
  expect((await sql("SELECT id FROM orders ORDER BY id")).split("\n")).toEqual(acknowledged);
});

test("a table that is lost comes back from the backup", async () => {
  await until("the orders to be shipped", async () => !(await sql("SELECT id FROM orders WHERE shipped_by IS NULL")));
  const before = await rows();
  const [, dump] = /Wrote (\S+)/.exec(await commands(BACKUP_STEPS.take))!;
  await sql("DROP TABLE orders");
  await expect(order()).rejects.toThrow("answered 500");

  await commands(BACKUP_STEPS.list + BACKUP_STEPS.load + BACKUP_STEPS.oneTable, dump);
  expect(await rows()).toBe(before);
});

test("a new OS has the same rows and certificates", async () => {
  expect(await commands("vm status")).toMatch(/Warning: shop: The operating system, \S+ is 365 days old/);
  const before = [await rows(), await serials(), await commands("db ls /backups")];
  const oldVm = sandbox.google.instance("shop")?.id;
  const image = sandbox.google.releaseImage(OS_FAMILY);

  // The authority ran on the old VM, so the new one can get no other certificates.
  expect(await apply({ month: "2028-01" })).not.toContain("days old");
  expect(sandbox.google.instance("shop")?.id).not.toBe(oldVm);
  expect([await rows(), await serials(), await commands("db ls /backups")]).toEqual(before);
  expect(await commands("vm status")).toContain(`runs ${image}, built today`);
  expect((await commands("vm history")).match(/ deployed /g)).toHaveLength(5);
  expect(await vm.sh("docker logs $(docker ps -qf name=container-vm-db-) 2>&1")).toContain("was shut down at");
  const started = await vm.sh("docker events --since 0 --until $(date +%s) -f event=start");
  expect(["container-vm-web-", "migrate"].filter((name) => started.includes(name))).toEqual(["container-vm-web-"]);
  expect([await order(), await send(BLOG, "GET", "/")]).toEqual(["2", "2.0"]);
});
