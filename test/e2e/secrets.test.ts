import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ContainerFile, type ContainerSpec, type ContainerVmProps, HealthCheck, Secret } from "../../src";
import { Sandbox, until, type Vm } from "../sandbox";
import { tokensInState } from "../support/stored-tokens";
import { Workspace } from "../support/workspace";

const image = "private.example.com/team/app:1.0";
const [password, nextPassword] = ["first $(pass) 'word' ü", "second-password"];
const [key, nextKey] = ["BEGIN KEY\nfirst-key-line\nEND KEY\n", "BEGIN KEY\nsecond-key-line\nEND KEY\n"];

let sandbox: Sandbox;
let workspace: Workspace;
let vm: Vm;
let serviceAccount: string;
/** All that a user has been shown. */
const shown: string[] = [];

beforeAll(async () => {
  sandbox = await Sandbox.start();
  workspace = new Workspace(sandbox);
  vm = sandbox.vm("web");
  serviceAccount = sandbox.google.addServiceAccount("web-app");
  await sandbox.registry.push(image, { version: "1.0", user: "1000" });
  sandbox.google.addSecret("db-password", password);
  sandbox.google.addSecret("tls-key", key);
  // As `echo` would have stored it.
  sandbox.google.addSecret("registry", `${sandbox.registry.privateCredentials.password}\n`);
});

afterAll(() => sandbox.stop());

const atVersion = (version: string) => ({ secrets: { DB: Secret.fromSecretManager("db-password", { version }) } });

async function deploy(changes: Partial<ContainerSpec>, props: Partial<ContainerVmProps> = {}) {
  const { username } = sandbox.registry.privateCredentials;
  const container = {
    image,
    registryCredentials: { username, password: Secret.fromSecretManager("registry") },
    files: {
      "/tls.key": ContainerFile.fromSecret(Secret.fromSecretManager("tls-key"), { mode: "0400", owner: "1000" }),
    },
    healthCheck: HealthCheck.http(8080),
    ...changes,
  };
  const machine = { name: "web", zone: "us-central1-a", externalIp: true, serviceAccount, grantSecretAccess: true };
  const result = await workspace.useVm("constructs", { ...machine, container, ...props }).tryApply();
  shown.push(result.output, JSON.stringify(sandbox.google.guestAttributes("web")));
  return result;
}

const seen = async () => ({ password: (await vm.app()).env.DB, key: await vm.read("/files/tls.key") });

test("secrets arrive as env, as a file and as a registry's password, once the grants that we made have effect", async () => {
  sandbox.google.delayGrants(Infinity);
  const deploying = deploy(atVersion("1"));
  const report = () => sandbox.google.guestAttributes("web")["container-vm/status"];
  await until("IAM to refuse the agent", () => report().includes('"failure":"denied"'), 200);
  sandbox.google.delayGrants(0);
  expect(await deploying).toMatchObject({ status: 0 });
  expect(await seen()).toEqual({ password, key });
  expect(sandbox.registry.secretsSeenBy("private.example.com")).toEqual([sandbox.registry.privateCredentials.password]);
});

test("the boot disk holds env values, only in Docker's own records, and no secret file", async () => {
  const holders = async (text: string) => (await vm.exec("grep -rlF -f - /var /home", text)).stdout;
  expect(await holders("first $(pass)")).toMatch(/^(\/var\/lib\/(docker|containerd)\/.*\n)+$/);
  expect(await holders("first-key-line")).toBe("");
  expect(await holders(sandbox.registry.privateCredentials.password)).toBe("");
});

test("a new version behind latest changes no plan, and a reboot keeps the old one", async () => {
  sandbox.google.addSecret("db-password", nextPassword);
  sandbox.google.addSecret("tls-key", nextKey);
  const plan = await workspace.plan();
  shown.push(JSON.stringify(plan.json));
  expect(plan.changes).toEqual({});

  await vm.reboot();
  await vm.untilServing("1.0");
  expect(await seen()).toEqual({ password, key });
});

test("another version number redeploys, and latest is then read again", async () => {
  expect(await deploy(atVersion("2"))).toMatchObject({ status: 0 });
  expect(await seen()).toEqual({ password: nextPassword, key: nextKey });
});

test("a crashing container's logs are shown without the secrets that it printed", async () => {
  const command = ["sh", "-c", 'echo "cannot log in with $DB"; cat /tls.key; exit 3'];
  const { status, output } = await deploy({ ...atVersion("2"), command });
  expect(status).toBe(1);
  expect(output).toContain("cannot log in with [redacted]");
  expect(await vm.journal("container-vm")).toContain("cannot log in with [redacted]");
  await vm.untilServing("1.0");
  expect(await seen()).toEqual({ password: nextPassword, key: nextKey });
});

test("a failed revision does not take away the grant that the running one needs", async () => {
  expect(await deploy({ files: {}, env: { APP_EXIT: "3" } })).toMatchObject({ status: 1 });
  await vm.reboot();
  await vm.untilServing("1.0");
  expect(await seen()).toEqual({ password: nextPassword, key: nextKey });
});

test("a failed fetch keeps the old container, names the secret and the role, and mends once granted", async () => {
  const { containerId } = await vm.app();
  sandbox.google.addSecret("not-granted", "third-password");
  const secrets = { DB: Secret.fromSecretManager("not-granted") };
  // By default a new grant gets eight minutes to take effect.
  const { status, output } = await deploy({ secrets }, { grantSecretAccess: false, waitTimeoutSeconds: 10 });
  expect(status).toBe(1);
  expect(output).toContain(`projects/${sandbox.project}/secrets/not-granted/versions/latest`);
  expect(output).toContain("roles/secretmanager.secretAccessor");
  expect(await vm.app()).toMatchObject({ containerId });

  sandbox.google.grant(serviceAccount, "roles/secretmanager.secretAccessor");
  expect(await deploy({ secrets }, { grantSecretAccess: false })).toMatchObject({ status: 0 });
  expect((await seen()).password).toBe("third-password");
});

test("no value was in an apply's output, a plan, a status, the state, the metadata or the journal", async () => {
  const state = readFileSync(join(workspace.directory, "terraform.tfstate"), "utf8");
  const everything = [...shown, state, JSON.stringify(sandbox.google.instance("web")), await vm.journal()].join("\n");
  expect(everything).toContain("db-password");
  const values = ["$(pass)", nextPassword, "third-password", "-key-line", sandbox.registry.privateCredentials.password];
  expect(values.filter((value) => everything.includes(value))).toEqual([]);
});

test("nor is the deployer's access token in the state", () => {
  expect(tokensInState(workspace)).toEqual([]);
});
