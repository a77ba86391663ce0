import { type ContainerSpec, Volume } from "../../src";
import { FULL_CONTAINER } from "./containers";

const SUPPORTED = [
  ...["name", "image", "command", "args", "env", "privileged", "stdin", "tty", "restartPolicy"],
  ...["healthCheck", "settleSeconds", "stopGracePeriodSeconds", "redeployToken"],
];
const fields = Object.entries(FULL_CONTAINER).filter(([name]) => name !== "volumes");

export const SUPPORTED_BY_KONLET = {
  ...Object.fromEntries(fields.filter(([name]) => SUPPORTED.includes(name))),
  volumes: [
    Volume.hostPath("/var/app", { mountPath: "/app", readOnly: true }),
    Volume.memory("scratch", { mountPath: "/scratch" }),
    Volume.disk("data", { mountPath: "/data", partition: 1 }),
  ],
} as ContainerSpec;

/** The paths in `FULL_CONTAINER` of the fields that only the agent has. */
export const UNSUPPORTED_BY_KONLET = [
  ...fields.map(([name]) => name).filter((name) => !SUPPORTED.includes(name)),
  ...["volumes[3].propagation", "volumes[1].memory.sizeMib", "volumes[2].disk.owner", "volumes[2].disk.mode"],
].map((path) => `container.${path}`);
