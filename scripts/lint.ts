// npm run lint [-- CHECK…]: runs the checks named, or all of them, and reports every one that fails.
import { existsSync } from "node:fs";
import { delimiter, dirname } from "node:path";
import { output, run, runMain } from "./process";
import { fetchTools } from "./tools";
import { toolProgram } from "./tools/catalog";

const FROM_NPM = ["eslint", "prettier", "tsc"];

runMain(async () => {
  const listed = await output("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  const files = listed.split("\0").filter((file) => existsSync(file));
  const matching = (pattern: RegExp): string[] => files.filter((file) => pattern.test(file));
  // modules/ holds generated copies of the scripts and the agent.
  const scripts = matching(/^(?!modules\/).*\.sh$|^\.ci\/run$|^test\/sandbox\/(\w+\/)*bin\//);
  const python = matching(/^(?!modules\/).*\.py$/);
  const workflows = matching(/(^|\/)\.github\/workflows\//);

  const checks: Record<string, string[][]> = {
    eslint: [["eslint", "--max-warnings=0", "."]],
    prettier: [["prettier", "--check", "."]],
    tsc: [["tsc", "--project", "scripts/tsconfig.lint.json"]],
    ruff: [
      ["ruff", "check", ...python],
      ["ruff", "format", "--check", ...python],
    ],
    mypy: [["mypy", "--strict", ...matching(/^src\/.*\.py$/)]],
    shellcheck: [["shellcheck", "-x", "--source-path=SCRIPTDIR", ...scripts]],
    ...(workflows.length > 0 && { actionlint: [["actionlint", ...workflows]] }),
  };
  const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(checks);
  const unknown = names.find((name) => !Object.hasOwn(checks, name));
  if (unknown) throw new Error(`There is no check "${unknown}"; use ${Object.keys(checks).join(", ")}`);

  let fetched: Promise<void> | undefined;
  const PATH = ["node_modules/.bin", dirname(toolProgram("linters", "ruff")), process.env.PATH].join(delimiter);
  const results = await Promise.all(
    names
      .flatMap((name) => checks[name])
      .map(async ([command, ...args]) => {
        // The checks from npm run while the others are fetched.
        if (!FROM_NPM.includes(command)) await (fetched ??= fetchTools(["linters"]));
        const { status, output } = await run(command, args, { env: { ...process.env, PATH } });
        const label = command === "ruff" ? `ruff ${args[0]}` : command;
        console.error(status === 0 ? `ok      ${label}` : `FAILED  ${label}\n${output}`);
        return status;
      }),
  );
  return results.every((status) => status === 0) ? 0 : 1;
});
