// vLLM serving a small language model from one NVIDIA L4, with OpenAI's API on port 8000. The model is downloaded once,
// to a disk. The server has no login, so no firewall rule opens it to the internet. No GPU has run this example.
import { GoogleProvider } from "@cdktf/provider-google/lib/provider";
import { NullProvider } from "@cdktf/provider-null/lib/provider";
import { App, TerraformOutput, TerraformStack } from "cdktf";
import { ContainerVm, DataDisk, HealthCheck, Volume } from "cdktf-container-vm";

const app = new App();
const stack = new TerraformStack(app, "inference");
new GoogleProvider(stack, "google"); // takes the project from GOOGLE_PROJECT
new NullProvider(stack, "null");

const server = new ContainerVm(stack, "inference", {
  name: "inference",
  zone: "us-central1-a",
  machineType: "g2-standard-4", // comes with one L4
  gpu: { driverVersion: "latest" },
  bootImage: "cos-cloud/cos-125-lts",
  externalIp: true, // a way to reach Docker Hub and Hugging Face
  disks: { models: DataDisk.create({ sizeGb: 50, deletionProtection: false }) },
  container: {
    image: "vllm/vllm-openai:v0.11.0",
    args: ["--model", "Qwen/Qwen2.5-1.5B-Instruct"],
    volumes: [Volume.disk("models", { mountPath: "/root/.cache" })],
    healthCheck: HealthCheck.http(8000, { path: "/health", startupSeconds: 600 }),
  },
});

new TerraformOutput(stack, "url", { value: `http://${server.internalIp}:8000/v1` });
app.synth();
