// Sites through the module: protocols, a trusted front and the access log. The tests run in order on one VM.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { toolProgram } from "../../scripts/tools/catalog";
import { ContainerFile, HealthCheck, type HttpProxy, ProxyProtocol, type Service } from "../../src";
import { containerVm } from "../cli/harness";
import { Sandbox, until, type Vm } from "../sandbox";
import { httpRequest } from "../sandbox/http";
import { pushProgram, pushSoftware, pushTraefik } from "../sandbox/software";
import { output } from "../sandbox/tools";
import { echoApp } from "../support/echo-app";
import { issueCertificate, ownCertificate, visit } from "../support/proxy";
import { Workspace } from "../support/workspace";

let sandbox: Sandbox;
let workspace: Workspace;
let vm: Vm;
let serviceAccount: string;
let issued: { chain: string; key: string };
let ownAddress: string;

const ZONE = "us-central1-a";
const HEALTH_PROTO = `syntax = "proto3"; package grpc.health.v1;
  message Request { string service = 1; }
  message Response { enum Status { UNKNOWN = 0; SERVING = 1; } Status status = 1; }
  service Health { rpc Check(Request) returns (Response); }`;
const FORWARDED = { "x-forwarded-for": "198.51.100.7", "x-forwarded-proto": "https", forwarded: "for=192.0.2.1" };

const services: Record<string, Service> = { plain: { ...echoApp("plain"), proxy: { port: 8080 } } };
const named = (domain: string, proxy: Partial<HttpProxy> = {}): HttpProxy => ({
  port: 8080,
  domains: [domain],
  certificate: ownCertificate("own"),
  ...proxy,
});
const overTls = (proxy: Partial<HttpProxy>): Service => {
  const app = echoApp("secure", { TLS_FILE: "/tls.pem" });
  const files = { ...app.files, "/tls.pem": ContainerFile.fromText(`${issued.key}${issued.chain}\n`) };
  return { ...app, files, healthCheck: HealthCheck.tcp(8080), proxy: named("secure.example.com", proxy) };
};

function use(changes: Record<string, Service>): Workspace {
  const machine = { name: "web", zone: ZONE, externalIp: true, serviceAccount, grantSecretAccess: true };
  return workspace.useVm("modules", { ...machine, services: { ...services, ...changes } });
}

const apply = (changes: Record<string, Service>) => use(Object.assign(services, changes)).apply();
const askShop = (headers: object, path = "/") =>
  httpRequest({ host: vm.address, path, headers: { host: "shop.example.com", "tell-headers": "1", ...headers } });

beforeAll(async () => {
  sandbox = await Sandbox.start({ logging: true });
  [workspace, vm] = [new Workspace(sandbox), sandbox.vm("web")];
  serviceAccount = sandbox.google.addServiceAccount("web-app");
  sandbox.google.grant(serviceAccount, "roles/logging.logWriter");
  await pushTraefik(sandbox.registry);
  await pushProgram(sandbox.registry, "etcd:3.4", "grpc", "etcd");
  await pushSoftware(sandbox.registry, "nginx", "nginx:1.27");
  await apply({});
  issued = await issueCertificate(vm, ["*.example.com"]);
  for (const [part, pem] of Object.entries(issued)) sandbox.google.addSecret(`own-${part}`, pem);
  ownAddress = (await vm.read("/", 80)).split(" ")[1];
});
afterAll(() => sandbox.stop());

test("gRPC reaches etcd, and HTTPS an app that speaks it", async () => {
  const url = "http://0.0.0.0:2379";
  await apply({
    etcd: {
      image: "etcd:3.4",
      args: [`--listen-client-urls=${url}`, `--advertise-client-urls=${url}`, "--data-dir=/tmp/etcd"],
      proxy: named("rpc.example.com", { port: 2379, protocol: ProxyProtocol.H2C }),
    },
    secure: overTls({ protocol: ProxyProtocol.HTTPS }),
    shop: { ...echoApp("shop"), proxy: named("shop.example.com") },
  });
  writeFileSync(join(sandbox.directory, "health.proto"), HEALTH_PROTO);
  writeFileSync(join(sandbox.directory, "own.pem"), issued.chain);
  const call = ["-proto", "health.proto", "-cacert", "own.pem", "-authority", "rpc.example.com", `${vm.address}:443`];
  const answer = await output(toolProgram("grpc", "grpcurl"), [...call, "grpc.health.v1.Health/Check"], {
    cwd: sandbox.directory,
  });
  expect(JSON.parse(answer)).toEqual({ status: "SERVING" });
  expect(await visit(vm, "secure.example.com")).toBe("secure");
});

// Not so for h2c, whose idle connections Traefik 3.7.1 keeps. Its source has them closed by 3.7.9.
test("the proxy's idle connection does not hold up the drain of an app of HTTPS", async () => {
  expect((await apply({ secure: { ...services.secure, redeployToken: "2" } })).output).not.toContain("after draining");
});

const onlyHttp2: Service = {
  image: "nginx:1.27",
  files: { "/etc/nginx/conf.d/default.conf": ContainerFile.fromText("server { listen 8080 http2; return 200 ok; }") },
  proxy: named("secure.example.com"),
};

test.each<[string, () => Service, string]>([
  ["HTTP to an app of HTTPS", () => overTls({}), "speaks http to port 8080 of secure, which speaks https"],
  ["HTTP to an app of HTTP/2", () => onlyHttp2, "speaks http to port 8080 of secure, which speaks h2c"],
  [
    "HTTP/2 to an app of HTTP",
    () => ({ ...echoApp("new"), proxy: named("secure.example.com", { protocol: ProxyProtocol.H2C }) }),
    "speaks h2c to port 8080 of secure, which speaks http",
  ],
  ["another port", () => overTls({ protocol: ProxyProtocol.HTTPS, port: 8000 }), "Nothing listens on 8000/tcp"],
])("%s fails the apply, and the old site serves", async (_name, secure, message) => {
  const { status, output } = await use({ secure: secure() }).tryApply();
  expect([status, output.replace(/\s+/g, " ")]).toEqual([1, expect.stringContaining(message)]);
  expect(await visit(vm, "secure.example.com")).toBe("secure");
});

test("forwarded headers count only from a trusted front, which is then not redirected", async () => {
  const trusting = (...trustedProxies: string[]) => ({
    shop: { ...services.shop, proxy: named("shop.example.com", { trustedProxies, accessLog: true }) },
  });
  const { json } = await use(trusting("192.0.2.0/24", "2001:db8::/32")).plan();
  const declared = json.resource_changes.find(({ name }: any) => name === "declared");
  expect(declared.change.after.triggers_replace.runs._proxy).toEqual({
    settings: { accessLog: true, trustedProxies: ["192.0.2.0/24", "2001:db8::/32"] },
  });

  await apply(trusting("192.0.2.0/24", "2001:db8::/32"));
  expect(await askShop(FORWARDED)).toMatchObject({ status: 301 });
  const fromAnyone = JSON.parse((await askShop({ ...FORWARDED, host: "any.test" })).body);
  expect(fromAnyone).toMatchObject({ "x-forwarded-for": ownAddress, "x-forwarded-proto": "http" });
  expect(fromAnyone).not.toHaveProperty("forwarded");

  await apply(trusting(ownAddress));
  expect(JSON.parse((await askShop(FORWARDED)).body)).toMatchObject({
    "x-forwarded-for": `198.51.100.7, ${ownAddress}`,
    "x-forwarded-proto": "https",
  });
  expect(await askShop({ ...FORWARDED, "x-forwarded-proto": "http" })).toMatchObject({ status: 301 });
});

test("`logs` shows each request with no query or credential, and `status` the proxy", async () => {
  const credentials = { cookie: "session=hunter2", authorization: `Basic ${btoa("hunter2:hunter2")}` };
  await askShop({ ...FORWARDED, ...credentials, "x-replaced-path": "hunter2" }, "/cart;jsessionid=hunter2");
  await askShop(FORWARDED, "http://hunter2:hunter2@shop.example.com/?hunter2");
  await askShop({ ...FORWARDED, ...credentials, referer: "/?hunter2" }, "/orders/7?token=hunter2");
  Object.assign(process.env, sandbox.env);
  const lines = await until("the line", async () => {
    const { stdout } = await containerVm("logs", "web", "_proxy", "--zone", ZONE);
    return stdout.includes('"/orders/7"') && stdout;
  });
  expect(lines).toContain('"ClientHost":"198.51.100.7"');
  expect(lines).not.toMatch(new RegExp(`hunter2|${btoa("hunter2")}`.replace(/=+/, "")));
  expect((await containerVm("status", "web", "--zone", ZONE)).stdout).toMatch(/_proxy +running/);
});
