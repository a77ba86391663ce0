// Shows that a count of no failed requests means something.
import { setTimeout as sleep } from "node:timers/promises";
import type { Vm } from "../../../test/sandbox";
import { type Failures, tallyDuring } from "./wrk";

interface Fault {
  readonly countedAs: keyof Failures;
  readonly directives: string;
  readonly seconds?: number;
}

const faults: Record<string, Fault> = {
  reset: { countedAs: "socketErrors", directives: "reset_timedout_connection on; return 444;" },
  closed: { countedAs: "dropped", directives: "return 444;" },
  unavailable: { countedAs: "badStatus", directives: "return 503;" },
  redirected: { countedAs: "badStatus", directives: "return 302 /;" },
  // The rate is in bytes a second, and the headers have about 150.
  slow: { countedAs: "late", directives: "limit_rate 35; return 200 slow;", seconds: 4 },
  hanging: { countedAs: "stuck", directives: "limit_rate 1; return 200 never;", seconds: 1 },
};

/** For nginx: a path for each way in which a request can fail. */
export const faultyLocations: string = Object.entries(faults)
  .map(([name, { directives }]) => `location = /${name} { ${directives} }`)
  .join("\n");

/** It throws unless each fault is counted as what it is. The VM has to serve `faultyLocations`. */
export async function calibrate(vm: Vm): Promise<void> {
  await Promise.all(
    Object.entries(faults).map(async ([name, { countedAs, seconds = 0 }]) => {
      const load = { vm, client: "keep-alive POSTs", limitSeconds: 60, path: `/${name}` } as const;
      const tally = await tallyDuring(load, () => sleep(seconds * 1000));
      if (!(tally[countedAs] > 0)) {
        throw new Error(`Requests for /${name} were not counted as ${countedAs}: ${JSON.stringify(tally)}`);
      }
    }),
  );
}
