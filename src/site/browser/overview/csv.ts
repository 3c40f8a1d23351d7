import { printable } from "../../../base/terminal.ts";
import { ENDINGS_COLUMNS } from "../../../results/score/endings.ts";
import type { Choices } from "../address.ts";
import type { Column } from "./columns.ts";
import { endingsOfRow } from "./endings.ts";
import { leavesOutInvalid, type Row } from "./rows.ts";

type Field = string | number | undefined;

/** The leaderboard as it stands, in fractions. Each row also says what its figures were computed on. */
export function leaderboardCsv(rows: readonly Row[], columns: readonly Column[], choices: Choices): string {
  const records = rows.map((row) => [...factsOf(row, choices), ...columns.flatMap((column) => figuresOf(row, column))]);
  const lines = [records[0]?.map(([name]) => name) ?? [], ...records.map((record) => record.map(([, field]) => field))];
  // Without the BOM, Excel misreads every name that is not ASCII.
  return `\ufeff${lines.map((fields) => `${fields.map(quoted).join(",")}\r\n`).join("")}`;
}

function factsOf(row: Row, choices: Choices): [string, Field][] {
  const { entry, variants, coverage, sums } = row;
  const [{ identity, run }, endings] = [entry, endingsOfRow(row)];
  return Object.entries({
    name: identity.subject.name,
    kind: identity.subject.kind,
    variant: variants.join(" | "),
    run: run?.source ?? run?.id,
    placement: identity.placement ?? undefined,
    draft_labels: identity.draft_labels,
    levels: choices.getAll("level").join(" | ") || "all",
    cwes: choices.getAll("cwe").join(" | ") || "all",
    invalid_answers: leavesOutInvalid(choices) ? "left out" : "counted",
    ...Object.fromEntries(ENDINGS_COLUMNS.map(({ key, count }) => [key, endings && count(endings)])),
    served_models: run && identity.served_models.join(" | "),
    usage_unknown: run && String(run.spending.billed_usage_unknown),
    billed_usd: run?.spending.billed_usd ?? undefined,
    program: identity.subject.program,
    tools: identity.subject.tools,
    ...coverage,
    clusters: sums.clusters.length,
  });
}

function figuresOf(row: Row, { key, metric, value: figureIn }: Column): [string, Field][] {
  const value = figureIn(row);
  if (metric === undefined) return [[key, value]];
  const interval = value === undefined ? undefined : row.interval(metric);
  return [
    [key, value],
    [`${key}.low`, interval?.low],
    [`${key}.high`, interval?.high],
  ];
}

function quoted(field: Field): string {
  if (typeof field !== "string") return `${field ?? ""}`;
  // A spreadsheet runs a cell that starts like a formula, even in quotes. Some split cells at `;` or a tab.
  const inert = printable(field).replace(/(^|[;\t\n])(?=[\s"]*[=+@-])/g, "$1'");
  return /[",;\t\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}
