import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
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

test.each(pages)("the links in %s lead somewhere", (page) => {
  const links = [...readFileSync(join(root, page), "utf8").matchAll(/\]\((?!https?:)([^)\s]+)\)/g)].map(([, to]) => to);
  const broken = links.filter((link) => {
    const [path, anchor] = link.split("#");
    const target = path ? join(root, dirname(page), path) : join(root, page);
    return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test("the README lists every page", () => {
  const readme = readFileSync(join(root, "README.md"), "utf8");
  expect(pages.filter((page) => page.startsWith("docs/") && !readme.includes(`(${page})`))).toEqual([]);
});
