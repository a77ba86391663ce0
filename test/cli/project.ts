// A project on Google's stand-in, whose VMs run nothing: the test writes what their agents would.
import { until } from "../sandbox";
import { endpointEnv } from "../sandbox/google";
import { Harness, items, machine, REGION, ZONE } from "../sandbox/google/test/harness";

export const [OLD, NEW] = ["01d", "4f2a"].map((start) => start.padEnd(64, "0"));
export const WEB = ["web", "--zone", "us-central1-a"];
export const API = ["api", "--region", "us-central1"];

const declaring = (revision: string) => ({ "container-vm-revision": revision, "container-vm-declaration": "{}" });

export class Project extends Harness {
  /** Points the commands of this process at it. */
  async use(): Promise<this> {
    const address = await this.address;
    const own = { GOOGLE_PROJECT: "test", GOOGLE_OAUTH_ACCESS_TOKEN: this.google.accessToken };
    Object.assign(process.env, endpointEnv(`http://${address}`), own, { GCE_METADATA_HOST: address });
    return this;
  }

  async addVm(name: string, metadata: Record<string, string> = declaring(NEW)): Promise<void> {
    await this.createVm(name, { metadata: { items: items({ "enable-guest-attributes": "TRUE", ...metadata }) } });
  }

  /** The regional group api, on `OLD` but for one canary on `NEW`. Gives the names of its VMs, the canary's last. */
  async addGroup(targetSize = 3): Promise<string[]> {
    for (const [name, revision] of Object.entries({ old: OLD, new: NEW })) {
      const metadata = { items: items({ "enable-guest-attributes": "TRUE", ...declaring(revision) }) };
      await this.change("POST", "global/instanceTemplates", { name, properties: { ...machine, metadata } });
    }
    const version = (name: string) => ({ name, instanceTemplate: `global/instanceTemplates/${name}` });
    const versions = [version("old"), { ...version("new"), targetSize: { fixed: 1 } }];
    await this.change("POST", `${REGION}/instanceGroupManagers`, {
      name: "api",
      baseInstanceName: "api",
      targetSize,
      versions,
    });
    const members = await until(
      "the group",
      () => this.google.group("api").isStable && this.google.group("api").members,
    );
    const on = (wanted: string) => members.filter(({ template }) => template === wanted).map(({ name }) => name);
    return [...on("old").sort((one, other) => one.localeCompare(other)), ...on("new")];
  }

  async deleteVm(name: string): Promise<void> {
    await this.change("DELETE", `${ZONE}/instances/${name}`);
  }

  /** With no `deploys`, it is a report of the first release's agent. */
  report(name: string, deploys?: object[], fields: object = {}): void {
    const history = deploys?.map((deploy) => JSON.stringify(deploy)).join("\n");
    const status = { format: 1, instanceId: this.google.instance(name)!.id, time: Date.now() / 1000, state: "running" };
    this.google.setGuestAttribute(name, "container-vm/status", JSON.stringify({ ...status, history, ...fields }));
  }
}
