// Each format, and `Services.fromCompose`, has to give Terraform the same services.
import { appendFileSync, cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { TerraformOutput, TerraformVariable } from "cdktf";
import ts from "typescript";
import { ContainerDeclaration, Secret, type Service, Services } from "../../src";
import { containerVm } from "../cli/harness";
import { output, tools } from "../sandbox/tools";
import { SHOP } from "../support/compose-shop";
import { root } from "../support/snippets";
import { Workspace } from "../support/workspace";
import { enterProject, stackOf } from "./harness";

const TEXT = '${a} $${b} %{c} %%{d} #{e} &{f} `g` \\u0024{ "h"\n\t\u001b\u2028$';
const escaped = TEXT.split("$").join("$$");
const MORE = stackOf({
  for: {
    command: [escaped, `${escaped}\${NGINX_TAG}{${escaped}`],
    environment: {
      TEXT: escaped,
      null: "${NGINX_TAG}",
      ["__proto__"]: "a",
      URL: `${escaped}\${DB_PASSWORD}\${NGINX_TAG}`,
    },
    ports: ["53:53/udp"],
    volumes: ["./odd $${name}.txt:/odd:ro", "/sys:/sys:ro,rslave"],
    healthcheck: { disable: true },
    "x-container-vm": {
      proxy: {
        port: 81,
        protocol: "h2c",
        domains: ["a.example.com"],
        certificate: { chain: { secret: "chain" }, key: { secret: "key" } },
      },
      cpu_limit: "${NGINX_TAG}",
      sidecars: [{ name: "s", image: "s:1", health_check: { tcp: { port: 1 } } }],
      volumes: [{ mount_path: "/new", disposable: true }],
    },
  },
});

async function print(format: string, ...args: string[]): Promise<string> {
  const files = ["compose.yaml", "more.json"];
  const { code, stdout, stderr } = await containerVm(
    "import",
    ...files,
    "--format",
    format,
    "--secret",
    "DB_PASSWORD=db",
    ...args,
  );
  if (code !== 0) throw new Error(stderr);
  return stdout;
}

function expectToCompile(file: string): void {
  const program = ts.createProgram([file], {
    ...{ strict: true, noUnusedLocals: true, skipLibCheck: true, esModuleInterop: true },
    module: ts.ModuleKind.Node16,
    target: ts.ScriptTarget.ES2022,
    types: ["node"],
    typeRoots: [join(root, "node_modules", "@types")],
    paths: { "cdktf-container-vm": [join(root, "src", "index.ts")] },
  });
  expect(ts.getPreEmitDiagnostics(program, program.getSourceFile(file)).map(({ messageText }) => messageText)).toEqual(
    [],
  );
}

test("all give one revision, and the HCL follows an edit to a shipped file", async () => {
  const folder = enterProject("", { "more.json": JSON.stringify(MORE), "odd ${name}.txt": TEXT });
  cpSync(SHOP, folder, { recursive: true });
  const [hcl, code] = [
    await print("hcl", "--variable", "NGINX_TAG=tag"),
    await print("ts", "--variable", "NGINX_TAG=tag"),
  ];
  process.env.NGINX_TAG = "7";
  const json = await print("json");
  expect(JSON.parse(json).services.for.args).toEqual([TEXT, `${TEXT}7{${TEXT}`]);
  writeFileSync("inputs.json", json);
  writeFileSync("services.ts", code);
  expectToCompile(join(folder, "services.ts"));

  const modules = new Workspace(undefined, tools.terraform, folder).useFile("compose.tf", hcl);
  await output(tools.terraform, ["fmt", "-check", "-diff"]);
  const source = modules.source("container-declaration");
  const module = {
    hcl: { source, services: "${local.services}" },
    json: { source, services: '${jsondecode(file("inputs.json")).services}' },
  };
  const outputs = { hcl: { value: "${module.hcl.revision}" }, json: { value: "${module.json.revision}" } };
  await modules.addFile("main.tf.json", JSON.stringify({ module, output: outputs })).apply("-var=tag=7");

  const constructs = new Workspace().useStack((stack) => {
    const tag = new TerraformVariable(stack, "tag", { type: "string" }).stringValue;
    const options = { overrides: ["more.json"], secrets: { DB_PASSWORD: Secret.fromSecretManager("db") }, quiet: true };
    const ways: Record<string, Record<string, Service>> = {
      ts: jest.requireActual(join(folder, "services.ts")).services({ tag }),
      fromCompose: Services.fromCompose("compose.yaml", { ...options, variables: { NGINX_TAG: tag } }),
    };
    for (const [name, services] of Object.entries(ways)) {
      new TerraformOutput(stack, name, { value: new ContainerDeclaration(stack, `of-${name}`, { services }).revision });
    }
  });
  await constructs.apply("-var=tag=7");
  const { json: revision, ...others } = { ...(await modules.outputs()), ...(await constructs.outputs()) };
  constructs.remove();
  expect(others).toEqual({ hcl: revision, ts: revision, fromCompose: revision });

  appendFileSync("nginx/shop.conf", "# edited\n");
  await modules.apply("-var=tag=7");
  expect((await modules.outputs()).hcl).not.toBe(revision);
});

test("the HCL reads as a person's", async () => {
  const web = {
    image: "web:${TAG}",
    environment: { TOKEN: "${API_TOKEN}" },
    volumes: ["./a.conf:/a:ro", "data:/data"],
  };
  enterProject(stackOf({ web }, { volumes: { data: {} } }), { "a.conf": "" });
  const { stdout } = await containerVm(
    "import",
    "compose.yaml",
    "--format=hcl",
    "--variable=TAG",
    "--variable=API_TOKEN",
  );
  expect(stdout).toBe(`variable "tag" {
  type = string
}

variable "api_token" {
  type      = string
  sensitive = true
}

locals {
  disks = { volumes = { size_gb = 20 } }

  services = {
    web = {
      image = "web:\${var.tag}"
      env = {
        TOKEN = var.api_token
      }
      files = {
        "/a" = { content = file("\${path.module}/a.conf") }
      }
      volumes = [{ mount_path = "/data", named = "data" }]
    }
  }
}
`);
});
