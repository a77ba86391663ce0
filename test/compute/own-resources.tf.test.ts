// Users' own resources, under the real provider: adopting a group, and what a trigger makes of an instance.
import { ComputeAutoscaler } from "@cdktf/provider-google/lib/compute-autoscaler";
import { ComputeInstanceGroupManager } from "@cdktf/provider-google/lib/compute-instance-group-manager";
import { ComputeInstanceTemplate } from "@cdktf/provider-google/lib/compute-instance-template";
import { ContainerGroup, RedeployTrigger, type RedeployTriggerProps } from "../../src";
import { Sandbox } from "../sandbox";
import { newStack } from "../support/stack";
import { Workspace } from "../support/workspace";
import { GROUP } from "./group-refusals";

const zone = "us-central1-a";

let sandbox: Sandbox;
beforeAll(async () => {
  sandbox = await Sandbox.start({ machines: false, timeScale: 0.01, googleProvider: 6 });
});
afterAll(() => sandbox.stop());

test("a zonal group and its autoscaler move into the construct, and only the template is new", async () => {
  const workspace = new Workspace(sandbox).useStack((stack) => {
    const template = new ComputeInstanceTemplate(stack, "template", {
      ...{ namePrefix: "old-", machineType: "e2-small", lifecycle: { createBeforeDestroy: true } },
      ...{ disk: [{ sourceImage: "cos-cloud/cos-stable" }], networkInterface: [{ network: "default" }] },
    });
    const version = [{ name: "primary", instanceTemplate: template.id }];
    const { id } = new ComputeInstanceGroupManager(stack, "own", {
      name: "api-mig",
      baseInstanceName: "api",
      zone,
      version,
    });
    const autoscalingPolicy = { minReplicas: 2, maxReplicas: 3 };
    new ComputeAutoscaler(stack, "scaler", { name: "api-scaler", zone, target: id, autoscalingPolicy });
  });
  await workspace.apply();
  const ids = () => ["instanceGroupManager", "autoscaler"].map((kind) => sandbox.google.resources(kind)[0].id);
  const before = ids();

  await workspace
    .useStack((stack) => {
      const group = new ContainerGroup(stack, "api", {
        ...{ name: "api-mig", baseInstanceName: "api", zone, container: GROUP.container, waitForDeploy: false },
        autoscaling: { name: "api-scaler", minSize: 2, maxSize: 3 },
      });
      group.zonalManager!.moveFromId("google_compute_instance_group_manager.own");
      group.autoscaler!.moveFromId("google_compute_autoscaler.scaler");
    })
    .apply();
  expect(ids()).toEqual(before);
  expect(sandbox.google.resources("instanceTemplate")).toMatchObject([{ name: expect.stringMatching(/^api-mig-/) }]);
});

test("a trigger reads from an instance's metadata how long its container may take, with either runtime", async () => {
  const workspace = new Workspace(sandbox);
  const containers = {
    agent: 'before_deploy = [{ name = "migrate", command = ["true"] }], env = { A = sensitive("a") }',
    konlet: "settle_seconds = 20",
  };
  const calls = Object.entries(containers).map(
    ([runtime, fields]) => `
    module "${runtime}" {
      source    = "${workspace.source("container-declaration")}"
      runtime   = "${runtime}"
      container = { image = "nginx:1", health_check = { tcp = { port = 80 }, startup_seconds = 900 }, ${fields} }
    }
    module "${runtime}_wait" {
      source               = "${workspace.source("redeploy-trigger")}"
      instance             = { name = "a", zone = "b", project = "c", instance_id = "1", metadata = module.${runtime}.metadata }
      revision             = module.${runtime}.revision
      wait_timeout_seconds = 600
    }`,
  );
  const { output } = await workspace.useHcl(calls.join("\n")).tryPlan("-json");
  expect(output.match(/(?<="detail":"VM \\"a\\": wait_timeout_seconds )600 ends before the \d+ s/g)?.sort()).toEqual([
    "600 ends before the 1205 s",
    "600 ends before the 920 s",
  ]);
});

test.each<[string, (manager: any) => Partial<RedeployTriggerProps>]>([
  ["exactly one of instance and group", () => ({})],
  ["instance is a group's manager; pass it as group", (manager) => ({ instance: manager })],
  ["group is not a group's manager", (manager) => ({ group: manager.instanceGroup })],
])("a trigger refuses: %s", (message, subject) => {
  const stack = newStack();
  const manager = new ComputeInstanceGroupManager(stack, "own", { name: "a", baseInstanceName: "a", version: [] });
  expect(() => new RedeployTrigger(stack, "wait", { revision: "0".repeat(64), ...subject(manager) })).toThrow(message);
});
