import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { RELEASES } from "./support/history";
import { pages, root } from "./support/snippets";

function anchorsOf(file: string): string[] {
  const headings = readFileSync(file, "utf8").match(/^#+ .*/gm) ?? [];
  return headings.map((line) =>
    line
      .replace(/^#+ /, "")
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function leadsSomewhere(link: string, from: string): boolean {
  const [path, anchor] = link.split("#");
  const target = path ? join(root, dirname(from), path) : join(root, from);
  return existsSync(target) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

function sourcesIn(...folders: string[]): string[] {
  return folders.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, encoding: "utf8" })
      .filter((file) => /\.(ts|py|sh|tf)$/.test(file))
      .map((file) => join(folder, file)),
  );
}

function matchesIn(files: string[], pattern: RegExp): [file: string, found: string][] {
  return files.flatMap((file) =>
    Array.from(readFileSync(join(root, file), "utf8").matchAll(pattern), ([found]): [string, string] => [file, found]),
  );
}

test("the manual's links lead somewhere", () => {
  const links = matchesIn(pages, /(?<=\]\()(?!https?:)[^)\s]+/g);
  expect(links.length).toBeGreaterThan(200);
  expect(links.filter(([page, link]) => !leadsSomewhere(link, page))).toEqual([]);
});

test("the files that the manual names exist", () => {
  const paths = matchesIn(pages, /(?<=`)(src|test|scripts|examples|modules)\/[\w./-]*(?=`)/g);
  expect(paths.length).toBeGreaterThan(20);
  expect(paths.filter(([, path]) => !existsSync(join(root, path)))).toEqual([]);
});

test("the pages that messages and comments name exist", () => {
  const sources = sourcesIn("src", "scripts", "test", "examples");
  const mentions = matchesIn(sources, /(?<![\w/])docs\/[\w/-]+\.md(#[\w-]+)?/g);
  expect(mentions.length).toBeGreaterThan(10);
  expect(mentions.filter(([, page]) => !leadsSomewhere(page, "README.md"))).toEqual([]);
});

describe("no command fetches a stranger's package", () => {
  const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const texts = [...pages, "cdktf.json", ...sourcesIn("src", "scripts", "examples")];

  test("npx runs only what is installed, and hands it all of its arguments", () => {
    const commands = matchesIn(texts, /\b(npx|npm exec|pnpm dlx|yarn dlx|bunx) +\S+( \S+)?/g);
    expect(commands.length).toBeGreaterThan(5);
    // Without the "--", npx takes a "--help" for its own.
    expect(commands.filter(([, command]) => command !== "npx --no --")).toEqual([]);
  });

  test("what is installed by name is what this project itself uses", () => {
    const used = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies });
    const lines = matchesIn(texts, /(?<=\b(npm|pnpm|yarn|bun) (install|i|add) )[^`#\n]+/g);
    const words = lines.flatMap(([, line]) => line.trim().split(/ +/));
    const names = words.filter((word) => !/^(-|\.\/|git\+)/.test(word)).map((word) => word.replace(/(?<=.)@.*/, ""));
    expect(names).toContain("cdktf-cli");
    expect(names.filter((name) => !used.includes(name))).toEqual([]);
  });
});

test("only the page on formats names commits", () => {
  const others = pages.filter((page) => page !== "docs/development/formats.md");
  expect(matchesIn(others, new RegExp(RELEASES.map(({ version }) => version).join("|"), "g"))).toEqual([]);
});

test("the manual names settings as HCL does", () => {
  const inHcl = pages.filter((page) => /^(README|docs\/(?!api|cdktf)[\w-]+)\.md$/.test(page));
  const settings = new Set(matchesIn(["docs/api.md"], /(?<=^\| `)[a-z]+[A-Z]\w+/gm).map(([, name]) => name));
  expect(settings).toContain("settleSeconds");
  expect(matchesIn(inHcl, /(?<=`)\w+(?=`)/g).filter(([, name]) => settings.has(name))).toEqual([]);
});

test("every folder of examples has a twin in HCL, and is listed", () => {
  const examples = readdirSync(join(root, "examples", "terraform"));
  expect(readdirSync(join(root, "examples")).sort()).toEqual([...examples, "README.md", "terraform"].sort());
  const listed = matchesIn(["examples/README.md"], /(?<=^\| )[a-z][\w-]+/gm).map(([, name]) => name);
  expect(listed.sort()).toEqual(examples.sort());
});

test.each([
  ["README.md", "", /^docs\/[\w-]+\.md$/],
  ["docs/development/contributing.md", "docs/development/", /^docs\/development\/(?!contributing)/],
])("%s lists every page of its part", (index, folder, part) => {
  const text = readFileSync(join(root, index), "utf8");
  expect(pages.filter((page) => part.test(page) && !text.includes(`(${page.slice(folder.length)})`))).toEqual([]);
});
