import { ComputeInstanceTemplate } from "@cdktf/provider-google/lib/compute-instance-template";
import type { Construct } from "constructs";
import { KEYS } from "../../spec/metadata-keys";
import type { MetaArguments } from "../../terraform/stack/definition";
import { define, type Defined } from "../../terraform/stack/elements";
import { flatten } from "../../terraform/staged/collections";
import type { Value } from "../../terraform/staged/expression";
import { isGiven, when } from "../../terraform/staged/logic";
import { replace, substring, text } from "../../terraform/staged/text";
import type { DataDisks } from "../machine/data-disk";
import type { Declared } from "../declaration/declare";
import type { GroupInput } from "./group-options";
import type { Machine } from "../machine/machine";
import { templateArguments } from "../machine/settings";

/** What an upgrade of this library changes, or adds. None of it is worth a rollout, and the next template has it all. */
const AGENT_KEYS = [KEYS.agent, KEYS.agentVersion, KEYS.sensitive];

/** Defines a template of the group's machines that runs `declared`. */
export type TemplateMaker = (
  id: string,
  declared: Pick<Declared, "metadata" | "shortRevision">,
  extras: Pick<MetaArguments, "comment" | "forEach"> & { readonly description?: Value },
) => Defined<ComputeInstanceTemplate>;

export function templateMaker(
  scope: Construct,
  input: GroupInput,
  { machine, disks, healthTag }: { machine: Machine; disks: Value<DataDisks>; healthTag: Value },
  meta: MetaArguments,
): TemplateMaker {
  const settings = templateArguments(input, { bootImage: machine.bootImage, disks });
  return (id, { metadata, shortRevision }, { description, comment, forEach }) =>
    define(
      scope,
      id,
      ComputeInstanceTemplate,
      {
        // Up to 37 characters of prefix get a full timestamp. A longer one gets a counter that can collide.
        namePrefix: text`${substring(input.name, 0, 23)}-${shortRevision}-`,
        description,
        region: when(isGiven(input.zone), replace(input.zone, /-[a-z0-9]+$/, ""), input.region),
        ...settings,
        metadata,
        tags: flatten([input.tags, [healthTag]]),
      },
      {
        ...meta,
        forEach,
        comment: `New agent code alone makes no new template: it comes with the next one.\n${comment}`,
        lifecycle: {
          createBeforeDestroy: true,
          ignoreChanges: ["description", ...AGENT_KEYS.map((key) => `metadata["${key}"]`)],
        },
      },
    );
}
