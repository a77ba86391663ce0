import { DEFAULT_ACCOUNT } from "../access";
import { ApiError, badRequest } from "../api/errors";
import { type Json, newId } from "../api/json";
import type { Cloud } from "../cloud";
import { nameOf, projectOf } from "../compute/links";
import { servePolicies } from "./policies";

const ACCOUNT = "projects/*/serviceAccounts/*";

export class ServiceAccounts {
  private readonly byEmail = new Map<string, Json>();

  constructor(private readonly cloud: Cloud) {
    const { api } = cloud;
    this.register(cloud.project, DEFAULT_ACCOUNT, { displayName: "Compute Engine default service account" });

    api.route("POST", "/v1/(projects/*)/serviceAccounts", "iam.serviceAccounts.create", ({ path, body }) =>
      this.add(projectOf(path), body.accountId, body.serviceAccount),
    );
    api.route("GET", `/v1/(${ACCOUNT})`, "iam.serviceAccounts.get", ({ path }) => this.get(path));
    api.route("PATCH", `/v1/(${ACCOUNT})`, "iam.serviceAccounts.update", ({ path, body }) => {
      const { displayName, description } = body.serviceAccount;
      return Object.assign(this.get(path), { displayName, description });
    });
    api.route("DELETE", `/v1/(${ACCOUNT})`, "iam.serviceAccounts.delete", ({ path }) => {
      this.byEmail.delete(this.get(path).email);
      return {};
    });
    servePolicies(cloud, ACCOUNT, "iam.serviceAccounts", (path) => this.get(path));
  }

  add(project: string, accountId: string, fields: Json = {}): Json {
    if (!/^[a-z][-a-z0-9]{4,28}[a-z0-9]$/.test(accountId)) {
      throw badRequest(`The account ID "${accountId}" must be 6 to 30 lowercase letters, digits or hyphens.`);
    }
    const email = `${accountId}@${project}.iam.gserviceaccount.com`;
    if (this.byEmail.has(email)) {
      throw new ApiError(
        409,
        "alreadyExists",
        `Service account ${accountId} already exists within project ${project}.`,
      );
    }
    return this.register(project, email, fields);
  }

  /** Whether the deployer may give this account to a VM. */
  checkUsable(email: string): void {
    if (this.byEmail.has(email) && !this.cloud.faults.deniedPermissions.has("iam.serviceAccounts.actAs")) return;
    const message = `The user does not have access to service account '${email}'. Ask a project owner to grant you the iam.serviceAccountUser role on the service account.`;
    throw new ApiError(400, "serviceAccountAccessDenied", message);
  }

  private register(projectId: string, email: string, fields: Json): Json {
    const name = `projects/${projectId}/serviceAccounts/${email}`;
    const account = { ...fields, name, projectId, email, uniqueId: `10${newId()}`, etag: "MDEwMjE5MjA=" };
    this.byEmail.set(email, account);
    return account;
  }

  private get(path: string): Json {
    const account = this.byEmail.get(nameOf(path));
    if (!account) throw new ApiError(404, "notFound", "Unknown service account");
    return account;
  }
}
