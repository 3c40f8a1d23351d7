export interface Capacity<T> {
  /** The most items under way at once. */
  readonly count: number;
  /** The most that they may weigh together. Two always may, so that one can compile while the other is rewritten. */
  readonly weight: number;
  weightOf(item: T): number;
}

/** Starts `work` on each item in order. After an error it starts no more, and throws once the others have ended. */
export async function workThrough<T>(
  items: Iterable<T>,
  capacity: Capacity<T>,
  work: (item: T) => Promise<void>,
): Promise<void> {
  const running = new Set<Promise<void>>();
  const errors: unknown[] = [];
  let load = 0;
  for (const item of items) {
    const weight = capacity.weightOf(item);
    while (running.size >= capacity.count || (running.size >= 2 && load + weight > capacity.weight)) {
      await Promise.race(running);
    }
    if (errors.length > 0) break;
    load += weight;
    const task: Promise<void> = work(item)
      .catch((error) => void errors.push(error))
      .finally(() => {
        load -= weight;
        running.delete(task);
      });
    running.add(task);
  }
  await Promise.all(running);
  if (errors.length > 0) throw errors[0];
}
