interface Capacity<T> {
  /** The most items under way at once. */
  readonly count: number;
  /** The most that they may weigh together. A heavier item is worked on alone. */
  readonly weight: number;
  weightOf(item: T): number;
}

/** Starts `work` on the first item that fits, again and again. After an error it only waits for those under way. */
export async function workThrough<T>(
  items: readonly T[],
  capacity: Capacity<T>,
  work: (item: T) => Promise<void>,
): Promise<void> {
  const waiting = items.map((item) => ({ item, weight: Math.min(capacity.weightOf(item), capacity.weight) }));
  const running = new Set<Promise<void>>();
  const errors: unknown[] = [];
  let free = capacity.weight;
  while (waiting.length > 0 && errors.length === 0) {
    const next = running.size < capacity.count ? waiting.find(({ weight }) => weight <= free) : undefined;
    if (next === undefined) {
      await Promise.race(running);
      continue;
    }
    waiting.splice(waiting.indexOf(next), 1);
    free -= next.weight;
    const task: Promise<void> = work(next.item)
      .catch((error) => void errors.push(error))
      .finally(() => {
        free += next.weight;
        running.delete(task);
      });
    running.add(task);
  }
  await Promise.all(running);
  if (errors.length > 0) throw errors[0];
}
