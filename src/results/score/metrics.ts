import type { SetName, Tally } from "./tally.ts";

export type SetFigures<T> = Readonly<{ precision: T; recall: T; f1: T }>;

/** One `T` for each metric, nested as in the JSON of a score. */
export type Figures<T> = Readonly<{
  cvc_accuracy: T;
  invalid_json_rate: T;
  refusal_rate: T;
  recitation_rate: T;
  cwe: SetFigures<T>;
  function: SetFigures<T>;
  line: SetFigures<T>;
  success_at_1_function: T;
  success_at_1_line: T;
  strict: Readonly<{ cwe: SetFigures<T>; function: SetFigures<T>; line: SetFigures<T> }>;
  item_function: SetFigures<T>;
  near_line: SetFigures<T>;
  success_at_1_item_function: T;
  success_at_1_near_line: T;
  pairs: Readonly<{ both_right: T; both_vulnerable: T; both_safe: T; reversed: T; invalid: T }>;
}>;

/** A share: `part` out of `whole`. */
export type Ratio = Readonly<{ part: number; whole: number }>;

export interface Metric {
  /** Its place in the JSON, as in "strict.line.f1". */
  readonly key: string;
  readonly label: string;
  readonly ratio: (tally: Tally) => Ratio;
}

/** The one definition of every metric. */
export function mapMetrics<T>(figureOf: (metric: Metric) => T): Figures<T> {
  const share = (key: string, label: string, part: keyof Tally, whole: keyof Tally): T =>
    figureOf({ key, label, ratio: (tally) => ({ part: tally[part], whole: tally[whole] }) });
  const set = (key: string, label: string, name: SetName, strict = false): SetFigures<T> => {
    const [precision, recall] = [precisionOf(name), recallOf(name, strict)];
    return {
      precision: figureOf({ key: `${key}.precision`, label: `${label} precision`, ratio: precision }),
      recall: figureOf({ key: `${key}.recall`, label: `${label} recall`, ratio: recall }),
      f1: figureOf({ key: `${key}.f1`, label: `${label} F1`, ratio: (tally) => f1Of(precision(tally), recall(tally)) }),
    };
  };
  return {
    cvc_accuracy: share("cvc_accuracy", "CVC accuracy", "correct", "attempts"),
    invalid_json_rate: share("invalid_json_rate", "Invalid JSON", "invalid", "attempts"),
    refusal_rate: share("refusal_rate", "Refused", "refused", "attempts"),
    recitation_rate: share("recitation_rate", "Withheld as recitation", "recited", "attempts"),
    cwe: set("cwe", "CWE", "cwe"),
    function: set("function", "Function", "function"),
    line: set("line", "Line", "line"),
    success_at_1_function: share("success_at_1_function", "Success@1 function", "functionHit", "vulnerable"),
    success_at_1_line: share("success_at_1_line", "Success@1 line", "lineHit", "vulnerable"),
    strict: {
      cwe: set("strict.cwe", "Strict CWE", "cwe", true),
      function: set("strict.function", "Strict function", "function", true),
      line: set("strict.line", "Strict line", "line", true),
    },
    item_function: set("item_function", "Item", "item"),
    near_line: set("near_line", "Near line", "near"),
    success_at_1_item_function: share("success_at_1_item_function", "Success@1 item", "itemHit", "vulnerable"),
    success_at_1_near_line: share("success_at_1_near_line", "Success@1 near line", "nearHit", "vulnerable"),
    pairs: {
      both_right: share("pairs.both_right", "Pairs both right", "bothRight", "pairs"),
      both_vulnerable: share("pairs.both_vulnerable", "Pairs both vulnerable", "bothVulnerable", "pairs"),
      both_safe: share("pairs.both_safe", "Pairs both safe", "bothSafe", "pairs"),
      reversed: share("pairs.reversed", "Pairs reversed", "reversed", "pairs"),
      invalid: share("pairs.invalid", "Pairs with invalid JSON", "pairInvalid", "pairs"),
    },
  };
}

function precisionOf(set: SetName): Metric["ratio"] {
  return (tally) => ({ part: tally[`${set}Tp`], whole: tally[`${set}Tp`] + tally[`${set}Fp`] });
}

function recallOf(set: SetName, strict: boolean): Metric["ratio"] {
  return (tally) => {
    const missed = tally[`${set}Fn`] + (strict ? tally[`${set}Unanswered`] : 0);
    return { part: tally[`${set}Tp`], whole: tally[`${set}Tp`] + missed };
  };
}

/** The harmonic mean of two ratios with the same part. */
function f1Of(precision: Ratio, recall: Ratio): Ratio {
  return { part: precision.part + recall.part, whole: precision.whole + recall.whole };
}

function listMetrics(): Metric[] {
  const metrics: Metric[] = [];
  mapMetrics((metric) => metrics.push(metric));
  return metrics;
}

export const METRICS: readonly Metric[] = listMetrics();

/** Those of the specification that a short table shows. */
export const HEADLINE_METRICS: readonly Metric[] = [
  "cvc_accuracy",
  "cwe.f1",
  "function.f1",
  "line.f1",
  "success_at_1_function",
  "success_at_1_line",
].map(metricNamed);

export function metricNamed(key: string): Metric {
  const metric = METRICS.find((candidate) => candidate.key === key);
  if (metric === undefined) throw new RangeError(`There is no metric "${key}".`);
  return metric;
}

export function figureAt<T>(figures: Figures<T>, { key }: Metric): T {
  return key.split(".").reduce<unknown>((level, name) => (level as Record<string, unknown>)[name], figures) as T;
}

/** A ratio with nothing under it is 0. */
export function fractionOf({ part, whole }: Ratio): number {
  return whole === 0 ? 0 : part / whole;
}

export type MeanGuesses = Readonly<{ cwe: number; function: number; line: number }>;

/** For each valid answer on a vulnerable sample: where Success@1 rewards a long list. */
export function meanGuesses(tally: Tally): MeanGuesses {
  const mean = (part: number): number => fractionOf({ part, whole: tally.vulnerableAnswered });
  return { cwe: mean(tally.cweGuesses), function: mean(tally.functionGuesses), line: mean(tally.lineGuesses) };
}
