// The real gcloud, with our flags, against Google's stand-in. Only OpenSSH is replaced.
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { Sandbox } from "../sandbox";
import { items, machine } from "../sandbox/google/test/harness";
import { tools } from "../sandbox/tools";
import { until } from "../sandbox/until";
import { CONTAINER_VM } from "../support/command";

const OPEN_SSH = {
  // As ssh does, it reads its input even for the ":" with which gcloud tries a new key.
  ssh: `for last; do :; done
    [ "$last" != : ] || exec cat >/dev/null
    echo "$last" | base64 -d | sed 's/.*"mark":"\\(.*\\)".*/\\1/' | tr -d '\\n'
    echo "$*" >&2; cat; exit 7`,
  "ssh-keygen": `echo "Generating a key"; while [ "$1" != -f ]; do shift; done; echo key >"$2"; echo "ssh-rsa AAAAB3Nz me" >"$2.pub"`,
  scp: "exit 1",
};

let sandbox: Sandbox;
beforeAll(async () => {
  sandbox = await Sandbox.start({ machines: false });
});
afterAll(() => sandbox.stop());

test("exec's first connection, for which gcloud makes and tries a key, loses no input and adds no output", async () => {
  const { apiUrl, project, google, directory } = sandbox;
  const metadata = { items: items({ "block-project-ssh-keys": "TRUE" }) };
  await fetch(`${apiUrl}/compute/v1/projects/${project}/zones/us-central1-a/instances`, {
    method: "POST",
    headers: { authorization: `Bearer ${google.accessToken}` },
    body: JSON.stringify({ name: "web", ...machine, metadata, networkInterfaces: [{ accessConfigs: [{}] }] }),
  });
  await until("the VM", () => google.instance("web")?.status === "RUNNING");
  const HOME = join(directory, "home");
  mkdirSync(HOME);
  for (const [name, script] of Object.entries(OPEN_SSH)) {
    writeFileSync(join(HOME, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }

  const env = { HOME, PATH: [HOME, dirname(tools.gcloud), process.env.PATH].join(delimiter) };
  const args = ["exec", "web", "--zone", "us-central1-a", "--", "psql"];
  const result = await sandbox.run(process.execPath, [...CONTAINER_VM, ...args], { env, input: "the dump" });

  expect(result).toMatchObject({ status: 7, stdout: "the dump" });
  const { natIP } = google.instance("web")!.networkInterfaces[0].accessConfigs[0];
  expect(result.stderr).toMatch(new RegExp(`@${natIP} -- sudo python3 -I -c '[^']+' \\S+ \\S+\\n`));
  expect(google.metadata("web")["ssh-keys"]).toContain("AAAAB3Nz");
});
