// The checks and defaults that instances share with their templates.
import { DEFAULT_ACCOUNT } from "../access";
import { ApiError, badRequest, invalidField } from "../api/errors";
import { fingerprint, type Json, mergePatch } from "../api/json";
import type { ServiceAccounts } from "../services/service-accounts";
import { checkName } from "./store";

const MAX_VALUE_BYTES = 256 * 1024;
const MAX_METADATA_BYTES = 512 * 1024;

export function metadataField(metadata: Json | undefined): Json {
  const items: Json[] = (metadata?.items ?? []).map(({ key, value }: Json) => ({ key, value: value ?? "" }));
  let total = 0;
  for (const [index, { key, value }] of items.entries()) {
    const field = `resource.metadata.items[${index}]`;
    if (!/^[\w-]{1,128}$/.test(key)) {
      throw invalidField(`${field}.key`, key, "Must be a match of regex '[a-zA-Z0-9-_]{1,128}'");
    }
    if (items.findIndex((item) => item.key === key) < index) throw badRequest(`Metadata has duplicate key: ${key}`);
    const size = Buffer.byteLength(value);
    if (size > MAX_VALUE_BYTES) throw tooLarge(`${field}.value`, MAX_VALUE_BYTES, size);
    total += key.length + size;
  }
  if (total > MAX_METADATA_BYTES) throw tooLarge("resource.metadata", MAX_METADATA_BYTES, total);
  return { kind: "compute#metadata", fingerprint: fingerprint(items), items };
}

function tooLarge(field: string, limit: number, size: number): ApiError {
  const message = `Value for field '${field}' is too large: maximum size ${limit} character(s); actual size ${size}.`;
  return new ApiError(413, "fieldSizeTooLarge", message);
}

export const metadataOf = ({ metadata }: Json): Record<string, string> =>
  Object.fromEntries((metadata?.items ?? []).map(({ key, value }: Json) => [key, value]));

export const toMetadataField = (values: Record<string, string>): Json =>
  metadataField({ items: Object.entries(values).map(([key, value]) => ({ key, value })) });

export function tagsField(tags: Json | undefined): Json {
  const items: string[] = tags?.items ?? [];
  for (const tag of items) checkName("resource.tags.items", tag);
  return { items, fingerprint: fingerprint(items) };
}

export function schedulingField(given: Json = {}): Json {
  // The provider sends "" for an enum that is unset. Google leaves it out, and gcloud crashes on it.
  const scheduling = mergePatch({}, { ...given, instanceTerminationAction: given.instanceTerminationAction || null });
  const preemptible = scheduling.preemptible || scheduling.provisioningModel === "SPOT";
  if (scheduling.provisioningModel === "SPOT" && scheduling.preemptible === false) {
    const why = "Specifying preemptible=false and provisioningModel=SPOT is contradicting.";
    throw invalidField("resource.scheduling.preemptible", false, why);
  }
  if (preemptible && (scheduling.automaticRestart || scheduling.onHostMaintenance === "MIGRATE")) {
    const why = "Scheduling must have preemptible be false when AutomaticRestart is true or maintenance is MIGRATE.";
    throw invalidField("resource.scheduling.preemptible", true, why);
  }
  if (scheduling.maxRunDuration && !preemptible && !scheduling.instanceTerminationAction) {
    throw invalidField("resource.scheduling.maxRunDuration", "", "It needs an instance termination action.");
  }
  return {
    ...scheduling,
    preemptible,
    automaticRestart: scheduling.automaticRestart ?? !preemptible,
    onHostMaintenance: scheduling.onHostMaintenance || (preemptible ? "TERMINATE" : "MIGRATE"),
    provisioningModel: scheduling.provisioningModel || "STANDARD",
  };
}

export function serviceAccountsField(given: Json[] | undefined, accounts: ServiceAccounts): Json[] {
  return (given ?? []).map(({ email, scopes = [] }) => {
    const address = !email || email === "default" ? DEFAULT_ACCOUNT : email;
    accounts.checkUsable(address);
    return { email: address, scopes };
  });
}
