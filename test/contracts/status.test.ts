// The readers of a status, against what its writers give. test/agent/test_contracts.py has the writers' side.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseReport } from "../../src/cli/status/report";
import { OLD_REVISION, REVISION, runVm } from "../redeploy/scripts/harness";

const statuses = JSON.parse(readFileSync(join(__dirname, "statuses.json"), "utf8"));
const at = (seconds: number) => new Date(seconds * 1000);

test("the status command reads the agent's", () => {
  expect(parseReport(JSON.stringify(statuses.agent))).toMatchObject({
    ...{ instanceId: "42", time: at(1961711970), state: "failed", wanted: REVISION, running: OLD_REVISION },
    ...{ message: "Container app exited with status 3.", agentError: "SyntaxError: too new" },
    ...{ logs: ["no database", "exiting"], warnings: ["One.", "Two."] },
    images: new Map(Object.entries({ app: "sha256:aaaa", side: "sha256:bbbb" })),
    ...{ restarts: 3, crash: "Container app exited with status 1.", crashLoopTime: at(1961711800) },
    startTime: at(1961711901),
    ...{ os: "cos-125-19216-104-45", osTime: at(1958962125) },
    history: [
      {
        ...{ time: at(1961711965.5), revision: REVISION, image: "app:2", outcome: "retrying", seconds: 4.5 },
        ...{ message: "No.", made: ["aaaaaaaaaaaa"], kept: ["bbbbbbbbbbbb"] },
      },
    ],
  });
});

describe("the wait reads the agent's", () => {
  const linesWith = async (changes: object) =>
    (await runVm({ report: () => JSON.stringify({ ...statuses.agent, ...changes }), secondsPerPoll: 400 })).lines;

  test("failure, with its warnings and its log", async () => {
    expect(await linesWith({ retrying: undefined })).toEqual(
      expect.arrayContaining([
        ...["Warning: web: One.", "Warning: web: Two.", "  | no database", "  | exiting"],
        "web: revision 4f2a9c1b07de failed: Container app exited with status 3.",
        "Revision 01d01d01d01d runs there instead.",
      ]),
    );
  });

  test("word that it tries again", async () => {
    expect((await linesWith({})).join("\n")).toContain("waiting for the agent to try again");
  });

  test("word that a later agent could not start", async () => {
    const { agent, rejectedAgent } = statuses.agent;
    const lines = await linesWith({ agent: rejectedAgent, rejectedAgent: agent });
    expect(lines.join("\n")).toContain("the previous one carries on: SyntaxError: too new");
  });
});

test.each(["launcher", "bootScript"])("both tell that no agent runs from the status of the %s", async (writer) => {
  const { message } = statuses[writer];
  const text = JSON.stringify(statuses[writer]);
  expect(parseReport(text)).toMatchObject({ hasNoAgent: true, state: "failed", wanted: REVISION, message });
  expect((await runVm({ report: () => text })).lines).toContain(`web: the agent could not start: ${message}`);
});

test("the page on formats names every field", () => {
  const page = readFileSync(join(__dirname, "../../docs/development/formats.md"), "utf8");
  expect(Object.keys(statuses.agent).filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});
