// What becomes of volumes, binds, configs and secrets.
import { chmodSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { volumeName } from "../../src/compose/storage/paths";
import { output } from "../sandbox/tools";
import { enterProject, imported, refusals, stackOf, starting } from "./harness";

const BINARY = Buffer.from([0, 255]);
const LARGE = "x".repeat(300_000);
const named = (mount_path: string, name: string, more = {}) => ({ mount_path, named: name, ...more });
const inMemory = (mount_path: string, memory: object) => ({ mount_path, memory, disposable: true });

test("volumes keep their data and their sharing, and tmpfs keeps nothing", async () => {
  const a = {
    volumes: ["shared:/s", "old:/o", "/var/anon", { type: "tmpfs", target: "/t", tmpfs: { size: "2m" } }],
    tmpfs: ["/run:size=1g,noexec"],
  };
  const volumes = { shared: { name: "one" }, twin: { name: "one" }, old: { external: true } };
  enterProject(
    stackOf({ a, b: { volumes: ["twin:/s:ro"] }, c: { volumes_from: ["a:ro"], volumes: ["/o"] } }, { volumes }),
  );
  const { services, disks, said } = await imported();
  const read_only = true;
  expect(services.a.volumes).toEqual([
    inMemory("/run", { name: "run", size_mib: 1024 }),
    ...[named("/s", "shared"), named("/o", "old"), inMemory("/t", { name: "t", size_mib: 2 })],
    named("/var/anon", "a-var-anon"),
  ]);
  expect(services.b.volumes).toEqual([named("/s", "shared", { read_only })]);
  expect(services.c.volumes).toEqual([
    named("/s", "shared", { read_only }),
    named("/o", "c-o"),
    named("/var/anon", "a-var-anon", { read_only }),
  ]);
  expect(disks).toEqual({ volumes: { size_gb: 20 } });
  expect(said).toMatch(/volumes.old.external: .* not copied[^]*a.tmpfs: noexec is left out/);
});

test("files and small folders are shipped exactly", async () => {
  const volumes = ["./conf:/etc/app", "./other.conf:/etc/app/a.conf:ro", "$PWD/run.sh:/run.sh:ro", "../up.txt:/up:ro"];
  enterProject(stackOf({ a: { volumes } }), {
    "conf/a.conf": "hidden by the other bind",
    "conf/deep/crlf.txt": "\uFEFFa\r\n",
    "conf/decomposed.txt": "e\u0301",
    "conf/logo.png": BINARY,
    "other.conf": "resolver 127.0.0.11;",
    "run.sh": "",
    "../up.txt": "password=hunter2",
  });
  chmodSync("run.sh", 0o775);
  symlinkSync("deep/crlf.txt", "conf/link");
  const { services, said, stdout } = await imported();
  expect(services.a.files).toEqual({
    "/etc/app/a.conf": { content: "resolver 127.0.0.11;" },
    "/etc/app/deep/crlf.txt": { content: "\uFEFFa\r\n" },
    "/etc/app/link": { content: "\uFEFFa\r\n" },
    "/etc/app/decomposed.txt": { content_base64: "ZcyB" },
    "/etc/app/logo.png": { content_base64: "AP8=" },
    "/run.sh": { content: "", mode: "0755" },
    "/up": { content: "password=hunter2" },
  });
  expect(services.a.volumes).toEqual([{ ...inMemory("/etc/app", { name: "etc-app" }), read_only: true }]);
  expect(said).toMatch(
    /.\/conf is shipped read-only[^]*other.conf names Docker's DNS[^]*files.\/up.content: seems to hold a password/,
  );
  expect(said).not.toContain("hunter2");
  expect(stdout).not.toContain("laptop-folder");
});

test("a writable folder that is missing or holds data becomes a named volume", async () => {
  const folders = ["missing", "empty", "kept", "uploads", "sqlite", "opaque", "large", "ignored"];
  const volumes = [...folders.map((name) => `./${name}:/x/${name}`), "/srv/shop:/x/host", "~/shop:/x/home"];
  enterProject(stackOf({ a: { volumes }, reader: { volumes: ["./sqlite:/in:ro", "/srv/shop/:/host:ro"] } }), {
    "kept/.gitkeep": "",
    "uploads/a.txt": "a",
    "sqlite/app.db": "a",
    "opaque/table": BINARY,
    "large/a.txt": LARGE,
    "ignored/a.txt": "a",
    ".gitignore": "ignored\n",
  });
  mkdirSync("empty");
  await output("git", ["init", "--quiet"]);
  const { services, said, stdout } = await imported();
  const others = [named("/x/host", "bind-srv-shop"), named("/x/home", "bind-home-shop")];
  expect(services.a).toEqual({
    image: "a:1",
    volumes: [...folders.map((name) => named(`/x/${name}`, `bind-${name}`)), ...others],
  });
  expect(services.reader.volumes.map((volume: any) => volume.named)).toEqual(["bind-sqlite", "bind-srv-shop"]);
  expect(said.match(/its contents are not copied/g)).toHaveLength(10);
  expect(stdout).not.toContain(homedir());
});

test("a service that binds a folder still sees what others write below it", async () => {
  const backup = { volumes: ["./state:/all", "./state/dumps:/all/dumps"] };
  enterProject(stackOf({ db: { volumes: ["./state/db:/db"] }, backup }));
  const { services } = await imported();
  expect(services.db.volumes).toEqual([named("/db", "bind-state-db")]);
  expect(services.backup.volumes).toEqual([named("/all", "bind-state"), named("/all/db", "bind-state-db")]);
});

test("the system's paths stay the VM's", async () => {
  const volumes = [
    "/:/host:ro,rslave",
    "/var/log:/log",
    "/opt/ca:/ca:ro",
    "/var/run/docker.sock:/d.sock",
    "/etc/timezone:/tz:ro",
  ];
  enterProject(stackOf({ a: { volumes } }));
  const { services, said } = await imported();
  expect(services.a.volumes).toEqual([
    { mount_path: "/host", host_path: "/", read_only: true, propagation: "rslave" },
    { mount_path: "/log", host_path: "/var/log", disposable: true },
    { mount_path: "/ca", host_path: "/opt/ca", read_only: true },
    { mount_path: "/d.sock", host_path: "/var/run/docker.sock" },
  ]);
  expect(said).toMatch(/\/opt\/ca is now a path of the VM[^]*Docker's socket[^]*\/etc\/timezone does not matter/);
  expect(said).toContain("/var/log is now a path of the VM, so what is written there is lost");
});

test("a user's folder below one of the system's keeps its data", async () => {
  const folders = ["/var/lib/docker/mysql", "/var/lib/docker/volumes/old/_data", "/usr/src/up", "/run/media/me/usb"];
  enterProject(stackOf({ a: { volumes: [...folders, "/mnt/disks/big"].map((path, index) => `${path}:/x${index}`) } }));
  const { services, said } = await imported();
  expect(services.a.volumes).toEqual([
    named("/x0", "bind-var-lib-docker-mysql"),
    named("/x1", "bind-var-lib-docker-volumes-old-data"),
    named("/x2", "bind-usr-src-up"),
    named("/x3", "bind-run-media-me-usb"),
    { mount_path: "/x4", host_path: "/mnt/disks/big" },
  ]);
  expect(said).toContain("/mnt/disks/big is now a path of the VM");
});

test("a volume is named for its path as written, and not for where that is on this machine", async () => {
  const here = enterProject({});
  const volumes = ["$PWD/a:/a", "$HOME/b:/b", `${here}/c:/c`, `${homedir()}/d:/d`];
  writeFileSync("compose.yaml", JSON.stringify(stackOf({ s: { volumes } })));
  const { services } = await imported();
  expect(services.s.volumes).toEqual([
    named("/a", "bind-a"),
    named("/b", "bind-home-b"),
    named("/c", volumeName("bind", `${here}/c`)),
    named("/d", volumeName("bind", `${homedir()}/d`)),
  ]);
});

test("a bind that can be neither is refused", async () => {
  const causes = {
    "./gone:/a:ro": "./gone does not exist",
    "./Caddyfile:/b": "./Caddyfile does not exist",
    "./large:/c:ro": "./large is too large",
    "./tracked:/d": "./tracked is too large",
    "./leaky:/e:ro": "./leaky has a link, out, that leads out of it",
    "./loop:/f:ro": "./loop ",
    ".:/g": "./ is the whole project",
    "./app.db:/h": "./app.db holds data",
    "~/.ssh:/i:ro": "the VM has no ~/.ssh",
    "/opt/app.conf:/j": "the VM has no /opt/app.conf",
    "./fuse:/m:rshared": "./fuse has a propagation",
    "./a/b:/k": "",
    "./a-b:/l": "./a-b and ./a/b would both be the named volume bind-a-b",
  };
  const files = { "large/a": LARGE, "tracked/a": LARGE, "leaky/a": "", "loop/a": "", "app.db": "" };
  enterProject(stackOf({ s: { volumes: Object.keys(causes) } }), files);
  symlinkSync("../app.db", "leaky/out");
  symlinkSync(".", "loop/again");
  await output("sh", ["-c", "git init --quiet && git add tracked"]);
  const expected = Object.values(causes).filter(Boolean);
  expect(await refusals()).toEqual(starting(...expected.map((cause) => `services.s.volumes: ${cause}`)));
});

test("files that together would not fit in the metadata are refused", async () => {
  const volumes = ["./page.html:/page.html:ro"];
  enterProject(stackOf({ a: { volumes }, b: { volumes, tty: true } }), { "page.html": "<>".repeat(12_000) });
  expect(await refusals()).toEqual([expect.stringMatching(/^services: with their files they take 288.* those of b,/)]);
});

test("configs are shipped, and secrets are not", async () => {
  const a = {
    configs: ["file", { source: "inline", target: "/etc/i", uid: "5", mode: 0o440 }, "variable"],
    secrets: ["db.key", { source: "mapped", target: "other" }, "outside"],
  };
  const configs = { file: { file: "./f" }, inline: { content: "$$a" }, variable: { environment: "V" } };
  const secrets = { "db.key": { file: "./key" }, mapped: { file: "./key" }, outside: { external: true, name: "prod" } };
  enterProject(stackOf({ a }, { configs, secrets }), { f: "f", key: "hunter2", ".env": "V='two\nlines $'" });
  const { services, said } = await imported("--secret", "mapped=projects/a:b/secrets/c:3");
  expect(services.a.files).toEqual({
    "/file": { content: "f" },
    "/etc/i": { content: "$a", owner: "5:0", mode: "0440" },
    "/variable": { content: "two\nlines $" },
    "/run/secrets/db.key": { secret: { secret: "db-key" } },
    "/run/secrets/other": { secret: { secret: "projects/a:b/secrets/c", version: "3" } },
    "/run/secrets/outside": { secret: { secret: "prod" } },
  });
  expect(said).toContain("gcloud secrets create db-key --data-file=key");
});
