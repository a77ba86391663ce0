// What the site stands on. The project's owner deploys this by hand, so the workflow needs no right to grant roles.
import { ArtifactRegistryRepository } from "@cdktf/provider-google/lib/artifact-registry-repository";
import { ArtifactRegistryRepositoryIamMember } from "@cdktf/provider-google/lib/artifact-registry-repository-iam-member";
import { ComputeAddress } from "@cdktf/provider-google/lib/compute-address";
import { ComputeFirewall } from "@cdktf/provider-google/lib/compute-firewall";
import { ComputeNetwork } from "@cdktf/provider-google/lib/compute-network";
import { ComputeResourcePolicy } from "@cdktf/provider-google/lib/compute-resource-policy";
import { ComputeSubnetwork } from "@cdktf/provider-google/lib/compute-subnetwork";
import { IamWorkloadIdentityPool } from "@cdktf/provider-google/lib/iam-workload-identity-pool";
import { IamWorkloadIdentityPoolProvider } from "@cdktf/provider-google/lib/iam-workload-identity-pool-provider";
import { ProjectIamMember } from "@cdktf/provider-google/lib/project-iam-member";
import { ProjectService } from "@cdktf/provider-google/lib/project-service";
import { GoogleProvider } from "@cdktf/provider-google/lib/provider";
import { SecretManagerSecret } from "@cdktf/provider-google/lib/secret-manager-secret";
import { SecretManagerSecretIamMember } from "@cdktf/provider-google/lib/secret-manager-secret-iam-member";
import { ServiceAccount } from "@cdktf/provider-google/lib/service-account";
import { ServiceAccountIamMember } from "@cdktf/provider-google/lib/service-account-iam-member";
import { StorageBucket } from "@cdktf/provider-google/lib/storage-bucket";
import { StorageBucketIamMember } from "@cdktf/provider-google/lib/storage-bucket-iam-member";
import { App, TerraformOutput, TerraformStack, TerraformVariable } from "cdktf";

const app = new App();
const stack = new TerraformStack(app, "setup");
const region = "us-central1";
const project = new TerraformVariable(stack, "project", { type: "string" }).stringValue;
const repositoryId = new TerraformVariable(stack, "github_repository_id", {
  description: "The repository's number. Unlike its name, that can never pass to someone else.",
  type: "number",
}).stringValue;
new GoogleProvider(stack, "google", { project, region });

const apis = "artifactregistry compute iam iamcredentials iap logging oslogin secretmanager storage sts".split(" ");
const dependsOn = apis.map(
  (api) => new ProjectService(stack, api, { service: `${api}.googleapis.com`, disableOnDestroy: false }),
);

// The network. It is the site's own, as the default one opens SSH to the internet.

const network = new ComputeNetwork(stack, "network", { name: "site", autoCreateSubnetworks: false, dependsOn }).id;
new ComputeSubnetwork(stack, "subnetwork", { name: "site", network, ipCidrRange: "10.10.0.0/24" });
const { address } = new ComputeAddress(stack, "address", { name: "site", dependsOn });

new ComputeFirewall(stack, "web", {
  name: "site-web",
  network,
  sourceRanges: ["0.0.0.0/0"],
  allow: [{ protocol: "tcp", ports: ["80", "443"] }], // Let's Encrypt checks the domain on port 80
});

// For `container-vm exec`, through Identity-Aware Proxy. A deploy needs no SSH.
new ComputeFirewall(stack, "ssh", {
  name: "site-ssh",
  network,
  sourceRanges: ["35.235.240.0/20"],
  allow: [{ protocol: "tcp", ports: ["22"] }],
});

// What is stored.

const bucket = new StorageBucket(stack, "state", {
  name: `${project}-site-state`,
  location: region,
  uniformBucketLevelAccess: true,
  publicAccessPrevention: "enforced",
  versioning: { enabled: true },
  dependsOn,
}).name;

const repository = new ArtifactRegistryRepository(stack, "registry", {
  repositoryId: "site",
  location: region,
  format: "DOCKER",
  dockerConfig: { immutableTags: true },
  dependsOn,
}).repositoryId;

// Its value is added by hand, and so never passes through Terraform.
const { secretId } = new SecretManagerSecret(stack, "session-key", {
  secretId: "site-session-key",
  replication: { auto: {} },
  dependsOn,
});

new ComputeResourcePolicy(stack, "daily", {
  name: "site-daily",
  snapshotSchedulePolicy: {
    schedule: { dailySchedule: { daysInCycle: 1, startTime: "04:00" } },
    retentionPolicy: { maxRetentionDays: 14 },
  },
  dependsOn,
});

// The VM may pull the site's images, read its secret and write logs.

const vm = new ServiceAccount(stack, "vm", { accountId: "site-vm", dependsOn });
new ArtifactRegistryRepositoryIamMember(stack, "vm-pulls", {
  repository,
  location: region,
  role: "roles/artifactregistry.reader",
  member: vm.member,
});
new SecretManagerSecretIamMember(stack, "vm-reads-secret", {
  secretId,
  role: "roles/secretmanager.secretAccessor",
  member: vm.member,
});
new ProjectIamMember(stack, "vm-logs", { project, role: "roles/logging.logWriter", member: vm.member });

// The deployer may push images, keep its state, and manage the project's VMs.

const deployer = new ServiceAccount(stack, "deployer", { accountId: "site-deployer", dependsOn });
const { member } = deployer;
new ArtifactRegistryRepositoryIamMember(stack, "deployer-pushes", {
  repository,
  location: region,
  role: "roles/artifactregistry.writer",
  member,
});
new StorageBucketIamMember(stack, "deployer-keeps-state", { bucket, role: "roles/storage.objectAdmin", member });
new ProjectIamMember(stack, "deployer-manages-vms", { project, role: "roles/compute.instanceAdmin.v1", member });
new ServiceAccountIamMember(stack, "deployer-uses-vm-account", {
  serviceAccountId: vm.name,
  role: "roles/iam.serviceAccountUser",
  member,
});

// Only a push to that repository's main branch, or a run started by hand there, may act as the deployer.

const pool = new IamWorkloadIdentityPool(stack, "pool", { workloadIdentityPoolId: "site-github", dependsOn });
const github = new IamWorkloadIdentityPoolProvider(stack, "github", {
  workloadIdentityPoolId: pool.workloadIdentityPoolId,
  workloadIdentityPoolProviderId: "github",
  attributeMapping: { "google.subject": "assertion.sub", "attribute.repository_id": "assertion.repository_id" },
  attributeCondition: [
    `assertion.repository_id == '${repositoryId}'`,
    "assertion.ref == 'refs/heads/main'",
    "assertion.event_name in ['push', 'workflow_dispatch']",
  ].join(" && "),
  oidc: { issuerUri: "https://token.actions.githubusercontent.com" },
});
new ServiceAccountIamMember(stack, "github-is-deployer", {
  serviceAccountId: deployer.name,
  role: "roles/iam.workloadIdentityUser",
  member: `principalSet://iam.googleapis.com/${pool.name}/attribute.repository_id/${repositoryId}`,
});

new TerraformOutput(stack, "ip", { value: address });
new TerraformOutput(stack, "github_variables", {
  description: "What the workflow needs to know. None of it is secret.",
  value: [
    `PROJECT=${project}`,
    `STATE_BUCKET=${bucket}`,
    `REGISTRY=${region}-docker.pkg.dev/${project}/${repository}`,
    `IDENTITY_PROVIDER=${github.name}`,
    `DEPLOYER=${deployer.email}`,
  ].join("\n"),
});
app.synth();
