import type { RunInfo } from "./record.ts";

/** These choose samples or count money. No attempt goes differently for them. */
const BOOKKEEPING = new Set([
  "sampleIds",
  "level",
  "vulnIds",
  "year",
  "since",
  "cutoff",
  "cweTypes",
  "limit",
  "prices",
]);

/** The settings that can change an answer, in the order of their names. */
export function answeringSettings(settings: RunInfo["settings"]): RunInfo["settings"] {
  const entries = Object.entries(settings).filter(([name, value]) => value !== undefined && !BOOKKEEPING.has(name));
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}
