// What is made of each release: by the code in src/spec for a construct, and by the child module `spec` for a module.
import type { Construct } from "constructs";
import { canonicalParts, type Pin, releaseSpec } from "../../spec/canonical";
import { pinWith } from "../../spec/image-lock";
import { sensitivePaths } from "../../spec/sensitive-fields";
import type { ReleaseName, ResolvedService, Services } from "../../spec/services";
import { proxyViewOf, viewOf } from "../../spec/view";
import { ModuleStack } from "../../terraform/stack/module-stack";
import { flatten, get, itemAt, keys, merge } from "../../terraform/staged/collections";
import { call, code, type Value } from "../../terraform/staged/expression";

export interface Description {
  /** Its canonical form. */
  readonly spec: Value;
  /** Its containers and tasks by name, as a plan shows them. */
  readonly view: Value;
  /** Null where Terraform cannot tell. */
  readonly sensitivePaths: Value;
  /** Those in its .env files. */
  readonly envFileNames: Value;
}

export interface Describing {
  readonly releases: readonly ReleaseName[];
  readonly services: Services;
  readonly pinnedImages: Value;
  /** Whether the agent restarts only what has changed. */
  readonly restartsEach: Value;
}

/** Gives the description of the release of a name. */
export function describe(scope: Construct, describing: Describing): (release: Value) => Description {
  const { releases, services, pinnedImages, restartsEach } = describing;
  const module = ModuleStack.around(scope);
  if (!module) return (release) => describeRelease(services, release, pinWith(pinnedImages), restartsEach);

  module.calls.set("spec", {
    comment: "Brings what is to run to one spelling, from which the revision is made.",
    inputs: {
      subject: code("local.subject"),
      releases,
      services: services.byPath,
      pinned_images: pinnedImages,
      restarts_each: restartsEach,
    },
  });
  return (release) => {
    const output = (name: string): Value => itemAt(code(`module.spec.${name}`), release);
    const envFileNames = flatten(call("values", code("module.spec.env_file_names")));
    return { spec: output("specs"), view: output("views"), sensitivePaths: output("sensitive_paths"), envFileNames };
  };
}

/** For a construct, which knows at synth which services there are. */
export function describeRelease(
  services: Services,
  release: Value,
  pin?: Pin,
  restartsEach: Value = false,
): Description {
  const all = (Object.values(services.byPath ?? {}) as Value<ResolvedService>[])
    .filter((service) => get(service, "release") === release)
    .map((service) => ({ service, canonical: canonicalParts(service, pin) }))
    .map((each) => ({ ...each, key: get(each.service, "isInServices") ? String(get(each.service, "goesBy")) : null }));
  const specs = all.flatMap(({ key, canonical }) => (key === null ? [] : [[key, canonical.spec]]));
  const sites = all.map(({ canonical }) => canonical).filter(({ serviceFields }) => serviceFields.proxy !== null);
  return {
    spec: releaseSpec(all.find(({ key }) => key === null)?.canonical.spec ?? null, Object.fromEntries(specs)),
    view: merge(
      ...all.map(({ service, canonical }) => viewOf(canonical, service, restartsEach)),
      specs.length > 0 && sites.length > 0 ? proxyViewOf(sites) : null,
    ),
    sensitivePaths: sensitivePaths(
      all.map(({ key, canonical }) => [key === null ? "" : `services/${key}/`, canonical]),
    ),
    envFileNames: flatten(all.flatMap(({ canonical }) => canonical.containers.map(({ fileEnv }) => keys(fileEnv)))),
  };
}
