// The resource that keeps apply from succeeding until the declared container runs.
import { DataGoogleClientConfig } from "@cdktf/provider-google/lib/data-google-client-config";
import { DataGoogleComputeLbIpRanges } from "@cdktf/provider-google/lib/data-google-compute-lb-ip-ranges";
import { Resource as NullResource } from "@cdktf/provider-null/lib/resource";
import { type TerraformResource, TerraformStack } from "cdktf";
import type { Construct } from "constructs";
import { readScript, sourcePath } from "../files/package-files";
import { STRUCTURAL_FLAG } from "../spec/rules";
import type { Checks } from "../terraform/checks/checks";
import type { Input } from "../terraform/checks/props";
import { type Fields, pattern, wholeNumber } from "../terraform/schema/schema";
import type { MetaArguments } from "../terraform/stack/definition";
import { defineIf, oncePerStack, shippedFile } from "../terraform/stack/elements";
import { mendOutputDependencies } from "../terraform/stack/output-dependencies";
import { mapToObject } from "../terraform/staged/collections";
import { expression, type Value, type ValueMap } from "../terraform/staged/expression";
import { and, exceeds, isSet, orElse, revealed, when } from "../terraform/staged/logic";
import { substring, text } from "../terraform/staged/text";

/** How apply waits for a deploy. */
export interface WaitOptions {
  /**
   * Whether apply waits until the declared container runs, and fails if it does not. With konlet, turning this off also
   * turns off the restart, so a change takes effect only at the next boot.
   * @default true
   */
  readonly waitForDeploy?: boolean;
  /**
   * Whether the wait takes the Google provider's access token, which is then in Terraform's state and in saved plans, in
   * plain text. Turn it on only for a runner where the wait cannot get a token of its own from the environment, gcloud or
   * a metadata server.
   * @default false
   */
  readonly tokenFromProvider?: boolean;
  /**
   * How long apply waits for the deploy before it fails. For a group, a value that you give covers the whole rollout.
   * @default - 600 for a VM, and 1800 for each step of a group's rollout; more for a container that is slow to start
   */
  readonly waitTimeoutSeconds?: number;
  /**
   * The address at which the wait calls the Compute Engine API. Set it if the provider has a `compute_custom_endpoint`.
   * @default - `GOOGLE_COMPUTE_CUSTOM_ENDPOINT`, or else Google's
   */
  readonly computeEndpoint?: string;
}

export const WAIT_FIELDS: Fields<WaitOptions> = {
  waitForDeploy: { kind: "bool", default: true, structural: true },
  tokenFromProvider: STRUCTURAL_FLAG,
  waitTimeoutSeconds: { kind: "number", rule: wholeNumber(1, 86_400) },
  computeEndpoint: {
    kind: "string",
    default: "",
    rule: pattern(/^(https?:\/\/[!-~]+)?$/, 'use a URL, as in "https://compute.googleapis.com/compute/v1/"'),
  },
};

export function warnOfShortWait(checks: Checks, options: Input<WaitOptions>, startSeconds: Value): void {
  const timeout = orElse(options.waitTimeoutSeconds, 0);
  checks.warn(
    when(and(options.waitForDeploy, isSet(options.waitTimeoutSeconds)), exceeds(startSeconds, timeout), false),
    checks.say`<waitTimeoutSeconds> ${timeout} ends before the ${startSeconds} s that the container has to run its tasks, start and settle, so a good deploy may fail the apply; raise it, or remove it`,
  );
}

export interface Wait extends Pick<MetaArguments, "provider" | "dependsOn"> {
  /** Gives the script's text, from `shippedScript`. It is called only if there is a wait. */
  script(): Value;
  readonly enabled: Value;
  readonly options: Input<WaitOptions>;
  readonly timeoutSeconds: Value;
  readonly revision: Value;
  /** What else reruns it. */
  readonly triggers: ValueMap;
  /** The script's inputs, less the prefix of their names. */
  readonly environment: ValueMap;
}

/** Runs a script after any change to what it depends on. A failure taints it, so the next apply runs it again. */
export function defineWait(scope: Construct, wait: Wait): TerraformResource | undefined {
  const { provider, dependsOn } = wait;
  const pending = defineIf(
    wait.enabled,
    scope,
    "pending_change",
    DataGoogleComputeLbIpRanges,
    {},
    {
      comment:
        "A constant, which takes no API call. Any pending change to what this depends on puts its reading off until\n" +
        "apply. Its id is then unknown, which reruns the wait: repaired drift and new agent code are confirmed too.",
      provider,
      dependsOn,
    },
  );
  if (!pending) return undefined;
  requireNullProvider(scope);
  mendOutputDependencies(scope);
  const caller = defineIf(
    and(wait.enabled, wait.options.tokenFromProvider),
    scope,
    "caller",
    DataGoogleClientConfig,
    {},
    { comment: "Holds the provider's access token, in state and in saved plans.", provider, dependsOn },
  );
  const environment = scriptEnvironment({
    SCRIPT: wait.script(),
    ...wait.environment,
    ...(caller && { TOKEN: caller.attribute("access_token") }),
    ENDPOINT: wait.options.computeEndpoint,
    TIMEOUT_SECONDS: wait.timeoutSeconds,
  });
  const revision = text`${wait.revision}${substring(pending.attribute("id"), 0, 0)}`;

  return defineIf(
    wait.enabled,
    scope,
    "redeploy",
    NullResource,
    { triggers: expression({ revision, ...wait.triggers }) },
    {
      comment:
        "Fails the apply unless the declared container runs. Values reach the script as data, never as its text.",
      localExec: {
        command: 'eval "$CONTAINER_VM_SCRIPT"',
        interpreter: ["sh", "-c"],
        quiet: true,
        environment,
      },
      // Stored state may hold this key. To drop it, or to add any other, would rerun every wait and konlet's restart.
      lifecycle: { ignoreChanges: ['triggers["rerun"]'] },
    },
  )?.element;
}

/** A script's inputs as its variables. Terraform hides a provisioner's output if any of its input is sensitive. */
export function scriptEnvironment(inputs: ValueMap): Value {
  return mapToObject(expression(inputs), "name, value", (value, name) => [text`CONTAINER_VM_${name}`, revealed(value)]);
}

/** The scripts that run where Terraform does, and the folder of each. */
export const SCRIPTS = {
  "vm.sh": "wait/scripts",
  "group.sh": "wait/scripts",
  "tools.sh": "wait/scripts",
  "konlet.sh": "konlet/runtime",
};
export type ScriptName = keyof typeof SCRIPTS;

/** One of the scripts as it ships: with the files that it includes. */
export function waitScript(name: ScriptName): string {
  return readScript(sourcePath(SCRIPTS[name], name));
}

/** A script's text, which a stack or a module holds once. */
export function shippedScript(scope: Construct, name: ScriptName): Value {
  return shippedFile(scope, name, () => waitScript(name));
}

function requireNullProvider(scope: Construct): void {
  const stack = TerraformStack.of(scope);
  const validate = (): string[] =>
    stack.allProviders().some((provider) => provider.terraformResourceType === "null")
      ? []
      : [
          'the wait for a deploy needs the null provider; add `new NullProvider(stack, "null");` ' +
            'with `import { NullProvider } from "@cdktf/provider-null/lib/provider";`',
        ];
  oncePerStack(scope, "null provider", () => scope.node.addValidation({ validate }));
}
