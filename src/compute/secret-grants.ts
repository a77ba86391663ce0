import type { ITerraformDependable, TerraformProvider } from "cdktf";
import type { Construct } from "constructs";
import type { Secret } from "../container/secret";
import type { Subjects } from "../terraform/checks";
import { get, isEmpty, mapToList } from "../terraform/collections";
import { define } from "../terraform/elements";
import { call, code, isList, type Value } from "../terraform/expression";
import { isNull, or, revealed, when } from "../terraform/logic";
import type { Input } from "../terraform/props";
import { matches, text } from "../terraform/text";
import { google } from "./bindings";
import type { MachineOptions } from "./machine-options";

/** One grant for each secret, however many containers and files use it. */
export function grantSecretAccess(
  scope: Construct,
  input: Input<MachineOptions>,
  secrets: Subjects<Secret>,
  provider?: TerraformProvider,
): ITerraformDependable | undefined {
  if (input.grantSecretAccess === false || isEmpty(secrets.byPath) === true) return undefined;
  const names = mapToList(secrets.byPath, "secret", nameOf, () => input.grantSecretAccess);
  // `create_before_destroy` keeps an old grant until the new revision runs, but spreads to all that the grants refer
  // to. That is harmless only if the secrets were picked out at synth, and not from the whole container.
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
      comment: "No create_before_destroy: it would spread to all that the container refers to, such as another VM.",
      forEach: revealed(call("toset", names)),
      provider,
      lifecycle: isList(names) ? { createBeforeDestroy: true } : undefined,
    },
  ).element;
}

/** The VM's project is left out: a grant whose key changes is both made and revoked, which can leave none. */
function nameOf(secret: Value<Secret>): Value {
  const [id, project] = [get(secret, "secret"), get(secret, "project")];
  return when(or(isFullName(id), isNull(project)), id, text`projects/${project}/secrets/${id}`);
}

function isFullName(name: Value): Value {
  return matches(name, /^projects\//);
}
