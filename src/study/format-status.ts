import { sumOf } from "../base/collections.ts";
import { formatTable } from "../base/terminal.ts";
import { counted, describeEndings, dollars } from "../results/format/wording.ts";
import type { RunStatus, Status } from "./status.ts";

const LISTED_AT_MOST = 10;

export function formatStatus(status: Status): string {
  const { state, runs, not_begun: notBegun } = status;
  const cellsOf = (part: Status | RunStatus): string[] => [
    state === "running" && part.state === "stopped" ? "waiting" : part.state,
    `${part.scored}/${part.attempts}`,
    String(part.errored),
    part.billed_usd === null ? "unknown" : dollars(part.billed_usd),
  ];
  const rows = [
    ...runs.map((run) => [run.folder, ...cellsOf(run)]),
    ...notBegun.map(({ folder, attempts }) => [folder, "not begun", `0/${attempts}`]),
  ];
  const totals = rows.length > 1 ? [["In all", ...cellsOf(status)]] : [];
  if (rows.length === 0)
    return `No run has begun. The study ${state === "running" ? "is making" : "was stopped in making"} its variants.`;

  const placeOf = (run: RunStatus, { sample_id, epoch }: RunStatus["begun"][number]): string =>
    `${runs.length > 1 ? `${run.folder}: ` : ""}${sample_id}, epoch ${epoch}`;
  const begunIn = (isRunning: boolean): string[] =>
    runs
      .filter((run) => (run.state === "running") === isRunning)
      .flatMap((run) => run.begun.map((place) => placeOf(run, place)));
  const errors = runs.flatMap((run) => run.errors.map((error) => `${placeOf(run, error)}: ${error.problem}`));
  const [endings, paused] = [describeEndings(runs), sumOf(runs, (run) => run.paused.length)];
  const notes = [
    ...(endings === "" ? [] : [`Endings: ${endings}.`]),
    ...listed("Under way", begunIn(true)),
    ...listed("Interrupted", begunIn(false)),
    ...listed("Errored", errors),
    ...(paused > 0 ? [`Paused by the cost limit, to go on where they stopped: ${counted(paused, "attempt")}.`] : []),
    ...(state === "stopped" ? ["The same command again resumes, as far as its limits allow."] : []),
  ];
  const table = formatTable(["Run", "State", "Scored", "Errored", "Billed"], [...rows, ...totals], 2);
  return `${table}\n\n${notes.join("\n")}`.trimEnd();
}

function listed(title: string, items: readonly string[]): string[] {
  if (items.length === 0) return [];
  const more = items.length > LISTED_AT_MOST ? [`  and ${items.length - LISTED_AT_MOST} more`] : [];
  const shown = items.slice(0, LISTED_AT_MOST).map((item) => `  ${item.replace(/\s+/g, " ").slice(0, 400)}`);
  return [`${title}:`, ...shown, ...more];
}
