// A Compose project as a VM's inputs, in each format.
import { importCompose, type Imported, valueWriter } from "../../compose/import";
import { wayTo } from "../../compose/storage/paths";
import { DataDisk, type DataDisks } from "../../constructs/machine/data-disk";
import type { Service } from "../../spec/container";
import { Secret } from "../../spec/secret";
import { VOLUMES_DISK } from "../../spec/volume";
import { code, call } from "../../terraform/staged/expression";
import { concatenate, text } from "../../terraform/staged/text";
import { printableJson } from "../terminal";
import { inputsHcl, moduleInputs } from "./hcl";
import { Code, inputsTypeScript, template } from "./typescript";

export interface ComposeFlags {
  readonly format: keyof typeof PRINTERS;
  readonly profile?: string[];
  readonly envFile?: string[];
  readonly secret?: string[];
  readonly variable?: string[];
}

export interface Printed {
  readonly code: string;
  readonly warnings: string[];
  readonly notes: string[];
}

const DISK_SIZE_GB = 20;
const IDENTIFIER = /^[A-Za-z_]\w*$/;
/** Terraform lets no variable have one of these names. */
const RESERVED = ["source", "version", "providers", "count", "for_each", "lifecycle", "depends_on", "locals"];

/** The printed code is taken to be saved in the working directory. `variables` has our names by Compose's. */
const PRINTERS = {
  ts: ({ services }: Imported, disks: DataDisks | undefined, variables: Map<string, string>) => {
    const written = services({
      variable: (name) => new Code(`variables.${variables.get(name)}`),
      text: template,
      file: ({ path, isText }) => new Code("readFileSync", [wayTo(path, "."), isText ? "utf8" : "base64"]),
    });
    return inputsTypeScript(written, disks, [...new Set(variables.values())]);
  },
  hcl: ({ services }: Imported, disks: DataDisks | undefined, variables: Map<string, string>) => {
    const written = services({
      variable: (name) => code(`var.${variables.get(name)}`),
      text: concatenate,
      file: ({ path, isText }) =>
        call(isText ? "file" : "filebase64", text`${code("path.module")}/${wayTo(path, ".")}`),
    });
    return inputsHcl(written, disks, [...new Set(variables.values())]);
  },
  json: ({ services }: Imported, disks: DataDisks | undefined) =>
    printableJson(moduleInputs(services(valueWriter(String)), disks)),
};

export function printCompose(files: string[], input: string | undefined, flags: ComposeFlags): Printed {
  const { format, profile: profiles, envFile: envFiles } = flags;
  const variables = new Map(flags.variable?.map(variableMapping));
  if (format === "json" && variables.size > 0) {
    throw new Error("JSON cannot refer to a Terraform variable; use --format hcl, or leave --variable out");
  }
  const secrets = new Map(flags.secret?.map(secretMapping));
  const imported = importCompose({ files, input, profiles, envFiles, secrets, deferred: [...variables.keys()] });
  const services = imported.services(valueWriter(String));
  const disks = disksFor(services);
  const notes = [...imported.notes, ...notesOnVm(services, disks)];
  return { code: PRINTERS[format](imported, disks, variables), warnings: imported.warnings, notes };
}

function notesOnVm(services: Record<string, Service>, disks: DataDisks = {}): string[] {
  const aboutDisks = Object.keys(disks).map(
    (name) => `disks.${name}: starts empty, as no data is copied, and has ${DISK_SIZE_GB} GB unless you change that`,
  );
  const aboutSecrets =
    "secrets: to read them, the VM needs a service_account, and grant_secret_access or your own grant";
  return JSON.stringify(services).includes('"secret":') ? [...aboutDisks, aboutSecrets] : aboutDisks;
}

function variableMapping(flag: string): [string, string] {
  const [name, ours = name.toLowerCase(), ...rest] = flag.split("=");
  if (IDENTIFIER.test(name) && IDENTIFIER.test(ours) && rest.length === 0 && !RESERVED.includes(ours)) {
    return [name, ours];
  }
  const advice = `as in --variable ${IDENTIFIER.test(name) ? name : "TAG"}=image_tag`;
  throw new Error(`--variable takes a name, and then one that Terraform allows for its variable, ${advice}`);
}

/** It quotes nothing, as the likeliest mistake is to give the secret's value. */
function secretMapping(flag: string): [string, Secret] {
  const [, name, id, version] = /^([\w.-]+)=(.+?)(?::([\w-]+))?$/.exec(flag) ?? [];
  if (name) return [name, Secret.fromSecretManager(id, { version })];
  throw new Error("--secret takes a name and a secret's id in Secret Manager, as in --secret DB_PASSWORD=db-password");
}

function disksFor(services: Record<string, Service>): DataDisks | undefined {
  const mounters = Object.values(services).flatMap((each) =>
    [each, each.sidecars ?? [], each.beforeDeploy ?? []].flat(),
  );
  const volumes = mounters.flatMap((each) => each.volumes ?? []);
  const names = volumes.flatMap(({ named, disk }) => (named ? VOLUMES_DISK : (disk?.deviceName ?? [])));
  const disks = names.map((name) => [name, DataDisk.create({ sizeGb: DISK_SIZE_GB })]);
  return disks.length > 0 ? Object.fromEntries(disks) : undefined;
}
