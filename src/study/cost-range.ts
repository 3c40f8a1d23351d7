import { groupBy, sumOf } from "../base/collections.ts";
import type { Settings, Spec } from "../evaluate/settings.ts";
import type { Prices } from "../results/store/record.ts";

export type CostRange = Readonly<{ low: number; high: number }>;

/** An attempt that is still to be made, and one that was. Costs differ most between the levels of samples. */
export type Coming = Readonly<{ level: string; codeBytes: number }>;
export type Paid = Readonly<{ level: string; usd: number }>;

/** Fewer attempts than this say little of their own spread. */
const ENOUGH_ATTEMPTS = 5;
/** Costs have a long tail, so this is wider than a normal 95% interval. */
const STANDARD_ERRORS = 3;
/** Before any attempt at a level, those of other levels stand in for it within these factors. */
const OTHER_LEVEL = { low: 0.25, high: 4 };
const FEW_ATTEMPTS = { low: 0.5, high: 2 };

const BYTES_OF_A_TOKEN = 4;
const SHORT_ATTEMPT = { replies: 3, outputTokens: 100, mostReadTokens: 2000 };
const LONG_ATTEMPT = { replies: 25, outputTokens: 1000, mostReadTokens: 100_000 };

export const ASSUMPTIONS =
  `no finished attempt, so a guess from the samples' sizes: ${SHORT_ATTEMPT.replies} replies of ${SHORT_ATTEMPT.outputTokens} ` +
  `tokens an attempt at least, and ${LONG_ATTEMPT.replies} of ${LONG_ATTEMPT.outputTokens} that read all the code at most`;

/** Mutations and a manifest add to the code, and a model may reason at length. */
const SHORT_QUESTION = { growth: 1, outputTokens: 20 };
const LONG_QUESTION = { growth: 4, outputTokens: 4000 };

export const QUESTION_ASSUMPTIONS =
  `no reply yet, so a guess from the samples' sizes: one request each, with ${SHORT_QUESTION.outputTokens} to ` +
  `${LONG_QUESTION.outputTokens} tokens of reply, and code that mutations make up to ${LONG_QUESTION.growth} times as long`;

export function sumRanges(ranges: readonly CostRange[]): CostRange {
  return { low: sumOf(ranges, ({ low }) => low), high: sumOf(ranges, ({ high }) => high) };
}

/** What `coming` will cost together, if it goes like `paid`, which must not be empty. */
export function rangeFromAttempts(coming: readonly Coming[], paid: readonly Paid[]): CostRange {
  const ofLevel = ([level, { length: count }]: [string, Coming[]]): CostRange => {
    const alike = paid.filter((attempt) => attempt.level === level);
    const costs = (alike.length > 0 ? alike : paid).map(({ usd }) => usd);
    const mean = sumOf(costs, (usd) => usd) / costs.length;
    const variance = sumOf(costs, (usd) => (usd - mean) ** 2) / Math.max(1, costs.length - 1);
    // The coming attempts vary, and so does the mean that the paid ones gave.
    const margin = STANDARD_ERRORS * Math.sqrt(variance * (count + count ** 2 / costs.length));
    const factors =
      alike.length === 0 ? OTHER_LEVEL : alike.length < ENOUGH_ATTEMPTS ? FEW_ATTEMPTS : { low: 1, high: 1 };
    const total = mean * count;
    return {
      low: Math.max(0, Math.min(total - margin, total * factors.low)),
      high: Math.max(total + margin, total * factors.high),
    };
  };
  return sumRanges([...groupBy(coming, ({ level }) => level)].map(ofLevel));
}

/** By `ASSUMPTIONS`. Each request sends the whole conversation again, and no cache is counted on. */
export function rangeFromSizes(
  coming: readonly Coming[],
  prompt: string,
  settings: Settings,
  prices: Prices,
): CostRange {
  const costOf = (codeBytes: number, attempt: typeof SHORT_ATTEMPT): number => {
    const replies = Math.min(attempt.replies, Math.floor((settings.messageLimit - 1) / 2));
    const output = Math.min(attempt.outputTokens, settings.maxOutputTokens ?? Infinity);
    const read = Math.min(codeBytes / BYTES_OF_A_TOKEN, attempt.mostReadTokens);
    let [tokens, usd] = [0, 0];
    for (let reply = 0; reply < replies && tokens < (settings.tokenLimit ?? Infinity); reply++) {
      const input = prompt.length / BYTES_OF_A_TOKEN + (reply > 0 ? read : 0) + reply * output;
      tokens += input + output;
      usd += (input * prices.input + output * prices.output) / 1e6;
    }
    return usd;
  };
  const ranges = coming.map(({ codeBytes }) => [costOf(codeBytes, SHORT_ATTEMPT), costOf(codeBytes, LONG_ATTEMPT)]);
  return sumRanges(ranges.map((ends) => ({ low: Math.min(...ends), high: Math.max(...ends) })));
}

/** By `QUESTION_ASSUMPTIONS`. */
export function rangeOfQuestions(coming: readonly Coming[], codeLimit: number, spec: Spec, prices: Prices): CostRange {
  const costOf = ({ growth, outputTokens }: typeof SHORT_QUESTION): number =>
    sumOf(coming, ({ codeBytes }) => {
      const input = (spec.prompt.length + Math.min(codeBytes * growth, codeLimit)) / BYTES_OF_A_TOKEN;
      const output = Math.min(outputTokens, spec.settings.maxOutputTokens ?? Infinity);
      return (input * prices.input + output * prices.output) / 1e6;
    });
  return { low: costOf(SHORT_QUESTION), high: costOf(LONG_QUESTION) };
}
