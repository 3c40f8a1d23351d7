import { expect, test } from "vitest";
import { crateOf } from "../../../testing/crates.ts";
import { applyEdits } from "../../../text/apply-edits.ts";
import { follow } from "../../../text/position-map.ts";
import { ifElseReorder } from "./if-else-reorder.ts";

test("no word of an `else if` line stays behind to carry its label to the other branch", () => {
  const source = "fn f() {\nif a {\nx();\n} else if b {\ny();\n} else {\nz();\n}\n}";
  const edits = [...ifElseReorder.sites({ crate: crateOf(source), skip() {} })].flatMap((site) => site.edits);
  const { text, map } = applyEdits(source, edits);
  const start = source.indexOf("else if b");
  const linesOf = (word) => {
    const at = source.indexOf(word, start);
    return follow(map, { start: at, end: at + word.length }).map((to) => text.slice(0, to.start).split("\n").length);
  };
  expect(["else", "if", "b"].map(linesOf)).toEqual([[], [2], [2]]);
});
