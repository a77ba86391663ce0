const AT_ONCE = 8;

/** `Promise.all` over a map, a few at a time, so that a long list does not run into rate limits. */
export async function mapConcurrently<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const queue = items.entries();
  const worker = async (): Promise<void> => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, worker));
  return results;
}

/** Makes `load` run once for each key. Later callers share the first one's promise. */
export function oncePerKey<Result>(load: (key: string) => Promise<Result>): (key: string) => Promise<Result> {
  const started = new Map<string, Promise<Result>>();
  return (key) => {
    const result = started.get(key) ?? load(key);
    started.set(key, result);
    return result;
  };
}
