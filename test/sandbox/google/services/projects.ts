import { PROJECT_NUMBER } from "../access";
import type { Cloud } from "../cloud";
import { servePolicies } from "./policies";

/** Resource Manager: a project's number and its IAM policy. */
export function serveProjects(cloud: Cloud): void {
  const find = (path: string): string => cloud.store.get(path).name;
  servePolicies(cloud, "projects/*", "resourcemanager.projects", find);
  cloud.api.route("GET", "/v1/(projects/*)", "resourcemanager.projects.get", ({ path }) => {
    const name = find(path);
    const projectNumber = name === cloud.project ? PROJECT_NUMBER : "210987654321";
    return { name, projectId: name, projectNumber, lifecycleState: "ACTIVE" };
  });
  cloud.api.route("GET", "/v1/(projects/*)/billingInfo", "resourcemanager.projects.get", ({ path }) => ({
    name: `${path}/billingInfo`,
    projectId: find(path),
  }));
}
