import { sumOf } from "../../base/collections.ts";
import type { Attempt, StopReason } from "../store/record.ts";

const LABELS: Readonly<Record<StopReason, string>> = {
  submitted: "Submitted",
  refusal: "Refusal",
  recitation: "Recitation",
  "no-tool-call": "No tool call",
  "message-limit": "Message limit",
  "time-limit": "Time limit",
  "token-limit": "Token limit",
  "context-overflow": "Context overflow",
  errored: "Errored",
};
const STOP_REASONS = Object.keys(LABELS) as StopReason[];

export interface Endings {
  /** The number of attempts for each stop reason. */
  readonly endings: Readonly<Record<StopReason, number>>;
  /** Replies that reached the limit on output tokens. */
  readonly cut_replies: number;
  /** Requests of a program that the gateway denied. */
  readonly denied_requests: number;
}

export type Ended = Pick<Attempt, "stopReason" | "cutReplies" | "deniedRequests">;

export function endingsOf(attempts: readonly Ended[]): Endings {
  const counts = STOP_REASONS.map((reason) => [reason, sumOf(attempts, (one) => Number(one.stopReason === reason))]);
  return {
    endings: Object.fromEntries(counts),
    cut_replies: sumOf(attempts, ({ cutReplies = 0 }) => cutReplies),
    denied_requests: sumOf(attempts, ({ deniedRequests = 0 }) => deniedRequests),
  };
}

/** What a table of endings shows of a run. */
export type EndingsRow = Endings &
  Readonly<{ unbuildable: number; unmutated: number; spending: Readonly<{ made_again: number }> }>;
export type EndingsColumn = Readonly<{ key: string; label: string; count(row: EndingsRow): number }>;

export const ENDINGS_COLUMNS: readonly EndingsColumn[] = [
  ...STOP_REASONS.map(
    (reason): EndingsColumn => ({
      key: `endings.${reason}`,
      label: LABELS[reason],
      count: ({ endings }) => endings[reason],
    }),
  ),
  { key: "cut_replies", label: "Cut replies", count: (row) => row.cut_replies },
  { key: "denied_requests", label: "Denied requests", count: (row) => row.denied_requests },
  { key: "made_again", label: "Made again", count: (row) => row.spending.made_again },
  { key: "unbuildable", label: "Do not build", count: (row) => row.unbuildable },
  { key: "unmutated", label: "Unmutated", count: (row) => row.unmutated },
];

/** The columns in which some row has a count. That none was refused is worth saying too. */
export function endingsColumnsFor(rows: readonly EndingsRow[]): EndingsColumn[] {
  return ENDINGS_COLUMNS.filter(
    ({ key, count }) => key === "endings.submitted" || key === "endings.refusal" || rows.some((row) => count(row) > 0),
  );
}
