// From a container to its revision and the metadata that carries it.
import type { Construct } from "constructs";
import { checkContainers } from "../../spec/container-checks";
import { imageUsers, lockedImages, pinWith } from "../../spec/image-lock";
import {
  checkKonletSupport,
  hasKonletPassword,
  konletDeclaration,
  konletRestartSettings,
  warnOfDeprecation,
} from "../../konlet/runtime/declaration";
import { disposablePathsForAgent } from "../../spec/lasting-data";
import { DECLARATION_FORMAT, KEYS } from "../../spec/metadata-keys";
import { checkVolumesTogether } from "../../spec/mount-checks";
import { hiddenEntries, hiddenIf } from "../../spec/passwords";
import { ofCanary, ofMainRevision } from "../../spec/revisions";
import { Runtime } from "../../spec/runtime";
import { checkSchedules } from "../../spec/schedule-checks";
import { checkServices } from "../../spec/service-checks";
import type { Services } from "../../spec/services";
import type { Checks } from "../../terraform/checks/checks";
import type { Input, Reading } from "../../terraform/checks/props";
import { local, named, shippedFile } from "../../terraform/stack/elements";
import { Prefix } from "../../terraform/stack/module-stack";
import { get, hasAny, mapToList, mapToObject, merge, withoutNulls } from "../../terraform/staged/collections";
import { call, isKnown, type Value, type ValueMap, writtenOnce } from "../../terraform/staged/expression";
import {
  after,
  and,
  contains,
  equals,
  isGiven,
  isNull,
  isSet,
  not,
  revealed,
  when,
} from "../../terraform/staged/logic";
import { matches, quoted, substring, text } from "../../terraform/staged/text";
import { shippedAgent } from "./agent-files";
import type { DeclarationOptions } from "./declaration-options";
import { describe, type Description } from "./describe";
import { checkMetadataSize, checkOwnMetadata, ownEntry } from "./metadata-checks";
import { definePlanView } from "./plan-view";
import { userDataWithAgent } from "./user-data";

/** What runs comes as `DeclareOptions.services`. */
type Declaring = Omit<DeclarationOptions, "container" | "services">;

export interface Declared {
  readonly revision: Value;
  readonly shortRevision: Value;
  readonly metadata: Value;
  /** What a plan is to show of it, for `definePlanView`. */
  readonly view: ValueMap;
  /** The same for a group's canary. */
  readonly canary?: Declared;
}

export interface DeclareOptions {
  readonly services: Services;
  /** A map from image references to the same with a digest, besides those of the lock file. */
  readonly pins?: Value;
  /** Fields of the `spec` that come from the machine, or null. */
  readonly machineSpec?: Value;
  /** The declaration's `options` that only some constructs have. Null leaves one out. */
  readonly agentOptions?: ValueMap;
  /** Metadata that the user's own can override. */
  readonly defaultMetadata?: readonly Value[];
  /** Someone else's declaration to give to konlet as it is. */
  readonly konletText?: Value;
  /** Whether there is a canary to declare too, with all else the same. */
  readonly hasCanary?: Value;
  /** What a new revision does, where it restarts everything. Null where the agent restarts only what has changed. */
  readonly restartsAll?: Value;
  /**
   * Set if the metadata goes only to our own resources, and so can hide konlet's declaration even with no password in it.
   * Elsewhere that would fail the user's outputs.
   */
  readonly isKeptPrivate?: true;
}

const UNTAGGED_OR_LATEST = /(^|\/)[^/:]*$|:latest$/;

const DISPOSABLE = "The disposable host paths that the agent would otherwise refuse, as it finds them in memory.";
const FOR_KONLET = "The metadata for konlet. With the revision in its name, a running container shows which it is.";
const FOR_AGENT = "The metadata for the agent. Its code is sensitive only to keep pages of it out of every plan.";

export function isKonlet(runtime: Value): Value {
  return equals(runtime, Runtime.KONLET);
}

/** Call it after all other checks: the metadata fails on anything that `checks` has found. */
export function declare(
  scope: Construct,
  checks: Checks,
  reading: Reading<Declaring>,
  options: DeclareOptions,
): Declared {
  const { input, given } = reading;
  const konlet = isKonlet(input.runtime);
  const { services, hasCanary = false } = options;
  checkReleases(checks, services, { konlet, hasCanary });
  checkContainers(checks, given, services);
  checkServices(checks, services);
  const isInGroup = isGiven(options.agentOptions?.healthPort ?? null);
  checkSchedules(checks, services, isInGroup);
  checkVolumesTogether(checks, hasCanary === false ? given : ofMainRevision(given));
  if (hasCanary !== false) checkVolumesTogether(checks, ofCanary(given), "canary_");
  checkOwnMetadata(checks, input.metadata, konlet);
  if (options.konletText === undefined) checkKonletSupport(checks, given, konlet);
  const locked = lockedImages(scope, checks, input.imageLockFile, imageUsers(given));
  const pinnedImages = named(scope, "pinned_images", merge(options.pins ?? {}, locked));
  // A module's inputs have their types by now, but a construct's tokens may be anything.
  const inputChecked = checks.module ? null : checks.conclude("input");
  if (options.konletText === undefined) warn(scope, checks, reading, pinWith(pinnedImages));

  const disposablePaths = named(scope, "disposable_paths", disposablePathsForAgent(given, isInGroup), DISPOSABLE);
  const chosen = withoutNulls({
    rollback: input.rollback,
    reportLogs: input.reportLogs,
    disposablePaths: when(hasAny(disposablePaths), disposablePaths),
    ...options.agentOptions,
  });
  const ofVm = named(scope, "vm_options", chosen, "How to deploy, which is no part of the revision.");
  const restartsAll = named(scope, "restarts_all", when(konlet, "with a gap in service", options.restartsAll ?? null));
  const described = describe(scope, {
    releases: hasCanary === false ? ["main"] : ["main", "canary"],
    services,
    pinnedImages,
    restartsEach: isNull(restartsAll),
  });
  const declareRelease = (where: Construct, release: Value, prefix: string): Declared =>
    declareOne(where, checks, input, {
      ...options,
      ofVm,
      inputChecked,
      prefix,
      release,
      description: described(release),
    });

  const main = declareRelease(scope, "main", "");
  const restart = when(isSet(restartsAll), text`${restartsAll} (${substring(main.revision, 0, 8)})`);
  const view = { ...main.view, restart, metadata: ownMetadata(input) };
  if (hasCanary === false) return { ...main, view };

  // A module cannot leave its second declaration out, so with no canary that is of the group's own release.
  const canaryScope = new Prefix(scope, "canary");
  const canary = declareRelease(canaryScope, when(hasCanary, "canary", "main"), "canary_");
  definePlanView(canaryScope, hasCanary, canary.view);
  return { ...main, view, canary };
}

/** The user's own entries, among them `user-data` as it was written. */
function ownMetadata({ metadata }: Input<Declaring>): Value {
  const comment = "Your own entries, with passwords marked. It picks by index, as a conditional would mark them all.";
  return writtenOnce("own_metadata", hiddenEntries(metadata), comment);
}

function checkReleases(checks: Checks, { byPath }: Services, { konlet, hasCanary }: ValueMap): void {
  const { say } = checks;
  checks.about("What is to run.");
  const releases = mapToList(byPath, "service", (service) => get(service, "release"));
  checks.refuse(not(contains(releases, "main")), "there is nothing to run; give container, services or both");
  checks.refuse(
    and(hasCanary, not(contains(releases, "canary"))),
    "canary has nothing to run; give it container, services or both",
  );
  checks.refuse(
    and(
      konlet,
      contains(
        mapToList(byPath, "service", (service) => get(service, "isInServices")),
        true,
      ),
    ),
    say`services is not something that konlet can do; use container, or set runtime to "agent"`,
  );
}

/** How to deploy each of a release's `services`, by name. */
function serviceOptions({ byPath }: Services, release: Value): Value {
  return mapToObject(
    byPath,
    "service",
    (service) => [
      get(service, "goesBy"),
      withoutNulls({
        overlap: when(get(service, "overlaps"), true),
        overlapSharesDisks: when(get(service, "overlapSharesDisks"), true),
        drainSeconds: get(service, "drainSeconds"),
        rollback: get(service, "rollback"),
      }),
    ],
    (service) => revealed(and(get(service, "isInServices"), equals(get(service, "release"), release))),
  );
}

interface OneDeclaration extends DeclareOptions {
  readonly release: Value;
  readonly description: Description;
  /** The options that are not a service's own. */
  readonly ofVm: Value;
  readonly inputChecked: Value;
  readonly prefix: string;
}

function declareOne(
  scope: Construct,
  checks: Checks,
  input: Input<Declaring>,
  { description, inputChecked, prefix, ...options }: OneDeclaration,
): Declared {
  const konlet = isKonlet(input.runtime);
  const spec = local(
    scope,
    "spec",
    after(inputChecked, merge(description.spec, options.machineSpec ?? null)),
    "Terraform sorts an object's keys, so equal meaning gives equal JSON, and so an equal revision.",
  );
  const revision = local(scope, "revision", revealed(call("sha256", call("jsonencode", { spec }))));
  const shortRevision = substring(revision, 0, 12);

  const ofServices = named(scope, "service_options", serviceOptions(options.services, options.release));
  const format = when(hasAny(ofServices), DECLARATION_FORMAT.withServices, DECLARATION_FORMAT.plain);
  const agentOptions = named(
    scope,
    "agent_options",
    merge(options.ofVm, when(hasAny(ofServices), { services: ofServices })),
  );
  const declaration = { format, revision, spec, options: agentOptions };
  const agent = konlet === true ? undefined : agentMetadata(scope, input, declaration, description.sensitivePaths);
  const isHidden =
    konlet !== false &&
    (options.isKeptPrivate ?? local(scope, "konlet_has_password", hasKonletPassword(spec, description.envFileNames)));
  const forKonlet = {
    [KEYS.konletDeclaration]: options.konletText ?? hiddenIf(isHidden, konletDeclaration(spec, shortRevision)),
    [KEYS.konletRestart]: hiddenIf(isHidden, konletRestartSettings(spec, input.reportLogs)),
  };
  const ours = when(
    konlet,
    konlet !== false && local(scope, "konlet_metadata", forKonlet, FOR_KONLET),
    agent?.metadata,
  );
  const entries = local(
    scope,
    "metadata_entries",
    merge(...(options.defaultMetadata ?? []), ownMetadata(input), { [KEYS.revision]: revision }, ours),
  );
  checkMetadataSize(checks, entries, when(konlet, {}, agent?.size), prefix);
  const checked = after(checks.conclude(`${prefix}size`), entries);
  const metadata = local(scope, "metadata", checked, "The entries, but not before the inputs have been checked.");
  return { revision, shortRevision, metadata, view: { runs: description.view, options: agentOptions } };
}

function agentMetadata(
  scope: Construct,
  input: Input<Declaring>,
  declaration: ValueMap,
  sensitivePaths: Value,
): { metadata: Value; size: Value } {
  const { bundle, version } = shippedAgent(scope);
  const code = shippedFile(scope, "agent.json", () => bundle);
  const size = { [KEYS.agent]: bundle.length };
  const ownUserData = ownEntry(input.metadata, "user-data", "");
  const metadata = {
    // Sensitive even with no password in it, as the plan would print one that it has just lost.
    [KEYS.declaration]: call("sensitive", call("jsonencode", declaration)),
    [KEYS.sensitive]: sensitiveFields(sensitivePaths, declaration.revision),
    // Sensitive only to keep pages of code out of every plan.
    [KEYS.agent]: call("sensitive", code),
    [KEYS.agentVersion]: version,
    "user-data": call("sensitive", userDataWithAgent(scope, writtenOnce("own_user_data", ownUserData))),
    "enable-guest-attributes": "TRUE",
  };
  return { metadata: local(scope, "agent_metadata", metadata, FOR_AGENT), size };
}

/** Some versions call an unknown value not sensitive. The revision is unknown then, and so the whole text is. */
function sensitiveFields(fields: Value, revision: Value): Value {
  const json = call("jsonencode", { revision, fields });
  return isKnown(fields) ? json : revealed(when(isNull(fields), "", json));
}

function warn(
  scope: Construct,
  checks: Checks,
  { input, given }: Reading<Declaring>,
  pin: (image: Value) => Value,
): void {
  warnOfDeprecation(scope, checks, isKonlet(input.runtime));
  checks.warnEach(imageUsers(given), (container, path) => {
    const image = get(container, "image");
    return {
      when: and(isSet(image), matches(pin(image), UNTAGGED_OR_LATEST)),
      message: checks.say`${path}.image ${quoted(image)} follows "latest", and pushing that again does not redeploy; use a version tag or a digest, or pin it with <imageLockFile>`,
    };
  });
}
