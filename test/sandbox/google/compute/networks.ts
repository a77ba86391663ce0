import { randomInt } from "node:crypto";
import type { Egress } from "../../contract";
import { invalidField } from "../api/errors";
import { fingerprint, type Json } from "../api/json";
import type { Cloud } from "../cloud";
import { REGIONS } from "./catalog";
import { bounds, toIp } from "./cidr";
import { Collection } from "./collection";
import { GLOBAL, linkTo, nameOf, pathOf, projectOf, REGIONAL, regionOf } from "./links";

/** Networks, their subnetworks and their routers: what decides where a VM can connect to. */
export class Networks {
  constructor(private readonly cloud: Cloud) {
    const { store } = cloud;
    const networks = new Collection(cloud, {
      kind: "network",
      places: [GLOBAL],
      view: (network) => ({ subnetworks: this.subnetworksOf(network).map(({ selfLink }) => selfLink) }),
    });
    networks.insertWith((fields, place) => this.addNetwork(fields, place)).updatable((fields) => fields);
    networks.deletable((network) => () => [...this.subnetworksOf(network), network].forEach((r) => store.remove(r)));

    const prepareSubnetwork = this.prepareSubnetwork.bind(this);
    // An automatic subnetwork goes with its network, so it does not hold it.
    const heldNetwork = ({ network }: Json): string[] => (store.get(network).autoCreateSubnetworks ? [] : [network]);
    new Collection(cloud, { kind: "subnetwork", places: [REGIONAL], uses: heldNetwork })
      .insertable(prepareSubnetwork)
      .updatable(prepareSubnetwork)
      .deletable()
      .action("setPrivateIpGoogleAccess", (subnetwork, { body }) => () => {
        subnetwork.privateIpGoogleAccess = body.privateIpGoogleAccess ?? false;
      });

    const prepareRouter = this.prepareRouter.bind(this);
    new Collection(cloud, { kind: "router", places: [REGIONAL], uses: ({ network }) => [network] })
      .insertable(prepareRouter)
      .updatable(prepareRouter)
      .deletable();

    this.addNetwork({ name: "default", autoCreateSubnetworks: true }, `projects/${cloud.project}/global`);
    this.addNetwork({ name: "shared", autoCreateSubnetworks: false }, `projects/${cloud.hostProject}/global`);
    const shared = { name: "shared", network: "shared", ipCidrRange: "10.130.0.0/20", privateIpGoogleAccess: true };
    this.addSubnetwork(shared, `projects/${cloud.hostProject}/regions/us-central1`);
  }

  /** The link of the network that a resource's `network` field names. */
  linkOf(reference: string | undefined, place: string): string {
    const networks = `projects/${projectOf(place)}/global/networks`;
    return this.cloud.store.resolve("resource.network", reference || "default", networks).selfLink;
  }

  /** The subnetwork that a network interface in a zone or region joins. */
  subnetworkFor({ network, subnetwork }: Json, place: string): Json {
    const field = "resource.networkInterfaces[0].subnetwork";
    const isInRegion = ({ region }: Json): boolean => nameOf(region) === nameOf(regionOf(place));
    if (!subnetwork) {
      const parent = this.cloud.store.get(this.linkOf(network, place));
      if (parent.autoCreateSubnetworks) return this.subnetworksOf(parent).find(isInRegion)!;
      throw invalidField(field, "", "Subnetwork should be specified for custom subnetmode network");
    }
    const found = this.cloud.store.resolve(field, subnetwork, `${regionOf(place)}/subnetworks`);
    if (!isInRegion(found)) {
      throw invalidField(
        field,
        subnetwork,
        "Scope of the specified subnetwork doesn't match the scope of the instance.",
      );
    }
    if (network && this.linkOf(network, place) !== found.network) {
      throw invalidField(field, subnetwork, "Subnetwork does not belong to the network.");
    }
    return found;
  }

  egress({ networkInterfaces: [nic] }: Json): Egress {
    const { store } = this.cloud;
    const subnetwork = store.get(nic.subnetwork);
    const covers = (nat: Json): boolean =>
      nat.sourceSubnetworkIpRangesToNat?.startsWith("ALL_SUBNETWORKS") ||
      nat.subnetworks?.some(({ name }: Json) => store.find(name) === subnetwork);
    const hasNat = store
      .list(`${pathOf(subnetwork.region)}/routers`)
      .some((router) => router.network === nic.network && router.nats?.some(covers));
    if (nic.accessConfigs?.length || hasNat) return "internet";
    return subnetwork.privateIpGoogleAccess ? "google" : "none";
  }

  private subnetworksOf({ selfLink }: Json): Json[] {
    return this.cloud.store.ofKind("subnetwork").filter(({ network }) => network === selfLink);
  }

  private addNetwork(fields: Json, place: string): Json {
    const network = this.cloud.store.add(`${place}/networks`, "network", {
      networkFirewallPolicyEnforcementOrder: "AFTER_CLASSIC_FIREWALL",
      ...fields,
      routingConfig: { routingMode: "REGIONAL", ...fields.routingConfig },
    });
    if (!network.autoCreateSubnetworks) return network;
    Object.keys(REGIONS).forEach((region, index) => {
      const subnetwork = { name: network.name, network: network.name, ipCidrRange: `10.${128 + 4 * index}.0.0/20` };
      this.addSubnetwork(subnetwork, `projects/${projectOf(place)}/regions/${region}`);
    });
    return network;
  }

  private addSubnetwork(fields: Json, region: string): void {
    this.cloud.store.add(`${region}/subnetworks`, "subnetwork", this.prepareSubnetwork(fields, region));
  }

  private prepareSubnetwork(fields: Json, region: string): Json {
    if (!/^(\d+\.){3}\d+\/\d+$/.test(fields.ipCidrRange)) {
      throw invalidField("resource.ipCidrRange", fields.ipCidrRange, "Must be a CIDR address range.");
    }
    return {
      privateIpGoogleAccess: false,
      purpose: "PRIVATE",
      stackType: "IPV4_ONLY",
      ...fields,
      network: this.linkOf(fields.network, region),
      gatewayAddress: toIp(bounds(fields.ipCidrRange)[0] + 1),
      fingerprint: fingerprint(fields),
    };
  }

  private prepareRouter(fields: Json, region: string): Json {
    const nats = fields.nats?.map((nat: Json) => ({
      type: "PUBLIC",
      ...nat,
      subnetworks: nat.subnetworks?.map((entry: Json) => ({ ...entry, name: linkTo(entry.name) })),
    }));
    return { ...fields, network: this.linkOf(fields.network, region), nats };
  }
}

/** Each of a VM's interfaces needs a network of its own, and IPv6 a subnetwork that has it. */
export function checkNetworks(subnetworks: Json[], { networkInterfaces }: Json): void {
  if (new Set(subnetworks.map(({ network }) => network)).size < subnetworks.length) {
    throw invalidField("resource.networkInterfaces", "", "Networks must be distinct for NICs attached to a VM.");
  }
  subnetworks.forEach((subnetwork, index) => ipv6Fields(networkInterfaces[index], subnetwork));
}

/** The API gives a VM its IPv6 address, but the machines route none. */
export function ipv6Fields({ stackType, ipv6AccessConfigs }: Json, subnetwork: Json): Json {
  const field = "resource.networkInterfaces.stackType";
  const isExternal = subnetwork.ipv6AccessType === "EXTERNAL";
  if (ipv6AccessConfigs?.length && !isExternal) throw invalidField(field, "", "The subnetwork has no external IPv6.");
  if (stackType !== "IPV4_IPV6") return { stackType: "IPV4_ONLY" };
  if (subnetwork.stackType !== stackType) throw invalidField(field, stackType, "The subnetwork does not have IPv6.");
  const host = randomInt(1, 0xffff).toString(16);
  const external = { type: "DIRECT_IPV6", name: "external-ipv6", networkTier: "PREMIUM", externalIpv6PrefixLength: 96 };
  return {
    stackType,
    ipv6AccessType: subnetwork.ipv6AccessType,
    ...(isExternal
      ? { ipv6AccessConfigs: [{ ...external, externalIpv6: `2001:db8:0:0:0:${host}:0:0` }] }
      : { ipv6Address: `fd20:0:0:0:0:${host}:0:0`, internalIpv6PrefixLength: 96 }),
  };
}
