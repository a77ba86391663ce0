import { DEFAULT_ACCOUNT } from "..";
import { type Harness, scenario, scope } from "./harness";

const ACCESSOR = "roles/secretmanager.secretAccessor";
const SECRET = "/v1/projects/test/secrets/db";

async function tokenFor(h: Harness, vm: string, email: string, scopeName: string) {
  await h.createVm(vm, { serviceAccounts: [{ email, scopes: [scope(scopeName)] }] });
  return h.tokenOf(vm);
}

scenario("reading a secret takes the role and the cloud-platform scope", async (h) => {
  h.google.addSecret("db", "123456789");
  const wide = await tokenFor(h, "wide", "default", "cloud-platform");
  const narrow = await tokenFor(h, "narrow", "default", "devstorage.read_only");
  const access = async (token: string) => (await h.call("GET", `${SECRET}/versions/1:access`, undefined, token)).json;

  expect((await access(wide)).error.status).toBe("PERMISSION_DENIED");
  h.google.grant(DEFAULT_ACCOUNT, ACCESSOR, "secrets/db");
  // 0xE3069283 is CRC-32C's published check value.
  expect((await access(wide)).payload).toEqual({ data: btoa("123456789"), dataCrc32c: `${0xe3069283}` });
  expect((await access(narrow)).error.message).toMatch("scopes");
  h.google.revoke(DEFAULT_ACCOUNT, ACCESSOR, "secrets/db");
  expect((await access(wide)).error.code).toBe(403);
});

scenario("latest is the newest version, even a disabled one", async (h) => {
  h.google.addSecret("db", "old");
  const version = h.google.addSecret("db", "new");
  const latest = async () => (await h.call("GET", `${SECRET}/versions/latest:access`)).json;
  expect(atob((await latest()).payload.data)).toBe("new");
  h.google.setSecretState("db", version, "DISABLED");
  expect((await latest()).error.status).toBe("FAILED_PRECONDITION");
});

scenario("a policy with a stale etag is refused", async (h) => {
  h.google.addSecret("db", "value");
  const { json: policy } = await h.call("GET", `${SECRET}:getIamPolicy`);
  h.google.grant(DEFAULT_ACCOUNT, ACCESSOR, "secrets/db");
  expect((await h.call("POST", `${SECRET}:setIamPolicy`, { policy })).json.error.status).toBe("ABORTED");
});

scenario("pulling takes a storage scope, and a role that a named account lacks", async (h) => {
  const email = h.google.addServiceAccount("runner");
  const tokens = [
    await tokenFor(h, "a", "default", "devstorage.read_only"),
    await tokenFor(h, "b", "default", "logging.write"),
    await tokenFor(h, "c", email, "cloud-platform"),
  ];
  const mayPull = (repository: string) =>
    tokens.map((token) => h.google.mayPull(token, `us-docker.pkg.dev/test/${repository}/app`));
  h.google.recordPush("us-docker.pkg.dev/test/images/app:1", "sha256:1");

  expect(mayPull("images")).toEqual([true, false, false]);
  h.google.grant(email, "roles/artifactregistry.reader", "locations/us/repositories/images");
  expect([mayPull("images"), mayPull("other")]).toEqual([
    [true, false, true],
    [true, false, false],
  ]);
});

scenario("a tag moves to the image that was pushed last", async (h) => {
  for (const digest of ["sha256:1", "sha256:2"]) h.google.recordPush("us-docker.pkg.dev/test/images/app:1", digest);
  const path = "/v1/projects/test/locations/us/repositories/images/dockerImages?orderBy=update_time+desc";
  const { dockerImages } = (await h.call("GET", path)).json;
  expect(dockerImages.map(({ uri, tags }: any) => [uri.split("@")[1], tags])).toEqual([
    ["sha256:2", ["1"]],
    ["sha256:1", undefined],
  ]);
});
