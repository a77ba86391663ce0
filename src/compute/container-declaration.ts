import { Construct } from "constructs";
import { Checks } from "../terraform/checks";
import { exposed, publishOutputs } from "../terraform/elements";
import { isSet } from "../terraform/logic";
import { readProps } from "../terraform/props";
import type { Fields } from "../terraform/schema";
import { DECLARATION_FIELDS, type DeclarationOptions } from "./declaration-options";
import { declare, isKonlet } from "./declare";
import { DRAIN_SECONDS, OWN_HEALTH_PORT, refuseForKonlet, warnOfOwnGroupsShutdown } from "./health-port";
import { checkOverlap, OVERLAP_FIELDS, type OverlapOptions, overlapOptions } from "./overlap";

export interface ContainerDeclarationProps extends DeclarationOptions, OverlapOptions {
  /**
   * For an instance group of your own, a port on which the agent answers health checks: `/live` for autohealing, and
   * `/ready` for a load balancer.
   * @default - none
   */
  readonly healthPort?: number;
}

export const CONTAINER_DECLARATION_FIELDS: Fields<ContainerDeclarationProps> = {
  ...DECLARATION_FIELDS,
  ...OVERLAP_FIELDS,
  healthPort: OWN_HEALTH_PORT,
  drainSeconds: {
    ...DRAIN_SECONDS,
    description: `${OVERLAP_FIELDS.drainSeconds.description} With health_port: ${DRAIN_SECONDS.description}`,
  },
};

/** The metadata that runs a container, for an instance or template of your own. It creates no resource. */
export class ContainerDeclaration extends Construct {
  /** The whole of the instance's metadata: pass your own entries through the `metadata` prop. */
  readonly metadata: Record<string, string>;
  /** The SHA-256 of what runs. */
  readonly revision: string;

  constructor(scope: Construct, id: string, props: ContainerDeclarationProps) {
    super(scope, id);
    const checks = new Checks(this);
    const reading = readProps(checks, CONTAINER_DECLARATION_FIELDS, props);
    const { runtime, healthPort } = reading.input;
    refuseForKonlet(checks, isKonlet(runtime), { healthPort });
    checkOverlap(checks, reading, isSet(healthPort));
    warnOfOwnGroupsShutdown(this, checks, reading.given, reading.input);
    const agentOptions = { healthPort, ...overlapOptions(reading.input) };
    const { metadata, revision } = declare(this, checks, reading, { agentOptions });

    this.metadata = exposed(this, "metadata", metadata).asStringMap;
    this.revision = exposed(this, "revision", revision).asString;
    publishOutputs(this, {
      metadata: [metadata, "The whole metadata of your instance or template, your own entries included."],
      revision: [revision, "The SHA-256 of what runs."],
    });
  }
}
