// `x-container-vm`: a service's own fields, spelt as in the modules. Its keys come from the service's table.
import { allFields, convert, type Field, isScalar, type Shape } from "../../terraform/schema/schema";
import { unknownFieldAdvice } from "../../terraform/schema/unknown-fields";
import { snakeCase } from "../../terraform/staged/expression";
import { type Data, isData, mapValues, type Part, SERVICE_FIELD } from "../fields";
import type { Place } from "../report";

export const EXTENSION = "x-container-vm";

export function ownFields(extension: unknown, place: Place): Part {
  if (isData(extension)) return read(SERVICE_FIELD, extension, place) as Part;
  if (extension !== undefined && extension !== null) place.refuse("use a map of fields, as in { proxy: { port: 80 } }");
  return {};
}

/** What has the wrong type stays, for the checks to report. */
function read(field: Field, value: unknown, place: Place): unknown {
  // A variable makes text even of a number.
  if (isScalar(field)) return typeof value === "object" ? value : (convert(field.kind, value as string) ?? value);
  if (field.kind === "list") {
    return Array.isArray(value) ? value.map((item, index) => read(field.item, item, place.at(index))) : value;
  }
  if (!isData(value)) return value;
  if (field.kind === "map") return mapValues(value, (item, key) => read(field.item, item, place.at(key)));
  return readObject(field.shape, value, place);
}

function readObject(shape: Shape, given: Data, place: Place): Data {
  const fields = Object.entries(allFields(shape));
  const entries = Object.entries(given).flatMap(([key, value]) => {
    const [name, field] = fields.find(([each]) => snakeCase(each) === key) ?? [];
    const problem = field ? misuse(key, value) : unknown(key, shape);
    return problem ? (place.at(key).refuse(problem) ?? []) : [[name, read(field!, value, place.at(key))]];
  });
  return Object.fromEntries(entries);
}

function unknown(key: string, shape: Shape): string {
  return `is no field of ours; ${snakeCase(unknownFieldAdvice(key, shape))}`;
}

function misuse(key: string, value: unknown): string | undefined {
  if (key === "env_file") return "use Compose's own env_file, or env";
  return key === "mode" && typeof value === "number"
    ? 'YAML takes this for a number; quote it, as in "0640"'
    : undefined;
}
