/** As with `diff`, a script can tell an answer of "no" from a failure to answer. */
export enum ExitCode {
  OK = 0,
  DIFFERS = 1,
  TROUBLE = 2,
}
