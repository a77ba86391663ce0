// A VM that runs its container with Google's deprecated konlet. A change restarts it over SSH, which needs gcloud.
import { ComputeFirewall } from "@cdktf/provider-google/lib/compute-firewall";
import { GoogleProvider } from "@cdktf/provider-google/lib/provider";
import { NullProvider } from "@cdktf/provider-null/lib/provider";
import { App, TerraformOutput, TerraformStack } from "cdktf";
import { ContainerVm, HealthCheck, Runtime } from "cdktf-container-vm";

const app = new App();
const stack = new TerraformStack(app, "konlet");
new GoogleProvider(stack, "google"); // takes the project from GOOGLE_PROJECT
new NullProvider(stack, "null");

const sshFromIap = new ComputeFirewall(stack, "ssh-from-iap", {
  name: "web-ssh-from-iap",
  network: "default",
  sourceRanges: ["35.235.240.0/20"],
  targetTags: ["web"],
  allow: [{ protocol: "tcp", ports: ["22"] }],
});

const web = new ContainerVm(stack, "web", {
  name: "web",
  zone: "us-central1-a",
  tags: ["web"],
  externalIp: true, // a way to reach the registry
  runtime: Runtime.KONLET,
  container: {
    image: "us-docker.pkg.dev/google-samples/containers/gke/hello-app:2.0",
    env: { GREETING: "hello" },
    healthCheck: HealthCheck.http(8080),
  },
  dependsOn: [sshFromIap],
});

new TerraformOutput(stack, "ip", { value: web.externalIp });
app.synth();
