// A VM that is replaced whenever its container changes. The new one has the same name, IP and data disk.
import { ComputeAddress } from "@cdktf/provider-google/lib/compute-address";
import { GoogleProvider } from "@cdktf/provider-google/lib/provider";
import { NullProvider } from "@cdktf/provider-null/lib/provider";
import { App, TerraformOutput, TerraformStack } from "cdktf";
import { ContainerVm, DataDisk, HealthCheck, Redeploy, Volume } from "cdktf-container-vm";

const app = new App();
const stack = new TerraformStack(app, "replace");
new GoogleProvider(stack, "google"); // takes the project from GOOGLE_PROJECT
new NullProvider(stack, "null");

const { address } = new ComputeAddress(stack, "address", { name: "web", region: "us-central1" });

new ContainerVm(stack, "web", {
  name: "web",
  zone: "us-central1-a",
  redeploy: Redeploy.REPLACE,
  externalIpAddress: address,
  // Unprotected only so that `cdktf destroy` removes all of the example.
  disks: { data: DataDisk.create({ sizeGb: 10, deletionProtection: false }) },
  container: {
    image: "us-docker.pkg.dev/google-samples/containers/gke/hello-app:2.0",
    volumes: [Volume.disk("data", { mountPath: "/data" })],
    healthCheck: HealthCheck.http(8080),
  },
});

new TerraformOutput(stack, "ip", { value: address });
app.synth();
