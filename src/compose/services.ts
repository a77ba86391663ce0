import { Token } from "cdktf";
import type { Service } from "../spec/container";
import type { ComposeOptions } from "./options";

/** Reads a VM's `services` from a file that stays their source. */
export class Services {
  /**
   * The services of a Compose file, which `docker compose config` reads at synth. If they have named volumes, declare
   * the disk `volumes` beside them.
   */
  static fromCompose(path: string, options: ComposeOptions = {}): Record<string, Service> {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- Apps that import nothing never load js-yaml.
    const { importCompose, valueWriter } = require("./import") as typeof import("./import");
    const { overrides = [], profiles, envFiles, secrets = {}, variables = {}, quiet } = options;
    const deferred = Object.keys(variables).filter((name) => Token.isUnresolved(variables[name]));
    const imported = importCompose({
      files: [path, ...overrides],
      profiles,
      envFiles,
      secrets: new Map(Object.entries(secrets)),
      deferred,
      values: variables,
    });
    for (const warning of quiet ? [] : imported.warnings) process.emitWarning(warning, "ComposeWarning");
    for (const note of quiet ? [] : imported.notes) process.emitWarning(note, "ComposeNote");
    return imported.services(valueWriter((name) => String(variables[name])));
  }

  private constructor() {}
}
