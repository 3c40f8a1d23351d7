import { groupBy } from "../../base/collections.ts";
import type { Sample } from "../../dataset/sample.ts";
import { namesOfRuns } from "../compare/series.ts";
import { openRuns } from "../find-runs.ts";
import { type CsvField, csvLine } from "../format/csv.ts";
import type { Outcome } from "../score/aggregate.ts";
import { type Answer, parseAnswer } from "../score/answers/answer.ts";
import { DEFAULT_LINE_DISTANCE } from "../score/answers/near-lines.ts";
import { answersOf, resultsOf, setCounter } from "../score/results.ts";
import type { ScoreOptions } from "../score/score.ts";
import { scoredPart } from "../score/scored-part.ts";
import { markUnknownUsage } from "../score/spending.ts";
import { TALLY_FIELDS, type Tally } from "../score/tally.ts";
import type { Attempt, Run, RunInfo } from "../store/record.ts";

/** `outcome` is missing for an errored attempt, and `answer` also for an invalid one. */
type Row = Readonly<{ info: RunInfo; sample: Sample; attempt: Attempt; outcome?: Outcome; answer?: Answer }>;

/** A spreadsheet's cell holds 32,767 characters. */
const MAX_TEXT = 16_000;
const COUNT_NAMES: Partial<Record<keyof Tally, string>> = { attempts: "scored", correct: "verdict_right" };

const COLUMNS: readonly (readonly [name: string, fieldOf: (row: Row) => CsvField])[] = [
  ["seed", ({ info }) => info.dataset.seed],
  ["sample_id", ({ sample }) => sample.id],
  ["epoch", ({ attempt }) => attempt.epoch],
  ["stop_reason", ({ attempt }) => attempt.stopReason],
  ["vuln_id", ({ sample }) => sample.vulnId],
  ["crate", ({ sample }) => sample.crateName],
  ["level", ({ sample }) => sample.level],
  ["year", ({ sample }) => sample.year || undefined],
  ["is_vulnerable", ({ sample }) => Number(sample.labels.isVulnerable)],
  ["label_origin", ({ sample }) => sample.labelOrigin],
  ["evidence", ({ sample }) => sample.evidence?.label ?? "unchecked"],
  ["published", ({ sample }) => sample.published],
  ["unmutated", ({ info, sample }) => Number(info.dataset.unmutated?.includes(sample.id) ?? false)],
  ["unbuildable", ({ info, sample }) => Number(info.unbuildableSamples?.includes(sample.id) ?? false)],
  ["verdict", ({ answer }) => answer && Number(answer.isVulnerable)],
  ...TALLY_FIELDS.map((field) => {
    const name = COUNT_NAMES[field] ?? field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    return [name, ({ outcome }: Row) => outcome?.tally[field]] as const;
  }),
  ["messages", ({ attempt }) => attempt.messageCount],
  ["input_tokens", ({ attempt }) => (attempt.usageUnknown ? undefined : attempt.usage.inputTokens)],
  ["output_tokens", ({ attempt }) => (attempt.usageUnknown ? undefined : attempt.usage.outputTokens)],
  ["cost_usd", ({ attempt }) => attempt.costUsd],
  ["seconds", ({ attempt }) => attempt.durationMs / 1000],
  ["cwe_guessed", ({ answer }) => answer && oneLine(answer.cweTypes.join(" "))],
  ["explanation", ({ answer }) => answer && oneLine(answer.explanation)],
];

/** A row for each recorded attempt. The counts of an errored one are empty, so that it enters no sum and no mean. */
export async function* attemptsCsv(paths: readonly string[], options: ScoreOptions): AsyncGenerator<string> {
  // A run's name depends on the other runs, so all are opened once before the first row.
  const runs: Readonly<{ folder: string; info: RunInfo }>[] = [];
  for await (const { folder, run } of openRuns(paths, options)) runs.push({ folder, info: run.info });
  const names = new Map([...namesOfRuns(runs)].map(([{ folder }, name]) => [folder, name]));
  yield csvLine(["run", "model", "variant", ...COLUMNS.map(([name]) => name)]);
  for await (const { folder, run } of openRuns([...names.keys()], options)) {
    const { label, variant } = names.get(folder) ?? {};
    for (const row of rowsOf(scoredPart(run, options), options))
      yield csvLine([folder, label, variant, ...COLUMNS.map(([, fieldOf]) => fieldOf(row))]);
  }
}

function rowsOf(run: Run, { lineDistance = DEFAULT_LINE_DISTANCE }: ScoreOptions): Row[] {
  const { info, samples } = run;
  const results = resultsOf(answersOf(run), setCounter(lineDistance));
  const attempts = groupBy(run.attempts, ({ sampleId }) => sampleId);
  return samples.flatMap((sample, index) =>
    (attempts.get(sample.id) ?? []).map((attempt) => {
      const outcome = results[index]?.outcomes.find(({ epoch }) => epoch === attempt.epoch);
      const parsed = outcome && parseAnswer(attempt.answer);
      const answer = parsed?.kind === "valid" ? parsed.answer : undefined;
      return { info, sample, attempt: markUnknownUsage(attempt, info), outcome, answer };
    }),
  );
}

function oneLine(text: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length > MAX_TEXT ? `${line.slice(0, MAX_TEXT)} [cut]` : line;
}
