import { PROJECT_NUMBER } from "../access";
import { ApiError } from "../api/errors";
import type { Json } from "../api/json";
import { metadataOf } from "../compute/instance-fields";
import { nameOf, projectOf } from "../compute/links";

/** What the metadata server knows of one VM, named as in a recursive reply. */
export function treeOf(instance: Json): Json {
  const [project, zone] = [projectOf(instance.selfLink), nameOf(instance.zone)];
  const flag = (value: boolean): string => (value ? "TRUE" : "FALSE");
  const accounts = instance.serviceAccounts.flatMap(({ email, scopes }: Json) =>
    ["default", email].map((name) => [name, { aliases: ["default"], email, scopes }]),
  );
  return {
    instance: {
      attributes: metadataOf(instance),
      disks: instance.disks.map(({ deviceName, index, mode, type }: Json) => ({ deviceName, index, mode, type })),
      hostname: instance.hostname || `${instance.name}.${zone}.c.${project}.internal`,
      id: BigInt(instance.id),
      machineType: `projects/${PROJECT_NUMBER}/machineTypes/${nameOf(instance.machineType)}`,
      name: instance.name,
      networkInterfaces: instance.networkInterfaces.map((nic: Json) => ({
        accessConfigs: nic.accessConfigs.map(({ natIP = "", type }: Json) => ({ externalIp: natIP, type })),
        ip: nic.networkIP,
        network: `projects/${PROJECT_NUMBER}/networks/${nameOf(nic.network)}`,
      })),
      scheduling: {
        automaticRestart: flag(instance.scheduling.automaticRestart),
        onHostMaintenance: instance.scheduling.onHostMaintenance,
        preemptible: flag(instance.scheduling.preemptible),
      },
      serviceAccounts: Object.fromEntries(accounts),
      tags: instance.tags.items,
      zone: `projects/${PROJECT_NUMBER}/zones/${zone}`,
    },
    project: { attributes: {}, numericProjectId: Number(PROJECT_NUMBER), projectId: project },
  };
}

export interface Entry {
  readonly body: string;
  readonly isJson?: boolean;
  readonly isListing?: boolean;
}

export const noSuchPath = (path: string): ApiError => new ApiError(404, "notFound", `${path} was not found.`);

/** Paths spell Google's names with hyphens, and the user's keys as they are. */
const segmentFor = (key: string, parent: string): string =>
  parent === "attributes" ? key : key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

const isDirectory = (node: unknown, name: string): boolean =>
  typeof node === "object" && !["aliases", "scopes", "tags"].includes(name);

export function read(tree: Json, path: string, query: URLSearchParams): Entry {
  let [node, name]: [any, string] = [tree, ""];
  for (const segment of path.split("/").filter(Boolean)) {
    const key = isDirectory(node, name) && Object.keys(node).find((key) => segmentFor(key, name) === segment);
    if (!key) throw noSuchPath(path);
    [node, name] = [node[key], segment];
  }
  const wantsJson = query.get("alt") === "json" || (typeof node === "object" && name === "tags");
  if (wantsJson || (isDirectory(node, name) && isSet(query, "recursive"))) return { body: toJson(node), isJson: true };
  if (!isDirectory(node, name)) return { body: Array.isArray(node) ? `${node.join("\n")}\n` : String(node) };
  const lines = Object.keys(node).map((key) => `${segmentFor(key, name)}${isDirectory(node[key], key) ? "/" : ""}\n`);
  return { body: lines.join(""), isListing: true };
}

export const isSet = (query: URLSearchParams, name: string): boolean => query.get(name)?.toLowerCase() === "true";

/** The instance id is a JSON number too large for `JSON.stringify`. */
function toJson(node: unknown): string {
  if (typeof node === "bigint") return String(node);
  if (typeof node !== "object" || node === null) return JSON.stringify(node);
  if (Array.isArray(node)) return `[${node.map(toJson).join(",")}]`;
  const members = Object.entries(node).map(([key, value]) => `${JSON.stringify(key)}:${toJson(value)}`);
  return `{${members.sort().join(",")}}`;
}
