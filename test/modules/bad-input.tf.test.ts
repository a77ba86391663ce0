import { CONTAINER_DECLARATION_FIELDS } from "../../src/compute/container-declaration";
import { snakeCase } from "../../src/terraform/expression";
import { tools } from "../sandbox/tools";
import { BAD_CONTAINERS } from "../support/bad-containers";
import { BAD_OVERLAPS } from "../support/bad-overlaps";
import { Workspace } from "../support/workspace";

const BAD_PROPS = [
  ...BAD_CONTAINERS.map(([bad, message]) => [{ container: { image: "app:1", ...bad } }, message] as const),
  ...BAD_OVERLAPS,
];
const OPTIONS = ["rollback", "overlap", "drain_seconds", "overlap_shares_disks"];

describe.each([
  ["Terraform", tools.terraform],
  ["the oldest Terraform", tools.oldestTerraform],
  ["OpenTofu", tools.tofu],
])("in %s", (_name, program) => {
  let workspace: Workspace;
  beforeAll(() => void (workspace = new Workspace(undefined, program)));
  afterAll(() => workspace.remove());

  /** The errors of one plan that has each object of inputs in an instance of the module. */
  async function errorsForInputs(inputs: string[]): Promise<string[]> {
    workspace.useHcl(`
      resource "terraform_data" "later" { input = "app:1" }
      locals { inputs = [${inputs.join(",\n")}] }
      module "web" {
        source    = "${workspace.source("container-declaration")}"
        count     = ${inputs.length}
        container = local.inputs[count.index].container
        ${OPTIONS.map((name) => `${name} = lookup(local.inputs[count.index], "${name}", null)`).join("\n")}
      }`);
    const { status, stdout } = await workspace.tryPlan("-json");
    const diagnostics = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).diagnostic);
    expect(status).toBe(1);
    return diagnostics.filter((each) => each?.severity === "error").map(({ detail }) => detail.replaceAll("'", '"'));
  }

  const errorsFor = (containers: string[]) => errorsForInputs(containers.map((each) => `{ container = ${each} }`));

  test("bad input fails at plan with the constructs' messages, and with no other error", async () => {
    const inputs = BAD_PROPS.map(([props]) =>
      workspace.moduleCall("m", "", CONTAINER_DECLARATION_FIELDS, props).replace(/^module "m"(.*)\n$/s, "$1"),
    );
    const errors = await errorsForInputs(inputs);
    const expected = BAD_PROPS.map(([, message]) =>
      message.replace(/\b[a-z]+([A-Z][a-z0-9]+)+\b/g, snakeCase).replaceAll("'", '"'),
    );
    expect(expected.filter((message) => !errors.some((error) => error.includes(message)))).toEqual([]);
    expect(errors.filter((error) => !/cannot convert "(container|overlap|drain)/.test(error))).toEqual([]);
    expect(errors.join()).not.toContain("hunter2");
  });

  test("mistakes are found at plan beside unknown and sensitive values", async () => {
    const later = "terraform_data.later.output";
    // A variable's own validation stops the plan before the other checks.
    const misspelt = await errorsFor([
      `{ image = ${later}, privilegd = true }`,
      `sensitive({ image = "app:1", stdn = true })`,
    ]);
    const nested = await errorsFor([
      `{ image = ${later}, env = { A = ${later}, "B C" = sensitive("hunter2") } }`,
      `{ image = ${later}, sidecars = [{ name = "s", image = ${later}, health_check = { tcp = { prot = 1 } } }] }`,
    ]);
    const all = [...misspelt, ...nested].join("\n");
    expect(all).toContain('container has an unknown field "privilegd"; use image, command, args');
    expect(all).toContain('container has an unknown field "stdn"');
    expect(all).toContain('container.env name "B C" is not valid');
    expect(all).toContain('container.sidecars[0].health_check.tcp has an unknown field "prot"; use port');
    expect(all).not.toContain("hunter2");
  });

  test("a declaration too large for metadata is refused with its size and the limit", async () => {
    const errors = await errorsFor([
      `{ image = "app:1", files = { "/big" = { content = replace(format("%0140000d", 0), "0", "é") } } }`,
    ]);
    expect(errors.join()).toMatch(
      /metadata "container-vm-declaration" would be 2802\d\d bytes, and Google"s limit is 262144/,
    );
  });
});
