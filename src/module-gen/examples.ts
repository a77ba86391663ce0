// An example of each field, for the modules' READMEs. test/modules/readme.test.ts checks them by the fields' rules.
import { allFields, type Field, isScalar, type Shape } from "../terraform/schema/schema";

const KEY = "projects/acme/locations/us/keyRings/vms/cryptoKeys/disks";

/** By a prop's name, or by `shape.name` where that one needs another. Switches, choices and objects need none. */
const EXAMPLES: Record<string, unknown> = {
  // A container.
  image: "nginx:1.27",
  command: ["node", "server.js"],
  args: ["--port", "8080"],
  env: { LOG_LEVEL: "info" },
  envFile: "app.env",
  secrets: { DB_PASSWORD: { secret: "db-password" } },
  files: { "/etc/app.conf": { content: "workers = 4" } },
  settleSeconds: 30,
  stopGracePeriodSeconds: 60,
  stopSignal: "SIGINT",
  user: "1000:1000",
  extraGroups: ["video"],
  workingDirectory: "/app",
  addCapabilities: ["NET_ADMIN"],
  dropCapabilities: ["ALL"],
  memoryLimitMib: 512,
  cpuLimit: 0.5,
  ulimits: { nofile: { soft: 65536 } },
  shmSizeMib: 256,
  sysctls: { "net.core.somaxconn": "1024" },
  extraHosts: { "db.internal": "10.0.0.5" },
  labels: { team: "web" },
  redeployToken: "pull-2",
  logging: { maxFiles: 5 },
  beforeDeploy: [{ name: "migrate", args: ["migrate"] }],
  services: { db: { image: "postgres:16" }, web: { image: "shop:2", dependsOn: ["db"] } },
  dependsOn: ["db"],
  aliases: ["postgres"],
  container: { image: "nginx:1.27" },
  named: "pgdata",
  prefix: "postgres://app:",
  suffix: "@db/app",
  "main.timeoutSeconds": 3600,
  "sidecar.name": "cache",
  "task.name": "migrate",
  "task.args": ["migrate"],
  "task.timeoutSeconds": 900,
  // Its ports, proxy and health check.
  port: 8080,
  hostPort: 80,
  containerPort: 8080,
  hostAddress: "127.0.0.1",
  domains: ["app.example.com"],
  pathPrefix: "/api",
  redirectFrom: ["www.app.example.com"],
  trustedProxies: ["35.191.0.0/16"],
  email: "ops@example.com",
  "proxy.image": "mirror.example.com/traefik:v3.7.15",
  acmeDirectory: "https://ca.example.com/acme/directory",
  acmeCaCertificate: "-----BEGIN CERTIFICATE-----…-----END CERTIFICATE-----",
  "health_check.command": ["pg_isready"],
  path: "/healthz",
  headers: { Host: "app.example.com" },
  startupSeconds: 120,
  timeoutSeconds: 2,
  intervalSeconds: 30,
  failureThreshold: 5,
  // Its files, volumes and secrets, and Docker's settings.
  content: "workers = 4",
  contentBase64: "AAEC",
  mode: "0750",
  owner: "1000:1000",
  volumes: [{ mountPath: "/data", hostPath: "/var/lib/app" }],
  mountPath: "/data",
  hostPath: "/var/lib/app",
  "memory.name": "scratch",
  sizeMib: 64,
  deviceName: "data",
  partition: 1,
  "secret.secret": "db-password",
  version: "3",
  location: "europe-west3",
  username: "deploy",
  "device.hostPath": "/dev/fuse",
  containerPath: "/dev/fuse",
  soft: 65536,
  hard: 131072,
  driver: "gcplogs",
  maxSizeMib: 10,
  maxFiles: 5,
  options: { compress: "true" },
  // The declaration and the wait.
  metadata: { "enable-oslogin": "TRUE" },
  imageLockFile: "images.lock.json",
  drainSeconds: 20,
  healthPort: 9000,
  waitTimeoutSeconds: 1200,
  computeEndpoint: "https://compute.googleapis.com/compute/v1/",
  // A machine.
  name: "web",
  zone: "us-central1-a",
  project: "acme",
  description: "The shop's front end",
  hostname: "web.example.com",
  tags: ["http-server"],
  resourceManagerTags: { "tagKeys/123": "tagValues/456" },
  machineType: "n2-standard-2",
  minCpuPlatform: "Intel Ice Lake",
  resourcePolicies: ["projects/acme/regions/us-central1/resourcePolicies/nights"],
  specificReservation: "web",
  maxRunDurationSeconds: 3600,
  network: "prod",
  subnetwork: "prod-us",
  subnetworkProject: "acme-network",
  additionalNetworkInterfaces: [{ subnetwork: "backend-us" }],
  externalIpAddress: "203.0.113.7",
  internalIpAddress: "10.0.0.7",
  serviceAccount: "web@acme.iam.gserviceaccount.com",
  scopes: ["cloud-platform"],
  gpu: { type: "nvidia-tesla-t4" },
  type: "nvidia-tesla-t4",
  count: 2,
  driverVersion: "latest",
  // Its disks.
  bootImage: "cos-cloud/cos-125-lts",
  bootDiskSizeGb: 30,
  bootDiskType: "pd-ssd",
  bootDeviceName: "persistent-disk-0",
  localSsds: 1,
  kmsKey: KEY,
  disks: { data: { sizeGb: 50 } },
  sizeGb: 50,
  diskType: "pd-ssd",
  "disk.name": "web-data",
  source: "shared-data",
  sourceSnapshot: "projects/acme/global/snapshots/monday",
  snapshotSchedule: "daily",
  // A group.
  region: "us-central1",
  zones: ["us-central1-a", "us-central1-b"],
  baseInstanceName: "web",
  groupDescription: "The shop's front end",
  size: 3,
  "canary.size": 1,
  namedPorts: { http: 8080 },
  targetPools: ["projects/acme/regions/us-central1/targetPools/web"],
  initialDelaySeconds: 600,
  id: "projects/acme/global/healthChecks/web",
  updatePolicy: { maxSurge: 3 },
  maxSurge: 3,
  maxSurgePercent: 20,
  maxUnavailable: 3,
  maxUnavailablePercent: 20,
  minSize: 2,
  maxSize: 10,
  cpuUtilization: 0.7,
  loadBalancingUtilization: 0.8,
  cooldownSeconds: 120,
  schedules: { mornings: { schedule: "30 8 * * MON-FRI", durationSeconds: 7200, minSize: 5 } },
  schedule: "30 8 * * MON-FRI",
  durationSeconds: 7200,
  timeZone: "Europe/Berlin",
  revision: "0123456789abcdef".repeat(4),
};

/** A value for a field, spelt as a construct's props are. `shape` is undefined for an input. */
export function exampleOf(shape: Shape | undefined, prop: string, field: Field): unknown {
  const example = EXAMPLES[`${shape?.name}.${prop}`] ?? EXAMPLES[prop] ?? evident(field);
  if (example === undefined) throw new Error(`${prop} has no example; add one to src/module-gen/examples.ts`);
  return example;
}

function evident(field: Field): unknown {
  if (field.kind === "bool") return field.default !== true;
  if (isScalar(field)) {
    return field.rule?.form.kind === "choice"
      ? field.rule.form.allowed.findLast((each) => each !== field.default)
      : undefined;
  }
  if (field.kind === "object") return smallest(field.shape);
  return field.kind === "list" && field.item.kind === "object" ? [smallest(field.item.shape)] : undefined;
}

/** An object with what it must have, and the first of its alternatives. */
function smallest(shape: Shape): object {
  const needed = Object.entries(allFields(shape)).filter(
    ([prop, { required }]) => required || prop === shape.oneOf?.[0],
  );
  return Object.fromEntries(needed.map(([prop, field]) => [prop, exampleOf(shape, prop, field)]));
}
