/** Arguments for Node that run `container-vm` in a process of its own. */
export const CONTAINER_VM = ["--import", require.resolve("tsx"), require.resolve("../../src/cli/main.ts")];
