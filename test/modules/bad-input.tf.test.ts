import { Fn } from "cdktf";
import { ContainerDeclaration } from "../../src";
import { CONTAINER_DECLARATION_FIELDS } from "../../src/constructs/declaration/container-declaration";
import { snakeCase } from "../../src/terraform/staged/expression";
import { tools } from "../sandbox/tools";
import { BAD_CONTAINERS } from "../support/bad-containers";
import { BAD_OVERLAPS } from "../support/bad-overlaps";
import { BAD_SERVICES } from "../support/bad-services";
import { LIKELY_MISTAKES } from "../support/bad-spellings";
import { matrix } from "../support/matrix";
import { errorLines, errorsByCase, saysAlike } from "../support/module-errors";
import { Workspace } from "../support/workspace";

const BAD_PROPS = [
  ...BAD_CONTAINERS.map(([bad, message]) => [{ container: { image: "app:1", ...bad } }, message] as const),
  ...BAD_OVERLAPS,
  ...BAD_SERVICES,
];
const INPUTS = [
  "container",
  "services",
  "runtime",
  "rollback",
  "overlap",
  "drain_seconds",
  "overlap_shares_disks",
  "health_port",
];
const LATER = "terraform_data.later.output";

describe.each(
  matrix([
    ["Terraform", tools.terraform],
    ["the oldest Terraform", tools.oldestTerraform],
    ["OpenTofu", tools.tofu],
  ]),
)("in %s", (_name, program) => {
  const showsValues = program !== tools.oldestTerraform;
  let workspace: Workspace;
  beforeAll(() => void (workspace = new Workspace(undefined, program)));
  afterAll(() => workspace.remove());

  function errorsForInputs(inputs: string[]): Promise<string[][]> {
    const subjects = inputs.map((_input, index) => `"web-${index}"`);
    return errorsByCase(subjects, async (open) => {
      workspace.useHcl(`
        resource "terraform_data" "later" { input = "app:1" }
        locals { inputs = [${inputs.join(",\n")}] }
        module "web" {
          source    = "${workspace.source("container-declaration")}"
          for_each  = toset(${JSON.stringify(open.map(String))})
          name      = "web-\${each.key}"
          ${INPUTS.map((name) => `${name} = merge({ ${name} = null }, local.inputs[each.key]).${name}`).join("\n")}
        }`);
      const plan = await workspace.tryPlan("-json");
      expect(plan.stdout).not.toContain("hunter2");
      return plan;
    });
  }

  const errorsFor = (containers: string[]) => errorsForInputs(containers.map((each) => `{ container = ${each} }`));

  test("bad input fails at plan with the constructs' messages, and with no other error", async () => {
    const inputs = BAD_PROPS.map(([props]) =>
      workspace.moduleCall("m", "", CONTAINER_DECLARATION_FIELDS, props).replace(/^module "m"(.*)\n$/s, "$1"),
    );
    const errors = await errorsForInputs(inputs);
    const expected = BAD_PROPS.map(([, message]) => message.replace(/\b[a-z]+([A-Z][a-z0-9]+)+\b/g, snakeCase));
    const isSaid = (message: string, index: number): boolean => errors[index].some((line) => saysAlike(line, message));
    expect(expected.flatMap((message, index) => (isSaid(message, index) ? [] : [[message, errors[index]]]))).toEqual(
      [],
    );
    expect(errors.filter((lines) => new Set(lines).size < lines.length)).toEqual([]);
  });

  test("the likeliest mistakes get advice of their own", async () => {
    const errors = await errorsFor(LIKELY_MISTAKES.map(({ hcl }) => `{ image = "app:1", ${hcl} }`));
    expect(errors).toEqual(LIKELY_MISTAKES.map(({ inModule }) => [inModule]));
  });

  test("mistakes are found at plan beside unknown values, and a sensitive value is never shown", async () => {
    const cases: [container: string, error: string][] = [
      [`{ image = ${LATER}, privilegd = true }`, 'container has an unknown field "privilegd"'],
      [`sensitive({ image = "app:1", stdn = true })`, 'container has an unknown field "stdn"'],
      [
        `{ image = ${LATER}, env = { A = ${LATER}, "B C" = sensitive("hunter2") } }`,
        `container.env name ${showsValues ? '"B C"' : "(hidden)"} is not valid`,
      ],
      [
        `{ image = "a:1", env = jsondecode(${LATER}), volumes = split(",", ${LATER}), health_check = { tcp = { prot = 1, port = 1 } } }`,
        'container.health_check.tcp has an unknown field "prot"',
      ],
      [`{ image = sensitive("hunter2 !") }`, "container.image is not valid"],
      [`sensitive({ image = "a:1", user = "hunter2 !" })`, "container.user is not valid"],
      [`{ image = "a:1", env = sensitive({ "A=hunter2" = "" }) }`, "container.env name (hidden) is not valid"],
      [`{ image = "a:1", extra_groups = toset([sensitive("<hunter2>")]) }`, "container.extra_groups[0] is not"],
      [
        `{ image = "a:1", volumes = sensitive([for path in ["/x", "/y"] : { host_path = path, mount_path = "/hunter2" }]) }`,
        "container.volumes repeats a mount_path in (hidden)",
      ],
      [`{ image = "a:1", env_file = sensitive("hunter2") }`, 'container.env_file "(hidden)" cannot be read'],
      [`{ image = "A", env = { A = sensitive("hunter2") } }`, "container.image is not valid"],
      [`{ image = ${LATER}, sidecars = [{ name = "s", image = "A" }] }`, "container.sidecars[0].image is not valid"],
      [`{ image = "a:1", env = { A = ${LATER}, B = "\\u0000" } }`, 'container.env["B"] is not valid'],
      [`{ image = "a:1", args = [${LATER}, null] }`, "container.args[1] is not valid"],
      [
        `{ image = ${LATER}, cpu_limit = "half", settle_seconds = length(${LATER}) }`,
        "container.cpu_limit is not valid",
      ],
      [
        `{ image = ${LATER}, command = sensitive("hunter2") }`,
        'container: attribute "command": list of string required',
      ],
      [
        `{ image = ${LATER}, wait_for_exit = true, env = { A = sensitive("hunter2") } }`,
        "container.wait_for_exit waits",
      ],
      [
        `{ image = "a:1", ports = [for port in [length(${LATER}), 0] : { host_port = port, container_port = 1 }] }`,
        "container.ports[1].host_port is not valid",
      ],
    ];
    const errors = await errorsFor(cases.map(([container]) => container));
    expect(errors).toEqual(cases.map(([, error]) => [expect.stringContaining(error)]));
  });

  test("a service's unknown field is refused by name, as is a list of services", async () => {
    const cases = [
      ['{ web = { image = "a:1", name = "web" } }', 'services["web"] has an unknown field "name"'],
      ['{ web = { image = "a:1", dependsOn = [] } }', 'services["web"] has an unknown field "dependsOn"'],
      [
        `{ web = { image = ${LATER}, depends_on = ["db"] } }`,
        `services["web"].depends_on has ${showsValues ? '"db"' : "(hidden)"}, which is no service`,
      ],
      ['{ web = sensitive({ image = "a:1", depends_on = ["hunter2"] }) }', "which is no service"],
      ['{ web = "a:1" }', 'element "web": object required'],
      ['[{ image = "a:1" }]', "services"],
    ];
    const errors = await errorsForInputs(cases.map(([services]) => `{ services = ${services} }`));
    expect(errors).toEqual(cases.map(([, error]) => [expect.stringContaining(error)]));
  });

  test("a declaration too large for metadata is refused with its size and the limit", async () => {
    const errors = await errorsFor([
      `{ image = "app:1", files = { "/big" = { content = replace(format("%0140000d", 0), "0", "é") } } }`,
    ]);
    expect(errors.join()).toMatch(
      /^metadata "container-vm-declaration" would be 2802\d\d bytes, and Google's limit is 262144/,
    );
  });

  test("a construct hides a sensitive token too", async () => {
    const container = { image: "app:1", user: Fn.sensitive("hunter2 !"), workingDirectory: Fn.lower("HERE") };
    workspace.useStack((stack) => new ContainerDeclaration(stack, "web", { container }));
    const { stdout } = await workspace.tryPlan("-json");
    const said = errorLines(stdout).map((line) => /prod\/web: (.*?) is not valid/.exec(line)?.[1]);
    expect(said.sort()).toEqual([
      "container.user (hidden)",
      `container.workingDirectory ${showsValues ? '"here"' : "(hidden)"}`,
    ]);
  });

  test("a mistake that is known only at apply stops what reads the metadata", async () => {
    workspace.useHcl(`
      resource "terraform_data" "later" { input = "Not an image" }
      module "web" {
        source    = "${workspace.source("container-declaration")}"
        name      = "web"
        container = { image = ${LATER} }
      }
      resource "terraform_data" "vm" { triggers_replace = keys(module.web.metadata) }`);
    const { status, stdout } = await workspace.tryApply("-json");
    expect(errorLines(stdout)).toEqual([expect.stringMatching(/^"web": container.image is not valid; use \[registry/)]);
    expect([status, stdout.includes("terraform_data.later: Creation complete")]).toEqual([1, true]);
    expect(stdout).not.toContain("terraform_data.vm: Creating");
  });
});
