import { ContainerGroup } from "../../src";
import { newStack, warnings } from "../support/stack";

test("a group is warned of each image that resolveImageDigests cannot pin", () => {
  const stack = newStack();
  const sidecars = [{ name: "proxy", image: "gcr.io/example/proxy:1" }];
  const container = { image: "us-docker.pkg.dev/example/images/app:latest", sidecars };
  new ContainerGroup(stack, "api", { name: "api", region: "us-central1", resolveImageDigests: true, container });
  expect(warnings(stack).filter((warning) => warning.includes(".image "))).toEqual([
    expect.stringContaining('"gcr.io/example/proxy:1" has no digest, so members may differ'),
  ]);
});
