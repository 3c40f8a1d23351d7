import { formatTable } from "../../base/terminal.ts";
import type { EvidenceCounts } from "../score/evidence.ts";
import { counted } from "./wording.ts";

export function hasEvidence({ confirmed, refuted }: EvidenceCounts): boolean {
  return confirmed + refuted > 0;
}

/** What is known of the labels of each of these runs. */
export function evidenceTable(rows: readonly (readonly [name: string, counts: EvidenceCounts])[]): string {
  return formatTable(
    ["Labels", "Confirmed", "Refuted", "Unchecked", "Wrong verdicts", "On refuted labels"],
    rows.map(([name, { confirmed, refuted, unchecked, wrong_verdicts, wrong_on_refuted }]) => [
      name,
      ...[confirmed, refuted, unchecked, wrong_verdicts, wrong_on_refuted].map(String),
    ]),
  );
}

export function evidenceNotes({ refuted, never_verified }: EvidenceCounts): string[] {
  return [
    refuted > 0 && "A verdict against a refuted label may be right. --exclude-flagged leaves those samples out.",
    never_verified > 0 &&
      `Never verified as the agent saw them: ${counted(never_verified, "sample")}. Run "mizan dataset verify" on a checkout after mutating it, and before packing it.`,
  ].filter((note) => note !== false);
}
