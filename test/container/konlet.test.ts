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

test.each(Object.values(Runtime))("replacing a VM that runs %s refuses a host path that holds data", (runtime) => {
  const replacing = (options: object) => {
    const volumes = [Volume.hostPath("/var/db", { mountPath: "/db", ...options })];
    return () => warningsOfVm({ runtime, redeploy: Redeploy.REPLACE, container: { image, volumes } });
  };
  expect(replacing({})).toThrow(
    'container.volumes[0] writes to "/var/db" on the boot disk, and redeploy "replace" makes a new VM at each deploy, which erases it; move the data to a disk or a named volume, or set readOnly, or disposable if it may be lost',
  );
  expect(replacing({ readOnly: true })).not.toThrow();
  expect(replacing({ disposable: true })).not.toThrow();
});

test("konlet cannot empty a folder in memory at each start", () => {
  const container = { image, volumes: [Volume.memory("run", { mountPath: "/run", disposable: true })] };
  expect(() => warningsOfVm({ runtime, container })).toThrow("volumes[0].disposable empties it at each start, which");
});

test("konlet has no volume that is only disposable", () => {
  const container = { image, volumes: [Volume.disposable({ mountPath: "/cache" })] };
  expect(() => warningsOfVm({ runtime, container })).toThrow("volumes[0] has no source, which is not something that");
});
