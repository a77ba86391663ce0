// docs/backups.md, followed with that page's own commands on the stack example. The tests run in order on one VM.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PASSWORD } from "../../scripts/demo/story";
import { NAMED_VOLUMES } from "../agent/services";
import { Sandbox, until, type Vm } from "../sandbox";
import { pushSoftware, pushTraefik } from "../sandbox/software";
import { placeOrder, pushShop } from "../sandbox/software/shop";
import { BACKUP_STEPS, followBackupSteps, tryBackupSteps } from "../support/backups";
import { exampleInHcl } from "../support/examples";
import { blocks, page } from "../support/guide";
import { sidesOf } from "../support/snippets";
import type { Workspace } from "../support/workspace";

const { take, list, load, oneTable, whole, forget, start } = BACKUP_STEPS;
const BACKUPS = `${NAMED_VOLUMES}/backups`;

let sandbox: Sandbox;
let workspace: Workspace;
let vm: Vm;
let dump: string;
let atDump: string;

const commands = (script: string) => followBackupSteps(sandbox, workspace, script, dump);
const inDb = (command: string, input = "") =>
  vm.sh(`docker exec -i $(docker ps -q -f name=container-vm-db-) ${command}`, input);
const sql = (statement: string) => inDb("psql -At -U shop --set=ON_ERROR_STOP=1", statement);
const dumps = async () => (await vm.sh(`ls ${BACKUPS}`)).split("\n").filter(Boolean);

/** The rows, the indexes and the sequence, without the random key that pg_dump puts around them. */
const contents = async () => (await inDb("pg_dump -U shop --table=orders shop")).replace(/^\\(un)?restrict .*/gm, "");

async function order(): Promise<void> {
  const { id } = await until("an order to be taken", () => placeOrder(vm, 30_000));
  await until("it to be shipped", () => sql(`SELECT shipped_by FROM orders WHERE id = ${id}`));
}

beforeAll(async () => {
  sandbox = await Sandbox.start({ googleProvider: 6 });
  sandbox.google.addSecret("db-password", PASSWORD);
  await pushSoftware(sandbox.registry, "postgres", "postgres:17.5");
  await pushSoftware(sandbox.registry, "redis", "redis:7.4.5");
  await pushTraefik(sandbox.registry);
  await pushShop(sandbox.registry, { version: "1.4.0", columns: [] });
  workspace = exampleInHcl(sandbox, "stack");
  vm = sandbox.vm("shop");
  await workspace.apply();
  await order();
  await order();
});
afterAll(() => sandbox.stop());

test("the disk has its snapshot schedule", () => {
  expect(sandbox.google.resources("disk").find(({ name }) => name === "shop-volumes")).toMatchObject({
    resourcePolicies: [expect.stringMatching(/\/shop-nightly$/)],
  });
});

test("a dump is taken, and the last 14 are kept", async () => {
  await vm.sh(`cd ${BACKUPS}; for day in $(seq 10 25); do touch shop-2020-01-$day-030000.dump; done`);
  dump = /Wrote (\S+)/.exec(await commands(take))![1];
  atDump = await contents();
  const kept = await dumps();
  expect([kept.length, kept[0], kept.at(-1)]).toEqual([14, "shop-2020-01-13-030000.dump", dump]);
});

test("one that breaks off fails, and neither adds a dump nor removes one", async () => {
  const before = await dumps();
  const backend = "FROM pg_stat_activity WHERE application_name = 'pg_dump'";
  const locked = sql(`BEGIN; LOCK orders;
    DO $$ BEGIN
      WHILE NOT EXISTS (SELECT ${backend} AND wait_event_type = 'Lock') LOOP
        PERFORM pg_sleep(0.1), pg_stat_clear_snapshot();
      END LOOP;
    END $$;
    SELECT pg_terminate_backend(pid) ${backend};`);
  await until("the lock", () =>
    sql("SELECT 1 FROM pg_locks WHERE relation = 'orders'::regclass AND mode ~ 'AccessEx'"),
  );
  const failed = await tryBackupSteps(sandbox, workspace, take);
  await locked;
  expect([failed.status, failed.stdout]).toEqual([1, expect.stringContaining("terminating connection")]);
  expect(await dumps()).toEqual(before);
});

test("a lost table comes back whole, and the other tables keep what is newer", async () => {
  await sql("DROP TABLE orders; CREATE TABLE notes AS SELECT 'newer' AS note");
  expect(await commands(list)).toContain(dump);
  await commands(load + oneTable);
  expect([await contents(), await sql("SELECT note FROM notes")]).toEqual([atDump, "newer"]);
  await order();
});

test("a database that was emptied comes back as it was dumped", async () => {
  await sql("DROP SCHEMA public CASCADE");
  await commands(list + load + whole);
  expect([await contents(), await sql("SELECT to_regclass('notes')")]).toEqual([atDump, ""]);
  await order();
});

test("a disk whose files were deleted comes back from a snapshot, with the dumps, and the old disk is kept", async () => {
  // A sequence skips ahead in a recovery.
  const data = async () => [await sql("SELECT * FROM orders ORDER BY id"), await dumps()];
  const before = await data();
  // The stand-in stores a schedule, and takes no snapshots by it. Nor has the VM had the time to write its files out.
  await vm.sh("sync");
  await commands("gcloud compute snapshots create monday --source-disk=shop-volumes --source-disk-zone=us-central1-a");
  await order();
  await vm.sh(`rm -rf ${NAMED_VOLUMES}/pgdata/* ${BACKUPS}/*; sync`);

  await commands(forget);
  const [old, restored] = sidesOf(blocks(page("backups.md"), "diff")[0]);
  const file = join(workspace.directory, "main.tf");
  const edited = readFileSync(file, "utf8").replace(old, restored.replace("my-project", sandbox.project));
  writeFileSync(file, edited.replace("/SNAPSHOT", "/monday"));
  await workspace.apply();

  expect(await data()).toEqual(before);
  await commands(start);
  await order();
  await commands(take);
  const scheduled = sandbox.google
    .resources("disk")
    .map(({ name, resourcePolicies = [] }) => [name, resourcePolicies.length]);
  expect(Object.fromEntries(scheduled)).toMatchObject({ "shop-volumes": 0, "shop-volumes-2": 1 });
});
