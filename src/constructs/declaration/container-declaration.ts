import { Construct } from "constructs";
import { PORT, STRUCTURAL_FLAG } from "../../spec/rules";
import { resolveServices } from "../../spec/services";
import { afterRunnerCheck } from "../../wait/runner-check";
import { Checks } from "../../terraform/checks/checks";
import { readProps } from "../../terraform/checks/props";
import type { Fields } from "../../terraform/schema/schema";
import { exposed, publishOutputs } from "../../terraform/stack/elements";
import { isGiven, isSet, when } from "../../terraform/staged/logic";
import { IN_A_GROUP, refuseDataOnBootDisk } from "./boot-disk-data";
import { DECLARATION_FIELDS, type DeclarationOptions } from "./declaration-options";
import { declare, isKonlet } from "./declare";
import { givenContainers } from "./given-containers";
import { ON_NEW_VMS, refuseForKonlet, warnOfOwnGroupsShutdown } from "./health-port";
import { checkOverlapOptions, checkOverlaps, OVERLAP_FIELDS, type OverlapOptions, overlapOptions } from "./overlap";
import { definePlanView } from "./plan-view";

/** The props of `ContainerDeclaration`. */
export interface ContainerDeclarationProps extends DeclarationOptions, OverlapOptions {
  /**
   * The port on which the agent answers the health checks of an instance group of your own. Point autohealing at the
   * path `/live`, and a load balancer at `/ready`.
   * @default - none
   */
  readonly healthPort?: number;
  /**
   * Whether apply checks that the wait can run before it changes your instance or template. `RedeployTrigger` needs
   * `sh`, `curl`, `awk` and an access token where Terraform runs. Leave this off if a new revision replaces your
   * instance, because Terraform would delete the instance before it ran the check.
   * @default false
   */
  readonly checkRunner?: boolean;
  /**
   * Whether your `RedeployTrigger` takes the Google provider's access token, which is then in Terraform's state and in
   * saved plans. Set it here too, so that `checkRunner` does not ask the runner for a token of its own.
   * @default false
   */
  readonly tokenFromProvider?: boolean;
}

export const CONTAINER_DECLARATION_FIELDS: Fields<ContainerDeclarationProps> = {
  ...DECLARATION_FIELDS,
  ...OVERLAP_FIELDS,
  healthPort: PORT,
  checkRunner: STRUCTURAL_FLAG,
  tokenFromProvider: STRUCTURAL_FLAG,
};

/** The metadata that runs a container, for an instance or template of your own. It creates nothing in Google Cloud. */
export class ContainerDeclaration extends Construct {
  /** The complete metadata for your instance or template. It includes the entries of the `metadata` prop. */
  readonly metadata: Record<string, string>;
  /** The SHA-256 of the declared container. Give it to `RedeployTrigger`. */
  readonly revision: string;

  constructor(scope: Construct, id: string, props: ContainerDeclarationProps) {
    super(scope, id);
    givenContainers.set(this, props);
    const checks = new Checks(this);
    const reading = readProps(checks, CONTAINER_DECLARATION_FIELDS, props);
    const { runtime, healthPort } = reading.input;
    refuseForKonlet(checks, isKonlet(runtime), { healthPort });
    const services = resolveServices({ main: reading.input }, { ...reading.input, replacesVms: isSet(healthPort) });
    checkOverlapOptions(checks, reading.input, isSet(healthPort));
    checkOverlaps(checks, reading.given, services);
    refuseDataOnBootDisk(checks, reading.given, isSet(healthPort), IN_A_GROUP);
    warnOfOwnGroupsShutdown(this, checks, reading.given, reading.input);
    const agentOptions = { healthPort, ...overlapOptions(reading.input) };
    const restartsAll = when(isGiven(healthPort), ON_NEW_VMS);
    const { revision, ...declared } = declare(this, checks, reading, {
      agentOptions,
      restartsAll,
      services,
    });
    definePlanView(this, true, declared.view);
    const metadata = afterRunnerCheck(this, reading.input, declared.metadata);

    this.metadata = exposed(this, "metadata", metadata).asStringMap;
    this.revision = exposed(this, "revision", revision).asString;
    publishOutputs(this, {
      metadata: [metadata, "The whole metadata of your instance or template, your own entries included."],
      revision: [revision, "The SHA-256 of the declared container."],
    });
  }
}
