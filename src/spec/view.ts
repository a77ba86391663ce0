// What a plan shows of each container and task. module-gen/hcl/spec/view.tf does the same in a module.
import { convert } from "../terraform/schema/schema";
import {
  compact,
  fieldValue,
  filtered,
  get,
  hasAny,
  itemAt,
  mapToList,
  mapToObject,
  merge,
  sort,
  sortedByKey,
} from "../terraform/staged/collections";
import { call, type Value, type ValueMap } from "../terraform/staged/expression";
import { and, contains, equals, not, or, revealed, when } from "../terraform/staged/logic";
import { matches, quoted, sha1, substring, text } from "../terraform/staged/text";
import type { Canonical, Member } from "./canonical";
import { hiddenData, hiddenEntries, hiddenIf, holdsPassword } from "./passwords";
import { PROXY_NAME, PROXY_WIDE } from "./proxy";
import type { ResolvedService } from "./services";
import type { Volume } from "./volume";

/** Only the agent acts on these, so a change to them restarts nothing. */
export const AGENT_SIDE_FIELDS = ["healthCheck", "settleSeconds", "stopGracePeriodSeconds", "registryCredentials"];

/** @param restartsEach whether the agent restarts only what has changed */
export function viewOf(canonical: Canonical, service: Value<ResolvedService>, restartsEach: Value): Value {
  const members = [...canonical.containers, ...canonical.tasks];
  const order = members.slice(1).map(({ given }) => get(given, "name"));
  const entries = members.map((member, index) => {
    const fields = index === 0 ? { ...member.fields, ...canonical.serviceFields, order } : member.fields;
    const isRestarted = restartsEach !== false && canonical.containers.includes(member);
    const restart = isRestarted && { restart: when(restartsEach, restartOf(member, canonical, service)) };
    const prefix = when(get(service, "isInServices"), text`${get(service, "goesBy")}/`, "");
    const name = index === 0 ? get(service, "goesBy") : text`${prefix}${get(member.given, "name")}`;
    return [name, { ...shown(member, fields), ...restart }];
  });
  return mapToObject(entries, "pair", (pair) => [itemAt(pair, 0), itemAt(pair, 1)]);
}

/** What the sites make of their one proxy, which is replaced when this changes. */
export function proxyViewOf(services: readonly Canonical[]): Value {
  const proxies = merge(...services.map(({ serviceFields }) => serviceFields.proxy));
  const shared = filtered(proxies, (_value, name) => contains(PROXY_WIDE, name));
  return { [PROXY_NAME]: { settings: mapToObject(shared, "k, v", (value, key) => [key, hiddenData(value)]) } };
}

/** The first are listed even where unset, so that one that only the apply will give leaves the others known. */
function shown({ given, fileEnv }: Member, fields: ValueMap): ValueMap {
  const { name, env, image, secrets, files, command, args, redeployToken, ...settings } = fields;
  const fromFile = mapToObject(fileEnv, "k, v", (value, key) => [key, call("sensitive", value)]);
  const own = mapToObject(get(given, "env"), "k, v", (value, key) => [key, convert("string", value)]);
  const lines = {
    image,
    secrets,
    command: hiddenData(command),
    args: hiddenData(args),
    redeployToken: redeployToken && hiddenData(redeployToken),
    files: files && mapToObject(files, "", (file, path) => [path, hiddenFile(given, file, path)]),
    env: merge(fromFile, hiddenEntries(own)),
    settings: mapToObject(compact(settings), "k, v", (value, key) => [key, hiddenData(value)]),
  };
  return Object.fromEntries(Object.entries(lines).filter(([, value]) => value !== undefined));
}

function hiddenFile(container: Member["given"], file: Value, path: Value): Value {
  const given = itemAt(get(container, "files"), path);
  return hiddenIf(or(get(given, "contentBase64") !== null, holdsPassword(get(given, "content"))), file);
}

/** Text that changes if the container restarts. In an overlap, all of a service's containers are started anew. */
function restartOf(member: Member, canonical: Canonical, service: Value<ResolvedService>): Value {
  const hashOf = (members: readonly Member[], isOverlap: boolean): Value => {
    const causes = members.map((each) =>
      quoted([causesOf(each, canonical, isOverlap), sharedNetwork(canonical, service)]),
    );
    return substring(revealed(sha1(quoted(sort(causes)))), 0, 8);
  };
  if (member === canonical.containers[0] && get(service, "schedule") !== null) {
    return text`from its next run (${hashOf([member], false)})`;
  }
  return when(
    get(service, "overlaps"),
    text`with no gap in service (${hashOf(canonical.containers, true)})`,
    text`with a gap in service (${hashOf([member], false)})`,
  );
}

/** What restarts a container when it changes, besides its network. */
function causesOf(member: Member, canonical: Canonical, isOverlap: boolean): Value {
  const { fields, sources } = member;
  const own = Object.fromEntries(Object.entries(fields).filter(([name]) => !AGENT_SIDE_FIELDS.includes(name)));
  const volumes = sortedByKey(sources, "source", (source) => [fieldValue(source, "name"), source]);
  const content = compact(merge(canonical.spec, { dependsOn: null, aliases: null }));
  const revision = when(hasNewMemory(member, canonical.tasks, isOverlap), quoted(content), "");
  return [compact(own), volumes, canonical.serviceFields.redeployToken, revision];
}

/** A network of the service's own has the hosts and the sysctls of all its containers. */
function sharedNetwork(
  { containers, serviceFields: { ports, proxy } }: Canonical,
  service: Value<ResolvedService>,
): Value {
  const isInServices = get(service, "isInServices") === true;
  const knowsNames = isInServices || hasAny(get(service, "dependsOn"));
  if (!isInServices && proxy === null && hasAny(ports) === false) return knowsNames;
  const ofAll = (name: string): Value => merge(...containers.map(({ fields }) => fields[name]));
  return [
    isInServices,
    knowsNames,
    ports,
    byName(ofAll("extraHosts")),
    byName(filtered(ofAll("sysctls"), (_value, name) => matches(name, /^net\./))),
  ];
}

function byName(map: Value): Value {
  return mapToList(map, "name, value", (value, name) => [name, value]);
}

/** A memory volume that a task fills is new with each revision, and in an overlap so are the others then. */
function hasNewMemory(container: Member, tasks: readonly Member[], isOverlap: boolean): Value {
  const inMemory = ({ given }: Member): Value<Volume>[] =>
    (get(given, "volumes") as Value<Volume>[]).filter((volume) => get(volume, "memory") !== null);
  const nameOf = (volume: Value<Volume>): Value => get(volume, "memory", "name");
  const verdicts = tasks
    .flatMap(inMemory)
    .flatMap((filled) =>
      inMemory(container).map((own) =>
        and(not(get(filled, "readOnly")), or(isOverlap, equals(nameOf(own), nameOf(filled)))),
      ),
    );
  return or(...verdicts);
}
