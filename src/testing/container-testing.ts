import { DefaultTokenResolver, StringConcat, Tokenization } from "cdktf";
import type { Construct } from "constructs";
import { agentBundle, agentVersion, bootScript } from "../constructs/declaration/agent-files";
import { givenContainers } from "../constructs/declaration/given-containers";
import { protectDiskScript } from "../constructs/vm/vm-disks";
import type { ContainerOptions, ContainerSpec, Service } from "../spec/container";
import { readLockFile } from "../spec/lock-file";
import { KEYS } from "../spec/metadata-keys";
import { EnvFile } from "../files/env-file";
import { type ScriptName, SCRIPTS, waitScript } from "../wait/wait";

const AGENT_SIZE = new RegExp(`(?<="${KEYS.agent}\\\\?" = )\\d+`, "g");

/** For your own unit tests of a stack. It works with any test runner, and runs no Terraform. */
export class ContainerTesting {
  /**
   * Returns the containers that are declared in `scope`. Each key is a construct's path from there, such as `web`,
   * `shop/db` for a service, or `api/canary` for a group's canary. Each container is as you gave it, except that its
   * `envFile` is read into `env`, its images are pinned by the lock file, and tokens are Terraform's text, such as
   * `${var.tag}`.
   */
  static containers(scope: Construct): Record<string, ContainerSpec & Service> {
    const containers: Record<string, ContainerSpec & Service> = {};
    for (const construct of scope.node.findAll()) {
      const given = givenContainers.get(construct);
      if (!given) continue;
      const below = construct.node.scopes.slice(scope.node.scopes.length);
      const path = below.map(({ node }) => node.id).join("/") || construct.node.id;
      const digests = given.imageLockFile ? readLockFile(given.imageLockFile) : {};
      for (const [at, release] of Object.entries({ [path]: given, [`${path}/canary`]: given.canary })) {
        if (release?.container) containers[at] = asDeclared(construct, release.container, digests);
        for (const [name, service] of Object.entries(release?.services ?? {})) {
          containers[`${at}/${name}`] = asDeclared(construct, service, digests);
        }
      }
    }
    return containers;
  }

  /**
   * Takes the result of `Testing.synth`, `synthScope` or `synthHcl`, and puts a short name in place of the agent's code
   * and of each script. A snapshot of the result is small, and stays the same when only that code changes. It cannot be
   * applied.
   */
  static withoutCode(synthesized: string): string {
    const agent = agentBundle();
    const scripts = (Object.keys(SCRIPTS) as ScriptName[]).map((name) => [name, waitScript(name)]);
    return [["agent.json", agent], ["boot.sh", bootScript()], ["protect-disk.sh", protectDiskScript()], ...scripts]
      .reduce((text, [name, code]) => text.replaceAll(Buffer.from(code).toString("base64"), `<${name}>`), synthesized)
      .replaceAll(agentVersion(agent), "<agent version>")
      .replace(AGENT_SIZE, "<agent size>");
  }

  private constructor() {}
}

function asDeclared(scope: Construct, given: ContainerSpec, digests: Record<string, string>): ContainerSpec {
  const resolver = new DefaultTokenResolver(new StringConcat());
  const pinned = <Part extends { image?: string }>(part: Part): Part =>
    part.image && Object.hasOwn(digests, part.image)
      ? { ...part, image: `${part.image}@${digests[part.image]}` }
      : part;
  const main = pinned(withEnvFile<ContainerSpec>(Tokenization.resolve(given, { scope, resolver })));
  const { sidecars, beforeDeploy, proxy } = main;
  return {
    ...main,
    ...(sidecars && { sidecars: sidecars.map(withEnvFile).map(pinned) }),
    ...(beforeDeploy && { beforeDeploy: beforeDeploy.map(pinned) }),
    ...(proxy && { proxy: pinned(proxy) }),
  };
}

function withEnvFile<Part extends ContainerOptions>(part: Part): Part {
  // An `env` that is one token has become text, and only Terraform can add to it.
  if (!part.envFile || typeof part.env === "string") return part;
  const { envFile, ...others } = part;
  return { ...others, env: { ...EnvFile.read(envFile), ...part.env } } as Part;
}
