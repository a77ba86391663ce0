// Google's updater, as a pure function from a group's state to its next steps.
import { isDeepStrictEqual } from "node:util";
import type { Json } from "../api/json";
import { ACTIONS, amount } from "./rules";

/** All that a VM is made from. It keeps the template itself, which may be deleted while VMs still use it. */
export interface Version {
  readonly name?: string;
  readonly template: Json;
  readonly allInstancesConfig?: Json;
}

export interface MemberState {
  readonly version: Version;
  readonly isAvailable: boolean;
  readonly isBusy: boolean;
  readonly isLeaving: boolean;
}

export interface Steps<M> {
  readonly create: Version[];
  readonly remove: M[];
  /** Updates that keep the VM's name. */
  readonly update: { member: M; version: Version; action: string }[];
  /** Members whose update would be more disruptive than the policy allows. */
  readonly refuse: M[];
}

const ACTION_FOR_PROPERTY: Record<string, string> = {
  metadata: "REFRESH",
  labels: "REFRESH",
  tags: "REFRESH",
  machineType: "RESTART",
};

const isSameVersion = (a: Version, b: Version): boolean =>
  a.name === b.name && a.template === b.template && isDeepStrictEqual(a.allInstancesConfig, b.allInstancesConfig);

/**
 * Matches members to `slots`, which hold the version of each VM that the group should have.
 * `outdated` members found no slot, unavailable ones first; `vacant` slots found no member.
 */
export function match<M extends MemberState>(members: M[], slots: Version[]): { outdated: M[]; vacant: Version[] } {
  const vacant = [...slots];
  const staying = members.filter(({ isLeaving }) => !isLeaving);
  const outdated: M[] = [];
  for (const member of staying.sort((a, b) => Number(b.isAvailable) - Number(a.isAvailable))) {
    const index = vacant.findIndex((version) => isSameVersion(version, member.version));
    if (index >= 0) vacant.splice(index, 1);
    else outdated.unshift(member);
  }
  return { outdated, vacant };
}

export function nextSteps<M extends MemberState>(members: M[], slots: Version[], policy: Json): Steps<M> {
  const size = slots.length;
  const { outdated, vacant } = match(members, slots);
  const action = Math.max(
    ACTIONS.indexOf(policy.minimalAction),
    ...outdated.flatMap(({ version }) => vacant.slice(0, 1).map((target) => neededAction(version, target))),
  );
  const isProactive = policy.type === "PROACTIVE" && outdated.length > 0;
  const isAllowed = action <= ACTIONS.indexOf(policy.mostDisruptiveAllowedAction ?? "REPLACE");
  const substitutes =
    isProactive && isAllowed && ACTIONS[action] === "REPLACE" && policy.replacementMethod === "SUBSTITUTE";

  const surge = substitutes ? amount(policy.maxSurge, size, Math.ceil) : 0;
  const unavailable = Math.max(amount(policy.maxUnavailable, size, Math.floor), surge > 0 ? 0 : 1);
  // A member that is down already can go at no cost, which is how a stalled rollout gets going again.
  let spare = members.filter(({ isAvailable }) => isAvailable).length - (size - unavailable);
  const mayDisrupt = (member: M): boolean => !member.isAvailable || spare-- > 0;

  const idle = outdated.filter(({ isBusy }) => !isBusy);
  const create = vacant.slice(0, Math.max(0, size + surge - members.length));
  const steps: Steps<M> = { create, remove: [], update: [], refuse: [] };
  if (substitutes) return { ...steps, remove: idle.filter(mayDisrupt) };

  const surplus = outdated.length - vacant.length;
  if (surplus > 0) return { ...steps, remove: idle.slice(0, surplus) };
  if (!isProactive) return steps;
  if (!isAllowed) return { ...steps, refuse: idle };

  // Google does not say that it paces a refresh, so here every VM gets it at once.
  const chosen = action <= ACTIONS.indexOf("REFRESH") ? idle : idle.filter(mayDisrupt);
  const update = chosen.map((member, index) => ({ member, version: vacant.at(-1 - index)!, action: ACTIONS[action] }));
  return { ...steps, update };
}

function neededAction({ template: { properties: from } }: Version, { template: { properties: to } }: Version): number {
  const changed = Object.keys({ ...from, ...to }).filter((key) => !isDeepStrictEqual(from[key], to[key]));
  return Math.max(0, ...changed.map((key) => ACTIONS.indexOf(ACTION_FOR_PROPERTY[key] ?? "REPLACE")));
}
