// What a run is made of: the same in each one, or drawn at random for it.
import { randomBytes } from "node:crypto";
import type { Options } from "./options";

export const IMAGE = "busybox:1.37";
export const APP_PORT = 8080;
export const PROXY_PORT = 80;
export const HEALTH_PORT = 18642;
export const DRAIN_SECONDS = 10;

// What the app prints: see terraform/files.
export const BROKEN_LINE = "this release is broken on purpose";
export const REQUESTED_LINE = "a line that was asked for";

export interface Settings extends Options {
  /** The start of every name, and so what tells the run's resources from the project's own. */
  readonly name: string;
  /** An env value, and the path at which the app answers. */
  readonly key: string;
  /** The value in Secret Manager. */
  readonly secret: string;
}

export function newSettings(options: Options): Settings {
  const random = (bytes: number): string => randomBytes(bytes).toString("hex");
  return { ...options, name: `cvm-accept-${random(4)}`, key: random(16), secret: random(16) };
}
