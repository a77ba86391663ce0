import { KEYS } from "../../container/metadata-keys";
import { mapConcurrently, oncePerKey } from "../concurrency";
import { messageOf, printable } from "../terminal";
import { metadataValue, resourcePath, type ComputeApi, type Metadata } from "./compute-api";
import { cannotTell, observe, vmStatus, type Instance, type Observation, type VmStatus } from "./vm";

interface Version {
  readonly instanceTemplate: string;
  /** A canary has `fixed` or `percent`. The API adds `calculated` to every version. */
  readonly targetSize?: { readonly fixed?: number; readonly percent?: number };
}

interface Group {
  readonly instanceTemplate: string;
  readonly versions?: readonly Version[];
  readonly targetSize?: number;
  readonly allInstancesConfig?: { readonly properties?: { readonly metadata?: Record<string, string> } };
  readonly status?: { readonly versionTarget?: { readonly isReached?: boolean } };
}

interface Member {
  /** A regional group lists a member before it has chosen a zone, and so a link, for it. */
  readonly instance?: string;
  readonly name?: string;
  readonly currentAction?: string;
  readonly version?: Version;
  readonly lastAttempt?: { readonly errors?: { readonly errors?: readonly { readonly message?: string }[] } };
}

export interface GroupStatus {
  readonly instances: VmStatus[];
  /** Why the group is not as it should be, even if all its members are. */
  readonly unfinished?: string;
}

export async function groupStatus(api: ComputeApi, path: string): Promise<GroupStatus> {
  const group = await api.get<Group>(path);
  const members = await listMembers(api, path);
  const revisionOf = oncePerKey(async (link) => {
    const template = await api.get<{ properties?: { metadata?: Metadata } }>(link);
    const override = group.allInstancesConfig?.properties?.metadata?.[KEYS.revision];
    return override ?? metadataValue(template.properties?.metadata, KEYS.revision);
  });

  const instances = await mapConcurrently(members, async (member) => {
    const version = targetVersion(group, member);
    const wanted = await revisionOf(templateOf(version));
    const link = member.instance ?? `/instances/${member.name}`;
    const status = vmStatus(link, wanted, await observeMember(api, member, wanted));
    return isCanary(version) ? { ...status, canary: true as const } : status;
  });
  instances.sort((one, other) => one.name.localeCompare(other.name));
  return { instances, unfinished: whyUnfinished(group, members) };
}

async function listMembers(api: ComputeApi, path: string): Promise<Member[]> {
  const members: Member[] = [];
  let query = "";
  do {
    const page = await api.get<{ managedInstances?: Member[]; nextPageToken?: string }>(
      `${path}/listManagedInstances${query}`,
      "POST",
    );
    members.push(...(page.managedInstances ?? []));
    query = page.nextPageToken ? `?pageToken=${encodeURIComponent(page.nextPageToken)}` : "";
  } while (query);
  return members;
}

/** A member's own version while that is one of the group's, as a canary's is. Otherwise, the group's main one. */
function targetVersion(group: Group, member: Member): Version {
  const own = group.versions?.find((version) => templateOf(version) === templateOf(member.version));
  return own ?? group.versions?.find((version) => !isCanary(version)) ?? { instanceTemplate: group.instanceTemplate };
}

function templateOf(version?: Version): string {
  return resourcePath(version?.instanceTemplate ?? "").split("?")[0];
}

function isCanary({ targetSize }: Version): boolean {
  return (targetSize?.fixed ?? targetSize?.percent) !== undefined;
}

/** Trouble with one member is no reason to say nothing of the others. */
async function observeMember(api: ComputeApi, member: Member, wanted: string | undefined): Promise<Observation> {
  try {
    const instance = member.instance && (await api.find<Instance>(member.instance));
    if (instance) return await observe(api, instance, wanted);
  } catch (error) {
    return cannotTell("unknown", messageOf(error));
  }
  const lastError = member.lastAttempt?.errors?.errors?.[0]?.message;
  const message = lastError ?? `the VM does not exist; the group's action on it is ${member.currentAction}`;
  return { state: "absent", inSync: false, message: printable(message) };
}

function whyUnfinished({ targetSize = 0, status }: Group, members: Member[]): string | undefined {
  if (members.length < targetSize) return `the group has ${members.length} of its ${targetSize} VMs`;
  return status?.versionTarget?.isReached === false ? "the group has not finished its rollout" : undefined;
}
