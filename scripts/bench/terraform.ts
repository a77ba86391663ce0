// What the sections that run real applies share.
import { type ContainerSpec, HealthCheck } from "../../src";
import type { Workspace } from "../../test/support/workspace";
import type { Image } from "./section";

export const APP_PORT = 8080;
/** An apply lasts many seconds, and a faster client would take the processor from Terraform. */
export const PROBE_INTERVAL_MS = 20;

export function running({ reference }: Image): ContainerSpec {
  return { image: reference, healthCheck: HealthCheck.http(APP_PORT) };
}

/** Gives its output. Unlike the workspace's own `apply`, this leaves the rate limit of guest attributes in force. */
export async function applyExpecting(outcome: "success" | "failure", workspace: Workspace): Promise<string> {
  const { status, output } = await workspace.terraform("apply", "-auto-approve", "-input=false");
  if ((status === 0) !== (outcome === "success")) {
    throw new Error(`${output}\nThe apply should have ended in ${outcome}.`);
  }
  return output;
}
