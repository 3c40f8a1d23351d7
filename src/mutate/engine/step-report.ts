import { z } from "zod";
import { distinct, groupBy } from "../../base/collections.ts";
import type { Note, SiteRename, Step } from "./step.ts";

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

/** What is left of a step when the chain is done. `renames` are those that were applied. */
export type StepResult = Readonly<{ report: StepReport; cues: readonly string[]; renames: readonly SiteRename[] }>;

export function resultOf({ mutation, applied, dropped, leftAlone, cues, renames }: Step): StepResult {
  const by = (field: "file" | "reason", notes: readonly Note[]) => [...groupBy(notes, (note) => note[field])];
  const linesOf = (notes: readonly Note[]) => distinct(notes.map(({ line }) => line)).sort((a, b) => a - b);
  const report = {
    mutation: mutation.name,
    applied,
    dropped: by("reason", dropped).map(([reason, notes]) => ({
      reason,
      count: notes.length,
      lines: Object.fromEntries(by("file", notes).map(([file, own]) => [file, linesOf(own).join(", ")])),
    })),
    left_alone: Object.fromEntries(by("reason", leftAlone).map(([reason, notes]) => [reason, notes.length])),
  };
  return { report, cues, renames };
}
