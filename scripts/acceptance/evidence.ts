// All that a run has seen. The stories gather it, and the checks judge it.
import { messageOf } from "../../src/cli/terminal";
import { asObject } from "../../src/files/json";
import type { Page } from "./app";
import type { Operation, Reply } from "./project";
import type { Applied } from "./terraform";

export interface VmStep {
  readonly apply: Applied;
  /** What the app said afterwards, if it answered. */
  readonly page?: Page;
  /** Of those that were sent throughout the apply. */
  readonly requests?: { readonly sent: number; readonly failed: number };
}

export type StackStep = VmStep & { readonly vmId?: string };

export interface Member {
  readonly id: string;
  readonly link: string;
  readonly page?: Page;
}

export interface GroupStep {
  readonly apply: Applied;
  readonly members: readonly Member[];
}

export interface ShutdownSample {
  readonly time: number;
  readonly readiness?: number;
  readonly isServing: boolean;
}

export interface Sights {
  base: Applied;
  /** The SHA-256 of the secret's value. */
  secretHash: string;
  /** The names of the options that add hardware. */
  hardware: readonly string[];
  /** From terraform/files/facts.sh. */
  facts: Readonly<Record<string, string>>;

  agentStatus: { readonly os?: string; readonly osTime?: number };
  machine: {
    readonly type: string;
    readonly cpuPlatform?: string;
    readonly image: { readonly name: string; readonly creationTimestamp: string };
  };

  vmDeploy: VmStep;
  vmRepeat: VmStep;
  vmChange: VmStep;
  vmBreak: VmStep;
  vmRetry: VmStep & { readonly isMetadataSame: boolean };
  vmRevert: VmStep;
  operations: { readonly vmId: string; readonly found: readonly Operation[] } | Reply;

  groupDeploy: GroupStep;
  groupPromote: GroupStep;
  groupBreak: GroupStep;
  groupRevert: GroupStep;
  /** The network that each of the run's templates has, and the one that its subnetwork is in. */
  templateNetworks: { readonly wanted: string; readonly found: readonly string[] };
  shutdown: readonly ShutdownSample[];

  stackDeploy: StackStep;
  stackReplace: StackStep;
  /** For each other service: its name, its address in `/etc/hosts`, and its page. */
  neighbours: readonly string[];

  singleDeploy: GroupStep;
  flood: { readonly reads: readonly Reply[]; readonly writes: readonly number[]; readonly recoverySeconds?: number };

  /** Absent fields were not found. */
  requestedLine: { readonly container?: string | null; readonly hasId?: boolean; readonly delaySeconds?: number };
  // How many entries or VMs a search of Cloud Logging found.
  brokenLines: number;
  agentWarnings: number;
  revisionEvents: number;
  envEvents: number;
  deletedMembers: number;
  alerts: number;

  leftovers: readonly string[];
}

function isStep(sight: unknown): sight is VmStep | GroupStep {
  return asObject(sight)?.apply !== undefined;
}

/** A check needs something that the run did not get to see. */
export class Unseen extends Error {}

export class Evidence {
  private readonly reasons = new Map<keyof Sights, string>();

  constructor(
    private readonly signal: AbortSignal,
    readonly seen: Partial<Sights> = {},
  ) {}

  /** Trouble with one look costs only the checks that need it. What an interruption cut short proves nothing. */
  async gather<Name extends keyof Sights>(
    name: Name,
    look: () => Promise<Sights[Name]>,
  ): Promise<Sights[Name] | undefined> {
    if (this.signal.aborted) return undefined;
    try {
      const sight = await look();
      if (!this.signal.aborted) this.seen[name] = sight;
    } catch (error) {
      if (!this.signal.aborted) this.miss(name, messageOf(error));
    }
    return this.seen[name];
  }

  miss(name: keyof Sights, reason: string): void {
    this.reasons.set(name, reason);
  }

  /** Every apply that has ended. */
  applies(): Applied[] {
    const { base, ...others } = this.seen;
    const steps = Object.values<unknown>(others).filter(isStep);
    return [...(base ? [base] : []), ...steps.map(({ apply }) => apply)];
  }

  need<Name extends keyof Sights>(name: Name): Sights[Name] {
    const sight = this.seen[name];
    if (sight !== undefined) return sight as Sights[Name];
    const otherwise = this.signal.aborted ? "the run was interrupted" : "an earlier step failed";
    throw new Unseen(this.reasons.get(name) ?? otherwise);
  }
}
