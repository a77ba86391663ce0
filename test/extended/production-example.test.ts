// The production example's steps, as far as the sandbox knows their services. The tests run in order.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runsByService } from "../agent/services";
import { Sandbox, until } from "../sandbox";
import { pushTraefik } from "../sandbox/software";
import { CONTAINER_VM } from "../support/command";
import { exampleInHcl, LOCAL_STATE } from "../support/examples";
import { askSecurely, domain, startAuthority } from "../support/proxy";
import type { Workspace } from "../support/workspace";

const NOT_IN_SANDBOX = /project_service|storage_bucket|github/;
const NO_APIS = 'resource "google_project_service" "apis" {\n  for_each = toset([])\n}\n';

let sandbox: Sandbox;
let site: Workspace;
let authorityRoot: string;
let ip: string;
const images: Record<string, string> = {};

beforeAll(async () => {
  sandbox = await Sandbox.start({ logging: true });
  site = exampleInHcl(sandbox, "production").addFile("override.tf", LOCAL_STATE);
  Object.assign(sandbox.env, {
    TF_VAR_project: sandbox.project,
    TF_VAR_github_repository_id: "1",
    TF_VAR_domain: domain,
  });
  await pushTraefik(sandbox.registry);
});
afterAll(() => sandbox.stop());

const deploy = (version: string) => site.apply(`-var=image=${images[version]}`);
const served = async () => (await askSecurely(sandbox.vm("site"), authorityRoot)).version;
const containerVm = (...args: string[]) => sandbox.run(process.execPath, [...CONTAINER_VM, ...args]);

function edit(text: string, replacement: string): void {
  const before = readFileSync(join(site.directory, "main.tf"), "utf8");
  expect(before).toContain(text);
  site.addFile("main.tf", before.replace(text, replacement));
}

test("the setup applies", async () => {
  const setup = exampleInHcl(sandbox, "production/setup");
  const known = Object.keys((await setup.plan()).changes).filter((address) => !NOT_IN_SANDBOX.test(address));
  await setup.addFile("override.tf", NO_APIS).apply(...known.map((address) => `-target=${address}`));
  ({ ip } = await setup.outputs());

  sandbox.google.addSecret("site-session-key", "the-key");
  for (const version of ["one", "two"]) {
    const name = `us-central1-docker.pkg.dev/${sandbox.project}/site/web`;
    images[version] = `${name}@${await sandbox.registry.push(`${name}:${version}`, { version })}`;
  }
});

test("the site pulls its private image, reads its secret, ships its logs, and is open only as a site", async () => {
  await deploy("one");
  expect(sandbox.google.instance("site")!.networkInterfaces[0].accessConfigs[0].natIP).toBe(ip);
  const admitted = [22, 80, 443, 8080].filter((port) => sandbox.google.firewallAdmits("site", "198.51.100.1", port));
  expect(admitted).toEqual([80, 443]);

  const web = ["site", "--zone", "us-central1-a"];
  expect((await containerVm("exec", ...web, "--", "sh", "-c", "echo $SESSION_KEY")).stdout).toBe("the-key\n");
  await until("the app's log", async () => (await containerVm("logs", ...web)).stdout.includes("app one starting"));
});

test("it answers over HTTPS", async () => {
  const { acme, root } = await startAuthority(sandbox.vm("site"), 365 * 86_400);
  authorityRoot = root;
  const settings = `acme_directory = "${acme.acmeDirectory}", acme_ca_certificate = ${JSON.stringify(acme.acmeCaCertificate)}`;
  edit("domains = [var.domain]", `domains = [var.domain], ${settings}`);
  await deploy("one");
  expect(await until("the certificate", served)).toBe("one");
});

test("a new image is deployed, the same one restarts nothing, and the old one comes back", async () => {
  await deploy("two");
  expect(await served()).toBe("two");
  const runs = await runsByService(sandbox.vm("site"));
  expect((await deploy("two")).output).toContain("No changes.");
  expect(await runsByService(sandbox.vm("site"))).toEqual(runs);
  await deploy("one");
  expect(await served()).toBe("one");
});

test("an update of the OS keeps the address and the certificate", async () => {
  const { id } = sandbox.google.instance("site")!;
  sandbox.google.releaseImage("cos-125-lts");
  edit('"2027-01"', '"2027-04"');
  await deploy("one");
  expect(sandbox.google.instance("site")!.id).not.toBe(id);
  expect(sandbox.google.instance("site")!.networkInterfaces[0].accessConfigs[0].natIP).toBe(ip);
  // The authority ran on the old VM, so there is no other certificate to be had.
  expect(await served()).toBe("one");
});
