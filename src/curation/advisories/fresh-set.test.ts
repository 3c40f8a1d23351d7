import { expect, test } from "vitest";
import { findItems, headerOf } from "../../dataset/labels/items.ts";
import { linesOf } from "../../text/lines.ts";
import { readFreshList } from "./fresh-set.ts";
import { fetchRelease } from "./registry.ts";
import { makeTwins, sourceDigestOf } from "./twins.ts";

const { pairs } = await readFreshList();

test("the list has at least 20 distinct advisories of 2025 or later, each with a CWE", () => {
  const recent = pairs.filter(({ year, cwe_type }) => year >= 2025 && cwe_type.length > 0);
  expect(new Set(recent.map(({ advisory }) => advisory)).size).toBe(pairs.length);
  expect(new Set(pairs.map(({ number }) => number)).size).toBe(pairs.length);
  expect(pairs.length).toBeGreaterThanOrEqual(20);
});

// A change to the stripping moves labelled lines; this is where it shows. Nothing is compiled.
test.each(pairs)("the labels of $crate point into the published source", async (facts) => {
  const release = await fetchRelease(facts.crate, facts.affected.version, {});
  const { vulnerable } = makeTwins(release, release, facts.features);
  expect(release.checksum).toBe(facts.affected.sha256);
  expect(sourceDigestOf(vulnerable)).toBe(facts.source_digest);

  for (const [file, lines] of Object.entries(facts.vulnerable_lines)) {
    const text = vulnerable.sources.get(file);
    const [items, { lineAt }] = [findItems(text), linesOf(text)];
    const holders = lines.map((line) =>
      items.findLast(({ span }) => lineAt(span.start) <= line && line <= lineAt(span.end)),
    );
    expect([...new Set(holders.map((item) => headerOf(text, item)))]).toEqual(facts.vulnerable_functions[file]);
  }
});
