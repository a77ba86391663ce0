import { type TerraformElement, TerraformStack } from "cdktf";
import { Construct, type Node } from "constructs";
import type { Checks } from "./checks";
import type { Definition } from "./elements";
import { code, type Expression, snakeCase, type Value } from "./expression";

export interface ModuleLocal {
  readonly element: TerraformElement;
  readonly value: Value;
  readonly comment?: string;
}

/** A condition that must hold, and what to say where it does not. */
export interface Assertion {
  readonly condition: Value;
  readonly message: Value;
}

/** A scope for doing a thing a second time. In a module, the names of what is in it start with its id. */
export class Prefix extends Construct {}

/** A stack that becomes a Terraform module. It keeps what the constructs define as values, for `printModule`. */
export class ModuleStack extends TerraformStack {
  static around(scope: Construct): ModuleStack | undefined {
    const stack = TerraformStack.of(scope);
    return stack instanceof ModuleStack ? stack : undefined;
  }

  readonly elements = new Map<TerraformElement, Definition>();
  readonly locals: ModuleLocal[] = [];
  readonly checks: Checks[] = [];
  readonly checkLocals = new Set<string>();
  readonly files = new Map<string, string>();
  readonly validations: (Assertion & { readonly variable: string })[] = [];
  readonly warnings = new Map<string, Assertion>();
  readonly outputs = new Map<string, { readonly value: Value; readonly description: string }>();

  recordElement(element: TerraformElement, definition: Definition): void {
    this.elements.set(element, definition);
  }

  recordLocal(element: TerraformElement, value: Value, comment?: string): void {
    this.locals.push({ element, value, comment });
  }

  /** Returns the expression that reads the file. */
  recordFile(name: string, content: string): Expression {
    this.files.set(name, content);
    return code(`file("\${path.module}/files/${name}")`);
  }

  /** Plain names: a module holds one construct, so nothing can collide. */
  protected override allocateLogicalId(element: TerraformElement | Node): string {
    const { id, scopes } = "node" in element ? element.node : element;
    const prefixes = scopes.filter((scope) => scope instanceof Prefix).map(({ node }) => node.id);
    return [...prefixes, id === "Default" ? "this" : snakeCase(id).replace(/^_/, "")].join("_");
  }
}
