import fc from "fast-check";
import { expect, test } from "vitest";
import { CommandOutput } from "./command-output.ts";

function collect(text, shownBytes, chunkBytes) {
  const output = new CommandOutput(shownBytes);
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += chunkBytes) output.add(bytes.subarray(at, at + chunkBytes));
  return output.toString();
}

test("a cut leaves whole characters, and says how much is missing", () => {
  expect(collect("aé🦀🦀🦀éz", 10, 3)).toBe("aé\n[... 12 bytes of output left out ...]\néz");
});

test("however output is chunked, it is kept whole or cut into a true start and end", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "é", "€", "🦀"), maxLength: 40, size: "max" });
  const property = fc.property(
    text,
    fc.integer({ min: 4, max: 40 }),
    fc.integer({ min: 1, max: 50 }),
    (whole, half, chunk) => {
      const shown = collect(whole, 2 * half, chunk);
      if (Buffer.byteLength(whole) <= 2 * half) {
        expect(shown).toBe(whole);
        return;
      }
      const [head, missing, tail] = shown.split(/\n\[\.\.\. (\d+) bytes of output left out \.\.\.\]\n/);
      expect(whole.startsWith(head) && whole.endsWith(tail)).toBe(true);
      expect(Buffer.byteLength(head + tail) + Number(missing)).toBe(Buffer.byteLength(whole));
      for (const part of [head, tail]) expect([0, 1, 2, 3]).toContain(half - Buffer.byteLength(part));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});
