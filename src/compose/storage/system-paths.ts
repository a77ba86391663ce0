// Paths that mean the machine which runs the container, and so stay paths of the VM.
import type { Part } from "../fields";
import type { Mount } from "../reading/model";
import type { Place } from "../report";

const CLOCK = /^\/etc\/(localtime|timezone)$/;
const DOCKER_SOCKET = /\/docker\.sock$/;
/** The plan lets a container write to these, as they hold no data or are on a disk. */
const NOT_ON_BOOT_DISK = /^\/(run|var\/run|dev|proc|sys|mnt\/disks)(\/|$)|^\/tmp$|^\/.*\.sock$/;
const OF_THE_OS =
  /^\/((boot|lib|lib64|bin|sbin|usr\/(s?bin|lib|src)|var\/(lib\/(docker|containerd)|log\/journal))(\/|$)|(etc|usr|var|var\/log)?$)/;

export function isOfSystem(path: string): boolean {
  return [CLOCK, NOT_ON_BOOT_DISK, OF_THE_OS].some((pattern) => pattern.test(path));
}

export function hostVolume(hostPath: string, { target, read_only, bind }: Mount, place: Place): Part | undefined {
  if (CLOCK.test(hostPath)) return place.note(`${hostPath} does not matter here, as the VM is on UTC; set TZ instead`);
  if (DOCKER_SOCKET.test(hostPath)) {
    place.warn(
      "Docker's socket gives it the whole VM, where Compose's container names, labels and networks do not exist",
    );
  } else if (!isOfSystem(hostPath)) place.warn(`${hostPath} is now a path of the VM, and has to exist there`);
  // Without it, the VM could not be replaced.
  const disposable = (!read_only && !NOT_ON_BOOT_DISK.test(hostPath)) || undefined;
  return {
    volumes: [{ mountPath: target, readOnly: read_only, propagation: bind?.propagation, hostPath, disposable }],
  };
}
