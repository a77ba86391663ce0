import { type ContainerGroupProps, ContainerGroup, DataDisk, HealthCheck, Runtime, UpdatePolicy } from "../../src";
import { newStack, resources, warnings } from "../support/stack";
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
    ["is one disk for all members, so it cannot be writable", { disks: { data: DataDisk.existing("models") } }],
    ["name cannot be given in a group", { disks: { data: DataDisk.create({ sizeGb: 1, name: "mine" }) } }],
    ["needs the subnetwork's network; set network too", { subnetwork: "apps" }],
    ["use up to 58 lower-case letters", { name: "a".repeat(59) }],
  ])("%s", (message, props) => {
    expect(() => stackWith(props)).toThrow(message);
  });
});

describe("the update policy", () => {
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

  test("warns if it may stop a whole group of several", () => {
    expect(warnings(stackWith({ disks, size: 3 }))).toEqual([expect.stringContaining("may stop all 3 VMs at once")]);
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

  test("is missed with a warning if konlet has none", () => {
    expect(only("health_check", konlet())).toBeUndefined();
    expect(warnings(stackWith(konlet()))).toContainEqual(expect.stringContaining("the group has no health check"));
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

  test.each([
    ["e2-small", "pd-balanced"],
    ["c3-standard-4", "pd-balanced"],
    ["c4a-standard-1", "hyperdisk-balanced"],
  ])("boots %s from %s", (machineType, type) => {
    expect(only("instance_template", { machineType }).disk[0].disk_type).toBe(type);
  });
});

test("warns that the members of an unpinned group may differ", () => {
  const stack = stackWith({ container: { image: "nginx:1.27" } });
  expect(warnings(stack)).toEqual([expect.stringContaining("members may differ")]);
});

test("has the wait hold out for an autoscaled group's least size", () => {
  const stack = stackWith({ autoscaling: { minSize: 2, maxSize: 5 } });
  expect(JSON.stringify(resources(stack, "null_resource"))).toMatch(/MIN_SIZE\W+2\b/);
});
