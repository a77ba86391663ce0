import { randomBytes } from "node:crypto";
import { output, run } from "../../../scripts/process";
import { toolProgram } from "../../../scripts/tools/catalog";
import { MachineSpec } from "../contract";

const ip = toolProgram("guest", "ip");

/**
 * One sandbox's addresses: a /16 of the shared address space, with a point-to-point link to each VM. Internal IPs
 * repeat from one sandbox to the next, so each VM also has a link address, which is unique in the isolation.
 */
export class Network {
  static async claim(routeInstanceAddresses: boolean): Promise<Network> {
    for (let octet = 64; octet < 128; octet++) {
      const network = new Network(`100.${octet}`, routeInstanceAddresses);
      // Adding an address that is there fails, which settles a race between sandboxes.
      if ((await run(ip, ["-batch", "-"], { input: network.changeServices("add") })).status === 0) return network;
    }
    throw new Error("No address range is free: at most 64 sandboxes can run at once");
  }

  readonly metadata: string;
  readonly google: string;
  readonly internet: string;
  private addresses = 0;

  private constructor(
    private readonly prefix: string,
    private readonly routeInstanceAddresses: boolean,
  ) {
    [this.metadata, this.google, this.internet] = [1, 2, 3].map((host) => `${prefix}.0.${host}`);
  }

  allocateAddress(): string {
    const index = this.addresses++;
    return `${this.prefix}.${1 + Math.floor(index / 250)}.${1 + (index % 250)}`;
  }

  /** Puts an `eth0` into the network namespace of a process. */
  async plugIn(pid: number, address: string, { internalIp, externalIp }: MachineSpec): Promise<void> {
    // The kernel removes the link of an earlier boot in its own time, so names are never used again.
    const link = `v${randomBytes(6).toString("hex")}`;
    const destinations = this.routeInstanceAddresses ? [address, internalIp, externalIp] : [address];
    const commands = [
      `link add ${link} type veth peer name eth0 netns ${pid}`,
      `link set ${link} up`,
      ...destinations.filter(Boolean).map((to) => `route replace ${to} dev ${link} src ${this.metadata}`),
    ];
    await output(ip, ["-batch", "-"], { input: lines(commands) });
  }

  /** The guest's side, for `ip -batch`. */
  guestSetup(address: string, { internalIp, externalIp }: MachineSpec): string {
    return lines([
      "link set lo up",
      `address add ${internalIp}/32 dev eth0`,
      `address add ${address}/16 dev eth0`,
      ...(externalIp ? [`address add ${externalIp}/32 dev lo`] : []),
      "link set eth0 up",
      `route add default via ${this.metadata}`,
    ]);
  }

  async release(): Promise<void> {
    await output(ip, ["-batch", "-"], { input: this.changeServices("del") });
  }

  private changeServices(verb: "add" | "del"): string {
    // The first address is the claim, so it comes first and goes last.
    const addresses = [this.metadata, this.google, this.internet];
    return lines((verb === "add" ? addresses : addresses.reverse()).map((each) => `address ${verb} ${each}/32 dev lo`));
  }
}

export function lines(texts: readonly string[]): string {
  return texts.map((text) => `${text}\n`).join("");
}
