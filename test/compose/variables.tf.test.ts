// How the files are found and read, and what becomes of their variables.
import { spawnSync } from "node:child_process";
import { Services } from "../../src";
import { containerVm } from "../cli/harness";
import { CONTAINER_VM } from "../support/command";
import { enterProject, imported, refusals, stackOf, starting } from "./harness";

test("variables have Compose's values, and nothing else of the machine gets in", async () => {
  const environment = { FILE: "${A}", SHELL_WINS: "${B}", FALLBACK: "${C:-c}", BLANK: "${D}", B: null, UNSET: null };
  enterProject(stackOf({ a: { environment, env_file: "a.env" } }), {
    ".env": "A=a\nB=lost\nUNASKED=x",
    "a.env": "E=${A}$$",
  });
  process.env.B = "b";
  const { services, said } = await imported();
  expect(services.a.env).toEqual({ FILE: "a", SHELL_WINS: "b", FALLBACK: "c", BLANK: "", B: "b", E: "a$" });
  expect(said).toMatch(/^warning: Compose: The "D" variable is not set.*\nnote: .*UNSET: has no value.*\n$/);
});

test("it takes several files, profiles and env files, from any folder", async () => {
  enterProject(stackOf({ a: { image: "a:${TAG}", user: "1" }, b: { profiles: ["extra"] } }), {
    "prod/more.yaml": "services:\n  a:\n    user: !reset null\n    x-container-vm: { overlap: true }",
    "prod/env": "TAG=2",
  });
  process.chdir("prod");
  const args = ["-f", "../compose.yaml", "-f", "more.yaml", "--profile", "extra", "--env-file", "env"];
  const services = { a: { image: "a:2", overlap: true }, b: { image: "a:1" } };
  expect(JSON.parse((await containerVm("import", ...args, "--format", "json")).stdout)).toEqual({ services });
  const options = { overrides: ["more.yaml"], profiles: ["extra"], envFiles: ["env"] };
  expect(Services.fromCompose("../compose.yaml", options)).toEqual(services);
});

test("a secret takes its variable's place, and its value is nowhere", async () => {
  const environment = {
    WHOLE: "${PW:?}",
    URL: "db://u:${PW}@db/x",
    QUERY: "db://db/?password=${PW}&a",
    DSN: "pw=${PW} x",
  };
  const own = { before_deploy: [{ name: "m", args: ["m"], env: { P: "${PW}" } }] };
  const a = { environment, env_file: ".env", configs: ["c"], "x-container-vm": own };
  enterProject(stackOf({ a }, { configs: { c: { content: "a\n${PW}\n" } } }), { ".env": "PW=hunter2\nVIA=<${PW}>" });
  const { services, stdout, said } = await imported("--secret", "PW=pw");
  const secret = "pw";
  expect(services.a).toEqual({
    image: "a:1",
    secrets: {
      WHOLE: { secret },
      PW: { secret },
      VIA: { secret, prefix: "<", suffix: ">" },
      URL: { secret, prefix: "db://u:", suffix: "@db/x", url_encode: true },
      QUERY: { secret, prefix: "db://db/?password=", suffix: "&a", url_encode: true },
      DSN: { secret, prefix: "pw=", suffix: " x" },
    },
    files: { "/c": { secret: { secret, prefix: "a\n", suffix: "\n" } } },
    before_deploy: [{ name: "m", args: ["m"], secrets: { P: { secret } } }],
  });
  expect(stdout + said).not.toMatch(/hunter2|looks like a password/);
});

test("a mapping that cannot work is refused", async () => {
  enterProject(
    stackOf({
      a: { environment: { TWO: "${A}:${B}", SAME: "1" }, command: "run --pass ${A}", labels: ["${TAG}=x"] },
      b: { environment: { SAME: "2" }, healthcheck: { test: "up ${B}" }, volumes: ["./${TAG}:/x"] },
      c: { volumes: ["./.env:/.env:ro"] },
    }),
    { ".env": "A=hunter2" },
  );
  const secrets = ["A=a", "B=b", "SAME=s", "TYPO=t"].flatMap((each) => ["--secret", each]);
  expect(await refusals(...secrets, "--variable", "TAG")).toEqual(
    starting(
      "services.b.environment.SAME: is mapped, but another service has another value",
      "TYPO: is mapped, but no service",
      "services.b.volumes: ./${TAG} has to be known now",
      "services.a.environment.TWO: holds A and B, and a value can hold only one secret",
      "services.a.command: holds the secret A, which can only be in an env value or a file",
      "services.a.labels.${TAG}: a mapped variable cannot be part of a name",
      "services.b.healthcheck.command: holds the secret B",
      "services.c.files./.env.content: sets the secret A",
    ),
  );
});

test.each([
  [["--secret", "hunter2"], /^--secret takes a name and a secret's id/],
  [["--secret", "PW=hunter2!", "--variable", "PW"], /^PW: is mapped to both/],
  [["--secret", "PW=hunter2!"], /secrets\["PW"\].secret is not valid/],
  [["--variable", "VERSION"], /as in --variable VERSION=image_tag$/],
  [["--variable", "PW", "--format", "json"], /^JSON cannot refer to a Terraform variable/],
  [["--variable", "PORT"], /^Compose: .*\$\{PORT\}/],
])("%j is refused", async (args, error) => {
  enterProject(stackOf({ a: { environment: ["PW"], ports: ["${PORT:-80}:80"] } }));
  const errors = await refusals(...args);
  expect(errors).toEqual([expect.stringMatching(error)]);
  expect(errors[0]).not.toContain("hunter2");
});

test("passwords that are not mapped are named, and never shown", async () => {
  const environment = {
    DB_PASSWORD: "hunter2",
    URL: "db://u:hunter2@db",
    NO_PASSWORD: "",
    PASSWORD_FILE: "/p",
    A: "b",
  };
  enterProject(stackOf({ a: { environment, command: "redis-server --requirepass hunter2" } }));
  const { said } = await imported();
  expect(said).toMatch(
    /^warning: services.a.command, services.a.environment.DB_PASSWORD, services.a.environment.URL: looks like a password/,
  );
  expect(said).not.toContain("hunter2");
});

test("fromCompose warns unless it is quiet, and takes plain values anywhere", () => {
  enterProject(stackOf({ a: { ports: ["${PORT}:80"], pids_limit: 9 } }));
  const warn = jest.spyOn(process, "emitWarning").mockImplementation();
  const variables = { PORT: "81" };
  expect(Services.fromCompose("compose.yaml", { variables, quiet: true }).a.ports).toEqual([
    { hostPort: 81, containerPort: 80 },
  ]);
  expect(warn).not.toHaveBeenCalled();
  Services.fromCompose("compose.yaml", { variables });
  expect(warn.mock.calls).toEqual([[expect.stringContaining("services.a.pids_limit: is left out"), "ComposeWarning"]]);
  warn.mockRestore();
});

test("without Compose, it says how to get it", async () => {
  const folder = enterProject(stackOf({ a: {} }));
  process.env.PATH = folder;
  expect(await refusals()).toEqual([expect.stringContaining("https://docs.docker.com/compose/install/")]);
});

test("a broken file gets Compose's own error", async () => {
  enterProject("servces:\n  a: [");
  expect(await refusals()).toEqual(starting("Compose: compose.yaml: "));
});

test("a file of any name is told from konlet's by its top-level keys", async () => {
  const yaml = "# spec: none\nservices:\n  spec:\n    image: a:1\n";
  enterProject("spec:\n  containers: [{ image: a:1 }]\n  services: none\n", { "stack.yml": yaml });
  expect(await imported()).toHaveProperty("spec");
  expect(await refusals("--profile", "a")).toEqual(starting("compose.yaml: is a konlet declaration"));
  const { stdout } = await containerVm("import", "stack.yml");
  expect(stdout).toContain("export const services");
  const piped = spawnSync(process.execPath, [...CONTAINER_VM, "import", "-"], {
    input: yaml,
    encoding: "utf8",
    env: process.env,
  });
  expect(piped.stdout).toBe(stdout);
});
