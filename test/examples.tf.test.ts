import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "./sandbox";
import { exampleInHcl, LOCAL_STATE } from "./support/examples";
import { lacksToPullAndLog } from "./support/pull-and-log";
import { inGoogleCloud } from "./support/snippets";
import { Workspace } from "./support/workspace";

const root = join(__dirname, "..");
const examples = readdirSync(join(root, "examples", "terraform"));

const VARIABLES: Record<string, string[]> = {
  "production/setup": ["-var=project=sandbox-project", "-var=github_repository_id=123456789"],
  production: [
    ...["-var=project=sandbox-project", "-var=domain=www.example.com"],
    "-var=image=us-central1-docker.pkg.dev/sandbox-project/site/web:1",
  ],
};

let sandbox: Sandbox;
beforeAll(async () => {
  sandbox = await Sandbox.start({ machines: false, googleProvider: 6 });
});
afterAll(() => sandbox.stop());

// Each example runs twice, and only its own file needs loading anew.
for (const name of ["cdktf", "constructs", "cdktf-container-vm"]) {
  const loaded = jest.requireActual(name);
  jest.doMock(name, () => loaded);
}

/** Runs an example's program here, as a process of its own would take longer than the plan. */
function synthesize(example: string, variables: NodeJS.ProcessEnv): void {
  const env = jest.replaceProperty(process, "env", { ...sandbox.env, ...variables });
  try {
    jest.isolateModules(() => jest.requireActual(join(root, "examples", example, "main.ts")));
  } finally {
    env.restore();
  }
}

async function planned(workspace: Workspace, example: string): Promise<any[]> {
  const { json } = await workspace.addFile("override.tf", LOCAL_STATE).plan(...(VARIABLES[example] ?? []));
  if (example === "load-balancer") expectBalancerOfGroup(json);
  return json.resource_changes;
}

/** Ids are unknown in a plan, so what refers to one is told by the configuration. */
function expectBalancerOfGroup({ resource_changes: changes, configuration }: any): void {
  const find = (type: string, name: RegExp = /./) =>
    changes.find((each: any) => each.type === `google_compute_${type}` && name.test(each.change.after.name));
  const [service, manager] = [find("backend_service"), find("region_instance_group_manager")];
  const [check, proxies] = [find("health_check", /-health-/), find("firewall", /^api-proxies$/).change.after];
  const template = find("instance_template").change.after;

  const { expressions } = configuration.root_module.resources.find(({ address }: any) => address === service.address);
  expect([expressions.backend[0].group.references[0], expressions.health_checks.references[0]]).toEqual(
    manager.module_address
      ? ["module.api.instance_group", "module.api.health_check"]
      : [expect.stringMatching(/^local\.api_exposed_instanceGroup_/), `${check.address}.id`],
  );
  expect(manager.change.after.named_port).toEqual([{ name: service.change.after.port_name, port: 8080 }]);
  expect(proxies).toMatchObject({ network: "default", allow: [{ protocol: "tcp", ports: ["8080"] }] });
  expect(proxies.source_ranges).toEqual(["130.211.0.0/22", "35.191.0.0/16"]);
  expect(template.tags).toContain(proxies.target_tags[0]);

  const { check_interval_sec: interval, unhealthy_threshold: failures } = check.change.after;
  const { options } = JSON.parse(template.metadata["container-vm-declaration"]);
  expect(options.drainSeconds).toBeGreaterThan(interval * failures);
}

function fromTypeScript(example: string, file: "cdk.tf.json" | "cdk.tf"): Promise<any[]> {
  const workspace = new Workspace(sandbox);
  const outdir = join(workspace.directory, "out");
  synthesize(example, { CDKTF_OUTDIR: outdir, STATE_BUCKET: "state", SYNTH_HCL_OUTPUT: String(file === "cdk.tf") });
  const [stack] = readdirSync(join(outdir, "stacks"));
  // The backend would put state beside the example.
  const text = readFileSync(join(outdir, "stacks", stack, file), "utf8").replaceAll(root, workspace.directory);
  return planned(workspace.useFile(file, text), example);
}

/** Gives the modules' plan, once JSON and synthesized HCL have planned the same. */
async function agreedPlan(example: string): Promise<any[]> {
  const plan = await fromTypeScript(example, "cdk.tf.json");
  expect(await fromTypeScript(example, "cdk.tf")).toEqual(plan);
  const fromModules = await planned(exampleInHcl(sandbox, example), example);
  expect(comparable(example, fromModules)).toEqual(comparable(example, plan));
  return fromModules;
}

/** The plan of the production example's setup. Of that, only the address which the site looks up is made. */
async function productionSetup(): Promise<any[]> {
  const reserved = await fetch(
    `${sandbox.apiUrl}/compute/v1/projects/${sandbox.project}/regions/us-central1/addresses`,
    {
      method: "POST",
      headers: { authorization: `Bearer ${sandbox.google.accessToken}` },
      body: JSON.stringify({ name: "site" }),
    },
  );
  expect(reserved.status).toBe(200);
  return agreedPlan("production/setup");
}

test.each(examples)("%s plans the same in each form, and can pull and log", async (example) => {
  const setup = example === "production" ? await productionSetup() : [];
  const plan = await agreedPlan(example);
  expect(plan.map(({ type }) => type).join()).toMatch(/google_compute_instance/);
  expect(lacksToPullAndLog([...setup, ...plan])).toEqual([]);
});

/** What the constructs' plan and the modules' must agree on. */
function comparable(example: string, plan: any[]): unknown {
  const created: any[] = inGoogleCloud(structuredClone(plan));
  // upstream-compat spells konlet's YAML as Google's module does.
  if (example === "from-upstream") return created[0].metadata["container-vm-revision"].slice(0, 12);
  // Until a reserved address exists, a module cannot tell that it is not null, and so that the VM has an external IP.
  if (created.some(({ type }) => type === "google_compute_address")) {
    for (const { network_interface: interfaces } of created) delete interfaces?.[0].access_config;
  }
  return created;
}
