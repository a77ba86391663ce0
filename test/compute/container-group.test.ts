import {
  type ContainerGroupProps,
  ContainerGroup,
  DataDisk,
  HealthCheck,
  Runtime,
  UpdatePolicy,
  Volume,
} from "../../src";
import { newStack, resources, synthesize, warnings } from "../support/stack";
import { GROUP, REFUSALS } from "./group-refusals";

const ZONAL = { region: undefined, zone: "us-central1-a" };
const disks = { data: DataDisk.create({ sizeGb: 10 }) };
const inZones = (...letters: string[]) => ({ zones: letters.map((letter) => `us-central1-${letter}`) });

function stackWith(props: Partial<ContainerGroupProps>) {
  const stack = newStack();
  new ContainerGroup(stack, "api", { ...GROUP, ...props });
  return stack;
}

const only = (type: string, props: Partial<ContainerGroupProps>) =>
  Object.values(resources(stackWith(props), `google_compute_${type}`))[0];
const policyOf = (props: Partial<ContainerGroupProps>) =>
  only(`${props.zone ? "" : "region_"}instance_group_manager`, props).update_policy;

describe("refuses", () => {
  test.each<(typeof REFUSALS)[number]>([
    ...REFUSALS,
    ["lets no VM be added or stopped", { size: 10, updatePolicy: UpdatePolicy.recreate({ maxUnavailablePercent: 9 }) }],
    ["zones is for a regional group", { ...ZONAL, ...inZones("a") }],
    ["autoscaling.minSize 3 is above maxSize", { autoscaling: { minSize: 3, maxSize: 2 } }],
    [
      "is one disk for all members, so it cannot be writable",
      { ...ZONAL, size: 2, disks: { data: DataDisk.existing("models") } },
    ],
    ["name cannot be given in a group", { disks: { data: DataDisk.create({ sizeGb: 1, name: "mine" }) } }],
    ["use up to 58 lower-case letters", { name: "a".repeat(59) }],
  ])("%s", (message, props) => {
    expect(() => stackWith(props)).toThrow(message);
  });
});

describe("the update policy", () => {
  test("recreates the one VM that an autoscaler may give an existing disk, and is not stateful", () => {
    const props = { ...ZONAL, disks: { home: DataDisk.existing("home") }, autoscaling: { minSize: 0, maxSize: 1 } };
    const manager = only("instance_group_manager", props);
    expect(manager.update_policy).toMatchObject({ replacement_method: "RECREATE", max_surge_fixed: 0 });
    expect(manager.stateful_disk).toBeUndefined();
    expect(only("autoscaler", props).autoscaling_policy.max_replicas).toBe(1);
  });

  test.each([
    [ZONAL, 1],
    [{}, 3],
    [inZones("a"), 1],
    [inZones("a", "b"), 2],
    [inZones("a", "b", "a"), 2],
    [inZones("a", "b", "c", "f"), 4],
  ])("in %j surges by %i, with nothing unavailable", (props, zones) => {
    expect(policyOf(props)).toMatchObject({
      type: "PROACTIVE",
      minimal_action: "REPLACE",
      replacement_method: "SUBSTITUTE",
      max_surge_fixed: zones,
      max_unavailable_fixed: 0,
    });
  });

  test.each([{ disks }, { statefulInternalIp: true }, { updatePolicy: UpdatePolicy.recreate() }])(
    "with %j recreates VMs, and moves none between zones",
    (props) => {
      expect(policyOf(props)).toMatchObject({
        replacement_method: "RECREATE",
        max_surge_fixed: 0,
        max_unavailable_fixed: 3,
        instance_redistribution_type: "NONE",
      });
    },
  );

  test("stops a whole group of several only if the user chose it, and then warns", () => {
    expect(warnings(stackWith({ disks, size: 3, updatePolicy: UpdatePolicy.recreate() }))).toEqual([
      expect.stringContaining("may stop all 3 VMs at once"),
    ]);
    for (const props of [{ size: 1 }, { size: 4 }, { ...ZONAL, size: 3 }]) {
      expect(warnings(stackWith({ disks, ...props }))).toEqual([]);
    }
  });
});

describe("the health check", () => {
  const konlet = (healthCheck?: HealthCheck) => ({
    runtime: Runtime.KONLET,
    container: { ...GROUP.container, healthCheck },
  });

  test("for konlet is the declared one", () => {
    const http = konlet(HealthCheck.http(80, { path: "/up" }));
    expect(only("health_check", http).http_health_check).toEqual({ port: 80, request_path: "/up" });
    expect(only("health_check", konlet(HealthCheck.tcp(5432))).tcp_health_check).toEqual({ port: 5432 });
    expect(only("firewall", http).allow).toEqual([{ protocol: "tcp", ports: ["80"] }]);
  });

  test("for konlet speaks HTTPS and names the host, and can send no other header", () => {
    const check = only("health_check", konlet(HealthCheck.http(443, { https: true, headers: { host: "a.example" } })));
    expect(check.https_health_check).toEqual({ port: 443, request_path: "/", host: "a.example" });
    expect(check.http_health_check).toBeUndefined();
    expect(() => stackWith(konlet(HealthCheck.http(80, { headers: { "X-Key": "a" } })))).toThrow(
      'container.healthCheck.http.headers has "X-Key", but with konlet Google probes the container',
    );
  });

  test.each([undefined, HealthCheck.none()])("is missed with a warning if konlet's is %j", (none) => {
    expect(only("health_check", konlet(none))).toBeUndefined();
    expect(warnings(stackWith(konlet(none)))).toContainEqual(expect.stringContaining("the group has no health check"));
  });

  test("for a load balancer notices within 10 s, and the one that heals asks another question", () => {
    const checks = Object.values(resources(stackWith({}), "google_compute_health_check"));
    expect(checks.map((each) => [each.http_health_check.request_path, each.unhealthy_threshold])).toEqual([
      ["/", 2],
      ["/live", 10],
    ]);
  });

  test.each([
    [{}, "DO_NOTHING", true],
    [{ spot: true }, "REPAIR", false],
    [{ autoscaling: { minSize: 1, maxSize: 2 } }, "REPAIR", false],
  ])("with autohealing off and %j, gates rollouts where Google allows it", (props, action, isGated) => {
    const manager = only("region_instance_group_manager", { ...props, autohealing: false });
    expect(manager.instance_lifecycle_policy.default_action_on_failure).toBe(action);
    expect("auto_healing_policies" in manager).toBe(isGated);
    const said = warnings(stackWith({ ...props, autohealing: false }));
    expect(said).toEqual(isGated ? [] : [expect.stringContaining("a broken revision replaces every VM")]);
  });

  test("has a name of its own for each place", () => {
    expect(only("health_check", {}).name).not.toBe(only("health_check", { region: "europe-west1" }).name);
  });
});

describe("the template", () => {
  test("has a prefix short enough for a full timestamp", () => {
    const { name_prefix } = only("instance_template", { name: "a".repeat(58) });
    // With the revision and a dash on each side of it, that makes 37.
    expect(name_prefix).toMatch(/"a{23}-\$\{substr\(.*, 0, 12\)\}-"/);
  });

  test.each(["json", "hcl"] as const)("passes its overrides on to a canary's, as %s", (format) => {
    const stack = newStack();
    const { template } = new ContainerGroup(stack, "api", GROUP);
    template.canIpForward = true;
    template.addOverride("min_cpu_platform", "AMD Milan");
    const synthesized = synthesize(stack, format);
    expect(
      [/can_ip_forward/g, /AMD Milan/g, /for_each\W+(\$\{)?toset/g].map((each) => synthesized.match(each)?.length),
    ).toEqual([2, 2, 1]);
  });

  test.each([
    ["e2-small", "pd-balanced"],
    ["c3-standard-4", "pd-balanced"],
    ["c4a-standard-1", "hyperdisk-balanced"],
  ])("boots %s from %s", (machineType, type) => {
    expect(only("instance_template", { machineType }).disk[0].disk_type).toBe(type);
  });
});

test("a canary's containers are not held against the group's", () => {
  const sized = (sizeMib: number) => ({
    ...GROUP.container,
    volumes: [Volume.memory("tmp", { mountPath: "/tmp", sizeMib })],
  });
  const container = { ...sized(1), sidecars: [{ name: "next", ...GROUP.container }] };
  const stack = stackWith({ size: 2, container, canary: { container: { ...sized(2), name: "next" }, size: 1 } });
  expect(Object.values(resources(stack, "google_compute_region_instance_group_manager"))[0].version).toHaveLength(2);
});

test("warns that the members of an unpinned group may differ", () => {
  const stack = stackWith({ container: { image: "nginx:1.27" } });
  expect(warnings(stack)).toEqual([expect.stringContaining("members may differ")]);
});

test("warns that rollback does nothing, but keeps it in the template, as the earlier releases did", () => {
  const stack = stackWith({ rollback: false });
  expect(warnings(stack)).toEqual([expect.stringContaining("rollback does nothing in a group")]);
  expect(synthesize(stack)).toMatch(/rollback\W+false/);
});

test("a service's rollback makes no new template", () => {
  const template = (rollback?: boolean) =>
    JSON.parse(synthesize(stackWith({ services: { db: { ...GROUP.container, rollback } } }))).locals;
  expect(JSON.stringify(template(false))).toContain("db");
  expect(template(false)).toEqual(template());
});

test("has the wait hold out for an autoscaled group's least size", () => {
  const stack = stackWith({ autoscaling: { minSize: 2, maxSize: 5 } });
  expect(JSON.stringify(resources(stack, "null_resource"))).toMatch(/MIN_SIZE\W+2\b/);
});
