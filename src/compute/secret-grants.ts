import type { ITerraformDependable, TerraformProvider } from "cdktf";
import type { Construct } from "constructs";
import type { Subjects } from "../terraform/checks";
import { get, isEmpty, mapToList } from "../terraform/collections";
import { define } from "../terraform/elements";
import { call, code, type Value } from "../terraform/expression";
import { isNull, or, revealed, when } from "../terraform/logic";
import type { Input } from "../terraform/props";
import { matches, text } from "../terraform/text";
import { google } from "./bindings";
import type { MachineOptions } from "./machine-options";

/** One grant for each secret, however many containers and files use it. */
export function grantSecretAccess(
  scope: Construct,
  input: Input<MachineOptions>,
  secrets: Subjects,
  provider?: TerraformProvider,
): ITerraformDependable | undefined {
  if (input.grantSecretAccess === false || isEmpty(secrets.byPath) === true) return undefined;
  const names = mapToList(secrets.byPath, "secret", nameOf, () => input.grantSecretAccess);
  return define(
    scope,
    "secret_access",
    google.SecretManagerSecretIamMember,
    {
      project: input.project === null ? undefined : when(isFullName(code("each.key")), null, input.project),
      secretId: code("each.key"),
      role: "roles/secretmanager.secretAccessor",
      member: text`serviceAccount:${input.serviceAccount}`,
    },
    {
      comment: "A grant that is no longer needed goes last, when the container that used it has been replaced.",
      forEach: revealed(call("toset", names)),
      provider,
      lifecycle: { createBeforeDestroy: true },
    },
  ).element;
}

/** The VM's project is left out: a grant whose key changes is made again and then revoked, which leaves none. */
function nameOf(secret: Value): Value {
  const [id, project] = [get(secret, "secret"), get(secret, "project")];
  return when(or(isFullName(id), isNull(project)), id, text`projects/${project}/secrets/${id}`);
}

function isFullName(name: Value): Value {
  return matches(name, /^projects\//);
}
