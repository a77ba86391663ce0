#!/usr/bin/env node
import { run } from "./program";

// A reader that has seen enough, as `head` has, is not a failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

void run(process.argv.slice(2)).then((code) => {
  process.exitCode = code;
});
