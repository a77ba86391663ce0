/** What runs the container on the VM. */
export enum Runtime {
  /** This library's agent: health checks, rollback, and redeploys with no SSH. */
  AGENT = "agent",
  /** Google's deprecated container startup agent. */
  KONLET = "konlet",
}
