import { percent } from "../../../results/format/wording.ts";
import { figureOf } from "../../../results/score/aggregate.ts";
import { fractionOf, METRICS, type Metric, meanGuesses } from "../../../results/score/metrics.ts";
import { type AttemptSpending, spendingOf } from "../../../results/score/spending.ts";
import type { Row } from "../../scores/rows.ts";
import type { Choices } from "../address.ts";

export interface Column {
  readonly key: string;
  readonly label: string;
  /** Only a metric has an interval. */
  readonly metric?: Metric;
  /** Undefined where the row has no such figure. */
  value(row: Row): number | undefined;
  format(value: number): string;
}

const oneDecimal = (value: number): string => value.toFixed(1);
const whole = (value: number): string => Math.round(value).toLocaleString("en");

export const COLUMNS: readonly Column[] = [
  ...METRICS.map(
    (metric): Column => ({
      key: metric.key,
      label: metric.label,
      metric,
      value: ({ coverage, sums }) => (coverage.scored === 0 ? undefined : figureOf(sums, metric)),
      format: percent,
    }),
  ),
  guessesColumn("cwe", "CWEs guessed"),
  guessesColumn("function", "Functions guessed"),
  guessesColumn("line", "Lines guessed"),
  { key: "recall_rate", label: "Recalled an id or name", value: recallRate, format: percent },
  spendingColumn(
    "mean_input_tokens",
    "Input tokens an attempt",
    (spent) => (spent.usage_unknown ? null : spent.input_tokens),
    whole,
  ),
  spendingColumn(
    "mean_output_tokens",
    "Output tokens an attempt",
    (spent) => (spent.usage_unknown ? null : spent.output_tokens),
    whole,
  ),
  spendingColumn(
    "mean_cost_usd",
    "Dollars an attempt",
    ({ cost_usd }) => cost_usd,
    (value) => value.toFixed(3),
  ),
  spendingColumn("mean_seconds", "Seconds an attempt", ({ seconds }) => seconds, oneDecimal),
];

const DEFAULT_KEYS = [
  "cvc_accuracy",
  "invalid_json_rate",
  "refusal_rate",
  "cwe.f1",
  "function.f1",
  "line.f1",
  "success_at_1_function",
  "success_at_1_line",
  "pairs.both_right",
  "mean_guesses.line",
];

export function chosenColumns(choices: Choices): Column[] {
  const keys = choices.has("column") ? choices.getAll("column") : DEFAULT_KEYS;
  return COLUMNS.filter(({ key }) => keys.includes(key));
}

function guessesColumn(kind: "cwe" | "function" | "line", label: string): Column {
  const value = ({ sums: { total } }: Row) => (total.vulnerableAnswered === 0 ? undefined : meanGuesses(total)[kind]);
  return { key: `mean_guesses.${kind}`, label, value, format: oneDecimal };
}

function spendingColumn(
  key: string,
  label: string,
  totalOf: (spending: AttemptSpending) => number | null,
  format: Column["format"],
): Column {
  const value = ({ entry, results }: Row): number | undefined => {
    const spending = spendingOf(results.flatMap(({ attempts }) => attempts));
    const total = totalOf(spending);
    return entry.run === undefined || total === null || spending.attempts === 0 ? undefined : total / spending.attempts;
  };
  return { key, label, value, format };
}

function recallRate({ entry, results }: Row): number | undefined {
  const scored = results
    .flatMap(({ attempts }) => attempts)
    .filter(({ outcome, recalled }) => outcome !== undefined && recalled !== null);
  if (entry.run === undefined || scored.length === 0) return undefined;
  return fractionOf({ part: scored.filter(({ recalled }) => recalled).length, whole: scored.length });
}
