// Both faces give the verdicts of test/contracts/schedules.json, to which test_schedules.py holds the agent.
import { TerraformResource } from "cdktf";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ContainerVm } from "../../src";
import { containerProblems } from "../../src/spec/validate";
import { Sandbox } from "../sandbox";
import { tools } from "../sandbox/tools";
import { matrix } from "../support/matrix";
import { errorsByCase } from "../support/module-errors";
import { Workspace } from "../support/workspace";

const table = JSON.parse(readFileSync(join(__dirname, "..", "contracts", "schedules.json"), "utf8"));
const refused = (schedules: string[], words: string) => schedules.map((each) => [each, words] as const);
const CASES = [
  ...refused(table.malformed, "is not valid; use five cron fields"),
  ...refused(table.backwards, "has a range that runs backwards"),
  ...refused(table.never, "would never run"),
  ...Object.keys(table.runs).map((schedule) => [schedule, undefined] as const),
];
const EXPECTED = CASES.map(([schedule, words]) => [schedule, words ? [expect.stringContaining(words)] : []]);

test("a construct refuses what is malformed or would never run, and nothing else", () => {
  expect(CASES.map(([schedule]) => [schedule, containerProblems({ image: "job:1", schedule })])).toEqual(EXPECTED);
});

test("so does a module, at plan", async () => {
  const workspace = new Workspace();
  const plan = (open: number[]) =>
    workspace
      .useHcl(
        `module "case" {
          source   = "${workspace.source("container-declaration")}"
          for_each = ${JSON.stringify(Object.fromEntries(open.map((index) => [index, CASES[index][0]])))}
          name     = each.key
          services = { job = { image = "job:1", schedule = each.value, time_zone = "Etc/GMT+5" } }
        }`,
      )
      .tryPlan("-json");
  try {
    const errors = await errorsByCase(
      [...CASES.keys()].map((index) => `"${index}"`),
      plan,
    );
    expect(CASES.map(([schedule], index) => [schedule, errors[index]])).toEqual(EXPECTED);
  } finally {
    workspace.remove();
  }
});

test.each(
  matrix([
    ["Terraform", tools.terraform],
    ["the oldest Terraform", tools.oldestTerraform],
    ["OpenTofu", tools.tofu],
  ]),
)("in %s, both faces take a schedule that only the apply gives, and warn of a failing one", async (_name, program) => {
  const sandbox = await Sandbox.start({ googleProvider: 6, machines: false });
  try {
    const workspace = new Workspace(sandbox, program).useStack((stack) => {
      const minute = new TerraformResource(stack, "minute", { terraformResourceType: "terraform_data" });
      minute.addOverride("input", "7 3 * * *");
      const container = { image: "job:1", schedule: minute.getStringAttribute("output") };
      new ContainerVm(stack, "a", {
        name: "a",
        zone: "us-central1-a",
        externalIp: true,
        waitForDeploy: false,
        container,
      });
    });
    workspace.addFile(
      "module.tf",
      `module "b" {
        source          = "${workspace.source("container-vm")}"
        name            = "b"
        zone            = "us-central1-a"
        external_ip     = true
        wait_for_deploy = false
        services        = { job = { image = "job:1", schedule = sensitive(terraform_data.minute.output) } }
      }`,
    );
    expect((await workspace.apply()).output).not.toContain("Warning");
    for (const name of ["a", "b"]) {
      expect(sandbox.google.metadata(name)["container-vm-declaration"]).toContain('"schedule":"7 3 * * *"');
    }

    const services = ["app", "job"].map((name) => JSON.stringify({ name, state: "failing" })).join("\n");
    for (const name of ["a", "b"]) {
      sandbox.google.setGuestAttribute(name, "container-vm/status", JSON.stringify({ services }));
    }
    const { output } = await workspace.apply();
    expect(output).toContain("No changes.");
    expect(output.match(/(?<=is failing: )\w+/g)?.sort()).toEqual(["app", "job"]);
  } finally {
    await sandbox.stop();
  }
});

test("every time zone that Node knows is taken", () => {
  const isRefused = (timeZone: string) =>
    containerProblems({ image: "job:1", schedule: "0 0 * * *", timeZone }).length > 0;
  expect(Intl.supportedValuesOf("timeZone").filter(isRefused)).toEqual([]);
});
