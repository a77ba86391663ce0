// The site, which a workflow deploys at each push. What it names as "site" comes from setup/.
// examples/terraform/production has the steps, the app and the workflow. Use `cdktf deploy` where they use Terraform.
import { DataGoogleComputeAddress } from "@cdktf/provider-google/lib/data-google-compute-address";
import { DataGoogleComputeImage } from "@cdktf/provider-google/lib/data-google-compute-image";
import { GoogleProvider } from "@cdktf/provider-google/lib/provider";
import { NullProvider } from "@cdktf/provider-null/lib/provider";
import { App, GcsBackend, TerraformResource, TerraformStack, TerraformVariable } from "cdktf";
import { ContainerVm, DataDisk, HealthCheck, Secret } from "cdktf-container-vm";

const app = new App();
const stack = new TerraformStack(app, "site");
const [project, domain, image] = ["project", "domain", "image"].map(
  (name) => new TerraformVariable(stack, name, { type: "string" }).stringValue,
);
new GcsBackend(stack, { bucket: process.env.STATE_BUCKET! }); // the workflow sets it
new GoogleProvider(stack, "google", { project, region: "us-central1" });
new NullProvider(stack, "null");

const { address } = new DataGoogleComputeAddress(stack, "address", { name: "site" });

const cos = new DataGoogleComputeImage(stack, "cos", { project: "cos-cloud", family: "cos-125-lts" });
const os = new TerraformResource(stack, "os", {
  terraformResourceType: "terraform_data",
  lifecycle: { ignoreChanges: ["input"] },
});
os.addOverride("input", cos.selfLink);
os.addOverride("triggers_replace", "2027-01"); // change this to update the OS, on a new VM

new ContainerVm(stack, "site", {
  name: "site",
  project,
  zone: "us-central1-a",
  bootImage: os.getStringAttribute("input"),
  subnetwork: "site",
  externalIpAddress: address,
  serviceAccount: `site-vm@${project}.iam.gserviceaccount.com`,
  metadata: { "enable-oslogin": "TRUE" },
  // It outlives the VM, with the certificate, the history and any named volumes.
  disks: { volumes: DataDisk.create({ sizeGb: 10, snapshotSchedule: "site-daily" }) },
  services: {
    // A new release starts beside the old one, and takes over once it is healthy.
    web: {
      image,
      secrets: { SESSION_KEY: Secret.fromSecretManager("site-session-key", { version: "1" }) },
      healthCheck: HealthCheck.http(8080),
      proxy: { port: 8080, domains: [domain] },
    },
  },
});

app.synth();
