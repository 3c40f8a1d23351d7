import { expect, test } from "vitest";
import { crateOf } from "../../testing/crates.ts";
import { freshNames } from "./fresh-names.ts";

test("a fresh name occurs in no code, macro, doctest or format string, and is given once", () => {
  const sources = {
    "src/lib.rs": '/// let it_1 = 0;\nfn f(r#it: u8) { println!("{it_2} {\\x69t_3} {\\u{69}t_4}"); }',
    "tests/t.rs": "macro_rules! m { () => { it_5 }; }",
  };
  const names = freshNames(crateOf(sources));
  expect([names.take("it"), names.take("it"), names.take("other")]).toEqual(["it_6", "it_7", "other"]);
  expect([names.isFresh("other"), names.isFresh("it_8")]).toEqual([false, true]);
});
