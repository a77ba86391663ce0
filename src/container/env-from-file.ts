// A container's `envFile`. Constructs read it at synth; a module has Terraform parse it, by the same grammar.
import { ENV_ESCAPES, ENV_LINE, ENV_QUOTED_PIECE } from "../files/env-dialect";
import { EnvFile } from "../files/env-file";
import { type Checks, eachEntry, type Subjects } from "../terraform/checks";
import { get, groupBy, lookup, mapToList, mapToObject } from "../terraform/collections";
import { call, code, Expression, hcl, type Value } from "../terraform/expression";
import { and, attempt, isSet, not } from "../terraform/logic";
import { join, quoted, replace, text } from "../terraform/text";

const [WHOLE, NAME, SINGLE_QUOTED, DOUBLE_QUOTED, UNQUOTED, MALFORMED] = [0, 1, 2, 3, 4, 5];

/** For each line, the list of the groups above. */
function linesIn(path: Value): Value {
  const content = replace(call("trimprefix", call("file", path), "\uFEFF"), /\r\n?/, "\n");
  return call("regexall", `(${ENV_LINE})`, text`${content}\n`);
}

export function envFromFile(path: Value): Value {
  if (!(path instanceof Expression)) {
    const entries = typeof path === "string" ? Object.entries(EnvFile.read(path)) : [];
    return Object.fromEntries(entries.map(([name, value]) => [name, value.normalize("NFC")]));
  }
  const assignments = mapToList(
    linesIn(path),
    "line",
    (line) => line,
    (line) => isSet(hcl`${line}[${NAME}]`),
  );
  const values = groupBy(assignments, "line", (line) => {
    const pieces = call("regexall", ENV_QUOTED_PIECE, hcl`${line}[${DOUBLE_QUOTED}]`);
    const unescaped = mapToList(pieces, "piece", (piece) => lookup(ENV_ESCAPES, piece, piece));
    const asWritten = call("coalesce", hcl`${line}[${SINGLE_QUOTED}]`, hcl`${line}[${UNQUOTED}]`);
    return [hcl`${line}[${NAME}]`, call("try", asWritten, join("", unescaped), "")];
  });
  return attempt(
    mapToObject(values, "name, values", (all, name) => [name, hcl`reverse(${all})[0]`]),
    {},
  );
}

export function checkEnvFiles(checks: Checks, containers: Subjects<{ envFile?: string }>): void {
  const { say } = checks;
  if (!(containers.byPath instanceof Expression)) {
    checks.refuseEach(containers, (container, path) => {
      try {
        envFromFile(get(container, "envFile"));
        return [];
      } catch (error) {
        return [say`${path}.<envFile>: ${(error as Error).message}`];
      }
    });
    return;
  }
  checks.refuseEach(containers, (container, path) => {
    const file = get(container, "envFile");
    return {
      when: and(isSet(file), not(call("can", call("file", file)))),
      message: say`${path}.<envFile> ${quoted(file)} cannot be read; name a file that exists, saved as UTF-8`,
    };
  });
  checks.refuseEach(containers, (container) => {
    const file = get(container, "envFile");
    const lines = code("lines");
    const problems = eachEntry(lines, "index, line", (line, index) => {
      const before = join("", call("slice", hcl`${lines}[*][${WHOLE}]`, 0, index));
      return {
        when: isSet(hcl`${line}[${MALFORMED}]`),
        message: say`${file}:${call("length", call("split", "\n", before))}: the line is malformed; write NAME=value, and close each quote`,
      };
    });
    // A loop over one item is HCL's only way to name a value in an expression.
    return attempt(
      mapToList(hcl`${[linesIn(file)]}`, "lines", () => problems),
      [],
    );
  });
}
