// A group of one. Google recreates the VM when it fails or the container changes, with the same name, data and IPs.
import { GoogleProvider } from "@cdktf/provider-google/lib/provider";
import { NullProvider } from "@cdktf/provider-null/lib/provider";
import { App, TerraformStack } from "cdktf";
import { ContainerGroup, DataDisk, HealthCheck, Volume } from "cdktf-container-vm";

const app = new App();
const stack = new TerraformStack(app, "stateful-group");
new GoogleProvider(stack, "google"); // takes the project from GOOGLE_PROJECT
new NullProvider(stack, "null");

new ContainerGroup(stack, "store", {
  name: "store",
  zone: "us-central1-a",
  statefulInternalIp: true,
  statefulExternalIp: true, // also a way to reach the registry
  disks: { data: DataDisk.create({ sizeGb: 10 }) }, // outlives the group
  container: {
    image: "us-docker.pkg.dev/google-samples/containers/gke/hello-app:2.0",
    volumes: [Volume.disk("data", { mountPath: "/data" })],
    healthCheck: HealthCheck.http(8080),
  },
});

app.synth();
