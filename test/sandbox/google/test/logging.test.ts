import { until } from "../../until";
import { parseFilter } from "../logging/filter";
import { type Harness, scenario, scope } from "./harness";

const list = (h: Harness, fields: object = {}, token?: string) =>
  h.call("POST", "/v2/entries:list", { resourceNames: ["projects/test"], ...fields }, token);

const entry = {
  logName: "projects/test/logs/a%2Fb",
  timestamp: "2026-03-01T12:00:00.0000005Z",
  jsonPayload: { "x.y/z": "Hello", n: "1" },
};

test.each([
  ['log_id("a/b") jsonPayload."x.y/z"="hello"', true],
  ['jsonPayload."x.y/z"=~"^hello"', false],
  ['jsonPayload."x.y/z":("no" OR "ELL")', true],
  ['jsonPayload.n="1" OR jsonPayload.n="2" AND jsonPayload.n="3"', false],
  ['jsonPayload.missing!="a"', false],
  ['NOT jsonPayload.missing="a"', true],
  ['timestamp>"2026-03-01T13:00:00+01:00"', true],
])("the filter %s is %s", (filter, expected) => expect(parseFilter(filter)(entry)).toBe(expected));

test.each([
  "()",
  "(insertId=a",
  "insertId=a AND",
  "thud=1",
  "jsonPayload.a/b=1",
  'insertId=~"(?=a)"',
  " ".repeat(20_001),
])("the filter %# is refused", (filter) => expect(() => parseFilter(filter)).toThrow());

scenario(
  "a search has empty pages, finds an entry only some time after its arrival, and keeps to its query",
  async (h) => {
    await h.createVm("web");
    for (const n of [3, 1, 2]) h.google.writeLog("web", "log", { n }, 1000 * n);
    h.google.writeLog("web", "log", { n: 0 }, 0, Date.now() + 3_600_000);
    const pages = [];
    let pageToken: string | undefined;
    do {
      const { json } = await list(h, { pageSize: 1, pageToken });
      pages.push(json.entries?.[0].jsonPayload.n);
      pageToken = json.nextPageToken;
      if (pageToken) expect((await list(h, { pageSize: 2, pageToken })).status).toBe(400);
    } while (pageToken);
    expect(pages).toEqual([undefined, 1, 2, undefined, 3]);
    expect((await list(h, { pageSize: 1001 })).status).toBe(400);
  },
);

scenario("a project has sixty reads a minute", async (h) => {
  const replies = await Promise.all(Array.from({ length: 61 }, () => list(h)));
  expect(replies.filter(({ status }) => status !== 200)).toMatchObject([{ status: 429 }]);
});

scenario("a VM writes with its role and the scope to, and that lets it read nothing", async (h) => {
  const email = h.google.addServiceAccount("writer");
  await h.createVm("web", { serviceAccounts: [{ email, scopes: [scope("logging.write")] }] });
  const token = await until("a token", () => h.tokenOf("web"));
  const write = async () => (await h.call("POST", "/v2/entries:write", { entries: [entry] }, token)).status;
  expect(await write()).toBe(403);
  h.google.grant(email, "roles/logging.logWriter");
  expect([await write(), (await list(h, {}, token)).status]).toEqual([200, 403]);
});
