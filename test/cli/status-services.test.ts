import { declarationKeys } from "../agent/agent-vm";
import { containerVm } from "./harness";
import { API, NEW, OLD, Project, WEB } from "./project";

const digest = (digit: string) => `sha256:${digit.repeat(64)}`;
const lines = (items: object[]) => items.map((item) => JSON.stringify(item)).join("\n");
const startedAgo = (hours: number) => Date.now() / 1000 - hours * 3600 - 20;
const running = (name: string, more: object = {}) => ({ name, state: "running", startTime: startedAgo(2), ...more });

const SHOP = {
  db: { containers: [{ image: "postgres:16" }] },
  web: { containers: [{ image: "shop:2" }, { name: "nginx", image: "nginx:1.27" }] },
  blog: { containers: [{ image: "blog:1" }] },
};
const IMAGES = `db=${digest("1")} web=${digest("2")} web/nginx=${digest("3")} _proxy=${digest("4")}`;

let project: Project;
beforeEach(async () => {
  project = await new Project().use();
});
afterEach(() => project.close());

/** Gives the revision. */
async function addVm(name: string, services: object, metadata: object = {}): Promise<string> {
  const keys = declarationKeys({ services });
  await project.addVm(name, { ...keys, ...metadata });
  return keys["container-vm-revision"];
}

function report(name: string, revision: string, services: object[], fields: object = {}, deploys: object[] = []): void {
  const time = Date.now() / 1000 + 1;
  project.report(name, deploys, { time, wanted: revision, running: revision, services: lines(services), ...fields });
}

const servicesOfWeb = async () =>
  JSON.parse((await containerVm("status", ...WEB, "--json")).stdout).instances[0].services;
const tooWide = (output: string) => output.split("\n").filter((line) => line.length > 100);

test("shows the last and the next run of each schedule, and is out of sync only for one that failed", async () => {
  const revision = await addVm("web", { db: SHOP.db, blog: SHOP.blog });
  const times = { lastRunTime: Date.UTC(2026, 2, 1, 3) / 1000, nextRunTime: Date.UTC(2026, 2, 2, 3) / 1000 };
  const statusWith = (state: string) => {
    report("web", revision, [running("db"), { name: "blog", state, ...times }]);
    return containerVm("status", ...WEB);
  };
  const table = `\
SCHEDULED  LAST RUN              NEXT RUN
blog       2026-03-01 03:00 UTC  2026-03-02 03:00 UTC
`;
  expect(await statusWith("scheduled")).toMatchObject({ code: 0, stdout: expect.stringContaining(table) });
  expect(await statusWith("failing")).toMatchObject({ code: 1, stdout: expect.stringContaining(table) });
  expect((await servicesOfWeb())[1]).toMatchObject({ nextRunAt: "2026-03-02T03:00:00.000Z" });
});

test("shows each service, why one fails, and the volumes that are left over", async () => {
  const revision = await addVm("web", SHOP);
  const blog = { name: "blog", state: "failing", restarts: 7, message: "Service blog exited with status 1." };
  report("web", revision, [running("db", { startTime: startedAgo(50) }), running("web"), blog], {
    images: IMAGES,
    unusedVolumes: "old-data uploads",
  });
  expect(await containerVm("status", ...WEB)).toEqual({
    code: 1,
    stderr: "",
    stdout: `\
NAME  ZONE           STATE    WANTED        RUNNING       IN SYNC
web   us-central1-a  running  ${revision.slice(0, 12)}  ${revision.slice(0, 12)}  no

SERVICE      STATE    UPTIME  RESTARTS  DIGEST        IMAGE
db           running  2d2h    0         111111111111  postgres:16
web          running  2h      0         222222222222  shop:2
  web/nginx                             333333333333  nginx:1.27
  _proxy                                444444444444  -
blog         failing  -       7         -             blog:1

web: blog: Service blog exited with status 1.
web: named volumes that nothing mounts, and that are kept: old-data, uploads
`,
  });
});

test.each([
  ["completed", 0],
  ["stopped", 1],
  ["starting", 1],
])("with a service that is %s, exits with %i", async (state, code) => {
  report("web", await addVm("web", SHOP), [running("db"), running("web"), { name: "blog", state }]);
  expect((await containerVm("status", ...WEB)).code).toBe(code);
});

test("after a rollback, gives the image that runs, beside the failed release's", async () => {
  const revision = await addVm("web", SHOP);
  const services = [running("db", { image: "postgres:16" }), running("web", { image: "shop:1" })];
  report("web", revision, services, { state: "failed", running: OLD, images: IMAGES });
  expect(await servicesOfWeb()).toMatchObject([
    { name: "db", state: "running", image: "postgres:16" },
    { name: "web", state: "running", image: "shop:1", wantedImage: "shop:2", digest: digest("2") },
    { name: "blog", state: "absent", image: null, wantedImage: "blog:1" },
  ]);
});

test.each(["services", "services/web", "services/web/1", "services/web/1.image"])(
  "does not show an image that Terraform hides as %s",
  async (mark) => {
    const revision = await addVm("web", SHOP, { "container-vm-sensitive": JSON.stringify({ fields: [mark] }) });
    report("web", revision, [running("web")], { images: IMAGES });
    expect((await servicesOfWeb())[0].sidecars[0]).toMatchObject({ image: "[redacted]", wantedImage: "[redacted]" });
  },
);

test("fits 64 services with the longest names in 100 columns, and cuts no name", async () => {
  const vm = "v".repeat(63);
  const names = Array.from({ length: 64 }, (_, index) => `service-${index}-`.padEnd(63, "x"));
  const image = `europe-west4-docker.pkg.dev/${"p".repeat(30)}/releases/shop:2026.03.01`;
  const revision = await addVm(vm, Object.fromEntries(names.map((name) => [name, { containers: [{ image }] }])));
  const message = `${"It failed. ".repeat(20)}${"y".repeat(300)}`;
  report(
    vm,
    revision,
    names.map((name) => running(name, { message: name + message })),
    {
      images: names.map((name) => `${name}=${digest("1")}`).join(" "),
      ...{ logs: `${message}\n${"界".repeat(80)}`, warnings: message, unusedVolumes: names.join(" ") },
    },
  );
  const { stdout } = await containerVm("status", vm, "--zone", "us-central1-a");
  expect(tooWide(stdout.replaceAll("界", "xx"))).toEqual([]);
  expect(stdout.split("\n")).toEqual(expect.arrayContaining([vm, ...names]));
  expect(stdout.match(/^ +running .* 1{12} {2}….*\/releases\/shop:2026.03.01$/gm)).toHaveLength(64);
});

test("in a group, members share the row of a service that is the same on them", async () => {
  const [first, second, canary] = await project.addGroup();
  report(first, OLD, [running("db"), running("web")]);
  report(second, OLD, [running("db", { startTime: startedAgo(1) }), running("web")]);
  report(canary, NEW, [running("db"), running("web", { restarts: 3 })]);
  const { stdout } = await containerVm("status", ...API);
  expect(tooWide(stdout)).toEqual([]);
  const rows = stdout.match(/^(db|web) .*/gm)!.map((row) => row.split(/ {2,}/).slice(0, 5));
  expect(rows.sort()).toEqual(
    [
      ["db", "all", "running", "1h", "0"],
      ["web", `${first} and 1 more`, "running", "2h", "0"],
      ["web", canary, "running", "2h", "3"],
    ].sort(),
  );
});

test("takes the services as untrusted text", async () => {
  const text = "\x1b[2J\nforged";
  const services = [running(text), running("db", { state: text }), running("web", { message: text, restarts: text })];
  report("web", await addVm("web", SHOP), [...services, [], {}], { unusedVolumes: text });
  const { stdout } = await containerVm("status", ...WEB);
  expect(stdout).toMatch(/^[ -~\n\uFFFD]+$/);
  expect(stdout.match(/.*forged.*/g)).toEqual(["web: web: \uFFFD[2J forged"]);
});
