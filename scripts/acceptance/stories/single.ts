// A group of one with an existing disk. No deploy follows, so its VM's guest attributes can then be flooded.
import { resourcePath } from "../../../src/cli/google/compute";
import type { Sights } from "../evidence";
import type { Reply } from "../project";
import { appOn, membersOf, pause, poll, type Stage } from "./stage";

/** Twice the limit of a minute, one a second. */
const READS = 20;
/** Few enough that the VM, with its agent's reports, stays within the limit unless the reads count too. */
const WRITE_AFTER_READS = [12, 16, 20];
const FOR_RECOVERY = { seconds: 150, everySeconds: 15 };

export async function tellSingleStory(stage: Stage): Promise<void> {
  const { evidence } = stage;
  const step = await evidence.gather("singleDeploy", async () => ({
    apply: await stage.apply("single", "deploy"),
    members: await membersOf(stage, "single"),
  }));
  const member = step?.members.find(({ page }) => page);
  if (member) await evidence.gather("flood", () => flood(stage, resourcePath(member.link)));
}

async function flood(stage: Stage, path: string): Promise<Sights["flood"]> {
  const app = await appOn(stage, path);
  const read = (): Promise<Reply> => stage.project.guestAttributes(path, "container-vm/status");
  const write = async (): Promise<number> => {
    const status = Number(await app.errand("write-guest-attribute"));
    if (!status) throw new Error("the app got no answer from the metadata server");
    return status;
  };

  // The wait's last queries, and the agent's reports of the deploy, would count too.
  await pause(stage, 60);
  stage.say("single: reading guest attributes once a second");
  const [reads, writes]: [Reply[], number[]] = [[], []];
  while (reads.length < READS) {
    reads.push(await read());
    await pause(stage, 1);
    if (WRITE_AFTER_READS.includes(reads.length)) writes.push(await write());
  }
  const ended = Date.now();
  const hasRecovered = await poll(
    stage,
    FOR_RECOVERY,
    async () => (await read()).status === 200 && (await write()) === 200,
  );
  return { reads, writes, recoverySeconds: hasRecovered ? (Date.now() - ended) / 1000 : undefined };
}
