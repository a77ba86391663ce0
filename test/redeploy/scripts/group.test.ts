import { apiError, OLD_REVISION, reportReply, Request, RunOptions, runScript, START, timestamp } from "./harness";

const PROJECT = "https://www.googleapis.com/compute/v1/projects/acme";
const link = (template: string) => `${PROJECT}/global/instanceTemplates/${template}?uniqueId=7`;
const STAYS = /Template api-new stays the target for new VMs of api until you revert this change or fix it\.\n.*\n$/;

function member(name: string, { template = "api-new", health = "HEALTHY", ...fields }: Record<string, any> = {}) {
  return {
    instance: `${PROJECT}/zones/us-central1-b/instances/${name}`,
    id: "42",
    version: { instanceTemplate: link(template) },
    currentAction: "NONE",
    instanceStatus: "RUNNING",
    instanceHealth: health ? [{ detailedHealthState: health }] : undefined,
    ...fields,
  };
}
const old = (name: string, fields = {}) => member(name, { template: "api-old", ...fields });
const verifying = (name: string) => member(name, { currentAction: "VERIFYING", health: "TIMEOUT" });
const broken = { state: "failed", failure: "final", running: "", message: "app exited 1", logs: "panic" };

interface GroupScript extends RunOptions {
  members: (poll: number) => object[];
  manager?: (poll: number) => object;
  report?: (name: string, request: Request) => object | undefined;
  errors?: object[];
}

function runGroup({ members, manager, report = () => ({}), errors, ...options }: GroupScript) {
  const answer = (request: Request) => {
    const { method, path, poll, query, now } = request;
    const [, name, call] = /^zones\/us-central1-b\/instances\/([^/]+)(.*)/.exec(path) ?? [];
    if (name) {
      return call ? reportReply(now, report(name, request)) : { id: "42", lastStartTimestamp: timestamp(START - 9) };
    }
    switch (`${method} ${path.replace(/^(regions\/us-central1|zones\/us-central1-b)\/instanceGroupManagers\//, "")}`) {
      case "GET api":
        return {
          targetSize: members(poll).length,
          versions: [{ instanceTemplate: link("api-new") }],
          autoHealingPolicies: [{ healthCheck: `${PROJECT}/global/healthChecks/api`, initialDelaySec: 300 }],
          status: { isStable: true, versionTarget: { isReached: true } },
          ...manager?.(poll),
        };
      case "POST api/listManagedInstances": {
        const from = Number(query.get("pageToken")?.replace("a+b/c=", "") ?? 0);
        const nextPageToken = from + 8 < members(poll).length ? `a+b/c=${from + 8}` : undefined;
        return { managedInstances: members(poll).slice(from, from + 8), nextPageToken };
      }
      case "GET api/listErrors":
        return { items: errors };
      default:
        return apiError(404, "not found");
    }
  };
  const env = { CONTAINER_VM_GROUP: "api", CONTAINER_VM_REGION: "us-central1", CONTAINER_VM_TEMPLATE: "api-new" };
  return runScript("group.sh", answer, { ...options, env: { ...env, CONTAINER_VM_ZONE: "", ...options.env } });
}

const reportsRead = (requests: Request[]) =>
  requests.flatMap(({ path }) => /([^/]+)\/getGuestAttributes/.exec(path)?.[1] ?? []);

describe("success", () => {
  test("follows a rollout with surge", async () => {
    const steps = [
      [old("a"), old("b"), member("c", { currentAction: "CREATING", instanceStatus: undefined, id: undefined })],
      [old("a"), old("b"), verifying("c")],
      [old("b"), member("c"), verifying("d")],
      [old("b", { currentAction: "DELETING" }), member("c"), member("d")],
      [member("c"), member("d")],
    ];
    const run = await runGroup({ members: (poll) => steps[Math.min(poll, 4)], manager: () => ({ targetSize: 2 }) });
    expect(run.lines).toEqual([0, 1, 2].map((count) => `api: ${count} of 2 on 4f2a9c1b07de`));
    expect(run).toMatchObject({ code: 0, polls: 5, litter: [] });
  });

  test("a zonal group of size 0", async () => {
    const env = { CONTAINER_VM_ZONE: "us-central1-b", CONTAINER_VM_REGION: "" };
    const run = await runGroup({ env, members: () => [] });
    expect(run).toMatchObject({ code: 0, lines: ["api: 0 of 0 on 4f2a9c1b07de"] });
    expect(run.requests[0].path).toBe("zones/us-central1-b/instanceGroupManagers/api");
  });

  test("a new group is not done before its autoscaler has brought it to its least size", async () => {
    const env = { CONTAINER_VM_MIN_SIZE: "2" };
    const run = await runGroup({ env, members: (poll) => (poll ? [member("a"), member("b"), member("c")] : []) });
    expect(run).toMatchObject({ code: 0, lines: ["api: 0 of 2 on 4f2a9c1b07de", "api: 3 of 3 on 4f2a9c1b07de"] });
  });

  test("a large group is paged, and each report is read once more after the last VM is confirmed", async () => {
    const names = Array.from({ length: 21 }, (_, index) => `vm-${index}`);
    const run = await runGroup({ members: () => names.map((name) => member(name)) });
    expect(run.lines).toEqual([10, 20, 21].map((count) => `api: ${count} of 21 on 4f2a9c1b07de`));
    expect(reportsRead(run.requests.filter(({ poll }) => poll <= 2)).sort()).toEqual(names.sort());
    expect(reportsRead(run.requests.filter(({ poll }) => poll >= 2)).sort()).toEqual(names.sort());
  });

  test("konlet needs no report, and no health check", async () => {
    const env = { CONTAINER_VM_RUNTIME: "konlet", CONTAINER_VM_AGENT_VERSION: "" };
    const run = await runGroup({
      env,
      manager: () => ({ autoHealingPolicies: [] }),
      members: () => [member("a", { health: null })],
    });
    expect([run.code, reportsRead(run.requests)]).toEqual([0, []]);
  });

  test.each<[string, Partial<GroupScript>]>([
    ["an unstable group", { manager: () => ({ status: { isStable: false, versionTarget: { isReached: true } } }) }],
    ["a target not reached", { manager: () => ({ status: { isStable: true, versionTarget: { isReached: false } } }) }],
    ["a size that the autoscaler has raised", { manager: () => ({ targetSize: 2 }) }],
    ["an unhealthy VM", { members: () => [member("a", { health: "UNHEALTHY" })] }],
    ["a VM whose health is not known yet", { members: () => [member("a", { health: null })] }],
    ["a healthy VM with another revision", { report: () => ({ wanted: OLD_REVISION, running: OLD_REVISION }) }],
    ["a healthy VM with another agent", { report: () => ({ agent: "0ld0ld0ld0ld" }) }],
    ["a broken VM of the old template", { members: () => [old("a", { health: "TIMEOUT" })], report: () => broken }],
    [
      "a broken VM being recreated",
      { members: () => [member("a", { currentAction: "RECREATING" })], report: () => broken },
    ],
  ])("waits out %s", async (_name, first) => {
    const run = await runGroup({
      members: (poll) => (poll === 0 && first.members?.(poll)) || [member("a")],
      manager: (poll) => (poll === 0 && first.manager?.(poll)) || {},
      report: (name, request) => (request.poll === 0 && first.report?.(name, request)) || {},
    });
    expect(run.code).toBe(0);
    // One more if the VM was confirmed in the first, and so is read again.
    expect([1, 2]).toContain(run.polls);
  });
});

describe("what the members have to say", () => {
  const members = () => [member("a"), member("b")];

  test("a warning that many give is printed once", async () => {
    const run = await runGroup({ members, report: (name) => ({ warnings: `/data is lost\n${name} was killed` }) });
    expect(run.lines).toEqual([
      "Warning: a: /data is lost",
      "Warning: a: a was killed",
      "Warning: b: b was killed",
      "api: 2 of 2 on 4f2a9c1b07de",
    ]);
  });

  test("a warning comes before the reason for a failure", async () => {
    const run = await runGroup({ members, report: () => ({ ...broken, warnings: "only loopback" }) });
    expect(run.output).toMatch(/^Warning: a: only loopback\nLast log lines on a:\n.*\na: .* failed: app exited 1\n/);
  });

  test("a job's last lines are shown for one member", async () => {
    const run = await runGroup({ members, report: () => ({ state: "completed", logs: "done" }) });
    expect(run.lines).toEqual(["Last log lines on a:", "  | done", "api: 2 of 2 on 4f2a9c1b07de"]);
  });
});

describe("a crash after settling", () => {
  const crashed = { restarts: 1, crashTime: START + 1, crash: "app exited 3", logs: "panic" };
  const REASON =
    "Last log lines on a:\n  | panic\na: revision 4f2a9c1b07de crashed after it had settled: app exited 3\n";
  /** Member b is ready from that poll on, and a from the start. */
  const rolling = (until: number) => (poll: number) => [member("a"), poll < until ? old("b") : member("b")];
  const crashingA =
    (fields: object) =>
    (name: string, { poll }: Request) =>
      name === "a" && poll > 0 ? { ...crashed, ...fields } : {};

  test.each(["running", "degraded"])("of a confirmed VM that is %s fails while others still roll", async (state) => {
    const run = await runGroup({ members: rolling(99), report: crashingA({ state }) });
    expect(run.output).toContain(REASON);
    expect(run).toMatchObject({ code: 1, polls: 8, output: expect.stringMatching(STAYS) });
  });

  test("is found by the last reading of all, even if Google refuses that at first", async () => {
    const report = (name: string, request: Request) =>
      request.poll === 2 ? apiError(429, "Too many requests.") : crashingA({})(name, request);
    const run = await runGroup({ members: rolling(1), report });
    expect(run).toMatchObject({ code: 1, polls: 3, output: expect.stringContaining(REASON) });
  });

  test.each([
    ["from before the wait", { crashTime: START - 1 }],
    ["with a time that is no number", { crashTime: "now[$(echo ran >~/a)]" }],
  ])("%s does not count, and a confirmed VM is read at most four times a minute", async (_name, fields) => {
    const run = await runGroup({ secondsPerPoll: 2, members: rolling(18), report: crashingA(fields) });
    const readsOfA = run.requests.filter(({ path }) => path.endsWith("/a/getGuestAttributes"));
    expect(readsOfA.map(({ now }) => now - START)).toEqual([0, 16, 32, 38]);
    expect(run).toMatchObject({ code: 0, litter: [] });
  });
});

describe("failure", () => {
  const autohealed = (poll: number) => [
    poll % 2 ? member("b", { currentAction: "RECREATING", instanceStatus: "STAGING" }) : verifying("b"),
  ];

  test("a failing VM is found at once among many, and gives the reason", async () => {
    const healthy = Array.from({ length: 20 }, (_, index) => member(`a${index}`));
    const run = await runGroup({ members: () => [...healthy, verifying("z")], report: () => broken });
    expect(run.output).toContain("Last log lines on z:\n  | panic\nz: revision 4f2a9c1b07de failed: app exited 1\n");
    expect(run).toMatchObject({ code: 1, polls: 0, output: expect.stringMatching(STAYS) });
  });

  test("a missing image counts only from an attempt after the wait began", async () => {
    const report = (_name: string, { poll }: Request) => ({ ...broken, failure: "missing", attemptTime: START + poll });
    expect(await runGroup({ members: () => [verifying("b")], report })).toMatchObject({ code: 1, polls: 1 });
  });

  test("autohealing does not hide lasting trouble", async () => {
    const report = () => ({ ...broken, failure: "transient", attemptTime: START + 1 });
    const run = await runGroup({ secondsPerPoll: 45, members: autohealed, report });
    expect(run.output).toMatch(/^b: .* keeps failing[^]*\| panic\n.*app exited 1\nThat has lasted 90 s/);
    expect(run).toMatchObject({ code: 1, polls: 2, output: expect.stringMatching(STAYS) });
  });

  test.each(["konlet", "agent"])("with %s, a VM that stays unhealthy past the initial delay", async (runtime) => {
    const run = await runGroup({ env: { CONTAINER_VM_RUNTIME: runtime }, secondsPerPoll: 100, members: autohealed });
    expect(run.output).toMatch(/b is still TIMEOUT on the group's health check.*\n.*firewall rule/);
    expect(run).toMatchObject({ code: 1, polls: 4, output: expect.stringMatching(STAYS) });
  });

  test("an agent that never reports", async () => {
    const run = await runGroup({ secondsPerPoll: 300, members: () => [verifying("b")], report: () => undefined });
    expect(run).toMatchObject({ code: 1, polls: 1, output: expect.stringContaining("The agent on b never reported") });
  });

  const quota = { code: "QUOTA_EXCEEDED", message: 'Quota "CPUS" exceeded.' };
  const error = (time: number, template = "api-new", name = "b") => ({
    error: quota,
    timestamp: timestamp(time),
    instanceActionDetails: { instance: member(name).instance, version: { instanceTemplate: link(template) } },
  });

  test("the manager's error since the wait began", async () => {
    const run = await runGroup({ members: () => [old("a")], errors: [error(START + 1), error(START - 60)] });
    expect(run.output).toContain('The group cannot create b (QUOTA_EXCEEDED): Quota "CPUS" exceeded.');
    expect(run).toMatchObject({ code: 1, polls: 0, output: expect.stringMatching(STAYS) });
  });

  test("but not an older one, another template's, or one that has passed", async () => {
    const errors = [error(START), error(START + 1, "api-old"), error(START + 1, "api-new", "a")];
    const run = await runGroup({ members: (poll) => [poll ? member("a") : verifying("a")], errors });
    expect(run).toMatchObject({ code: 0, polls: 2 });
  });

  test("an error from before the wait that does not clear", async () => {
    const stuck = {
      currentAction: "CREATING",
      instanceStatus: undefined,
      lastAttempt: { errors: { errors: [quota] } },
    };
    const run = await runGroup({ secondsPerPoll: 45, members: () => [member("b", stuck)] });
    expect(run.lines[0]).toBe('The group cannot create b: Quota "CPUS" exceeded.');
    expect(run).toMatchObject({ code: 1, polls: 2 });
  });

  test("a timeout lists what is not done", async () => {
    const env = { CONTAINER_VM_TIMEOUT_SECONDS: "1" };
    const run = await runGroup({ env, members: () => [old("a"), verifying("b"), member("c")] });
    expect(run.lines.slice(1, 4)).toEqual([
      "b: template api-new, action VERIFYING, status RUNNING, health TIMEOUT",
      "a: template api-old, action NONE, status RUNNING, health HEALTHY",
      "Timed out after 1 s with 1 of 3 VMs on revision 4f2a9c1b07de.",
    ]);
    expect(run).toMatchObject({ code: 1, output: expect.stringMatching(STAYS) });
  });

  test.each([
    [{ CONTAINER_VM_GROUP: "gone" }, "The group gone does not exist"],
    [{ CONTAINER_VM_TEMPLATE: "api" }, "does not have api as its target"],
  ])("a group that is not as planned: %j", async (env, text) => {
    const run = await runGroup({ env, members: () => [] });
    expect(run).toMatchObject({ code: 1, output: expect.stringContaining(text) });
  });
});
