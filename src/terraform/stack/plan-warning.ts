import { TerraformElement } from "cdktf";
import type { Construct } from "constructs";
import type { Value } from "../staged/expression";
import { toToken } from "./tokens";

/** A `check` block, which warns with `message` unless `condition` holds. `cdktf synth --hcl` leaves it out. */
export class PlanWarning extends TerraformElement {
  private readonly assertion: Record<string, string>;

  constructor(scope: Construct, id: string, condition: Value, message: Value) {
    super(scope, id);
    this.assertion = { condition: toToken(condition), error_message: toToken(message) };
  }

  override toTerraform(): unknown {
    return { check: { [this.friendlyUniqueId]: { assert: this.assertion } } };
  }
}
