import type { ContainerFile } from "./container-file";
import type { HealthCheck } from "./health-check";
import type { HttpProxy } from "./proxy";
import type { Secret } from "./secret";
import type { Volume } from "./volume";

/** What happens when the main container exits. */
export enum RestartPolicy {
  /** It starts again: a service. */
  ALWAYS = "Always",
  /** It starts again unless it exited 0: a job that is retried. */
  ON_FAILURE = "OnFailure",
  /** It stays stopped. */
  NEVER = "Never",
}

export enum Protocol {
  TCP = "tcp",
  UDP = "udp",
}

export interface PortMapping {
  /** The port on the VM. */
  readonly hostPort: number;
  /** The port that a container listens on. */
  readonly containerPort: number;
  /**
   * The transport that the port carries.
   * @default Protocol.TCP
   */
  readonly protocol?: Protocol;
  /**
   * The one IPv4 address of the VM at which the port is open, such as `127.0.0.1` to keep it to the VM itself.
   * @default "0.0.0.0"
   */
  readonly hostAddress?: string;
}

export interface Device {
  /** The device on the VM, such as `/dev/fuse`. */
  readonly hostPath: string;
  /**
   * Where the container sees it.
   * @default - the same as `hostPath`
   */
  readonly containerPath?: string;
  /**
   * Any of `r` (read), `w` (write) and `m` (mknod), in that order.
   * @default "rwm"
   */
  readonly permissions?: string;
}

export interface Ulimit {
  /** The limit that a process starts with. -1 is unlimited. */
  readonly soft: number;
  /**
   * The most that a process may raise `soft` to.
   * @default - the same as `soft`
   */
  readonly hard?: number;
}

export interface Logging {
  /**
   * A Docker log driver. COS sends only `json-file` logs to Cloud Logging.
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
   * More of the driver's options, by name.
   * @default - no further options for the driver
   */
  readonly options?: Record<string, string>;
}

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
   * The entrypoint. No shell reads it.
   * @default - the image's
   */
  readonly command?: string[];
  /**
   * The entrypoint's arguments.
   * @default - the image's, unless `command` is set
   */
  readonly args?: string[];
  /**
   * Environment variables. Anyone who can read the VM's metadata can read them: see `secrets`.
   * @default - the image's
   */
  readonly env?: Record<string, string>;
  /**
   * A `.env` file, read where Terraform is synthesized or run. `env` wins over it.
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
   * Folders of the VM, folders in memory and disks to mount.
   * @default - none
   */
  readonly volumes?: Volume[];
  /**
   * What a new container must pass for the deploy to succeed, and keep passing not to be restarted.
   * @default - the image's `HEALTHCHECK`, or else staying up for `settleSeconds`
   */
  readonly healthCheck?: HealthCheck;
  /**
   * How long a new container must stay well, from its health check's first pass, or from its start if it has none.
   * An exit, a restart or one failed probe of any container in that time fails the revision.
   * @default 5
   */
  readonly settleSeconds?: number;
  /**
   * The time from `stopSignal` to SIGKILL.
   * @default 10
   */
  readonly stopGracePeriodSeconds?: number;
  /**
   * The signal that asks the container to stop, such as `SIGINT`.
   * @default - the image's, or else SIGTERM
   */
  readonly stopSignal?: string;
  /**
   * Runs Docker's init as process 1. It passes signals on and reaps orphans, for a program that does neither.
   * @default false
   */
  readonly init?: boolean;
  /**
   * For a private registry that is not Google's.
   * @default - the VM's account for Google's registries, and none for others
   */
  readonly registryCredentials?: RegistryCredentials;
  /**
   * `USER` or `USER:GROUP`, by name or number.
   * @default - the image's
   */
  readonly user?: string;
  /**
   * More groups for the user, by number or by their name in the image. Give a group of the VM by its number.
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
   * Linux capabilities to add, such as `NET_ADMIN`.
   * @default - Docker's
   */
  readonly addCapabilities?: string[];
  /**
   * Linux capabilities to drop, or `ALL`.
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
   * Lets the container write only to its volumes.
   * @default false
   */
  readonly readOnlyRootFilesystem?: boolean;
  /**
   * The most memory that the container may use.
   * @default - no limit
   */
  readonly memoryLimitMib?: number;
  /**
   * A number of CPUs, such as 0.5.
   * @default - no limit
   */
  readonly cpuLimit?: number;
  /**
   * Limits by name, such as `nofile`.
   * @default - Docker's
   */
  readonly ulimits?: Record<string, Ulimit>;
  /**
   * The size of `/dev/shm`.
   * @default - Docker's 64 MiB
   */
  readonly shmSizeMib?: number;
  /**
   * Kernel settings by name. A `net.*` one needs `ports` or `proxy`, and holds for all the containers in that network.
   * @default - Docker's
   */
  readonly sysctls?: Record<string, string>;
  /**
   * More entries for `/etc/hosts`, from a name to an IP address, or to `host-gateway` for the VM. With `ports` or `proxy`
   * all the containers share that file.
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
   * @default - three rotated `json-file` logs of 100 MiB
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
  /** Tells it from the other containers. */
  readonly name: string;
}

/**
 * A command that must exit 0 before a new revision starts, such as a migration. It inherits the main container's image,
 * env, secrets, files and Docker settings, but not its `volumes` or `args`. Give `command`, `args` or both.
 */
export interface DeployTask {
  /** Tells it from the other tasks and from the containers. */
  readonly name: string;
  /**
   * Replaces the entrypoint. No shell reads it.
   * @default - the main container's
   */
  readonly command?: string[];
  /**
   * The entrypoint's arguments.
   * @default - none
   */
  readonly args?: string[];
  /**
   * More environment variables, which win over the main container's `env` and `secrets`.
   * @default - only the main container's
   */
  readonly env?: Record<string, string>;
  /**
   * `USER` or `USER:GROUP`, by name or number.
   * @default - the main container's
   */
  readonly user?: string;
  /**
   * What the task mounts.
   * @default - none, whatever the main container mounts
   */
  readonly volumes?: Volume[];
  /**
   * How long it may run before the deploy fails. The default wait grows with it.
   * @default 300
   */
  readonly timeoutSeconds?: number;
  /**
   * Runs it again at each boot, as a task that fills a memory volume needs. Otherwise it runs once for a revision on a VM.
   * @default false
   */
  readonly atBoot?: boolean;
}

/** What to run: a plain value that any number of VMs and groups can share. */
export interface ContainerSpec extends ContainerOptions {
  /**
   * The main container's name, which tells it from its sidecars.
   * @default "app"
   */
  readonly name?: string;
  /**
   * What happens when the main container exits.
   * @default RestartPolicy.ALWAYS
   */
  readonly restartPolicy?: RestartPolicy;
  /**
   * For a job: apply waits for the main container's end, succeeds only if it exits 0, and shows its last lines.
   * It needs a `restartPolicy` that lets the container end, and a `waitTimeoutSeconds` that covers the whole run.
   * @default false
   */
  readonly waitForExit?: boolean;
  /**
   * Any text. Change it to redeploy although nothing else changed, to pull a tag again or to retry a failed revision.
   * @default - none
   */
  readonly redeployToken?: string;
  /**
   * Ports to publish. With any, the containers get a network of their own.
   * @default - the containers use the VM's network, so every port that they open is the VM's
   */
  readonly ports?: PortMapping[];
  /**
   * Helpers, which start in this order before the main container and stop after it.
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
   * An HTTP proxy on ports 80 and 443, with certificates for its `domains`. With it, the containers get a network of
   * their own. It is for one VM, not for a group.
   * @default - none
   */
  readonly proxy?: HttpProxy;
}
