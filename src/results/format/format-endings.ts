import { formatTable } from "../../base/terminal.ts";
import { type EndingsRow, endingsColumnsFor } from "../score/endings.ts";

/** How the attempts of each run ended, as counts. */
export function endingsTable(runs: readonly (readonly [label: string, row: EndingsRow])[]): string {
  const columns = endingsColumnsFor(runs.map(([, row]) => row));
  return formatTable(
    ["Endings (counts)", ...columns.map(({ label }) => label)],
    runs.map(([label, row]) => [label, ...columns.map(({ count }) => String(count(row)))]),
  );
}
