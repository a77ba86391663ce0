// Imported values as a TypeScript module, written as a person would write it.
import { DATA_DISK, type DataDisk, type DataDisks } from "../../constructs/machine/data-disk";
import * as containers from "../../spec/container";
import type { ContainerSpec, Service } from "../../spec/container";
import { type ContainerFile, FILE } from "../../spec/container-file";
import { CONTAINER } from "../../spec/container-shape";
import { HEALTH_CHECK, type HealthCheck } from "../../spec/health-check";
import * as proxies from "../../spec/proxy";
import { SECRET, type Secret } from "../../spec/secret";
import { MountPropagation, VOLUME, type Volume } from "../../spec/volume";
import { allFields, type Field, isScalar, type ScalarField, type Shape } from "../../terraform/schema/schema";
import { printableJson } from "../terminal";
import { INPUT_FIELDS } from "./hcl";

const LINE_WIDTH = 100;

/** Source code that is printed as it is, with its arguments if it is a call. */
export class Code {
  constructor(
    public readonly name: string,
    public readonly args?: readonly unknown[],
  ) {}
}

/** The enums are among these. A field has the one whose values are its choices. */
const ENUMS = { ...containers, ...proxies, MountPropagation };

/** The call that makes an object of each shape that has a class. */
const FACTORIES = new Map<Shape, (fields: never) => Code>([
  [DATA_DISK, (disk: DataDisk) => new Code("DataDisk.create", [disk])],
  [SECRET, ({ secret, ...options }: Secret) => factory("Secret.fromSecretManager", secret, options)],
  [FILE, fileCall],
  [HEALTH_CHECK, healthCheckCall],
  [VOLUME, volumeCall],
]);

export function containerTypeScript(container: ContainerSpec): string {
  const value = asCode(CONTAINER, container);
  return withImports("ContainerSpec", value, [`export const container: ContainerSpec = ${print(value, "", true)};`]);
}

/** With variables, `services` is a function of them. */
export function inputsTypeScript(
  services: Record<string, Service>,
  disks: DataDisks | undefined,
  variables: string[],
): string {
  const [ofServices, ofDisks] = [asCode(INPUT_FIELDS.services, services), asCode(INPUT_FIELDS.disks, disks)];
  const parameter = `variables: { ${variables.map((name) => `${name}: string`).join("; ")} }`;
  const declaration =
    variables.length > 0
      ? `export const services = (${parameter}): Record<string, Service> => (${print(ofServices, "", true)});`
      : `export const services: Record<string, Service> = ${print(ofServices, "", true)};`;
  const first = disks ? [`export const disks = ${print(ofDisks, "")};`] : [];
  return withImports("Service", [ofServices, ofDisks], [...first, declaration]);
}

/** A template literal. */
export function template(pieces: (string | Code)[]): Code {
  const escaped = (text: string): string =>
    printableJson(text)
      .slice(1, -1)
      .replace(/`|\$(?=\{)/g, "\\$&");
  return new Code(
    `\`${pieces.map((piece) => (piece instanceof Code ? `\${${piece.name}}` : escaped(piece))).join("")}\``,
  );
}

function withImports(type: string, value: unknown, declarations: string[]): string {
  const used = [...new Set(namesIn(value))].sort();
  const ours = [`type ${type}`, ...used.filter((name) => /^[A-Z]/.test(name))];
  const ofNode = used.includes("readFileSync") ? 'import { readFileSync } from "node:fs";\n' : "";
  return [`${ofNode}import { ${ours.join(", ")} } from "cdktf-container-vm";`, ...declarations].join("\n\n");
}

function namesIn(value: unknown): string[] {
  if (value instanceof Code) return [value.name.split(".")[0], ...namesIn(value.args)];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(namesIn) : [];
}

function asCode(field: Field, value: unknown): unknown {
  if (value === undefined) return value;
  if (isScalar(field)) return scalarAsCode(field, value);
  if (field.kind === "list") return (value as unknown[]).map((item) => asCode(field.item, item));
  const inner = (name: string): Field => (field.kind === "map" ? field.item : allFields(field.shape)[name]);
  const fields = Object.fromEntries(
    Object.entries(value as object).map(([key, each]) => [key, asCode(inner(key), each)]),
  );
  return (field.kind === "object" && FACTORIES.get(field.shape)?.(fields as never)) || fields;
}

function scalarAsCode({ kind, rule }: ScalarField, value: unknown): unknown {
  const choices = rule?.form.kind === "choice" ? rule.form.allowed.join() : undefined;
  const [type, members] = Object.entries(ENUMS).find(([, each]) => Object.values(each).join() === choices) ?? [];
  // The type of a variable is text, whatever it stands for. It is checked at synth or in Terraform.
  if (value instanceof Code) return kind === "string" && !type ? value : new Code(`${value.name} as never`);
  return members ? new Code(`${type}.${Object.entries(members).find(([, each]) => each === value)![0]}`) : value;
}

function factory(name: string, first: unknown, options: object): Code {
  return new Code(name, Object.values(options).some((each) => each !== undefined) ? [first, options] : [first]);
}

function volumeCall({ named, hostPath, memory, disk, ...options }: Volume): Code {
  if (named) return factory("Volume.named", named, options);
  if (hostPath) return factory("Volume.hostPath", hostPath, options);
  if (memory) return factory("Volume.memory", memory.name, { ...options, sizeMib: memory.sizeMib });
  if (!disk) return new Code("Volume.disposable", [{ mountPath: options.mountPath }]);
  const { deviceName, ...settings } = disk;
  return factory("Volume.disk", deviceName, { ...options, ...settings });
}

function fileCall({ content, contentBase64, secret, ...options }: ContainerFile): Code {
  if (secret) return factory("ContainerFile.fromSecret", secret, options);
  return factory(
    `ContainerFile.${content === undefined ? "fromBase64" : "fromText"}`,
    content ?? contentBase64,
    options,
  );
}

function healthCheckCall({ http, tcp, command, none, ...timing }: HealthCheck): Code {
  if (none) return new Code("HealthCheck.none", []);
  if (command) return factory("HealthCheck.command", command, timing);
  const { port, ...request } = (http ?? tcp)!;
  return factory(http ? "HealthCheck.http" : "HealthCheck.tcp", port, { ...request, ...timing });
}

function print(value: unknown, indent: string, alwaysBreak = false): string {
  if (value instanceof Code) return value.args ? printCall(value.name, value.args, indent) : value.name;
  if (typeof value !== "object" || value === null) return printableJson(value);

  const inner = `${indent}  `;
  const isList = Array.isArray(value);
  const items = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(([key, item]) => (isList ? "" : `${printKey(key)}: `) + print(item, inner));
  const line = items.join(", ");
  if (!alwaysBreak && !line.includes("\n") && indent.length + line.length <= LINE_WIDTH) {
    return isList ? `[${line}]` : `{ ${line} }`;
  }
  const lines = `\n${items.map((item) => `${inner}${item},\n`).join("")}${indent}`;
  return isList ? `[${lines}]` : `{${lines}}`;
}

/** If it is too long, its options get a line each. */
function printCall(name: string, args: readonly unknown[], indent: string): string {
  const printed = (breaks: boolean): string =>
    `${name}(${args.map((arg, index) => print(arg, indent, breaks && index > 0)).join(", ")})`;
  return printed(indent.length + printed(false).length > LINE_WIDTH);
}

function printKey(key: string): string {
  // Written any other way, this key would set the object's prototype.
  if (key === "__proto__") return `["${key}"]`;
  return /^[A-Za-z_]\w*$/.test(key) ? key : printableJson(key);
}
