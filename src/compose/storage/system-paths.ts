// Paths that mean the machine which runs the container, and so stay paths of the VM.
import type { Part } from "../fields";
import type { Mount } from "../reading/model";
import type { Place } from "../report";

const CLOCK = /^\/etc\/(localtime|timezone)$/;
const DOCKER_SOCKET = /\/docker\.sock$/;
const AMONG_DISKS = /^\/mnt\/disks(\/|$)/;
/** The plan lets a container write to these. A desktop mounts its drives under the two folders that are left out. */
const HOLDS_NO_DATA = /^\/(run(?!\/(media|desktop)\/)|var\/run|dev|proc|sys)(\/|$)|^\/tmp$|^\/.*\.sock$/;
const OF_THE_OS = /^\/(boot|lib|lib64|bin|sbin|usr\/(s?bin|lib)|var\/(lib\/containerd|log\/journal))(\/|$)/;
const OF_DOCKER = /^\/var\/lib\/docker\/(containers|image|overlay2)(\/|$)/;
/** People keep folders of their own below these. */
const ONLY_AS_A_WHOLE = /^\/(etc|usr|usr\/src|var|var\/log|var\/lib\/docker(\/volumes)?)?$/;

export function isOfSystem(path: string): boolean {
  return [CLOCK, AMONG_DISKS, HOLDS_NO_DATA, OF_THE_OS, OF_DOCKER, ONLY_AS_A_WHOLE].some((pattern) =>
    pattern.test(path),
  );
}

export function hostVolume(hostPath: string, { target, read_only, bind }: Mount, place: Place): Part | undefined {
  if (CLOCK.test(hostPath)) return place.note(`${hostPath} does not matter here, as the VM is on UTC; set TZ instead`);
  if (DOCKER_SOCKET.test(hostPath)) {
    place.warn(
      "Docker's socket gives it the whole VM, where Compose's container names, labels and networks do not exist",
    );
  } else if (!isOfSystem(hostPath) || AMONG_DISKS.test(hostPath)) {
    place.warn(`${hostPath} is now a path of the VM, and has to exist there`);
  }
  // Without it, the VM could not be replaced.
  const disposable = !(read_only || HOLDS_NO_DATA.test(hostPath) || AMONG_DISKS.test(hostPath)) || undefined;
  if (disposable) place.warn(`${hostPath} is now a path of the VM, so what is written there is lost with the VM`);
  return {
    volumes: [{ mountPath: target, readOnly: read_only, propagation: bind?.propagation, hostPath, disposable }],
  };
}
