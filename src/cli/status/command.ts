import { KEYS } from "../../container/metadata-keys";
import { ExitCode } from "../exit-code";
import { printLines, printableJson } from "../terminal";
import { ComputeApi, chooseProject, metadataValue } from "./compute-api";
import { groupStatus, type GroupStatus } from "./group";
import { statusTable } from "./table";
import { observe, vmStatus, type Instance } from "./vm";

export interface StatusOptions {
  readonly zone?: string;
  readonly region?: string;
  readonly group?: boolean;
  readonly project?: string;
  readonly json?: boolean;
}

export async function statusCommand(name: string, options: StatusOptions): Promise<ExitCode> {
  const location = `projects/${segment("project", chooseProject(options.project))}/${locationOf(options)}`;
  const isGroup = options.group || options.region !== undefined;
  const path = `${location}/${isGroup ? "instanceGroupManagers" : "instances"}/${segment("name", name)}`;

  const api = await ComputeApi.connect();
  const { instances, unfinished } = await (isGroup ? groupStatus(api, path) : singleStatus(api, path));
  const verdicts = instances.map((instance) => instance.inSync);
  const inSync = unfinished || verdicts.includes(false) ? false : verdicts.includes(null) ? null : true;

  if (options.json) process.stdout.write(`${printableJson({ inSync, message: unfinished ?? null, instances })}\n`);
  else printLines(process.stdout, [...statusTable(instances), ...(unfinished ? ["", `${name}: ${unfinished}`] : [])]);
  return inSync === null ? ExitCode.TROUBLE : inSync ? ExitCode.OK : ExitCode.DIFFERS;
}

async function singleStatus(api: ComputeApi, path: string): Promise<GroupStatus> {
  const instance = await api.find<Instance>(path);
  if (!instance) {
    throw new Error(`${path} does not exist; check the name, zone and project, or add --group for a group`);
  }
  const wanted = metadataValue(instance.metadata, KEYS.revision);
  return { instances: [vmStatus(path, wanted, await observe(api, instance, wanted))] };
}

function locationOf({ zone, region }: StatusOptions): string {
  if (zone !== undefined) return `zones/${segment("zone", zone)}`;
  if (region !== undefined) return `regions/${segment("region", region)}`;
  throw new Error("say where to look: --zone for a VM or a zonal group, or --region for a regional group");
}

/** Older project ids have a domain, as in `example.com:shop`. */
function segment(what: string, value: string): string {
  if (/^[a-z0-9][a-z0-9.:-]*$/.test(value)) return value;
  throw new Error(
    `${what} ${JSON.stringify(value)} is not valid; use its short form, of lowercase letters, digits and "-"`,
  );
}
