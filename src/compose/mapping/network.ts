// Ports, names and networks. On the VM, every service reaches every other.
import type { Part } from "../fields";
import { handled, idle, type Keys, leftOut, mapKeys, refused } from "../keys";
import type { ComposeService, Port } from "../reading/model";
import type { Place } from "../report";
import type { Context } from "./context";

/** More would not fit in the VM's metadata, and Docker runs a process for each. */
const MAX_PORTS = 1000;

const fixedAddress = refused("the agent chooses the addresses; remove it, and call the service by its name");
const ownDns = refused("containers use the VM's resolver; remove it, and use extra_hosts or Cloud DNS");
const oneNetwork = idle("a service has one network");

const PORT_KEYS: Keys = {
  target: handled,
  published: handled,
  host_ip: handled,
  protocol: handled,
  // On one machine, both modes are the same.
  mode: handled,
  name: idle("it only describes the port"),
  app_protocol: idle("it only describes the port"),
};

const ATTACHMENT_KEYS: Keys<Context> = {
  aliases: (names: string[], _place, { name }) => aliases(name, names),
  ipv4_address: fixedAddress,
  ipv6_address: fixedAddress,
  link_local_ips: fixedAddress,
  mac_address: fixedAddress,
  interface_name: refused("the interface is always eth0; remove it", "eth0"),
  driver_opts: leftOut("the network has Docker's usual settings"),
  priority: oneNetwork,
  gw_priority: oneNetwork,
};

export const NETWORK_KEYS: Keys<Context> = {
  ports,
  expose: idle("every port of a service is open to the others"),
  container_name: (alias: string, _place, { name }) => aliases(name, [alias]),
  hostname: (alias: string, place, { name }) => {
    if (alias !== name) place.warn("becomes an alias; the container's own host name is the service's name");
    return aliases(name, [alias]);
  },
  domainname: leftOut("the container's own host name has no domain"),
  links: handled,
  external_links: refused("only this file's services run on the VM; add that container to it"),
  networks: (attachments: Record<string, object | null>, place, context) => {
    const parts = Object.entries(attachments).map(([to, how]) => mapKeys(ATTACHMENT_KEYS, how, place.at(to), context));
    return { aliases: parts.flatMap((part) => part.aliases ?? []) };
  },
  network_mode: networkMode,
  extra_hosts: extraHosts,
  mac_address: fixedAddress,
  dns: ownDns,
  dns_opt: ownDns,
  dns_search: ownDns,
};

const usualNetwork = idle("the agent makes the network");

/** For a top-level network. */
export const NETWORK_DEFINITION_KEYS: Keys = {
  name: handled,
  driver: refused("the services are on a bridge; remove it, and publish ports", "bridge", "overlay"),
  driver_opts: leftOut("the network has Docker's usual settings"),
  ipam: leftOut("the agent chooses the addresses; check any setting that names this subnet"),
  internal: leftOut("its services can reach the internet and each other service"),
  external: leftOut("only this file's services are on the network"),
  enable_ipv4: refused("the services have only IPv4; remove it", true),
  enable_ipv6: (isOn: boolean, place) => (isOn ? place.warn("is left out, so the services have only IPv4") : {}),
  attachable: usualNetwork,
  labels: usualNetwork,
};

function aliases(name: string, others: string[]): Part {
  return { aliases: others.filter((other) => other.toLowerCase() !== name.toLowerCase()) };
}

/** The names that other services' `links` give it. */
export function linkedNames({ name, project }: Context): Part {
  const links = Object.values(project.services).flatMap(({ links = [] }) => links.map((link) => link.split(":")));
  const names = links.filter(([target]) => target === name).map(([, alias = name]) => alias);
  return aliases(name, names);
}

function ports(given: Port[], place: Place, { own }: Context): Part | undefined {
  if (own.ports) return undefined;
  if (given.length > MAX_PORTS) return place.refuse(`has more than ${MAX_PORTS} ports; publish a smaller range`);
  const mapped = given.flatMap((port) => {
    mapKeys(PORT_KEYS, port, place, undefined);
    return mappedPort(port, place, own) ?? [];
  });
  return { ports: mapped };
}

function mappedPort({ target, published = "0", host_ip, protocol }: Port, place: Place, own: Part): object | undefined {
  const [first, last] = published.split("-");
  if (first === "0") return place.warn(`${target} names no port of the VM, so only the other services reach it`);
  if (host_ip?.includes(":")) return place.refuse(`${host_ip} is IPv6, and ports are IPv4 only; use 127.0.0.1 or none`);
  if (own.proxy && protocol === "tcp" && ["80", "443"].includes(first)) {
    return place.note(`${first} is left out, as the proxy takes that port`);
  }
  if (last) place.note(`${target} is published on ${first}, the first of its range`);
  return { hostPort: Number(first) || first, containerPort: target, protocol, hostAddress: host_ip };
}

function networkMode(mode: string, place: Place): undefined {
  if (["bridge", "default"].includes(mode)) return place.warn("is left out, so it can reach each other service");
  if (mode === "host") return place.refuse("a service cannot use the VM's network; remove it, and list its ports");
  if (mode === "none") return place.refuse("every service has a network; remove it if this one may have one");
  return place.refuse(
    "each service has its own network; to share one, list this in the other's x-container-vm.sidecars",
  );
}

function extraHosts(entries: string[], place: Place): Part {
  const addresses = new Map<string, string>();
  for (const entry of entries) {
    const [, name, address] = /^(.*?)[=:](.*)$/s.exec(entry) ?? [];
    if (addresses.has(name)) place.refuse(`${name} has several addresses; keep one`);
    addresses.set(name, address);
  }
  return { extraHosts: Object.fromEntries(addresses) };
}

export function warnOfLiftedIsolation(services: Record<string, ComposeService>, place: Place): void {
  const all = Object.entries(services).filter(([, { networks }]) => networks);
  const meet = (one: ComposeService, other: ComposeService): boolean =>
    Object.keys(one.networks!).some((network) => Object.hasOwn(other.networks!, network));
  for (const [index, [name, service]] of all.entries()) {
    const apart = all.slice(index + 1).flatMap(([other, each]) => (meet(service, each) ? [] : [other]));
    if (apart.length === 0) continue;
    place.warn(`they become one, so ${name} is no longer isolated from ${apart.join(", ")}`);
  }
}
