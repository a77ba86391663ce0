// What a plan of many calls of the container-vm module costs, beside the same plan with the last release.
import { mkdtempSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import type { Sandbox } from "../../test/sandbox";
import { tools } from "../../test/sandbox/tools";
import { SECOND_RELEASE, unpack } from "../../test/support/history";
import { output } from "../process";
import { repositoryRoot } from "../tools/catalog";
import { compared, type Measure } from "./report";
import { inSandbox, type Sizes } from "./section";
import { inTurn } from "./statistics";

interface Cost {
  readonly seconds: number;
  readonly peakMb: number;
}

const FEW_CALLS = 10;

/**
 * Node cannot tell what a child has used. This gives the processor time of Terraform and its providers, and the peak
 * of the largest of them, which Linux counts in KiB.
 */
const MEASURING = `import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)`;

export function modules({ runs, moduleCalls }: Sizes): Promise<Measure[]> {
  const measure = async (sandbox: Sandbox): Promise<Measure[]> => {
    const contenders = [
      { name: "ours", root: repositoryRoot },
      { name: "0.1.0", root: await unpack(SECOND_RELEASE.commit, sandbox.directory) },
    ];
    const measures: Measure[] = [];
    for (const calls of new Set([Math.min(FEW_CALLS, moduleCalls), moduleCalls])) {
      for (const isLoop of [true, false]) {
        const name = `Plan of ${calls} module calls, ${isLoop ? "by for_each" : "a block each"}`;
        const rounds = calls > FEW_CALLS ? 1 : runs;
        const costs = await inTurn(contenders, rounds, ({ root }) => plan(sandbox, root, calls, isLoop));
        const [time, memory] = (["seconds", "peakMb"] as const).map((key) =>
          compared(contenders, costs, (cost) => cost[key]),
        );
        measures.push(
          { name: `${name}: processor time`, unit: "s", ...time, target: { of: "ratio", atMost: 0.5 } },
          { name: `${name}: peak memory`, unit: "MB", ...memory },
        );
      }
    }
    return measures;
  };
  return inSandbox(measure, { machines: false });
}

function configuration(source: string, calls: number, isLoop: boolean): string {
  const block = (label: string, key: string, loop = ""): string => `module "${label}" {
    ${loop}
    source = "${source}"
    name   = "vm-\${${key}}"
    zone   = "us-central1-a"
    container = {
      image = "us-docker.pkg.dev/google-samples/containers/gke/hello-app:2.0"
      env   = { NUMBER = ${key} }
    }
  }\n`;
  const keys = Array.from({ length: calls }, (_, index) => String(index));
  if (isLoop) return block("vm", "each.key", `for_each = toset(${JSON.stringify(keys)})`);
  return keys.map((key) => block(`vm_${key}`, key)).join("");
}

/** @param root the folder that holds `modules` */
async function plan(sandbox: Sandbox, root: string, calls: number, isLoop: boolean): Promise<Cost> {
  const cwd = mkdtempSync(join(sandbox.directory, "plan-"));
  const source = relative(cwd, join(root, "modules", "container-vm"));
  writeFileSync(join(cwd, "main.tf"), configuration(source, calls, isLoop));

  // The sandbox trades memory for speed, which a user's Terraform does not.
  const options = { cwd, env: { ...sandbox.env, GOGC: "100" } };
  await output(tools.terraform, ["init", "-input=false"], options);
  const command = [tools.terraform, "plan", "-no-color", "-input=false"];
  const printed = await output("python3", ["-c", MEASURING, ...command], options);
  const planned = printed.match(/google_compute_instance\.\S+ will be created/g)?.length;
  if (planned !== calls) throw new Error(`The plan is incomplete:\n${printed.slice(-500)}`);
  const [seconds, peakKib] = printed.trimEnd().split("\n").at(-1)!.split(" ").map(Number);
  return { seconds, peakMb: (peakKib * 1024) / 1e6 };
}
