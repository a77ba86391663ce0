import { AGENT, apiError, OLD_REVISION, runVm, SEE_MORE, START, timestamp } from "./harness";

const failure = { state: "failed", running: OLD_REVISION, message: "it broke", logs: "first\nsecond\n" };
const startedLongAgo = () => ({ lastStartTimestamp: timestamp(START - 3600) });

describe("success", () => {
  test("prints each change once, and ends with the poll that sees the revision run", async () => {
    const pulling = { running: OLD_REVISION, state: "deploying", message: "pulling nginx" };
    const reports = [undefined, { wanted: OLD_REVISION, running: OLD_REVISION }, pulling, pulling, {}];
    const run = await runVm({ report: ({ poll }) => reports[poll] });
    expect(run.lines).toEqual([
      "web: no report from the agent yet",
      "web: waiting for the agent to see revision 4f2a9c1b07de",
      "web: deploying 4f2a9c1b07de: pulling nginx",
      "web: revision 4f2a9c1b07de is running",
    ]);
    expect(run).toMatchObject({ code: 0, polls: 4, litter: [] });
  });

  test("a job that has completed", async () => {
    const run = await runVm({ report: () => ({ state: "completed" }) });
    expect(run).toMatchObject({ code: 0, lines: ["web: revision 4f2a9c1b07de is completed"] });
  });

  test("a job is waited for until it has completed, and its last lines are shown", async () => {
    const reports = [
      { state: "deploying", phase: "running", message: "the job runs" },
      { state: "completed", logs: "migrating\ndone\n" },
    ];
    const run = await runVm({ report: ({ poll }) => reports[poll] });
    expect(run.lines).toEqual([
      "web: deploying 4f2a9c1b07de: the job runs",
      "Last log lines on web:",
      "  | migrating",
      "  | done",
      "web: revision 4f2a9c1b07de is completed",
    ]);
    expect(run.code).toBe(0);
  });

  test("waits for a VM that is still starting", async () => {
    const run = await runVm({ instance: ({ poll }) => (poll < 2 ? { status: "STAGING" } : {}) });
    expect(run).toMatchObject({ code: 0, polls: 2, output: expect.stringContaining("web: the VM is STAGING") });
  });
});

describe("the pace, as a VM has ten queries a minute for its reports and our reads", () => {
  /** When the reads come, in seconds from the start. `report` is for those before the revision runs. */
  async function readTimes(runsAt: number, report: (second: number) => object, instance?: () => object) {
    const run = await runVm({
      secondsPerPoll: "as slept",
      instance,
      report: ({ now }) => (now - START < runsAt ? report(now - START) : {}),
    });
    expect(run.code).toBe(0);
    return run.requests.filter(({ path }) => path.endsWith("/getGuestAttributes")).map(({ now }) => now - START);
  }
  const deploying = () => ({ state: "deploying" });
  const settlingUntil = (second: number) => ({ state: "deploying", phase: "settling", settleTime: START + second });

  test("is five reads a minute, and fewer while Google's guest agent needs some", async () => {
    expect(await readTimes(30, deploying)).toEqual([6, 18, 30]);
    const justStarted = () => ({ lastStartTimestamp: timestamp(START - 3) });
    expect(await readTimes(70, deploying, justStarted)).toEqual([15, 33, 51, 69, 81]);
  });

  test("has one read just after the end of settling", async () => {
    expect(await readTimes(21, () => settlingUntil(21))).toEqual([6, 18, 22]);
  });

  test("brings the next read forward if the outcome is late, at no cost in queries", async () => {
    expect(await readTimes(10, () => settlingUntil(8))).toEqual([6, 9, 15]);
    expect(await readTimes(40, () => settlingUntil(8))).toEqual([6, 9, 15, 33, 45]);
  });

  test.each([
    [429, apiError(429, "Too many requests.")],
    [403, apiError(403, "Quota exceeded", "rateLimitExceeded")],
  ])("slows down while Google refuses with %i, and recovers", async (_status, refusal) => {
    const report = (second: number) => (second < 60 ? refusal : deploying());
    expect(await readTimes(61, report)).toEqual([6, 30, 60, 72]);
  });
});

test("names the services that are being deployed", async () => {
  const services = (states: Record<string, string>) =>
    Object.entries(states)
      .map(([name, state]) => JSON.stringify({ name, state, message: "x" }))
      .join("\n");
  const many = Object.fromEntries([..."abcdefghijklmn"].map((name) => [name, "deploying"]));
  const reports = [
    { state: "deploying", services: services(many) },
    { state: "deploying", message: "Checking web.", services: services({ db: "running", web: "deploying" }) },
    { services: services({ db: "running", web: "running" }) },
  ];
  expect((await runVm({ report: ({ poll }) => reports[poll] })).lines).toEqual([
    "web: deploying 4f2a9c1b07de (a, b, c, d, e, f, g, h, i, j, k, l and 2 more)",
    "web: deploying 4f2a9c1b07de (web): Checking web.",
    "web: revision 4f2a9c1b07de is running",
  ]);
});

describe("warnings", () => {
  test("are printed once each, and only this revision's", async () => {
    const reports = [
      { wanted: OLD_REVISION, running: OLD_REVISION, warnings: "mended since" },
      { instanceId: "41", warnings: "another VM's" },
      { state: "deploying", warnings: "app was killed" },
      { warnings: "app was killed\n\n/data is lost\napp was killed\n" },
    ];
    const run = await runVm({ report: ({ poll }) => reports[poll] });
    expect(run.lines.slice(2)).toEqual([
      "Warning: web: app was killed",
      "web: deploying 4f2a9c1b07de",
      "Warning: web: /data is lost",
      "web: revision 4f2a9c1b07de is running",
    ]);
    expect(run).toMatchObject({ code: 0, litter: [] });
  });

  test("come before the reason for a failure", async () => {
    const run = await runVm({
      report: () => ({ ...failure, failure: "final", running: "", warnings: "only loopback" }),
    });
    expect([run.code, run.lines[0], run.lines.at(-1 - SEE_MORE.length)]).toEqual([
      1,
      "Warning: web: only loopback",
      "web: revision 4f2a9c1b07de failed: it broke",
    ]);
  });
});

describe("a report that does not count", () => {
  // test/redeploy/verdicts.test.ts has the verdict on every kind of report.
  test.each([
    ["absent", { time: START - 61 }, undefined],
    ["silent", { time: START - 181 }, startedLongAgo],
    ["waiting", { ...failure, failure: "final", wanted: OLD_REVISION }, undefined],
  ])("one whose verdict is %s is waited out", async (_verdict, report, instance) => {
    const run = await runVm({ instance, report: ({ poll }) => (poll < 1 ? report : {}) });
    expect(run).toMatchObject({ code: 0, polls: 1 });
  });

  test("success that a restart has overtaken", async () => {
    const run = await runVm({
      instance: ({ poll }) => (poll < 1 ? {} : { lastStartTimestamp: timestamp(START + 1) }),
      report: ({ poll }) => [{ state: "deploying" }, { time: START }, {}][poll],
    });
    expect(run).toMatchObject({ code: 0, polls: 2 });
  });
});

describe("success from before the wait", () => {
  const operation = (operationType: string, began: number, ended?: number) => ({
    ...{ operationType, insertTime: timestamp(START - began) },
    endTime: ended === undefined ? undefined : timestamp(START - ended),
  });
  const changedAt = (...ago: number[]) => ({ items: ago.map((each) => operation("setMetadata", each, each - 5)) });
  const report = ({ poll }: any) => (poll < 2 ? { time: START - 30 } : {});

  test("counts at once if the metadata has not changed since", async () => {
    const run = await runVm({ operations: changedAt(50, 30, 40), report });
    expect(run).toMatchObject({ code: 0, polls: 0 });
    expect(run.requests.at(-1)?.query.get("filter")).toBe("(targetId = 42)");
  });

  test("counts at once after earlier changes of disks, and after later changes of anything else", async () => {
    const items = [operation("detachDisk", 50, 45), operation("attachDisk", 40, 31), operation("setLabels", 9, 8)];
    expect(await runVm({ operations: { items }, report })).toMatchObject({ code: 0, polls: 0 });
  });

  test("does not count from the very second in which a disk was attached and the wait began", async () => {
    expect(await runVm({ operations: { items: [operation("attachDisk", 0, 0)] } })).toMatchObject({
      code: 0,
      polls: 1,
    });
  });

  test.each([
    ["the metadata has changed since", changedAt(50, 29, 40)],
    ["a disk was attached since", { items: [operation("attachDisk", 20, 10)] }],
    ["a disk was detached in the same second", { items: [operation("detachDisk", 30, 30)] }],
    ["a disk was being attached as it was written", { items: [operation("attachDisk", 40, 25)] }],
    ["a disk is still being detached", { items: [operation("detachDisk", 40)] }],
    ["the list of changes is incomplete", { ...changedAt(50), nextPageToken: "more" }],
    ["the deployer may not list operations", apiError(403, "Required 'compute.zoneOperations.list' permission")],
  ])("needs a newer report if %s", async (_name, operations) => {
    const run = await runVm({ operations, report });
    expect(run).toMatchObject({ code: 0, polls: 2, output: expect.stringContaining("agent to confirm revision") });
  });
});

describe("failure", () => {
  test("a final one ends the wait at once, however long ago it was tried, with the reason after the logs", async () => {
    const run = await runVm({ report: () => ({ ...failure, failure: "final", attemptTime: START - 50 }) });
    expect(run.lines).toEqual([
      "Last log lines on web:",
      "  | first",
      "  | second",
      "web: revision 4f2a9c1b07de failed: it broke",
      "Revision 01d01d01d01d runs there instead.",
      ...SEE_MORE,
    ]);
    expect(run).toMatchObject({ code: 1, polls: 0, litter: [] });
  });

  test.each(["Rolled back to revision 01d01d01d01d.", "Revision 01d01d01d01d was left running."])(
    "what runs instead is said once: %s",
    async (message) => {
      const run = await runVm({ report: () => ({ ...failure, failure: "final", message }) });
      expect(run.lines.filter((line) => line.includes("01d01d01d01d"))).toEqual([expect.stringContaining(message)]);
    },
  );

  test("something missing ends it with the first attempt that began after it did", async () => {
    const report = ({ poll }: any) => ({ ...failure, failure: "missing", attemptTime: START + (poll < 2 ? -5 : 1) });
    const run = await runVm({ report });
    expect(run).toMatchObject({ code: 1, polls: 2, output: expect.stringContaining("failed: it broke") });
  });

  test.each([
    ["transient", { ...failure, failure: "transient", attemptTime: START + 1 }, "keeps failing: it broke"],
    ["degraded", { ...failure, state: "degraded" }, "is degraded: it broke"],
    ["an unreadable declaration", { ...failure, wanted: "" }, "cannot read the declaration: it broke"],
    ["a newer format", { format: 2 }, "unknown format"],
    ["text that is no report", "hello", "unknown format"],
  ])("%s is printed at once, and fails after 90 s of retries", async (_name, trouble, text) => {
    const run = await runVm({
      secondsPerPoll: 45,
      report: ({ poll }) => (poll % 2 ? { state: "deploying" } : trouble),
    });
    expect(run.lines[0]).toContain(text);
    expect(run.lines.slice(-3 - SEE_MORE.length).join("\n")).toContain(text);
    expect(run).toMatchObject({ code: 1, polls: 2 });
  });

  test("transient trouble may pass", async () => {
    const report = ({ poll }: any) => (poll < 3 ? { ...failure, failure: "transient" } : {});
    expect(await runVm({ secondsPerPoll: 40, report })).toMatchObject({ code: 0, polls: 3 });
  });

  test("a refusal by IAM gets eight minutes, as a new grant may take seven", async () => {
    const deniedFor = (seconds: number) =>
      runVm({
        secondsPerPoll: 240,
        report: ({ now }) => (now < START + seconds ? { ...failure, failure: "denied", attemptTime: now + 1 } : {}),
      });
    expect(await deniedFor(420)).toMatchObject({ code: 0, polls: 2 });
    const run = await deniedFor(Infinity);
    expect(run.output).toMatch(/denied access, and a new grant takes minutes: it broke\n.*\nThat has lasted 480 s/);
    expect(run).toMatchObject({ code: 1, polls: 2 });
  });

  test("a timeout repeats the last trouble even if Google refused the last read", async () => {
    const report = ({ poll }: any) => (poll < 2 ? { ...failure, failure: "transient" } : apiError(429, "Too many"));
    const run = await runVm({ env: { CONTAINER_VM_TIMEOUT_SECONDS: "2" }, report });
    expect(run).toMatchObject({ code: 1, output: expect.stringMatching(/it broke\n.*\nTimed out after 2 s waiting/) });
  });

  test("a timeout repeats the last trouble and its logs", async () => {
    const run = await runVm({
      env: { CONTAINER_VM_TIMEOUT_SECONDS: "3" },
      report: ({ poll }) => (poll < 2 ? { ...failure, failure: "transient" } : { state: "deploying" }),
    });
    expect(run.output).toMatch(/\| second\n.*it broke\n.*\nTimed out after 3 s .* Last seen: web: deploying/);
    expect(run).toMatchObject({ code: 1, polls: 3 });
  });

  test.each([
    [
      { agent: "0ld0ld0ld0ld", rejectedAgent: AGENT, agentError: "SyntaxError" },
      /previous one carries on: SyntaxError/,
    ],
    [{ agent: "", state: "failed", wanted: "", message: "no python3" }, /the agent could not start: no python3/],
  ])("an agent that cannot start: %j", async (report, text) => {
    const run = await runVm({ report: () => report });
    expect(run).toMatchObject({ code: 1, polls: 0, output: expect.stringMatching(text) });
  });
});

describe("an agent that will give up by itself", () => {
  const trying = (kind: string, now: number, giveUpTime: unknown) => ({
    ...{ ...failure, failure: kind, attemptTime: now + 1, giveUpTime },
  });

  test.each(["missing", "transient", "denied"])("has the last word on a %s failure", async (kind) => {
    const reports = (now: number) => [
      ...Array(7).fill(trying(kind, now, START + 600)),
      { state: "deploying", phase: "undoing", running: "" },
      { ...failure, failure: "final", message: "given up" },
    ];
    const run = await runVm({ secondsPerPoll: 100, report: ({ poll, now }) => reports(now)[poll] });
    expect(run).toMatchObject({ code: 1, polls: 8, output: expect.stringContaining("failed: given up") });
  });

  test.each([
    ["two minutes after that", START + 590, 710],
    ["no sooner than it would have", START + 10, 600],
    ["seven minutes late at most", START + 1e9, 1020],
    ["as usual if the time is no number", "now[$(echo ran >~/a)]", 600],
  ])("and does not, times out %s", async (_name, giveUpTime, seconds) => {
    const run = await runVm({ secondsPerPoll: 200, report: () => ({ state: "deploying", giveUpTime }) });
    expect(run).toMatchObject({ code: 1, litter: [], output: expect.stringContaining(`Timed out after ${seconds} s`) });
  });
});

describe("a crash after settling", () => {
  const crashed = { restarts: 1, crashTime: START + 1, crash: "app exited 3", logs: "panic" };

  test.each(["running", "degraded"])("fails the wait at once if the revision is %s", async (state) => {
    const run = await runVm({ report: () => ({ ...crashed, state }) });
    expect(run.lines).toEqual([
      "Last log lines on web:",
      "  | panic",
      "web: revision 4f2a9c1b07de crashed after it had settled: app exited 3",
      "It is not rolled back. It is being restarted, if its restart policy allows that.",
      ...SEE_MORE,
    ]);
    expect(run).toMatchObject({ code: 1, polls: 0 });
  });

  test.each([
    ["from before the wait", { crashTime: START - 1 }],
    ["of the release that is being replaced", { state: "deploying", running: OLD_REVISION }],
    ["of a job that has since completed", { state: "completed" }],
  ])("%s does not count", async (_name, fields) => {
    expect(await runVm({ report: ({ poll }) => (poll ? {} : { ...crashed, ...fields }) })).toMatchObject({ code: 0 });
  });
});

describe("no word from the agent", () => {
  const reboot = /needs one reboot[^]*instances stop web --zone us-central1-a --project acme\n.*instances start web/;

  test("a VM that booted long ago needs one reboot", async () => {
    const run = await runVm({ secondsPerPoll: 15, instance: startedLongAgo, report: () => undefined });
    expect(run.output).toContain("web has been up for 60 minutes with no report");
    expect(run.output).toMatch(reboot);
    expect(run.output).toMatch(/ephemeral external IP.*"sudo reboot" on the VM does not/);
    expect(run).toMatchObject({ code: 1, polls: 1 });
  });

  test.each([
    ["five minutes after it started", "600", 3],
    ["at the timeout", "100", 1],
  ])("a new VM fails %s", async (_name, timeout, polls) => {
    const env = { CONTAINER_VM_TIMEOUT_SECONDS: timeout };
    const run = await runVm({ env, secondsPerPoll: 100, report: () => undefined });
    expect(run.output).toContain("The agent on web never reported");
    expect(run.output).toMatch(reboot);
    expect(run).toMatchObject({ code: 1, polls });
  });

  test("an agent that has gone silent", async () => {
    const run = await runVm({ secondsPerPoll: 45, instance: startedLongAgo, report: () => ({ time: START - 200 }) });
    expect(run.output).toContain("The agent on web has gone silent: its last report is dated 290 s ago");
    expect(run).toMatchObject({ code: 1, polls: 2 });
  });

  const policy = "Constraint constraints/compute.disableGuestAttributesAccess violated for project acme.";
  test.each([
    ["metadata", "FALSE", {}, /Keep enable-guest-attributes = TRUE/],
    ["default", undefined, undefined, /Keep enable-guest-attributes = TRUE/],
    ["the API", "TRUE", apiError(403, "Guest attributes endpoint access is disabled."), /Keep enable-guest/],
    ["policy", "TRUE", apiError(412, policy), /disabled by the organization policy/],
  ])("guest attributes disabled by %s", async (_name, enabled, report, text) => {
    const metadata = { "enable-guest-attributes": enabled };
    const run = await runVm({ secondsPerPoll: 300, metadata, report: () => report });
    expect(run).toMatchObject({ code: 1, output: expect.stringMatching(text) });
  });
});

describe("the VM", () => {
  test.each([
    [{ status: "TERMINATED" }, /web is stopped.*\n {2}gcloud compute instances start web/],
    [{ status: "SUSPENDED" }, /web is suspended.*\n {2}gcloud compute instances resume web/],
    [{ id: "43" }, /web was replaced by another VM/],
    [apiError(404, "not found"), /web does not exist in zone us-central1-a of project acme/],
    [{ metadata: {} }, /container-vm-revision is "", not "4f2a9c1b07de"/],
  ])("is checked again before a report of success is believed: %j", async (change, text) => {
    let isRead = false;
    const run = await runVm({ instance: () => (isRead ? change : {}), report: () => ((isRead = true), {}) });
    expect(run).toMatchObject({ code: 1, polls: 0, output: expect.stringMatching(text) });
  });

  test("is seen to stop while the agent works", async () => {
    const instance = ({ poll }: any) => (poll < 1 ? {} : { status: "STOPPING" });
    const run = await runVm({ instance, report: () => ({ state: "deploying" }) });
    expect(run).toMatchObject({ code: 1, polls: 1, output: expect.stringContaining("web is stopped") });
  });

  test("has to hold this agent", async () => {
    const run = await runVm({ metadata: { "container-vm-agent-version": "0ld0ld0ld0ld" } });
    expect(run).toMatchObject({ code: 1, output: expect.stringContaining('version is "0ld0ld0ld0ld", not "a9e4') });
  });
});
