import { KEYS } from "../../spec/metadata-keys";
import { type Checks, eachEntry } from "../../terraform/checks/checks";
import { harmless } from "../../terraform/checks/redaction";
import { keys, lookup, mapToList, mapToObject, merge } from "../../terraform/staged/collections";
import { call, type Value } from "../../terraform/staged/expression";
import { and, contains, equals, exceeds, isSet, not, orElse, plus, revealed } from "../../terraform/staged/logic";
import { sum } from "../../terraform/staged/numbers";
import { byteLength, matches, quoted } from "../../terraform/staged/text";

export const VALUE_LIMIT = 256 * 1024;
const TOTAL_LIMIT = 512 * 1024;

/** An entry of the user's metadata, where null means that there is none. */
export function ownEntry(metadata: Value, key: string, fallback: string): Value {
  return orElse(lookup(metadata, key, null), fallback);
}

export function checkOwnMetadata(checks: Checks, metadata: Value, isKonlet: Value): void {
  const { say } = checks;
  checks.about("The metadata that the agent needs for itself.");
  checks.refuseAll(
    eachEntry(keys(metadata), "name", (name) => ({
      when: contains(Object.values(KEYS), name),
      message: say`<metadata> name ${quoted(name)} is written from <container>; remove it`,
    })),
  );
  checks.refuse(
    and(not(isKonlet), not(matches(ownEntry(metadata, "enable-guest-attributes", "TRUE"), /^true$/i))),
    say`<metadata> turns "enable-guest-attributes" off, but the agent reports through them; remove it`,
  );
  checks.refuse(
    and(not(isKonlet), matches(lookup(metadata, "user-data-encoding", null), /./s)),
    say`<metadata> sets "user-data-encoding", but "user-data" is combined with the agent's; give it as plain text`,
  );
}

/**
 * Google would refuse these too, but only in mid-apply, when a VM that is being replaced is already gone.
 *
 * @param agentSize the bytes of the agent's code by its key, if it is there. Terraform is slow to measure so much text.
 */
export function checkMetadataSize(checks: Checks, metadata: Value, agentSize: Value, prefix: string): void {
  checks.about("Google would refuse these only in mid-apply, when a VM that is being replaced is already gone.");
  const measured = mapToObject(
    metadata,
    "name, value",
    (value, name) => [name, byteLength(value)],
    (value, name) => and(isSet(value), not(equals(name, KEYS.agent))),
  );
  const sizes = checks.local(`${prefix}metadata_bytes`, merge(measured, agentSize));
  const advice = "move large files and values into the image, a disk or Secret Manager";
  checks.refuseAll(
    eachEntry(sizes, "name, bytes", (bytes, name) => ({
      when: exceeds(bytes, VALUE_LIMIT),
      message: checks.say`metadata ${quoted(name)} would be ${harmless(bytes)} bytes, and Google's limit is ${VALUE_LIMIT}; ${advice}`,
    })),
  );
  const total = checks.local(
    `${prefix}metadata_total_bytes`,
    revealed(sum(mapToList(sizes, "name, bytes", (bytes, name) => plus(bytes, call("length", name))))),
  );
  checks.refuse(
    exceeds(total, TOTAL_LIMIT),
    checks.say`all metadata together would be ${harmless(total)} bytes, and Google's limit is ${TOTAL_LIMIT}; ${advice}`,
  );
}
