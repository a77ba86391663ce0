// An instance that you define yourself. ContainerDeclaration gives it its metadata, and RedeployTrigger makes the
// deploy wait until the container runs.
import { ComputeInstance } from "@cdktf/provider-google/lib/compute-instance";
import { GoogleProvider } from "@cdktf/provider-google/lib/provider";
import { NullProvider } from "@cdktf/provider-null/lib/provider";
import { App, TerraformOutput, TerraformStack } from "cdktf";
import { ContainerDeclaration, HealthCheck, RedeployTrigger } from "cdktf-container-vm";

const app = new App();
const stack = new TerraformStack(app, "own-instance");
new GoogleProvider(stack, "google"); // takes the project from GOOGLE_PROJECT
new NullProvider(stack, "null");

const declaration = new ContainerDeclaration(stack, "declaration", {
  container: {
    image: "us-docker.pkg.dev/google-samples/containers/gke/hello-app:2.0",
    healthCheck: HealthCheck.http(8080),
  },
  metadata: { "google-logging-enabled": "true" }, // your own entries go through the declaration
});

const instance = new ComputeInstance(stack, "web", {
  name: "own-web",
  zone: "us-central1-a",
  machineType: "e2-small",
  metadata: declaration.metadata,
  bootDisk: { initializeParams: { image: "cos-cloud/cos-stable" } },
  networkInterface: [{ network: "default", accessConfig: [{}] }], // an external IP, to reach the registry
  serviceAccount: { scopes: ["storage-ro", "logging-write"] },
});

new RedeployTrigger(stack, "redeploy", { instance, revision: declaration.revision });

new TerraformOutput(stack, "ip", { value: instance.networkInterface.get(0).accessConfig.get(0).natIp });
app.synth();
