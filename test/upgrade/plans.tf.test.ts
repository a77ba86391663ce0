// What Terraform makes of the current library over state that a release wrote. The tests of a run go in order.
import { ComputeInstanceTemplate } from "@cdktf/provider-google/lib/compute-instance-template";
import { Fn } from "cdktf";
import { Runtime } from "../../src";
import { agentBundle, agentVersion } from "../../src/constructs/declaration/agent-files";
import { helloApp, Sandbox } from "../sandbox";
import { tools } from "../sandbox/tools";
import { type Deployment, moduleSource, useBothFaces } from "../support/both-faces";
import { checkOut, CURRENT, FIRST_RELEASE, type Library, RELEASES } from "../support/history";
import { matrix } from "../support/matrix";
import { snippets } from "../support/snippets";
import { type Face, type Plan, Workspace } from "../support/workspace";

const AGENT_KEYS = [
  "container-vm-agent",
  "container-vm-agent-version",
  "container-vm-sensitive",
  "container-vm-wait-seconds",
];
// An option is no part of the revision, and restarts nothing.
const NEW_OPTION = '"replacesVm":true,';
const BOOT_IMAGE = "cos-cloud/cos-stable";

const [FIRST, NEXT] = [`${helloApp}:1.0`, `${helloApp}:2.0`];

/** With the next image, one face's second group goes from the agent to konlet, and the other's goes the other way. */
function deployment(image: string, leaving: Face, hasProxy: boolean): Deployment {
  return ({ face, library, sensitive }) => {
    const zone = "us-central1-a";
    const container = {
      image,
      env: { GREETING: "hello", TOKEN: sensitive("not for the plan"), DB_PASSWORD: "not for the plan" },
    };
    // With no members, the real wait passes without a VM.
    const group = { zone, size: 0 };
    const runtime = (face === leaving) === (image === FIRST) ? Runtime.AGENT : Runtime.KONLET;
    const vm = { zone, waitForDeploy: false };
    // No image, the one that a declaration leaves out, and today's default.
    const proxied = (hasProxy ? [undefined, "traefik:v3.7.1", "traefik:v3.7.15"] : []).map((proxyImage, index) => ({
      ...{ name: `shop-${face}-${index}`, ...vm, overlap: true },
      container: {
        ...container,
        proxy: { port: 8080, domains: ["shop.example.com"], image: proxyImage },
        beforeDeploy: [{ name: "migrate", args: ["migrate"] }],
      },
    }));
    return {
      vms: [{ name: `web-${face}`, ...vm, container, redeploy: library.Redeploy.REPLACE }, ...proxied],
      groups: [
        { name: `api-${face}`, ...group, container },
        { name: face === leaving ? "leaving" : "joining", ...group, runtime, container: { image: FIRST } },
      ],
    };
  };
}

/** The lines that docs/existing-vms.md gives for a template of the user's own. */
function documented(language: string, lines: RegExp): string[] {
  const [, code] = snippets(`${language} fragment`).find(([, code]) => code.includes("container-vm-sensitive"))!;
  return code.match(lines)!;
}

function ownTemplate(name: string, source: string, inputs: string): string {
  return `module "${name}" {
  source = "${source}"
  ${inputs}
}
resource "google_compute_instance_template" "${name}" {
  name_prefix  = "${name}-"
  machine_type = "e2-small"
  metadata     = module.${name}.metadata
  disk { source_image = "${BOOT_IMAGE}" }
  network_interface { network = "default" }
  ${documented("hcl", /lifecycle \{[^}]*\}/)[0]}
}
`;
}

const RUNS = [
  { program: "terraform", format: "hcl", googleProvider: 6, leaving: "constructs" },
  { program: "oldestTerraform", format: "json", googleProvider: 6, leaving: "modules" },
  { program: "tofu", format: "json", googleProvider: 7, leaving: "constructs" },
] as const;

// The programs and the providers differ in the same ways for every release, so a later one takes only the first run.
const CASES = RELEASES.flatMap((release) =>
  (release === FIRST_RELEASE ? RUNS : [RUNS[0]]).map((run) => ({ ...release, ...run })),
);

describe.each(matrix(CASES))(
  "from $version, with $program, provider $googleProvider and constructs as $format",
  ({ commit, program, format, googleProvider, leaving }) => {
    let sandbox: Sandbox;
    let workspace: Workspace;
    let upgrade: Plan;
    const isFirst = commit === FIRST_RELEASE.commit;
    const vmCount = isFirst ? 2 : 8;

    function use(library: Library, image: string): Workspace {
      useBothFaces(workspace, library, deployment(image, leaving, !isFirst), {
        format,
        more: (stack) => {
          // CDKTF asks for the very version that its bindings were made from.
          if (googleProvider === 7) stack.addOverride("terraform.required_providers.google.version", ">= 7");
          const container = { image, env: { TOKEN: Fn.sensitive("not for the plan") } };
          new ComputeInstanceTemplate(stack, "own-construct", {
            ...{ namePrefix: "own-construct-", machineType: "e2-small" },
            ...{ disk: [{ sourceImage: BOOT_IMAGE }], networkInterface: [{ network: "default" }] },
            metadata: new library.constructs.ContainerDeclaration(stack, "declaration", { container }).metadata,
            lifecycle: { createBeforeDestroy: true, ignoreChanges: documented("ts", /metadata\[.*\]/g) },
          });
        },
      });
      const source = (name: string) => moduleSource(workspace, library, name);
      const container = `container = { image = "${image}" }`;
      return workspace.addFile(
        "own.tf",
        ownTemplate("own-module", source("container-declaration"), container) +
          ownTemplate("own-compat", source("upstream-compat"), `runtime = "agent"\n${container}`),
      );
    }

    function templateMetadata(name: string): Record<string, string> {
      const templates = sandbox.google.resources("instanceTemplate").filter((each) => each.name.startsWith(name));
      expect(templates).toHaveLength(1);
      return Object.fromEntries(templates[0].properties.metadata.items.map(({ key, value }: any) => [key, value]));
    }

    beforeAll(async () => {
      sandbox = await Sandbox.start({ machines: false, timeScale: 0.01, googleProvider });
      workspace = new Workspace(sandbox, tools[program]);
      await use(await checkOut(commit, sandbox.directory), FIRST).apply();
      upgrade = await use(CURRENT, FIRST).plan();
    });
    afterAll(() => sandbox.stop());

    test("no template or version changes, and VMs are updated in place, even those that a revision replaces", () => {
      // An update that only marks a value sensitive reaches no provider.
      const isIdle = ({ actions, before, after }: any) =>
        actions.length === 1 && JSON.stringify(before) === JSON.stringify(after);
      const changed = (type: RegExp) =>
        upgrade.json.resource_changes.filter((each: any) => type.test(each.type) && !isIdle(each.change));
      const actions = (type: RegExp) => changed(type).map(({ change }: any) => change.actions.join());
      expect(actions(/^google_compute_(instance_template|firewall)$/)).toEqual([]);
      expect(actions(/^google_compute_instance$/)).toEqual(Array(vmCount).fill("update"));
      expect(actions(/^google_/)).not.toContainEqual(expect.stringContaining("delete"));
      // After the first release, the three groups with the agent get a check of their own to heal by.
      expect(changed(/group_manager$/)).toHaveLength(isFirst ? 3 : 0);
      for (const { change } of changed(/group_manager$/)) {
        expect({ ...change.after, auto_healing_policies: null }).toEqual({
          ...change.before,
          auto_healing_policies: null,
        });
      }
      expect(upgrade.output).not.toContain("not for the plan");
    });

    test("of a VM only the agent changes, and not its revision, its declaration or its user data", () => {
      const changes = upgrade.json.resource_changes.filter(({ type }: any) => type === "google_compute_instance");
      const withoutAgent = (instance: any) => ({
        ...instance,
        metadata: Object.entries<string>(instance.metadata)
          .filter(([key]) => !AGENT_KEYS.includes(key))
          .map(([key, value]) => [key, value.replace(NEW_OPTION, "")]),
      });
      expect(changes).toHaveLength(vmCount);
      for (const { change } of changes) {
        expect(withoutAgent(change.after)).toEqual(withoutAgent(change.before));
        expect(change.after.metadata["container-vm-agent"]).toBe(agentBundle());
      }
    });

    test("the next template has the new agent", async () => {
      await use(CURRENT, NEXT).apply();
      for (const name of ["api-constructs", "api-modules", "own-construct", "own-module", "own-compat"]) {
        expect(templateMetadata(name)).toMatchObject({
          "container-vm-agent": agentBundle(),
          "container-vm-agent-version": agentVersion(agentBundle()),
          "container-vm-declaration": expect.stringContaining(NEXT),
        });
      }
      const marks = program === "oldestTerraform" ? "" : expect.stringContaining("env.TOKEN");
      expect(templateMetadata("api-modules")["container-vm-sensitive"]).toEqual(marks);
    });

    test("another runtime removes or adds the agent", () => {
      const konlet = templateMetadata("leaving");
      expect(konlet).toHaveProperty("gce-container-declaration");
      expect(AGENT_KEYS.filter((key) => key in konlet)).toEqual([]);
      expect(templateMetadata("joining")["container-vm-agent"]).toBe(agentBundle());
    });
  },
);
