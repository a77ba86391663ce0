import { until } from "../../until";
import { type Harness, items, scenario, ZONE } from "./harness";

const ATTRIBUTES = "instance/attributes/?recursive=true";
const enabled = { metadata: { items: items({ "enable-guest-attributes": "TRUE" }) } };

const write = async (h: Harness, body: string) =>
  (await h.fromVm("web", "instance/guest-attributes/app/state", { method: "PUT", body })).status;
const readOutside = (h: Harness) => h.call("GET", `${ZONE}/instances/web/getGuestAttributes?variableKey=app/state`);

scenario("a VM reads itself by key, by listing and recursively", async (h) => {
  const { id } = await h.createVm("web", { metadata: { items: items({ myKey: "é\n" }) } });
  const text = async (path: string) => (await h.fromVm("web", path)).text;
  expect(await text("instance/attributes/myKey")).toBe("é\n");
  expect(await text("instance/network-interfaces/0/")).toBe("access-configs/\nip\nnetwork\n");
  expect(await text("project/project-id")).toBe("test");
  expect(await text("instance/?recursive=true")).toContain(`"id":${id},`);
  expect(JSON.parse(await text("instance/disks/?recursive=true"))).toMatchObject([{ index: 0, mode: "READ_WRITE" }]);
  expect((await h.fromVm("web", "instance/attributes/other")).status).toBe(404);
  expect((await h.fromVm("web", "instance/service-accounts/default/token")).status).toBe(404);
  expect((await h.fromVm("web", "instance/id", { headers: {} })).status).toBe(403);
});

scenario("a wait ends on a change, on a stale ETag or at its timeout", async (h) => {
  await h.createVm("web");
  const wait = (query: string) => h.fromVm("web", `${ATTRIBUTES}&wait_for_change=true&${query}`);
  const { etag } = await wait("last_etag=0");
  expect(await wait(`last_etag=${etag}&timeout_sec=0`)).toMatchObject({ etag, text: "{}" });

  const waiting = wait(`last_etag=${etag}`);
  await until("the wait to arrive", () => h.google.metadataRequests("web").length === 3);
  h.google.editMetadata("web", { a: "1" });
  expect((await waiting).text).toBe('{"a":"1"}');
  expect((await h.fromVm("web", "instance/attributes/?wait_for_change=true")).status).toBe(400);
});

scenario("guest attributes are read from outside, and outlive a restart", async (h) => {
  await h.createVm("web", enabled);
  expect((await readOutside(h)).status).toBe(404);
  await write(h, "ready");
  await h.google.reset("web");
  expect((await readOutside(h)).json.variableValue).toBe("ready");
  h.google.forbidGuestAttributes();
  expect([await write(h, "late"), (await readOutside(h)).status]).toEqual([403, 412]);
});

scenario("guest attributes are off by default", async (h) => {
  await h.createVm("web");
  expect([await write(h, "ready"), (await readOutside(h)).status]).toEqual([403, 400]);
});

scenario("the metadata server fails as a test asks", async (h) => {
  await h.createVm("web");
  for (const fault of [503, "garbage", "silence"] as const) h.google.failMetadata(fault, { times: 1 });
  expect((await h.fromVm("web", ATTRIBUTES)).status).toBe(503);
  expect((await h.fromVm("web", ATTRIBUTES)).text).toContain("\ufffd");
  const unanswered = h.fromVm("web", ATTRIBUTES).catch(() => undefined);
  await until("the request to arrive", () => h.google.metadataRequests("web").length === 3);
  await Promise.race([unanswered, h.fromVm("web", ATTRIBUTES)]);
  expect(h.google.metadataRequests("web").map(({ status }) => status)).toEqual([503, 200, undefined, 200]);
});
