// PostgreSQL for other VMs, with a named volume, a config file, its password in Secret Manager and a metrics exporter.
// Store the password first, so that it never passes through Terraform:
//   openssl rand -hex 24 | tr -d '\n' | gcloud secrets create db-password --data-file=-
import { ProjectIamMember } from "@cdktf/provider-google/lib/project-iam-member";
import { GoogleProvider } from "@cdktf/provider-google/lib/provider";
import { ServiceAccount } from "@cdktf/provider-google/lib/service-account";
import { NullProvider } from "@cdktf/provider-null/lib/provider";
import { App, TerraformOutput, TerraformStack } from "cdktf";
import { ContainerFile, ContainerVm, DataDisk, HealthCheck, Secret, Volume } from "cdktf-container-vm";

const app = new App();
const stack = new TerraformStack(app, "database");
new GoogleProvider(stack, "google"); // takes the project from GOOGLE_PROJECT
new NullProvider(stack, "null");

const account = new ServiceAccount(stack, "account", { accountId: "database" });
new ProjectIamMember(stack, "logs", {
  project: account.project,
  role: "roles/logging.logWriter",
  member: account.member,
});
const password = Secret.fromSecretManager("db-password", { version: "1" });

const database = new ContainerVm(stack, "database", {
  name: "database",
  zone: "us-central1-a",
  externalIp: true, // a way to reach the registry
  serviceAccount: account.email,
  grantSecretAccess: true,
  disks: { volumes: DataDisk.create({ sizeGb: 20 }) }, // holds the named volume
  services: {
    db: {
      image: "postgres:17.5",
      args: ["-c", "config_file=/etc/postgresql/postgresql.conf"],
      env: { POSTGRES_PASSWORD_FILE: "/run/secrets/password" },
      files: {
        "/etc/postgresql/postgresql.conf": ContainerFile.fromText("listen_addresses = '*'\nshared_buffers = 256MB\n"),
        "/run/secrets/password": ContainerFile.fromSecret(password, { mode: "0400", owner: "999" }),
      },
      volumes: [Volume.named("pgdata", { mountPath: "/var/lib/postgresql/data" })],
      ports: [{ hostPort: 5432, containerPort: 5432 }], // for whomever the network's firewall lets in
      // Without -h it would pass too early, on the server that only sets a new database up.
      healthCheck: HealthCheck.command(["pg_isready", "-h", "127.0.0.1", "-U", "postgres"], { startupSeconds: 300 }),
      stopGracePeriodSeconds: 60,
    },
    metrics: {
      image: "prometheuscommunity/postgres-exporter:v0.17.1",
      dependsOn: ["db"],
      env: { DATA_SOURCE_URI: "db:5432/postgres?sslmode=disable", DATA_SOURCE_USER: "postgres" },
      secrets: { DATA_SOURCE_PASS: password },
      ports: [{ hostPort: 9187, containerPort: 9187 }],
      healthCheck: HealthCheck.tcp(9187),
    },
  },
});

new TerraformOutput(stack, "host", { value: database.internalIp });
app.synth();
