// One of the configurations under terraform/, in a run's own copy of them.
import { spawn } from "node:child_process";
import { appendFileSync, cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { exitStatus } from "../process";
import type { Interruption } from "./interruption";
import { TerraformEvents } from "./terraform-events";

const SOURCES = join(__dirname, "terraform");
/** They would lead Terraform to another state, or change what a command does. */
const USERS_OWN = /^TF_(WORKSPACE|DATA_DIR|CLI_ARGS)/;
const QUIT_AFTER_MS = 3000;
const UNATTENDED = ["-auto-approve", "-input=false", "-json"];

export interface Applied {
  readonly isGreen: boolean;
  readonly seconds: number;
  readonly changes?: number;
  /** All that the wait printed. */
  readonly waitOutput: string;
  readonly error: string;
  readonly hasStoredToken: boolean;
}

interface State {
  readonly resources: { mode: string; type: string; instances: { attributes: { id: string } }[] }[];
}

export class Configuration {
  readonly directory: string;
  outputs: TerraformEvents["outputs"] = {};
  private isInitialised = false;

  /** `folder` is two below the repository's root, so that the copy finds the modules where the original does. */
  constructor(
    readonly name: string,
    private readonly folder: string,
    private readonly interruption: Interruption,
    private readonly say: (text: string) => void,
  ) {
    this.directory = join(folder, "terraform", name);
  }

  /** Throws if the run is interrupted. The variables stay, so that a plain `terraform destroy` works in the folder. */
  async apply(variables: object): Promise<Applied> {
    if (!this.isInitialised) await this.init();
    this.interruption.signal.throwIfAborted();
    writeFileSync(join(this.directory, "terraform.tfvars.json"), JSON.stringify(variables));
    const began = Date.now();
    const { isGreen, events } = await this.run("apply", UNATTENDED);
    this.interruption.signal.throwIfAborted();
    this.outputs = events.outputs;
    const { changes, waitLines, error } = events;
    const seconds = (Date.now() - began) / 1000;
    const hasStoredToken = /\bya29\.[\w.-]{20}/.test(this.read("terraform.tfstate"));
    return { isGreen, changes, error, waitOutput: waitLines.join("\n"), seconds, hasStoredToken };
  }

  /** Gives Terraform's error, if there is one. */
  async destroy(): Promise<string | undefined> {
    const { isGreen, events } = await this.run("destroy", UNATTENDED);
    return isGreen ? undefined : events.error || "Terraform was stopped";
  }

  /** The ids of what the state has in Google's keeping. */
  resources(): string[] {
    const text = this.read("terraform.tfstate");
    const { resources }: State = text ? JSON.parse(text) : { resources: [] };
    return resources
      .filter(({ mode, type }) => mode === "managed" && type.startsWith("google_"))
      .flatMap(({ instances }) => instances.map(({ attributes }) => attributes.id));
  }

  providerVersion(): string | undefined {
    const lockFile = this.read(".terraform.lock.hcl");
    return /hashicorp\/google" \{\s+version += "(.+)"/.exec(lockFile)?.[1];
  }

  private read(name: string): string {
    const file = join(this.directory, name);
    return existsSync(file) ? readFileSync(file, "utf8") : "";
  }

  private async init(): Promise<void> {
    // They are shared, and another configuration's Terraform may be reading them.
    cpSync(join(SOURCES, "files"), join(this.directory, "..", "files"), { recursive: true, force: false });
    cpSync(join(SOURCES, this.name), this.directory, { recursive: true });
    cpSync(join(SOURCES, "common.tf"), join(this.directory, "common.tf"));
    const { isGreen, events } = await this.run("init", ["-input=false", "-no-color"]);
    if (!isGreen) throw new Error(`terraform init failed: ${events.error.replace(/^.*?Error: /, "")}`);
    this.isInitialised = true;
  }

  private async run(command: string, args: string[]): Promise<{ isGreen: boolean; events: TerraformEvents }> {
    const { interruption } = this;
    const log = (line: string): void => appendFileSync(join(this.folder, `${this.name}.log`), `${line}\n`);
    log(`$ terraform ${command}  # ${new Date().toISOString()}`);
    const child = spawn("terraform", [command, ...args], {
      cwd: this.directory,
      env: Object.fromEntries(Object.entries(process.env).filter(([name]) => !USERS_OWN.test(name))),
      stdio: ["ignore", "pipe", "pipe"],
      // Out of reach of the terminal's Ctrl-C: this program chooses the moment.
      detached: true,
    });
    const events = new TerraformEvents(this.say);
    const interrupt = (): boolean => child.kill("SIGINT");
    const giveUp = (): void => {
      interrupt();
      // The provider may retry for minutes. Terraform saves its state at one signal and quits at the next.
      if (command === "destroy") setTimeout(interrupt, QUIT_AFTER_MS).unref();
    };
    const interruptIfSafe = (): void => {
      const isWanted = command !== "destroy" && interruption.signal.aborted && !child.killed;
      if (isWanted && events.isSafeToInterrupt) interrupt();
    };
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => {
        log(events.read(line));
        interruptIfSafe();
      });
    }
    interruption.on("repeat", giveUp).signal.addEventListener("abort", interruptIfSafe);
    try {
      return { isGreen: (await exitStatus(child)) === 0, events };
    } finally {
      interruption.off("repeat", giveUp).signal.removeEventListener("abort", interruptIfSafe);
    }
  }
}
