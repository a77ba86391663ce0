// What calling the container-vm module adds to a plan, over instances with no container.
import { mkdtempSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import type { Sandbox } from "../../test/sandbox";
import { tools } from "../../test/sandbox/tools";
import { output } from "../process";
import { repositoryRoot } from "../tools/catalog";
import { compared, type Measure } from "./report";
import { inSandbox, type Sizes } from "./section";
import { inTurn } from "./statistics";

interface Contender {
  readonly name: string;
  /** The block for a VM, or for all of them with `count`. `index` is an expression. */
  block(label: string, index: string, folder: string): [header: string, body: string];
}

const CONTENDERS: Contender[] = [
  {
    name: "ours",
    block: (label, index, folder) => [
      `module "${label}"`,
      `source    = "${relative(folder, join(repositoryRoot, "modules", "container-vm"))}"
       container = {
         image = "us-docker.pkg.dev/google-samples/containers/gke/hello-app:2.0"
         env   = { NUMBER = ${index} }
       }`,
    ],
  },
  {
    name: "bare instances",
    block: (label) => [
      `resource "google_compute_instance" "${label}"`,
      `machine_type = "e2-small"
       boot_disk {
         initialize_params { image = "cos-cloud/cos-stable" }
       }
       network_interface { network = "default" }`,
    ],
  },
];

/** Node cannot tell what a child has used. Linux gives the peak of the largest process, in KiB. */
const MEASURING = `import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)`;

export async function modules({ moduleCalls }: Sizes): Promise<Measure[]> {
  const target = { of: "ratio", atMost: 2.5 } as const;
  const measures: Measure[] = [];
  await inSandbox(
    async (sandbox) => {
      for (const isCounted of [true, false]) {
        const name = `Plan of ${moduleCalls} module calls, ${isCounted ? "by count" : "a block each"}`;
        const costs = await inTurn(CONTENDERS, 1, (each) => plan(sandbox, each, moduleCalls, isCounted));
        measures.push(
          { name: `${name}: time`, unit: "s", ...compared(CONTENDERS, costs, ({ seconds }) => seconds), target },
          { name: `${name}: peak memory`, unit: "MB", ...compared(CONTENDERS, costs, ({ peakMb }) => peakMb), target },
        );
      }
    },
    { machines: false },
  );
  return measures;
}

async function plan(
  sandbox: Sandbox,
  contender: Contender,
  vms: number,
  isCounted: boolean,
): Promise<{ seconds: number; peakMb: number }> {
  const cwd = mkdtempSync(join(sandbox.directory, "plan-"));
  const indices = isCounted ? ["count.index"] : Array.from({ length: vms }, (_, index) => String(index));
  const blocks = indices.map((index, number) => {
    const [header, body] = contender.block(`vm_${number}`, index, cwd);
    const count = isCounted ? `count = ${vms}` : "";
    return `${header} {\n${count}\nname = "vm-\${${index}}"\nzone = "us-central1-a"\n${body}\n}\n`;
  });
  writeFileSync(join(cwd, "main.tf"), blocks.join(""));

  // The sandbox trades memory for speed, which a user's Terraform does not.
  const options = { cwd, env: { ...sandbox.env, GOGC: "100" } };
  await output(tools.terraform, ["init", "-input=false"], options);
  const began = performance.now();
  const printed = await output(
    "python3",
    ["-c", MEASURING, tools.terraform, "plan", "-no-color", "-input=false"],
    options,
  );
  const seconds = (performance.now() - began) / 1000;
  const planned = printed.match(/google_compute_instance\.\S+ will be created/g)?.length;
  if (planned !== vms) throw new Error(`The plan is incomplete:\n${printed.slice(-500)}`);
  return { seconds, peakMb: (Number(printed.trimEnd().split("\n").at(-1)) * 1024) / 1e6 };
}
