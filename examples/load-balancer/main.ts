// A regional group behind a global HTTPS load balancer. Put in your own image and domain, and point the domain's A record
// at the output `ip`. Google issues the certificate only after that.
import { ComputeBackendService } from "@cdktf/provider-google/lib/compute-backend-service";
import { ComputeFirewall } from "@cdktf/provider-google/lib/compute-firewall";
import { ComputeGlobalAddress } from "@cdktf/provider-google/lib/compute-global-address";
import { ComputeGlobalForwardingRule } from "@cdktf/provider-google/lib/compute-global-forwarding-rule";
import { ComputeManagedSslCertificate } from "@cdktf/provider-google/lib/compute-managed-ssl-certificate";
import { ComputeTargetHttpProxy } from "@cdktf/provider-google/lib/compute-target-http-proxy";
import { ComputeTargetHttpsProxy } from "@cdktf/provider-google/lib/compute-target-https-proxy";
import { ComputeUrlMap } from "@cdktf/provider-google/lib/compute-url-map";
import { GoogleProvider } from "@cdktf/provider-google/lib/provider";
import { NullProvider } from "@cdktf/provider-null/lib/provider";
import { App, TerraformOutput, TerraformStack } from "cdktf";
import { ContainerGroup, HealthCheck } from "cdktf-container-vm";

const app = new App();
const stack = new TerraformStack(app, "load-balancer");
new GoogleProvider(stack, "google"); // takes the project from GOOGLE_PROJECT
new NullProvider(stack, "null");

const port = 8080;
const loadBalancingScheme = "EXTERNAL_MANAGED";

const api = new ContainerGroup(stack, "api", {
  name: "api",
  region: "us-central1",
  size: 3,
  externalIp: true, // a way to reach the registry
  namedPorts: { http: port },
  drainSeconds: 15, // a VM that shuts down serves on until the balancer has seen two probes fail
  container: {
    image: "us-docker.pkg.dev/google-samples/containers/gke/hello-app:2.0",
    healthCheck: HealthCheck.http(port),
  },
});

// The group opens its health port itself. This lets the balancer's proxies reach the app.
new ComputeFirewall(stack, "proxies", {
  name: "api-proxies",
  network: "default",
  sourceRanges: ["35.191.0.0/16", "130.211.0.0/22"],
  targetTags: [api.healthTag],
  allow: [{ protocol: "tcp", ports: [String(port)] }],
});

const service = new ComputeBackendService(stack, "service", {
  name: "api",
  loadBalancingScheme,
  portName: "http",
  healthChecks: [api.healthCheck!.id],
  connectionDrainingTimeoutSec: 30, // for requests under way when the group removes a VM
  backend: [{ group: api.instanceGroup }],
});

const address = new ComputeGlobalAddress(stack, "address", { name: "api" });
const certificate = new ComputeManagedSslCertificate(stack, "certificate", {
  name: "api",
  managed: { domains: ["api.example.com"] },
});

const routes = new ComputeUrlMap(stack, "routes", { name: "api-https", defaultService: service.id });
const httpsProxy = new ComputeTargetHttpsProxy(stack, "https-proxy", {
  name: "api-https",
  urlMap: routes.id,
  sslCertificates: [certificate.id],
});
new ComputeGlobalForwardingRule(stack, "https", {
  name: "api-https",
  loadBalancingScheme,
  ipAddress: address.id,
  portRange: "443",
  target: httpsProxy.id,
});

// Port 80 only redirects.
const redirect = new ComputeUrlMap(stack, "redirect", {
  name: "api-http",
  defaultUrlRedirect: { httpsRedirect: true, stripQuery: false },
});
const httpProxy = new ComputeTargetHttpProxy(stack, "http-proxy", { name: "api-http", urlMap: redirect.id });
new ComputeGlobalForwardingRule(stack, "http", {
  name: "api-http",
  loadBalancingScheme,
  ipAddress: address.id,
  portRange: "80",
  target: httpProxy.id,
});

new TerraformOutput(stack, "ip", { value: address.address });
app.synth();
