// What a run asks of Compute Engine itself. Terraform makes every change.
import { ApiError, type Credentials } from "../../src/cli/google/api";
import { ComputeApi, type Instance } from "../../src/cli/google/compute";
import type { Settings } from "./settings";

export interface Reply {
  readonly status: number;
  /** The answer's JSON or, with any status but 200, Google's message. */
  readonly text: string;
}

export interface Operation {
  readonly targetId?: string;
  readonly operationType?: string;
}

export interface Vm extends Instance {
  readonly machineType: string;
  readonly cpuPlatform?: string;
  readonly disks: readonly { readonly source: string }[];
  readonly networkInterfaces: readonly { readonly accessConfigs?: readonly { readonly natIP?: string }[] }[];
}

export class Project extends ComputeApi {
  readonly zonePath: string;
  readonly globalPath: string;

  constructor(
    private readonly settings: Pick<Settings, "project" | "zone" | "name">,
    credentials: Credentials,
  ) {
    super(credentials);
    this.zonePath = `projects/${settings.project}/zones/${settings.zone}`;
    this.globalPath = `projects/${settings.project}/global`;
  }

  vmPath(suffix: string): string {
    return `${this.zonePath}/instances/${this.settings.name}-${suffix}`;
  }

  /** One of a VM's guest attributes, or all of them. With no retry, as a check looks for Google's refusal. */
  async guestAttributes(vmPath: string, key?: string): Promise<Reply> {
    const query = key ? `variableKey=${encodeURIComponent(key)}` : "queryPath=";
    try {
      const reply = await this.call(`${vmPath}/getGuestAttributes?${query}`, { attempts: 1 });
      return { status: 200, text: JSON.stringify(reply) };
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return { status: error.status, text: error.message.replace(/^.*? for \S+: /, "") };
    }
  }

  /** With the filter that the wait sends. */
  operationsOf(vmId: string): Promise<Operation[]> {
    return this.list(`${this.zonePath}/operations`, `(targetId = ${vmId})`);
  }

  named<Resource>(collection: string): Promise<Resource[]> {
    return this.list(collection, `name eq "${this.settings.name}.*"`);
  }

  /** The paths of all that bears the run's name, whatever Terraform knows of it. */
  async leftovers(): Promise<string[]> {
    const { project, zone } = this.settings;
    const collections = [
      ...["instanceGroupManagers", "instances", "disks"].map((kind) => `${this.zonePath}/${kind}`),
      ...["instanceTemplates", "healthChecks", "firewalls", "snapshots"].map((kind) => `${this.globalPath}/${kind}`),
      `projects/${project}/regions/${zone.replace(/-[^-]+$/, "")}/subnetworks`,
      `${this.globalPath}/networks`,
    ];
    const found = collections.map(async (collection) =>
      (await this.named<{ name: string }>(collection)).map(({ name }) => `${collection}/${name}`),
    );
    return (await Promise.all(found)).flat();
  }

  private async list<Resource>(collection: string, filter: string): Promise<Resource[]> {
    const items: Resource[] = [];
    let pageToken: string | undefined;
    do {
      const next = pageToken ? `&pageToken=${encodeURIComponent(pageToken)}` : "";
      const page = await this.get<{ items?: Resource[]; nextPageToken?: string }>(
        `${collection}?filter=${encodeURIComponent(filter)}${next}`,
      );
      items.push(...(page.items ?? []));
      pageToken = page.nextPageToken;
    } while (pageToken);
    return items;
  }
}
