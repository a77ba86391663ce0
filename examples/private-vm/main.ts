// A VM with no external IP, on a network of its own and with an account of its own. Private Google Access lets it pull
// from Google's registries; any other registry needs Cloud NAT. The deploy needs no way in to the VM.
import { ComputeNetwork } from "@cdktf/provider-google/lib/compute-network";
import { ComputeSubnetwork } from "@cdktf/provider-google/lib/compute-subnetwork";
import { ProjectIamMember } from "@cdktf/provider-google/lib/project-iam-member";
import { GoogleProvider } from "@cdktf/provider-google/lib/provider";
import { ServiceAccount } from "@cdktf/provider-google/lib/service-account";
import { NullProvider } from "@cdktf/provider-null/lib/provider";
import { App, TerraformOutput, TerraformStack } from "cdktf";
import { ContainerVm, HealthCheck } from "cdktf-container-vm";

const app = new App();
const stack = new TerraformStack(app, "private-vm");
new GoogleProvider(stack, "google"); // takes the project from GOOGLE_PROJECT
new NullProvider(stack, "null");

const network = new ComputeNetwork(stack, "network", { name: "private", autoCreateSubnetworks: false });
const subnetwork = new ComputeSubnetwork(stack, "subnetwork", {
  name: "private",
  region: "us-central1",
  network: network.id,
  ipCidrRange: "10.10.0.0/24",
  privateIpGoogleAccess: true,
});

const account = new ServiceAccount(stack, "account", { accountId: "private-web" });
const grants = ["artifactregistry.reader", "logging.logWriter"].map(
  (role) =>
    new ProjectIamMember(stack, role, { project: account.project, role: `roles/${role}`, member: account.member }),
);

const web = new ContainerVm(stack, "web", {
  name: "private-web",
  zone: "us-central1-a",
  subnetwork: subnetwork.id,
  serviceAccount: account.email,
  container: {
    image: "us-docker.pkg.dev/google-samples/containers/gke/hello-app:2.0",
    healthCheck: HealthCheck.http(8080),
  },
  dependsOn: grants,
});

new TerraformOutput(stack, "ip", { value: web.internalIp });
app.synth();
