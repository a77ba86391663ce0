/** The metadata keys of docs/formats.md. VMs in the field read them, so they never change. */
export const KEYS = {
  revision: "container-vm-revision",
  declaration: "container-vm-declaration",
  sensitive: "container-vm-sensitive",
  agent: "container-vm-agent",
  agentVersion: "container-vm-agent-version",
  konletDeclaration: "gce-container-declaration",
  konletRestart: "container-vm-konlet",
} as const;

export const DECLARATION_FORMAT = 1;
