import { Hypervisor } from "../contract";

const nothing = async (): Promise<void> => {};

/** Runs nothing, so it needs neither Linux nor root. Its VMs pass every health check, so that groups settle. */
export const idleHypervisor: Hypervisor = {
  powerOn: nothing,
  powerOff: nothing,
  createDisk: nothing,
  copyDisk: nothing,
  resizeDisk: nothing,
  deleteDisk: nothing,
  attachDisk: nothing,
  detachDisk: nothing,
  probe: async () => true,
};
