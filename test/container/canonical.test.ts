import fc from "fast-check";
import { type ContainerSpec, HealthCheck, RestartPolicy, Volume } from "../../src";
import { canonicalDeclaration } from "../../src/spec/canonical";
import { NAMED_CONTAINER, SERVICE } from "../../src/spec/container-shape";
import { containerProblems } from "../../src/spec/validate";
import { allFields } from "../../src/terraform/schema/schema";
import { anyContainer, FULL_CONTAINER, mapLeaves, SEED } from "../support/containers";
import { SCHEDULED, STACK } from "../support/services";

const canonical = (container: Partial<ContainerSpec>) =>
  JSON.stringify(canonicalDeclaration({ image: "app:1", ...container }));

test("is konlet's format, sorted, with nothing that is unset or default", () => {
  const container = {
    image: "app:1",
    env: { B: "2", A: "" },
    privileged: true,
    tty: false,
    volumes: [Volume.memory("tmp", { mountPath: "/tmp" }), Volume.disk("data", { mountPath: "/data", readOnly: true })],
  };
  expect(canonicalDeclaration(container)).toEqual({
    spec: {
      containers: [
        {
          image: "app:1",
          env: [
            { name: "A", value: "" },
            { name: "B", value: "2" },
          ],
          securityContext: { privileged: true },
          volumeMounts: [
            { name: "disk-data", mountPath: "/data", readOnly: true },
            { name: "tmp", mountPath: "/tmp" },
          ],
        },
      ],
      volumes: [
        { name: "disk-data", gcePersistentDisk: { pdName: "data" } },
        { name: "tmp", emptyDir: { medium: "Memory" } },
      ],
    },
  });
});

test.each<[string, Partial<ContainerSpec>, Partial<ContainerSpec>]>([
  ["an env name alone", { env: { A: "1" } }, { env: { B: "1" } }],
  ["where env values part", { env: { A: "1", B: "23" } }, { env: { A: "12", B: "3" } }],
  ["where arguments part", { args: ["1", "23"] }, { args: ["12", "3"] }],
  ["the order of arguments", { args: ["a", "b"] }, { args: ["b", "a"] }],
  ["command against args", { command: ["a"] }, { args: ["a"] }],
  ["an empty value against none", { env: { A: "" } }, {}],
  ["an empty argument against none", { args: [""] }, {}],
  ["a grace period of 0 against the default", { stopGracePeriodSeconds: 0 }, {}],
])("tells apart %s", (_what, one, other) => {
  expect(canonical(one)).not.toBe(canonical(other));
});

test("has waitForExit beside the restart policy", () => {
  expect(canonicalDeclaration({ image: "app:1", restartPolicy: RestartPolicy.NEVER, waitForExit: true })).toEqual({
    spec: { containers: [{ image: "app:1" }], restartPolicy: "Never", waitForExit: true },
  });
});

test("is the same with defaults spelt out", () => {
  const speltOut = {
    name: "app",
    restartPolicy: RestartPolicy.ALWAYS,
    waitForExit: false,
    redeployToken: "",
    beforeDeploy: [],
    args: [],
    env: {},
    privileged: false,
    init: false,
    noNewPrivileges: false,
    sysctls: {},
    extraGroups: [],
    ports: [{ hostPort: 80, containerPort: 80, hostAddress: "0.0.0.0" }],
    stopGracePeriodSeconds: 10,
    logging: { driver: "json-file", maxFiles: 3 },
    healthCheck: HealthCheck.http(80, { path: "/", headers: {}, https: false, startupSeconds: 60 }),
    ulimits: { nofile: { soft: 1, hard: 1 } },
  };
  const ports = [{ hostPort: 80, containerPort: 80 }];
  expect(canonical(speltOut)).toBe(
    canonical({ ports, healthCheck: HealthCheck.http(80), ulimits: { nofile: { soft: 1 } } }),
  );
});

test("changes with every single value of every field, but for those on how to deploy", () => {
  const services = { ...STACK, backup: SCHEDULED };
  const all = [FULL_CONTAINER, ...Object.values(services)];
  const fields = Object.keys({ ...allFields(NAMED_CONTAINER), ...allFields(SERVICE) });
  expect(fields.filter((name) => !all.some((each) => name in each))).toEqual(["envFile"]);
  expect([containerProblems(FULL_CONTAINER), containerProblems(undefined, services)]).toEqual([[], []]);

  const release = { container: FULL_CONTAINER, services };
  const declared = ({ container, services }: any) => JSON.stringify(canonicalDeclaration(container, services));
  const paths: string[] = [];
  mapLeaves(release, (_leaf, path) => paths.push(path));
  const other = (leaf: any) => (typeof leaf === "boolean" ? !leaf : leaf + 1);
  const unchanged = declared(release);
  const unnoticed = paths.filter(
    (changed) => declared(mapLeaves(release, (leaf, path) => (path === changed ? other(leaf) : leaf))) === unchanged,
  );
  expect(paths.length).toBeGreaterThan(60);
  const howToDeploy = ["rollback", "overlap", "overlapSharesDisks", "drainSeconds"];
  expect(unnoticed.map((path) => path.split(".").at(-1))).toEqual(howToDeploy);
});

test("does not depend on the order of keys or of sets", () => {
  const SETS = ["volumes", "ports", "addCapabilities", "extraGroups", "domains"];
  const reversed = (value: any, name = ""): any => {
    if (typeof value !== "object") return value;
    if (Array.isArray(value)) return (SETS.includes(name) ? value.toReversed() : value).map((item) => reversed(item));
    return Object.fromEntries(
      Object.entries(value)
        .reverse()
        .map(([key, item]) => [key, reversed(item, key)]),
    );
  };
  fc.assert(
    fc.property(anyContainer, (container) => {
      expect(containerProblems(container)).toEqual([]);
      expect(canonical(reversed(container))).toBe(canonical(container));
    }),
    { seed: SEED, numRuns: 100 },
  );
});

test("has a volume that is only disposable as a mount with no source", () => {
  expect(canonicalDeclaration({ image: "app:1", volumes: [Volume.disposable({ mountPath: "/cache" })] })).toEqual({
    spec: { containers: [{ image: "app:1", volumeMounts: [{ disposable: true, mountPath: "/cache" }] }] },
  });
});
