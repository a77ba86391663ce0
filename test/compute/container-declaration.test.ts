import { TerraformVariable } from "cdktf";
import { ContainerDeclaration, ContainerVm } from "../../src";
import { BAD_CONTAINERS } from "../support/bad-containers";
import { newStack, synthesize, warnings } from "../support/stack";

function problems(props: any, stack = newStack()): string[] {
  try {
    new ContainerDeclaration(stack, "web", props);
    return [];
  } catch (error: any) {
    return error.message.split("\n");
  }
}

test.each(BAD_CONTAINERS)("refuses %j", (container, message) => {
  const found = problems({ container: { image: "app:1", ...container } }).join("\n");
  expect(found).toContain(`prod/web: ${message}`);
  expect(found).not.toContain("hunter2");
});

test("reports all mistakes together, unknown fields among them", () => {
  const container = { image: "app:1", privilegd: true, restart_policy: "Never", user: "a b", env: new Map(), tty: NaN };
  expect(problems({ container, rolback: false }).map((line) => line.replace(/; use.*/, ""))).toEqual([
    'prod/web: container has an unknown field "privilegd"',
    'prod/web: container has an unknown field "restart_policy"',
    "prod/web: container.env is a Map",
    "prod/web: container.tty is NaN",
    'prod/web: unknown prop "rolback"',
    'prod/web: container.user "a b" is not valid',
  ]);
});

test("refuses a token where structure is decided", () => {
  const stack = newStack();
  const { stringValue, value } = new TerraformVariable(stack, "later", {});
  const container = { image: "app:1", volumes: value, env: { [stringValue]: "x" } };
  expect(problems({ container, runtime: stringValue }, stack)).toEqual(
    expect.arrayContaining([
      "prod/web: container.volumes must be known at synth; give it as it is, not as a token",
      "prod/web: container.env has a token in a name; make the whole map a token instead",
      "prod/web: runtime must be known at synth; give it as it is, not as a token",
    ]),
  );
});

test.each([
  [
    { "container-vm-declaration": "{}" },
    'metadata name "container-vm-declaration" is written from container; remove it',
  ],
  [{ "enable-guest-attributes": "FALSE" }, "but the agent reports through them"],
  [{ "user-data-encoding": "base64" }, "give it as plain text"],
])("refuses metadata that would work against it: %j", (metadata, message) => {
  expect(problems({ container: { image: "app:1" }, metadata })).toEqual([expect.stringContaining(message)]);
});

test("warns of passwords in env, by name, and of tags that move", () => {
  const stack = newStack();
  const env = { DB_PASSWORD: "hunter2", API_KEY: "hunter2", PWD: "/", TOKEN_URL: "x", KEYBOARD: "us" };
  const sidecars = [
    { name: "a", image: "registry:5000/a" },
    { name: "b", image: `b:latest@sha256:${"0".repeat(64)}` },
  ];
  new ContainerDeclaration(stack, "web", { container: { image: "app:latest", env, sidecars } });
  expect(warnings(stack).map((warning) => warning.replace(/, and .*/, ""))).toEqual([
    'container.env name "API_KEY" looks like a password',
    'container.env name "DB_PASSWORD" looks like a password',
    'container.image "app:latest" follows "latest"',
    'container.sidecars[0].image "registry:5000/a" follows "latest"',
  ]);
});

test("needs no provider, and creates no resource", () => {
  const stack = newStack({ providers: false });
  new ContainerDeclaration(stack, "web", { container: { image: "app:1" } });
  expect(Object.keys(JSON.parse(synthesize(stack))).sort()).toEqual(["//", "locals", "terraform"]);
});

test("a stack holds the agent's code once, however many VMs it has", () => {
  const sizeWith = (count: number) => {
    const stack = newStack();
    for (let n = 0; n < count; n++) new ContainerVm(stack, `vm${n}`, { name: `vm${n}`, container: { image: "app:1" } });
    return synthesize(stack).length;
  };
  expect(sizeWith(1)).toBeGreaterThan(100_000);
  expect(sizeWith(2) - sizeWith(1)).toBeLessThan(15_000);
});
