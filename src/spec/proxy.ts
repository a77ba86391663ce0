import { choice, pattern, type Rule, type ShapeOf } from "../terraform/schema/schema";
import type { Value } from "../terraform/staged/expression";
import { replace } from "../terraform/staged/text";
import { IMAGE, IPV4, PORT } from "./rules";
import { SECRET, type Secret } from "./secret";

/** What the proxy speaks to the app. */
export enum ProxyProtocol {
  /** HTTP/1.1 without TLS. */
  HTTP = "http",
  /** HTTP/2 without TLS, as gRPC servers speak it. */
  H2C = "h2c",
  /** The app's certificate is not verified, as the connection never leaves the VM. */
  HTTPS = "https",
}

/** A certificate of your own. Each deploy of its service reads both secrets anew. */
export interface ProxyCertificate {
  /** The certificate as PEM, followed by its intermediates. */
  readonly chain: Secret;
  /** Its private key as PEM, with no passphrase. */
  readonly key: Secret;
}

/**
 * A site of the VM's one proxy, which listens on ports 80 and 443. The proxy outlives the app's containers, and so do
 * its clients' connections. A proxy-wide setting holds for all sites, so give it once, or alike.
 */
export interface HttpProxy {
  /** The port on which the app serves. */
  readonly port: number;
  /**
   * What the app speaks on that port: `http`, `h2c` for gRPC, or `https`.
   * @default ProxyProtocol.HTTP
   */
  readonly protocol?: ProxyProtocol;
  /**
   * The host names to serve over HTTPS, in lower case. HTTP is redirected to HTTPS. Without `certificate`, the proxy
   * gets one for each by ACME, so each must resolve to this VM, and port 80 must be open to the internet. With it, a
   * name may be a wildcard for one label, as in `*.example.com`.
   * @default - any host name is served, over HTTP, and over HTTPS with a self-signed certificate
   */
  readonly domains?: string[];
  /**
   * The site gets only this path and those below it, as they are: `/api` takes `/api/users`, but not `/apiary`.
   * @default "/"
   */
  readonly pathPrefix?: string;
  /**
   * Host names to redirect, with the path and the query. Each goes to the one of `domains` that differs from it only
   * by `www.`, or else to the only one that is no wildcard.
   * @default - none
   */
  readonly redirectFrom?: string[];
  /**
   * Your own certificate, from Secret Manager. It has to cover `domains` and `redirectFrom`.
   * @default - the proxy gets and renews certificates by ACME
   */
  readonly certificate?: ProxyCertificate;
  /**
   * Proxy-wide: the addresses or CIDR ranges of a CDN or load balancer, whose `X-Forwarded-*` headers reach the apps.
   * @default - those headers are dropped from every client
   */
  readonly trustedProxies?: string[];
  /**
   * Proxy-wide: whether to log every request. No line holds a query string or a credential.
   * @default - only requests that end in status 500 to 504 are logged
   */
  readonly accessLog?: boolean;
  /**
   * Proxy-wide: the contact address for the account at the certificate authority. It needs `domains`.
   * @default - none
   */
  readonly email?: string;
  /**
   * Proxy-wide: its image, which must be Traefik 3.5 or later, such as a copy in your own registry. `imageLockFile` and
   * `resolveImageDigests` pin an image that you give here, but not the default. The default moves with this library,
   * and a VM takes it at the next deploy of all its sites. `traefik:v3.7.1` with no digest also means the default.
   * @default - `traefik:v3.7.15`
   */
  readonly image?: string;
  /**
   * Proxy-wide: the `https` URL of the ACME server that issues the certificates. It needs `domains`.
   * @default - Let's Encrypt, at `https://acme-v02.api.letsencrypt.org/directory`
   */
  readonly acmeDirectory?: string;
  /**
   * Proxy-wide: the PEM certificate of the authority that signed a private ACME server's own. It needs `domains`.
   * @default - the public authorities that the image trusts
   */
  readonly acmeCaCertificate?: string;
}

/** What the VM calls it. No declared name starts with "_". */
export const PROXY_NAME = "_proxy";

/** These have no default in the table, so that one which is unset can follow another site's. */
export const PROXY_WIDE = [
  "trustedProxies",
  "accessLog",
  "email",
  "image",
  "acmeDirectory",
  "acmeCaCertificate",
] as const satisfies (keyof HttpProxy)[];

/** The image that a declaration leaves out, so that it means the default. Any other text would change revisions. */
export const OMITTED_PROXY_IMAGE = "traefik:v3.7.1";

// The agent has the same default.
export const LETS_ENCRYPT = "https://acme-v02.api.letsencrypt.org/directory";

// The last label starts with a letter, which rules out an IP address.
const HOST = String.raw`([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)*[a-z]([a-z0-9-]{0,61}[a-z0-9])?`;

function hostName(wildcard: string, without: string): Rule {
  const fix = `use a host name in lower case, as in "app.example.com", of up to 253 characters and with no ${without}, scheme, port or IP address`;
  return pattern(new RegExp(`^${wildcard}${HOST}$`), fix, /.{254}/);
}

const PATH_PREFIX = pattern(
  /^\/[A-Za-z0-9_.~:@+/-]*$/,
  'use a path, as in "/api", of up to 255 letters, digits and "_.~:@+-", with no wildcard, "//", "." or ".." part',
  /\/\/|\/\.\.?(\/|$)|.{256}/,
);

const GROUP = "[0-9a-fA-F]{1,4}";
const SOME_GROUPS = `(?:${GROUP}(?::${GROUP}){0,6})?`;
const IPV6 = `(?:(?:${GROUP}:){7}${GROUP}|${SOME_GROUPS}::${SOME_GROUPS})`;

const ADDRESS_RANGE = pattern(
  new RegExp(`^(?:${IPV4}(?:/(?:3[0-2]|[12]?[0-9]))?|${IPV6}(?:/(?:12[0-8]|1[01][0-9]|[1-9]?[0-9]))?)$`),
  'use an IP address or a CIDR range, as in "35.191.0.0/16"',
  // Beside a "::", there are at most seven groups.
  /\w(:\w*){7}:\w/,
);

const CERTIFICATE = pattern(
  /-----BEGIN CERTIFICATE-----.+-----END CERTIFICATE-----/s,
  "use the PEM text of a certificate, not its path, and with no private key",
  /PRIVATE KEY-----/,
);

const OWN_CERTIFICATE: ShapeOf<ProxyCertificate> = {
  name: "certificate",
  fields: {
    chain: { kind: "object", shape: SECRET, required: true },
    key: { kind: "object", shape: SECRET, required: true },
  },
};

/** With no "/" at its end, so the root is empty. */
export function trimmedPrefix(pathPrefix: Value): Value {
  return replace(pathPrefix, /\/$/, "");
}

export const PROXY: ShapeOf<HttpProxy> = {
  name: "proxy",
  fields: {
    port: { ...PORT, required: true },
    protocol: { kind: "string", default: ProxyProtocol.HTTP, rule: choice(Object.values(ProxyProtocol)) },
    domains: {
      kind: "list",
      isSet: true,
      item: { kind: "string", rule: hostName(String.raw`(\*\.)?`, '"*" but as its first label') },
    },
    pathPrefix: { kind: "string", default: "/", rule: PATH_PREFIX },
    redirectFrom: { kind: "list", isSet: true, item: { kind: "string", rule: hostName("", "wildcard") } },
    certificate: { kind: "object", shape: OWN_CERTIFICATE },
    trustedProxies: { kind: "list", isSet: true, item: { kind: "string", rule: ADDRESS_RANGE } },
    accessLog: { kind: "bool" },
    email: { kind: "string", rule: pattern(/^[^@\s]+@[^@\s]+$/, 'use an address, as in "ops@example.com"') },
    image: IMAGE,
    acmeDirectory: { kind: "string", rule: pattern(/^https:\/\/[!-~]+$/, "use an https URL") },
    acmeCaCertificate: { kind: "string", confidential: true, rule: CERTIFICATE },
  },
};
