export type { Autoscaling, ScalingSchedule } from "./constructs/group/autoscaling";
export { ContainerDeclaration, type ContainerDeclarationProps } from "./constructs/declaration/container-declaration";
export { ContainerGroup } from "./constructs/group/container-group";
export { ContainerVm } from "./constructs/vm/container-vm";
export { DataDisk, type ExistingDiskOptions, type NewDiskOptions } from "./constructs/machine/data-disk";
export type { DeclarationOptions } from "./constructs/declaration/declaration-options";
export {
  type Canary,
  type ContainerGroupProps,
  type ExistingHealthCheck,
  TargetShape,
} from "./constructs/group/group-options";
export type { OverlapOptions } from "./constructs/declaration/overlap";
export * from "./constructs/machine/settings/options";
export { type RecreateOptions, type RollingOptions, UpdatePolicy } from "./constructs/group/update-policy";
export { type ContainerVmProps, Redeploy } from "./constructs/vm/vm-options";
export * from "./spec/container";
export { ContainerFile, type ContainerFileOptions } from "./spec/container-file";
export {
  HealthCheck,
  type HealthCheckOptions,
  type HttpHealthCheckOptions,
  type HttpProbe,
  type TcpProbe,
} from "./spec/health-check";
export { type HttpProxy, type ProxyCertificate, ProxyProtocol } from "./spec/proxy";
export { Runtime } from "./spec/runtime";
export { Secret, type SecretOptions } from "./spec/secret";
export {
  type DiskSource,
  type DiskVolumeOptions,
  type DisposableVolumeOptions,
  type HostPathVolumeOptions,
  type MemorySource,
  type MemoryVolumeOptions,
  MountPropagation,
  Volume,
  type VolumeOptions,
} from "./spec/volume";
export { EnvFile } from "./files/env-file";
export { RedeployTrigger, type RedeployTriggerProps } from "./wait/redeploy-trigger";
export { SshRoute } from "./konlet/runtime/restart";
export type { VmWaitOptions } from "./wait/vm-wait";
export type { WaitOptions } from "./wait/wait";
export type { TerraformOptions } from "./terraform/stack/meta-props";
export { Container, type ImportOptions } from "./konlet/import/container";
export type { ComposeOptions } from "./compose/options";
export { Services } from "./compose/services";
export { ContainerTesting } from "./testing/container-testing";
