import { readFileSync } from "node:fs";
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { sourcePath } from "../files/package-files";
import { ExitCode } from "./exit-code";
import type { HistoryOptions } from "./history/command";
import type { ImportOptions } from "./import/command";
import type { LockOptions } from "./lock/command";
import type { LogsOptions } from "./logs/command";
import type { ControlOptions, Verb } from "./ssh/control";
import type { ExecOptions } from "./ssh/exec";
import type { StatusOptions } from "./status/command";
import { messageOf, printLines } from "./terminal";

/* eslint-disable @typescript-eslint/no-require-imports -- Each command loads only the libraries that it needs. */
const load = {
  import: () => require("./import/command") as typeof import("./import/command"),
  lock: () => require("./lock/command") as typeof import("./lock/command"),
  status: () => require("./status/command") as typeof import("./status/command"),
  logs: () => require("./logs/command") as typeof import("./logs/command"),
  history: () => require("./history/command") as typeof import("./history/command"),
  exec: () => require("./ssh/exec") as typeof import("./ssh/exec"),
  control: () => require("./ssh/control") as typeof import("./ssh/control"),
};
/* eslint-enable @typescript-eslint/no-require-imports */

/** Runs `container-vm` with these arguments. */
export async function run(args: readonly string[]): Promise<number> {
  let exitCode: number = ExitCode.OK;
  const trouble = args[0] === "exec" ? ExitCode.NOT_RUN : ExitCode.TROUBLE;
  const { version } = JSON.parse(readFileSync(sourcePath("..", "package.json"), "utf8")) as { version: string };
  const program = new Command("container-vm")
    .description("Tools for containers on Compute Engine VMs")
    .version(version)
    .configureOutput({ outputError: (text) => printLines(process.stderr, text.trimEnd().split("\n")) })
    .exitOverride();

  program
    .command("import")
    .description("print a Compose file as services, or a konlet declaration as a container")
    .argument(
      "[file...]",
      'Compose files, a declaration, or the output of "gcloud compute instances describe"; - is standard input',
    )
    .addOption(new Option("--format <format>", "what to print").choices(["ts", "hcl", "json"]).default("ts"))
    .optionsGroup("Options for Compose files (each repeatable):")
    .option("-f, --file <file>", "another way to name a file; each overrides those before it", collect)
    .option("--profile <name>", "run this profile's services too", collect)
    .option("--env-file <file>", "take variables from this file, and not from .env", collect)
    .option("--secret <name=id[:version]>", "take a variable, or a Compose secret, from Secret Manager", collect)
    .option("--variable <name[=other]>", "take a variable from Terraform's, by default the same in lower case", collect)
    .action(async (files: string[], options: ImportOptions) => {
      await load.import().importCommand(files, options);
    });

  program
    .command("lock")
    .description("record the digests that image tags point to")
    .argument("[image...]", "images to add or refresh, exactly as declared (default: all in the file)")
    .option("--file <file>", "the lock file", "container-vm.lock.json")
    .addOption(new Option("--check", "write nothing, and exit 1 if the file is out of date").conflicts("remove"))
    .option("--remove <image...>", "drop these images from the file")
    .option("--trust-auth-host <host>", "send registry credentials to this token service too (repeatable)", collect)
    .action(async (images: string[], options: LockOptions) => {
      exitCode = await load.lock().lockCommand(images, options);
    });

  targeted(program.command("status"))
    .description("show what a VM, or each VM of a group, should run and does run")
    .option("--json", "print JSON")
    .addHelpText("after", "\nExits 0 if all is in sync, 1 if something differs, and 2 if it cannot tell.")
    .action(async (name: string, options: StatusOptions) => {
      exitCode = await load.status().statusCommand(name, options);
    });

  choosingVms(program.command("logs"))
    .description("show the containers' output, from Cloud Logging")
    .argument("[service...]", "only these services, each with its sidecars and tasks; web/nginx is one of those")
    .option("-c, --container <name>", "only this container, and not its sidecars or tasks (repeatable)", collect)
    .option("--agent", "the agent's warnings and errors, alone or with the containers that are named")
    .option("--revision <revision>", "all the output of this revision, even if it was rolled back")
    .option("--since <time>", "all from an age such as 15m or 2d, or a time such as 2026-03-01T14:30:00Z")
    .addOption(new Option("--until <time>", "nothing after this age or time").conflicts("follow"))
    .option("-n, --tail <count>", "only the last lines (default: 100, without --since or --revision)", wholeNumber(0))
    .option("-f, --follow", "go on to show new lines as they arrive")
    .option("--json", "print one JSON object a line")
    .action(async (name: string, services: string[], options: LogsOptions) => {
      await load.logs().logsCommand(name, services, options);
    });

  choosingVms(program.command("history"))
    .description("show the last deploys, and how each ended")
    .option("--json", "print JSON")
    .action(async (name: string, options: HistoryOptions) => {
      exitCode = await load.history().historyCommand(name, options);
    });

  overSsh(program.command("exec"))
    .description("run a command in the serving container, over SSH")
    .usage("[options] <name> [service] -- <command...>")
    .argument(
      "<command...>",
      "the service, if there are several; then --, and a program with its arguments, which no shell reads",
    )
    .addOption(containerOption())
    .option("-t, --tty", "give it a terminal, as for a shell")
    .addOption(new Option("-i, --interactive", "as in Docker, where it is not the default").hideHelp())
    .option("-u, --user <user>", "run it as this user, and not the container's")
    .option("-w, --workdir <path>", "run it in this folder")
    .addHelpText("after", "\nExits with the command's status, or with 125 if it could not run it.")
    .action(async (name: string, words: string[], options: ExecOptions) => {
      // Without it, the -c of `grep -c` would be taken for ours.
      const command = args.includes("--") ? args.slice(args.indexOf("--") + 1) : [];
      const before = words.length - command.length;
      if (command.length === 0 || command[0].startsWith("-") || ![0, 1].includes(before)) {
        throw new Error("put -- before the command, as in: container-vm exec shop web --zone us-central1-a -- ls -l");
      }
      exitCode = await load.exec().execCommand(name, before ? words[0] : undefined, command, options);
    });

  const controlling = (verb: Verb, service: string, outcome: string): Command =>
    overSsh(program.command(verb))
      .argument("[service]", service)
      .option("--timeout <seconds>", "how long to wait for each VM", wholeNumber(1), verb === "run" ? undefined : 900)
      .option("--json", "print JSON")
      .addHelpText("after", `\nExits 0 once it has ${outcome}, 1 if the ${verb} failed, and 2 if none was tried.`)
      .action(async (name: string, service: string | undefined, options: ControlOptions) => {
        exitCode = await load.control().controlCommand(verb, name, service, options);
      });

  controlling("restart", "the service, if there are several, or a sidecar such as web/nginx", "settled")
    .description("restart a container as it is, over SSH; in a group, on one VM at a time")
    .addOption(containerOption());

  controlling("stop", "the service to stop, with its sidecars", "stopped")
    .description('stop a service until "start", its next deploy or a boot, over SSH')
    .usage("[options] <name> <service>");

  controlling("start", "the service to start", "settled")
    .description("start a service that was stopped, over SSH")
    .usage("[options] <name> <service>");

  controlling("run", "a service that has a schedule", "succeeded")
    .description("run a scheduled service now, wait for its end and show its last lines, over SSH")
    .usage("[options] <name> <service>");

  try {
    await program.parseAsync(args, { from: "user" });
    return exitCode;
  } catch (error) {
    // Commander has already printed its help, version or complaint.
    if (error instanceof CommanderError) return error.exitCode === 0 ? ExitCode.OK : trouble;
    const lines = messageOf(error).split("\n");
    printLines(
      process.stderr,
      lines.map((line) => (line.startsWith("note: ") ? line : `error: ${line}`)),
    );
    return trouble;
  }
}

function targeted(command: Command): Command {
  return command
    .argument("<name>", "the name of the VM or managed instance group")
    .addOption(new Option("--zone <zone>", "the zone of a VM or a zonal group").conflicts("region"))
    .option("--region <region>", "the region of a regional group")
    .option("--group", "the name is a group's (implied by --region)")
    .option("--project <project>", "the project id (default: $GOOGLE_PROJECT)");
}

function choosingVms(command: Command): Command {
  return targeted(command)
    .addOption(new Option("--instance <vm>", "only this VM of the group").conflicts("canary"))
    .option("--canary", "only the group's VMs that run its canary");
}

function overSsh(command: Command): Command {
  return choosingVms(command)
    .addOption(new Option("--tunnel-through-iap", "connect through Identity-Aware Proxy").conflicts("internalIp"))
    .option("--internal-ip", "connect to the VM's internal IP");
}

function containerOption(): Option {
  return new Option("-c, --container <name>", "another way to name the service or the container");
}

function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,7}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Use a whole number from ${least} to 9999999.`);
  };
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
