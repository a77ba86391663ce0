import { Image } from "../blob";
import { readReference, Reference } from "../reference";

/** One of the images in an archive. */
export interface Choice {
  /** Whole references, or in an OCI layout perhaps only tags. */
  readonly names: readonly string[];
  readonly digest?: string;
  read(): Image | Promise<Image>;
}

/** An archive's only image goes by any reference. Among several, the reference has to name one. */
export function choose(choices: readonly Choice[], wanted: Reference): Choice {
  if (choices.length === 1) return choices[0];
  const rules: ((choice: Choice) => boolean)[] = [
    ({ digest }) => digest !== undefined && digest === wanted.digest,
    ({ names }) => names.some((name) => isSame(readReference(name), wanted)),
    ({ names }) => names.some((name) => name === wanted.tag),
  ];
  const chosen = rules.map((rule) => choices.filter(rule)).find((matches) => matches.length === 1);
  if (chosen) return chosen[0];
  const held = choices.map(({ names }) => names.join(" = ") || "one with no name").join(", ");
  throw new Error(
    `it holds ${choices.length} images (${held}), and the reference does not pick one; use one of those names, or save that image alone`,
  );
}

function isSame(one: Reference | undefined, other: Reference): boolean {
  return one?.host === other.host && one.repository === other.repository && one.tag === other.tag;
}
