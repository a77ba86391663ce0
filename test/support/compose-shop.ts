// The stack in test/compose/shop, and the story of its edit.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { failedRequests, Probe } from "../../scripts/bench/probe";
import type { Sandbox, Vm } from "../sandbox";
import { pushSoftware, pushTraefik } from "../sandbox/software";
import { tools } from "../sandbox/tools";

export const SHOP = join(__dirname, "..", "compose", "shop");
export const PASSWORD = "s3cret-of-the-shop";
export const REPORT = "<two words>\n<$1>\nteapot\nteapot\nteapot\n+PONG\r\n+OK\r\n+PONG\r\n+OK\r\n";

export const withCompose = (path = process.env.PATH): string => [dirname(tools.compose), path].join(delimiter);

/** Stores the images and the password, and copies the project to a folder. Gives a service account for the VM. */
export async function prepareShop({ google, registry }: Sandbox, folder: string): Promise<string> {
  cpSync(SHOP, folder, { recursive: true });
  google.addSecret("db-password", PASSWORD);
  await pushSoftware(registry, "postgres", "postgres:15");
  await pushSoftware(registry, "redis", "redis:7");
  await pushSoftware(registry, "nginx", "nginx:1.27");
  await pushTraefik(registry);
  return google.addServiceAccount("shop-vm");
}

export function edit(file: string, before: string, after: string): void {
  const text = readFileSync(file, "utf8");
  expect(text).toContain(before);
  writeFileSync(file, text.replace(before, after));
}

/** The id of each service's container. */
export async function containerIds(vm: Vm): Promise<Record<string, string>> {
  const all = await vm.containers({ all: true });
  return Object.fromEntries(
    all.flatMap(
      ({ name, id }) =>
        /^container-vm-(\w+)-\w+$/
          .exec(name)
          ?.slice(1)
          .map((service) => [service, id]) ?? [],
    ),
  );
}

/** Edits the Compose file and a page, and deploys while a client keeps asking. */
export async function expectEditWithNoGap(vm: Vm, folder: string, deploy: () => Promise<unknown>): Promise<void> {
  const before = await containerIds(vm);
  edit(join(folder, "compose.yaml"), "GREETING: hello", "GREETING: welcome");
  edit(join(folder, "site", "index.html"), "open", "busy");
  const { answers } = await Probe.during(() => vm.read("/", 80), 50, deploy);

  expect(failedRequests(answers)).toBe(0);
  expect([...new Set(answers.map(({ version }) => version))]).toEqual(["The shop is open.\n", "The shop is busy.\n"]);
  const after = await containerIds(vm);
  expect(await vm.sh(`docker exec ${after.web} sh -c 'echo $GREETING'`)).toBe("welcome");
  expect(["web", "report", "db", "cache"].filter((name) => after[name] === before[name])).toEqual([
    "report",
    "db",
    "cache",
  ]);
}
