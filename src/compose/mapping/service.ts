// Every key of a service in the Compose specification.
import { combined, mapValues, type Part } from "../fields";
import { becomes, handled, idle, type Keys, leftOut, mapKeys, refused } from "../keys";
import type { Place } from "../report";
import { seconds } from "../units";
import type { Context } from "./context";
import { configs, secrets } from "./files";
import { healthcheck } from "./health";
import { dependsOn, restartFields } from "./lifecycle";
import { linkedNames, NETWORK_KEYS } from "./network";
import { RESOURCE_KEYS } from "./resources";

const FROM_REGISTRY = "the VM builds nothing";
const OWN_NAMESPACE = "each container has a namespace of its own; remove it";

const SERVICE_KEYS: Keys<Context> = {
  ...NETWORK_KEYS,
  ...RESOURCE_KEYS,

  // The image.
  image: becomes("image"),
  build: (_build, place, { service, own }) =>
    (own.image ?? service.image)
      ? place.warn(`is left out, as ${FROM_REGISTRY}; push the image before you deploy`)
      : place.refuse(`${FROM_REGISTRY}; push the image to a registry, and name it in image`),
  platform: (platform: string, place) =>
    platform.startsWith("linux/amd64")
      ? place.note("does not matter here, as the VM pulls the image for its own platform")
      : place.warn(`is left out, so the VM pulls the image for its own platform; for ${platform}, choose such a VM`),
  pull_policy: idle("a VM pulls an image when its name or the service's redeploy_token changes"),
  pull_refresh_after: idle("only an apply starts a deploy"),

  // The process.
  entrypoint: handled,
  command: handled,
  environment,
  env_file: handled,
  user: becomes("user"),
  group_add: becomes("extraGroups"),
  working_dir: becomes("workingDirectory"),
  init: becomes("init"),
  stdin_open: becomes("stdin"),
  tty: becomes("tty"),
  labels: becomes("labels"),
  label_file: handled,
  annotations: idle("nothing on the VM reads annotations"),
  logging,

  // Its life.
  restart: handled,
  depends_on: dependsOn,
  healthcheck,
  stop_signal: becomes("stopSignal"),
  stop_grace_period: becomes("stopGracePeriodSeconds", (period: string) => Math.ceil(seconds(period))),
  pre_start: refused("move it to before_deploy in x-container-vm"),
  post_start: refused("run it from the entrypoint, or as a service that depends on this one"),
  pre_stop: refused("have the entrypoint run it when it gets the stop signal"),

  // Its data.
  volumes: handled,
  volumes_from: handled,
  tmpfs: (entries: string[], place, { storage }) => storage.tmpfs(entries, place),
  configs,
  secrets,
  read_only: becomes("readOnlyRootFilesystem"),
  storage_opt: leftOut("the container may fill the boot disk"),

  // Its rights.
  privileged: becomes("privileged"),
  cap_add: becomes("addCapabilities", capabilities),
  cap_drop: becomes("dropCapabilities", capabilities),
  security_opt: (options: string[], place) => combined(options.map((option) => securityOption(option, place))),
  sysctls: becomes("sysctls"),
  cgroup: refused(OWN_NAMESPACE, "private"),
  ipc: refused(OWN_NAMESPACE, "private", "shareable"),
  pid: refused(OWN_NAMESPACE),
  uts: refused(OWN_NAMESPACE),
  userns_mode: refused("Docker on the VM has no user namespaces; remove it", "host"),
  use_api_socket: refused("bind /var/run/docker.sock instead"),
  credential_spec: refused("it is for Windows containers; remove it"),
  isolation: refused("it is for Windows containers; remove it", "default"),

  // Compose's own.
  "x-container-vm": handled,
  extends: handled,
  profiles: handled,
  attach: idle("no terminal follows the logs"),
  develop: idle("it is for docker compose watch"),
  models: refused("the VM has no Docker Model Runner; run the model's server as a service"),
  provider: refused("a provider runs outside Docker; declare what it makes in Terraform"),
};

export function mapService(place: Place, context: Context): Part {
  const { name, service, own, storage } = context;
  const whole = combined([
    mapKeys(SERVICE_KEYS, service, place, context),
    commandFields(place, context),
    restartFields(place, context),
    linkedNames(context),
    storage.volumesOf(name),
  ]);
  // A name is in only one of the two, so the laptop's password gives way to production's secret.
  const displaced = { env: mapValues({ ...(own.secrets as object) }, () => null) };
  return combined([whole, displaced, own]);
}

/** Compose's `entrypoint` is our `command`, and its `command` our `args`. */
function commandFields(place: Place, { service: { entrypoint, command }, own }: Context): Part | undefined {
  const clearsEntrypoint = entrypoint && entrypoint.length <= 1 && !entrypoint[0];
  if (!clearsEntrypoint) {
    if (command?.length === 0 && !entrypoint) place.at("command").note("is empty, so Docker runs the image's own");
    return { command: entrypoint, args: command };
  }
  if (command?.length || own.command) return { command };
  return place.at("entrypoint").refuse("is empty, and there is no command to run in its place; add the image's CMD");
}

function environment(env: Record<string, string | null>, place: Place): Part {
  for (const name of Object.keys(env).filter((each) => env[each] === null)) {
    place.at(name).note("has no value in the file, the env files or the shell, so it is not set");
  }
  return { env };
}

function capabilities(names: string[]): string[] {
  return names.map((name) => name.toUpperCase().replace(/^CAP_/, ""));
}

function securityOption(option: string, place: Place): Part | undefined {
  const [name, value = "true"] = option.split(/[:=]/);
  if (name === "no-new-privileges") return { noNewPrivileges: /^(1|t|true)$/i.test(value) };
  if (name === "label") return place.note(`${option} does not matter here, as the VM has no SELinux`);
  return place.refuse(`${option} cannot be honoured: remove it, or set privileged if the container needs that`);
}

/** An option that does not fit our fields stays an option, which Docker gets as it is. */
function logging({ driver, options = {} }: { driver?: string; options?: Record<string, string> }, place: Place): Part {
  const rotates = [undefined, "json-file", "local"].includes(driver);
  if (driver && driver !== "json-file") place.at("driver").warn("only json-file logs reach Cloud Logging");
  const numberIn = (name: string, form: RegExp): number | undefined =>
    rotates && form.test(options[name]) ? Number.parseInt(options[name]) : undefined;
  const [maxSizeMib, maxFiles] = [numberIn("max-size", /^\d+m$/i), numberIn("max-file", /^\d+$/)];
  const rest = { ...options, ...(maxSizeMib && { "max-size": null }), ...(maxFiles && { "max-file": null }) };
  return { logging: { driver, maxSizeMib, maxFiles, options: rest } };
}
