// Several sites behind real Traefik. The tests run in order on one VM, while a WebSocket to one site stays open.
import type { HttpProxy, Service } from "../../src";
import { canonicalDeclaration } from "../../src/spec/canonical";
import { AgentVm } from "../agent/agent-vm";
import { Sandbox, type Vm } from "../sandbox";
import { DEFAULT_ACCOUNT } from "../sandbox/google/access";
import { httpRequest } from "../sandbox/http";
import { pushTraefik } from "../sandbox/software";
import { answersDuring, echoApp } from "../support/echo-app";
import { askSecurely, holdConnection, issueCertificate, ownCertificate, visit } from "../support/proxy";

let sandbox: Sandbox;
let web: AgentVm;
let vm: Vm;
let held: Awaited<ReturnType<typeof holdConnection>>;
let proxyRun: string;
let issued: { chain: string; key: string };

const NAMES = ["example.com", "*.example.com"];
const site = (version: string, proxy: Partial<HttpProxy>, env = {}): Service => ({
  ...echoApp(version, env),
  settleSeconds: 0,
  proxy: { port: 8080, ...proxy },
});
const shop = (proxy: Partial<HttpProxy> = {}) =>
  site("shop", { domains: NAMES, redirectFrom: ["www.example.com"], certificate: ownCertificate("shop"), ...proxy });
// The first by name, which is what the others come and go beside.
const services: Record<string, Service> = {
  "a.docs": site("docs", { pathPrefix: "/docs" }),
  chat: site("chat", { pathPrefix: "/chat" }),
};

function tryApply(changes: Record<string, Service> = {}) {
  const all = { ...services, ...changes };
  const options = { services: Object.fromEntries(Object.keys(all).map((name) => [name, { overlap: true }])) };
  return web.tryApplySpec(canonicalDeclaration(undefined, all).spec, options);
}

async function apply(changes: Record<string, Service> = {}): Promise<string> {
  const { status, output } = await tryApply(Object.assign(services, changes));
  expect([status, status ? output : ""]).toEqual([0, ""]);
  return output;
}

async function storeCertificate(): Promise<void> {
  issued = await issueCertificate(vm, NAMES);
  for (const [part, pem] of Object.entries(issued)) sandbox.google.addSecret(`shop-${part}`, pem);
}

const currentProxyRun = () => vm.sh("docker inspect -f '{{.Id}} {{.State.StartedAt}}' $(docker ps -qf name=_proxy)");
const visitAll = async (urls: string[]) => {
  const visited = urls.map(async (url) => [url, await visit(vm, url.split("/")[0], url.slice(url.indexOf("/")))]);
  return Object.fromEntries(await Promise.all(visited));
};

beforeAll(async () => {
  sandbox = await Sandbox.start();
  await pushTraefik(sandbox.registry);
  web = await AgentVm.create(sandbox, "web");
  vm = web.vm;
  sandbox.google.grant(DEFAULT_ACCOUNT, "roles/secretmanager.secretAccessor");
  await storeCertificate();
  await apply();
  [held, proxyRun] = [await holdConnection(vm, "/chat"), await currentProxyRun()];
});
afterEach(async () => expect([await held.ask(), await currentProxyRun()]).toEqual(["chat", proxyRun]));
afterAll(() => {
  held?.close();
  return sandbox.stop();
});

test("a name beats a wildcard, which beats any host, and then the longest prefix wins", async () => {
  const output = await apply({ shop: shop(), api: site("api", { domains: ["api.example.com"], pathPrefix: "/v1/" }) });
  // The shop's wildcard covers the API's name.
  expect(output).not.toContain("Warning");
  const expected = {
    "example.com/docs": "shop",
    "acme.example.com/v1": "shop",
    "api.example.com/v1": "api",
    "API.example.com/v1/users?a=../b": "api",
    "api.example.com/v1/a//b": "api",
    "api.example.com/%761/a..b": "api",
    "api.example.com/v10": "shop",
    "a.b.example.com/": "404",
    "a.b.example.com/docs/": "docs",
    "other.test/docs": "docs",
    "other.test/docsy": "404",
    "www.example.com/a//b%2Fc?d=e&f=%20": "301 https://example.com/a//b%2Fc?d=e&f=%20",
  };
  expect(await visitAll(Object.keys(expected))).toEqual(expected);
  const plain = await httpRequest({ host: vm.address, path: "/cart?a=1", headers: { host: "www.example.com" } });
  expect(plain.headers.location).toBe("https://example.com/cart?a=1");
  expect(await askSecurely(vm, issued.chain, "acme.example.com")).toMatchObject({ version: "shop" });
});

test("no path that an app could resolve to one outside its prefix reaches it", async () => {
  const paths = ["/docs/../x", "/docs/..", "/docs/%2e%2E/x", "/docs/..%2fx", "/docs/a%2F..%2F..%2Fx", "/docs/..;/x"];
  const urls = [...paths, "/docs/..%5Cx", "/docs/..\\x", "//docs", "/docs%2Fx", "/x/../docs"].map(
    (path) => `other.test${path}`,
  );
  expect(await visitAll(urls)).toEqual(Object.fromEntries(urls.map((url) => [url, "404"])));
});

test("a site that fails with the traffic gets its old routes back", async () => {
  const broken = { ...site("broken", { pathPrefix: "/manual" }, { EXIT_BEHIND_PROXY: "1" }), healthCheck: undefined };
  const ask = () => visit(vm, "other.test", "/manual");
  const deploy = async () => expect((await tryApply({ "a.docs": { ...broken, settleSeconds: 60 } })).status).toBe(1);
  expect(await answersDuring(ask, deploy)).toContain("502");
  expect(await visitAll(["other.test/docs", "other.test/manual"])).toEqual({
    "other.test/docs": "docs",
    "other.test/manual": "404",
  });
});

test("the request that the proxy failed left a line, and those that it served left none", async () => {
  const lines = (await vm.sh("docker logs $(docker ps -qf name=_proxy) 2>&1")).split("\n");
  const requests = lines.filter((line) => line.startsWith("{")).map((line) => JSON.parse(line));
  expect(requests[0]).toMatchObject({
    DownstreamStatus: 502,
    RequestHost: "other.test",
    "request_X-Replaced-Path": "/manual",
    ServiceName: "site-a.docs@file",
  });
  expect(requests.filter((each) => each.DownstreamStatus < 500)).toEqual([]);
});

test("a new version of a certificate is served with no restart, and its key is on no disk", async () => {
  const runs = await vm.runs();
  await storeCertificate();
  await apply({ shop: shop({ certificate: ownCertificate("shop", "2") }) });
  expect(await askSecurely(vm, issued.chain, "example.com")).toMatchObject({ version: "shop" });
  expect(await vm.runs()).toEqual(runs);
  const holders = await vm.sh(
    "grep -rlsF -f - /var/lib/container-vm /var/lib/docker/containers /var/log /run/container-vm || :",
    issued.key.split("\n")[1],
  );
  expect(await vm.sh("xargs stat -f -c %T | sort -u", holders)).toBe("tmpfs");
});

test("the first site goes", async () => {
  delete services["a.docs"];
  await apply();
  expect(await visit(vm, "other.test", "/docs")).toBe("404");
});
