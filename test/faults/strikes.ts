// What can hit a VM at any moment.
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../sandbox";
import type { Rig } from "./rig";

export const OUTAGE_MS = 3000;
const DATA_DISK = "/mnt/disks/gce-containers-mounts/gce-persistent-disks/data";

export async function killAgent({ vm, invariants }: Rig): Promise<void> {
  invariants.expectNewAgent();
  await vm.sh("systemctl kill --signal=KILL container-vm");
}

export async function restartVm({ vm, invariants }: Rig, how: "reboot" | "powerCut"): Promise<void> {
  invariants.expectForeignRestart();
  await vm[how]();
  invariants.expectNewAgent();
}

export async function fillDisk({ vm }: Rig): Promise<void> {
  await vm.fillDisk();
  await sleep(OUTAGE_MS);
  await vm.freeDisk();
}

/** `docker system prune --all`, but for the stopped foreign container. */
export async function prune({ vm }: Rig): Promise<void> {
  await vm.exec("docker container prune --force --filter label=container-vm; docker image prune --force --all");
}

export const STRIKES: Record<string, (rig: Rig) => Promise<void>> = {
  "agent killed": killAgent,
  reboot: (rig) => restartVm(rig, "reboot"),
  "power cut": (rig) => restartVm(rig, "powerCut"),
  "Docker restart": async ({ vm }) => void (await vm.sh("systemctl restart docker")),
  "Docker and its containers restart": async ({ vm, invariants }) => {
    invariants.expectForeignRestart();
    await vm.restartDocker({ liveRestore: false });
    await vm.sh(`sed -i '/live-restore/s/false/true/' /etc/docker/daemon.json && systemctl reload docker`);
    await until("Docker to reload", async () => (await vm.docker("/info")).LiveRestoreEnabled);
  },
  "full disk": fillDisk,
  prune,
  "disk unmounted": async ({ vm }) => void (await vm.exec(`umount --lazy ${DATA_DISK}`)),
};
