// The order of a run: what the VMs share, and then four stories side by side.
import { messageOf } from "../../../src/cli/terminal";
import { tellGroupStory } from "./group";
import { tellSingleStory } from "./single";
import { tellStackStory } from "./stack";
import type { Stage } from "./stage";
import { tellVmStory } from "./vm";

/** Never throws, and ends only when no apply runs, so that the clean-up can follow. */
export async function tellStories(stage: Stage): Promise<void> {
  const { sourceRange, secret } = stage.settings;
  const base = await stage.evidence.gather("base", () =>
    stage.apply("base", "create the network, the account and the secret", { source_range: sourceRange, secret }),
  );
  if (!base?.isGreen) return;
  await Promise.all(
    [tellVmStory, tellStackStory, tellGroupStory, tellSingleStory].map((tell) =>
      tell(stage).catch((error) => stage.signal.aborted || stage.say(`Some checks are lost: ${messageOf(error)}`)),
    ),
  );
}
