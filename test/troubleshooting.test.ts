import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const root = join(__dirname, "..");
const CHECKS = ["its health check", "its image's HEALTHCHECK"];

test("every message in the troubleshooting page is one that the product prints", () => {
  const source = readdirSync(join(root, "src"), { recursive: true, encoding: "utf8" })
    .filter((file) => /\.(ts|py|sh)$/.test(file))
    .map((file) => readFileSync(join(root, "src", file), "utf8"))
    .join("\n")
    .replace(/.*check\.title.*/g, (line) => CHECKS.map((title) => line.replace(/{[\w.]*check\.title}/, title)).join())
    .replace(/<(\w+)>/g, "$1"); // Messages mark props like this, to respell them for modules.
  const [withMessages] = readFileSync(join(root, "docs/troubleshooting.md"), "utf8").split("## No message");
  const phrases = Array.from(withMessages.matchAll(/^\| `([^`]+)` /gm), ([, message]) => message.split(" … ")).flat();

  expect(phrases.length).toBeGreaterThan(15);
  expect(phrases.filter((phrase) => !source.includes(phrase))).toEqual([]);
});
