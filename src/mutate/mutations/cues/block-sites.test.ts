import { expect, test } from "vitest";
import { rewrite } from "../../../testing/mutations.ts";
import { benignBlocks } from "./benign-blocks.ts";
import { malignantBlocks } from "./malignant-blocks.ts";

test.each([benignBlocks, malignantBlocks])("$name adds no call to a `const fn`", async (mutation) => {
  const functions = (keyword) => Array.from({ length: 30 }, (_, n) => `${keyword} f${n}() -> u8 { 1 }\n`).join("");
  const call = /\.\w+\(/;
  expect(await rewrite(mutation, functions("fn"))).toMatch(call);
  const text = await rewrite(mutation, functions("const fn"));
  expect(text).toContain("let _ =");
  expect(text).not.toMatch(call);
});

test("no block comes between a variable that is assigned twice and the test that shows code to be dead", async () => {
  const source = (index) =>
    `fn f(p: [u8; 3]) {\nlet mut on = false;${"\n".repeat(40)}if on { g(p[${index}]); }\non = true;\n}`;
  const blocksIn = async (text) => (await rewrite(benignBlocks, text)).match(/^\s*\{$/gm).length;
  expect(await blocksIn(source(3))).toBe(1);
  expect(await blocksIn(source(2))).toBeGreaterThan(1);
});
