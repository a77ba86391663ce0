import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fixture, saved } from "../support/saved-files";
import { containerVm } from "./harness";

test("prints TypeScript by default, and warnings apart from it", async () => {
  const { code, stdout, stderr } = await containerVm("import", fixture("pod.yaml"));
  expect(code).toBe(0);
  expect(stdout).toBe(`import { type ContainerSpec, Volume } from "cdktf-container-vm";

export const container: ContainerSpec = {
  image: "nginx:1.27",
  volumes: [Volume.memory("pages", { mountPath: "/usr/share/nginx/html" })],
  sidecars: [
    {
      name: "sync",
      image: "example/sync:3",
      env: { GIT_PASSWORD: "hunter2" },
      volumes: [Volume.memory("pages", { mountPath: "/out" })],
    },
  ],
};
`);
  expect(stderr).toMatch(/^(warning: .*pod\.yaml:\d+:\d+: .*\n){5}$/);
  expect(stderr).not.toContain("hunter2");
});

test("prints HCL", async () => {
  expect((await containerVm("import", fixture("instance.yaml"), "--format", "hcl")).stdout).toBe(`locals {
  container = {
    name  = "web"
    image = "nginx:1.27"
    env = {
      PORT = "80"
    }
  }
}
`);
});

test.each(["ts", "hcl", "json"])("escapes control characters in %s", async (format) => {
  const { stdout } = await containerVm("import", fixture("shop.yaml"), "--format", format);
  expect(stdout).toMatch(/\\u001b\[0m \\u009b \\u2028/i);
});

test("prints each mistake on a harmless line of its own, and nothing else", async () => {
  const file = saved("a.yaml", 'spec: { containers: [{ tty: 1, stdin: 2, "\\e[2J": x }] }');
  expect(await containerVm("import", file)).toEqual({
    code: 2,
    stdout: "",
    stderr:
      `error: ${file}:1:29: spec.containers[0].tty must be true or false, without quotes\n` +
      `error: ${file}:1:39: spec.containers[0].stdin must be true or false, without quotes\n` +
      `note: ${file}:1:43: konlet ignored spec.containers[0].\uFFFD[2J, so it is left out\n`,
  });
});

test("as a process, reads standard input and exits with the command's code", () => {
  const command = ["--require", "tsx/cjs", require.resolve("../../src/cli/main"), "import", "-", "--format", "json"];
  const importFrom = (input: Buffer) => spawnSync(process.execPath, command, { input, encoding: "utf8" });

  const { status, stdout } = importFrom(Buffer.from(`\uFEFF${readFileSync(fixture("template.json"))}`, "utf16le"));
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toEqual({
    spec: { containers: [{ name: "web", image: "nginx:1.27", env: [{ name: "PORT", value: "80" }] }] },
  });
  expect(importFrom(Buffer.alloc(3_000_000, "#"))).toMatchObject({
    status: 2,
    stderr: "error: stdin: is larger than the limit of 1 MB; check that it is the right file\n",
  });
});
