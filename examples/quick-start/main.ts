// One VM that serves a container. Change the image or an env value, deploy again, and the same VM serves that.
import { GoogleProvider } from "@cdktf/provider-google/lib/provider";
import { NullProvider } from "@cdktf/provider-null/lib/provider";
import { App, TerraformOutput, TerraformStack } from "cdktf";
import { ContainerVm, HealthCheck } from "cdktf-container-vm";

const app = new App();
const stack = new TerraformStack(app, "quick-start");
new GoogleProvider(stack, "google"); // takes the project from GOOGLE_PROJECT
new NullProvider(stack, "null");

const web = new ContainerVm(stack, "web", {
  name: "web",
  zone: "us-central1-a",
  externalIp: true, // a way to reach the registry
  container: {
    image: "us-docker.pkg.dev/google-samples/containers/gke/hello-app:2.0",
    env: { GREETING: "hello" },
    healthCheck: HealthCheck.http(8080),
  },
});

new TerraformOutput(stack, "ip", { value: web.externalIp });
app.synth();
