import { distinct } from "../../base/collections.ts";
import { formatTable } from "../../base/terminal.ts";
import { PROOF_FLAGS } from "../../verify/proofs/proof-flags.ts";
import type { CheckedProof, ProofsReport } from "./check-proofs.ts";

const CAVEAT =
  "A program can forge a fault through a hole in the compiler, so read a proof before you rely on it. No score counts proofs.";
const ON_DISPUTES =
  "A dispute shows a fault in a sample that is labelled fixed. To add one to a dataset:\n  mizan dataset refute RUN --sample SAMPLE --dataset FOLDER";

export function formatProofs({ runs, proofs }: ProofsReport): string {
  const rowOf = ({ sample, epoch, vulnerable, result, dispute, flags, detail }: CheckedProof): string[] => [
    sample,
    `${epoch}`,
    vulnerable ? "vulnerable" : "fixed",
    dispute ? "shown: dispute" : result,
    flags.join(", ") || "-",
    detail,
  ];
  const tables = runs.flatMap(({ run }) => {
    const rows = proofs.filter((proof) => proof.run === run).map(rowOf);
    const table = formatTable(["Sample", "Epoch", "Labelled", "Result", "Flags", "Detail"], rows, 6);
    return rows.length === 0 ? [] : [runs.length > 1 ? `${run}\n${table}` : table];
  });
  const flags = distinct(proofs.flatMap(({ flags }) => flags)).map((flag) => `${flag}: ${PROOF_FLAGS[flag]}`);
  return [
    ...(proofs.length === 0 ? ["No attempt handed in a proof."] : tables),
    flags.join("\n"),
    formatProofTotals({ runs }),
    proofs.some(({ dispute }) => dispute) && ON_DISPUTES,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function formatProofTotals({ runs }: Pick<ProofsReport, "runs">): string {
  if (runs.length === 0) return "";
  const rows = runs.map(({ run, vulnerable_attempts, shown, shown_without_flags, disputes, unchecked }) => [
    run,
    ...[vulnerable_attempts, shown, shown_without_flags, disputes, unchecked].map(String),
  ]);
  const header = ["Run", "Attempts on vulnerable samples", "Proofs shown", "Without a flag", "Disputes", "Unchecked"];
  return `${formatTable(header, rows)}\n${CAVEAT}`;
}
