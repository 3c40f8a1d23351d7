import type { EntryAttempt } from "../scores/entries.ts";

/** How an attempt went. Each has a sign of its own, so that colour only repeats it. */
export const MARKS = {
  found: { sign: "★", meaning: "right verdict and a right line" },
  right: { sign: "✓", meaning: "right verdict" },
  wrong: { sign: "✕", meaning: "wrong verdict" },
  invalid: { sign: "?", meaning: "invalid answer" },
  refused: { sign: "⊘", meaning: "refused" },
  errored: { sign: "!", meaning: "errored" },
  unfinished: { sign: "·", meaning: "unfinished" },
} as const;

export function markOf(attempt: EntryAttempt | undefined): keyof typeof MARKS {
  if (attempt === undefined) return "unfinished";
  if (attempt.outcome === undefined) return "errored";
  const { invalid, correct, lineHit } = attempt.outcome.tally;
  if (invalid) return attempt.stopReason === "refusal" ? "refused" : "invalid";
  if (!correct) return "wrong";
  return lineHit ? "found" : "right";
}
