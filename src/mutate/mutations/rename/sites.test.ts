import { expect, test } from "vitest";
import { seededRandom } from "../../../base/random.ts";
import { rewrite } from "../../../testing/mutations.ts";
import { benignRenameVar } from "./benign-rename-var.ts";
import { malignantRenameVar } from "./malignant-rename-var.ts";
import { reassuringFunctionNamer, reassuringVariableNamer } from "./names.ts";

test.each([benignRenameVar, malignantRenameVar])("$name takes no name that the crate has", async (mutation) => {
  const [, first] = /f\((\w+)/.exec(await rewrite(mutation, "fn f(x: u8) {}"));
  const [, second] = /f\((\w+)/.exec(await rewrite(mutation, `fn f(x: u8) { g("{${first}}") }`));
  expect(first).not.toBe("x");
  expect(second).not.toBe(first);
});

test("a name that marks a variable as unused still does", async () => {
  expect(await rewrite(benignRenameVar, "fn f(_x: u8, y: u8) {}")).toMatch(/^fn f\(_var_\w+: u8, var_\w+: u8\)/);
});

test.each([reassuringVariableNamer, reassuringFunctionNamer])(
  "reassuring names are many, and in snake case",
  (namer) => {
    const random = seededRandom(1);
    const names = new Set(Array.from({ length: 1000 }, () => namer(random, 1)));
    expect(names.size).toBeGreaterThan(300);
    expect([...names].filter((name) => !/^[a-z]+(?:_[a-z]+)+_1$/.test(name))).toEqual([]);
  },
);
