import type { Random } from "../../../base/random.ts";
import type { SourceFile } from "../../../rust/crate.ts";
import type { Span } from "../../../text/edit.ts";
import type { Site } from "../mutation.ts";
import { between, replace } from "../shared/sites.ts";

/** A site that puts `entries` in another order and leaves what lies between them; none if they all read the same. */
export function permutation(file: SourceFile, entries: readonly Span[], random: Random): Site[] {
  const [first] = entries;
  const textOf = (entry: Span | undefined) => file.text.slice(entry?.start, entry?.end);
  if (first === undefined || entries.every((entry) => textOf(entry) === textOf(first))) return [];
  const draws = random.fork(file.path, first.start);
  let order = entries;
  while (order.every((entry, slot) => textOf(entry) === textOf(entries[slot]))) order = draws.shuffle(entries);
  const parts = entries.flatMap((entry, slot) => [
    // After `T:`, a path that starts with `::` needs a space.
    file.text[entry.start - 1] === ":" ? " " : "",
    between((order[slot] ?? entry).start, (order[slot] ?? entry).end),
    between(entry.end, entries[slot + 1]?.start ?? entry.end),
  ]);
  return [{ edits: [replace(file, between(first.start, (entries.at(-1) ?? first).end), parts)], cannotFail: true }];
}
