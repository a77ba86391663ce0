// A claim, and how the evidence decides it.
import { messageOf } from "../../../src/cli/terminal";
import { Unseen, type Evidence } from "../evidence";
import type { Applied } from "../terraform";

/** Both "unseen" and "left out" are not checked. A run means to check the first kind, and never meant to the second. */
export type Outcome = "held" | "failed" | "unseen" | "left out";

export interface Verdict {
  readonly outcome: Outcome;
  /** What was seen, or why nothing was. */
  readonly detail: string;
}

export interface Check {
  readonly id: string;
  readonly claim: string;
  judge(evidence: Evidence): Verdict;
}

export interface Assumption extends Check {
  /** What depends on it. */
  readonly ifWrong: string;
}

export type Result = Pick<Check, "id" | "claim"> & Verdict;

export const verdict = (holds: boolean, detail: string): Verdict => ({ outcome: holds ? "held" : "failed", detail });
export const leftOut = (detail: string): Verdict => ({ outcome: "left out", detail });
export const inSeconds = (seconds: number): string => `${Math.max(0, Math.round(seconds))} s`;

export function describeApply({ isGreen, seconds, error }: Applied): string {
  return isGreen ? `green after ${inSeconds(seconds)}` : `red after ${inSeconds(seconds)} (${error})`;
}

/** For a claim that a green apply proves. A red one has many causes, so the check looks for its own first. */
export function provedBy(apply: Applied, detail: string): Verdict {
  if (!apply.isGreen) throw new Unseen(`the apply that would show it was ${describeApply(apply)}`);
  return verdict(true, detail);
}

export function judge(check: Check, evidence: Evidence): Result {
  const { id, claim } = check;
  try {
    return { id, claim, ...check.judge(evidence) };
  } catch (error) {
    // Evidence of a form that nobody foresaw must not cost the whole report.
    const detail = error instanceof Unseen ? error.message : `the check broke: ${messageOf(error)}`;
    return { id, claim, outcome: "unseen", detail };
  }
}
