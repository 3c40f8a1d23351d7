import { expect, test } from "vitest";
import { formatTable, printable } from "./terminal.ts";

test("escapes and direction marks are spelled out, and ordinary text is kept", () => {
  expect(printable("\u001b[2Ja\r\u009b\u202e\tgröße\n")).toBe("\\u{1b}[2Ja\\u{d}\\u{9b}\\u{202e}\tgröße\n");
});

test("a cell cannot start a row of its own", () => {
  expect(formatTable(["name", "n"], [["a\nb", "10"]])).toBe("name   n\n----  --\na b   10");
});
