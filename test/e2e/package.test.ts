// The package as a user gets it, outside the checkout: from `npm pack`, and from a git URL. Tests have no route to a
// registry, so npm takes the other packages from its cache, where `npm ci` has left them.
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { runsByService } from "../agent/services";
import { helloApp, Sandbox } from "../sandbox";
import { output } from "../sandbox/tools";
import { root, snippets } from "../support/snippets";
import { Workspace } from "../support/workspace";

const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const [, example] = snippets("ts").find(([place]) => place.startsWith("docs/cdktf.md"))!;
const COMMON_JS = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 };
const GIT_INSTALL_MS = 600_000;

let sandbox: Sandbox;
let repository: string;
/** An app that has installed the tarball. */
let app: string;
let installed: string;

beforeAll(async () => {
  sandbox = await Sandbox.start();
  repository = await commitWorkingTree(join(sandbox.directory, "repository"));
  symlinkSync(join(root, "node_modules"), join(repository, "node_modules"));
  await output("npm", ["pack", "--offline"], { cwd: repository });
  app = await newApp("from-tarball", join(repository, `${manifest.name}-${manifest.version}.tgz`));
  installed = join(app, "node_modules", manifest.name);
});
afterAll(() => sandbox.stop());

async function commitWorkingTree(folder: string): Promise<string> {
  const listed = await output("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: root });
  for (const file of listed.split("\0")) {
    if (file && existsSync(join(root, file))) cpSync(join(root, file), join(folder, file));
  }
  const commit =
    "git init -q -b main && git add -A && git -c user.name=Test -c user.email=test@example.com commit -qm All";
  await output("sh", ["-c", commit], { cwd: folder });
  return folder;
}

/** Offline, npm finds a package only by a lock file. It drops from ours all that the app does not need. */
async function newApp(name: string, source: string): Promise<string> {
  const cwd = join(sandbox.directory, name);
  mkdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), "{}");
  cpSync(join(root, "package-lock.json"), join(cwd, "package-lock.json"));
  const env = { ...process.env, npm_config_offline: "true" };
  await output("npm", ["install", "--no-audit", "--no-fund", source], { cwd, env });
  expect(existsSync(join(cwd, "node_modules", "commander"))).toBe(false);
  return cwd;
}

async function deploy(file: string, code: string, cwd = app) {
  writeFileSync(join(cwd, file), code);
  writeFileSync(
    join(cwd, "cdktf.json"),
    JSON.stringify({ language: "typescript", app: `node ${file}`, projectId: "test" }),
  );
  const deployed = await sandbox.run("cdktf", ["deploy", "--auto-approve", "--no-color"], { cwd });
  expect(deployed.output).toContain("Apply complete!");
}

test("it deploys from CommonJS with the real cdktf", async () => {
  await deploy("main.cjs", ts.transpile(example, COMMON_JS));
  expect(await sandbox.vm("web").app()).toMatchObject({ version: "2.0", env: { GREETING: "hello" } });
});

test("it redeploys from an ES module", async () => {
  // Node's own loader wants the file's full name.
  const asModule = example.replaceAll('/lib/provider"', '/lib/provider/index.js"');
  await deploy("main.mjs", asModule.replace('"hello"', '"hi"'));
  expect(await sandbox.vm("web").app()).toMatchObject({ version: "2.0", env: { GREETING: "hi" } });
});

test("its command runs", async () => {
  const command = join(installed, manifest.bin["container-vm"]);
  const status = await sandbox.run(process.execPath, [command, "status", "web", "--zone", "us-central1-a"]);
  expect(status).toMatchObject({ status: 0, stdout: expect.stringContaining("running") });
  const exec = [command, "exec", "web", "--zone", "us-central1-a", "--", "sh", "-c", "echo $GREETING"];
  expect(await sandbox.run(process.execPath, exec)).toMatchObject({ status: 0, stdout: "hi\n" });
  const input = "spec: { containers: [{ image: app:1 }] }";
  const imported = await sandbox.run(process.execPath, [command, "import", "-", "--format", "json"], { input });
  expect(JSON.parse(imported.stdout)).toEqual({ spec: { containers: [{ image: "app:1" }] } });
});

test("it brings none of the command's packages, but holds their code and licences", async () => {
  expect(Object.keys(manifest.dependencies)).toEqual(["js-yaml"]);
  const notices = readFileSync(join(installed, "lib", "THIRD-PARTY-NOTICES.txt"), "utf8");
  expect(notices).toMatch(/^commander \S+ \(MIT\)\n\n.*MIT License/m);
  expect(notices).toMatch(/^google-auth-library \S+ \(Apache-2.0\)\s+Apache License/m);

  // Google's library is loaded only without a token, and the reason in this message is its own.
  const env = { GOOGLE_OAUTH_ACCESS_TOKEN: "", GOOGLE_APPLICATION_CREDENTIALS: join(sandbox.directory, "none.json") };
  const status = [join(installed, manifest.bin["container-vm"]), "status", "web", "--zone", "us-central1-a"];
  expect((await sandbox.run(process.execPath, status, { env })).stderr).toContain("Unable to read the credential file");
});

test("the manual's tests of a stack pass under jest, with a small snapshot", async () => {
  const [, tests] = snippets("ts").find(([, code]) => code.includes("ContainerTesting"))!;
  writeFileSync(join(app, "stack.test.js"), ts.transpile(tests, COMMON_JS));
  const config = JSON.stringify({ rootDir: app, testMatch: ["<rootDir>/*.test.js"], transform: {} });
  const command = [join(root, "node_modules", "jest", "bin", "jest.js"), "--ci=false", "--config", config];

  expect((await sandbox.run(process.execPath, command)).output).toMatch(/Tests: +2 passed, 2 total/);
  const snapshot = readFileSync(join(app, "__snapshots__", "stack.test.js.snap"), "utf8");
  expect(snapshot).toContain("shop:2.0");
  expect(snapshot.length).toBeLessThan(20_000);
});

describe("a stack deploys", () => {
  const stackCalled = (name: string) => `
    const { GoogleProvider } = require("@cdktf/provider-google/lib/provider");
    const { NullProvider } = require("@cdktf/provider-null/lib/provider");
    const { App, TerraformStack } = require("cdktf");
    const { ContainerVm, DataDisk, HealthCheck, Volume } = require("cdktf-container-vm");
    const app = new App();
    const stack = new TerraformStack(app, "${name}");
    new GoogleProvider(stack, "google");
    new NullProvider(stack, "null");
    new ContainerVm(stack, "${name}", {
      name: "${name}",
      zone: "us-central1-a",
      externalIp: true,
      disks: { volumes: DataDisk.create({ sizeGb: 1 }) },
      services: {
        db: { image: "${helloApp}:1.0", volumes: [Volume.named("data", { mountPath: "/data" })], healthCheck: HealthCheck.http(8080) },
        web: { image: "${helloApp}:2.0", dependsOn: ["db"], ports: [{ hostPort: 8080, containerPort: 8080 }] },
      },
    });
    app.synth();`;

  async function expectStack(name: string) {
    const vm = sandbox.vm(name);
    expect(await vm.app()).toMatchObject({ version: "2.0" });
    expect(Object.keys(await runsByService(vm)).sort()).toEqual(["db", "web"]);
    const web = `$(docker ps -q --filter ancestor=${helloApp}:2.0)`;
    expect(await vm.sh(`docker exec ${web} wget -q -O - http://db:8080`)).toBe("1.0");
    await sandbox.google.stop(name);
  }

  test("from the tarball", async () => {
    await deploy("stack.cjs", stackCalled("packed"));
    await expectStack("packed");
  });

  test(
    "from a git URL, which npm builds",
    async () => {
      const cwd = await newApp("from-git", `git+file://${repository}`);
      await deploy("stack.cjs", stackCalled("cloned"), cwd);
      await expectStack("cloned");
      const version = await output("npx", ["--no", "--", "container-vm", "--version"], { cwd });
      expect(version.trim()).toBe(manifest.version);
    },
    GIT_INSTALL_MS,
  );

  test("from the module at a git URL", async () => {
    const hcl = `module "stack" {
      source      = "git::file://${repository}//modules/container-vm?ref=main"
      name        = "module"
      zone        = "us-central1-a"
      external_ip = true
      disks       = { volumes = { size_gb = 1 } }
      services = {
        db  = { image = "${helloApp}:1.0", volumes = [{ named = "data", mount_path = "/data" }], health_check = { http = { port = 8080 } } }
        web = { image = "${helloApp}:2.0", depends_on = ["db"], ports = [{ host_port = 8080, container_port = 8080 }] }
      }
    }`;
    await new Workspace(sandbox).useHcl(hcl).apply();
    await expectStack("module");
  });
});
