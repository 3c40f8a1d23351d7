import type { Attempt } from "../records/record.ts";
import { sumOf } from "./collections.ts";

/** Totals over attempts. Errored ones count too: they were paid for. */
export interface Spending {
  readonly attempts: number;
  readonly input_tokens: number;
  readonly output_tokens: number;
  readonly cache_read_tokens: number;
  readonly cache_write_tokens: number;
  readonly reasoning_tokens: number;
  /** Null unless every attempt that used tokens has a price. */
  readonly cost_usd: number | null;
  /** The attempts' durations added up, not the time on the wall. */
  readonly seconds: number;
}

export type Spent = Pick<Attempt, "usage" | "costUsd" | "durationMs">;

export function spendingOf(attempts: readonly Spent[]): Spending {
  const isPriced =
    attempts.some(({ costUsd }) => costUsd !== undefined) &&
    attempts.every(({ costUsd, usage }) => costUsd !== undefined || usage.inputTokens + usage.outputTokens === 0);
  return {
    attempts: attempts.length,
    input_tokens: sumOf(attempts, ({ usage }) => usage.inputTokens),
    output_tokens: sumOf(attempts, ({ usage }) => usage.outputTokens),
    cache_read_tokens: sumOf(attempts, ({ usage }) => usage.cacheReadTokens),
    cache_write_tokens: sumOf(attempts, ({ usage }) => usage.cacheWriteTokens),
    reasoning_tokens: sumOf(attempts, ({ usage }) => usage.reasoningTokens),
    cost_usd: isPriced ? sumOf(attempts, ({ costUsd }) => costUsd ?? 0) : null,
    seconds: sumOf(attempts, ({ durationMs }) => durationMs) / 1000,
  };
}
