// A token in any prop of a construct works, or is refused at synth by name. The tables say which props there are.
import { Fn, TerraformOutput, type TerraformStack, TerraformVariable, Token } from "cdktf";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ContainerDeclaration, ContainerGroup, ContainerVm, HealthCheck, RedeployTrigger, Volume } from "../../src";
import { CONTAINER_DECLARATION_FIELDS } from "../../src/constructs/declaration/container-declaration";
import { CONTAINER_GROUP_FIELDS } from "../../src/constructs/group/group-options";
import { CONTAINER_VM_FIELDS } from "../../src/constructs/vm/vm-options";
import { InvalidProps } from "../../src/terraform/checks/checks";
import { allFields, type Field, isScalar, shapeIn } from "../../src/terraform/schema/schema";
import { REDEPLOY_TRIGGER_FIELDS } from "../../src/wait/redeploy-trigger";
import { Sandbox } from "../sandbox";
import { FULL_CONTAINER } from "../support/containers";
import { errorLines } from "../support/module-errors";
import { STACK } from "../support/services";
import { newStack } from "../support/stack";
import { exampleAt, nameOf, type Route, routesIn, withValueAt } from "../support/table-walk";
import { Workspace } from "../support/workspace";

type Table = Readonly<Record<string, Field>>;

interface Subject {
  readonly fields: Table;
  create(stack: TerraformStack, id: string, props: any): unknown;
  /** Props that take, between them, the example of every field that they lack. */
  readonly starts: object[];
}

const container = { image: "app:1" };
const [zone, region] = ["us-central1-a", "us-central1"];
const MACHINES = [
  { vtpm: true, machineType: "n1-standard-4", gpu: { type: "nvidia-tesla-t4" }, disks: { data: { sizeGb: 10 } } },
  { machineType: "n2d-standard-2", confidential: "SEV", disks: { maps: { source: "maps", readOnly: true } } },
  { specificReservation: "web", externalIpv6: true, stackType: "IPV4_IPV6", maxRunDurationSeconds: 3600 },
];
const volumes = [Volume.disposable({ mountPath: "/tmp" })];

const SUBJECTS: Record<string, Subject> = {
  vm: {
    fields: CONTAINER_VM_FIELDS,
    create: (stack, id, props) => new ContainerVm(stack, id, props),
    starts: [
      ...MACHINES,
      { container: FULL_CONTAINER, disks: { data: { sizeGb: 10 } }, serviceAccount: "a@p.iam.gserviceaccount.com" },
      { container: { ...container, volumes, proxy: { port: 80 } }, overlap: true },
      { services: STACK, disks: { volumes: { sizeGb: 10 } }, serviceAccount: "a@p.iam.gserviceaccount.com" },
      { container: { ...container, schedule: "0 3 * * *", timeZone: "Asia/Tokyo", timeoutSeconds: 60 } },
      { runtime: "konlet", redeploy: "replace" },
    ].map((props) => ({ name: "web", zone, container, ...props })),
  },
  group: {
    fields: CONTAINER_GROUP_FIELDS,
    create: (stack, id, props) => new ContainerGroup(stack, id, props),
    starts: [
      { ...MACHINES[0], zone, size: 10, updatePolicy: { maxUnavailablePercent: 20 } },
      { ...MACHINES[1], region, size: 10, canary: { size: 1, container: { ...container, image: "app:2" } } },
      { ...MACHINES[2], region, autoscaling: { minSize: 2, maxSize: 10 }, existingHealthCheck: { id: "own" } },
      { region, size: 10, autohealing: false, spot: true, updatePolicy: { maxSurgePercent: 20 } },
      { zone, runtime: "konlet", container: { ...container, healthCheck: HealthCheck.http(80, { https: true }) } },
    ].map((props) => ({ name: "api", container, ...props })),
  },
  declaration: {
    fields: CONTAINER_DECLARATION_FIELDS,
    create: (stack, id, props) => {
      const { metadata } = new ContainerDeclaration(stack, id, props);
      new TerraformOutput(stack, `${id}-metadata`, { value: metadata, sensitive: true });
    },
    starts: [{ container: { ...container, proxy: { port: 80 } }, overlap: true }, { container }],
  },
  trigger: {
    fields: REDEPLOY_TRIGGER_FIELDS,
    create: (stack, id, props) => {
      const { instance } = new ContainerVm(stack, `${id}-vm`, { name: "own", zone, container, waitForDeploy: false });
      new RedeployTrigger(stack, id, { ...props, instance });
    },
    starts: [{ revision: "0".repeat(64) }],
  },
};

const endOf = (route: Route) => route[route.length - 1];
const takesToken = (field: Field): boolean => !field.structural && !shapeIn(field);

/** A copy in which `change` has replaced the value of each field that takes a token. */
function mapFields(fields: Table, props: object, change: (value: any, field: Field, prop: string) => unknown): object {
  const entries = Object.entries(props).map(([prop, value]) => {
    const field = fields[prop];
    const shape = shapeIn(field);
    if (value === undefined || !shape) {
      return [prop, value !== undefined && takesToken(field) ? change(value, field, prop) : value];
    }
    const inner = (object: object) => mapFields(allFields(shape), object, change);
    return [prop, field.kind === "object" ? inner(value) : mapItems(value, inner)];
  });
  return Object.fromEntries(entries);
}

function mapItems(items: object, change: (item: any) => unknown): object {
  if (Array.isArray(items)) return items.map((item) => change(item));
  return Object.fromEntries(Object.entries(items).map(([key, item]) => [key, change(item)]));
}

/** Whether these props set the field at a route's end, there or elsewhere. */
function sets({ fields }: Subject, props: object, route: Route): boolean {
  let isSet = false;
  mapFields(
    fields,
    props,
    (_value, field, prop) => (isSet ||= field === endOf(route).field && prop === endOf(route).prop),
  );
  return isSet;
}

const scratch = newStack();

function isAccepted(subject: Subject, props: object): boolean {
  try {
    subject.create(scratch, `try-${scratch.node.children.length}`, props);
    return true;
  } catch (error) {
    if (error instanceof InvalidProps) return false;
    throw error;
  }
}

/** The starts, with each field that they lack in the first of them that can have it. */
function filledIn(subject: Subject): object[] {
  const all = [...subject.starts];
  const routes = routesIn(subject.fields).filter((route) => takesToken(endOf(route).field));
  for (const route of routes.filter((each) => !each.some(({ prop }) => ["container", "services"].includes(prop)))) {
    if (all.some((props) => sets(subject, props, route))) continue;
    const tried = all.map((props) => withValueAt(props, route, exampleAt(endOf(route))));
    const index = tried.findIndex((props) => isAccepted(subject, props));
    if (index >= 0) all[index] = tried[index];
  }
  return all;
}

const CASES = Object.entries(SUBJECTS).flatMap(([name, subject]) =>
  filledIn(subject).map((props, index) => ({ id: `${name}-${index}`, subject, props })),
);

describe.each(Object.entries(SUBJECTS))("of a %s", (_name, subject) => {
  const routes = routesIn(subject.fields);

  test("each prop that must be known at synth refuses a token by name", () => {
    const stack = newStack();
    const token = new TerraformVariable(stack, "any", {}).value;
    for (const route of routes.filter((each) => !takesToken(endOf(each).field))) {
      const props = withValueAt(subject.starts[0], route, token);
      expect(() => subject.create(stack, nameOf(route), props)).toThrow(`${endOf(route).prop} must be known at synth`);
    }
  });

  test("each of the others is in the plans below", () => {
    const isPlanned = (route: Route) => CASES.some((each) => sets(each.subject, each.props, route));
    expect(routes.filter((route) => takesToken(endOf(route).field) && !isPlanned(route)).map(nameOf)).toEqual([]);
  });
});

describe("in a plan", () => {
  let sandbox: Sandbox;
  let workspace: Workspace;
  let ofLiterals: object;

  type Give = (value: any, field: Field, tokenFor: (value: unknown) => any) => unknown;

  function use(give: Give, format: "json" | "hcl"): Workspace {
    const values: unknown[] = [];
    workspace.useStack((stack) => {
      const variable = new TerraformVariable(stack, "values", {});
      const tokenFor = (value: unknown) => Fn.lookupNested(variable.value, [values.push(value) - 1]);
      for (const { id, subject, props } of CASES) {
        subject.create(
          stack,
          id,
          mapFields(subject.fields, props, (value, field) => give(value, field, tokenFor)),
        );
      }
    }, format);
    writeFileSync(join(workspace.directory, "terraform.tfvars.json"), JSON.stringify({ values }));
    return workspace;
  }

  /** What Google gets, and the waits. */
  async function planned(of: Workspace): Promise<object> {
    const { json } = await of.plan();
    const own = json.resource_changes.filter(({ type }: any) => type !== "terraform_data");
    const resources = own.map(({ address, change }: any) => [address.replace(/\[0\]$/, ""), change.after]);
    return { ...Object.fromEntries(resources), ...json.planned_values.outputs };
  }

  const typed = (kind: string, token: any): unknown =>
    kind === "string" ? Token.asString(token) : kind === "number" ? Token.asNumber(token) : token;

  beforeAll(async () => {
    sandbox = await Sandbox.start({ machines: false, googleProvider: 6 });
    workspace = new Workspace(sandbox);
    ofLiterals = await planned(use((value) => value, "hcl"));
  });
  afterAll(() => sandbox.stop());

  test("a token for each single value gives what the value does", async () => {
    const give: Give = (value, field, tokenFor) =>
      isScalar(field) ? typed(field.kind, tokenFor(value)) : mapItems(value, (item) => typed("string", tokenFor(item)));
    expect(await planned(use(give, "hcl"))).toEqual(ofLiterals);
  });

  test("so does a token for each whole list and map", async () => {
    const give: Give = (value, field, tokenFor) =>
      isScalar(field)
        ? value
        : field.kind === "list"
          ? Token.asList(tokenFor(value))
          : Token.asStringMap(tokenFor(value));
    expect(await planned(use(give, "json"))).toEqual(ofLiterals);
  });

  test("a token that is no number or boolean gets our message, and none of Terraform's own", async () => {
    let count = 0;
    const give: Give = (value, { kind }, tokenFor) =>
      kind === "number" || kind === "bool" ? (count++, typed(kind, tokenFor("maybe"))) : value;
    const lines = errorLines((await use(give, "hcl").tryPlan("-json")).stdout);
    expect(lines.filter((line) => !/^prod\/[\w-]+: /.test(line))).toEqual([]);
    expect(lines.filter((line) => line.includes('"maybe" is not valid'))).toHaveLength(count);
  });

  test.each(["json", "hcl"] as const)("an output can wait for a deploy, in %s", async (format) => {
    workspace.useStack((stack) => {
      const vm = new ContainerVm(stack, "web", { name: "web", zone, container });
      const group = new ContainerGroup(stack, "api", { name: "api", zone, container });
      const trigger = new RedeployTrigger(stack, "own", { instance: vm.instance, revision: vm.revision });
      const dependsOn = [vm.deployed!, vm.instance, group.deployed!, trigger.resource!];
      new TerraformOutput(stack, "revision", { value: vm.revision, dependsOn });
    }, format);
    const { json } = await workspace.plan();
    expect(json.configuration.root_module.outputs.revision.depends_on).toEqual([
      expect.stringMatching(/^null_resource\.web_redeploy/),
      "google_compute_instance.web",
      expect.stringMatching(/^null_resource\.api_redeploy/),
      expect.stringMatching(/^null_resource\.own_redeploy/),
    ]);
  });
});
