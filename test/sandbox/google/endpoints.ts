const V1_SERVICES = [
  "ARTIFACT_REGISTRY",
  "CLOUD_BILLING",
  "IAM",
  "IAM_BETA",
  "RESOURCE_MANAGER",
  "SECRET_MANAGER",
  "SECRET_MANAGER_REGIONAL",
];

/** The variables that send the Google provider and gcloud to `handleApi` at `baseUrl`, as in `http://127.0.0.1:8080`. */
export function endpointEnv(baseUrl: string): Record<string, string> {
  const { origin } = new URL(baseUrl);
  return {
    GOOGLE_COMPUTE_CUSTOM_ENDPOINT: `${origin}/compute/v1/`,
    GOOGLE_LOGGING_CUSTOM_ENDPOINT: `${origin}/v2/`,
    ...Object.fromEntries(V1_SERVICES.map((service) => [`GOOGLE_${service}_CUSTOM_ENDPOINT`, `${origin}/v1/`])),
    CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE: `${origin}/compute/v1/`,
    CLOUDSDK_API_ENDPOINT_OVERRIDES_LOGGING: `${origin}/`,
    CLOUDSDK_API_ENDPOINT_OVERRIDES_SECRETMANAGER: `${origin}/`,
  };
}
