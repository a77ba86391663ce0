import type { ContainerSpec, Service } from "../../spec/container";
import { CONTAINER, SERVICES } from "../../spec/container-shape";
import { Runtime } from "../../spec/runtime";
import { choice, type Fields, pattern } from "../../terraform/schema/schema";

/** What every construct that declares a container takes. */
export interface DeclarationOptions {
  /**
   * The container to run, with its sidecars and tasks: the short way to say one service. Any change to it is a new
   * revision, which apply deploys.
   * @default - only `services`
   */
  readonly container?: ContainerSpec;
  /**
   * Up to 64 services to run side by side, by name. A deploy restarts only those that have changed, and if one fails,
   * all of those go back together.
   * @default - only `container`
   */
  readonly services?: Record<string, Service>;
  /**
   * The program on the VM that runs the container.
   * @default Runtime.AGENT
   */
  readonly runtime?: Runtime;
  /**
   * Instance metadata of your own. A `user-data` or `startup-script` entry runs at every boot, before the container
   * starts.
   * @default - none
   */
  readonly metadata?: Record<string, string>;
  /**
   * Whether the agent restores the previous release when a new one fails. Turn it off for an app that migrates its
   * data as it starts. A service can have its own. It does nothing in a group, whose VMs are new at each deploy.
   * @default true
   */
  readonly rollback?: boolean;
  /**
   * Whether apply shows the last log lines of a failed container, and of a job with `waitForExit`. Secrets and values
   * that Terraform marks sensitive are redacted. With konlet or Terraform 1.7 those marks cannot be read, so every env
   * value that could be a credential is redacted.
   * @default true
   */
  readonly reportLogs?: boolean;
  /**
   * The path of a file written by `container-vm lock`, which pins each image's tag to a digest.
   * @default - each VM resolves tags as it pulls
   */
  readonly imageLockFile?: string;
}

export const DECLARATION_FIELDS: Fields<DeclarationOptions> = {
  container: CONTAINER,
  services: SERVICES,
  runtime: { kind: "string", default: Runtime.AGENT, structural: true, rule: choice(Object.values(Runtime)) },
  metadata: {
    kind: "map",
    item: { kind: "string", confidential: true },
    keyRule: pattern(/^[\w-]{1,128}$/, 'use up to 128 letters, digits, "_" or "-"'),
  },
  rollback: { kind: "bool", default: true },
  reportLogs: { kind: "bool", default: true },
  imageLockFile: { kind: "string", structural: true },
};
