import type { IncomingMessage, ServerResponse } from "node:http";
import type { Egress, GoogleSide, Hypervisor } from "../contract";
import { clone, type Json, mergePatch, timestamp } from "./api/json";
import { Cloud } from "./cloud";
import { Addresses } from "./compute/addresses";
import { serveCatalog } from "./compute/catalog";
import { Disks } from "./compute/disks";
import { Firewalls } from "./compute/firewalls";
import { Images } from "./compute/images";
import { metadataOf, toMetadataField } from "./compute/instance-fields";
import { serveInstances } from "./compute/instance-routes";
import { Instances } from "./compute/instances";
import { nameOf } from "./compute/links";
import { Networks } from "./compute/networks";
import type { FaultOptions, MetadataFault } from "./faults";
import { serveAutoscalers } from "./groups/autoscalers";
import { serveHealthChecks } from "./groups/health";
import { GroupManagers, type GroupSummary } from "./groups/managers";
import { serveTemplates } from "./groups/templates";
import { Logging, resourceOf } from "./logging";
import { GuestAttributes } from "./metadata/guest-attributes";
import { type MetadataRequest, MetadataServer } from "./metadata/server";
import { ArtifactRegistry } from "./services/artifact-registry";
import { serveProjects } from "./services/projects";
import { SecretManager, type SecretState } from "./services/secret-manager";
import { ServiceAccounts } from "./services/service-accounts";

export { DEFAULT_ACCOUNT, GROUPS_ACCOUNT, PROJECT_NUMBER } from "./access";
export { endpointEnv } from "./endpoints";

export interface GoogleOptions {
  readonly project: string;
  readonly hypervisor: Hypervisor;
  /**
   * Multiplies the delays that Google's side keeps: the time between health probes, and autohealing's initial delay.
   * @default 1
   */
  readonly timeScale?: number;
  /**
   * Multiplies the minute in which a VM's guest attributes take ten queries.
   * @default 1
   */
  readonly pollScale?: number;
}

/**
 * A stand-in for Google's side of one project. It starts with the `default` network, whose subnetworks have no Private
 * Google Access, the default service account, and the regions us-central1 and europe-west1.
 */
export class Google implements GoogleSide {
  /** The deployer's token. It may do anything that `denyPermission` has not taken away. */
  readonly accessToken: string;
  /**
   * A Shared VPC host project. Its network and us-central1 subnetwork, both `shared`, have Private Google Access. A group
   * can make VMs there once `GROUPS_ACCOUNT` has `roles/compute.networkUser` in that project.
   */
  readonly hostProject: string;
  /** Every API request so far, as "METHOD /path?query". */
  readonly requests: string[];
  /** The requests that the stand-in has no route for. A test should end with none. */
  readonly unknownRoutes: string[];

  private readonly cloud: Cloud;
  private readonly accounts: ServiceAccounts;
  private readonly images: Images;
  private readonly networks: Networks;
  private readonly firewalls: Firewalls;
  private readonly instances: Instances;
  private readonly managers: GroupManagers;
  private readonly attributes: GuestAttributes;
  private readonly metadataServer: MetadataServer;
  private readonly secrets: SecretManager;
  private readonly logging: Logging;
  private readonly registry: ArtifactRegistry;

  constructor({ project, hypervisor, timeScale = 1, pollScale = 1 }: GoogleOptions) {
    const cloud = (this.cloud = new Cloud(project, hypervisor, timeScale));
    this.accessToken = cloud.access.deployerToken;
    this.hostProject = cloud.hostProject;
    this.requests = cloud.api.requests;
    this.unknownRoutes = cloud.api.unknownRoutes;

    serveCatalog(cloud);
    serveProjects(cloud);
    const accounts = (this.accounts = new ServiceAccounts(cloud));
    const images = (this.images = new Images(cloud));
    const networks = (this.networks = new Networks(cloud));
    const guestAttributes = (this.attributes = new GuestAttributes(cloud, pollScale));
    const addresses = new Addresses(cloud, networks);
    const disks = new Disks(cloud, images);
    const instances = (this.instances = new Instances(cloud, { networks, addresses, disks, accounts }));
    serveInstances(cloud, { instances, addresses, accounts, guestAttributes });
    const firewalls = (this.firewalls = new Firewalls(cloud, networks));
    serveTemplates(cloud, { networks, images, accounts });
    serveHealthChecks(cloud);
    serveAutoscalers(cloud);
    this.managers = new GroupManagers(cloud, { instances, addresses, disks, firewalls });
    this.metadataServer = new MetadataServer(cloud, guestAttributes);
    this.secrets = new SecretManager(cloud);
    this.logging = new Logging(cloud);
    this.registry = new ArtifactRegistry(cloud);
  }

  /** Ends Google's own activity, and waits for the changes under way. Running VMs are the hypervisor's to stop. */
  async close(): Promise<void> {
    this.cloud.events.emit("close");
    await this.cloud.operations.settled();
  }

  // What the machines ask: see `GoogleSide`.

  handleApi(request: IncomingMessage, response: ServerResponse): void {
    void this.cloud.api.handle(request, response);
  }

  handleMetadata(machineId: string, request: IncomingMessage, response: ServerResponse): void {
    const instance = this.find("instance", machineId);
    if (instance) void this.metadataServer.handle(instance, request, response);
    else response.writeHead(503).end();
  }

  egress(machineId: string): Egress {
    const instance = this.find("instance", machineId);
    return instance ? this.networks.egress(instance) : "none";
  }

  mayPull(accessToken: string, repository: string): boolean {
    return this.registry.mayPull(accessToken, repository);
  }

  recordPush(reference: string, digest: string): void {
    this.registry.recordPush(reference, digest);
  }

  // Looking. A VM is given by its name or its id.

  /** A copy of the VM as the API shows it. */
  instance(name: string): Json | undefined {
    const instance = this.find("instance", name);
    return instance && clone(instance);
  }

  /** A zonal or regional managed group, with its members and their health. */
  group(name: string): GroupSummary {
    return this.managers.summarize(this.get("instanceGroupManager", name));
  }

  /** Copies of all Compute Engine resources of a kind, such as "instance", "disk", "snapshot" or "instanceTemplate". */
  resources(kind: string): Json[] {
    return this.cloud.store.ofKind(kind).map(clone);
  }

  /** The VM's metadata, by key. */
  metadata(name: string): Record<string, string> {
    return metadataOf(this.get("instance", name));
  }

  /** What the VM has written, by "namespace/key". */
  guestAttributes(name: string): Record<string, string> {
    return Object.fromEntries(this.attributes.of(this.get("instance", name)));
  }

  /** How many queries of guest attributes, from inside or outside, were over a VM's limit. */
  refusedGuestAttributeQueries(): number {
    return this.attributes.refusals;
  }

  /** The requests that the VM has made to its metadata server, oldest first. */
  metadataRequests(name: string): readonly MetadataRequest[] {
    return this.metadataServer.logOf(this.get("instance", name).id);
  }

  /** Whether the network's firewall rules let `source`, an IP or a range, reach a TCP port of the VM. */
  firewallAdmits(name: string, source: string, port: number): boolean {
    return this.firewalls.admits(this.get("instance", name), source, port);
  }

  // Setting the scene.

  /** Publishes a new COS image in a family such as "cos-stable", and returns its name. */
  releaseImage(family: string, daysAgo = 0): string {
    return backdated(this.images.release(family), daysAgo).name;
  }

  /** Has the API say that a VM was made this long ago. */
  backdateInstance(name: string, daysAgo: number): void {
    backdated(this.get("instance", name), daysAgo);
  }

  /** Turns Private Google Access on or off for the subnetworks of that name. */
  setPrivateGoogleAccess(enabled: boolean, subnetwork = "default"): void {
    for (const found of this.cloud.store.ofKind("subnetwork")) {
      if (found.name === subnetwork) found.privateIpGoogleAccess = enabled;
    }
  }

  /** Creates a service account with no roles, and returns its email. A VM can only use an account that exists. */
  addServiceAccount(accountId: string): string {
    return this.accounts.add(this.cloud.project, accountId).email;
  }

  /** A new token that expires after that long: of a service account, or else of the deployer. */
  issueToken(seconds: number, email?: string): string {
    return this.cloud.access.issueToken({ email }, seconds);
  }

  /** Adds a version to a secret, which is created if need be, and returns the version's number. */
  addSecret(id: string, value: string | Buffer, project = this.cloud.project, region?: string): string {
    const path = `projects/${project}/${region ? `locations/${region}/` : ""}secrets/${id}`;
    if (!this.secrets.has(path)) this.secrets.create(path, region ? {} : { replication: { automatic: {} } });
    return nameOf(this.secrets.addVersion(path, Buffer.from(value)).name);
  }

  /** Disables, enables or destroys a version of a secret. */
  setSecretState(id: string, version: string, state: SecretState): void {
    this.secrets.setState(`projects/${this.cloud.project}/secrets/${id}/versions/${version}`, state);
  }

  /** Gives an account a role: on the project, on a part of it such as "secrets/db", or on a full "projects/…" path. */
  grant(email: string, role: string, resource?: string): void {
    this.cloud.access.grant(this.policyPath(resource), role, `serviceAccount:${email}`);
  }

  /** Sets how long grants that are made through the API take to have effect, those made already too. At first, 5 s. */
  delayGrants(seconds: number): void {
    this.cloud.access.grantDelaySeconds = seconds;
  }

  /** Undoes `grant`. */
  revoke(email: string, role: string, resource?: string): void {
    this.cloud.access.revoke(this.policyPath(resource), role, `serviceAccount:${email}`);
  }

  /** Sets the work that a group's autoscaler sees, in fully busy VMs: 1.5 needs three VMs at a target of 0.5. */
  setLoad(group: string, load: number): void {
    this.managers.groupOf(this.get("instanceGroupManager", group)).load = load;
  }

  /** Stores an entry as a VM's logging agent would. Times are in milliseconds; by default it arrives as it is written. */
  writeLog(name: string, log: string, jsonPayload: Json, time = Date.now(), receivedAt = time): void {
    const { project } = this.cloud;
    const origin = {
      logName: `projects/${project}/logs/${log}`,
      resource: resourceOf(this.get("instance", name), project),
    };
    this.logging.write({ ...origin, timestamp: new Date(time).toISOString(), jsonPayload }, receivedAt);
  }

  /** Forgets past reads of the logs, for tests that are faster than Google's limit. */
  resetLogReads(): void {
    this.logging.resetRateLimit();
  }

  // Acting behind Terraform's back.

  /** Sets metadata keys by hand; null removes one. */
  editMetadata(name: string, changes: Record<string, string | null>): void {
    const instance = this.get("instance", name);
    instance.metadata = toMetadataField(mergePatch(metadataOf(instance), changes));
    this.cloud.events.emit("change");
  }

  /** Writes "namespace/key" as any process on the VM could, but outside the rate limit. */
  setGuestAttribute(name: string, key: string, value: string): void {
    this.attributes.of(this.get("instance", name)).set(key, value);
  }

  /** Shuts the VM down, and resolves once it is off. */
  stop(name: string): Promise<void> {
    return this.act(name, (instance) => this.instances.stop(instance));
  }

  /** Starts a stopped VM, and resolves once the power is on. */
  start(name: string): Promise<void> {
    return this.act(name, (instance) => this.instances.start(instance));
  }

  /** Cuts the power with no shutdown, and resolves once it is back on. */
  reset(name: string): Promise<void> {
    return this.act(name, (instance) => this.instances.reset(instance));
  }

  /** Takes a spot VM away, with 30 s to shut down. A group then recreates its member. */
  preempt(name: string): Promise<void> {
    return this.act(name, (instance) => this.instances.preempt(instance));
  }

  /** Makes `lastStartTimestamp` say that the VM started that long ago. */
  backdateStart(name: string, seconds: number): void {
    this.get("instance", name).lastStartTimestamp = timestamp(new Date(Date.now() - seconds * 1000));
  }

  // Faults. Each lasts until `clearFaults()`.

  /** Makes the API answer with a status such as 503 or 429. */
  failApi(status: number, options: FaultOptions = {}): void {
    this.cloud.faults.api.add(status, options);
  }

  /** Makes every VM's metadata server misbehave, in its answers to waits already under way too. */
  failMetadata(fault: MetadataFault, options: FaultOptions = {}): void {
    this.cloud.faults.metadata.add(fault, options);
  }

  /** Takes a permission such as "compute.instances.getGuestAttributes" from the deployer. */
  denyPermission(permission: string): void {
    this.cloud.faults.deniedPermissions.add(permission);
  }

  /** Makes the API answer 401 to the deployer's token, or for good to one from `issueToken`. */
  expireToken(token?: string): void {
    if (token) this.cloud.access.revokeToken(token);
    else this.cloud.faults.deployerTokenExpired = true;
  }

  /** Enforces the organization policy `compute.disableGuestAttributesAccess`. */
  forbidGuestAttributes(): void {
    this.cloud.faults.guestAttributesForbidden = true;
  }

  /** Leaves a zone no room to create or start a VM. Those that run there keep running. */
  exhaustZone(zone: string): void {
    this.cloud.faults.exhaustedZones.add(zone);
  }

  /** Has a group send its first probe this long, in scaled time, after it gets a health check. Google allows 600 s. */
  delayHealthMonitoring(seconds: number): void {
    this.cloud.faults.monitoringDelaySeconds = seconds;
  }

  /** Ends all of the faults above. */
  clearFaults(): void {
    this.cloud.faults.clear();
  }

  private find(kind: string, nameOrId: string): Json | undefined {
    return this.cloud.store.ofKind(kind).find(({ name, id }) => name === nameOrId || id === nameOrId);
  }

  private get(kind: string, nameOrId: string): Json {
    const resource = this.find(kind, nameOrId);
    if (!resource) throw new Error(`The sandbox has no ${kind} "${nameOrId}"`);
    return resource;
  }

  private async act(name: string, action: (instance: Json) => Promise<void>): Promise<void> {
    const instance = this.get("instance", name);
    await this.cloud.operations.enqueue(instance, () => action(instance));
  }

  private policyPath(resource?: string): string {
    if (resource?.startsWith("projects/")) return resource;
    return [`projects/${this.cloud.project}`, resource].filter(Boolean).join("/");
  }
}

function backdated(resource: Json, days: number): Json {
  return Object.assign(resource, { creationTimestamp: new Date(Date.now() - days * 86_400_000).toISOString() });
}
