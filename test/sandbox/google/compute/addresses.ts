import { ApiError, invalidField } from "../api/errors";
import type { Json } from "../api/json";
import type { Cloud } from "../cloud";
import { bounds, contains, toIp } from "./cidr";
import { Collection, labelFields } from "./collection";
import { REGIONAL, regionOf } from "./links";
import type { Networks } from "./networks";

// Set aside for documentation (RFC 5737), so that no address here is anyone's.
const EXTERNAL_RANGE = "203.0.113.0/24";

export const ipsOf = ({ networkInterfaces }: Json): string[] =>
  networkInterfaces
    .flatMap((nic: Json) => [nic.networkIP, ...(nic.accessConfigs ?? []).map(({ natIP }: Json) => natIP)])
    .filter(Boolean);

/** Hands out IP addresses, ephemeral and reserved. No two VMs share one, even in different networks. */
export class Addresses {
  private readonly lastOffsets = new Map<string, number>();

  constructor(
    private readonly cloud: Cloud,
    private readonly networks: Networks,
  ) {
    const view = (address: Json): Json => {
      const users = cloud.store.usersOf(address).map(({ selfLink }) => selfLink);
      return { users, status: users.length > 0 ? "IN_USE" : "RESERVED" };
    };
    new Collection(cloud, {
      kind: "address",
      plural: "addresses",
      places: [REGIONAL],
      view,
      uses: (a) => [a.subnetwork],
    })
      .insertWith((fields, region) => this.reserve(fields, region))
      .labelled()
      .deletable();
  }

  reserve(fields: Json, region: string): Json {
    const subnetwork = fields.addressType === "INTERNAL" ? this.networks.subnetworkFor(fields, region) : undefined;
    if (fields.address && this.reservationOf(fields.address)) {
      throw invalidField("resource.address", fields.address, "Specified IP address is already reserved.");
    }
    return this.cloud.store.add(`${region}/addresses`, "address", {
      addressType: "EXTERNAL",
      networkTier: "PREMIUM",
      ...fields,
      ...(subnetwork && { subnetwork: subnetwork.selfLink, purpose: "GCE_ENDPOINT" }),
      ...labelFields(fields.labels),
      address: fields.address || this.nextFree(subnetwork?.ipCidrRange ?? EXTERNAL_RANGE),
    });
  }

  reservationOf(ip: string | undefined): Json | undefined {
    return this.cloud.store.ofKind("address").find(({ address }) => address === ip);
  }

  claimInternal(wanted: string | undefined, { ipCidrRange }: Json): string {
    if (!wanted) return this.nextFree(ipCidrRange);
    const ip = wanted.includes("/") ? this.cloud.store.get(wanted).address : wanted;
    if (!contains(ipCidrRange, ip)) {
      const why = "Requested internal IP is outside the subnetwork CIDR range.";
      throw invalidField("resource.networkInterfaces[0].networkIP", ip, why);
    }
    return this.checkUnused(ip);
  }

  claimExternal(wanted: string | undefined, zone: string): string {
    if (!wanted) return this.nextFree(EXTERNAL_RANGE);
    const reservation = this.reservationOf(wanted);
    if (reservation?.addressType !== "EXTERNAL" || regionOf(reservation.selfLink) !== regionOf(zone)) {
      const why = "The specified external IP address was not found in the instance's region.";
      throw invalidField("resource.networkInterfaces[0].accessConfigs[0].natIP", wanted, why);
    }
    return this.checkUnused(wanted);
  }

  private inUse(): string[] {
    return this.cloud.store.ofKind("instance").flatMap(ipsOf);
  }

  private checkUnused(ip: string): string {
    if (!this.inUse().includes(ip)) return ip;
    throw new ApiError(400, "ipInUseByAnotherResource", `IP '${ip}' is already being used by another resource.`);
  }

  /** Goes round the range, so that a replaced VM does not keep an ephemeral address by luck. */
  private nextFree(range: string): string {
    const [first, last] = bounds(range);
    const usable = last - first - 3;
    const taken = new Set(this.inUse());
    for (let tries = 0; tries < usable; tries++) {
      const offset = ((this.lastOffsets.get(range) ?? -1) + 1) % usable;
      this.lastOffsets.set(range, offset);
      const ip = toIp(first + 2 + offset);
      if (!taken.has(ip) && !this.reservationOf(ip)) return ip;
    }
    throw new ApiError(400, "ipSpaceExhausted", `IP space of '${range}' is exhausted.`);
  }
}
