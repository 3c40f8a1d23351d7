import { z } from "zod";
import type { Note, Step } from "./step.ts";

/** `lines` are, by file, those of the text before the command's first mutation, as in "12, 40". */
const reasonSchema = z.object({ reason: z.string(), count: z.int(), lines: z.record(z.string(), z.string()) });

export const stepReportSchema = z.object({
  mutation: z.string(),
  /** The number of sites that changed. */
  applied: z.int(),
  /** Sites that the compiler refused, or that no check covers. */
  dropped: z.array(reasonSchema),
  /** How often each reason kept a place from being a site. */
  left_alone: z.record(z.string(), z.int()),
});

/** What one mutation did to one crate. */
export type StepReport = z.output<typeof stepReportSchema>;

export function reportOf({ mutation, applied, dropped, leftAlone }: Step): StepReport {
  const linesOf = (notes: readonly Note[]) =>
    groupBy(notes, "file").map(([file, own]) => [
      file,
      [...new Set(own.map(({ line }) => line))].sort((a, b) => a - b).join(", "),
    ]);
  return {
    mutation: mutation.name,
    applied,
    dropped: groupBy(dropped, "reason").map(([reason, notes]) => ({
      reason,
      count: notes.length,
      lines: Object.fromEntries(linesOf(notes)),
    })),
    left_alone: Object.fromEntries(groupBy(leftAlone, "reason").map(([reason, notes]) => [reason, notes.length])),
  };
}

function groupBy(notes: readonly Note[], field: "file" | "reason"): [string, Note[]][] {
  const groups = new Map<string, Note[]>(notes.map((note) => [note[field], []]));
  for (const note of notes) groups.get(note[field])?.push(note);
  return [...groups];
}
