import { sumOf } from "../../base/collections.ts";
import type { Attempt, Run, RunInfo } from "../store/record.ts";
import { totalTokens } from "../store/usage.ts";

/** Totals over the recorded attempts. Errored ones count too: they were paid for. */
export interface AttemptSpending {
  readonly attempts: number;
  /** Attempts whose earlier tries errored or were interrupted. */
  readonly made_again: number;
  readonly input_tokens: number;
  readonly output_tokens: number;
  readonly cache_read_tokens: number;
  readonly cache_write_tokens: number;
  readonly reasoning_tokens: number;
  /** The server reported no usage for some reply, so the token counts are too low. */
  readonly usage_unknown: boolean;
  /** Null unless the usage is known, and every attempt that used tokens has a price. */
  readonly cost_usd: number | null;
  /** The attempts' durations added up, not the time on the wall. */
  readonly seconds: number;
}

/** The billed figures also count failed requests, and tries that left no record. */
export interface Spending extends AttemptSpending {
  readonly billed_input_tokens: number;
  readonly billed_output_tokens: number;
  readonly billed_usage_unknown: boolean;
  readonly billed_usd: number | null;
  /** Replies that broke off before the server had reported their usage. The provider may bill them too. */
  readonly broken_replies: number;
}

export type Spent = Pick<Attempt, "usage" | "usageUnknown" | "costUsd" | "durationMs" | "tryNumber">;

/** A system message and the prompt come before the first reply. */
const OPENING_MESSAGES = 2;

/** No reply is free of input tokens, so zeros beside a model's replies stand for a usage that was not reported. */
export function markUnknownUsage(attempt: Attempt, { subject }: Pick<RunInfo, "subject">): Attempt {
  const { usage, messageCount, stopReason } = attempt;
  const hadReply = subject.kind === "model" && messageCount > (stopReason === "errored" ? OPENING_MESSAGES : 0);
  const isUnknown = attempt.usageUnknown || (hadReply && usage.inputTokens === 0);
  return isUnknown ? { ...attempt, usageUnknown: true, costUsd: undefined } : attempt;
}

export async function spendingOfRun(run: Run): Promise<Spending> {
  const spent = spendingOf(run.attempts.map((attempt) => markUnknownUsage(attempt, run.info)));
  const bill = await run.readBill?.();
  const isUnknown = spent.usage_unknown || (bill?.usageUnknown ?? false);
  const cost = bill ? bill.costUsd : spent.cost_usd;
  return {
    ...spent,
    billed_input_tokens: bill?.usage.inputTokens ?? spent.input_tokens,
    billed_output_tokens: bill?.usage.outputTokens ?? spent.output_tokens,
    billed_usage_unknown: isUnknown,
    billed_usd: isUnknown ? null : cost,
    broken_replies: bill?.brokenReplies ?? 0,
  };
}

export function spendingOf(attempts: readonly Spent[]): AttemptSpending {
  const isUnknown = attempts.some(({ usageUnknown }) => usageUnknown);
  const isPriced =
    attempts.some(({ costUsd }) => costUsd !== undefined) &&
    attempts.every(({ costUsd, usage }) => costUsd !== undefined || totalTokens(usage) === 0);
  return {
    attempts: attempts.length,
    made_again: attempts.filter(({ tryNumber = 1 }) => tryNumber > 1).length,
    input_tokens: sumOf(attempts, ({ usage }) => usage.inputTokens),
    output_tokens: sumOf(attempts, ({ usage }) => usage.outputTokens),
    cache_read_tokens: sumOf(attempts, ({ usage }) => usage.cacheReadTokens),
    cache_write_tokens: sumOf(attempts, ({ usage }) => usage.cacheWriteTokens),
    reasoning_tokens: sumOf(attempts, ({ usage }) => usage.reasoningTokens),
    usage_unknown: isUnknown,
    cost_usd: isPriced && !isUnknown ? sumOf(attempts, ({ costUsd }) => costUsd ?? 0) : null,
    seconds: sumOf(attempts, ({ durationMs }) => durationMs) / 1000,
  };
}
