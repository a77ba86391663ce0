// Says what a run creates, and asks.
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { Refusal } from "./options";
import { APP_PORT, HEALTH_PORT, PROXY_PORT, type Settings } from "./settings";

export function announcement(settings: Settings, endpoint: string): string {
  const { project, zone, name, sourceRange, machineType = "e2-small", localSsd, gpu } = settings;
  const extras = [localSsd && ", a local SSD", gpu && `, a GPU (${gpu})`].filter(Boolean).join("");
  return `This creates the following in project ${project}, zone ${zone}, all named ${name}…:
  - a network and a subnetwork, with ports ${PROXY_PORT}, ${APP_PORT} and ${HEALTH_PORT} open to ${sourceRange}
  - a service account, with roles/logging.logWriter on the project, and a secret that it may read
  - a VM (${machineType}) with an external IP${extras} and a 10 GB data disk
  - an e2-small VM with an external IP and a 10 GB data disk, for services
  - a group of two e2-small VMs with external IPs, and more during a rollout
  - a group of one such VM, with a 10 GB data disk
  - the groups' templates, health checks and firewall rules
It deploys, changes, breaks and rolls back a test app on them, and then destroys them all, after Ctrl-C too.
Allow half an hour. Google bills for the VMs, and the log entries stay.
Endpoint: ${endpoint}
`;
}

/** Throws unless the answer is yes. */
export async function askToGoOn(input: Readable & { isTTY?: boolean }, output: Writable): Promise<void> {
  if (!input.isTTY) throw new Refusal("There is no terminal to ask on, so nothing was created. To agree, add --yes.");
  output.write('Type "yes" to go on: ');
  const lines = createInterface({ input });
  const [answer = ""] = await Promise.race([once(lines, "line"), once(lines, "close")]);
  lines.close();
  if (answer.trim().toLowerCase() !== "yes") throw new Refusal("Nothing was created.");
}
