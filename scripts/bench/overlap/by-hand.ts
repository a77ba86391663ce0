// The same nginx and Traefik with no agent, each set-up on a VM of its own.
import { AgentVm } from "../../../test/agent/agent-vm";
import type { Sandbox, Vm } from "../../../test/sandbox";
import { traefikImage } from "../../../test/sandbox/software";
import { WITHOUT_AGENT } from "../contenders";
import { nginxImage, site, SITE_FILE } from "./nginx";

const VERSION = "by-hand";

export async function startPublishedPort(sandbox: Sandbox): Promise<Vm> {
  const { vm } = await AgentVm.create(sandbox, "published", WITHOUT_AGENT);
  await runNginx(vm, "--publish 80:80");
  await vm.untilServing(VERSION, 80);
  return vm;
}

export async function startTraefik(sandbox: Sandbox): Promise<Vm> {
  const { vm } = await AgentVm.create(sandbox, "traefik", WITHOUT_AGENT);
  await runNginx(vm);
  const address = await vm.sh("docker inspect --format '{{.NetworkSettings.IPAddress}}' app");
  const http = {
    routers: { app: { rule: "PathPrefix(`/`)", service: "app" } },
    services: { app: { loadBalancer: { servers: [{ url: `http://${address}` }] } } },
  };
  await vm.sh("cat >/run/routes.yml", JSON.stringify({ http }));
  await vm.sh(
    `docker run --detach --publish 80:80 --volume /run/routes.yml:/routes.yml:ro ${traefikImage} ` +
      "--entryPoints.http.address=:80 --providers.file.filename=/routes.yml --global.checkNewVersion=false",
  );
  await vm.untilServing(VERSION, 80);
  return vm;
}

async function runNginx(vm: Vm, options = ""): Promise<void> {
  await vm.sh("cat >/run/site.conf", site(VERSION));
  await vm.sh(`docker run --detach --name app --volume /run/site.conf:${SITE_FILE}:ro ${options} ${nginxImage}`);
}
