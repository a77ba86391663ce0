// What becomes of each key of a service.
import { handled, mapKeys } from "../../src/compose/keys";
import { Report } from "../../src/compose/report";
import { enterProject, imported, refusals, stackOf, starting } from "./harness";

const restart = undefined;

/** Each is a service of one project: its keys, and the fields that it gets besides its image. */
const MAPPED: Record<string, [keys: object, fields: object]> = {
  command: [{ command: `run "a b" 'c'` }, { args: ["run", "a b", "c"] }],
  entrypoint: [{ entrypoint: "/init -v" }, { command: ["/init", "-v"] }],
  both: [
    { entrypoint: ["/init"], command: [""] },
    { command: ["/init"], args: [""] },
  ],
  "no-entrypoint": [{ entrypoint: "", command: "sh -x" }, { command: ["sh", "-x"] }],
  "blank-entrypoint": [{ entrypoint: [""], command: ["sh"] }, { command: ["sh"] }],
  "empty-command": [{ command: [] }, {}],
  process: [
    { user: "1:2", group_add: [4], working_dir: "/w", init: true, stdin_open: true, tty: true, labels: ["a=b", "c"] },
    {
      user: "1:2",
      extra_groups: ["4"],
      working_directory: "/w",
      init: true,
      stdin: true,
      tty: true,
      labels: { a: "b", c: "" },
    },
  ],
  rights: [
    {
      privileged: true,
      read_only: true,
      cap_add: ["cap_chown"],
      cap_drop: ["all"],
      security_opt: ["no-new-privileges"],
    },
    {
      privileged: true,
      read_only_root_filesystem: true,
      add_capabilities: ["CHOWN"],
      drop_capabilities: ["ALL"],
      no_new_privileges: true,
    },
  ],
  "new-privileges": [{ security_opt: ["no-new-privileges=false"] }, {}],
  stopping: [
    { stop_signal: "SIGINT", stop_grace_period: "1m0.5s" },
    { stop_signal: "SIGINT", stop_grace_period_seconds: 61 },
  ],
  "no-grace": [{ stop_grace_period: "0s" }, { stop_grace_period_seconds: 0 }],
  logging: [
    { logging: { options: { "max-size": "10m", "max-file": "5", compress: "true" } } },
    { logging: { max_size_mib: 10, max_files: 5, options: { compress: "true" } } },
  ],
  "small-logs": [{ logging: { options: { "max-size": "200k" } } }, { logging: { options: { "max-size": "200k" } } }],
  limits: [
    { cpus: 0.3, mem_limit: "1.5g", shm_size: "100k" },
    { cpu_limit: 0.3, memory_limit_mib: 1536, shm_size_mib: 1 },
  ],
  quota: [{ cpu_quota: 25000, cpu_period: 50000 }, { cpu_limit: 0.5 }],
  resources: [
    { deploy: { replicas: 1, resources: { limits: { cpus: "2", memory: "64M" } } } },
    { cpu_limit: 2, memory_limit_mib: 64 },
  ],
  ulimits: [
    { ulimits: { core: 0, memlock: -1, nofile: { soft: 0, hard: 9 } } },
    { ulimits: { core: { soft: 0 }, memlock: { soft: -1 }, nofile: { soft: 0, hard: 9 } } },
  ],
  devices: [
    { devices: ["/dev/fuse", "/dev/a:/dev/b:wr"] },
    { devices: [{ host_path: "/dev/fuse" }, { host_path: "/dev/a", container_path: "/dev/b", permissions: "rw" }] },
  ],
  hosts: [
    { extra_hosts: ["a:::1", "b:host-gateway"], sysctls: ["net.core.somaxconn=9"] },
    { extra_hosts: { a: "::1", b: "host-gateway" }, sysctls: { "net.core.somaxconn": "9" } },
  ],

  "dockers-timing": [
    { healthcheck: { test: ["CMD", "up"] } },
    { health_check: { command: ["up"], startup_seconds: 90, timeout_seconds: 30, interval_seconds: 30 } },
  ],
  "in-a-shell": [
    { healthcheck: { test: "up $$A", interval: "1500ms", timeout: "5s", retries: 200, start_period: "2m" } },
    {
      health_check: {
        command: ["/bin/sh", "-c", "up $A"],
        startup_seconds: 420,
        interval_seconds: 2,
        failure_threshold: 100,
      },
    },
  ],
  "test-none": [{ healthcheck: { test: ["NONE"], interval: "1s" } }, { health_check: { none: true } }],
  disabled: [{ healthcheck: { disable: true } }, { health_check: { none: true } }],
  "not-disabled": [{ healthcheck: { disable: false } }, {}],

  "unless-stopped": [{ restart: "unless-stopped" }, {}],
  retried: [{ restart: "on-failure:3" }, { restart_policy: "OnFailure" }],
  never: [{ restart: "no", expose: [80] }, { restart_policy: "Never" }],
  "swarms-policy": [{ deploy: { restart_policy: { condition: "none" } } }, { restart_policy: "Never" }],
  "unset-server": [{ restart, expose: [80] }, {}],
  "unset-script": [{ restart }, { restart_policy: "Never" }],
  job: [
    { restart, expose: [80] },
    { restart_policy: "Never", wait_for_exit: true },
  ],
  scheduled: [
    {
      restart: "on-failure",
      "x-container-vm": { schedule: "0 3 * * *", time_zone: "Europe/Oslo", timeout_seconds: 9 },
    },
    { schedule: "0 3 * * *", time_zone: "Europe/Oslo", timeout_seconds: 9 },
  ],
  dependent: [
    {
      depends_on: {
        job: { condition: "service_completed_successfully" },
        absent: { condition: "service_started", required: false },
      },
    },
    { depends_on: ["job"] },
  ],

  ports: [
    { ports: ["81:80", "127.0.0.1:53-54:63-64/udp", "9000-9005:90", "7000", "0.0.0.0:82:82"] },
    {
      ports: [
        { host_port: 81, container_port: 80 },
        ...[53, 54].map((port) => ({
          host_port: port,
          container_port: port + 10,
          protocol: "udp",
          host_address: "127.0.0.1",
        })),
        { host_port: 9000, container_port: 90 },
        { host_port: 82, container_port: 82 },
      ],
    },
  ],
  named: [
    {
      container_name: "cn",
      hostname: "h.example",
      networks: { back: { aliases: ["n", "named"] }, default: { aliases: ["n"] } },
    },
    { aliases: ["cn", "h.example", "n", "l"] },
  ],
  linked: [{ links: ["named:l"] }, { depends_on: ["named"] }],
  apart: [{ networks: ["back"], build: ".", pids_limit: 9, develop: { watch: [] }, "x-other": 1 }, {}],
};

describe("in one project", () => {
  let result: Awaited<ReturnType<typeof imported>>;
  beforeAll(async () => {
    const services = Object.fromEntries(Object.entries(MAPPED).map(([name, [keys]]) => [name, keys]));
    const unused = { absent: { profiles: ["debug"] }, parked: { scale: 0 } };
    enterProject(stackOf({ ...services, ...unused }, { networks: { back: { internal: true } } }));
    result = await imported();
  });

  test("only the services that run are there", () => {
    expect(Object.keys(result.services)).toEqual(Object.keys(MAPPED).sort());
    expect(result.disks).toBeUndefined();
  });

  test.each(Object.keys(MAPPED))("%s", (name) => {
    expect(result.services[name]).toEqual({ image: "a:1", ...MAPPED[name][1] });
  });

  test.each([
    /^note: services.job.expose, .*: does not matter here, as every port/m,
    /^note: services.apart.x-other: does not matter/m,
    /^note: services.unset-server.restart: is not set, and this is a server/m,
    /^note: services.empty-command.command: is empty/m,
    /^note: services.dependent.depends_on.absent: is left out/m,
    /^note: services.parked: is left out/m,
    /^note: profile debug: is not enabled/m,
    /^warning: services.unset-script.restart: is not set, so it stays down/m,
    /^warning: services.retried.restart: its count is left out/m,
    /^warning: services.in-a-shell.healthcheck.retries: is cut to 100/m,
    /^warning: services.ports.ports: 7000 names no port of the VM/m,
    /^warning: services.apart.build: .* push the image/m,
    /^warning: services.apart.pids_limit: is left out/m,
    /^warning: networks.back.internal: is left out, so its services can reach the internet/m,
    /^warning: networks: they become one, so apart is no longer isolated from .* linked, logging, never/m,
  ])("it says %s", (line) => expect(result.said).toMatch(line));
});

test("all that cannot be honoured is reported at once, with what the plan would refuse", async () => {
  enterProject(
    stackOf({
      a: { image: undefined, build: ".", network_mode: "host", pid: "host", dns: "192.0.2.1" },
      b: { entrypoint: [], healthcheck: { interval: "1s" }, deploy: { replicas: 2 }, ports: ["[::1]:1:1"] },
      c: { mem_limit: "1m", security_opt: ["seccomp=unconfined"], post_start: [{ command: "x" }] },
      d: { ports: ["80:80"] },
      e: { ports: ["80:81"] },
    }),
  );
  expect(await refusals()).toEqual(
    starting(
      "services.a.build: the VM builds nothing; push the image",
      ...["a.dns", "a.network_mode", "a.pid", "b.deploy.replicas", "b.healthcheck", "b.ports", "b.entrypoint"].map(
        inServices,
      ),
      ...["c.security_opt", "c.post_start"].map(inServices),
      "services.c.memory_limit_mib 1 is not valid",
      "services.d.ports[0] and services.e.ports[0] both take port 80/tcp of the VM; give one another host_port",
    ),
  );
});

function inServices(key: string): string {
  return `services.${key}: `;
}

test("a name that the others could not resolve is refused", async () => {
  enterProject(stackOf({ _db: {}, "42": {} }));
  expect(await refusals()).toEqual(starting('services name "42" is not valid', 'services name "_db" is not valid'));
});

test("a key of a later Compose is an error", () => {
  const report = new Report();
  mapKeys({ known: handled }, { known: 1, constructor: 1 }, report.at("services.web"), undefined);
  expect([...report.errors]).toEqual(starting("services.web.constructor: cannot be honoured: this version"));
});

describe("x-container-vm", () => {
  test("wins over Compose's keys", async () => {
    enterProject(`
      x-probe: &probe { http: { port: "\${PORT:-8080}" } }
      services:
        web:
          build: .
          ports: ["80:8080", "9090:9090"]
          environment: { DEBUG: 1, KEPT: a, PASSWORD: laptop }
          volumes: [".:/app"]
          healthcheck: { test: up, interval: 10s, timeout: 2s }
          x-container-vm:
            image: shop:2
            proxy: { port: 8080 }
            health_check: *probe
            env: { DEBUG: null, max_age: 5, TEXT: "$$a", WALLET: "0xFFFFFFFFFFFFFFFFFFFF" }
            secrets: { PASSWORD: { secret: real } }
            volumes: [{ mount_path: /app, disk: { device_name: big } }]
            before_deploy: [{ name: migrate, args: [up], timeout_seconds: 9 }]`);
    const { services, disks } = await imported();
    expect(services.web).toEqual({
      image: "shop:2",
      env: { KEPT: "a", max_age: "5", TEXT: "$a", WALLET: "0xFFFFFFFFFFFFFFFFFFFF" },
      secrets: { PASSWORD: { secret: "real" } },
      volumes: [{ mount_path: "/app", disk: { device_name: "big" } }],
      health_check: { http: { port: 8080 }, timeout_seconds: 2 },
      ports: [{ host_port: 9090, container_port: 9090 }],
      before_deploy: [{ name: "migrate", args: ["up"], timeout_seconds: 9 }],
      proxy: { port: 8080 },
    });
    expect(disks).toEqual({ big: { size_gb: 20 } });
  });

  test("is checked as a service's own fields are", async () => {
    const own = (fields: unknown) => ({ "x-container-vm": fields });
    enterProject(
      stackOf({
        a: own({ beforeDeploy: [], files: { "/f": { content: "", mode: 420 } } }),
        b: own({ proxy: { port: 0 }, sidecars: "s", volumes: [null], env: [] }),
        c: { ...own({ overlap: true }), volumes: ["/data"] },
        d: own("proxy"),
        e: own({ schedule: "0 0 31 2 *" }),
      }),
    );
    expect(await refusals()).toEqual(
      starting(
        "services.a.x-container-vm.beforeDeploy: is no field of ours; write it as before_deploy",
        "services.a.x-container-vm.files./f.mode: YAML takes this for a number",
        "services.d.x-container-vm: use a map",
        ...["sidecars is not valid", "proxy.port 0", "env is not valid", "volumes[0] is not valid"].map(
          (each) => `services.b.${each}`,
        ),
        'services.e.schedule "0 0 31 2 *" would never run',
        'services.c.volumes[0] has data at "/data" that two revisions would write to',
      ),
    );
  });
});
