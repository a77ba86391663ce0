// What is assumed of Compute Engine and IAM.
import { OLDER_CPUS } from "../../../src/constructs/machine/settings/series";
import { Unseen } from "../evidence";
import type { Reply } from "../project";
import { DRAIN_SECONDS } from "../settings";
import { inSeconds, leftOut, provedBy, verdict, type Assumption } from "./check";
import { describeGroup } from "./promises";

export const COMPUTE: Assumption[] = [
  {
    id: "guest-attribute-limit",
    claim: "Queries of guest attributes beyond the limit are refused only as throttled, and only for a while",
    ifWrong: "A wait fails, or times out, although the deploy was good",
    judge(evidence) {
      const { reads, writes, recoverySeconds } = evidence.need("flood");
      const isUnderstood = reads.every(isAnsweredOrThrottled) && writes.every((one) => [200, 429, 503].includes(one));
      const recovery = recoverySeconds === undefined ? "no recovery" : `both work ${inSeconds(recoverySeconds)} later`;
      const outside = tally(reads.map(({ status }) => status));
      const detail = `reads from outside, one a second: ${outside}; the VM's writes meanwhile: ${tally(writes)}`;
      return verdict(isUnderstood && recoverySeconds !== undefined, `${detail}; ${recovery}`);
    },
  },
  {
    id: "operations-filter",
    claim: "A zone's operations can be filtered by `targetId`",
    ifWrong: "A wait may take a minute longer or, if the list is empty, believe an old report",
    judge(evidence) {
      const operations = evidence.need("operations");
      if ("status" in operations) return verdict(false, operations.text);
      const own = operations.found.filter(({ targetId }) => targetId === operations.vmId);
      const types = [...new Set(own.map(({ operationType }) => operationType))];
      const detail = `the VM's own: ${types.join(", ") || "none"}; others: ${operations.found.length - own.length}`;
      return verdict(own.length === operations.found.length && types.includes("setMetadata"), detail);
    },
  },
  {
    id: "own-token",
    claim: "The wait gets a token of its own that Google accepts, and no state holds one",
    ifWrong: "Apply fails before any change, until you set `token_from_provider`",
    judge(evidence) {
      const { apply } = evidence.need("vmDeploy");
      if (/access token/.test(apply.error)) return verdict(false, apply.error);
      if (evidence.applies().some(({ hasStoredToken }) => hasStoredToken)) return verdict(false, "a state holds one");
      const source = process.env.GOOGLE_OAUTH_ACCESS_TOKEN ? "the environment" : "gcloud or a metadata server";
      return provedBy(apply, `from ${source}`);
    },
  },
  {
    id: "retry",
    claim: "The wait can add a key with `setMetadata` and remove it again, and the other keys stay as they were",
    ifWrong: "Applying a failed revision again does not retry it, until you change `redeploy_token`",
    judge(evidence) {
      const [first, retry] = [evidence.need("vmBreak"), evidence.need("vmRetry")];
      const tries = new Set(`${first.apply.waitOutput}${retry.apply.waitOutput}`.match(/\(try [\w-]+\)/g)).size;
      const detail = `${tries} tries in two applies; the metadata is ${retry.isMetadataSame ? "the same" : "changed"}`;
      return verdict(tries === 2 && retry.isMetadataSame, detail);
    },
  },
  {
    id: "cpu-platform",
    claim: "A VM of a first or second generation series has a `cpuPlatform` that the modules know as one",
    ifWrong: "A plan lets the VM move to a later series, and the apply may leave it stopped",
    judge(evidence) {
      const { type, cpuPlatform = "none" } = evidence.need("machine");
      if (!/^(e2|n1|n2|n2d|t2d)-/.test(type)) return leftOut("leave out --machine-type");
      return verdict(OLDER_CPUS.test(cpuPlatform), `${type} runs on: ${cpuPlatform}`);
    },
  },
  {
    id: "template-network",
    claim: "A template that names only a subnetwork is given that one's network",
    ifWrong: "A group's firewall rule cannot be made until you set `network`",
    judge(evidence) {
      const { wanted, found } = evidence.need("templateNetworks");
      const other = found.find((network) => network !== wanted);
      return verdict(other === undefined, other === undefined ? "it has that network" : `its network is: ${other}`);
    },
  },
  {
    id: "canary-stays",
    claim: "Google keeps a VM whose template and version name stay, though its version is no longer the canary",
    ifWrong: "Promoting a canary replaces its VMs too",
    judge(evidence) {
      const canary = evidence.need("groupDeploy").members.find(({ page }) => page?.release === "two");
      const { apply, members } = evidence.need("groupPromote");
      if (!canary || !apply.isGreen) throw new Unseen("no canary was promoted");
      const hasStayed = members.some(({ id }) => id === canary.id);
      return verdict(hasStayed, `the canary's VM ${hasStayed ? "stayed" : "was replaced"}`);
    },
  },
  {
    id: "shutdown-order",
    claim: "At shutdown, a VM's network and its containers stay up until the agent has stopped",
    ifWrong: "Draining fails requests, as if it were off",
    judge(evidence) {
      const samples = evidence.need("shutdown");
      if (!samples.some(({ readiness }) => readiness === 200)) throw new Unseen("the health port never said ready");
      const draining = samples.filter(({ readiness, isServing }) => readiness === 503 && isServing);
      const seconds = draining.length === 0 ? 0 : (draining.at(-1)!.time - draining[0].time) / 1000;
      // The samples miss a little at both ends.
      const detail = `a deleted member served for ${inSeconds(seconds)} of ${DRAIN_SECONDS} s while it said not ready`;
      return verdict(seconds >= DRAIN_SECONDS / 2, detail);
    },
  },
  {
    id: "group-of-one",
    claim: "A group of one may have a template with a writable existing disk",
    ifWrong: "Google refuses the group",
    judge(evidence) {
      const step = evidence.need("singleDeploy");
      const disk = step.members[0]?.page?.disk;
      return verdict(disk === "one", `${describeGroup(step)}; the disk ${disk ? "was" : "was not"} written to`);
    },
  },
];

/** As the wait reads it. */
function isAnsweredOrThrottled({ status, text }: Reply): boolean {
  return status === 200 || status === 429 || status >= 500 || (status === 403 && /rate ?limit|quota/i.test(text));
}

/** As in "10 × 200, 2 × 429". */
function tally(values: readonly (number | string)[]): string {
  const count = (value: number | string): number => values.filter((each) => each === value).length;
  return [...new Set(values)].map((value) => `${count(value)} × ${value}`).join(", ");
}
