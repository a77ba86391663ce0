import type { Json } from "../api/json";
import type { Addresses } from "../compute/addresses";
import type { Disks } from "../compute/disks";
import { regionOf } from "../compute/links";
import type { Store } from "../compute/store";
import { preservedBy } from "./rules";

const isDisposable = (rule?: Json): boolean => rule?.autoDelete === "ON_PERMANENT_INSTANCE_DELETION";

/** The disks and addresses that one member of a stateful group keeps from each VM to the next. */
export class PreservedState {
  private readonly disks = new Map<string, Json>();
  private readonly addresses = new Map<"internalIPs" | "externalIPs", Json>();

  constructor(
    private readonly manager: Json,
    private readonly parts: { store: Store; addresses: Addresses; disks: Disks },
  ) {}

  /** Takes from a VM what the group's policy now says to keep. */
  capture({ name, selfLink, disks, networkInterfaces: [nic] }: Json): void {
    const { store, addresses } = this.parts;
    this.disks.clear();
    for (const entry of disks.filter(({ deviceName }: Json) => preservedBy(this.manager, "disks")[deviceName])) {
      entry.autoDelete = false;
      this.disks.set(entry.deviceName, store.get(entry.source));
    }
    const candidates = [
      ["internalIPs", { address: nic.networkIP, addressType: "INTERNAL", subnetwork: nic.subnetwork }],
      ["externalIPs", { address: nic.accessConfigs[0]?.natIP }],
    ] as const;
    for (const [what, fields] of candidates) {
      if (!preservedBy(this.manager, what).nic0) this.addresses.delete(what);
      else if (fields.address) {
        const reservation = { ...fields, name: `${name.slice(-50).replace(/^[^a-z]+/, "")}-${what.slice(0, 8)}` };
        const existing = addresses.reservationOf(fields.address);
        this.addresses.set(what, existing ?? addresses.reserve(reservation, regionOf(selfLink)));
      }
    }
  }

  /** Puts what was kept into the request for the next VM. */
  applyTo(fields: Json): void {
    fields.disks = fields.disks.map((entry: Json) => {
      const kept = this.disks.get(entry.deviceName);
      return kept ? { ...entry, source: kept.selfLink, autoDelete: false } : entry;
    });
    const [nic] = fields.networkInterfaces;
    nic.networkIP = this.addresses.get("internalIPs")?.address ?? nic.networkIP;
    for (const config of nic.accessConfigs ?? []) {
      config.natIP = this.addresses.get("externalIPs")?.address ?? config.natIP;
    }
  }

  /** Follows each item's delete rule, once the member has gone for good. */
  async release(): Promise<void> {
    for (const [device, disk] of this.disks) {
      if (isDisposable(preservedBy(this.manager, "disks")[device])) await this.parts.disks.delete(disk);
    }
    for (const [what, address] of this.addresses) {
      if (isDisposable(preservedBy(this.manager, what).nic0)) this.parts.store.remove(address);
    }
  }
}
