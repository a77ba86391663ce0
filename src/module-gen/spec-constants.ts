// The patterns and tables that the hand-written HCL shares with the constructs.
import { ENV_ESCAPES, ENV_LINE, ENV_NOT_NFC, ENV_PART, ENV_QUOTED_PIECE, ENV_RULES } from "../files/env-dialect";
import { ANY_CONTAINER } from "../spec/container-shape";
import { PASSWORD_IN_JSON, PASSWORD_IN_TEXT, PASSWORD_NAME } from "../spec/passwords";
import { LETS_ENCRYPT, OMITTED_PROXY_IMAGE, PROXY_WIDE } from "../spec/proxy";
import { SECRET } from "../spec/secret";
import { TEXT_FIELDS } from "../spec/sensitive-fields";
import { AGENT_SIDE_FIELDS } from "../spec/view";
import { fixFor } from "../terraform/checks/field-checks";
import { inModule } from "../terraform/schema/wording";
import { snakeCase } from "../terraform/staged/expression";
import { re2 } from "../terraform/staged/text";
import type { Local } from "./locals";

const PARTS = Object.keys(ENV_PART).map(snakeCase);

export const SPEC_CONSTANTS: Local[] = [
  {
    name: "declaration.omitted_proxy_image",
    comment: "A declaration leaves these out. The agent has the defaults.",
    value: OMITTED_PROXY_IMAGE,
  },
  { name: "declaration.lets_encrypt", value: LETS_ENCRYPT },
  { name: "declaration.proxy_wide", comment: "These hold for all of the proxy's sites.", value: [...PROXY_WIDE] },
  {
    name: "declaration.agent_side_fields",
    comment: "Only the agent acts on these, so a change to them restarts nothing.",
    value: AGENT_SIDE_FIELDS,
  },
  {
    name: "declaration.text_fields",
    comment: "The fields that may hold text, and where each is in a declaration.",
    value: TEXT_FIELDS,
  },
  { name: "passwords.name", comment: "What looks like a password.", value: re2(PASSWORD_NAME) },
  { name: "passwords.in_text", value: re2(PASSWORD_IN_TEXT) },
  { name: "passwords.in_json", value: re2(PASSWORD_IN_JSON) },
  {
    name: "env_grammar.line",
    comment: "One line of a .env file, and the names of the pattern's groups.",
    value: ENV_LINE,
  },
  { name: "env_grammar.parts", value: PARTS },
  { name: "env_grammar.quoted_piece", value: ENV_QUOTED_PIECE },
  { name: "env_grammar.escapes", value: ENV_ESCAPES },
  {
    name: "env_grammar.rules",
    comment: "What is malformed, or would give another value under Docker Compose.",
    value: ENV_RULES.map((rule) => ({ ...rule, part: PARTS[rule.part] })),
  },
  { name: "env_grammar.not_nfc", value: ENV_NOT_NFC },
];

export const FIXES: Local[] = [
  { name: "fixes.env", value: inModule(fixFor(ANY_CONTAINER.fields.env)) },
  { name: "fixes.secret", value: inModule(fixFor({ kind: "object", shape: SECRET })) },
];
