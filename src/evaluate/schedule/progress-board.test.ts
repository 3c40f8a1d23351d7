import fc from "fast-check";
import { expect, test } from "vitest";
import { silentReporter } from "../../base/reporter.ts";
import { formatProgress } from "../../results/format/format-progress.ts";
import { ProgressBoard } from "./progress-board.ts";

function runAt(folder, done, underWay, sampleId = "vuln-1/sample-1-file") {
  const attempts = Array(underWay).fill({ sampleId, epoch: 1, startedAt: 0, messages: 4 });
  return {
    folder,
    label: folder,
    done,
    total: 100,
    endings: { submitted: done },
    tokens: 10,
    usd: 1,
    underWay: attempts,
  };
}

test("the time left is that of the slowest endpoint, and earlier commands' attempts do not count as speed", () => {
  let [now, snapshot] = [0, undefined];
  const board = new ProgressBoard({ ...silentReporter, snapshot: (latest) => (snapshot = latest) }, 5, () => now);
  board.expect(runAt("fast", 0, 0), "a");
  board.expect(runAt("slow", 50, 0), "b");
  board.update(runAt("slow", 50, 2));
  now = 60_000;
  board.update(runAt("fast", 49, 2));
  expect(snapshot.secondsLeft).toBeUndefined();
  board.update(runAt("slow", 54, 2));
  expect(snapshot.secondsLeft).toBe(540);
  expect(formatProgress(snapshot, { columns: 80, rows: 24 }, now).slice(1, 5)).toEqual([
    "$2.00 of $5.00, 20 tokens, about 9 min left",
    "103 submitted",
    "fast  49/100  $1.00",
    "  vuln-1/sample-1-file  4 messages  60 s",
  ]);
});

test("the display fits any screen, and holds no escape", () => {
  const sizes = fc.record({ columns: fc.integer({ min: 2, max: 200 }), rows: fc.integer({ min: 1, max: 60 }) });
  const property = fc.property(
    sizes,
    fc.nat(40),
    fc.string({ unit: "binary-ascii", maxLength: 90 }),
    (screen, underWay, id) => {
      const runs = [runAt(id, 3, underWay, id)];
      const lines = formatProgress({ done: 3, total: 100, tokens: 0, usd: null, runs }, screen, 0);
      expect(lines.length).toBeLessThanOrEqual(screen.rows);
      expect(lines.filter((line) => line.length >= screen.columns || /\p{Cc}/u.test(line))).toEqual([]);
    },
  );
  fc.assert(property, { seed: 1 });
});
