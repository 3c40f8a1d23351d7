import { stat } from "node:fs/promises";
import { causeOf, codeOf, InputError } from "../../base/errors.ts";
import { exists, writeAtomic } from "../../base/files.ts";
import { compareStudy } from "../compare/compare-study.ts";
import { scoreStudy } from "../compare/score-study.ts";
import { findRuns, openRuns } from "../find-runs.ts";
import { checkMetricKey } from "../format/format-study.ts";
import type { ScoreOptions } from "../score/score.ts";
import { attemptsCsv } from "./attempts-csv.ts";
import { latexTable } from "./latex.ts";
import { effectsTables, scoresTable } from "./paper-tables.ts";

export interface ExportResultsOptions extends Omit<ScoreOptions, "recalls"> {
  /** Run folders, Inspect logs, or folders that hold them. */
  readonly runs: readonly string[];
  /** "csv" has a row for each attempt, and "latex" has tables. */
  readonly format: "csv" | "latex";
  readonly output: string;
  /** Replaces `output` if it exists. */
  readonly force?: boolean;
  /** For "latex": the scores, which is the default, or the paired effects on `metric`. */
  readonly table?: "scores" | "effects";
  readonly metric?: string;
}

/** Writes results for other programs. If a run cannot be read, nothing is written. */
export async function exportResults(options: ExportResultsOptions): Promise<void> {
  const { format, output, force, table, metric } = options;
  if (format !== "csv" && format !== "latex") throw new InputError(`The format is csv or latex, not "${format}".`);
  if (table !== undefined && (format !== "latex" || !["scores", "effects"].includes(table)))
    throw new InputError("--table is scores or effects, and is for --format latex.");
  if (metric !== undefined && table !== "effects") throw new InputError("--metric is for --table effects.");
  if (metric !== undefined) checkMetricKey(metric);
  if ((await stat(output).catch(() => undefined))?.isFile() === false)
    throw new InputError(`${output} is not a file. Name the file to write with --output.`);
  if (!force && (await exists(output))) throw new InputError(`${output} exists. Use --force to replace it.`);
  const runs = await findRuns(options.runs);
  const content = format === "csv" ? inChunks(attemptsCsv(runs, options)) : await latexOf(runs, options);
  await writeAtomic(output, content).catch((cause: unknown) => {
    throw codeOf(cause) === undefined ? cause : new InputError(`Cannot write ${output}: ${causeOf(cause)}.`, { cause });
  });
}

async function latexOf(paths: readonly string[], options: ExportResultsOptions): Promise<string> {
  const runs = openRuns(paths, options);
  const tables =
    options.table === "effects"
      ? effectsTables(await compareStudy(runs, options), options.metric ?? "cvc_accuracy")
      : [scoresTable(await scoreStudy(runs, options))];
  return `% Written by mizan export. Put it into a document with \\input. It needs no package.\n${tables.map(latexTable).join("\n")}`;
}

async function* inChunks(lines: AsyncIterable<string>): AsyncGenerator<Uint8Array> {
  let chunk = "";
  for await (const line of lines) {
    chunk += line;
    if (chunk.length < 2 ** 16) continue;
    yield Buffer.from(chunk);
    chunk = "";
  }
  yield Buffer.from(chunk);
}
