import type { Evidence } from "../evidence";
import { judge, type Assumption, type Result } from "./check";
import { COMPUTE } from "./compute";
import { HOST } from "./host";
import { LOGGING } from "./logging";
import { OUT_OF_REACH } from "./out-of-reach";
import { PROMISES } from "./promises";
import { SERVICES } from "./services";

/** docs/development/acceptance.md lists these, and a test holds it to them. */
export const ASSUMPTIONS: Assumption[] = [...HOST, ...COMPUTE, ...SERVICES, ...LOGGING, ...OUT_OF_REACH];

export function judgeAll(evidence: Evidence): Result[] {
  return [...PROMISES, ...ASSUMPTIONS].map((check) => judge(check, evidence));
}
