import { App } from "cdktf";
import { ContainerDeclaration, ContainerVm, type ContainerVmProps, Redeploy, Runtime, Volume } from "../../src";
import { FULL_CONTAINER } from "../support/containers";
import { SUPPORTED_BY_KONLET, UNSUPPORTED_BY_KONLET } from "../support/konlet-fields";
import { newStack, warnings } from "../support/stack";

const image = "app:1";
const runtime = Runtime.KONLET;
const TO_THE_AGENT = 'is not something that konlet can do; remove it, or set runtime to "agent"';

function warningsOfVm(props: Partial<ContainerVmProps>) {
  const stack = newStack();
  new ContainerVm(stack, "web", { name: "web", container: { image }, ...props });
  return warnings(stack);
}

test.each([...UNSUPPORTED_BY_KONLET, "healthPort", "overlap"])("%s is an error that points to the agent", (path) => {
  const props = { runtime, container: FULL_CONTAINER, healthPort: 81, overlap: true };
  expect(() => new ContainerDeclaration(newStack(), "web", props)).toThrow(`prod/web: ${path} ${TO_THE_AGENT}`);
});

test("konlet's own fields, and others that ask for nothing, are accepted", () => {
  const container = { ...SUPPORTED_BY_KONLET, sidecars: [], secrets: {}, readOnlyRootFilesystem: false };
  expect(() => new ContainerDeclaration(newStack(), "web", { runtime, container })).not.toThrow();
});

test("a synth warns once, with Google's dates", () => {
  const app = new App();
  const stacks = ["one", "two"].map((id) => newStack({ app, id }));
  for (const stack of stacks) {
    for (const name of ["a", "b"]) new ContainerVm(stack, name, { name, runtime, container: { image } });
  }
  expect(stacks.flatMap(warnings)).toEqual([expect.stringMatching(/2025-07-21.*2026-07-31.*2027-07-31/)]);
  expect(warningsOfVm({})).toEqual([]);
});

test("turning the restart off warns that changes wait for a boot", () => {
  expect(warningsOfVm({ runtime, waitForDeploy: false })).toContainEqual(expect.stringContaining("next boot"));
});

test.each(Object.values(Runtime))("replacing a VM that runs %s warns of each writable host path", (runtime) => {
  const volumes = [
    Volume.hostPath("/var/db", { mountPath: "/db" }),
    Volume.hostPath("/etc/ssl", { mountPath: "/ssl", readOnly: true }),
  ];
  const aboutPaths = (redeploy: Redeploy) =>
    warningsOfVm({ runtime, redeploy, container: { image, volumes } }).filter((text) => text.includes("erases"));
  expect(aboutPaths(Redeploy.REPLACE)).toEqual([expect.stringContaining('volumes[0] writes to "/var/db"')]);
  expect(aboutPaths(Redeploy.IN_PLACE)).toEqual([]);
});
