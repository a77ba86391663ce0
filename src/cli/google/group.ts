// A managed instance group, as the API shows it.
import { resourcePath, type ComputeApi } from "./compute";

export interface Version {
  readonly instanceTemplate: string;
  /** A canary has `fixed` or `percent`. The API adds `calculated` to every version. */
  readonly targetSize?: { readonly fixed?: number; readonly percent?: number };
}

export interface Group {
  readonly baseInstanceName: string;
  readonly instanceTemplate: string;
  readonly versions?: readonly Version[];
  readonly targetSize?: number;
  readonly allInstancesConfig?: { readonly properties?: { readonly metadata?: Record<string, string> } };
  readonly status?: { readonly versionTarget?: { readonly isReached?: boolean } };
}

export interface Member {
  /** A regional group lists a member before it has chosen a zone, and so a link, for it. */
  readonly instance?: string;
  readonly name?: string;
  /** These two are there only while its VM exists. */
  readonly id?: string;
  readonly instanceStatus?: string;
  readonly currentAction?: string;
  readonly version?: Version;
  readonly lastAttempt?: { readonly errors?: { readonly errors?: readonly { readonly message?: string }[] } };
}

export async function listMembers(api: ComputeApi, path: string): Promise<Member[]> {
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
export function targetVersion(group: Group, member: Member): Version {
  const own = group.versions?.find((version) => templateOf(version) === templateOf(member.version));
  return own ?? group.versions?.find((version) => !isCanary(version)) ?? { instanceTemplate: group.instanceTemplate };
}

export function templateOf(version?: Version): string {
  return resourcePath(version?.instanceTemplate ?? "").split("?")[0];
}

export function isCanary({ targetSize }: Version): boolean {
  return (targetSize?.fixed ?? targetSize?.percent) !== undefined;
}
