import { ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, realpathSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { isolationCgroups, startJanitor } from "../../../scripts/isolation";
import { childCgroups, createCgroups, inCgroups } from "../../../scripts/isolation/cgroups";
import { exitStatus } from "../../../scripts/process";
import { guestRoot } from "../tools";

export interface BootSettings {
  readonly name: string;
  readonly directory: string;
  readonly bootDevice: string;
}

// How the kernel reports reboot(2) in a process namespace.
const restarted = 128 + constants.signals.SIGHUP;

/** One boot of a VM: its processes, from power-on until the last of them is gone. */
export class Boot {
  /** Resolves when nothing of this boot is left. `error` is set if it never got as far as systemd. */
  readonly ended: Promise<{ wantsRestart: boolean; error?: string }>;
  private readonly child: ChildProcessWithoutNullStreams;
  private initPid?: number;
  private isOver = false;

  constructor({ name, directory, bootDevice }: BootSettings) {
    const cgroups = childCgroups(isolationCgroups(), randomUUID());
    createCgroups(cgroups);
    const layers = [join(__dirname, "rootfs"), join(__dirname, "../konlet/rootfs"), join(directory, "layer")];
    if (process.env.SANDBOX_OVERLAY) layers.push(realpathSync(process.env.SANDBOX_OVERLAY));
    this.child = spawn(
      "setpriv",
      [
        ...["--pdeathsig", "KILL", ...inCgroups(cgroups), "unshare", "--fork", "--kill-child"],
        ...["--net", "--mount", "--pid", "--uts", "--ipc", "--cgroup", "bash", join(__dirname, "boot.sh")],
      ],
      {
        // Out of reach of the terminal's Ctrl-C.
        detached: true,
        env: {
          PATH: "/usr/sbin:/usr/bin:/sbin:/bin",
          NAME: name,
          MACHINE: directory,
          IMAGE: guestRoot,
          LAYERS: layers.filter((layer) => existsSync(layer)).join("\n"),
          BOOT_DEVICE: bootDevice,
          CGROUPS: cgroups.map(({ mountPoint, directory }) => `${mountPoint} ${directory}`).join("\n"),
        },
      },
    );
    let errors = "";
    this.child.stdin.on("error", () => {});
    this.child.stderr.on("data", (chunk) => (errors += chunk));
    this.ended = exitStatus(this.child).then(async (status) => {
      const wasCut = this.isOver;
      this.isOver = true;
      await startJanitor(cgroups).finish();
      const failed = !wasCut && status !== 0 && status < 128;
      return { wantsRestart: status === restarted, error: failed ? `exit status ${status}: ${errors}` : undefined };
    });
  }

  /** Lets the guest run, once `prepare` has dealt with its first process. */
  async start(prepare: (pid: number) => Promise<void>): Promise<void> {
    const died = this.ended.then(({ error }) => Promise.reject(new Error(`The VM did not start: ${error}`)));
    const [line] = await Promise.race([once(this.child.stdout, "data"), died]);
    this.initPid = Number(line);
    await prepare(this.initPid);
    this.child.stdin.end("\n");
  }

  /** The id of the guest's first process, as seen from outside, while it runs. */
  get pid(): number | undefined {
    return this.isOver ? undefined : this.initPid;
  }

  get runsSystemd(): boolean {
    return existsSync(`/proc/${this.pid}/root/run/systemd/private`);
  }

  /** Whether the guest is far enough to take logins. */
  get isUp(): boolean {
    return existsSync(`/proc/${this.pid}/root/run/sshd`);
  }

  cutPower(): void {
    const { pid } = this;
    this.isOver = true;
    // Killing the guest's first process, not its parent, keeps `ended` waiting until the disks are unmounted.
    if (pid !== undefined && existsSync(`/proc/${pid}`)) process.kill(pid, "SIGKILL");
    else this.child.kill("SIGKILL");
  }
}
