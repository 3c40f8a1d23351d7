import { expect, test } from "vitest";
import { SINGLE_CHAINS, VARIANT_CHAINS } from "./matrix/chains.ts";
import { resultsByContent } from "./matrix/results.ts";
import { faultsOf, idleMutations, runTraps, TRAPS } from "./matrix/traps.ts";

const results = resultsByContent();

test("every trap names only mutations that exist", () => {
  const known = SINGLE_CHAINS.map(({ name }) => name);
  expect(TRAPS.flatMap(({ mutations }) => mutations).filter((name) => !known.includes(name))).toEqual([]);
});

test.each(SINGLE_CHAINS)("$name changes each trap that names it, which then prints the same", async (chain) => {
  const traps = TRAPS.filter(({ mutations }) => mutations.includes(chain.name));
  expect(traps).not.toEqual([]);
  const outcomes = await runTraps(traps, chain.mutations, 42, results);
  expect(outcomes.flatMap((outcome) => faultsOf(outcome, chain.name))).toEqual([]);
});

// `neutral` is the first nine steps of both of the others, and `npm run matrix:traps` runs it alone.
test.each(VARIANT_CHAINS.filter(({ name }) => name !== "neutral"))(
  "under $name every trap is changed and prints the same",
  async (chain) => {
    const outcomes = await runTraps(TRAPS, chain.mutations, 42, results);
    expect(outcomes.flatMap((outcome) => faultsOf(outcome, chain.name))).toEqual([]);
    expect(outcomes.filter(({ trap, text }) => text === trap.text).map(({ trap }) => trap.name)).toEqual([]);
    expect(idleMutations(outcomes)).toEqual([]);
  },
);

test("a mutation that changes nothing is caught, even beside one that does", async () => {
  const traps = TRAPS.filter(({ name }) => name === "negation-precedence-and-nan");
  const outcomes = await runTraps(traps, ["remove-comments", { name: "idle", sites: () => [] }], 42, results);
  expect(idleMutations(outcomes)).toEqual(["idle"]);
});

test("a rewrite that compiles but changes behaviour is caught", async () => {
  const trap = TRAPS.find(({ name }) => name === "negation-precedence-and-nan");
  const flipsComparison = {
    name: "flip",
    *sites({
      crate: {
        files: [{ path, text }],
      },
    }) {
      const start = text.indexOf("x < 0.0");
      yield { edits: [{ file: path, span: { start, end: start + "x < 0.0".length }, parts: ["!(x >= 0.0)"] }] };
    },
  };
  const [outcome] = await runTraps([trap], [flipsComparison], 42, results);
  expect(faultsOf(outcome, "flip")).toEqual([expect.stringContaining("prints something else")]);
});
