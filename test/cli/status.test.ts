import { createHash } from "node:crypto";
import { containerVm, serve, useProxy, type Reply } from "./harness";

const mockRequestHeaders = jest.fn();
jest.mock("google-auth-library", () => ({
  GoogleAuth: class {
    getRequestHeaders = mockRequestHeaders;
    getUniverseDomain = async () => "cloud.example";
  },
}));

const mockSleep = jest.fn();
jest.mock("node:timers/promises", () => ({ setTimeout: (milliseconds: number) => mockSleep(milliseconds) }));

const [NEW, OLD] = ["a".repeat(64), "b".repeat(64)];
const DIGEST = `sha256:${"c".repeat(64)}`;
/** Far from this machine's clock, which must play no part. */
const NOW = Date.parse("2020-06-01T12:00:00Z") / 1000;
const PUBLIC = "https://www.googleapis.com/compute/v1/";
const ZONE = "projects/shop/zones/us-central1-a";
const REGION = "projects/shop/regions/us-central1";
const WEB = ["status", "web", "--zone", "us-central1-a"];

let resources: Record<string, Reply>;
let google: Awaited<ReturnType<typeof serve>>;

beforeEach(async () => {
  resources = {};
  google = await serve(({ method, url }) => {
    const reply = resources[`${method} ${decodeURIComponent(url.pathname + url.search).replace("/compute/v1/", "")}`];
    return { status: reply ? 200 : 404, headers: { date: new Date(NOW * 1000).toUTCString() }, ...(reply as object) };
  });
  Object.assign(process.env, {
    GCE_METADATA_HOST: google.host,
    GOOGLE_COMPUTE_CUSTOM_ENDPOINT: `http://${google.host}/compute/v1/`,
    GOOGLE_OAUTH_ACCESS_TOKEN: "test-token",
    GOOGLE_PROJECT: "shop",
  });
});

const items = (metadata: object) => ({ items: Object.entries(metadata).map(([key, value]) => ({ key, value })) });
const agent = (revision: string) => items({ "container-vm-revision": revision, "container-vm-declaration": "{}" });
const reportPath = (name: string) => `GET ${ZONE}/instances/${name}/getGuestAttributes?variableKey=container-vm/status`;

/** A healthy VM, but for the given fields. A string takes the report's place. */
function addVm(name: string, report: object | string = {}, instance: object = {}) {
  const selfLink = `${PUBLIC}${ZONE}/instances/${name}`;
  resources[`GET ${ZONE}/instances/${name}`] = {
    body: { id: "7", selfLink, status: "RUNNING", metadata: agent(NEW), ...instance },
  };
  const healthy = { format: 1, instanceId: "7", time: NOW - 30, state: "running", wanted: NEW, running: NEW };
  const variableValue =
    typeof report === "string" ? report : JSON.stringify({ ...healthy, images: `app=${DIGEST}`, ...report });
  if (variableValue) resources[reportPath(name)] = { body: { variableValue } };
}

const SPEC = `{"containers":[{"env":[{"name":"A","value":"\\u003cé\\"spec\\":"}],"image":"shop/web:2@${DIGEST}"}]}`;

/** A VM named web whose declaration is as Terraform writes it, but for `edit`. Gives its revision. */
function addDeclaredVm(report: object = {}, edit = (text: string) => text, metadata: object = {}) {
  const revision = createHash("sha256").update(`{"spec":${SPEC}}`).digest("hex");
  const declaration = edit(`{"format":1,"options":{"rollback":true},"revision":"${revision}","spec":${SPEC}}`);
  const keys = { "container-vm-revision": revision, "container-vm-declaration": declaration, ...metadata };
  addVm("web", { wanted: revision, running: revision, ...report }, { metadata: items(keys) });
  return revision;
}

async function json(...args: string[]) {
  const { code, stdout } = await containerVm(...args, "--json");
  return { code, ...JSON.parse(stdout) };
}

describe("a VM", () => {
  test("that runs what is wanted", async () => {
    const revision = addDeclaredVm({ startTime: NOW - 7500, restarts: 1, history: "" });
    const short = revision.slice(0, 12);
    expect(await containerVm(...WEB)).toEqual({
      code: 0,
      stdout:
        "NAME  ZONE           STATE    WANTED        RUNNING       IN SYNC\n" +
        `web   us-central1-a  running  ${short}  ${short}  yes\n\n` +
        "CONTAINER  UPTIME  RESTARTS  DIGEST        IMAGE\n" +
        "app        2h5m    1         cccccccccccc  shop/web:2\n",
      stderr: "",
    });
    expect(google.requests.map(({ headers }) => headers.authorization)).toEqual(Array(2).fill("Bearer test-token"));
  });

  test("that rolled back shows why", async () => {
    addVm("web", { state: "failed", running: OLD, message: "app exited with 3", logs: "starting\npanic\n" });
    expect((await containerVm(...WEB)).stdout).toContain("\n\nweb: app exited with 3\n  | starting\n  | panic\n");
    expect(await json(...WEB)).toEqual({
      code: 1,
      inSync: false,
      message: null,
      instances: [
        {
          name: "web",
          zone: "us-central1-a",
          state: "failed",
          inSync: false,
          wanted: NEW,
          running: OLD,
          ...{ wantedImage: null, image: null, images: { app: DIGEST } },
          ...{ startedAt: null, uptimeSeconds: null, restarts: null, crashLooping: false, editedByHand: false },
          reportedAt: "2020-06-01T11:59:30.000Z",
          message: "app exited with 3",
          agentError: null,
          warnings: [],
          logs: ["starting", "panic"],
          services: [expect.objectContaining({ name: "app", digest: DIGEST })],
          ...{ unusedVolumes: [], os: null, osAgeDays: null },
        },
      ],
    });
  });

  const konlet = { metadata: items({ "container-vm-revision": NEW, "gce-container-declaration": "" }) };
  // test/redeploy/verdicts.test.ts has more reports.
  test.each([
    ["is deploying", { state: "deploying", running: OLD }, {}, "deploying", 1],
    ["is stopped, whatever it last said", {}, { status: "TERMINATED" }, "stopped", 1],
    ["is starting", {}, { status: "STAGING" }, "starting", 1],
    ["stopped reporting", { time: NOW - 181 }, {}, "stale", 2],
    ["never reported", "", {}, "silent", 2],
    ["has its container stopped", { warnings: "Stopped on request, until…: app." }, {}, "stopped", 1],
    ["runs konlet", {}, konlet, "konlet", 2],
    ["declares no container", {}, { metadata: {} }, "unmanaged", 2],
    ["reports garbage", "<html>", {}, "unknown", 2],
    ["reports impossible counts", { restarts: 1e300, startTime: -1, history: "{\n[]\n3" }, {}, "running", 0],
    ["reports fields of other types", { running: [NEW], images: {}, logs: 3, message: {} }, {}, "running", 1],
  ])("that %s", async (_what, report, instance, state, code) => {
    addVm("web", report, instance);
    expect(await json(...WEB)).toMatchObject({ code, instances: [{ state }] });
  });

  test("shows warnings as harmless lines, and is in sync all the same", async () => {
    addVm("web", { history: "", warnings: "/data is lost\n\napp was killed\x1b[2J\n" });
    expect(await containerVm(...WEB)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/\n\nWarning: web: \/data is lost\nWarning: web: app was killed\uFFFD\[2J\n$/),
    });
    expect((await json(...WEB)).instances[0].warnings).toEqual(["/data is lost", "app was killed\uFFFD[2J"]);
  });

  test("that rolled back shows the image that runs, or says that it can only show the wanted one", async () => {
    const history = JSON.stringify({ time: NOW - 99, revision: OLD, image: "shop/web:1", outcome: "deployed" });
    addDeclaredVm({ state: "failed", running: OLD, history });
    const images = { image: "shop/web:1", wantedImage: `shop/web:2@${DIGEST}`, restarts: 0 };
    expect(await json(...WEB)).toMatchObject({ instances: [images] });
    addDeclaredVm({ state: "failed", running: OLD });
    expect((await containerVm(...WEB)).stdout).toContain("cccccccccccc  shop/web:2 (wanted)\n");
  });

  test("does not show an image that Terraform hides", async () => {
    addDeclaredVm({}, undefined, { "container-vm-sensitive": '{"fields":["0.image"]}' });
    expect(JSON.stringify(await json(...WEB))).not.toContain("shop/web");
  });

  test("on konlet shows the image that is declared", async () => {
    const declaration = "spec:\n  containers:\n    - image: shop/web:3\n";
    addVm("web", "", { metadata: items({ "gce-container-declaration": declaration }) });
    expect((await containerVm(...WEB)).stdout).toContain("shop/web:3 (wanted)\n\nweb: konlet does not report");
  });

  test("with the first release's agent is in sync, and says to upgrade", async () => {
    addDeclaredVm();
    expect(await containerVm(...WEB)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("web: the agent is from an earlier release; upgrade first"),
    });
  });

  test("is not in sync between the crashes of a loop, until it has held for ten minutes", async () => {
    const crashes = { restarts: 4, crash: "Container app exited with status 1.", logs: "panic", history: "" };
    addDeclaredVm({ ...crashes, crashLoopTime: NOW - 599 });
    expect(await json(...WEB)).toMatchObject({ code: 1, instances: [{ state: "running", crashLooping: true }] });
    expect((await containerVm(...WEB)).stdout).toMatch(/web: a container keeps crashing, last 9m59s ago.*status 1.\n/s);
    addDeclaredVm({ ...crashes, crashLoopTime: NOW - 600 });
    expect(await json(...WEB)).toMatchObject({ code: 0, instances: [{ restarts: 4, crashLooping: false }] });
  });

  test.each([
    ["image", (text: string) => text.replace("web:2", "web:3")],
    ["revision", (text: string) => text.replace(/(?<="revision":")\w+/, OLD)],
    ["layout", (text: string) => JSON.stringify(JSON.parse(text), null, 2)],
  ])("is not in sync once its declaration's %s was edited by hand, whatever the agent says", async (_what, edit) => {
    addDeclaredVm({}, edit);
    const edited = { state: "running", editedByHand: true, message: expect.stringContaining("apply again") };
    expect(await json(...WEB)).toMatchObject({ code: 1, instances: [edited] });
  });

  test("says whose lines a completed job's are", async () => {
    addVm("web", { state: "completed", logs: "done\n" });
    expect((await containerVm(...WEB)).stdout).toContain("\n\nweb: last log lines:\n  | done\n");
  });

  test("shows an agent upgrade that failed", async () => {
    addVm("web", { rejectedAgent: "0123456789ab", agentError: "SyntaxError" });
    expect((await containerVm(...WEB)).stdout).toContain("web: a newer agent could not start: SyntaxError");
  });

  test("cannot steer the terminal, forge a row or flood the screen", async () => {
    const text = `\x1b]0;title\x07\x9b2J\x7f\u202e\u2028\r\nforged row${"x".repeat(10_000)}`;
    addVm("web", {
      state: "failed",
      message: text,
      logs: text,
      agentError: text,
      running: text,
      images: `app=${text}`,
    });
    const { stdout: table } = await containerVm(...WEB);
    const { message, agentError, logs } = (await json(...WEB)).instances[0];
    for (const output of [table, [message, agentError, ...logs].join("\n")]) {
      expect(output).toMatch(/^[ -~\n\uFFFD…]+$/);
      expect(output.length).toBeLessThan(7000);
    }
    expect(table).toContain("forged row");
    expect(table).not.toMatch(/^forged row/m);
  });
});

describe("a group", () => {
  const API = ["status", "api", "--region", "us-central1"];
  const template = (name: string) => `${PUBLIC}projects/shop/global/instanceTemplates/${name}`;
  const member = (name: string, version = "new") => ({
    instance: `${PUBLIC}${ZONE}/instances/${name}`,
    version: { instanceTemplate: template(version) },
  });

  function addGroup(members: object[], group: object = {}, location = REGION) {
    const path = `${location}/instanceGroupManagers/api`;
    const versions = [{ instanceTemplate: `${template("new")}?uniqueId=1`, targetSize: { calculated: 2 } }];
    resources[`GET ${path}`] = { body: { versions, targetSize: members.length, ...group } };
    resources[`POST ${path}/listManagedInstances`] = {
      body: { managedInstances: members.slice(0, 1), nextPageToken: "2" },
    };
    resources[`POST ${path}/listManagedInstances?pageToken=2`] = { body: { managedInstances: members.slice(1) } };
    for (const [name, revision] of Object.entries({ new: NEW, old: OLD })) {
      resources[`GET projects/shop/global/instanceTemplates/${name}`] = {
        body: { properties: { metadata: agent(revision) } },
      };
    }
  }
  const addOldVm = (name: string) => addVm(name, { wanted: OLD, running: OLD }, { metadata: agent(OLD) });

  test("is in sync when all its members are, and its template is read once", async () => {
    addGroup([member("api-2"), member("api-1")], {}, ZONE);
    for (const name of ["api-1", "api-2"]) addVm(name);
    const status = await json("status", "api", "--zone", "us-central1-a", "--group");
    expect(status).toMatchObject({ code: 0, inSync: true, instances: [{ name: "api-1" }, { name: "api-2" }] });
    expect(google.requests.filter(({ url }) => url.pathname.includes("instanceTemplates"))).toHaveLength(1);
  });

  test("shows a warning once, however many members give it", async () => {
    addGroup([member("api-1"), member("api-2")]);
    addVm("api-1", { history: "", warnings: "/data is lost" });
    addVm("api-2", { history: "", warnings: "/data is lost\napp was killed" });
    expect((await containerVm(...API)).stdout).toMatch(
      /\n\nWarning: api-1 and 1 more: \/data is lost\nWarning: api-2: app was killed\n$/,
    );
  });

  test("wants the target template's revision of a member that is content with an older one", async () => {
    addGroup([member("api-1", "old")]);
    addOldVm("api-1");
    expect(await json(...API)).toMatchObject({ code: 1, instances: [{ wanted: NEW, running: OLD, inSync: false }] });
  });

  test("knows from its metadata that a konlet member is out of date", async () => {
    addGroup([member("api-1", "old")]);
    addVm("api-1", "", { metadata: items({ "container-vm-revision": OLD, "gce-container-declaration": "" }) });
    expect(await json(...API)).toMatchObject({ code: 1, instances: [{ state: "konlet", inSync: false }] });
  });

  test("lets a canary differ from the rest", async () => {
    const versions = [
      { instanceTemplate: template("new"), targetSize: { fixed: 1 } },
      { instanceTemplate: template("old") },
    ];
    addGroup([member("api-1"), member("api-2", "old"), member("api-3", "older")], { versions });
    addVm("api-1");
    for (const name of ["api-2", "api-3"]) addOldVm(name);
    expect(await json(...API)).toMatchObject({
      code: 0,
      instances: [{ wanted: NEW }, { wanted: OLD }, { wanted: OLD }],
    });
  });

  test("shows the members that it can read, and why it could not make one", async () => {
    const failed = { name: "api-3", lastAttempt: { errors: { errors: [{ message: "Quota exceeded" }] } } };
    addGroup([member("api-1"), member("api-2"), failed]);
    for (const name of ["api-1", "api-2"]) addVm(name);
    resources[reportPath("api-2")] = { status: 403, body: { error: { message: "Required permission" } } };
    expect(await json(...API)).toMatchObject({
      code: 1,
      instances: [
        { state: "running" },
        { state: "unknown", message: expect.stringContaining("Required permission") },
        { name: "api-3", state: "absent", message: "Quota exceeded" },
      ],
    });
  });

  test.each([
    [{ targetSize: 0 }, 0, null],
    [{ targetSize: 3 }, 1, "the group has 0 of its 3 VMs"],
    [{ status: { versionTarget: { isReached: false } } }, 1, "the group has not finished its rollout"],
  ])("with no members and %j", async (group, code, message) => {
    addGroup([], group);
    expect(await json(...API)).toMatchObject({ code, message });
  });
});

describe("settings and trouble", () => {
  test.each([
    [["status", "web"], "say where to look"],
    [[...WEB, "--region", "us-central1"], "cannot be used with"],
    [["status", "../web", "--zone", "us-central1-a"], 'name "../web" is not valid'],
    [WEB, "or add --group for a group"],
    [
      [...WEB, "--project", "other", "--group"],
      "projects/other/zones/us-central1-a/instanceGroupManagers/web does not exist",
    ],
  ])("%j fails in one line", async (args, problem) => {
    const { code, stdout, stderr } = await containerVm(...args);
    expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
    expect(stderr).toMatch(/^error: .*\n$/);
    expect(stderr).toContain(problem);
  });

  test("needs a project", async () => {
    for (const name of Object.keys(process.env).filter((name) => name.endsWith("_PROJECT"))) delete process.env[name];
    expect((await containerVm(...WEB)).stderr).toBe(
      "error: no project is set; pass --project, or set GOOGLE_PROJECT\n",
    );
  });

  test.each([
    [2, [12_000, 24_000], "running"],
    [9, [12_000, 24_000, 30_000], "unknown"],
  ])(
    "reads a report slowly after %i refusals, so that the agent can still write it",
    async (refusals, pauses, state) => {
      addVm("web");
      resources[reportPath("web")] = { status: 429, body: { error: { message: "Too many requests." } } };
      mockSleep.mockReset().mockImplementation(() => mockSleep.mock.calls.length === refusals && addVm("web"));
      const { stdout, stderr } = await containerVm(...WEB, "--json");
      expect(mockSleep.mock.calls.flat()).toEqual(pauses);
      expect(google.requests).toHaveLength(2 + pauses.length);
      expect(JSON.parse(stdout).instances[0].state).toBe(state);
      expect(stderr).toContain("note: web has used its ten queries a minute; reading its report again in 12 s\n");
    },
  );

  test("says how to mend an expired token", async () => {
    resources[`GET ${ZONE}/instances/web`] = { status: 401, body: { error: { message: "Invalid Credentials" } } };
    expect((await containerVm(...WEB)).stderr).toMatch(/401.*Invalid Credentials.*fresh GOOGLE_OAUTH_ACCESS_TOKEN/);
  });

  test("takes the token from Google's library when none is set", async () => {
    addVm("web");
    delete process.env.GOOGLE_OAUTH_ACCESS_TOKEN;
    mockRequestHeaders.mockResolvedValueOnce(
      new Headers({ authorization: "Bearer default", "x-goog-user-project": "payer" }),
    );
    expect((await containerVm(...WEB)).code).toBe(0);
    expect(google.requests[0].headers).toMatchObject({
      authorization: "Bearer default",
      "x-goog-user-project": "payer",
    });

    mockRequestHeaders.mockRejectedValueOnce(new Error("none found"));
    expect((await containerVm(...WEB)).stderr).toContain("no usable Google credentials (none found)");
  });

  test("sends a sovereign cloud's token only to that cloud", async () => {
    const tunnels = await useProxy("HTTPS_PROXY");
    delete process.env.GOOGLE_COMPUTE_CUSTOM_ENDPOINT;
    process.env.GOOGLE_CLOUD_UNIVERSE_DOMAIN = "token.example";
    await containerVm(...WEB);

    delete process.env.GOOGLE_OAUTH_ACCESS_TOKEN;
    mockRequestHeaders.mockResolvedValueOnce(new Headers({ authorization: "Bearer default" }));
    await containerVm(...WEB);
    expect(tunnels).toEqual(["compute.token.example:443", "compute.cloud.example:443"]);
  });
});
