// What services, the proxy and schedules assume of COS and of Google.
import { Unseen } from "../evidence";
import { describeApply, provedBy, verdict, type Assumption } from "./check";
import { fact } from "./host";
import { answer } from "./promises";

export const SERVICES: Assumption[] = [
  {
    id: "name-rules",
    claim: "COS's iptables has the targets `REJECT` and `REDIRECT`",
    ifWrong: "Every deploy of `services` fails",
    judge(evidence) {
      const { apply } = evidence.need("stackDeploy");
      if (apply.error.includes("iptables")) return verdict(false, apply.error);
      return provedBy(apply, "the agent wrote rules with both");
    },
  },
  {
    id: "name-addresses",
    claim: "Containers can reach 169.254.64.0/18, in which the VM has no route of Google's",
    ifWrong: "Services cannot call each other, or one hides an address of Google's",
    judge(evidence) {
      const [routes, calls] = [fact(evidence, "nameRoutes"), evidence.need("neighbours")];
      const holds = routes === "" && /^app .*"one".*\nback .*"two"/.test(calls.join("\n"));
      const answers = calls.map((call) => call.replace(/,.*/, ""));
      return verdict(holds, `routes: ${routes || "none"}; answers: ${answers.join("; ")}`);
    },
  },
  {
    id: "name-hosts",
    claim: "COS's Docker lets a file under `/run` stand in for a container's `/etc/hosts`",
    ifWrong: "Services cannot find each other",
    judge(evidence) {
      const addresses = evidence.need("neighbours").map((call) => call.split(" ")[1]);
      const isListed = addresses.every((address) => address.startsWith("169.254."));
      return verdict(isListed, `the file ${isListed ? "has" : "lacks"} the other services' names`);
    },
  },
  {
    id: "proxy-image",
    claim: "The proxy's image on Docker Hub takes the settings that conda-forge's build of Traefik does",
    ifWrong: "Every deploy with `proxy` fails",
    judge(evidence) {
      const { apply, page } = evidence.need("stackDeploy");
      if (/proxy/i.test(apply.error)) return verdict(false, apply.error);
      provedBy(apply, "");
      return verdict(page !== undefined, `the app ${page ? "answers" : "does not answer"} on port 80`);
    },
  },
  {
    id: "time-zones",
    claim: "COS has the time zones in `/usr/share/zoneinfo`",
    ifWrong: "A deploy with a `time_zone` fails, and says why",
    judge(evidence) {
      const offset = fact(evidence, "berlin");
      return verdict(/^\+0[12]00$/.test(offset), `its Python puts Europe/Berlin at ${offset}`);
    },
  },
  {
    id: "job-alert",
    claim: "The error that the agent writes for a failed run is found by the manual's filter for an alert",
    ifWrong: "**A job, such as a backup, fails with no alert.** `status` and apply still tell of it",
    judge: (evidence) => verdict(evidence.need("alerts") > 0, `errors of the failing job: ${evidence.need("alerts")}`),
  },
  {
    id: "volumes-pass-on",
    claim: "Deleting a VM lets its services stop in good order, and its successor gets the disk `volumes`",
    ifWrong: "An OS update is a power cut to a database, or leaves nothing serving",
    judge(evidence) {
      const [before, step] = [evidence.need("stackDeploy"), evidence.need("stackReplace")];
      if (!step.apply.isGreen) return verdict(false, describeApply(step.apply));
      if (step.vmId === before.vmId) throw new Unseen("the VM was not replaced");
      const { cleanStops } = answer(step);
      return verdict(cleanStops > 0, `the new VM finds ${cleanStops} clean stops recorded in the volume`);
    },
  },
];
