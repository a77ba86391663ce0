import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const root = join(__dirname, "..", "..");

export const pages = [
  "README.md",
  "CHANGELOG.md",
  "examples/README.md",
  "examples/terraform/production/README.md",
  ...readdirSync(join(root, "docs"), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
  ...readdirSync(join(root, "modules")).map((name) => `modules/${name}/README.md`),
];

/** The manual's code blocks in one language, less those marked as fragments, each with the place where it stands. */
export function snippets(language: string): [place: string, code: string][] {
  return pages.flatMap((page) => {
    const text = readFileSync(join(root, page), "utf8");
    return [...text.matchAll(new RegExp(`^( *)\`\`\`${language}\\n(.*?)^\\1\`\`\``, "gms"))].map(
      (match): [string, string] => [`${page}:${text.slice(0, match.index).split("\n").length}`, match[2]],
    );
  });
}

export interface Twins {
  readonly hcl: string;
  readonly ts: string;
}

/** A page's examples that are shown in HCL and then in TypeScript. A pair of diffs changes the pair before it. */
export function twinsIn(page: string): Twins[] {
  const pair =
    /^```(diff )?hcl\n([^`]*)^```\n\n<details>\n<summary>TypeScript<\/summary>\n\n```(?:diff )?ts\n(.*?)^```/gms;
  const twins: Twins[] = [];
  for (const [, isDiff, hcl, ts] of readFileSync(join(root, page), "utf8").matchAll(pair)) {
    const before = twins.at(-1)!;
    twins.push(isDiff ? { hcl: patched(before.hcl, hcl), ts: patched(before.ts, ts) } : { hcl, ts });
  }
  return twins;
}

/** The text before and after a diff. */
export function sidesOf(diff: string): [before: string, after: string] {
  const without = (sign: string) => diff.replace(new RegExp(`^[${sign}].*\n`, "gm"), "").replace(/^./gm, "");
  return [without("+"), without("-")];
}

function patched(code: string, diff: string): string {
  const [before, after] = sidesOf(diff);
  if (!code.includes(before)) throw new Error(`This diff does not apply to the example before it:\n${diff}`);
  return code.replace(before, () => after);
}

/** What a plan would create in Google Cloud, whatever Terraform calls it. */
export function inGoogleCloud(resourceChanges: any[]): object[] {
  return resourceChanges
    .filter(({ mode, type }) => mode === "managed" && type.startsWith("google_"))
    .map(({ type, change }) => ({ type, ...change.after }))
    .sort((left, right) => JSON.stringify(left).localeCompare(JSON.stringify(right)));
}
