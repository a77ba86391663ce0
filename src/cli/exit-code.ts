/** As with `diff`, a script can tell an answer of "no" from a failure to answer. */
export enum ExitCode {
  OK = 0,
  DIFFERS = 1,
  TROUBLE = 2,
  /** Trouble in `exec`, whose other statuses are the command's. It is the one that Docker uses. */
  NOT_RUN = 125,
}
