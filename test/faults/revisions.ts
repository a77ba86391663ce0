// What the fault run deploys: an app with a data disk and a sidecar, sound or broken.
import { createHash } from "node:crypto";
import { type ContainerSpec, HealthCheck, Volume } from "../../src";

export const APP_PORT = 8080;
export const SIDECAR_PORT = 9090;
export const FOREIGN_PORT = 7070;
export const REPOSITORY = "us-docker.pkg.dev/google-samples/containers/faults";

/** What each kind adds to the app's env. */
const KINDS = {
  good: {},
  crashing: { APP_EXIT: "3" },
  unhealthy: { APP_UNHEALTHY: "1" },
  // A foreign container has this port, and answers the health check on it.
  "port taken": { PORT: `${FOREIGN_PORT}` },
  "missing image": {},
};

export type Kind = keyof typeof KINDS;
export const ALL_KINDS = Object.keys(KINDS) as Kind[];

export class Revision {
  constructor(
    /** The image's tag, and what the app serves. */
    readonly version: string,
    readonly kind: Kind,
    /** The sidecar restarts only when this changes. */
    readonly sidecar: string,
  ) {}

  get image(): string {
    return `${REPOSITORY}:${this.version}`;
  }

  get isGood(): boolean {
    return this.kind === "good";
  }

  /** For Terraform. */
  get container(): ContainerSpec {
    const { port, ...options } = this.check;
    return {
      image: this.image,
      env: this.env,
      healthCheck: HealthCheck.http(port, options),
      volumes: [Volume.disk("data", { mountPath: "/data" })],
      sidecars: [
        { name: "side", image: `${REPOSITORY}:side`, env: this.sidecarEnv, healthCheck: HealthCheck.tcp(SIDECAR_PORT) },
      ],
    };
  }

  /** The metadata that Terraform makes of `container`. */
  get metadata(): Record<string, string> {
    const entries = (env: object) => Object.entries(sorted(env)).map(([name, value]) => ({ name, value }));
    const { startupSeconds, ...http } = this.check;
    const app = {
      image: this.image,
      env: entries(this.env),
      healthCheck: { http, startupSeconds },
      volumeMounts: [{ name: "disk-data", mountPath: "/data" }],
    };
    const sidecar = {
      name: "side",
      image: `${REPOSITORY}:side`,
      env: entries(this.sidecarEnv),
      healthCheck: { tcp: { port: SIDECAR_PORT } },
    };
    const volumes = [{ name: "disk-data", gcePersistentDisk: { pdName: "data" } }];
    const spec = sorted({ containers: [app, sidecar], volumes });
    const revision = createHash("sha256").update(JSON.stringify({ spec })).digest("hex");
    return {
      "container-vm-revision": revision,
      "container-vm-declaration": JSON.stringify({ format: 1, revision, spec, options: {} }),
    };
  }

  /** The pauses leave time to strike while it stops, and while it is checked. */
  private get env(): Record<string, string> {
    return { APP_EVENTS: "/data/log", APP_STOP_SECONDS: "0.3", APP_WARM_UP_SECONDS: "0.6", ...KINDS[this.kind] };
  }

  private get sidecarEnv(): Record<string, string> {
    return { PORT: `${SIDECAR_PORT}`, GENERATION: this.sidecar };
  }

  private get check(): { port: number; path: string; startupSeconds: number } {
    const port = this.kind === "port taken" ? FOREIGN_PORT : APP_PORT;
    return { port, path: "/healthz", startupSeconds: this.kind === "unhealthy" ? 2 : 90 };
  }
}

function sorted(value: any): any {
  if (Array.isArray(value)) return value.map(sorted);
  if (typeof value !== "object") return value;
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, sorted(value[key])]));
}
