// A web app with HTTPS, a migration and a secret. Each new revision starts beside the old one, and takes over once healthy.
// Put in your own image and domain, point the domain's A record at the output `ip`, and store the database's URL first:
//   gcloud secrets create database-url --data-file=database-url.txt
import { ComputeAddress } from "@cdktf/provider-google/lib/compute-address";
import { ComputeFirewall } from "@cdktf/provider-google/lib/compute-firewall";
import { ProjectIamMember } from "@cdktf/provider-google/lib/project-iam-member";
import { GoogleProvider } from "@cdktf/provider-google/lib/provider";
import { ServiceAccount } from "@cdktf/provider-google/lib/service-account";
import { NullProvider } from "@cdktf/provider-null/lib/provider";
import { App, TerraformOutput, TerraformStack } from "cdktf";
import { ContainerVm, HealthCheck, Secret } from "cdktf-container-vm";

const app = new App();
const stack = new TerraformStack(app, "web-app");
new GoogleProvider(stack, "google"); // takes the project from GOOGLE_PROJECT
new NullProvider(stack, "null");

const account = new ServiceAccount(stack, "account", { accountId: "web-app" });
new ProjectIamMember(stack, "logs", {
  project: account.project,
  role: "roles/logging.logWriter",
  member: account.member,
});
const address = new ComputeAddress(stack, "address", { name: "web-app", region: "us-central1" });

const firewall = new ComputeFirewall(stack, "firewall", {
  name: "web-app",
  network: "default",
  sourceRanges: ["0.0.0.0/0"],
  targetTags: ["web-app"],
  allow: [{ protocol: "tcp", ports: ["80", "443"] }], // Let's Encrypt checks the domain on port 80
});

new ContainerVm(stack, "web", {
  name: "web-app",
  zone: "us-central1-a",
  externalIpAddress: address.address,
  tags: ["web-app"],
  serviceAccount: account.email,
  grantSecretAccess: true,
  overlap: true, // the VM's memory must fit two revisions
  container: {
    image: "ghcr.io/example/shop:1.4.0",
    secrets: { DATABASE_URL: Secret.fromSecretManager("database-url", { version: "1" }) },
    healthCheck: HealthCheck.http(8080, { path: "/up" }),
    // The old revision serves during and after this, so it must work with the new schema too.
    beforeDeploy: [{ name: "migrate", command: ["bin/migrate"] }],
    proxy: { port: 8080, domains: ["shop.example.com"], email: "ops@example.com" },
  },
  dependsOn: [firewall],
});

new TerraformOutput(stack, "ip", { value: address.address });
app.synth();
