import { expect, onTestFinished, test } from "vitest";
import { formatTable, limitTableWidth, printable } from "./terminal.ts";

test("escapes and direction marks are spelled out, and ordinary text is kept", () => {
  expect(printable("\u001b[2Ja\r\u009b\u202e\tgröße\n")).toBe("\\u{1b}[2Ja\\u{d}\\u{9b}\\u{202e}\tgröße\n");
});

test("a table that is too wide for the terminal goes on below, with its names again", () => {
  onTestFinished(() => limitTableWidth(() => Infinity));
  const table = () => formatTable(["name", "a", "b", "c"], [["x", "10", "20", "30"]]);
  limitTableWidth(() => 12);
  expect(table()).toBe("name   a   b\n----  --  --\nx     10  20\n\nname   c\n----  --\nx     30");
  limitTableWidth(() => 7);
  expect(table().split("\n")).toHaveLength(3);
});

test("a cell cannot start a row of its own", () => {
  expect(formatTable(["name", "n"], [["a\nb", "10"]])).toBe("name   n\n----  --\na b   10");
});
