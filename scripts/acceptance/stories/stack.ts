// A VM with services, the proxy and a schedule: deploy, and then replace the VM.
import { allOf, inLog, onVms } from "../../../src/cli/google/logging";
import { App } from "../app";
import type { StackStep } from "../evidence";
import type { Vm } from "../project";
import { PROXY_PORT } from "../settings";
import { find, FOR_NEW_ENTRY } from "./logs";
import { pageOf, poll, type Stage } from "./stage";

export async function tellStackStory(stage: Stage): Promise<void> {
  const { evidence, project, settings } = stage;
  const vm = () => project.get<Vm>(project.vmPath("stack"));
  const site = async () => new App(await vm(), settings.key, PROXY_PORT);
  async function deploy(title: string, bootDiskType: string): Promise<StackStep> {
    const apply = await stage.apply("stack", title, { boot_disk_type: bootDiskType });
    return apply.isGreen ? { apply, page: await pageOf(await site()), vmId: (await vm()).id } : { apply };
  }

  const first = await evidence.gather("stackDeploy", () => deploy("deploy", "pd-standard"));
  if (!first?.page) return;
  await evidence.gather("neighbours", async () => (await (await site()).errand("call-neighbours")).split("\n"));
  await evidence.gather("alerts", () => {
    const filter = allOf(inLog("container-vm"), onVms([first.vmId!]), "severity=ERROR");
    return poll(stage, FOR_NEW_ENTRY, async () => (await find(stage, filter)).length);
  });
  await evidence.gather("stackReplace", () => deploy("replace the VM", "pd-balanced"));
}
