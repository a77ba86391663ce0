import { type ContainerDeclarationProps, type ContainerSpec, RestartPolicy, Volume } from "../../src";

const image = "app:1";
const overlapping = (more: Partial<ContainerSpec> = {}) => ({
  overlap: true,
  container: { image, ports: [{ hostPort: 80, containerPort: 8080 }], ...more },
});
const volumes = [Volume.disk("data", { mountPath: "/data" })];

/** What `overlap` cannot go with, and the message that both faces give, as in `BAD_CONTAINERS`. */
export const BAD_OVERLAPS: [props: ContainerDeclarationProps, message: string][] = [
  [
    overlapping({ ports: [] }),
    "overlap runs two revisions, which cannot share the VM's network; add container.ports or container.proxy",
  ],
  [
    { ...overlapping(), rollback: false },
    "overlap keeps the old revision serving when a new one fails, which rollback = false forbids; remove one",
  ],
  [
    overlapping({ restartPolicy: RestartPolicy.NEVER, waitForExit: true }),
    "overlap is for a service, and container.waitForExit for a job; remove one",
  ],
  [
    overlapping({ volumes }),
    "container.volumes[0] is a disk that two revisions would write to at once with overlap, which can corrupt its data; set readOnly, or overlapSharesDisks if the app allows that",
  ],
  [
    overlapping({ sidecars: [{ name: "s", image, volumes }] }),
    "container.sidecars[0].volumes[0] is a disk that two revisions would write to at once",
  ],
  [
    { container: { image }, drainSeconds: 0 },
    "drainSeconds does nothing without overlap; turn that on, or remove this",
  ],
  [{ container: { image }, overlapSharesDisks: true }, "overlapSharesDisks does nothing without overlap"],
];
