import { expect, test } from "vitest";
import { parseSource } from "../../syntax/parse.ts";
import { doctestsOf, doubtfulDocsOf } from "./doctests.ts";

const doctests = (text) => doctestsOf(parseSource("src/lib.rs", text));
const codes = (text) => doctests(text).map(({ code }) => code.trim().replace(/\s+/g, " "));
const documented = (...lines) => `${lines.map((line) => `/// ${line}\n`).join("")}fn f() {}\n`;

test("only the blocks that rustdoc compiles count", () => {
  const blocks = ["", "rust", "no_run,edition2018", "text", "ignore", "toml"].flatMap((tag, n) => [
    `\`\`\`${tag}`,
    `f${n}();`,
    "```",
  ]);
  expect(codes(documented(...blocks))).toEqual(["f0();", "f1();", "f2();"]);
});

test("hidden lines, tildes, indented blocks and block comments are code", () => {
  expect(codes(documented("~~~", "# use a::b;", "#", "#[test] b();", "~~~"))).toEqual(["use a::b; #[test] b();"]);
  expect(codes(documented("Text", "    that goes on.", "", "    a();", "", "    b();", "More."))).toEqual([
    "a(); b();",
  ]);
  expect(codes("/**\n * ```\n * a(2 * 3);\n * ```\n */\nfn f() {}")).toEqual(["a(2 * 3);"]);
});

test("offsets in the code are offsets in the file", () => {
  const text = "//! é😀\r\n//! ```\r\n//! # first();\r\n    //! second();\r\n//! ```\r\n";
  const [{ code, start }] = doctests(text);
  for (const word of ["first", "second"]) expect(start + code.indexOf(word)).toBe(text.indexOf(word));
});

test("a fence stays open across an attribute, and not across an item", () => {
  expect(doctests("/// ```\n#[inline]\n/// a();\n/// ```\nfn f() {}")).toMatchObject([{ isWhole: true }]);
  expect(codes('/// ```\n#[doc = "b();"]\n/// a();\n/// ```\nfn f() {}')).toEqual(["b(); a();"]);
  expect(codes(documented("```", "a();") + documented("Text."))).toEqual(["a();"]);
});

test.each([
  ["a nested list", documented("- - ```", "    used();", "    ```")],
  ["a footnote", documented("[^n]: ```", "    used();", "    ```")],
  ["a block after a heading", documented("Heading", "=======", "    used();")],
  ["a block after a rule", documented("Text", "***", "    used();")],
  ["a block in a quote", documented("> Quote", ">", ">     used();")],
  ["a fence with only a class", documented("```{class=wide}", "used();", "```")],
  ["a block after a fence that its list item ends", documented("- ```text", "  x", "", "```", "used();", "```")],
  ["a block that outer documentation opens", "/// ```\nfn f() {\n//! used();\n//! ```\n}"],
])("the code of %s is not taken for prose", (_, text) => {
  expect([...codes(text), ...doubtfulDocsOf(parseSource("src/lib.rs", text)).texts].join()).toContain("used();");
});

test("ordinary documentation raises no doubt", () => {
  const lines = ["Calls a().", "- Item", "    with `b()`.", "  ```", "  c();", "  ```", "```text", "    d();", "```"];
  expect(doubtfulDocsOf(parseSource("src/lib.rs", documented(...lines))).texts).toEqual([]);
});
