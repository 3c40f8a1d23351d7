import { formatTable } from "../base/terminal.ts";
import { LABEL_STATUSES } from "../dataset/triggers/triggers.ts";
import type { VerifyReport } from "./verify-dataset.ts";

export function formatVerification({ samples }: VerifyReport): string {
  const kindOf = (vulnerable: boolean): string => (vulnerable ? "vulnerable" : "fixed");
  const rows = samples.map(({ sample, vulnerable, label, checker, detail }) => [
    sample,
    kindOf(vulnerable),
    label,
    checker ?? "-",
    detail,
  ]);
  const totals = [true, false].map((wanted) => {
    const labels = samples.filter(({ vulnerable }) => vulnerable === wanted).map(({ label }) => label);
    return [kindOf(wanted), ...LABEL_STATUSES.map((status) => `${labels.filter((label) => label === status).length}`)];
  });
  const origins = new Set(samples.flatMap(({ programs }) => programs.flatMap(({ origin }) => origin ?? [])));
  return [
    formatTable(["Sample", "Labelled", "Result", "Checker", "Detail"], rows, 5),
    formatTable(["Labelled", "Confirmed", "Refuted", "Unchecked"], totals),
    ...(origins.size > 0 ? [`Origin of the programs: ${[...origins].join(", ")}.`] : []),
  ].join("\n\n");
}
