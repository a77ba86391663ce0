// npm run sandbox -- [--image REFERENCE=ARCHIVE]… COMMAND…: runs a command against a Google Cloud project that lives
// on this machine.
import { helloApp, Sandbox } from "../test/sandbox";
import { pushTraefik, traefikImage } from "../test/sandbox/software";
import { pushBusybox } from "../test/sandbox/software/busybox";
import { IMAGE as busybox } from "./acceptance/settings";
import { canIsolate, isIsolated, isolationNeeds, rerunIsolated } from "./isolation";
import { runAttached, runMain } from "./process";
import { parseArguments, SandboxArguments, usage } from "./sandbox-arguments";
import { fetchTools, sandboxTools } from "./tools";

// npm runs scripts in the package's folder.
const cwd = process.env.INIT_CWD ?? process.cwd();

runMain(async () => {
  let parsed: SandboxArguments;
  try {
    parsed = parseArguments(process.argv.slice(2), cwd);
  } catch (error) {
    console.error(`${(error as Error).message}.\n${usage}`);
    return 2;
  }
  await fetchTools([...sandboxTools, "tofu", "google7", "gcloud"]);
  if (canIsolate()) await fetchTools(["software", "traefik"]);
  return (await rerunIsolated()) ?? runInSandbox(parsed);
});

async function runInSandbox({ images, command }: SandboxArguments): Promise<number> {
  const machines = isIsolated();
  const sandbox = await Sandbox.start({ machines, images, logging: true, routeInstanceAddresses: true, pollScale: 1 });
  try {
    if (!(busybox in images)) await pushBusybox(sandbox.registry, busybox);
    if (machines && !(traefikImage in images)) await pushTraefik(sandbox.registry);
    console.error(`Sandbox: project ${sandbox.project}, on a stand-in for Google's API. It ends with this command.`);
    console.error(`  Images: ${helloApp}:1.0 and :2.0, on port 8080, ${busybox} and the proxy's`);
    for (const [reference, archive] of Object.entries(images)) console.error(`          ${reference}, from ${archive}`);
    console.error(
      machines
        ? "  VMs: curl a VM's IP, or run `sandbox-ssh NAME 'sudo docker ps'`. There is no internet."
        : `  VMs: left out, so nothing runs a container and a wait for one times out. They need ${isolationNeeds}.`,
    );
    const env = { ...sandbox.env, GOOGLE_ZONE: "us-central1-a" };
    // The shell reports a command that is not there, as the user's own would.
    return await runAttached("sh", ["-c", 'exec "$@"', "sandbox", ...command], { cwd, env });
  } finally {
    await sandbox.stop();
  }
}
