// Reads what a module has refused from Terraform's output.

/** Terraform's own words for a wrong type, after the path that the module has given the object. */
const WRONG_TYPE = /element "((?:[^"\\]|\\.)*)": (.*)\.$/s;

/** Each line of each error in the output of a command with `-json`. A wrong type is given as `PATH: WHAT`. */
export function errorLines(stdout: string): string[] {
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).diagnostic)
    .filter((diagnostic) => diagnostic?.severity === "error")
    .flatMap(({ summary, detail, snippet }) => {
      if (summary.endsWith("precondition failed")) return detail.split("\n");
      if (summary === "Invalid value for variable") return detail.split("\n\nThis was checked")[0].split("\n");
      const [, path, what] = (summary === "Invalid value for input variable" && WRONG_TYPE.exec(detail)) || [];
      return path ? [`${JSON.parse(`"${path}"`)}: ${what}`] : [`${summary}: ${detail} ${snippet?.code}`];
    });
}

/** The lines that start with the name of a VM or group, without it. */
export function linesAbout(subject: string, lines: string[]): string[] {
  return lines.filter((line) => line.startsWith(`${subject}: `)).map((line) => line.slice(subject.length + 2));
}

/**
 * The lines of each case's errors, where one plan has many cases. An error in one instance of a module can keep all of
 * them from the next stage of checks, so those with none yet are planned again. Any line about no case is thrown.
 *
 * @param plan runs `plan -json` for the cases at these indices
 */
export async function errorsByCase(
  subjects: string[],
  plan: (indices: number[]) => Promise<{ stdout: string }>,
): Promise<string[][]> {
  const errors = subjects.map((): string[] => []);
  for (let open = [...subjects.keys()]; open.length > 0; open = open.filter((index) => errors[index].length === 0)) {
    const lines = errorLines((await plan(open)).stdout);
    if (lines.length === 0) break;
    const strays = lines.filter((line) => !open.some((index) => line.startsWith(`${subjects[index]}: `)));
    if (strays.length > 0) throw new Error(`These errors name no case:\n${strays.join("\n")}`);
    for (const index of open) errors[index] = linesAbout(subjects[index], lines);
  }
  return errors;
}

/** A construct's message as a module has it, which shows no value of a single field. */
export function withoutValue(message: string): string {
  return message.replace(/^(\S+) (?!name )\S.*? is not valid/, "$1 is not valid");
}

/**
 * Whether a module's line says what a construct's message does. Of a single field it shows no value, and of a wrong
 * type it has Terraform's own words, which name the path in pieces.
 */
export function saysAlike(line: string, message: string): boolean {
  if (line.includes(message) || line.includes(withoutValue(message)) || startsAlike(line, message)) return true;
  const [, path, what] = /^((?:container|canary|services)\S*): (.* required.*)$/.exec(line) ?? [];
  if (!path) return false;
  const steps = [...what.matchAll(/(attribute|element) ("[^"]*"|\d+)/g)];
  const rest = steps.map(([, kind, key]) => (kind === "attribute" ? `.${JSON.parse(key)}` : `[${key}]`));
  return message.startsWith(`${path}${rest.join("")} is `);
}

/** Whether a line in which values are hidden starts with the words of a message that shows them. */
function startsAlike(line: string, message: string): boolean {
  const [first, ...others] = line.split("(hidden)");
  if (others.length === 0 || message.length <= first.length) return line.startsWith(message);
  // The message may end with the value.
  if (message.startsWith(first) && !message.slice(first.length).includes(" ")) return true;
  const rests = Array.from(message, (_letter, index) => message.slice(index)).slice(first.length + 1);
  return (
    message.startsWith(first) && rests.some((rest) => rest.length > 3 && startsAlike(others.join("(hidden)"), rest))
  );
}
