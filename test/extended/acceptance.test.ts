// The whole acceptance run, by the command that the manual gives. test/acceptance has how it judges and how it ends.
import { join } from "node:path";
import { ASSUMPTIONS } from "../../scripts/acceptance/checks";
import { OUT_OF_REACH } from "../../scripts/acceptance/checks/out-of-reach";
import { PROMISES } from "../../scripts/acceptance/checks/promises";
import { repositoryRoot, toolProgram } from "../../scripts/tools/catalog";
import { run } from "../sandbox/tools";

const COMMAND = "npm run --silent sandbox -- npm run --silent acceptance -- --yes";
const TIMEOUT_MS = 900_000;

test(
  "all that a run can check holds in the sandbox, and its report says where it ran",
  async () => {
    // `npm run sandbox` routes the VMs' external IPs, which another one beside it would take over.
    const ownNetwork = ["--net", "--mount", "sh", join(repositoryRoot, "scripts/isolation/init.sh")];
    const args = [...ownNetwork, toolProgram("guest", "ip"), ...COMMAND.split(" ")];
    const { status, stdout, output } = await run("unshare", args, { cwd: repositoryRoot });
    if (status !== 0) throw new Error(`It exited with ${status}:\n${output}`);

    const notChecked = ["arm", "local-ssd", "gpu", ...OUT_OF_REACH.map(({ id }) => id)].filter(
      (id) => id !== "arm" || process.arch !== "arm64",
    );
    expect(stdout.match(/^\| (held|FAILED|not checked) \| \S+/gm)).toEqual(
      [...PROMISES, ...ASSUMPTIONS].map(({ id }) => `| ${notChecked.includes(id) ? "not checked" : "held"} | ${id}`),
    );
    expect(stdout).toMatch(/^- Endpoint: http:\/\/127\.0\.0\.1:\d+, a server on this machine and NOT Google Cloud$/m);
    expect(stdout).not.toMatch(/sandbox-project|123456789012|203\.0\.113\.|gserviceaccount|ya29\.|[0-9a-f]{32}/);
  },
  TIMEOUT_MS,
);
