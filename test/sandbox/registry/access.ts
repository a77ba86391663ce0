import { IncomingMessage } from "node:http";
import { GoogleSide } from "../contract";
import { isGoogleRegistry, privateRegistry } from "./hosts";

/** A user name and password, or a bearer token as a password without a name. */
export interface Credentials {
  readonly username?: string;
  readonly password: string;
}

export const privateCredentials = { username: "robot", password: "correct-horse-battery" };
export const anonymousToken = "anonymous";
const publicGoogleProjects = ["google-samples", "google-containers", "gce-containers", "cos-cloud"];

export function credentialsOf({ headers }: IncomingMessage): Credentials | undefined {
  const [scheme, value] = headers.authorization?.split(" ") ?? [];
  if (!value) return undefined;
  if (scheme.toLowerCase() !== "basic") return { password: value };
  const [username, ...rest] = Buffer.from(value, "base64").toString().split(":");
  return { username, password: rest.join(":") };
}

/**
 * How a host asks a client to log in, if it does. The public ones ask too, as Docker Hub does: otherwise a client
 * would never show the credentials that it holds for them.
 */
export function challenge(host: string, origin: string, credentials?: Credentials): string | undefined {
  if (host !== privateRegistry) return credentials ? undefined : `Bearer realm="${origin}/v2/token",service="${host}"`;
  const { username, password } = privateCredentials;
  return credentials?.username === username && credentials.password === password ? undefined : `Basic realm="${host}"`;
}

export function mayPull(google: GoogleSide, host: string, repository: string, credentials?: Credentials): boolean {
  if (!isGoogleRegistry(host) || publicGoogleProjects.includes(repository.split("/")[0])) return true;
  return credentials !== undefined && google.mayPull(credentials.password, `${host}/${repository}`);
}
