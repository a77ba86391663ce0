// The table of a container's fields. Every field here is in the revision; the types fail on a prop that is not here.
import {
  choice,
  type Field,
  type Fields,
  type MapField,
  numberBetween,
  type ObjectField,
  pattern,
  type Rule,
  type ShapeOf,
  wholeNumber,
} from "../terraform/schema/schema";
import { get } from "../terraform/staged/collections";
import type { Value } from "../terraform/staged/expression";
import { equals, when } from "../terraform/staged/logic";
import { text } from "../terraform/staged/text";
import {
  type ContainerOptions,
  type ContainerSpec,
  type DeployTask,
  type Device,
  type Logging,
  type PortMapping,
  Protocol,
  type RegistryCredentials,
  RestartPolicy,
  type Service,
  type ServiceOptions,
  type Sidecar,
  type Ulimit,
} from "./container";
import { FILE } from "./container-file";
import { HEALTH_CHECK } from "./health-check";
import { PROXY } from "./proxy";
import {
  ABSOLUTE_PATH,
  DRAIN_SECONDS,
  ENV_NAME,
  FLAG,
  IMAGE,
  IPV4,
  MOUNT_PATH,
  PORT,
  PROCESS_TEXT,
  SHORT_NAME,
} from "./rules";
import { SCHEDULE, TIME_ZONE } from "./schedule";
import { SECRET } from "./secret";
import { VOLUME } from "./volume";

const DEVICE: ShapeOf<Device> = {
  name: "device",
  fields: {
    hostPath: { kind: "string", required: true, rule: ABSOLUTE_PATH },
    containerPath: { kind: "string", defaultsTo: "hostPath", rule: ABSOLUTE_PATH },
    permissions: { kind: "string", default: "rwm", rule: choice(["r", "w", "m", "rw", "rm", "wm", "rwm"]) },
  },
};

const LIMIT = wholeNumber(-1, Number.MAX_SAFE_INTEGER);
const ULIMIT_NAMES = "core cpu data fsize locks memlock msgqueue nice nofile nproc rss rtprio rttime sigpending stack";

export const ULIMIT: ShapeOf<Ulimit> = {
  name: "ulimit",
  fields: {
    soft: { kind: "number", required: true, rule: LIMIT },
    hard: { kind: "number", defaultsTo: "soft", rule: LIMIT },
  },
};

const LOGGING: ShapeOf<Logging> = {
  name: "logging",
  fields: {
    driver: { kind: "string", default: "json-file", rule: pattern(/^[a-z0-9][\w./:-]*$/, "use a Docker log driver") },
    maxSizeMib: { kind: "number", default: 100, rule: wholeNumber(1, 102_400) },
    maxFiles: { kind: "number", default: 3, rule: wholeNumber(1, 1000) },
    options: { kind: "map", item: { kind: "string", confidential: true } },
  },
};

const REGISTRY_CREDENTIALS: ShapeOf<RegistryCredentials> = {
  name: "registry_credentials",
  fields: {
    username: { kind: "string", required: true },
    password: { kind: "object", shape: SECRET, required: true },
  },
};

export const EVERY_ADDRESS = "0.0.0.0";

export const PORT_MAPPING: ShapeOf<PortMapping> = {
  name: "port",
  fields: {
    hostPort: { ...PORT, required: true },
    containerPort: { ...PORT, required: true },
    protocol: { kind: "string", default: Protocol.TCP, rule: choice(Object.values(Protocol)) },
    hostAddress: {
      kind: "string",
      default: EVERY_ADDRESS,
      rule: pattern(new RegExp(`^${IPV4}$`), 'use an IPv4 address of the VM, as in "127.0.0.1"'),
    },
  },
};

/** As in `53/udp`, or `80/tcp@127.0.0.1`. */
function placeOnHost(port: Value<PortMapping>): Value {
  const address = get(port, "hostAddress");
  const suffix = when(equals(address, EVERY_ADDRESS), "", text`@${address}`);
  return text`${get(port, "hostPort")}/${get(port, "protocol")}${suffix}`;
}

const SIGNAL = pattern(
  /^((SIG)?(HUP|INT|QUIT|ABRT|KILL|USR1|USR2|PIPE|ALRM|TERM|CONT|TSTP|WINCH|PWR|RTMIN(\+([1-9]|1[0-5]))?)|[1-9]|[1-5][0-9]|6[0-4])$/i,
  'use a signal\'s name or number, as in "SIGINT"',
);

const SYSCTLS: Field = {
  kind: "map",
  item: { kind: "string", rule: pattern(/^[\t -~]+$/, "use a number, or one line of text") },
  keyRule: pattern(
    /^(net\.[\w./-]+|fs\.mqueue\.\w+|kernel\.(msgmax|msgmnb|msgmni|sem|shmall|shmmax|shmmni|shm_rmid_forced))$/,
    "a container has its own only of net.*, fs.mqueue.*, kernel.msg*, kernel.sem and kernel.shm*, so set any other for the whole VM in a startup script",
  ),
};

const EXTRA_HOSTS: Field = {
  kind: "map",
  item: {
    kind: "string",
    rule: pattern(
      new RegExp(`^(?:${IPV4}|(?:[0-9a-fA-F]{0,4}:){2,7}(?:[0-9a-fA-F]{0,4}|${IPV4})|host-gateway)$`),
      'use an IP address, or "host-gateway" for the VM',
    ),
  },
  keyRule: pattern(/^\w[\w.-]{0,252}$/, 'use a host name, as in "db.internal"'),
};

const LABELS: Field = {
  kind: "map",
  item: PROCESS_TEXT,
  keyRule: pattern(
    /^[!-<>-~]+$/,
    'use ASCII with no "=" or space, and leave "container-vm" to the agent',
    /^container-vm$/,
  ),
};

const CAPABILITIES: Field = {
  kind: "list",
  isSet: true,
  item: { kind: "string", rule: pattern(/^[A-Z][A-Z_]*$/, 'use a name in capitals, as in "NET_ADMIN"') },
};

const options = {
  image: { ...IMAGE, required: true },
  command: { kind: "list", item: PROCESS_TEXT },
  args: { kind: "list", item: PROCESS_TEXT },
  env: {
    kind: "map",
    item: PROCESS_TEXT,
    keyRule: ENV_NAME,
    fix: {
      construct: `use a map of names to values, as in { PORT: "80" }, in place of konlet's list of name and value`,
      module: `use a map of names to values, as in { PORT = "80" }, in place of konlet's list of name and value`,
    },
  },
  envFile: { kind: "string", structural: true },
  secrets: { kind: "map", item: { kind: "object", shape: SECRET }, keyRule: ENV_NAME },
  files: { kind: "map", item: { kind: "object", shape: FILE }, keyRule: MOUNT_PATH },
  volumes: { kind: "list", item: { kind: "object", shape: VOLUME }, isSet: true, unique: "mountPath" },
  healthCheck: { kind: "object", shape: HEALTH_CHECK },
  settleSeconds: { kind: "number", default: 5, rule: wholeNumber(0, 3600) },
  stopGracePeriodSeconds: { kind: "number", default: 10, rule: wholeNumber(0, 3600) },
  stopSignal: { kind: "string", rule: SIGNAL },
  init: FLAG,
  registryCredentials: { kind: "object", shape: REGISTRY_CREDENTIALS },
  user: {
    kind: "string",
    rule: pattern(/^\w[\w.-]*(:\w[\w.-]*)?$/, 'use a name or a number, as in "nobody" or "1000:1000"'),
  },
  extraGroups: {
    kind: "list",
    isSet: true,
    item: { kind: "string", rule: pattern(/^\w[\w.-]*$/, 'use a name or a number, as in "video" or "412"') },
  },
  workingDirectory: { kind: "string", rule: ABSOLUTE_PATH },
  privileged: FLAG,
  addCapabilities: CAPABILITIES,
  dropCapabilities: CAPABILITIES,
  noNewPrivileges: FLAG,
  devices: { kind: "list", item: { kind: "object", shape: DEVICE }, isSet: true, unique: "hostPath" },
  readOnlyRootFilesystem: FLAG,
  // Docker refuses less than 6 MiB.
  memoryLimitMib: { kind: "number", rule: wholeNumber(6, 33_554_432) },
  cpuLimit: { kind: "number", rule: numberBetween(0.01, 1024) },
  ulimits: { kind: "map", item: { kind: "object", shape: ULIMIT }, keyRule: choice(ULIMIT_NAMES.split(" ")) },
  shmSizeMib: { kind: "number", rule: wholeNumber(1, 33_554_432) },
  sysctls: SYSCTLS,
  extraHosts: EXTRA_HOSTS,
  labels: LABELS,
  logging: { kind: "object", shape: LOGGING },
  stdin: FLAG,
  tty: FLAG,
} satisfies Fields<ContainerOptions>;

/** The fields that the main container and its sidecars share. */
export const ANY_CONTAINER: ShapeOf<ContainerOptions> = {
  name: "container",
  fields: options,
  konletFields: {
    securityContext: "that is konlet's: set privileged on the container itself",
    volumeMounts: "that is konlet's: list each mount in volumes, with its <mountPath> and its source",
  },
};

export const CONTAINER_NAME: Field = { kind: "string", default: "app", rule: SHORT_NAME };

const SIDECAR: ShapeOf<Sidecar, ContainerOptions> = {
  name: "sidecar",
  base: ANY_CONTAINER,
  fields: {
    name: { kind: "string", required: true, rule: SHORT_NAME },
  },
};

export const TASK: ShapeOf<DeployTask> = {
  name: "task",
  fields: {
    name: SIDECAR.fields.name,
    image: IMAGE,
    command: options.command,
    args: options.args,
    env: options.env,
    secrets: options.secrets,
    files: options.files,
    user: options.user,
    volumes: options.volumes,
    timeoutSeconds: { kind: "number", default: 300, rule: wholeNumber(1, 86_400) },
    atBoot: FLAG,
  },
};

// A resolver would take a number for an address, and must still find the VM itself and its metadata server.
const NO_HOST_NAME = /^(localhost|metadata\.google\.internal|(0x[0-9a-f]*|\d+)(\.(0x[0-9a-f]*|\d+))*)$|\.(\.|$)/i;

function hostName(longest: number): Rule {
  return pattern(
    new RegExp(`^[A-Za-z0-9][\\w.-]{0,${longest - 1}}$`),
    `use a host name of up to ${longest} letters, digits, "_", "." or "-" that is no number or "localhost", and has no "." at an end`,
    NO_HOST_NAME,
  );
}

/** The fields that `container` and each of `services` share. */
export const MAIN_CONTAINER: ShapeOf<ServiceOptions, ContainerOptions> = {
  name: "main",
  base: ANY_CONTAINER,
  fields: {
    dependsOn: {
      kind: "list",
      isSet: true,
      structural: true,
      item: { kind: "string", structural: true, rule: SHORT_NAME },
    },
    aliases: { kind: "list", isSet: true, item: { kind: "string", rule: hostName(253) } },
    restartPolicy: { kind: "string", default: RestartPolicy.ALWAYS, rule: choice(Object.values(RestartPolicy)) },
    waitForExit: FLAG,
    schedule: SCHEDULE,
    timeZone: TIME_ZONE,
    timeoutSeconds: { kind: "number", rule: wholeNumber(1, 2_592_000) },
    redeployToken: { kind: "string", default: "", confidential: true },
    ports: { kind: "list", item: { kind: "object", shape: PORT_MAPPING }, isSet: true, sortKey: placeOnHost },
    sidecars: { kind: "list", item: { kind: "object", shape: SIDECAR }, unique: "name" },
    beforeDeploy: { kind: "list", item: { kind: "object", shape: TASK }, unique: "name" },
    proxy: { kind: "object", shape: PROXY },
  },
};

export const NAMED_CONTAINER: ShapeOf<ContainerSpec, ServiceOptions> = {
  name: "named_container",
  base: MAIN_CONTAINER,
  fields: { name: CONTAINER_NAME },
};

export const SERVICE: ShapeOf<Service, ServiceOptions> = {
  name: "service",
  base: MAIN_CONTAINER,
  fields: {
    overlap: { kind: "bool" },
    overlapSharesDisks: FLAG,
    drainSeconds: DRAIN_SECONDS,
    rollback: { kind: "bool" },
  },
};

export const CONTAINER: ObjectField = { kind: "object", shape: NAMED_CONTAINER };

export const SERVICES: MapField = {
  kind: "map",
  item: { kind: "object", shape: SERVICE },
  keyRule: hostName(63),
  // The agent's limit, at which its report still fits a guest attribute.
  limit: 64,
};
