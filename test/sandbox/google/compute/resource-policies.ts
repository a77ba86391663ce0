import type { Json } from "../api/json";
import type { Cloud } from "../cloud";
import { Collection } from "./collection";
import { REGIONAL, regionOf } from "./links";

/** Resource policies are stored and attached. No schedule runs. */
export function serveResourcePolicies(cloud: Cloud): void {
  new Collection(cloud, { kind: "resourcePolicy", plural: "resourcePolicies", places: [REGIONAL] })
    .insertable((fields) => ({ ...fields, status: "READY" }))
    .deletable();
}

/** The links of the policies that a disk or an instance in a zone names. */
export function policyLinks({ store }: Cloud, references: string[] | undefined, zone: string): string[] {
  const policies = `${regionOf(zone)}/resourcePolicies`;
  return (references ?? []).map((reference) => store.resolve("resourcePolicies", reference, policies).selfLink);
}

export function withPolicyActions(cloud: Cloud, collection: Collection): Collection {
  const named = (resource: Json, body: Json): string[] => policyLinks(cloud, body.resourcePolicies, resource.selfLink);
  return collection
    .action("addResourcePolicies", (resource, { body }) => {
      const added = named(resource, body);
      return () => resource.resourcePolicies.push(...added);
    })
    .action("removeResourcePolicies", (resource, { body }) => {
      const removed = named(resource, body);
      return () =>
        (resource.resourcePolicies = resource.resourcePolicies.filter((link: string) => !removed.includes(link)));
    });
}
