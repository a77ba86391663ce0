// The quick start, with the values that the demo changes taken from the environment.
import { GoogleProvider } from "@cdktf/provider-google/lib/provider";
import { NullProvider } from "@cdktf/provider-null/lib/provider";
import { App, TerraformStack } from "cdktf";
import { ContainerVm, HealthCheck } from "../../src";

const { DEMO_IMAGE = "", DEMO_GREETING = "", DEMO_OVERLAP, DEMO_WAIT } = process.env;

const app = new App();
const stack = new TerraformStack(app, "demo");
new GoogleProvider(stack, "google");
new NullProvider(stack, "null");

new ContainerVm(stack, "web", {
  name: "web",
  zone: "us-central1-a",
  externalIp: true,
  container: {
    image: DEMO_IMAGE,
    env: { GREETING: DEMO_GREETING },
    healthCheck: HealthCheck.http(8080),
    ports: [{ hostPort: 8080, containerPort: 8080 }],
  },
  overlap: DEMO_OVERLAP === "true",
  waitForDeploy: DEMO_WAIT !== "false",
});

app.synth();
