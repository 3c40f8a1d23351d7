import fc from "fast-check";
import { expect, test } from "vitest";
import { applyEdits, EditConflict } from "./apply-edits.ts";
import { linesOf } from "./lines.ts";
import { follow, moveOrigins, NEW_TEXT, ownOrigins, traceBack } from "./position-map.ts";

const at = (start, end = start) => ({ start, end });
const edit = (span, ...parts) => ({ span, parts });
const swap = (start, middle, end) => edit(at(start, end), at(middle, end), at(start, middle));

test.each([
  ["nested swaps compose in one pass", [swap(0, 2, 4), swap(0, 1, 2), swap(2, 3, 4)], "dcba"],
  ["a copied span brings its edits each time", [edit(at(0, 2), at(0, 2), at(0, 2)), edit(at(1, 2), "B")], "aBaBcd"],
  ["insertions at one offset keep their order", [edit(at(1), "1"), edit(at(4), "$"), edit(at(1), "2")], "a12bcd$"],
  ["insertions at an edge stay outside", [swap(1, 2, 3), edit(at(1), "<"), edit(at(3), ">")], "a<cb>d"],
  ["an insertion between two parts goes with the later", [swap(0, 2, 4), edit(at(2), "!")], "!cdab"],
  ["an insertion after a part goes with it", [edit(at(0, 4), at(0, 2)), edit(at(2), "!")], "ab!"],
  [
    "of two equal spans the earlier is outer",
    [edit(at(1, 2), "(", at(1, 2), ")"), edit(at(1, 2), "[", at(1, 2), "]")],
    "a([b])cd",
  ],
  ["two edits swap their texts", [edit(at(0, 1), at(3, 4)), edit(at(3, 4), at(0, 1))], "dbca"],
  ["moved text brings its edits", [edit(at(0, 2)), edit(at(4), at(0, 2)), edit(at(1, 2), "B")], "cdaB"],
])("%s", (_, edits, expected) => {
  expect(applyEdits("abcd", edits).text).toBe(expected);
});

test.each([
  ["crosses another", [edit(at(0, 2), "x"), edit(at(1, 3), "y")]],
  ["is discarded by another", [edit(at(0, 3), "x"), edit(at(1, 2), "y")]],
  ["straddles two parts of another", [swap(0, 2, 4), edit(at(1, 3), "y")]],
  ["lies outside the text", [edit(at(0, 1), "x"), edit(at(3, 9), "y")]],
  ["holds itself", [edit(at(0, 1), "x"), edit(at(2), at(1, 4))]],
])("an edit that %s is named in the conflict", (_, edits) => {
  expect(() => applyEdits("abcd", edits)).toThrow(EditConflict);
  expect(() => applyEdits("abcd", edits)).toThrow(expect.objectContaining({ edits: [edits[1]] }));
});

test("a respelling stands for the old text, and plain new text for nothing", () => {
  const { text, map } = applyEdits("let ab;", [edit(at(4, 6), "mut ", { text: "x", replaces: at(4, 6) })]);
  expect(text).toBe("let mut x;");
  expect(follow(map, at(5, 6))).toEqual([at(8, 9)]);
  expect(traceBack(map, at(8, 9))).toEqual(at(4, 6));
  expect(traceBack(map, at(4, 7))).toBeUndefined();
});

test("after any series of edits, each surviving character is traced to its own place", () => {
  const original = "abcdefghijklmnopqrstuvwxyz";
  const cuts = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.nat()), { maxLength: 5 });
  const traced = fc.property(cuts, (steps) => {
    let text = original;
    let origins = ownOrigins(text.length);
    for (const step of steps) {
      const [start, middle, end] = step.map((cut) => cut % (text.length + 1)).sort((a, b) => a - b);
      const result = applyEdits(text, [edit(at(start, end), at(middle, end), "#", at(start, middle), "#")]);
      text = result.text;
      origins = moveOrigins(origins, result.map, text.length);
    }
    expect([...origins].map((origin) => (origin === NEW_TEXT ? "#" : original[origin])).join("")).toBe(text);
  });
  fc.assert(traced, { seed: 1 });
});

test("a hundred thousand edits apply inside one that has as many parts", () => {
  const pairs = Array.from({ length: 100_000 }, (_, index) => 2 * index);
  const outer = edit(at(0, 200_000));
  outer.parts = pairs.map((start) => at(start, start + 2));
  const edits = [outer, ...pairs.map((start) => swap(start, start + 1, start + 2))];
  expect(applyEdits("ab".repeat(100_000), edits).text).toBe("ba".repeat(100_000));
});

test("only a line feed ends a line", () => {
  const lines = linesOf("a\r\nb\rc\u2028d\n");
  expect([lines.count, lines.lineAt(2), lines.lineAt(7), lines.spanOf(2)]).toEqual([2, 1, 2, at(3, 9)]);
  expect(linesOf("").count).toBe(0);
});
