import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../base/paths.ts";
import { checkout } from "../../dataset/checkout/checkout.ts";
import { temporaryFolder } from "../../testing/folders.ts";
import { labelsIn } from "../../testing/mutating.ts";
import { verifyDataset } from "../../verify/verify-dataset.ts";
import { mutateCheckout } from "./mutate-checkout.ts";

const STARTER = packagePath("starter");
const read = (...parts) => readFileSync(join(...parts), "utf8");

async function starterCheckout() {
  const folder = join(temporaryFolder(), "checkout");
  const { samples } = await checkout({ dataset: STARTER, output: folder, includeFixed: true });
  const crates = samples.map((sample) => ({ ...sample, path: join(folder, "samples", sample.id) }));
  return { folder, crates };
}

test.each(["neutral", "benign", "malignant", "rust-specific"])(
  "every bug, and every fix, survives %s",
  async (variant) => {
    const { folder } = await starterCheckout();
    const summary = await mutateCheckout({ checkout: folder, variant });
    expect(summary).toMatchObject({ mutated: 18, failed: [] });
    expect(summary.survival.surviving / summary.survival.runs).toBeLessThan(/ign/.test(variant) ? 0.25 : 0.9);
    expect((await verifyDataset({ dataset: folder })).samples).toMatchObject(Array(18).fill({ label: "confirmed" }));
  },
);

test("each labelled word is found again on a labelled line, by plain search", async () => {
  const { folder, crates } = await starterCheckout();
  // Loops and branches are spelled anew.
  const wordsOn = (text, lines) =>
    lines
      .flatMap(
        (line) =>
          text
            .split("\n")
            [line - 1].replace(/\/\/.*/, "")
            .match(/\w+/g) ?? [],
      )
      .filter((word) => !["for", "in", "while"].includes(word));
  const layouts = ["remove-comments", "format-compact", "format-expanded"];
  await mutateCheckout({
    checkout: folder,
    mutations: [...layouts, "for-to-while", "while-to-loop", "if-else-reorder"],
  });

  const labelled = crates.flatMap(({ id, path, labels }) =>
    Object.entries(labels.lines).map((entry) => [id, path, ...entry]),
  );
  expect(labelled.length).toBeGreaterThanOrEqual(9);
  for (const [id, path, file, lines] of labelled) {
    const [before, after] = [read(STARTER, "samples", id, file), read(path, file)];
    const [wanted, linesNow] = [wordsOn(before, lines), labelsIn(folder)[id].vulnerable_lines[file]];
    const found = wordsOn(after, linesNow);
    expect(after).not.toBe(before);
    const count = (words, word) => words.filter((other) => other === word).length;
    expect(
      wanted.filter((word) => count(found, word) < count(wanted, word)),
      id,
    ).toEqual([]);
    expect(
      linesNow.filter((line) => !wordsOn(after, [line]).some((word) => wanted.includes(word))),
      id,
    ).toEqual([]);
  }
});
