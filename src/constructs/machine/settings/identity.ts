import { mapArgument } from "../../../terraform/hcl/body";
import { type Fields, pattern } from "../../../terraform/schema/schema";
import { blockIf } from "../../../terraform/stack/elements";
import { hasAny } from "../../../terraform/staged/collections";
import { holdsToken } from "../../../terraform/staged/expression";
import { or } from "../../../terraform/staged/logic";
import { RESOURCE_LABELS, RESOURCE_NAME } from "../names";
import type { IdentityOptions } from "./options";
import { machineSetting, TEXT } from "./setting";

const FIELDS: Fields<IdentityOptions> = {
  project: TEXT,
  description: { kind: "string" },
  tags: { kind: "list", item: { ...TEXT, rule: RESOURCE_NAME } },
  labels: RESOURCE_LABELS,
  resourceManagerTags: { kind: "map", item: { kind: "string" } },
};

export const HOSTNAME = pattern(
  /^[a-z]([a-z0-9-]{0,61}[a-z0-9])?(\.[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?)+$/,
  'use a full name in lower case, with at least one dot, as in "web.example.com"',
);

export const IDENTITY = machineSetting(FIELDS, {
  forInstance: (input) => ({
    project: input.project,
    description: input.description,
    hostname: input.hostname,
    tags: input.tags,
    labels: mapArgument(input.labels),
    params: blockIf(or(holdsToken(input.resourceManagerTags), hasAny(input.resourceManagerTags)), {
      resourceManagerTags: mapArgument(input.resourceManagerTags),
    }),
  }),
  // The group adds a network tag of its own, so it gives `tags`.
  forTemplate: (input) => ({
    project: input.project,
    instanceDescription: input.description,
    labels: mapArgument(input.labels),
    resourceManagerTags: mapArgument(input.resourceManagerTags),
  }),
});
