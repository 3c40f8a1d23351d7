import { setTimeout as sleep } from "node:timers/promises";

const RETRY_INTERVAL_MS = 500;

/** Between half of `ms` and all of it, so that those who failed together do not come back together. */
export function withJitter(ms: number): number {
  return ms * (0.5 + Math.random() / 2);
}

/** Such as "2026-01-31 22:05:09 UTC". */
export function describeTime(epochMs: number): string {
  return new Date(Math.min(epochMs, 8.64e15))
    .toISOString()
    .replace("T", " ")
    .replace(/\.\d+Z$/, " UTC");
}

export interface Patience {
  readonly limitMs: number;
  readonly signal?: AbortSignal;
  /** Called at the first failure. */
  onWait(error: unknown): void;
}

/** Does `work` again for as long as it fails in a way that `mayPass`. Past the limit it throws the last failure. */
export async function keepTrying<T>(
  work: () => T | Promise<T>,
  mayPass: (error: unknown) => boolean,
  { limitMs, signal, onWait }: Patience,
): Promise<T> {
  let deadline: number | undefined;
  for (;;) {
    try {
      return await work();
    } catch (error) {
      signal?.throwIfAborted();
      if (!mayPass(error) || Date.now() >= (deadline ?? Date.now() + limitMs)) throw error;
      if (deadline === undefined) onWait(error);
      deadline ??= Date.now() + limitMs;
      await sleep(RETRY_INTERVAL_MS, undefined, { signal });
    }
  }
}

/** Stops waiting when the signal fires. The work itself goes on, since others may share it. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}
