// What a construct says of a name that its table lacks. module-gen/hcl/known.tf says the same in a module.
import { allFields, type Shape } from "./schema";
import { inConstruct } from "./wording";

export function unknownFieldMessage(path: string, name: string, shape: Shape): string {
  return `${path === "" ? "unknown prop" : `${path} has an unknown field`} ${JSON.stringify(name)}; ${unknownFieldAdvice(name, shape)}`;
}

export function unknownFieldAdvice(name: string, shape: Shape): string {
  const allowed = Object.keys(allFields(shape)).sort();
  const same = allowed.find((field) => bare(field) === bare(name));
  if (same) return `write it as ${same}`;
  const konletFields = [shape, shape.base, shape.base?.base].flatMap((each) =>
    Object.entries(each?.konletFields ?? {}),
  );
  const [, forKonlet] = konletFields.find(([field]) => bare(field) === bare(name)) ?? [];
  return forKonlet ? inConstruct(forKonlet) : `use ${allowed.join(", ")}`;
}

function bare(name: string): string {
  return name.toLowerCase().replace(/[^a-z0-9]/g, "");
}
