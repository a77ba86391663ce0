import { ContainerVm, type ContainerVmProps, DataDisk, type HttpProxy, Protocol, Redeploy, Volume } from "../../src";
import { canonicalDeclaration } from "../../src/spec/canonical";
import { containerProblems } from "../../src/spec/validate";
import { CERTIFICATE } from "../support/containers";
import { newStack, warnings } from "../support/stack";

const domains = ["example.com"];
const behind = (proxy: Partial<HttpProxy>) => ({ image: "app:1", proxy: { port: 8080, ...proxy } });

function warningsOf(proxy: Partial<HttpProxy>, props: Partial<ContainerVmProps> = {}): string[] {
  const stack = newStack();
  new ContainerVm(stack, "web", { name: "web", container: behind(proxy), ...props });
  return warnings(stack);
}

test("is declared with its domains sorted, and without its defaults", () => {
  const container = behind({
    domains: ["b.example", "a.example", "b.example"],
    image: "traefik:v3.7.1",
    acmeDirectory: "https://acme-v02.api.letsencrypt.org/directory",
  });
  expect(canonicalDeclaration(container).spec.proxy).toEqual({ port: 8080, domains: ["a.example", "b.example"] });
});

test("keeps the default image in the declaration if it is written out, as a revision must never change", () => {
  expect(canonicalDeclaration(behind({ image: "traefik:v3.7.15" })).spec.proxy.image).toBe("traefik:v3.7.15");
});

test.each([
  ...["*", "a.*.example.com", "*a.example.com", "*.*.example.com"],
  ...["Example.com", "https://example.com", "example.com:443", "example.com/a", "example.com."],
  ...["203.0.113.7", "::1", "", "a..com", "-a.com", "a_b.com", "bücher.example", `${"a".repeat(64)}.com`],
  `${"a.".repeat(126)}co`,
])("refuses the domain %j", (domain) => {
  expect(containerProblems(behind({ domains: [domain] }))).toEqual([expect.stringContaining("use a host name")]);
});

test.each(["a.co", "1.example.com", "xn--bcher-kva.xn--p1ai", "intranet"])("takes the domain %s", (domain) => {
  expect(containerProblems(behind({ domains: [domain] }))).toEqual([]);
});

test.each<[Partial<HttpProxy>, string]>([
  [{ port: undefined }, "port is required"],
  [{ domains, email: "ops" }, 'email "ops" is not valid'],
  [{ domains, acmeDirectory: "http://ca.example" }, 'acmeDirectory "http://ca.example" is not valid; use an https URL'],
  [{ domains, acmeCaCertificate: "ca.pem" }, "acmeCaCertificate is not valid; use the PEM text"],
  [{ acmeDirectory: "https://ca.example" }, "acmeDirectory is for certificates, and there are no domains"],
  [{ domains: [], acmeCaCertificate: CERTIFICATE }, "acmeCaCertificate is for certificates, and there are no domains"],
])("refuses %j", (proxy, message) => {
  expect(containerProblems(behind(proxy))).toEqual([expect.stringContaining(`container.proxy.${message}`)]);
});

test("leaves UDP port 443 and other TCP ports to the app", () => {
  const ports = [
    { hostPort: 443, containerPort: 443, protocol: Protocol.UDP },
    { hostPort: 8443, containerPort: 443 },
  ];
  expect(containerProblems({ ...behind({}), ports })).toEqual([]);
});

test("warns of domains on an ephemeral address, and on no other", () => {
  expect(warningsOf({ domains }, { externalIp: true })).toEqual([expect.stringContaining("reserve an address")]);
  expect(warningsOf({ domains }, { externalIp: true, externalIpAddress: "203.0.113.7" })).toEqual([]);
  expect(warningsOf({ domains })).toEqual([]);
  expect(warningsOf({}, { externalIp: true })).toEqual([]);
});

test("warns of an image that follows latest", () => {
  expect(warningsOf({ image: "traefik" })).toEqual([expect.stringContaining('proxy.image "traefik" follows "latest"')]);
});

test("domains are refused on a VM that each deploy replaces, unless the disk volumes keeps its certificates", () => {
  const replaced = (disk?: DataDisk, volumes: Volume[] = []) => {
    const [container, disks] = [{ ...behind({ domains }), volumes }, disk && { volumes: disk }];
    return () => new ContainerVm(newStack(), "web", { name: "web", redeploy: Redeploy.REPLACE, container, disks });
  };
  const [writable, readOnly] = [DataDisk.create({ sizeGb: 10 }), DataDisk.existing("old", { readOnly: true })];
  const refusal = "container.proxy.domains would get new certificates at each deploy";
  expect(replaced()).toThrow(refusal);
  expect(replaced(readOnly)).toThrow(refusal);
  expect(replaced(writable, [Volume.disk("volumes", { mountPath: "/data" })])).toThrow(refusal);
  expect(replaced(writable)).not.toThrow();
});
