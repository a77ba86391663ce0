const locations = ["us", "europe", "asia", "us-central1", "us-east1", "us-west1", "europe-west1", "europe-west4"];

export const googleRegistries = [
  ...locations.map((location) => `${location}-docker.pkg.dev`),
  ...["gcr.io", "us.gcr.io", "eu.gcr.io", "asia.gcr.io"],
];

export const publicRegistry = "registry.example.com";
export const privateRegistry = "private.example.com";
/** Where Docker goes for a reference that names no registry. */
export const dockerHub = "registry-1.docker.io";

export const otherRegistries = [publicRegistry, privateRegistry, dockerHub];
