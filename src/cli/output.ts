import { styleText } from "node:util";
import { printable, type StyledLine } from "../base/terminal.ts";

const WRAPPING = { hard: true, trim: false };

/** A result for people, on stdout. */
export function printText(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

/** Like `printText`. On a terminal it has colours, and a long line goes on behind its margin. */
export async function printLines(lines: readonly StyledLine[]): Promise<void> {
  const { stdout } = process;
  const wrap = stdout.isTTY && stdout.columns > 20 ? (await import("wrap-ansi")).default : undefined;
  const hasColours = stdout.isTTY && stdout.hasColors();
  const rows = lines.flatMap(({ text, margin = "", style }) => {
    const safe = printable(text);
    const wrapped =
      wrap && margin ? wrap(safe.replaceAll("\t", "    "), stdout.columns - margin.length, WRAPPING) : safe;
    return wrapped.split("\n").map((row) => margin + (style && hasColours ? styleText(style, row) : row));
  });
  stdout.write(`${rows.join("\n")}\n`);
}

/** One JSON document, on stdout. JSON leaves the controls above U+007E raw, and terminals obey some of them. */
export function printJson(value: unknown): void {
  const json = JSON.stringify(value, null, 2).replace(
    /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  process.stdout.write(`${json}\n`);
}
