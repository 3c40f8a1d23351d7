import { expect, test } from "vitest";
import { firstDraft, nextDraft, render } from "../../engine/draft.ts";
import { moveLabels } from "./move-labels.ts";
import { survivalOf } from "./survival.ts";

/** Each change replaces the first `old` after the change before it: by new text, or by a function of its span. */
function draftOf(text, changes) {
  let from = 0;
  const edits = changes.map(([old, replacement]) => {
    const start = text.indexOf(old, from);
    const span = { start, end: start + old.length };
    from = span.end;
    return { file: "lib.rs", span, parts: typeof replacement === "string" ? [replacement] : replacement(span) };
  });
  const draft = firstDraft(new Map([["lib.rs", text]]));
  return nextDraft(draft, render(draft, edits));
}

const labelsOf = (lines, functions = []) => ({
  isVulnerable: true,
  cweTypes: [],
  lines: { "lib.rs": lines },
  functions: { "lib.rs": functions },
});
const before = (text) => (span) => [text, span];
const renamed = (text) => (span) => [{ text, replaces: span }];

test.each([
  [
    "a split line is labelled wherever a word landed",
    "f(a, b);\n",
    [
      ["a", before("\n")],
      ["b", before("\n")],
      [")", before("\n")],
    ],
    [1],
    [1, 2, 3],
  ],
  [
    "joined lines share one label",
    "a\n+ b\n+ c\n",
    [
      ["\n", " "],
      ["\n", " "],
    ],
    [2, 3],
    [1],
  ],
  ["inserted lines are not labelled", "a\n.b()\n", [["b", before("\n// cue\n{ x; }\n")]], [2], [5]],
  ["a new name inherits the label", "\nold\n", [["old", (span) => ["\n", ...renamed("new")(span)]]], [2], [3]],
  ["a line of punctuation follows its punctuation", "{\na\n}\n", [["a", before("\n\n")]], [3], [5]],
  ["a line with only a comment follows its comment", "a\n// why\nb\n", [["a", before("\n")]], [2], [3]],
  ["a removed comment hands its label to the code below", "a\n// why\n\nb\n", [["// why\n\n", ""]], [2], [2]],
  ["a blank last line hands its label to the code above", "a\nb\n\n", [["a", before("\n")]], [3], [3]],
  ["a line inside a string keeps its own label", 'a("x\ny\nz")', [["a", before("\n")]], [2], [3]],
  ["a line past the end stays past the end", "a\n", [["a", before("\n\n")]], [2], [4]],
])("%s", (_, text, changes, lines, expected) => {
  expect(moveLabels(labelsOf(lines), draftOf(text, changes)).labels.lines["lib.rs"]).toEqual(expected);
});

const twins = "impl A {\n  fn get(&self) {}\n}\nimpl B {\n  fn get(&self) {}\n}\n";
const renameBoth = [
  ["get", renamed("first")],
  ["get", renamed("second")],
];

test.each([
  [
    "a label is kept as given through a new layout",
    "pub fn f(a: u8) {}",
    [
      ["a", before("\n")],
      [")", before(",\n")],
    ],
    "fn f(a: u8) {}",
    [],
    ["fn f(a: u8) {}"],
  ],
  [
    "a changed header becomes the label, on one line",
    "pub fn f(\n  a: u8,\n) {}",
    [["a", renamed("b")]],
    "fn f(a: u8) {}",
    [],
    ["pub fn f(b: u8)"],
  ],
  ["the labelled line tells which item is meant", twins, renameBoth, "fn get(&self)", [5], ["fn second(&self)"]],
  [
    "without such a line every match stays labelled",
    twins,
    renameBoth,
    "fn get(&self)",
    [],
    ["fn first(&self)", "fn second(&self)"],
  ],
  [
    "an impl header follows its bounds",
    "unsafe impl<T: A + B> Send for S<T> {}",
    [["A + B", "B + A"]],
    "unsafe impl<T: A + B> Send for S<T>",
    [],
    ["unsafe impl<T: B + A> Send for S<T>"],
  ],
  [
    "a header inside a macro is followed",
    "macro_rules! m { () => { fn f(a: $t) {} } }",
    [[" f(", (span) => [{ text: " g(", replaces: span }]]],
    "fn f(a: $t)",
    [],
    ["fn g(a: $t)"],
  ],
  [
    "a label that shows a changed where clause is renewed",
    "fn f<T>() where T: A + B {}",
    [["A + B", "B + A"]],
    "fn f<T>() where T: A + B",
    [],
    ["fn f<T>()"],
  ],
  ["a label that names nothing is kept", "fn f() {}", [["{", before("\n")]], "fn gone()", [], ["fn gone()"]],
])("%s", (_, text, changes, signature, lines, expected) => {
  expect(moveLabels(labelsOf(lines, [signature]), draftOf(text, changes)).labels.functions["lib.rs"]).toEqual(expected);
});

test("a changed token ends the runs that hold it, and a comment ends none", () => {
  const text = "fn f() { a; b; c; d; e; g; h; }";
  const labels = labelsOf([], ["fn f()"]);
  expect(survivalOf(labels, draftOf(text, [["c", before("/* cue */ ")]]))).toEqual({ runs: 8, surviving: 8 });
  expect(survivalOf(labels, draftOf(text, [["h", "x"]]))).toEqual({ runs: 8, surviving: 5 });
});
