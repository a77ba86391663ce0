// The drop-in for terraform-google-modules/container-vm/google.
import { DataGoogleComputeImage } from "@cdktf/provider-google/lib/data-google-compute-image";
import { Construct } from "constructs";
import { DECLARATION_FIELDS, type DeclarationOptions } from "../../constructs/declaration/declaration-options";
import { declare, isKonlet } from "../../constructs/declaration/declare";
import { definePlanView } from "../../constructs/declaration/plan-view";
import type { ModuleStack } from "../../terraform/stack/module-stack";
import { ON_NEW_VMS, refuseForKonlet, warnOfOwnGroupsShutdown } from "../../constructs/declaration/health-port";
import { HEALTH_CHECK } from "../../spec/health-check";
import { KEYS } from "../../spec/metadata-keys";
import { hasPasswordIn, hiddenIf } from "../../spec/passwords";
import { DRAIN_SECONDS, PORT, STRUCTURAL_FLAG } from "../../spec/rules";
import { resolveServices } from "../../spec/services";
import { Runtime } from "../../spec/runtime";
import { afterRunnerCheck } from "../../wait/runner-check";
import { Checks } from "../../terraform/checks/checks";
import { readProps } from "../../terraform/checks/props";
import type { Field } from "../../terraform/schema/schema";
import { define, local, publishOutputs } from "../../terraform/stack/elements";
import { merge } from "../../terraform/staged/collections";
import { call, code, type Value, writtenOnce } from "../../terraform/staged/expression";
import { and, attempt, isNull, isSet, not, or, revealed, when } from "../../terraform/staged/logic";
import { text } from "../../terraform/staged/text";
import type { DocumentedVariable } from "../../module-gen/readme";
import { checkUpstreamInputs } from "./upstream-checks";
import { convertContainer } from "./upstream-container";
import { propsFrom, variable } from "../../module-gen/variables";

const { runtime, metadata, rollback, reportLogs } = DECLARATION_FIELDS;
const { services: _services, ...WITHOUT_SERVICES } = DECLARATION_FIELDS;
const healthCheck: Field = { kind: "object", shape: HEALTH_CHECK };
export const UPSTREAM_COMPAT_FIELDS = {
  runtime: { ...runtime, default: Runtime.KONLET } as Field,
  metadata,
  rollback,
  reportLogs,
  healthPort: PORT,
  drainSeconds: {
    ...DRAIN_SECONDS,
    description: "With `health_port`, how long a VM that is shutting down keeps serving after it reports not ready.",
  },
  healthCheck,
  checkRunner: STRUCTURAL_FLAG,
  tokenFromProvider: STRUCTURAL_FLAG,
};

function upstreamVariable(
  name: string,
  type: string,
  fallback: Value,
  description: string,
  example: string,
): DocumentedVariable {
  return { name, type: code(type), default: fallback, nullable: true, description, example };
}

export const UPSTREAM_COMPAT_VARIABLES: DocumentedVariable[] = [
  upstreamVariable(
    "container",
    "any",
    { image: "gcr.io/google-containers/busybox", command: "ls" },
    "The container in konlet's format, with env as a list.",
    '{ image = "nginx:1.27", env = [{ name = "PORT", value = "80" }] }',
  ),
  upstreamVariable(
    "volumes",
    "any",
    [],
    "The volumes in konlet's format.",
    '[{ name = "data", hostPath = { path = "/var/data" } }]',
  ),
  upstreamVariable(
    "restart_policy",
    "string",
    "OnFailure",
    "Always, OnFailure or Never, in any case. Null means Always.",
    '"Always"',
  ),
  upstreamVariable("cos_image_family", "string", "stable", 'The COS image family, less its "cos-".', '"125-lts"'),
  upstreamVariable(
    "cos_image_name",
    "string",
    null,
    "One COS image to use instead of the family's newest.",
    '"cos-125-19216-104-5"',
  ),
  upstreamVariable("cos_project", "string", "cos-cloud", "The project that holds the COS image.", '"acme-images"'),
];

const RESTART_POLICIES = { always: "Always", never: "Never", onfailure: "OnFailure", unlessstopped: "UnlessStopped" };

export class UpstreamCompat extends Construct {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    const [container, volumes, imageName] = ["container", "volumes", "cos_image_name"].map(variable);
    const restartPolicy = local(
      this,
      "restart_policy",
      attempt(call("lookup", RESTART_POLICIES, call("lower", variable("restart_policy")), null)),
    );
    const hasPassword = local(
      this,
      "has_password",
      hasPasswordIn(container),
      "Only then is anything marked sensitive, since a new mark shows in the plan as a change.",
    );
    const konletText = local(
      this,
      "konlet_declaration",
      hiddenIf(hasPassword, call("yamlencode", { spec: { containers: [container], volumes, restartPolicy } })),
      "Byte for byte what Google's module writes, so that changing the source changes nothing.",
    );
    const image = define(this, "coreos", DataGoogleComputeImage, {
      name: imageName,
      family: when(isNull(imageName), text`cos-${variable("cos_image_family")}`),
      project: variable("cos_project"),
    });

    const inputs = { container, volumes, restartPolicy };
    const checks = new Checks(this);
    const agentOptions = { healthPort: variable("health_port"), drainSeconds: variable("drain_seconds") };
    const konlet = isKonlet(variable("runtime"));
    // With konlet it refuses nothing and creates no resource, so that changing the source gives an empty plan.
    const wantsOurs = or(not(konlet), ...[variable("health_check"), ...Object.values(agentOptions)].map(isSet));
    (checks.module as ModuleStack).isChecked = writtenOnce("uses_own_inputs", revealed(wantsOurs));
    const props = { ...propsFrom<object>(UPSTREAM_COMPAT_FIELDS), container: convertContainer(this, inputs) };
    const reading = readProps<Omit<DeclarationOptions, "services">>(
      checks,
      { ...WITHOUT_SERVICES, ...UPSTREAM_COMPAT_FIELDS },
      props,
    );
    checkUpstreamInputs(checks, inputs, konlet);
    refuseForKonlet(checks, konlet, agentOptions);
    checks.refuse(
      and(isSet(agentOptions.drainSeconds), isNull(agentOptions.healthPort)),
      "drain_seconds does nothing without health_port; set that, or remove this",
    );
    warnOfOwnGroupsShutdown(this, checks, reading.given, agentOptions);
    // Added only now, so that a mistake in it is reported under its own name.
    const checked = merge(reading.input.container, { health_check: code("module.types.health_check") });
    const services = resolveServices({ main: { container: checked, services: null } }, reading.input);
    const restartsAll = when(isSet(agentOptions.healthPort), ON_NEW_VMS);
    const declared = declare(this, checks, reading, { services, konletText, agentOptions, restartsAll });
    definePlanView(this, not(konlet), declared.view);
    const runner = { checkRunner: variable("check_runner"), tokenFromProvider: variable("token_from_provider") };
    const metadata = afterRunnerCheck(this, runner, declared.metadata);

    publishOutputs(this, {
      metadataKey: [KEYS.konletDeclaration, "The metadata key for metadata_value."],
      metadataValue: [konletText, "The declaration for konlet."],
      sourceImage: [image.attribute("self_link"), "The COS image's self link."],
      vmContainerLabelKey: ["container-vm", "The label key for vm_container_label."],
      vmContainerLabel: [image.attribute("name"), "The COS image's name."],
      containerVm: [image.self, "The whole COS image."],
      container: [hiddenIf(hasPassword, container), "The container, as given."],
      volumes: [volumes, "The volumes, as given."],
      restartPolicy: [variable("restart_policy"), "The restart policy, as given."],
      metadata: [metadata, "The whole metadata of your instance or template, for the chosen runtime."],
      revision: [declared.revision, "The SHA-256 of the declared container, for redeploy-trigger."],
    });
  }
}
