import { distinct } from "../../../base/collections.ts";
import { type CsvField, csvLine } from "../../../results/format/csv.ts";
import { ENDINGS_COLUMNS } from "../../../results/score/endings.ts";
import { leavesOutInvalid, type Row } from "../../scores/rows.ts";
import type { Choices } from "../address.ts";
import type { Column } from "./columns.ts";
import { endingsOfRow } from "./endings.ts";

type Fields = Readonly<Record<string, (row: Row) => CsvField>>;

/** The leaderboard as it stands, in fractions. Each row also says what its figures were computed on. */
export function leaderboardCsv(rows: readonly Row[], columns: readonly Column[], choices: Choices): string {
  const fields = [factFields(choices), ...columns.map(figureFields)].flatMap((some) => Object.entries(some));
  const lines = [fields.map(([name]) => name), ...rows.map((row) => fields.map(([, fieldOf]) => fieldOf(row)))];
  // Without the BOM, Excel misreads every name that is not ASCII.
  return `\ufeff${lines.map(csvLine).join("")}`;
}

function factFields(choices: Choices): Fields {
  const endings = ENDINGS_COLUMNS.map(({ key, count }) => {
    const countIn = (row: Row): CsvField => {
      const counts = endingsOfRow(row);
      return counts && count(counts);
    };
    return [key, countIn] as const;
  });
  return {
    name: ({ entry }) => entry.identity.subject.name,
    kind: ({ entry }) => entry.identity.subject.kind,
    variant: ({ merged }) => distinct(merged.map(({ variant }) => variant)).join(" | "),
    run: ({ entry: { run } }) => run?.source ?? run?.id,
    dataset: ({ entry }) => entry.run?.benchmark ?? entry.dataset,
    seed: ({ entry, merged }) => entry.run?.seed ?? distinct(merged.flatMap(({ seed }) => seed ?? [])).join(" | "),
    placement: ({ entry }) => entry.identity.placement ?? undefined,
    draft_labels: ({ entry }) => entry.identity.draft_labels,
    levels: () => choices.getAll("level").join(" | ") || "all",
    cwes: () => choices.getAll("cwe").join(" | ") || "all",
    invalid_answers: () => (leavesOutInvalid(choices) ? "left out" : "counted"),
    invalid_left_out: ({ leftOut }) => leftOut,
    ...Object.fromEntries(endings),
    served_models: ({ entry }) => entry.identity.served_models.join(" | "),
    usage_unknown: ({ entry: { run } }) => run && String(run.spending.billed_usage_unknown),
    billed_usd: ({ entry }) => entry.run?.spending.billed_usd ?? undefined,
    samples: ({ coverage }) => coverage.samples,
    scored: ({ coverage }) => coverage.scored,
    errored: ({ coverage }) => coverage.errored,
    unfinished: ({ coverage }) => coverage.unfinished,
    clusters: ({ sums }) => sums.clusters.length,
  };
}

function figureFields({ key, metric, value }: Column): Fields {
  if (metric === undefined) return { [key]: value };
  const end = (name: "low" | "high") => (row: Row) =>
    value(row) === undefined ? undefined : row.interval(metric)[name];
  return { [key]: value, [`${key}.low`]: end("low"), [`${key}.high`]: end("high") };
}
