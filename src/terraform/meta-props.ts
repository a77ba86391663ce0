import type { ITerraformDependable, TerraformProvider } from "cdktf";

/** Terraform's own arguments, as every construct with resources takes them. */
export interface TerraformOptions {
  /**
   * The Google provider to use.
   * @default - the stack's default one
   */
  readonly provider?: TerraformProvider;
  /**
   * What must exist first, such as a NAT gateway or an IAM grant.
   * @default - none
   */
  readonly dependsOn?: ITerraformDependable[];
}

/** The props that a table describes: a module gets Terraform's own arguments from its caller. */
export type Described<Props> = Omit<Props, keyof TerraformOptions>;
