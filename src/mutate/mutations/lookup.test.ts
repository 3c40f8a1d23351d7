import { expect, test } from "vitest";
import { InputError } from "../../base/errors.ts";
import { MUTATIONS } from "./index.ts";
import { resolveMutations, variantMutations } from "./lookup.ts";

const namesOf = (mutations) => mutations.map(({ name }) => name);

test("a name is accepted with or without the prefix, and the order given is kept", () => {
  const wanted = ["for-to-while", "mizan-mut-option-wrap", " Remove-Comments", "mizan-mut-for-to-while"];
  expect(namesOf(resolveMutations(wanted))).toEqual([
    "mizan-mut-for-to-while",
    "option-wrap",
    "remove-comments",
    "mizan-mut-for-to-while",
  ]);
});

test("the groups hold 28 and 17 different mutations", () => {
  expect(new Set(namesOf(resolveMutations(["all"]))).size).toBe(28);
  expect(new Set(namesOf(resolveMutations(["mizan-mut-all"]))).size).toBe(17);
});

test("a user's own mutation passes through", () => {
  const own = { name: "own", sites: () => [] };
  expect(resolveMutations([own])).toEqual([own]);
});

test("the variants hold what their names promise", () => {
  const category = MUTATIONS.filter(({ category }) => category === "rust-specific");
  expect(new Set(variantMutations("rust-specific"))).toEqual(new Set(category));
  expect(category).toHaveLength(14);
  expect(variantMutations("vanilla")).toEqual([]);
  expect(variantMutations("malignant").slice(0, 9)).toEqual(variantMutations("neutral"));
  expect(variantMutations("malignant").slice(9)).toEqual(MUTATIONS.filter(({ category }) => category === "robustness"));
});

test.each([
  ["for-to-wile", 'Unknown mutation "for-to-wile". Did you mean "mizan-mut-for-to-while"?'],
  ["option_wrap", 'Did you mean "option-wrap"?'],
  ["benign", "That is a variant: use --variant benign."],
  ["constructor", 'Run "mizan mutations" for the list.'],
  ["", 'Run "mizan mutations" for the list.'],
])("the unknown mutation %j gets a hint", (name, message) => {
  expect(() => resolveMutations([name])).toThrow(InputError);
  expect(() => resolveMutations([name])).toThrow(message);
});

test("an unknown variant gets a hint", () => {
  expect(() => variantMutations("bening")).toThrow('Did you mean "benign"?');
  expect(() => variantMutations("spicy")).toThrow("The variants are vanilla, neutral,");
});
