#!/usr/bin/env node
import { run } from "./program";

// A reader that has seen enough, as `head` has, is not a failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  // These two would never end.
  if (["logs", "exec"].includes(process.argv[2])) process.exit();
});

void run(process.argv.slice(2)).then((code) => {
  process.exitCode = code;
});
