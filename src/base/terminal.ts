// Control characters other than tab and newline, and the marks that reorder text.
const UNPRINTABLE = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Untrusted text as a terminal may show it: escapes are spelled out, not obeyed. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`);
}

/** Rows under a header, in aligned columns. The first `textColumns` are flush left, the rest flush right. */
export function formatTable(header: readonly string[], rows: readonly (readonly string[])[], textColumns = 1): string {
  const cells = [header, ...rows].map((row) => row.map((cell) => printable(cell).replace(/[\t\n]+/g, " ")));
  const widths = header.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  const line = (row: readonly string[]): string =>
    widths
      .map((width, column) => (row[column] ?? "")[column < textColumns ? "padEnd" : "padStart"](width))
      .join("  ")
      .trimEnd();
  const [first = [], ...rest] = cells;
  return [first, widths.map((width) => "-".repeat(width)), ...rest].map(line).join("\n");
}
