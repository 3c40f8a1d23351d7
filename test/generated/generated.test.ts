import { expect, test } from "vitest";
import { MUTATIONS } from "../../src/mutate/mutations/index.ts";
import { findEditable } from "../../src/rust/syntax/editable.ts";
import { field, spanOf } from "../../src/rust/syntax/nodes.ts";
import { batchesOf } from "./batch.ts";
import { programOf } from "./program.ts";

const seeds = (count) => Array.from({ length: count }, (_, seed) => seed);

test("a seed always gives the same program, and no other seed does", () => {
  expect(programOf(7)).toBe(programOf(7));
  expect(new Set(seeds(50).map((seed) => programOf(seed).replace(/\d+/g, ""))).size).toBe(50);
});

// A slice of `npm run matrix:generated`.
test.each(batchesOf(seeds(45), 15))("programs of edition $edition log the same after all mutations", async (batch) => {
  const { steps, changed, differences } = await batch.compare(["all"]);
  expect(differences).toEqual([]);
  expect(changed).toBe(batch.seeds.length);
  const applied = steps.filter((step) => step.applied > 0).map(({ mutation }) => mutation);
  expect(applied).toEqual(MUTATIONS.map(({ name }) => name));
});

test("swapping the branches of every `if` is caught, as it reorders the captures of closures", async () => {
  const swapsBlindly = {
    name: "swap",
    *sites({ crate }) {
      for (const file of crate.files) {
        for (const node of findEditable(file, "if_expression")) {
          const [condition, otherwise] = [field(node, "condition"), node.childForFieldName("alternative")?.lastChild];
          if (!otherwise || condition.type.startsWith("let_")) continue;
          const parts = [
            "if !(",
            spanOf(condition),
            ") {",
            spanOf(otherwise),
            "} else ",
            spanOf(field(node, "consequence")),
          ];
          yield { edits: [{ file: file.path, span: spanOf(node), parts }] };
        }
      }
    },
  };
  const { differences } = await batchesOf(seeds(150), 50)[1].compare([swapsBlindly]);
  expect(differences).not.toEqual([]);
  for (const { seed, detail, mutated } of differences) {
    expect(detail).toMatch(/drop\d+.* became .*drop\d+/);
    expect(mutated).toContain(`fn run${seed}(`);
  }
});
