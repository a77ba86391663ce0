import { readFileSync } from "node:fs";
import { Command, CommanderError, Option } from "commander";
import { sourcePath } from "../terraform/package-files";
import { ExitCode } from "./exit-code";
import type { ImportOptions } from "./import/command";
import type { LockOptions } from "./lock/command";
import type { StatusOptions } from "./status/command";
import { messageOf, printLines } from "./terminal";

/* eslint-disable @typescript-eslint/no-require-imports -- Each command loads only the libraries that it needs. */
const load = {
  import: () => require("./import/command") as typeof import("./import/command"),
  lock: () => require("./lock/command") as typeof import("./lock/command"),
  status: () => require("./status/command") as typeof import("./status/command"),
};
/* eslint-enable @typescript-eslint/no-require-imports */

/** Runs `container-vm` with these arguments. */
export async function run(args: readonly string[]): Promise<ExitCode> {
  let exitCode = ExitCode.OK;
  const { version } = JSON.parse(readFileSync(sourcePath("..", "package.json"), "utf8")) as { version: string };
  const program = new Command("container-vm")
    .description("Tools for containers on Compute Engine VMs")
    .version(version)
    .configureOutput({ outputError: (text) => printLines(process.stderr, text.trimEnd().split("\n")) })
    .exitOverride();

  program
    .command("import")
    .description("print a konlet declaration as a container for this library")
    .argument("<file>", 'a declaration, or the output of "gcloud compute instances describe"; - is standard input')
    .addOption(new Option("--format <format>", "what to print").choices(["ts", "hcl", "json"]).default("ts"))
    .action(async (file: string, options: ImportOptions) => {
      await load.import().importCommand(file, options);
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

  program
    .command("status")
    .description("show what a VM, or each VM of a group, should run and does run")
    .argument("<name>", "the name of the VM or managed instance group")
    .addOption(new Option("--zone <zone>", "the zone of a VM or a zonal group").conflicts("region"))
    .option("--region <region>", "the region of a regional group")
    .option("--group", "the name is a group's (implied by --region)")
    .option("--project <project>", "the project id (default: $GOOGLE_PROJECT)")
    .option("--json", "print JSON")
    .addHelpText("after", "\nExits 0 if all is in sync, 1 if something differs, and 2 if it cannot tell.")
    .action(async (name: string, options: StatusOptions) => {
      exitCode = await load.status().statusCommand(name, options);
    });

  try {
    await program.parseAsync(args, { from: "user" });
    return exitCode;
  } catch (error) {
    // Commander has already printed its help, version or complaint.
    if (error instanceof CommanderError) return error.exitCode === 0 ? ExitCode.OK : ExitCode.TROUBLE;
    const lines = messageOf(error).split("\n");
    printLines(
      process.stderr,
      lines.map((line) => (line.startsWith("note: ") ? line : `error: ${line}`)),
    );
    return ExitCode.TROUBLE;
  }
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
