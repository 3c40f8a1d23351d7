import fc from "fast-check";
import { expect, test } from "vitest";
import { rustSoup, someToken } from "../../testing/rust-text.ts";
import { tokenize } from "./tokens.ts";

const lexed = (text) => tokenize(text).map(({ kind, text }) => `${kind} ${text}`);

test("tokens joined by any whitespace come back with their kinds", () => {
  const gap = fc.constantFrom(" ", "\n", "\r\n", "\t", "\u2028");
  const roundTrips = fc.property(fc.array(fc.tuple(gap, someToken)), (pairs) => {
    const text = pairs.map(([space, token]) => space + token.text).join("");
    expect(tokenize(text).map(({ kind, text }) => ({ kind, text }))).toEqual(pairs.map(([, token]) => token));
  });
  fc.assert(roundTrips, { seed: 1, numRuns: 1000 });
});

test("any text is covered in order, with only whitespace between the tokens", () => {
  const covers = fc.property(fc.oneof(rustSoup, fc.string({ unit: "binary" })), (text) => {
    let offset = text.startsWith("\ufeff") ? 1 : 0;
    for (const token of tokenize(text)) {
      expect(token.start >= offset && token.end > token.start && token.end <= text.length).toBe(true);
      expect(text.slice(offset, token.end).replace(/^\p{Pattern_White_Space}*/u, "")).toBe(token.text);
      offset = token.end;
    }
    expect(text.slice(offset)).toMatch(/^\p{Pattern_White_Space}*$/u);
  });
  fc.assert(covers, { seed: 2, numRuns: 2000 });
});

test.each([
  ["1..2", ["integer 1", "punctuation ..", "integer 2"]],
  ["1.max", ["integer 1", "punctuation .", "identifier max"]],
  ["0xe+1", ["integer 0xe", "punctuation +", "integer 1"]],
  ["<'a,'b>", ["punctuation <", "lifetime 'a", "punctuation ,", "lifetime 'b", "punctuation >"]],
  ["&/**/&", ["punctuation &", "comment /**/", "punctuation &"]],
  ["// a\r\nb", ["comment // a", "identifier b"]],
  ["// a\u2028b\rc", ["comment // a\u2028b\rc"]],
  ["/// a\n//// b\n//! c", ["doc-comment /// a", "comment //// b", "doc-comment //! c"]],
  ["\ufeff#!/bin/x /*\na", ["shebang #!/bin/x /*", "identifier a"]],
  ["#! // a\n[", ["punctuation #", "punctuation !", "comment // a", "punctuation ["]],
  ['a "open', ["identifier a", 'unknown "open']],
  ["/* /* */", ["unknown /* /* */"]],
])("%j is split as rustc splits it", (text, tokens) => {
  expect(lexed(text)).toEqual(tokens);
});

test("no depth of comments and no length of literal overflows the stack", () => {
  const count = 1_000_000;
  const text = `${"/*".repeat(count)}${"*/".repeat(count)} "${"\\n".repeat(count)}" ${"a".repeat(count)}`;
  expect(tokenize(text).map(({ kind }) => kind)).toEqual(["comment", "string", "identifier"]);
});
