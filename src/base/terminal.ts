// Control characters other than tab and newline, and the marks that reorder text.
const UNPRINTABLE = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Untrusted text as a terminal may show it: escapes are spelled out, not obeyed. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`);
}

/** `margin` is ours, and stands before each row that the line takes on the screen. */
export type StyledLine = Readonly<{
  text: string;
  margin?: string;
  style?: "bold" | "dim" | "red" | "green" | "yellow" | "cyan";
}>;

let tableWidth = () => Infinity;

/** For a program whose output is a terminal, which may be resized while it works. */
export function limitTableWidth(columnsNow: () => number): void {
  tableWidth = columnsNow;
}

/**
 * Rows under a header, in aligned columns. The first `textColumns` are flush left, the rest flush right.
 * A table that is too wide is continued below, with its text columns again.
 */
export function formatTable(header: readonly string[], rows: readonly (readonly string[])[], textColumns = 1): string {
  const cells = [header, ...rows].map((row) => row.map((cell) => printable(cell).replace(/[\t\n]+/g, " ")));
  const widths = header.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  const line = (row: readonly string[], columns: readonly number[]): string =>
    columns
      .map((column) => (row[column] ?? "")[column < textColumns ? "padEnd" : "padStart"](widths[column] ?? 0))
      .join("  ")
      .trimEnd();
  const [first = [], ...rest] = cells;
  const all = [first, widths.map((width) => "-".repeat(width)), ...rest];
  return partsOf(widths, textColumns)
    .map((columns) => all.map((row) => line(row, columns)).join("\n"))
    .join("\n\n");
}

/** The columns of each part of a table. It stays whole if its text columns leave no room for the others. */
function partsOf(widths: readonly number[], textColumns: number): number[][] {
  const columns = [...widths.keys()];
  const names = columns.slice(0, textColumns);
  const fits = (part: readonly number[]): boolean =>
    part.reduce((sum, column) => sum + (widths[column] ?? 0) + 2, -2) <= tableWidth();
  const parts = [[...names]];
  for (const column of columns.slice(textColumns)) {
    const last = parts.at(-1) ?? [];
    if (fits([...last, column])) last.push(column);
    else if (fits([...names, column])) parts.push([...names, column]);
    else return [columns];
  }
  return parts;
}
