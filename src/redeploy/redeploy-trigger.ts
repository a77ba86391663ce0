import { TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { Checks } from "../terraform/checks";
import { attribute } from "../terraform/collections";
import { publishOutputs } from "../terraform/elements";
import { Expression, type Value } from "../terraform/expression";
import { after } from "../terraform/logic";
import type { Described, TerraformOptions } from "../terraform/meta-props";
import { readProps } from "../terraform/props";
import { type Fields, pattern } from "../terraform/schema";
import { fromString } from "../terraform/tokens";
import { defineVmWait, VM_WAIT_FIELDS, type VmWaitOptions } from "./vm-wait";

export interface RedeployTriggerProps extends VmWaitOptions, TerraformOptions {
  /** A `ComputeInstance` or `ComputeInstanceFromTemplate` with the metadata of a `ContainerDeclaration`. */
  readonly instance: TerraformResource;
  /** The `revision` of that declaration. */
  readonly revision: string;
}

export const REDEPLOY_TRIGGER_FIELDS: Fields<Omit<Described<RedeployTriggerProps>, "instance">> = {
  revision: {
    kind: "string",
    required: true,
    rule: pattern(/^[0-9a-f]{64}$/, "use the <revision> of the declaration in the instance's metadata"),
    description: "The revision output of the module that wrote the instance's metadata.",
  },
  ...VM_WAIT_FIELDS,
};

/** Makes apply wait until an instance of your own runs a revision. For konlet it restarts the container first. */
export class RedeployTrigger extends Construct {
  /** The `null_resource`, for things that must come after the deploy to depend on. Absent without `waitForDeploy`. */
  readonly resource?: TerraformResource;

  constructor(scope: Construct, id: string, props: RedeployTriggerProps) {
    super(scope, id);
    const { instance, provider, dependsOn = [], ...described } = props;
    const checks = new Checks(this);
    const { input } = readProps(checks, REDEPLOY_TRIGGER_FIELDS, described);
    // A module hands in its variable.
    const isVariable = (instance as unknown) instanceof Expression;
    checks.refuse(
      !isVariable && !TerraformResource.isTerraformResource(instance),
      "instance is not a resource; pass the ComputeInstance itself",
    );
    const revision = after(checks.conclude("input"), input.revision);

    const read = (name: string): Value =>
      isVariable ? attribute(instance as unknown as Expression, name) : fromString(instance.getStringAttribute(name));
    this.resource = defineVmWait(this, read, revision, input, { provider, dependsOn: [instance, ...dependsOn] });
    if (this.resource) {
      publishOutputs(this, {
        revision: [
          after(fromString(this.resource.fqn), revision),
          "The revision, once it runs: use it to wait for that.",
        ],
      });
    }
  }
}
