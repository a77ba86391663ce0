import { ContainerGroup, ContainerVm, type ContainerVmProps, DataDisk, Redeploy, Volume } from "../../src";
import { BAD_OVERLAPS } from "../support/bad-overlaps";
import { newStack, warnings } from "../support/stack";
import { GROUP } from "./group-refusals";

const container = { image: "app:1", proxy: { port: 8080 } };
const disks = { data: DataDisk.create({ sizeGb: 10 }) };
const disk = (readOnly: boolean) => [Volume.disk("data", { mountPath: "/data", readOnly })];

function warningsOf(props: Partial<ContainerVmProps>): string[] {
  const stack = newStack();
  new ContainerVm(stack, "web", { name: "web", container, disks, ...props });
  return warnings(stack);
}

test.each<[Partial<ContainerVmProps>, string]>([
  ...BAD_OVERLAPS,
  [{ overlap: true, redeploy: Redeploy.REPLACE }, 'overlap swaps containers on a running VM, which redeploy "replace"'],
  [{ overlap: true, drainSeconds: 3601 }, "drainSeconds 3601 is not valid; use a whole number from 0 to 3600"],
])("refuses %j", (props, message) => {
  expect(() => warningsOf(props)).toThrow(`prod/web: ${message}`);
});

test("a group does not take it", () => {
  const props = { ...GROUP, overlap: true };
  expect(() => new ContainerGroup(newStack(), "api", props)).toThrow('unknown prop "overlap"');
});

test.each<[string, Partial<ContainerVmProps>]>([
  ["is read-only", { container: { ...container, volumes: disk(true) } }],
  ["the user says is safe to share", { overlapSharesDisks: true, container: { ...container, volumes: disk(false) } }],
  [
    "only a task writes to",
    { container: { ...container, beforeDeploy: [{ name: "fill", args: ["fill"], volumes: disk(false) }] } },
  ],
])("takes a disk that %s", (_what, props) => {
  expect(warningsOf({ overlap: true, ...props })).toEqual([]);
});

test("warns of each host path that two revisions write to", () => {
  const volumes = [
    Volume.hostPath("/var/db", { mountPath: "/db" }),
    Volume.hostPath("/etc/ssl", { mountPath: "/ssl", readOnly: true }),
  ];
  const props = { container: { ...container, volumes, beforeDeploy: [{ name: "fill", args: ["fill"], volumes }] } };
  expect(warningsOf({ ...props, overlap: true })).toEqual([
    expect.stringContaining('container.volumes[0] writes to "/var/db", and with overlap two revisions do so at once'),
  ]);
  expect(warningsOf(props)).toEqual([]);
});
