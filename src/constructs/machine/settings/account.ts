import { STRUCTURAL_FLAG } from "../../../spec/rules";
import { SECRET } from "../../../spec/secret";
import { type Fields, pattern } from "../../../terraform/schema/schema";
import { blockIf } from "../../../terraform/stack/elements";
import { hasAny, isEmpty } from "../../../terraform/staged/collections";
import { and, isNull, isSet, not, or, when } from "../../../terraform/staged/logic";
import type { AccountOptions } from "./options";
import { type MachineInput, machineSetting, TEXT } from "./setting";

const FIELDS: Fields<AccountOptions> = {
  serviceAccount: {
    ...TEXT,
    rule: pattern(/^[^@:\s]+@[^@\s]+$/, "use the account's email"),
  },
  scopes: { kind: "list", item: TEXT },
  noServiceAccount: STRUCTURAL_FLAG,
  grantSecretAccess: STRUCTURAL_FLAG,
};

// The default account is an editor of the project unless someone has changed that, so scopes are all that limits it.
const NARROW_SCOPES = ["storage-ro", "logging-write", "monitoring-write"];

function form(input: MachineInput) {
  const byDefault = when(isNull(input.serviceAccount), NARROW_SCOPES, ["cloud-platform"]);
  const scopes = when(hasAny(input.scopes), input.scopes, byDefault);
  return { serviceAccount: blockIf(not(input.noServiceAccount), { email: input.serviceAccount, scopes }) };
}

export const ACCOUNT = machineSetting(FIELDS, {
  check(checks, { input, given }) {
    const { say } = checks;
    const usesSecrets = hasAny(given(SECRET).byPath);
    checks.refuse(
      and(usesSecrets, isNull(input.serviceAccount), isEmpty(input.scopes), not(input.noServiceAccount)),
      say`a container uses secrets, which the default account's narrow scopes cannot read; set <serviceAccount>`,
    );
    checks.refuse(
      and(usesSecrets, input.noServiceAccount),
      say`a container uses secrets, which a VM with no account cannot read; set <serviceAccount> in place of <noServiceAccount>`,
    );
    checks.refuse(
      and(input.noServiceAccount, or(isSet(input.serviceAccount), hasAny(input.scopes))),
      say`<noServiceAccount> contradicts <serviceAccount> and <scopes>; remove it, or them`,
    );
    checks.refuse(
      and(input.grantSecretAccess, isNull(input.serviceAccount)),
      say`<grantSecretAccess> has no account to grant to; set <serviceAccount>`,
    );
  },
  forInstance: form,
  forTemplate: form,
});
