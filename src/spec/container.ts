import type { ContainerFile } from "./container-file";
import type { HealthCheck } from "./health-check";
import type { HttpProxy } from "./proxy";
import type { Secret } from "./secret";
import type { Volume } from "./volume";

/** What happens when the main container exits. */
export enum RestartPolicy {
  /** The container is always started again. Use it for a service. */
  ALWAYS = "Always",
  /** The container is started again unless it exited 0. Use it for a job that should be retried. */
  ON_FAILURE = "OnFailure",
  /** The container stays stopped. Use it for a job that should be tried once. */
  NEVER = "Never",
}

/** The transport protocol of a published port. */
export enum Protocol {
  /** The port carries TCP. */
  TCP = "tcp",
  /** The port carries UDP. */
  UDP = "udp",
}

/** A port of the VM that leads to a port of the containers. */
export interface PortMapping {
  /** The port that clients connect to on the VM. */
  readonly hostPort: number;
  /** The port that a container listens on. */
  readonly containerPort: number;
  /**
   * The port's transport protocol.
   * @default Protocol.TCP
   */
  readonly protocol?: Protocol;
  /**
   * The IPv4 address of the VM at which the port is open. Give `127.0.0.1` to let only the VM itself connect.
   * @default "0.0.0.0"
   */
  readonly hostAddress?: string;
}

/** A device of the VM that a container may use. */
export interface Device {
  /** The device on the VM, such as `/dev/fuse`. */
  readonly hostPath: string;
  /**
   * The device's path in the container.
   * @default - the same as `hostPath`
   */
  readonly containerPath?: string;
  /**
   * What the container may do with the device: any of `r` (read), `w` (write) and `m` (mknod), in that order.
   * @default "rwm"
   */
  readonly permissions?: string;
}

/** A limit on one resource of a container's processes. */
export interface Ulimit {
  /** The limit that a process starts with. -1 is unlimited. */
  readonly soft: number;
  /**
   * The most that a process may raise `soft` to.
   * @default - the same as `soft`
   */
  readonly hard?: number;
}

/** Where Docker keeps a container's output. */
export interface Logging {
  /**
   * The Docker log driver. Container-Optimized OS sends only `json-file` logs to Cloud Logging.
   * @default "json-file"
   */
  readonly driver?: string;
  /**
   * The size at which a log file is rotated.
   * @default 100
   */
  readonly maxSizeMib?: number;
  /**
   * How many log files are kept.
   * @default 3
   */
  readonly maxFiles?: number;
  /**
   * Further options for the log driver, by name.
   * @default - none
   */
  readonly options?: Record<string, string>;
}

/** The login for a private registry that is not Google's. */
export interface RegistryCredentials {
  /** The name to log in to the registry with. */
  readonly username: string;
  /** The secret that holds the password or token. */
  readonly password: Secret;
}

/** What the main container and its sidecars have in common. A plain string is always literal. */
export interface ContainerOptions {
  /** The image, as `[registry/]name[:tag][@digest]`. */
  readonly image: string;
  /**
   * The program to run, in place of the image's `ENTRYPOINT`. Each item is one word, as no shell reads it.
   * @default - the image's `ENTRYPOINT`
   */
  readonly command?: string[];
  /**
   * The program's arguments, in place of the image's `CMD`.
   * @default - the image's `CMD`, unless `command` is set
   */
  readonly args?: string[];
  /**
   * Environment variables, by name. Anyone who can read the VM's metadata can read them, so put passwords in `secrets`.
   * @default - only the image's
   */
  readonly env?: Record<string, string>;
  /**
   * The path of a `.env` file with more environment variables. It is read at synth or plan, not on the VM. A name in
   * `env` wins over the same name in the file.
   * @default - none
   */
  readonly envFile?: string;
  /**
   * Environment variables whose values the VM fetches from Secret Manager.
   * @default - none
   */
  readonly secrets?: Record<string, Secret>;
  /**
   * Read-only files, by their path in the container.
   * @default - none
   */
  readonly files?: Record<string, ContainerFile>;
  /**
   * The named volumes, disks, host paths and memory folders that the container mounts.
   * @default - none
   */
  readonly volumes?: Volume[];
  /**
   * How to tell that the container works. A deploy fails unless the new container passes this check, and a container
   * that later keeps failing it is restarted.
   * @default - the image's `HEALTHCHECK`, or else staying up for `settleSeconds`
   */
  readonly healthCheck?: HealthCheck;
  /**
   * How long a new container must stay up and healthy before the deploy succeeds. The time starts when its health check
   * first passes, or when it starts if it has no check. An exit, a restart or one failed probe of any container in that
   * time fails the revision.
   * @default 5
   */
  readonly settleSeconds?: number;
  /**
   * How long the container has to exit after its `stopSignal`, before it is killed.
   * @default 10
   */
  readonly stopGracePeriodSeconds?: number;
  /**
   * The signal that asks the container to stop, such as `SIGINT`.
   * @default - the image's, or else SIGTERM
   */
  readonly stopSignal?: string;
  /**
   * Runs Docker's init as process 1, which passes signals on and reaps orphaned processes. Use it for a program that
   * does neither.
   * @default false
   */
  readonly init?: boolean;
  /**
   * The user name and password with which to pull the image from a private registry that is not Google's.
   * @default - the VM's account for Google's registries, and none for others
   */
  readonly registryCredentials?: RegistryCredentials;
  /**
   * The user that the process runs as: `USER` or `USER:GROUP`, by name or number.
   * @default - the image's
   */
  readonly user?: string;
  /**
   * More groups for the container's user, by name or number. Names are looked up in the image, so give a group of the
   * VM by its number.
   * @default - only those that the image gives the user
   */
  readonly extraGroups?: string[];
  /**
   * The folder that the process starts in.
   * @default - the image's
   */
  readonly workingDirectory?: string;
  /**
   * Gives the container every capability and device of the VM.
   * @default false
   */
  readonly privileged?: boolean;
  /**
   * Linux capabilities to add to Docker's default set, such as `NET_ADMIN`.
   * @default - none
   */
  readonly addCapabilities?: string[];
  /**
   * Linux capabilities to drop from Docker's default set, or `ALL`.
   * @default - none
   */
  readonly dropCapabilities?: string[];
  /**
   * Keeps the container's processes from gaining privileges, as through a setuid program.
   * @default false
   */
  readonly noNewPrivileges?: boolean;
  /**
   * Devices of the VM that the container may use.
   * @default - none
   */
  readonly devices?: Device[];
  /**
   * Makes the container's own filesystem read-only, so that it can write only to its volumes.
   * @default false
   */
  readonly readOnlyRootFilesystem?: boolean;
  /**
   * The most memory that the container may use.
   * @default - no limit
   */
  readonly memoryLimitMib?: number;
  /**
   * The most CPU time that the container may use, as a number of CPUs, such as 0.5.
   * @default - no limit
   */
  readonly cpuLimit?: number;
  /**
   * Resource limits for the container's processes, by name, such as `nofile`.
   * @default - Docker's
   */
  readonly ulimits?: Record<string, Ulimit>;
  /**
   * The size of the container's shared memory, `/dev/shm`.
   * @default - Docker's 64 MiB
   */
  readonly shmSizeMib?: number;
  /**
   * Kernel settings for the container, by name. A `net.*` setting applies to the main container and its sidecars, as
   * they share one network. In `container`, it needs `ports` or `proxy`.
   * @default - Docker's
   */
  readonly sysctls?: Record<string, string>;
  /**
   * More entries for `/etc/hosts`. Each maps a host name to an IP address, or to `host-gateway` for the VM. With
   * `ports` or `proxy`, all the containers share that file.
   * @default - none
   */
  readonly extraHosts?: Record<string, string>;
  /**
   * Docker labels. They can reach Cloud Logging, so keep secrets out of them.
   * @default - the image's
   */
  readonly labels?: Record<string, string>;
  /**
   * Where Docker keeps the container's output, and how much of it.
   * @default - rotated `json-file` logs
   */
  readonly logging?: Logging;
  /**
   * Keeps standard input open.
   * @default false
   */
  readonly stdin?: boolean;
  /**
   * Gives the container a terminal.
   * @default false
   */
  readonly tty?: boolean;
}

/** A helper that shares localhost with the main container. It is always restarted. */
export interface Sidecar extends ContainerOptions {
  /** The sidecar's name, which no other container or task may have. */
  readonly name: string;
}

/**
 * A command that must exit 0 before a new revision starts, such as a migration. It inherits the main container's image,
 * env, secrets, files and Docker settings, but not its `volumes` or `args`. Give `command`, `args` or its own `image`.
 */
export interface DeployTask {
  /** The task's name, which messages and logs show. No other task or container may have it. */
  readonly name: string;
  /**
   * An image of its own, such as a migration tool's. The task then takes its command from that image.
   * @default - the main container's
   */
  readonly image?: string;
  /**
   * The program to run, in place of the entrypoint. Each item is one word, as no shell reads it.
   * @default - the main container's
   */
  readonly command?: string[];
  /**
   * The program's arguments. The task does not inherit the main container's.
   * @default - none
   */
  readonly args?: string[];
  /**
   * More environment variables, which win over the main container's `env` and `secrets`.
   * @default - only the main container's
   */
  readonly env?: Record<string, string>;
  /**
   * More environment variables from Secret Manager, such as a password that only a migration may have.
   * @default - only the main container's
   */
  readonly secrets?: Record<string, Secret>;
  /**
   * More read-only files, by their path. One at the same path as the main container's takes its place.
   * @default - only the main container's
   */
  readonly files?: Record<string, ContainerFile>;
  /**
   * The user that the task runs as: `USER` or `USER:GROUP`, by name or number.
   * @default - the main container's
   */
  readonly user?: string;
  /**
   * The volumes that the task mounts. It does not inherit the main container's.
   * @default - none
   */
  readonly volumes?: Volume[];
  /**
   * How long the task may run before the deploy fails. The default `waitTimeoutSeconds` grows with it.
   * @default 300
   */
  readonly timeoutSeconds?: number;
  /**
   * Runs the task again at each boot, which a task that fills a memory volume needs. Otherwise a task runs once for
   * each revision on each VM.
   * @default false
   */
  readonly atBoot?: boolean;
}

/** What `container` and each of `services` have in common: a main container, with its sidecars and tasks. */
export interface ServiceOptions extends ContainerOptions {
  /**
   * The services that must be healthy before this one's tasks run and it starts. A job with `waitForExit` must have
   * ended instead. `container` reaches the services by their names only once it depends on one.
   * @default - none
   */
  readonly dependsOn?: string[];
  /**
   * More host names by which the other services reach this one.
   * @default - only its name
   */
  readonly aliases?: string[];
  /**
   * What happens when the main container exits.
   * @default RestartPolicy.ALWAYS
   */
  readonly restartPolicy?: RestartPolicy;
  /**
   * Makes apply wait until the main container, a job, has ended. Apply succeeds only if it exits 0, and shows its last
   * lines. It needs a `restartPolicy` that lets the container end, and a `waitTimeoutSeconds` that covers the whole
   * run.
   * @default false
   */
  readonly waitForExit?: boolean;
  /**
   * Five cron fields, as in `"0 3 * * *"`. The main container then runs to its end at those times, and not at a deploy.
   * It is for one VM, not for a group.
   * @default - it runs all the time
   */
  readonly schedule?: string;
  /**
   * The time zone by whose clocks `schedule` goes, as in `"Europe/Berlin"`.
   * @default "UTC"
   */
  readonly timeZone?: string;
  /**
   * How long each run of a `schedule` may take. It is then stopped, and has failed.
   * @default - no limit
   */
  readonly timeoutSeconds?: number;
  /**
   * Any text, which you change to force a deploy when nothing else has changed. Use it to pull a tag again, or to read
   * a secret's latest version.
   * @default - none
   */
  readonly redeployToken?: string;
  /**
   * The ports of the VM that lead to the containers. With any, the containers get a network of their own, and only
   * these ports are open.
   * @default - none for a service; `container` uses the VM's network, so every port that it opens is the VM's
   */
  readonly ports?: PortMapping[];
  /**
   * Helper containers that share localhost with the main container. They start before it, in this order, and stop after
   * it.
   * @default - none
   */
  readonly sidecars?: Sidecar[];
  /**
   * Tasks that run to their end, in this order, before a new revision starts. If one fails, so does the deploy.
   * In a group, each new VM runs them.
   * @default - none
   */
  readonly beforeDeploy?: DeployTask[];
  /**
   * Serves it through the VM's HTTP proxy on ports 80 and 443, with certificates for its `domains`. With it, the
   * containers get a network of their own. It is for one VM, not for a group.
   * @default - none
   */
  readonly proxy?: HttpProxy;
}

/** One app to run: a plain value that any number of VMs and groups can share. */
export interface ContainerSpec extends ServiceOptions {
  /**
   * The main container's name, as messages, logs and the `container-vm` command show it.
   * @default "app"
   */
  readonly name?: string;
}

/** One part of a stack, with a network of its own. The others reach it by its name, and only its own change restarts it. */
export interface Service extends ServiceOptions {
  /**
   * Starts a new copy beside the old one, and sends it new connections only once it has passed its health check.
   * @default - true if it has `proxy`, or `ports` and an HTTP check, and is safe to run twice: it writes to no lasting
   * volume, is always restarted and can be rolled back, on a VM that is not replaced at each deploy
   */
  readonly overlap?: boolean;
  /**
   * Allows `overlap` with a lasting volume that the main container writes to. Both copies then write to it at the same
   * time, so do not set it for a database.
   * @default false
   */
  readonly overlapSharesDisks?: boolean;
  /**
   * How long the old copy may take to finish its connections under `overlap`.
   * @default - the VM's `drainSeconds`, or else 30
   */
  readonly drainSeconds?: number;
  /**
   * Whether it goes back with the rest when a release fails. Turn it off for one that migrates its data as it starts.
   * @default - the VM's `rollback`
   */
  readonly rollback?: boolean;
}
