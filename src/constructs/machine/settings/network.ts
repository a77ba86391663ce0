import { FLAG, STRUCTURAL_FLAG } from "../../../spec/rules";
import type { Services } from "../../../spec/services";
import type { Checks } from "../../../terraform/checks/checks";
import type { Input, Reading } from "../../../terraform/checks/props";
import { choice, type Fields, type ShapeOf } from "../../../terraform/schema/schema";
import { blockIf, blocks } from "../../../terraform/stack/elements";
import { get, pluck } from "../../../terraform/staged/collections";
import { type Value, writtenOnce } from "../../../terraform/staged/expression";
import { and, contains, equals, isGiven, isNull, isSet, not, or, orElse, when } from "../../../terraform/staged/logic";
import { quoted } from "../../../terraform/staged/text";
import { isKonlet } from "../../declaration/declare";
import {
  type MachineOptions,
  type NetworkInterface,
  type NetworkOptions,
  NetworkTier,
  NicType,
  StackType,
} from "./options";
import { isBareMetal, lacksVirtio } from "./series";
import { type MachineInput, machineSetting, TEXT } from "./setting";

const INTERFACE: ShapeOf<NetworkInterface> = {
  name: "network_interface",
  fields: {
    network: TEXT,
    subnetwork: TEXT,
    subnetworkProject: TEXT,
    externalIp: STRUCTURAL_FLAG,
    networkTier: { kind: "string", rule: choice(Object.values(NetworkTier)) },
    nicType: { kind: "string", rule: choice(Object.values(NicType)) },
    stackType: { kind: "string", rule: choice(Object.values(StackType)) },
    externalIpv6: STRUCTURAL_FLAG,
  },
};

const FIELDS: Fields<NetworkOptions> = {
  ...INTERFACE.fields,
  additionalNetworkInterfaces: { kind: "list", item: { kind: "object", shape: INTERFACE } },
  canIpForward: FLAG,
};

export function usesIpv6({ input }: Reading<MachineOptions>): Value {
  const others = pluck(input.additionalNetworkInterfaces, "stackType");
  return writtenOnce(
    "uses_ipv6",
    or(equals(input.stackType, StackType.IPV4_IPV6), contains(others, StackType.IPV4_IPV6)),
  );
}

/** Warns where clients would come over IPv6 and find nothing. */
export function warnOfIpv4Only(checks: Checks, reading: Reading<MachineOptions>, services: Services): void {
  checks.warnEach(services, (service, path) => ({
    when: and(usesIpv6(reading), or(get(service, "overlaps"), isSet(get(service, "proxy")))),
    message: checks.say`with overlap or a proxy, ${path} takes connections over IPv4 alone, so publish no IPv6 address for its ports`,
  }));
}

function fieldsOf(nic: Value<NetworkInterface>): Input<NetworkInterface> {
  const names = Object.keys(INTERFACE.fields) as (keyof NetworkInterface)[];
  return Object.fromEntries(names.map((name) => [name, get(nic, name)])) as Input<NetworkInterface>;
}

function block(nic: Input<NetworkInterface>, natIp?: Value) {
  return {
    // Beside a subnetwork, a network's bare name would miss a Shared VPC's host project.
    network: when(isNull(nic.subnetwork), orElse(nic.network, "default")),
    subnetwork: nic.subnetwork,
    subnetworkProject: nic.subnetworkProject,
    nicType: nic.nicType,
    stackType: nic.stackType,
    accessConfig: [blockIf(nic.externalIp, { natIp, networkTier: nic.networkTier })],
    // IPv6 has no other tier.
    ipv6AccessConfig: [blockIf(nic.externalIpv6, { networkTier: NetworkTier.PREMIUM })],
  };
}

function additionalBlocks(input: MachineInput) {
  return blocks(input.additionalNetworkInterfaces, "network_interface", (nic) => block(fieldsOf(nic)));
}

function lacksIpv6(nic: Input<NetworkInterface>): Value {
  return not(equals(nic.stackType, StackType.IPV4_IPV6));
}

export const NETWORK = machineSetting(FIELDS, {
  check(checks, { input, given }) {
    const { say } = checks;
    const needsStack = say`<externalIpv6> needs an IPv6 address; set <stackType> to "IPV4_IPV6"`;
    checks.refuse(and(input.externalIpv6, lacksIpv6(input)), needsStack);
    checks.refuseEach(given(INTERFACE), (nic, path) => ({
      when: and(get(nic, "externalIpv6"), lacksIpv6(fieldsOf(nic))),
      message: say`${path}.${needsStack}`,
    }));
    checks.refuseEach(given(INTERFACE), (nic, path) => ({
      when: and(isNull(get(nic, "network")), isNull(get(nic, "subnetwork"))),
      message: say`${path} joins no network; give it a network or a subnetwork`,
    }));
    const lacks = (nicType: Value): Value =>
      or(
        and(isSet(nicType), isBareMetal(input.machineType)),
        and(equals(nicType, NicType.VIRTIO_NET), lacksVirtio(input.machineType)),
      );
    const unfit = (nicType: Value): Value =>
      say`<nicType> ${quoted(nicType)} does not work on ${quoted(input.machineType)}; remove it`;
    checks.refuse(lacks(input.nicType), unfit(input.nicType));
    checks.refuseEach(given(INTERFACE), (nic, path) => ({
      when: lacks(get(nic, "nicType")),
      message: say`${path}.${unfit(get(nic, "nicType"))}`,
    }));
    checks.warn(
      and(usesIpv6({ input, given }), isKonlet(input.runtime)),
      "konlet leaves the host's firewall closed for IPv6; open it with ip6tables in a startup-script, or use the agent",
    );
  },
  forInstance(input) {
    const externalIp = or(input.externalIp, isGiven(input.externalIpAddress));
    const first = {
      ...block({ ...input, externalIp }, input.externalIpAddress),
      network: when(isNull(input.subnetwork), orElse(input.network, "default"), input.network),
      networkIp: input.internalIpAddress,
    };
    return { canIpForward: when(input.canIpForward, true), networkInterface: [first, additionalBlocks(input)].flat() };
  },
  forTemplate(input) {
    const first = block({ ...input, externalIp: or(input.externalIp, input.statefulExternalIp) });
    return { canIpForward: when(input.canIpForward, true), networkInterface: [first, additionalBlocks(input)].flat() };
  },
});
