import childProcess from "node:child_process";
import { ContainerDeclaration, ContainerGroup, ContainerVm, Redeploy, RedeployTrigger } from "../../src";
import { newStack, synthesize } from "../support/stack";

// Users synthesize where there is no Terraform, as in their own unit tests.
test.each(["json", "hcl"] as const)("a synth as %s runs no program", (format) => {
  const starters = (["execSync", "execFileSync", "spawnSync"] as const).map((name) => jest.spyOn(childProcess, name));
  const stack = newStack();
  const [zone, container] = ["us-central1-a", { image: "app:1" }];
  const canary = { container: { image: "app:2" }, size: 1 };
  const { instance } = new ContainerVm(stack, "web", { name: "web", zone, container, redeploy: Redeploy.REPLACE });
  new ContainerGroup(stack, "api", { name: "api", zone, size: 3, container, canary });
  const { revision } = new ContainerDeclaration(stack, "spec", { container, checkRunner: true });
  new RedeployTrigger(stack, "own", { instance, revision });

  expect(synthesize(stack, format)).toContain("terraform_data");
  expect(starters.flatMap(({ mock }) => mock.calls)).toEqual([]);
});
