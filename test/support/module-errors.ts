// Reads what a module has refused from Terraform's output.

/** Each line of each error in the output of a command with `-json`. */
export function errorLines(stdout: string): string[] {
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).diagnostic)
    .filter((diagnostic) => diagnostic?.severity === "error")
    .flatMap(({ summary, detail, snippet }) =>
      summary.endsWith("precondition failed") ? detail.split("\n") : [`${summary}: ${detail} ${snippet?.code}`],
    );
}

/** The lines that start with the name of a VM or group, without it. */
export function linesAbout(subject: string, lines: string[]): string[] {
  return lines.filter((line) => line.startsWith(`${subject}: `)).map((line) => line.slice(subject.length + 2));
}

/** Whether a line in which values are hidden starts with the words of a message that shows them. */
export function startsAlike(line: string, message: string): boolean {
  const [first, ...others] = line.split("(hidden)");
  if (others.length === 0 || message.length <= first.length) return line.startsWith(message);
  const rests = Array.from(message, (_letter, index) => message.slice(index)).slice(first.length + 1);
  return (
    message.startsWith(first) && rests.some((rest) => rest.length > 3 && startsAlike(others.join("(hidden)"), rest))
  );
}
