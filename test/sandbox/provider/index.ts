import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { RunningProvider } from "./running";

/**
 * Google providers that stay up between Terraform's commands. Most of a short command's processor time would go on
 * starting the provider three times or more, and on reading the schemas of over a thousand types that it does not use.
 */
export class ProviderPool {
  private readonly started: Promise<RunningProvider>[] = [];
  private readonly idle = new Map<string, RunningProvider[]>();

  /**
   * Calls `command` with the variables that attach Terraform to the provider that `init` chose for a folder. No other
   * command has that provider meanwhile, as it holds one configuration at a time.
   */
  async lend<Result>(
    directory: string,
    env: NodeJS.ProcessEnv,
    command: (attachment: NodeJS.ProcessEnv) => Promise<Result>,
  ): Promise<Result> {
    const installed = installedProvider(directory);
    const text = installed ? configurationAndState(directory) : "";
    // An alias is a second configuration, and so needs a second process.
    if (!installed || /\balias"?\s*[=:]/.test(text)) return command({});

    const key = JSON.stringify([installed.version, env]);
    const idle = this.idle.get(key) ?? [];
    this.idle.set(key, idle);
    const provider = idle.pop() ?? (await this.start(installed.program, env));
    try {
      const offer = provider.offer(new Set(text.match(/\bgoogle_\w+/g)));
      return await command({ TF_REATTACH_PROVIDERS: JSON.stringify({ [installed.source]: offer }) });
    } finally {
      idle.push(provider);
    }
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.started.splice(0).map(async (provider) => (await provider).stop()));
  }

  private start(program: string, env: NodeJS.ProcessEnv): Promise<RunningProvider> {
    const provider = RunningProvider.start(program, env);
    this.started.push(provider);
    return provider;
  }
}

function installedProvider(directory: string): { source: string; version: string; program: string } | undefined {
  const lock = readIfThere(join(directory, ".terraform.lock.hcl")) ?? "";
  const [, source, version] = /provider "(\S+\/hashicorp\/google)" \{\s+version += "(\S+)"/.exec(lock) ?? [];
  if (!source) return undefined;
  const platforms = join(directory, ".terraform", "providers", source, version);
  const folder = join(
    platforms,
    readdirSync(platforms).find((name) => !name.endsWith(".lock"))!,
  );
  const program = readdirSync(folder).find((name) => name.startsWith("terraform-provider-"))!;
  return { source, version, program: join(folder, program) };
}

/** The text of every file that can name a type. */
function configurationAndState(directory: string): string {
  const manifest = readIfThere(join(directory, ".terraform", "modules", "modules.json"));
  const modules: { Dir: string }[] = manifest ? JSON.parse(manifest).Modules : [];
  const folders = new Set([directory, ...modules.map(({ Dir }) => resolve(directory, Dir))]);
  return [...folders]
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)))
    .filter((file) => /\.(tf|tf\.json|tfstate|tfstate\.backup)$/.test(file))
    .map((file) => readFileSync(file, "utf8"))
    .join("\n");
}

function readIfThere(file: string): string | undefined {
  return existsSync(file) ? readFileSync(file, "utf8") : undefined;
}
