import { invalidField } from "../api/errors";
import type { Json } from "../api/json";
import type { Cloud } from "../cloud";
import { contains } from "./cidr";
import { Collection } from "./collection";
import { GLOBAL } from "./links";
import type { Networks } from "./networks";
import { checkName } from "./store";

const DEFAULT_RULES = [
  { name: "default-allow-internal", sourceRanges: ["10.128.0.0/9"], allowed: [{ IPProtocol: "all" }] },
  { name: "default-allow-ssh", sourceRanges: ["0.0.0.0/0"], allowed: [{ IPProtocol: "tcp", ports: ["22"] }] },
];

export class Firewalls {
  constructor(
    private readonly cloud: Cloud,
    private readonly networks: Networks,
  ) {
    const prepare = this.prepare.bind(this);
    new Collection(cloud, { kind: "firewall", places: [GLOBAL], uses: ({ network }) => [network] })
      .insertable(prepare)
      .updatable(prepare)
      .deletable();

    const place = `projects/${cloud.project}/global`;
    for (const rule of DEFAULT_RULES) {
      cloud.store.add(`${place}/firewalls`, "firewall", prepare({ ...rule, priority: 65534 }, place));
    }
  }

  /** Whether all of `source`, an IP or a range, may open a TCP connection to a port of the instance. */
  admits(instance: Json, source: string, port: number): boolean {
    const [decisive] = this.cloud.store
      .ofKind("firewall")
      .filter((rule) => rule.direction === "INGRESS" && !rule.disabled && targets(rule, instance))
      .filter((rule) => rule.sourceRanges?.some((range: string) => contains(range, source)))
      .filter((rule) => (rule.denied ?? rule.allowed).some((entry: Json) => coversTcpPort(entry, port)))
      .sort((a, b) => a.priority - b.priority || (a.denied ? -1 : 1));
    return decisive !== undefined && !decisive.denied;
  }

  private prepare(fields: Json, place: string): Json {
    const rule = Object.fromEntries(Object.entries(fields).filter(([, value]) => value?.length !== 0));
    if (!rule.allowed === !rule.denied) {
      throw invalidField("resource.allowed", rule.allowed, "Exactly one of allowed and denied must be specified.");
    }
    if (rule.targetTags && rule.targetServiceAccounts) {
      throw invalidField("resource.targetTags", rule.targetTags, "Tags and service accounts cannot be used together.");
    }
    rule.targetTags?.forEach((tag: string) => checkName("resource.targetTags", tag));
    const defaults = { direction: "INGRESS", priority: 1000, disabled: false, logConfig: { enable: false } };
    return { ...defaults, ...rule, network: this.networks.linkOf(rule.network, place) };
  }
}

function targets(rule: Json, instance: Json): boolean {
  if (rule.network !== instance.networkInterfaces[0].network) return false;
  if (rule.targetTags) return rule.targetTags.some((tag: string) => instance.tags.items?.includes(tag));
  return rule.targetServiceAccounts?.includes(instance.serviceAccounts[0]?.email) ?? true;
}

function coversTcpPort({ IPProtocol, ports }: Json, port: number): boolean {
  const covers = (range: string): boolean => {
    const [first, last = first] = range.split("-").map(Number);
    return first <= port && port <= last;
  };
  return ["tcp", "6", "all"].includes(IPProtocol) && (!ports?.length || ports.some(covers));
}
