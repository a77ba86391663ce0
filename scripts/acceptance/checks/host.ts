// What is assumed of Container-Optimized OS. Most of it is judged by the facts that the startup script reports.
import { Unseen, type Evidence } from "../evidence";
import { leftOut, provedBy, verdict, type Assumption, type Verdict } from "./check";
import { answer } from "./promises";

/** How long before its image a kernel may have been built. */
const KERNEL_DAYS = 30;

export const HOST: Assumption[] = [
  {
    id: "python",
    claim: "COS has `python3` 3.8 or later on the host",
    ifWrong: "The boot script reports that, and apply fails",
    judge(evidence) {
      const version = fact(evidence, "python");
      return verdict(Number(/^Python 3\.(\d+)/.exec(version)?.[1]) >= 8, version);
    },
  },
  {
    id: "python-modules",
    claim: "Its Python has `ctypes`, `ssl` and `yaml`",
    ifWrong: "In that order: checks miss an app that listens only on loopback, secrets fail, the konlet restart fails",
    judge: (evidence) => hasAll(fact(evidence, "modules"), ["ctypes", "ssl", "yaml"]),
  },
  {
    id: "python-https",
    claim: "Its Python trusts Google, by OpenSSL's default paths or by `ca-certificates.crt`",
    ifWrong: "A deploy with a secret fails, and says why",
    judge(evidence) {
      const authorities = fact(evidence, "authorities");
      return verdict(authorities !== "", `a handshake succeeds with: ${authorities || "neither"}`);
    },
  },
  {
    id: "arm",
    claim: "The agent runs on COS for Arm too",
    ifWrong: "Arm machine types cannot be used",
    judge(evidence) {
      if (fact(evidence, "architecture") !== "aarch64") return leftOut("add --machine-type t2a-standard-1");
      const { isGreen } = evidence.need("vmDeploy").apply;
      return verdict(isGreen, `the first apply was ${isGreen ? "green" : "red"} on aarch64`);
    },
  },
  {
    id: "switch",
    claim: "COS has `ip`, `conntrack` and `iptables-restore`, and Docker its `docker0` bridge and `DOCKER-USER` chain",
    ifWrong: "With `overlap`, UDP flows stay with the old revision, or the deploy fails",
    judge(evidence) {
      const found = ["programs", "bridges", "chains"].map((name) => fact(evidence, name)).join(" ");
      return hasAll(found, ["ip", "conntrack", "iptables-restore", "docker0", "DOCKER-USER"]);
    },
  },
  {
    id: "userland-proxy",
    claim: "COS's Docker has its userland proxy on",
    ifWrong: "`ports` do not answer over IPv6",
    judge(evidence) {
      const [settings, command] = [fact(evidence, "dockerSettings"), fact(evidence, "dockerCommand")];
      if (!command.includes("dockerd")) throw new Unseen("dockerd was not found running");
      const isOff = /userland-proxy"? *[:=] *false/.test(`${settings} ${command}`);
      return verdict(!isOff, `daemon.json: ${settings}; command: ${command}`);
    },
  },
  {
    id: "holder",
    claim: "The host's `sleep` runs in an empty image, with no `/etc/ld.so.cache`",
    ifWrong: "Every deploy with `ports` or `proxy` fails",
    judge(evidence) {
      const { apply } = evidence.need("vmDeploy");
      // The app may be the first to notice that the holder has gone.
      const isRefuted = !apply.isGreen && /holder of the ports|cannot join network/.test(apply.waitOutput);
      return isRefuted ? verdict(false, apply.error) : provedBy(apply, "a deploy with ports was green");
    },
  },
  {
    id: "metadata-name",
    claim: "COS has `metadata.google.internal` in `/etc/hosts`",
    ifWrong: "The agent needs DNS to find the metadata server, and does not start without it",
    judge(evidence) {
      const isListed = Number(fact(evidence, "metadataName")) > 0;
      return verdict(isListed, isListed ? "found" : "the name came from DNS");
    },
  },
  {
    id: "agent-hash",
    claim: "The agent's code is the same by a plain read of the metadata and by a recursive one",
    ifWrong: "The agent relaunches without end",
    judge(evidence) {
      const [plain, recursive] = [fact(evidence, "agentHashPlain"), fact(evidence, "agentHashRecursive")];
      if (!/^[0-9a-f]{12}$/.test(recursive)) throw new Unseen(`the recursive read failed: ${recursive}`);
      return verdict(plain === recursive, plain === recursive ? "the hashes are the same" : "the hashes differ");
    },
  },
  {
    id: "os-age",
    claim: "`/etc/os-release` names the boot image, and the date in `/proc/sys/kernel/version` is close to the image's",
    ifWrong: "`status` and apply give no age for the OS, or a wrong one",
    judge(evidence) {
      const [{ image }, { os = "nothing", osTime = 0 }] = [evidence.need("machine"), evidence.need("agentStatus")];
      const days = Math.round((Date.parse(image.creationTimestamp) / 1000 - osTime) / 86_400);
      const holds = image.name.endsWith(os.replace(/^cos/, "")) && Math.abs(days) <= KERNEL_DAYS;
      return verdict(holds, `on ${image.name}, the agent reports ${os}, built ${days} days before the image`);
    },
  },
  {
    id: "konlet",
    claim: "COS still has konlet",
    ifWrong: "The konlet runtime needs an older `bootImage`",
    judge: (evidence) => hasAll(fact(evidence, "konlet"), ["konlet-startup.service"]),
  },
  {
    id: "local-ssd",
    claim: "A new local SSD reads as zeros",
    ifWrong: "The agent does not format it, and the deploy fails",
    judge(evidence) {
      if (!evidence.need("hardware").includes("local-ssd")) return leftOut("add --local-ssd");
      const count = fact(evidence, "localSsd");
      return verdict(
        count === "0",
        count ? `${count} bytes of its first 4 MiB are not zero` : "there is no such device",
      );
    },
  },
  {
    id: "gpu",
    claim: "`cos-extensions` and the GPU devices behave as Google documents",
    ifWrong: "The deploy fails, or the container finds no GPU",
    judge(evidence) {
      if (!evidence.need("hardware").includes("gpu")) return leftOut("add --gpu");
      const { hasGpu } = answer(evidence.need("vmDeploy"));
      return verdict(hasGpu, `the container ${hasGpu ? "has" : "lacks"} /dev/nvidia0 and the driver's nvidia-smi`);
    },
  },
];

export function fact(evidence: Evidence, name: string): string {
  const value = evidence.need("facts")[name];
  if (value === undefined) throw new Unseen(`the VM did not report "${name}"`);
  return value;
}

function hasAll(found: string, wanted: readonly string[]): Verdict {
  const missing = wanted.filter((name) => !found.split(" ").includes(name));
  return verdict(missing.length === 0, missing.length === 0 ? "found" : `missing: ${missing.join(", ")}`);
}
