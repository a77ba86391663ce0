// npm run sandbox -- COMMAND…: runs a command against a Google Cloud project that lives on this machine.
import { helloApp, Sandbox } from "../test/sandbox";
import { isIsolated, isolationNeeds, rerunIsolated } from "./isolation";
import { runAttached, runMain } from "./process";
import { fetchTools, sandboxTools } from "./tools";

runMain(async () => {
  const [command, ...args] = process.argv.slice(2);
  if (!command) {
    console.error("Usage: npm run sandbox -- COMMAND…\nFor example: npm run sandbox -- bash");
    return 2;
  }
  await fetchTools([...sandboxTools, "tofu", "google7", "gcloud"]);
  return (await rerunIsolated()) ?? runInSandbox(command, args);
});

async function runInSandbox(command: string, args: string[]): Promise<number> {
  const machines = isIsolated();
  const sandbox = await Sandbox.start({ machines, routeInstanceAddresses: true });
  try {
    console.error(`Sandbox: project ${sandbox.project}, on a stand-in for Google's API. It ends with this command.`);
    console.error(`  Images: ${helloApp}:1.0 and :2.0, on port 8080`);
    console.error(
      machines
        ? "  VMs: curl a VM's IP, or run `sandbox-ssh NAME 'sudo docker ps'`. There is no internet."
        : `  VMs: left out, so nothing runs a container and a wait for one times out. They need ${isolationNeeds}.`,
    );
    // The shell reports a command that is not there, as the user's own would.
    const cwd = process.env.INIT_CWD;
    return await runAttached("sh", ["-c", 'exec "$@"', "sandbox", command, ...args], { cwd, env: sandbox.env });
  } finally {
    await sandbox.stop();
  }
}
