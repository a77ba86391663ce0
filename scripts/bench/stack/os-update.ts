// How long the stack is away while Terraform gives it a new VM, beside a reboot.
import { DataDisk } from "../../../src";
import { until } from "../../../test/sandbox";
import { DEFAULT_ACCOUNT } from "../../../test/sandbox/google";
import { pushSoftware } from "../../../test/sandbox/software";
import { pushShop, shopImage } from "../../../test/sandbox/software/shop";
import { Workspace } from "../../../test/support/workspace";
import { gapMs, Probe } from "../probe";
import { compared, type Measure } from "../report";
import { inSandbox, type Sizes } from "../section";
import { inTurn } from "../statistics";
import { ourServices, PASSWORD, POSTGRES, REDIS } from "./definition";

const PROBE_INTERVAL_MS = 50;
const PROBE_TIMEOUT_MS = 500;

export function osUpdate({ stackRuns }: Sizes): Promise<Measure[]> {
  return inSandbox(async (sandbox) => {
    const release = { version: "v1", columns: [] };
    await pushSoftware(sandbox.registry, "postgres", POSTGRES);
    await pushSoftware(sandbox.registry, "redis", REDIS);
    await pushShop(sandbox.registry, release);
    sandbox.google.addSecret(PASSWORD.secret, PASSWORD.value);
    sandbox.google.grant(DEFAULT_ACCOUNT, "roles/secretmanager.secretAccessor");

    const [workspace, vm] = [new Workspace(sandbox), sandbox.vm("shop")];
    const update = (): Promise<unknown> =>
      workspace
        .useVm("modules", {
          ...{ name: vm.name, zone: "us-central1-a", externalIp: true, scopes: ["cloud-platform"] },
          bootImage: `cos-cloud/${sandbox.google.releaseImage("cos-stable")}`,
          disks: { volumes: DataDisk.create({ sizeGb: 1 }) },
          services: ourServices(shopImage(release)),
        })
        .apply();
    const ask = async (): Promise<string> => `${(await vm.get(80, "/up", PROBE_TIMEOUT_MS)).status}`;
    const contenders = [
      { name: "ours", interrupt: update },
      { name: "a reboot", interrupt: (): Promise<unknown> => vm.reboot() },
    ];

    await update();
    const gaps = await inTurn(contenders, stackRuns, async ({ interrupt }) => {
      const { answers } = await Probe.during(ask, PROBE_INTERVAL_MS, async () => {
        await interrupt();
        await until("the stack to serve", async () => (await ask()) === "200");
      });
      return gapMs(answers) / 1000;
    });
    return [{ name: "Stack: gap in service in an OS update", unit: "s", ...compared(contenders, gaps, (gap) => gap) }];
  });
}
