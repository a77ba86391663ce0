// An autoscaled group in three zones. Change the image or an env value and deploy again: new VMs take over as they turn
// healthy. If they never do, the deploy fails and the old ones serve on.
import { GoogleProvider } from "@cdktf/provider-google/lib/provider";
import { NullProvider } from "@cdktf/provider-null/lib/provider";
import { App, TerraformOutput, TerraformStack } from "cdktf";
import { ContainerGroup, HealthCheck } from "cdktf-container-vm";

const app = new App();
const stack = new TerraformStack(app, "group");
new GoogleProvider(stack, "google"); // takes the project from GOOGLE_PROJECT
new NullProvider(stack, "null");

const api = new ContainerGroup(stack, "api", {
  name: "api",
  region: "us-central1",
  autoscaling: { minSize: 3, maxSize: 9, cpuUtilization: 0.6 },
  externalIp: true, // a way to reach the registry
  namedPorts: { http: 8080 },
  container: {
    image: "us-docker.pkg.dev/google-samples/containers/gke/hello-app:2.0",
    env: { GREETING: "hello" },
    healthCheck: HealthCheck.http(8080),
  },
});

new TerraformOutput(stack, "instance_group", { value: api.instanceGroup, description: "For a load balancer." });
app.synth();
