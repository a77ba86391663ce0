// Compose reads its own files. This runs its `config` command, which needs no Docker daemon.
import { spawnSync, type SpawnSyncReturns } from "node:child_process";
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { JSON_SCHEMA, load } from "js-yaml";
import { mapValues } from "../fields";
import type { Report } from "../report";
import type { ComposeService, Project } from "./model";

const PROGRAMS = [["docker", "compose"], ["docker-compose"]];
const NOT_INSTALLED =
  'Docker Compose 2 or later has to read the file, and neither "docker compose" nor "docker-compose" runs it here; ' +
  "get it from https://docs.docker.com/compose/install/. The program is enough, with no Docker daemon";
const LIMITS = { timeout: 120_000, maxBuffer: 64 * 1024 * 1024 };
const LOGGED = /^time=".*?" level=\w+ msg="(.*)"$/;

export interface Sources {
  /** The first may be `-`, for `input`. */
  readonly files: readonly string[];
  readonly input?: string;
  readonly profiles?: readonly string[];
  readonly envFiles?: readonly string[];
}

export class Compose {
  /** The folder at which the files' relative paths start. */
  readonly folder: string;
  private readonly program = installedProgram();

  /** @param variables values that win over the machine's and the env files' */
  constructor(
    private readonly sources: Sources,
    private readonly variables: Record<string, string>,
    private readonly report: Report,
  ) {
    this.folder = dirname(resolve(sources.files[0]));
  }

  /** JSON is exact, but lacks the services' `x-` keys. Those come from the YAML. */
  project(): Project {
    const project = JSON.parse(this.config(["--format", "json"])) as Project;
    const [inYaml, written] = [this.servicesInYaml(), this.writtenSources()];
    const services = mapValues(project.services ?? {}, (service, name) => ({
      ...service,
      ...Object.fromEntries(Object.entries(inYaml[name]).filter(([key]) => key.startsWith("x-"))),
      volumes: service.volumes?.map((mount, index) => ({ ...mount, written: written[name][index] })),
    }));
    return { ...project, services };
  }

  /** Each service's mounts' sources, with `.` for `$PWD` and `~` for `$HOME`. A "/." at their ends tells those. */
  private writtenSources(): Record<string, (string | undefined)[]> {
    const [PWD, HOME] = [`${this.folder}/.`, `${homedir()}/.`];
    const starts = Object.entries({ ".": PWD, "~": HOME });
    return mapValues(this.servicesInYaml({ PWD, HOME }), ({ volumes = [] }) =>
      volumes.map(({ source }) => {
        const [short, start] = starts.find(([, each]) => `${source}/`.startsWith(`${each}/`)) ?? [];
        return start ? source!.replace(start, short!) : source;
      }),
    );
  }

  private servicesInYaml(more: NodeJS.ProcessEnv = {}): Record<string, ComposeService> {
    // Compose takes these two characters for line ends, and indents what follows them.
    const yaml = this.config(["--no-path-resolution"], this.sources, more).replace(/(?<=[\u2028\u2029]) +/g, "");
    return (load(yaml, { schema: JSON_SCHEMA }) as Project).services ?? {};
  }

  profiles(): string[] {
    return this.config(["--profiles"]).split(/\r?\n/).filter(Boolean);
  }

  valueOfVariable(variable: string): string {
    const input = JSON.stringify({ services: {}, "x-value": `\${${variable}}` });
    return JSON.parse(this.config(["--format", "json"], { ...this.sources, files: ["-"], input }))["x-value"];
  }

  private config(
    args: string[],
    { files, input, profiles = [], envFiles = [] } = this.sources,
    more: NodeJS.ProcessEnv = {},
  ): string {
    const options = [
      ...files.map((file) => `--file=${file === "-" ? file : resolve(file)}`),
      ...envFiles.map((file) => `--env-file=${resolve(file)}`),
      ...profiles.map((profile) => `--profile=${profile}`),
      `--project-directory=${this.folder}`,
    ];
    // A file that uses $PWD means its own folder.
    const env = { ...process.env, PWD: this.folder, ...more, ...this.variables };
    const { status, stdout, stderr, error } = run([...this.program, ...options, "config", ...args], env, input);
    const lines = (stderr ?? "").split(/\r?\n/).filter((line) => line.trim() !== "");
    const problems = lines.filter((line) => !LOGGED.test(line));
    if (status !== 0) {
      const said = problems.length > 0 ? problems : [error?.message ?? `it ended with status ${status}`];
      // An error in the YAML names no file.
      const where = /^(go-)?yaml/.test(said[0]) ? `${files.join(" or ")}: ` : "";
      throw new Error(said.map((line) => `Compose: ${where}${line}`).join("\n"));
    }
    for (const line of lines) this.report.at("Compose").warn(line.replace(LOGGED, "$1").replaceAll('\\"', '"'));
    // It doubles each "$", so that its output is a Compose file again.
    return stdout.replaceAll("$$", "$");
  }
}

function installedProgram(): string[] {
  // Version 1 calls itself "docker-compose", and cannot print JSON.
  const found = PROGRAMS.find((each) => run([...each, "version"], process.env).stdout?.includes("Docker Compose"));
  if (!found) throw new Error(NOT_INSTALLED);
  return found;
}

function run([program, ...args]: string[], env: NodeJS.ProcessEnv, input?: string): SpawnSyncReturns<string> {
  return spawnSync(program, args, { env, input, encoding: "utf8", ...LIMITS });
}
