import { expect, test } from "vitest";
import { mizan } from "../../testing/cli.ts";

test("the list shows each mutation with a before and after, as text and as JSON", async () => {
  const [text, json] = await Promise.all([mizan(["mutations"]), mizan(["mutations", "--json"])]);
  const { mutations, variants } = JSON.parse(json.stdout);
  expect(mutations).toHaveLength(28);
  expect(variants.map(({ name }) => name)).toEqual(["vanilla", "neutral", "benign", "malignant", "rust-specific"]);
  for (const { name, category } of mutations) expect(text.stdout).toContain(`${name} (${category})\n`);
  expect(text.stdout).toContain(
    "  before  #[derive(Clone, Debug)] struct S;\n  after   #[derive(Debug, Clone)] struct S;",
  );
});
