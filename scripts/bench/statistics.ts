export interface Summary {
  readonly median: number;
  readonly min: number;
  readonly max: number;
}

export function summarize(samples: readonly number[]): Summary {
  if (samples.length === 0) throw new Error("There are no samples to summarize.");
  const sorted = samples.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  const median = (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
  return { median, min: sorted[0], max: sorted[sorted.length - 1] };
}

/**
 * Measures each contender `runs` times, and gives a list of results for each. They take turns, and each round starts
 * with the next one, so that neither a drift in the machine's speed nor the place in a round favours any.
 */
export async function inTurn<Contender, Result>(
  contenders: readonly Contender[],
  runs: number,
  measure: (contender: Contender) => Promise<Result>,
): Promise<Result[][]> {
  const results = contenders.map((): Result[] => []);
  for (let round = 0; round < runs; round++) {
    for (let turn = 0; turn < contenders.length; turn++) {
      const index = (round + turn) % contenders.length;
      results[index].push(await measure(contenders[index]));
    }
  }
  return results;
}
