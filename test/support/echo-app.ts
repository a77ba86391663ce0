import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { ContainerFile, type ContainerSpec, HealthCheck, Volume } from "../../src";
import { helloApp } from "../sandbox";

/** echo_app.py, run by the VM's own Python. */
export function echoApp(version: string, env: Record<string, string> = {}): ContainerSpec {
  return {
    image: `${helloApp}:1.0`,
    command: ["/usr/bin/python3", "/echo_app.py"],
    env: { VERSION: version, ...env },
    files: { "/echo_app.py": ContainerFile.fromText(readFileSync(`${__dirname}/echo_app.py`, "utf8")) },
    volumes: ["/usr", "/lib", "/lib64"].map((path) => Volume.hostPath(path, { mountPath: path, readOnly: true })),
    healthCheck: HealthCheck.http(8080, { path: "/healthz", intervalSeconds: 1, timeoutSeconds: 30 }),
    settleSeconds: 1,
  };
}

/** Asks again and again during `work`. Gives the first word of each answer, or the error, with repeats left out. */
export async function answersDuring(
  ask: () => Promise<string>,
  work: () => Promise<unknown>,
  everyMs = 25,
): Promise<string[]> {
  const answers: string[] = [];
  const once = async (): Promise<void> => {
    const answer = await ask().then((text) => text.split(" ")[0], String);
    if (answer !== answers.at(-1)) answers.push(answer);
  };
  await once();
  let isDone = false;
  const asking = async (): Promise<void> => {
    while (!isDone) await Promise.all([once(), sleep(everyMs)]);
  };
  await Promise.all([asking(), work().finally(() => (isDone = true))]);
  await once();
  return answers;
}
