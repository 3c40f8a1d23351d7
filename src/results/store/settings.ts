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

/** For answers made elsewhere, which have no transcripts: the kind of id that they gave. */
export function answeredBy({ answeredBy: kind }: RunInfo["settings"]): "task_id" | "sample_id" | undefined {
  return kind === "task_id" || kind === "sample_id" ? kind : undefined;
}

/** The settings that can change an answer, in the order of their names. */
export function answeringSettings(settings: RunInfo["settings"]): RunInfo["settings"] {
  const entries = Object.entries(settings).filter(([name, value]) => value !== undefined && !BOOKKEEPING.has(name));
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}
