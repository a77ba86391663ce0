import fc from "fast-check";
import {
  ContainerFile,
  type ContainerSpec,
  HealthCheck,
  MountPropagation,
  Protocol,
  ProxyProtocol,
  RestartPolicy,
  Secret,
  Volume,
} from "../../src";

export const SEED = 20261225;

/** Text that HCL, YAML, JSON, a shell or cdktf would each like to read as something else. */
export const AWKWARD_TEXT = [
  "",
  "-----BEGIN PRIVATE KEY-----\nMIIB+/==\n-----END PRIVATE KEY-----\n",
  '{"rules":[{"id":"/.*/"}],"html":"<a>&</a>"}',
  "${HOME} $${HOME} %{if x} %%{y} #{z} &{w}",
  "${var.image}",
  "$(reboot) `id` $HOME",
  '"quoted"',
  "it's",
  "C:\\new\\table\\",
  "\\u0041 \\n",
  "0012340",
  "1.10",
  "8080",
  "true",
  "null",
  "yes",
  "[1, 2]",
  "EOF\r\nEOF\n\ttabbed ",
  "Grüße, 世界 🙂 \u2028",
  "ends in $",
  "$$",
  "100%",
];

export const CERTIFICATE = "-----BEGIN CERTIFICATE-----\nMIIB+/==\n-----END CERTIFICATE-----\n";

/** Its revision is pinned, so a new field goes in `FULL_CONTAINER`. */
export const PINNED_CONTAINER: ContainerSpec = {
  name: "web",
  image: "registry.example.com:5000/team/web:1.2",
  command: ["/bin/serve"],
  args: ["--port", "8080"],
  env: { GREETING: "hello", EMPTY: "" },
  secrets: { DB_PASSWORD: Secret.fromSecretManager("db", { version: "3", project: "vault" }) },
  files: {
    "/etc/app.conf": ContainerFile.fromText("a = 1\n", { mode: "640", owner: "1000:1000" }),
    "/etc/logo": ContainerFile.fromBase64("AAEC"),
    "/etc/key": ContainerFile.fromSecret(Secret.fromSecretManager("projects/1/secrets/key")),
  },
  volumes: [
    Volume.hostPath("/var/run/app", { mountPath: "/run/app", readOnly: true }),
    Volume.memory("scratch", { mountPath: "/scratch", sizeMib: 64 }),
    Volume.disk("data", { mountPath: "/data", partition: 2, owner: "1000", mode: "0750" }),
  ],
  healthCheck: HealthCheck.http(8080, {
    path: "/healthz",
    startupSeconds: 30,
    timeoutSeconds: 2,
    intervalSeconds: 3,
    failureThreshold: 4,
  }),
  settleSeconds: 1,
  stopGracePeriodSeconds: 30,
  registryCredentials: { username: "robot", password: Secret.fromSecretManager("registry") },
  user: "1000:1000",
  workingDirectory: "/srv",
  privileged: true,
  addCapabilities: ["SYS_TIME", "NET_ADMIN"],
  dropCapabilities: ["ALL"],
  devices: [{ hostPath: "/dev/fuse", containerPath: "/dev/f", permissions: "rw" }],
  readOnlyRootFilesystem: true,
  memoryLimitMib: 256,
  cpuLimit: 0.5,
  ulimits: { nofile: { soft: 1024, hard: 4096 } },
  logging: { driver: "local", maxSizeMib: 10, maxFiles: 2, options: { tag: "web" } },
  stdin: true,
  tty: true,
  restartPolicy: RestartPolicy.ON_FAILURE,
  waitForExit: true,
  redeployToken: "1",
  ports: [{ hostPort: 53, containerPort: 5353, protocol: Protocol.UDP }],
  sidecars: [
    { name: "proxy", image: "proxy:2", healthCheck: HealthCheck.tcp(5432) },
    { name: "logs", image: "logs:3", healthCheck: HealthCheck.command(["test", "-f", "/ready"]) },
  ],
  beforeDeploy: [
    {
      name: "migrate",
      command: ["/bin/migrate"],
      args: ["up"],
      env: { LOCK: "wait", GREETING: "hi" },
      user: "0",
      volumes: [
        Volume.memory("work", { mountPath: "/tmp" }),
        Volume.hostPath("/var/seed", { mountPath: "/seed", readOnly: true }),
      ],
      timeoutSeconds: 60,
      atBoot: true,
    },
    { name: "app", args: ["warm"] },
  ],
  proxy: {
    port: 8080,
    domains: ["www.example.com", "example.com"],
    email: "ops@example.com",
    image: "registry.example.com:5000/traefik:v3.7.2",
    acmeDirectory: "https://ca.example.com/acme/directory",
    acmeCaCertificate: CERTIFICATE,
  },
};

/** A container with every field set, and none to its default. */
export const FULL_CONTAINER: ContainerSpec = {
  ...PINNED_CONTAINER,
  proxy: {
    ...PINNED_CONTAINER.proxy!,
    protocol: ProxyProtocol.H2C,
    pathPrefix: "/api",
    redirectFrom: ["old.example", "www.old.example"],
    domains: ["example.com", "*.example.com"],
    certificate: { chain: Secret.fromSecretManager("chain"), key: Secret.fromSecretManager("key", { version: "2" }) },
    trustedProxies: ["35.191.0.1", "130.211.0.2"],
    accessLog: true,
  },
  env: { ...PINNED_CONTAINER.env, "Logging:Level": "Debug", "a[0]": "first", "${größe}": "1" },
  secrets: { ...PINNED_CONTAINER.secrets, NEAR: Secret.fromSecretManager("near", { location: "europe-west3" }) },
  volumes: [
    ...PINNED_CONTAINER.volumes!,
    Volume.hostPath("/var/bucket", { mountPath: "/bucket", propagation: MountPropagation.RSLAVE }),
  ],
  healthCheck: {
    ...PINNED_CONTAINER.healthCheck,
    http: { port: 8443, path: "/healthz", headers: { Host: "shop.example.com", "X-Empty": "" }, https: true },
  },
  ports: [
    ...PINNED_CONTAINER.ports!,
    ...["127.0.0.1", "10.0.0.2"].map((hostAddress) => ({ hostPort: 9090, containerPort: 9090, hostAddress })),
  ],
  sidecars: [
    ...PINNED_CONTAINER.sidecars!,
    { name: "panel", image: "Mirror/panel:1", healthCheck: HealthCheck.none(), extraHosts: { db: "10.0.0.5" } },
  ],
  init: true,
  stopSignal: "SIGINT",
  sysctls: { "net.core.somaxconn": "1024", "kernel.shmmni": "64" },
  extraHosts: { db: "10.0.0.5", "v6.internal": "fd00::1", "host.docker.internal": "host-gateway" },
  extraGroups: ["video", "412"],
  shmSizeMib: 128,
  labels: { "com.example.team": "shop", empty: "" },
  noNewPrivileges: true,
};

export const anyText = fc.oneof(
  fc.constantFrom(...AWKWARD_TEXT),
  fc.string({ unit: fc.constantFrom(...'$%#&{}"\\\n\r\t<é😀a1 '), maxLength: 12 }),
);

const some = <Item>(item: fc.Arbitrary<Item>) => fc.array(item, { maxLength: 3 });
const mapOf = <Item>(names: string[], item: fc.Arbitrary<Item>) =>
  fc.dictionary(fc.constantFrom(...names), item, { maxKeys: 4, noNullPrototype: true });
const partial = <Model>(
  model: { [Name in keyof Model]: fc.Arbitrary<Model[Name]> },
  ...requiredKeys: (keyof Model)[]
) => fc.record(model, { requiredKeys, noNullPrototype: true });

const secret = partial({ secret: fc.constantFrom("a", "b"), version: fc.constantFrom("latest", "2") }, "secret");
const mount = partial({ mountPath: fc.constantFrom("/a", "/b", "/B", "/é"), readOnly: fc.boolean() }, "mountPath");
const volume = fc
  .tuple(mount, fc.constantFrom("one", "two"), fc.nat(2))
  .map(([at, name, kind]: any) =>
    [Volume.hostPath(`/${name}`, at), Volume.memory(name, at), Volume.disk(name, at)].at(kind),
  );

const options = {
  image: fc.constantFrom("app:1", "localhost:5000/app:2", `gcr.io/p/app:3@sha256:${"a".repeat(64)}`),
  command: some(anyText),
  args: some(anyText),
  env: mapOf(["A", "B", "a", "10", "9", "for", "value", "x.y-z", "__proto__"], anyText),
  secrets: mapOf(["S", "T"], secret),
  files: mapOf(["/f", "/g h"], partial({ content: anyText, mode: fc.constantFrom("444", "0444", "600") }, "content")),
  volumes: fc.uniqueArray(volume, { selector: (each) => each?.mountPath, maxLength: 3 }),
  healthCheck: fc.constantFrom(HealthCheck.http(80, { path: "/" }), HealthCheck.tcp(81, { startupSeconds: 60 })),
  stopGracePeriodSeconds: fc.constantFrom(0, 10, 30),
  privileged: fc.boolean(),
  addCapabilities: some(fc.constantFrom("NET_ADMIN", "CHOWN")),
  ulimits: mapOf(["nofile", "core"], partial({ soft: fc.constant(1), hard: fc.constantFrom(1, 2, -1) }, "soft")),
  cpuLimit: fc.constantFrom(0.25, 2),
  logging: partial({ maxFiles: fc.constantFrom(3, 4) }),
  tty: fc.boolean(),
  labels: mapOf(["a", "b.c/d"], anyText),
  extraGroups: some(fc.constantFrom("10", "9", "video")),
};

const port = partial({ hostPort: fc.constantFrom(9, 81), containerPort: fc.constant(82) }, "hostPort", "containerPort");

const task = partial(
  {
    name: fc.constantFrom("t", "u"),
    command: fc.array(anyText, { minLength: 1, maxLength: 2 }),
    args: options.args,
    env: options.env,
    volumes: options.volumes,
    timeoutSeconds: fc.constantFrom(1, 300),
    atBoot: fc.boolean(),
  },
  "name",
  "command",
);

const proxy = partial(
  {
    port: fc.constant(8080),
    domains: some(fc.constantFrom("a.example", "b.example")),
    protocol: fc.constantFrom(...Object.values(ProxyProtocol)),
    pathPrefix: fc.constantFrom("/", "/api", "/api/"),
    trustedProxies: some(fc.constantFrom("10.0.0.0/8", "2001:db8::1")),
    accessLog: fc.boolean(),
    image: fc.constantFrom("traefik:v3.7.1", "traefik:v3.7.15", "traefik:v3.8.0"),
  },
  "port",
);

/** Valid containers, with defaults spelt out here and there. */
export const anyContainer = partial(
  {
    ...options,
    restartPolicy: fc.constantFrom(...Object.values(RestartPolicy)),
    redeployToken: anyText,
    beforeDeploy: fc.uniqueArray(task, { selector: (each) => each.name, maxLength: 2 }),
    proxy,
    ports: fc.uniqueArray(port, { selector: (each) => each.hostPort, maxLength: 2 }),
    sidecars: fc.uniqueArray(partial({ ...options, name: fc.constantFrom("x", "y") }, "name", "image"), {
      selector: (each) => each.name,
      maxLength: 2,
    }),
  },
  "image",
) as fc.Arbitrary<unknown> as fc.Arbitrary<ContainerSpec>;

/** A copy in which `change` has replaced each string, number and boolean. */
export function mapLeaves(value: any, change: (leaf: any, path: string) => unknown, path = ""): any {
  if (value === undefined) return undefined;
  if (typeof value !== "object") return change(value, path);
  if (Array.isArray(value)) return value.map((item, index) => mapLeaves(item, change, `${path}[${index}]`));
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, mapLeaves(item, change, `${path}.${key}`)]),
  );
}
