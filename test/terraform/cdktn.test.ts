import { TerraformElement } from "cdktf";
import { Construct } from "constructs";
import { ContainerVm } from "../../src";
import { newStack } from "../support/stack";

// The two methods by which cdktn 0.24 differs stand in for it: it cannot be installed beside our version of constructs.
function defineVmInCdktnStack() {
  const stack = Object.assign(newStack(), { _runPreparingResolve() {} });
  new ContainerVm(new Construct(stack, "shop"), "web", { name: "web", container: { image: "app:1" } });
}

test("a cdktn stack without the alias is refused, with the alias", () => {
  expect(defineVmInCdktnStack).toThrow(/^prod\/shop\/web: the stack is cdktn's.*"cdktf": "npm:cdktn@/);
});

test("with the alias, our elements are cdktn's too", () => {
  const element: any = TerraformElement.prototype;
  element._resetResolveDiscoveredProviderFeatureUsage = () => {};
  try {
    expect(defineVmInCdktnStack).not.toThrow();
  } finally {
    delete element._resetResolveDiscoveredProviderFeatureUsage;
  }
});
