// What the agent costs a VM.
import { setTimeout as sleep } from "node:timers/promises";
import { helloApp, type Sandbox, type Vm } from "../../test/sandbox";
import { Ours, untilCalm, untilTidy } from "./contenders";
import type { Measure } from "./report";
import { inSandbox, type Sizes } from "./section";

/** The allocator takes memory from the system in steps, and these redeploys make it take its first ones. */
const WARM_UP_REDEPLOYS = 20;
/** Python's allocator works in arenas of 1 MiB, so less than that is noise. */
const GROWTH_TOLERANCE_MB = 1;

export function agent({ idleSeconds, redeploys }: Sizes): Promise<Measure[]> {
  return inSandbox(async (sandbox) => {
    const [idle, busy] = await Promise.all([Ours.start(sandbox, "idle"), Ours.start(sandbox, "busy")]);
    // Neither is a measure of time, so they can share the machine.
    return (await Promise.all([whenIdle(sandbox, idle.vm, idleSeconds), growth(busy, redeploys)])).flat();
  });
}

async function whenIdle(sandbox: Sandbox, vm: Vm, seconds: number): Promise<Measure[]> {
  await untilCalm(vm);
  const before = sandbox.google.metadataRequests(vm.name).length;
  await sleep(seconds * 1000);
  const perMinute = ((sandbox.google.metadataRequests(vm.name).length - before) * 60) / seconds;
  const { residentMb } = await footprint(vm);
  return [
    { name: "Idle agent: resident memory", unit: "MB", samples: [residentMb], target: { of: "max", atMost: 40 } },
    {
      name: "Idle agent: metadata requests a minute",
      unit: "",
      samples: [perMinute],
      target: { of: "max", atMost: 3 },
    },
  ];
}

async function growth({ agent, vm }: Ours, redeploys: number): Promise<Measure[]> {
  let done = 0;
  const footprintAfter = async (count: number): Promise<Footprint> => {
    for (const end = done + count; done < end; done++) {
      const version = done % 2 === 0 ? "1.0" : "2.0";
      const env = [{ name: "REDEPLOY", value: String(done) }];
      agent.declare({ containers: [{ image: `${helloApp}:${version}`, env, settleSeconds: 0 }] });
      await vm.untilServing(version);
      await untilTidy(vm);
    }
    await untilCalm(vm);
    return footprint(vm);
  };
  const before = await footprintAfter(WARM_UP_REDEPLOYS);
  const after = await footprintAfter(redeploys);
  if (after.pid !== before.pid) throw new Error("The agent restarted, which would hide any growth.");
  return [
    {
      name: `Growth over ${redeploys} redeploys: resident memory`,
      unit: "MB",
      samples: [after.residentMb - before.residentMb],
      target: { of: "max", atMost: GROWTH_TOLERANCE_MB },
    },
    {
      name: `Growth over ${redeploys} redeploys: threads and open files`,
      unit: "",
      samples: [after.handles - before.handles],
      target: { of: "max", atMost: 0 },
    },
  ];
}

interface Footprint {
  readonly pid: string;
  readonly residentMb: number;
  /** Threads and open files. */
  readonly handles: number;
}

/** The agent is one process. */
async function footprint(vm: Vm): Promise<Footprint> {
  const pid = await vm.sh("systemctl show --property MainPID --value container-vm");
  const kibibytes = await vm.sh(`awk '$1 == "VmRSS:" { print $2 }' /proc/${pid}/status`);
  // A report that is under way holds a socket for a moment.
  const counts = await vm.sh(
    `for try in 1 2 3; do echo /proc/${pid}/fd/* /proc/${pid}/task/* | wc -w; sleep 0.1; done`,
  );
  return { pid, residentMb: (Number(kibibytes) * 1024) / 1e6, handles: Math.min(...counts.split("\n").map(Number)) };
}
