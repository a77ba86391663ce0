// node synth-app.cjs ours|bare COUNT OUTDIR: synthesizes a stack of VMs, and prints what the process has used.
/* eslint-disable @typescript-eslint/no-require-imports -- Plain Node runs this, and each stack loads only what it needs. */
const { GoogleProvider } = require("@cdktf/provider-google/lib/provider");
const { App, TerraformStack } = require("cdktf");

const zone = "us-central1-a";
const image = "us-docker.pkg.dev/google-samples/containers/gke/hello-app:2.0";

const stacks = {
  ours(stack, names) {
    const { NullProvider } = require("@cdktf/provider-null/lib/provider");
    const { ContainerVm } = require("cdktf-container-vm");
    new NullProvider(stack, "null");
    for (const name of names) new ContainerVm(stack, name, { name, zone, container: { image, env: { NAME: name } } });
  },
  bare(stack, names) {
    const { ComputeInstance } = require("@cdktf/provider-google/lib/compute-instance");
    for (const name of names) {
      new ComputeInstance(stack, name, {
        name,
        zone,
        machineType: "e2-small",
        bootDisk: { initializeParams: { image: "cos-cloud/cos-stable" } },
        networkInterface: [{ network: "default" }],
      });
    }
  },
};

const [kind, count, outdir] = process.argv.slice(2);
const app = new App({ outdir });
const stack = new TerraformStack(app, "bench");
const names = Array.from({ length: Number(count) }, (_, index) => `vm-${index}`);
new GoogleProvider(stack, "google");
stacks[kind](stack, names);
app.synth();
console.log(JSON.stringify(process.resourceUsage()));
