import { ContainerFile, HealthCheck, Secret, type Service, Volume } from "../../src";
import { PINNED_CONTAINER } from "./containers";

const { name: _name, ...everyField } = PINNED_CONTAINER;
const password = (options = {}) => Secret.fromSecretManager("db-password", options);

/** Services that between them set every field that `FULL_CONTAINER` does not. */
export const STACK: Record<string, Service> = {
  main_db: {
    image: "postgres:16",
    aliases: ["postgres", "db.internal"],
    secrets: { POSTGRES_PASSWORD: password() },
    volumes: [Volume.named("pgdata", { mountPath: "/var/lib/postgresql/data" })],
    healthCheck: HealthCheck.command(["pg_isready"]),
    rollback: false,
  },
  web: {
    image: "shop:2",
    dependsOn: ["main_db"],
    secrets: { DATABASE_URL: password({ prefix: "postgres://shop:", suffix: "@main_db/${shop}", urlEncode: true }) },
    volumes: [Volume.named("uploads", { mountPath: "/uploads" })],
    ports: [{ hostPort: 8080, containerPort: 8080 }],
    overlap: true,
    overlapSharesDisks: true,
    drainSeconds: 5,
    beforeDeploy: [
      {
        name: "migrate",
        image: "flyway:10",
        secrets: { FLYWAY_PASSWORD: password() },
        files: { "/flyway.conf": ContainerFile.fromText("a = 1\n") },
      },
    ],
  },
};

/** With `STACK`, every field. */
export const SCHEDULED: Service = {
  image: "postgres:16",
  dependsOn: ["main_db"],
  schedule: "30 3 * * MON-FRI",
  timeZone: "Europe/Berlin",
  timeoutSeconds: 3600,
};

/** A revision of these is pinned. */
export const FULL_SERVICES: Record<string, Service> = { job: everyField, ...STACK };

/** Each depends on the one before. */
export function chainOf(count: number): Record<string, Service> {
  const service = (index: number) => ({ image: "app:1", dependsOn: index === 0 ? [] : [`s${index - 1}`] });
  return Object.fromEntries(Array.from({ length: count }, (_each, index) => [`s${index}`, service(index)]));
}
