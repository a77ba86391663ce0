// What a service may use of the VM.
import { mapValues, type Part } from "../fields";
import { becomes, handled, idle, type Key, type Keys, leftOut, nested, refused } from "../keys";
import type { Place } from "../report";
import { mebibytes } from "../units";
import type { Context } from "./context";

const DEFAULT_CPU_PERIOD = 100_000;

const cpus = becomes("cpuLimit", (count: string | number) => Number(count) || undefined);
const memory = becomes("memoryLimitMib", mebibytes);
const pids = leftOut("only the VM limits the number of processes");
const share = leftOut("the containers share the VM's CPUs, memory and disks evenly");
const forSwarm = idle("it is for Swarm");
const noSwap = idle("the VM has no swap");
const gpu: Key = (_request, place) => place.warn("set gpu on the VM, which gives its GPUs to every service");
const replicas: Key = (count: number, place) =>
  count > 1 ? place.refuse("a VM runs one copy of a service; remove it, and give each copy a name or use a group") : {};

const DEPLOY_KEYS: Keys = {
  replicas,
  resources: nested({
    limits: nested({ cpus, memory, pids }),
    reservations: nested({ cpus: forSwarm, memory: share, generic_resources: forSwarm, devices: gpu }),
  }),
  restart_policy: nested({
    condition: handled,
    max_attempts: leftOut("it is restarted however often it fails"),
    delay: forSwarm,
    window: forSwarm,
  }),
  mode: refused("write restart for a job", "replicated", "global"),
  endpoint_mode: forSwarm,
  labels: forSwarm,
  placement: forSwarm,
  rollback_config: forSwarm,
  update_config: idle("it is for Swarm; overlap in x-container-vm starts the new copy first"),
};

export const RESOURCE_KEYS: Keys<Context> = {
  deploy: nested(DEPLOY_KEYS),
  scale: replicas,

  cpus,
  cpu_quota: (quota: number, _place, { service }) =>
    quota > 0 ? { cpuLimit: quota / (service.cpu_period || DEFAULT_CPU_PERIOD) } : {},
  cpu_period: handled,
  cpu_shares: share,
  cpuset: share,
  cpu_count: idle("it is for Windows containers"),
  cpu_percent: idle("it is for Windows containers"),
  cpu_rt_period: refused("the VM has no real-time scheduling; remove it"),
  cpu_rt_runtime: refused("the VM has no real-time scheduling; remove it"),

  mem_limit: memory,
  mem_reservation: share,
  mem_swappiness: noSwap,
  memswap_limit: noSwap,
  oom_kill_disable: leftOut("it may be killed when memory runs out"),
  oom_score_adj: leftOut("it may be killed when memory runs out"),
  shm_size: becomes("shmSizeMib", mebibytes),

  pids_limit: pids,
  ulimits: becomes("ulimits", (limits: Record<string, Ulimit>) => mapValues(limits, ulimit)),
  blkio_config: share,
  cgroup_parent: share,

  devices,
  device_cgroup_rules: refused("list each device in devices"),
  gpus: gpu,
  runtime: (name: string, place, context) =>
    (name === "nvidia" ? gpu : refused("the VM has only runc; remove it", "runc"))(name as never, place, context),
};

/** Compose leaves out a limit of 0. */
type Ulimit = number | { soft?: number; hard?: number };

function ulimit(limit: Ulimit): Ulimit {
  const { soft = 0, hard = 0 } = typeof limit === "number" ? { soft: limit, hard: limit } : limit;
  return soft === hard ? { soft } : { soft, hard };
}

function devices(given: { source: string; target?: string; permissions?: string }[], place: Place): Part {
  const mapped = given.flatMap(({ source, target, permissions }, index) => {
    if (!source.startsWith("/")) return place.at(index).refuse("give a path, or for a GPU set gpu on the VM") ?? [];
    const inOrder = permissions && [..."rwm"].filter((letter) => permissions.includes(letter)).join("");
    return { hostPath: source, containerPath: target === source ? undefined : target, permissions: inOrder };
  });
  return { devices: mapped };
}
