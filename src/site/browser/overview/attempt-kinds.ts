import { ENDINGS_COLUMNS } from "../../../results/score/endings.ts";
import type { Entry, EntryAttempt } from "../../scores/entries.ts";
import { link } from "../address.ts";
import type { Child } from "../dom.ts";

/** Attempts that a reader may look for. `key` is that of the table column which counts them. */
export type AttemptKind = Readonly<{ key: string; label: string; has(attempt: EntryAttempt): boolean }>;

export const RECALLED: AttemptKind = {
  key: "recall_rate",
  label: "Recalled an id or name",
  has: ({ recalled, outcome }) => recalled === true && outcome !== undefined,
};

export const ATTEMPT_KINDS: readonly AttemptKind[] = [
  RECALLED,
  { key: "invalid_json_rate", label: "Invalid JSON", has: ({ outcome }) => outcome?.verdict === null },
  ...ENDINGS_COLUMNS.filter(({ key }) => key.startsWith("endings.")).map(
    ({ key, label }): AttemptKind => ({ key, label, has: ({ stopReason }) => key === `endings.${stopReason}` }),
  ),
  { key: "cut_replies", label: "Cut replies", has: ({ cutReplies = 0 }) => cutReplies > 0 },
  { key: "made_again", label: "Made again", has: ({ tryNumber = 1 }) => tryNumber > 1 },
];

const COUNTED_AS = new Map([
  ["refusal_rate", "endings.refusal"],
  ["recitation_rate", "endings.recitation"],
]);

/** A column's figure as a link to the attempts behind it, if the grid can show those. */
export function linkedCount({ run }: Entry, key: string, count: number, content: Child): Child {
  const kind = ATTEMPT_KINDS.find((candidate) => candidate.key === (COUNTED_AS.get(key) ?? key));
  if (run === undefined || kind === undefined || count === 0) return content;
  const changes = { only: kind.key, "grid-run": run.id, grid: [], at: "grid" };
  return link(changes, { class: "count", title: `Show these attempts: ${kind.label}` }, content);
}
