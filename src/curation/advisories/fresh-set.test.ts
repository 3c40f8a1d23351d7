import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findItems, headerOf } from "../../dataset/labels/items.ts";
import { publicEntryFor } from "../../dataset/public-bugs.ts";
import { parseSource } from "../../rust/syntax/parse.ts";
import { linesOf } from "../../text/lines.ts";
import { faultTalkIn, onlyIn } from "../pairs/fault-talk.ts";
import { makeTwins, sourceDigestOf } from "../pairs/twins.ts";
import { readFreshList } from "./fresh-list.ts";
import { fetchRelease } from "./registry.ts";

const { pairs, folder } = await readFreshList();
const expectDistinct = (values) => expect([...new Set(values)]).toEqual(values);

test("the list has 50 dated pairs or more, 30 of them from 2026, and no bug or release twice", () => {
  expect(pairs.length).toBeGreaterThanOrEqual(50);
  expect(pairs.filter(({ year }) => year >= 2026).length).toBeGreaterThanOrEqual(30);
  expect(pairs.filter(({ published, date, cwe_type }) => !(published <= date && cwe_type.length > 0))).toEqual([]);
  expectDistinct(pairs.map(({ number }) => number));
  expectDistinct(pairs.flatMap(({ advisory, aliases }) => [advisory, ...aliases]));
  expectDistinct(pairs.flatMap(({ affected, patched }) => [affected.sha256, patched.sha256]));
});

test("each pair whose bug the public dataset has too is marked, and no other", async () => {
  const entries = await Promise.all(pairs.map((pair) => publicEntryFor(pair.crate, [pair.advisory, ...pair.aliases])));
  expect(pairs.map((pair) => pair.also_public_as)).toEqual(entries);
  expect(entries.filter(Boolean)).toEqual(["vuln-0029", "vuln-0041", "vuln-0011"]);
});

test("the listed triggers are those that ship", () => {
  const shipped = readdirSync(join(folder, "fresh-triggers")).map((name) => `fresh-triggers/${name}`);
  expect(pairs.flatMap(({ trigger }) => trigger?.file ?? []).sort()).toEqual(shipped.sort());
});

// A change to the stripping moves labelled lines; this is where it shows. Nothing is compiled.
test.each(pairs)("the labels of $advisory point into the published source", async (listed) => {
  const releases = [listed.affected, listed.patched].map(({ version }) => fetchRelease(listed.crate, version, {}));
  const [affected, patched] = await Promise.all(releases);
  const { vulnerable, fixed } = makeTwins(affected, patched, listed.features);
  expect([affected.checksum, patched.checksum]).toEqual([listed.affected.sha256, listed.patched.sha256]);
  expect(sourceDigestOf(vulnerable)).toBe(listed.source_digest);

  for (const [file, lines] of Object.entries(listed.vulnerable_lines)) {
    const text = vulnerable.sources.get(file);
    const [items, { lineAt }] = [findItems(text), linesOf(text)];
    const holders = lines.map((line) =>
      items.findLast(({ span }) => lineAt(span.start) <= line && line <= lineAt(span.end)),
    );
    expect([...new Set(holders.map((item) => headerOf(text, item)))]).toEqual(listed.vulnerable_functions[file]);
  }
  const [before, after] = [vulnerable, fixed].map(({ sources }) =>
    faultTalkIn([...sources].map(([path, text]) => parseSource(path, text))),
  );
  expect([...onlyIn(before, after), ...onlyIn(after, before)]).toEqual([]);
});
