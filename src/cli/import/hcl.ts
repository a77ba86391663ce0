// Imported values as the modules take them.
import { DATA_DISK, type DataDisks } from "../../constructs/machine/data-disk";
import type { ContainerSpec, Service } from "../../spec/container";
import { CONTAINER, SERVICES } from "../../spec/container-shape";
import { looksLikePassword } from "../../spec/validate";
import { Checks } from "../../terraform/checks/checks";
import { readValue } from "../../terraform/checks/props";
import { assignments, type Block, printBlock } from "../../terraform/hcl/blocks";
import { hclBlockValue, lineEach, withPlainEscapes } from "../../terraform/hcl/layout";
import type { Fields } from "../../terraform/schema/schema";
import { code, isMap, type Value, type ValueMap } from "../../terraform/staged/expression";

type Services = Record<string, Service>;

export const INPUT_FIELDS: Fields<{ services: Services; disks: DataDisks }> = {
  services: SERVICES,
  disks: { kind: "map", item: { kind: "object", shape: DATA_DISK } },
};

/** People give these a line for each entry, however short they are. */
const LISTED = ["env", "secrets", "files", "labels"];

export function containerHcl(container: ContainerSpec): string {
  return `locals {\n  container = ${hclBlockValue(readValue(new Checks(), CONTAINER, container, ""), 1)}\n}`;
}

export function moduleInputs(services: Services, disks?: DataDisks): ValueMap {
  const shape = { name: "inputs", fields: INPUT_FIELDS };
  return readValue(new Checks(), { kind: "object", shape }, { services, disks }, "") as ValueMap;
}

export function inputsHcl(services: Services, disks: DataDisks | undefined, variables: string[]): string {
  const inputs = moduleInputs(services, disks);
  const ofService = (service: Value): Value =>
    listed(service, (field, name) => (LISTED.includes(name) ? listed(field) : field));
  const paragraphs = [
    assignments({ disks: inputs.disks }),
    assignments({ services: listed(inputs.services, ofService) }),
  ];
  const blocks: Block[] = [...variables.map(variableBlock), { header: "locals", paragraphs }];
  return withPlainEscapes(blocks.map((block) => printBlock(block, String)).join("\n\n"));
}

function listed(map: Value, inner: (value: Value, name: string) => Value = (value) => value): Value {
  return isMap(map) ? lineEach(Object.entries(map).map(([name, value]) => [name, inner(value, name)])) : map;
}

function variableBlock(name: string): Block {
  const sensitive = looksLikePassword(name) || undefined;
  return { header: `variable "${name}"`, paragraphs: [assignments({ type: code("string"), sensitive })] };
}
