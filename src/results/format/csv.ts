import { printable } from "../../base/terminal.ts";

export type CsvField = string | number | undefined;

export function csvLine(fields: readonly CsvField[]): string {
  return `${fields.map(quoted).join(",")}\r\n`;
}

function quoted(field: CsvField): string {
  if (typeof field !== "string") return `${field ?? ""}`;
  // A spreadsheet runs a cell that starts like a formula, even in quotes. Some split cells at `;` or a tab.
  const inert = printable(field).replace(/(^|[;\t\n])(?=[\s"]*[=+@-])/g, "$1'");
  return /[",;\t\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}
