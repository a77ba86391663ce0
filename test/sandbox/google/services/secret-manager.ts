import crc32c from "crc-32/crc32c";
import { PROJECT_NUMBER } from "../access";
import { ApiError, badRequest } from "../api/errors";
import { type Json, page } from "../api/json";
import type { Cloud } from "../cloud";
import { servePolicies } from "./policies";

const SECRET = "projects/*/(?:locations/*/)?secrets/*";
const VERSION = `${SECRET}/versions/*`;
const MAX_PAYLOAD_BYTES = 64 * 1024;

export type SecretState = "ENABLED" | "DISABLED" | "DESTROYED";

interface Secret {
  readonly resource: Json;
  readonly versions: { resource: Json; data: Buffer }[];
}

export class SecretManager {
  private readonly secrets = new Map<string, Secret>();

  constructor(private readonly cloud: Cloud) {
    const { api } = cloud;
    api.route("POST", "/v1/(projects/*)/secrets", "secretmanager.secrets.create", ({ path, query, body }) =>
      this.create(`${path}/secrets/${query.get("secretId")}`, body),
    );
    api.route("GET", `/v1/(${SECRET})`, "secretmanager.secrets.get", ({ path }) => this.secret(path).resource);
    api.route("PATCH", `/v1/(${SECRET})`, "secretmanager.secrets.update", ({ path, query, body }) => {
      const { resource } = this.secret(path);
      for (const field of query.get("updateMask")?.split(",") ?? []) resource[field] = body[field];
      return resource;
    });
    api.route("DELETE", `/v1/(${SECRET})`, "secretmanager.secrets.delete", ({ path }) => {
      this.secret(path);
      this.secrets.delete(path);
      cloud.access.setPolicy(path, {});
      return {};
    });
    servePolicies(cloud, SECRET, "secretmanager.secrets", (path) => this.secret(path));

    api.route("POST", `/v1/(${SECRET}):addVersion`, "secretmanager.versions.add", ({ path, body }) =>
      this.addVersion(path, Buffer.from(body.payload?.data ?? "", "base64")),
    );
    api.route("GET", `/v1/(${SECRET})/versions`, "secretmanager.versions.list", ({ path, query }) =>
      page(
        "versions",
        this.secret(path)
          .versions.map(({ resource }) => resource)
          .reverse(),
        query,
      ),
    );
    api.route("GET", `/v1/(${VERSION})`, "secretmanager.versions.get", ({ path }) => this.version(path).resource);
    api.route("GET", `/v1/(${VERSION}):access`, "secretmanager.versions.access", ({ path, host }) =>
      this.access(path, host),
    );
    const states = { enable: "ENABLED", disable: "DISABLED", destroy: "DESTROYED" } as const;
    for (const [verb, state] of Object.entries(states)) {
      api.route("POST", `/v1/(${VERSION}):${verb}`, `secretmanager.versions.${verb}`, ({ path }) =>
        this.setState(path, state),
      );
    }
  }

  has(path: string): boolean {
    return this.secrets.has(path);
  }

  create(path: string, fields: Json): Json {
    const name = this.publicName(path);
    if (!/\/secrets\/[\w-]{1,255}$/.test(path)) throw badRequest(`The secret ID in [${name}] is not valid.`);
    if (!fields.replication && !path.includes("/locations/")) {
      throw badRequest("Secret must be provided with a replication policy.");
    }
    if (this.has(path)) throw new ApiError(409, "alreadyExists", `Secret [${name}] already exists.`);
    const resource = { ...fields, name, createTime: new Date().toISOString() };
    this.secrets.set(path, { resource, versions: [] });
    return resource;
  }

  addVersion(path: string, data: Buffer): Json {
    const { resource: secret, versions } = this.secret(path);
    if (data.length === 0) throw badRequest("Secret Payload cannot be empty.");
    if (data.length > MAX_PAYLOAD_BYTES) throw badRequest(`Secret Payload exceeds ${MAX_PAYLOAD_BYTES} bytes.`);
    const name = `${secret.name}/versions/${versions.length + 1}`;
    const resource = { name, createTime: new Date().toISOString(), state: "ENABLED" };
    versions.push({ resource, data });
    return resource;
  }

  setState(path: string, state: SecretState): Json {
    const { resource } = this.version(path);
    if (resource.state === "DESTROYED") throw wrongState(resource);
    return Object.assign(resource, { state });
  }

  private access(path: string, host: string): Json {
    const region = /^projects\/[^/]+\/locations\/([^/]+)/.exec(path)?.[1];
    // A client with a custom endpoint has only the one.
    if (host.endsWith(".googleapis.com") && host !== `secretmanager.${region ? `${region}.rep.` : ""}googleapis.com`) {
      throw badRequest(`${host} does not serve [${this.publicName(path)}].`);
    }
    const { resource, data } = this.version(path);
    if (resource.state !== "ENABLED") throw wrongState(resource);
    return { name: resource.name, payload: { data: data.toString("base64"), dataCrc32c: `${crc32c.buf(data) >>> 0}` } };
  }

  private secret(path: string): Secret {
    const secret = this.secrets.get(path);
    if (!secret) throw new ApiError(404, "notFound", `Secret [${this.publicName(path)}] not found or has no versions.`);
    return secret;
  }

  /** `latest` is the newest version, even if that one is disabled. */
  private version(path: string): Secret["versions"][number] {
    const [secretPath, id] = path.split("/versions/");
    const { resource, versions } = this.secret(secretPath);
    const version = id === "latest" ? versions.at(-1) : versions[Number(resource.versionAliases?.[id] ?? id) - 1];
    if (!version) throw new ApiError(404, "notFound", `Secret Version [${this.publicName(path)}] not found.`);
    return version;
  }

  private publicName(path: string): string {
    return path.replace(`projects/${this.cloud.project}/`, `projects/${PROJECT_NUMBER}/`);
  }
}

const wrongState = ({ name, state }: Json): ApiError =>
  new ApiError(400, "failedPrecondition", `Secret Version [${name}] is in ${state} state.`, "FAILED_PRECONDITION");
