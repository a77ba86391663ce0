// Whether the VMs of a plan could pull their images and ship their logs, by the rules in docs/secrets.md.

const GOOGLES_REGISTRY = /^([\w-]+\.)?(gcr\.io|pkg\.dev)\//;
const PUBLIC_AT_GOOGLE = /^[^/]+\/google-samples\//;
const SCOPES = { pull: /cloud-platform|devstorage|storage-/, log: /cloud-platform|logging.write/ };

/**
 * What each VM or template among a plan's `resource_changes` lacks, in words. Give it one configuration, or several that
 * build on each other. An account or a subnetwork that they name and do not create is the reader's, and taken to be right.
 */
export function lacksToPullAndLog(resourceChanges: any[]): string[] {
  const planned = resourceChanges.filter(({ mode, change }) => mode === "managed" && change.after);
  const all = (type: RegExp): any[] => planned.filter((each) => type.test(each.type)).map(({ change }) => change.after);

  function hasRoute({ after, after_unknown: unknown }: any, images: string[]): boolean {
    const [{ access_config: externalIps, subnetwork }] = after.network_interface;
    // A module cannot tell that an address which is yet to be reserved is not null.
    if (externalIps?.length || unknown.network_interface[0].access_config === true) return true;
    if (all(/_router_nat$/).length > 0) return true;
    const created = all(/_subnetwork$/).find(({ name }) => !subnetwork || subnetwork.split("/").at(-1) === name);
    if (!created) return Boolean(subnetwork) && subnetwork !== "default";
    return created.private_ip_google_access && images.every((image) => GOOGLES_REGISTRY.test(image));
  }

  function may(what: keyof typeof SCOPES, role: string, { email, scopes = [] }: any = {}): boolean {
    if (!SCOPES[what].test(scopes.join())) return false;
    if (!all(/^google_service_account$/).some((account) => account.email === email)) return true;
    return all(/_iam_member$/).some((grant) => grant.role === role && grant.member === `serviceAccount:${email}`);
  }

  return planned
    .filter(({ type }) => /^google_compute_(region_)?instance(_template)?$/.test(type))
    .flatMap(({ address, change }) => {
      const { metadata, service_account: [account] = [] } = change.after;
      const images = imagesIn(metadata);
      if (images.length === 0) return [`${address} has no image that the plan knows`];
      const isPrivate = images.some((image) => GOOGLES_REGISTRY.test(image) && !PUBLIC_AT_GOOGLE.test(image));
      const has = {
        "a route to its registry": hasRoute(change, images),
        "the role or scope to pull": !isPrivate || may("pull", "roles/artifactregistry.reader", account),
        "the role or scope to write logs": may("log", "roles/logging.logWriter", account),
        "google-logging-enabled": metadata["google-logging-enabled"] === "true",
      };
      return Object.entries(has).flatMap(([need, isMet]) => (isMet ? [] : [`${address} lacks ${need}`]));
    });
}

/** From the agent's JSON or konlet's YAML. */
function imagesIn(metadata: Record<string, string> = {}): string[] {
  const declaration = metadata["container-vm-declaration"] ?? metadata["gce-container-declaration"] ?? "";
  const named = Array.from(declaration.matchAll(/\bimage"?: *"?([^"\s]+)/g), ([, image]) => image);
  const hasDefaultProxy = /"proxy":\{(?![^{}]*"image":)/.test(declaration);
  return hasDefaultProxy ? [...named, "traefik"] : named;
}
