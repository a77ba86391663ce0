import {
  type ContainerDeclarationProps,
  HealthCheck,
  type HttpProxy,
  Protocol,
  RestartPolicy,
  Runtime,
  type Service,
  Volume,
} from "../../src";
import { ownCertificate } from "./proxy";
import { chainOf } from "./services";

const image = "app:1";
const needing = (...dependsOn: string[]): Service => ({ image, dependsOn });
const on = (hostPort: number, more = {}): Service => ({ image, ports: [{ hostPort, containerPort: 80, ...more }] });
const domains = ["example.com"];
const sites = (a: Partial<HttpProxy>, b: Partial<HttpProxy>): ContainerDeclarationProps => ({
  services: { a: { image, proxy: { port: 80, ...a } }, b: { image, proxy: { port: 80, ...b } } },
});
const at = (schedule: string, more: Partial<Service> = {}) => ({ services: { job: { image, schedule, ...more } } });
const data = [Volume.named("data", { mountPath: "/data" })];

/** What `services` cannot be, and the message that both faces give, as in `BAD_CONTAINERS`. */
export const BAD_SERVICES: [props: ContainerDeclarationProps, message: string][] = [
  [{}, "there is nothing to run; give container, services or both"],
  [{ services: {} }, "there is nothing to run"],
  [{ services: { web: { image: "A" } } }, 'services["web"].image "A" is not valid'],
  [{ services: chainOf(65) }, "services has more than 64"],

  [at("@daily"), 'services["job"].schedule "@daily" is not valid; use five cron fields'],
  [at("0 22-2 * * *"), 'services["job"].schedule "0 22-2 * * *" has a range that runs backwards'],
  [at("0 0 30 FEB *"), 'services["job"].schedule "0 0 30 FEB *" would never run'],
  [
    at("0 0 * * *", { timeZone: "Europe/Munich" }),
    'services["job"].timeZone "Europe/Munich" is not valid; use a name from the IANA',
  ],
  [at("0 0 * * *", on(80)), 'services["job"] has schedule, so it runs only now and then'],
  [at("0 0 * * *", { healthCheck: HealthCheck.tcp(80) }), 'services["job"] has schedule, so it runs only now and then'],
  [at("0 0 * * *", { overlap: true }), 'services["job"] has schedule, so a deploy does not run it'],
  [at("0 0 * * *", { restartPolicy: RestartPolicy.ON_FAILURE }), 'services["job"] has schedule, and a run that fails'],
  [{ ...at("0 0 * * *"), healthPort: 18642 }, 'services["job"].schedule would run on every VM of the group'],
  [{ container: { image, timeoutSeconds: 5 } }, "container has timeZone or timeoutSeconds, which do nothing"],
  [{ container: { image, timeZone: "Asia/Tokyo" } }, "container has timeZone or timeoutSeconds, which do nothing"],
  [
    { ...at("0 0 * * *"), container: needing("job") },
    "container.dependsOn has job, which runs on a schedule, so there is nothing to wait for",
  ],
  [
    { container: { image, schedule: "0 0 * * *" }, runtime: Runtime.KONLET },
    "container.schedule is not something that konlet can do",
  ],

  [
    { services: { web: needing("bd"), db: { image } } },
    'services["web"].dependsOn has "bd", which is no service; use one of',
  ],
  [{ container: needing("db") }, 'container.dependsOn has "db", which is no service; use one of app'],
  [
    { services: { web: needing("pg"), db: { image, aliases: ["pg"] } } },
    'services["web"].dependsOn has "pg", which is no service',
  ],
  [{ services: { web: needing("web") } }, 'services["web"].dependsOn leads round in a cycle, so none of web could'],
  [
    { services: { a: needing("b"), b: needing("c", "d"), c: needing("a"), d: { image }, e: needing("a") } },
    'services["a"].dependsOn leads round in a cycle, so none of a, b, c could start first',
  ],
  [
    { container: needing("db"), services: { db: needing("app") } },
    "container.dependsOn leads round in a cycle, so none of app, db could start first",
  ],
  [
    { services: { ...chainOf(64), s0: needing("s63") } },
    'services["s0"].dependsOn leads round in a cycle, so none of s0, s1, s10',
  ],

  ...["my db", "-db", "db.", "a..b", "localhost", "1234", "10.0.0.1", "0x7f", "größe", "a/b", "x".repeat(64)].map(
    (name): (typeof BAD_SERVICES)[0] => [
      { services: { [name]: { image } } },
      `services name "${name}" is not valid; use a host name`,
    ],
  ),
  [{ services: { db: { image, aliases: ["LOCALHOST"] } } }, 'services["db"].aliases[0] "LOCALHOST" is not valid'],
  [{ services: { DB: { image }, db: { image } } }, 'services["DB"] and services["db"] both go by "db"'],
  [{ services: { a: { image, aliases: ["b"] }, b: { image } } }, 'services["a"] and services["b"] both go by "b"'],
  [{ container: { image }, services: { app: { image } } }, 'container and services["app"] both go by "app"'],

  [{ services: { a: on(80), b: on(80) } }, 'services["a"].ports[0] and services["b"].ports[0] both take port 80/tcp'],
  [
    {
      container: on(53, { protocol: Protocol.UDP }),
      services: { b: on(53, { protocol: Protocol.UDP, hostAddress: "127.0.0.1" }) },
    },
    'container.ports[0] and services["b"].ports[0] both take port 53/udp',
  ],
  [
    { services: { a: { image, proxy: { port: 80 } }, b: { image, proxy: { port: 80 } } } },
    'services["a"].proxy and services["b"].proxy both take the requests for "*"',
  ],
  [
    sites({ domains, pathPrefix: "/api" }, { domains, pathPrefix: "/api/" }),
    'services["a"].proxy.domains and services["b"].proxy.domains both take the requests for "example.com/api"',
  ],
  [
    sites({ domains: ["www.example.com"] }, { domains, redirectFrom: ["www.example.com"] }),
    'services["a"].proxy.domains and services["b"].proxy.redirectFrom both take the requests for "www.example.com"',
  ],
  [
    sites({ trustedProxies: ["10.0.0.0/8"] }, { domains, trustedProxies: ["10.0.0.0/8", "2001:db8::/32"] }),
    'services["a"].proxy and services["b"].proxy disagree on trustedProxies',
  ],
  [
    sites({ accessLog: true }, { domains, accessLog: false }),
    'services["a"].proxy and services["b"].proxy disagree on accessLog',
  ],
  [
    sites(
      { domains, certificate: ownCertificate("a") },
      { domains, pathPrefix: "/b", certificate: ownCertificate("b") },
    ),
    'services["a"].proxy.certificate and services["b"].proxy.certificate differ, and "example.com" can have only one',
  ],
  [
    { container: { image, healthCheck: HealthCheck.http(80) }, services: { b: { image, proxy: { port: 80 } } } },
    "container is on the VM's network and has port 80 or 443, which the proxy listens on",
  ],
  [
    { container: { image, healthCheck: HealthCheck.http(8080) }, services: { b: on(8080) } },
    'container and services["b"].ports[0] both take port 8080/tcp',
  ],
  [{ services: { a: { image, proxy: { port: 80 } }, b: on(80) } }, 'services["b"].ports[0]'],

  [
    { services: { db: { image, volumes: data, overlap: true } } },
    'services["db"].volumes[0] has data at "/data" that two revisions would write to at once with overlap',
  ],
  [
    {
      services: {
        web: { image, overlap: true, overlapSharesDisks: true, sidecars: [{ name: "db", image, volumes: data }] },
      },
    },
    'services["web"].sidecars[0].volumes[0] has data at "/data" that two copies of the sidecar',
  ],
  [
    { services: { web: { image, overlap: true, rollback: false } } },
    'services["web"] has overlap, which keeps the old',
  ],
  [
    { services: { web: { image, overlap: true } }, rollback: false },
    'services["web"] has overlap, which keeps the old',
  ],
  [
    { services: { job: { image, overlap: true, restartPolicy: RestartPolicy.NEVER, waitForExit: true } } },
    'overlap is for a service, and services["job"].waitForExit for a job',
  ],
  [{ services: { web: { image } }, overlap: true }, "overlap is for container, and there is none"],
  [{ services: { web: { image } }, runtime: Runtime.KONLET }, "services is not something that konlet can do"],
  [
    { services: { db: { image, volumes: [Volume.named("../x", { mountPath: "/x" })] } } },
    'services["db"].volumes[0].named "../x" is not valid',
  ],
  [{ services: { web: { image, sidecars: [{ name: "web", image }] } } }, 'services["web"]'],
];
