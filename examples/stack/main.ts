// A web app, its worker, PostgreSQL and Redis on one VM. A new image restarts only the web app and the worker, and if
// either fails, both go back. `npm run demo` shows that. For a domain and HTTPS, see the production example.
// Each night the database is dumped, and then its disk has a snapshot taken. docs/backups.md has the restores.
// Put in a public image of your own, and store the password first, so that it never passes through Terraform:
//   openssl rand -base64 24 | tr -d '\n' | gcloud secrets create db-password --data-file=-
import { ComputeFirewall } from "@cdktf/provider-google/lib/compute-firewall";
import { ProjectIamMember } from "@cdktf/provider-google/lib/project-iam-member";
import { ComputeResourcePolicy } from "@cdktf/provider-google/lib/compute-resource-policy";
import { GoogleProvider } from "@cdktf/provider-google/lib/provider";
import { ServiceAccount } from "@cdktf/provider-google/lib/service-account";
import { NullProvider } from "@cdktf/provider-null/lib/provider";
import { App, TerraformOutput, TerraformStack, TerraformVariable } from "cdktf";
import { ContainerVm, DataDisk, HealthCheck, Secret, Volume } from "cdktf-container-vm";

const app = new App();
const stack = new TerraformStack(app, "shop");
new GoogleProvider(stack, "google"); // takes the project from GOOGLE_PROJECT
new NullProvider(stack, "null");

const image = new TerraformVariable(stack, "image", { type: "string", default: "ghcr.io/example/shop:1.4.0" });
const account = new ServiceAccount(stack, "account", { accountId: "shop-vm" });
new ProjectIamMember(stack, "logs", {
  project: account.project,
  role: "roles/logging.logWriter",
  member: account.member,
});

const nightly = new ComputeResourcePolicy(stack, "nightly", {
  name: "shop-nightly",
  region: "us-central1",
  snapshotSchedulePolicy: {
    schedule: { dailySchedule: { daysInCycle: 1, startTime: "04:00" } }, // in UTC, after the dump
    retentionPolicy: { maxRetentionDays: 14, onSourceDiskDelete: "KEEP_AUTO_SNAPSHOTS" },
  },
});

const firewall = new ComputeFirewall(stack, "firewall", {
  name: "shop",
  network: "default",
  sourceRanges: ["0.0.0.0/0"],
  targetTags: ["shop"],
  allow: [{ protocol: "tcp", ports: ["80", "443"] }],
});

// Services reach each other by name. The VM puts the password into the URL.
const inUrl = { prefix: "postgres://shop:", suffix: "@db/shop", urlEncode: true };
const release = {
  image: image.stringValue,
  env: { REDIS_URL: "redis://redis" },
  secrets: { DATABASE_URL: Secret.fromSecretManager("db-password", { version: "1", ...inUrl }) },
};

// A dump gets its name, and old ones go, only once it is known to be whole.
const backup = `set -eu
umask 077
cd /backups
trap 'rm -f partial' EXIT
pg_dump --host=db --username=shop --format=custom --file=partial shop
pg_restore --file=/dev/null partial # reads it back to its end
dump=shop-$(date -u +%Y-%m-%d-%H%M%S).dump
mv partial "$dump"
echo "Wrote $dump"
ls -r shop-*.dump | tail -n +15 | xargs rm -f # keeps the last 14
`;

const shop = new ContainerVm(stack, "shop", {
  name: "shop",
  zone: "us-central1-a",
  externalIp: true,
  tags: ["shop"],
  serviceAccount: account.email,
  grantSecretAccess: true,
  disks: { volumes: DataDisk.create({ sizeGb: 20, snapshotSchedule: nightly.name }) }, // holds the named volumes
  services: {
    // With no ports and no proxy, these two cannot be reached from outside the VM.
    db: {
      image: "postgres:17.5",
      env: { POSTGRES_USER: "shop" },
      secrets: { POSTGRES_PASSWORD: Secret.fromSecretManager("db-password", { version: "1" }) },
      volumes: [
        Volume.named("pgdata", { mountPath: "/var/lib/postgresql/data" }),
        Volume.named("backups", { mountPath: "/backups", readOnly: true }), // for a restore
      ],
      // Without -h it would pass too early, on the server that only sets a new database up.
      healthCheck: HealthCheck.command(["pg_isready", "-h", "127.0.0.1", "-U", "shop"], { startupSeconds: 300 }),
      stopGracePeriodSeconds: 60,
    },
    redis: {
      image: "redis:7.4.5",
      args: ["--appendonly", "yes"],
      volumes: [Volume.named("redis", { mountPath: "/data" })],
      healthCheck: HealthCheck.command(["redis-cli", "-e", "ping"]),
    },
    web: {
      ...release,
      dependsOn: ["db", "redis"],
      healthCheck: HealthCheck.http(8080, { path: "/up" }),
      proxy: { port: 8080 },
      // A rollback does not undo this, so the old release must work with the new schema too.
      beforeDeploy: [{ name: "migrate", command: ["bin/migrate"] }],
    },
    worker: {
      ...release,
      command: ["bin/worker"],
      dependsOn: ["web"], // so that it starts after the migration
    },
    backup: {
      image: "postgres:17.5",
      command: ["sh", "-c", backup],
      init: true, // so that the shell stops on a signal
      dependsOn: ["db"],
      secrets: { PGPASSWORD: Secret.fromSecretManager("db-password", { version: "1" }) },
      volumes: [Volume.named("backups", { mountPath: "/backups" })],
      schedule: "0 3 * * *",
      timeoutSeconds: 3600,
    },
  },
  dependsOn: [firewall],
});

new TerraformOutput(stack, "ip", { value: shop.externalIp });
app.synth();
