// Compose's configs and secrets, which are files in the container.
import { posix, relative } from "node:path";
import type { Data, Part } from "../fields";
import { handled, idle, type Keys, mapKeys, refused } from "../keys";
import type { FileSource, FileUse } from "../reading/model";
import type { Place } from "../report";
import { shipFile } from "../storage/shipping";
import type { Context } from "./context";

const USE_KEYS: Keys = { source: handled, target: handled, uid: handled, gid: handled, mode: handled };

/** For a top-level config or secret. */
export const FILE_DEFINITION_KEYS: Keys = {
  name: handled,
  file: handled,
  content: handled,
  environment: handled,
  external: handled,
  labels: idle("it becomes a plain file"),
  driver: refused("keep the secret in Secret Manager, and remove it"),
  driver_opts: refused("keep the secret in Secret Manager, and remove it"),
  template_driver: refused("it is for Swarm; use variables in content"),
};

export function configs(uses: FileUse[], place: Place, context: Context): Part {
  return filesOf(uses, "/", place, (name) => config(context.project.configs![name], place.at(name), context));
}

/** Anyone who can read the VM's metadata can read its files, so a secret's value is never shipped. */
export function secrets(uses: FileUse[], place: Place, { project, secrets, compose }: Context): Part {
  return filesOf(uses, "/run/secrets", place, (name) => {
    const { file, environment, external, name: externalName } = project.secrets![name];
    const mapped = secrets.get(name) ?? secrets.get(environment ?? name);
    if (mapped) return { secret: mapped };
    const secret = (external ? externalName : name).replace(/[^\w-]/g, "-");
    const data = file ? relative(compose.folder, file) : "-";
    const create = `gcloud secrets create ${secret} --data-file=${data}`;
    place.at(name).warn(`is read from Secret Manager; map it to a secret there, or run: ${create}`);
    return { secret: { secret } };
  });
}

function config(
  { file, content, environment, external }: FileSource,
  place: Place,
  context: Context,
): Data | undefined {
  if (external) return place.refuse("is external, which only Swarm has; give it a file or content");
  if (file) return shipFile(file, relative(context.compose.folder, file), place);
  return { content: environment ? context.compose.valueOfVariable(environment) : (content ?? "") };
}

function filesOf(uses: FileUse[], folder: string, place: Place, read: (name: string) => Data | undefined): Part {
  const entries = uses.flatMap((use) => {
    mapKeys(USE_KEYS, use, place.at(use.source), undefined);
    const { source, target = source, uid, gid, mode } = use;
    const file = read(source);
    const owner = (uid ?? gid) && `${uid ?? 0}:${gid ?? 0}`;
    const octal = typeof mode === "number" ? mode.toString(8) : mode;
    return file
      ? [[posix.resolve(folder, target), { ...file, owner, mode: octal?.padStart(4, "0") ?? file.mode }]]
      : [];
  });
  return { files: Object.fromEntries(entries) };
}
