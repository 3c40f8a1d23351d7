import { distinct, groupBy } from "../../base/collections.ts";
import { formatTable } from "../../base/terminal.ts";
import { counted, percent } from "../../results/format/wording.ts";
import type { AuditReport } from "./audit.ts";
import type { BestScores } from "./duplicates.ts";
import { type AuditFinding, RULES } from "./finding.ts";

const SAMPLES_SHOWN = 8;

export function formatAudit({ samples, findings, best_scores }: AuditReport): string {
  const sections = [...groupBy(findings, ({ rule }) => rule)].map(([rule, group]) => {
    const affected = distinct(group.flatMap((finding) => finding.samples)).length;
    const extent = affected > 0 ? `: ${counted(group.length, "finding")} in ${counted(affected, "sample")}` : "";
    return [`${RULES[rule]} (${rule})${extent}`, ...group.map(formatFinding)].join("\n");
  });
  const count = (wanted: AuditFinding["severity"]): number =>
    findings.filter(({ severity }) => severity === wanted).length;
  const totals = `${counted(count("error"), "error")}, ${counted(count("warning"), "warning")}, ${count("info")} for information`;
  return [...sections, formatBestScores(best_scores, samples), `${totals}.`].join("\n\n");
}

function formatFinding({ severity, samples, message }: AuditFinding): string {
  const label = `  ${severity.padEnd(8)}`;
  if (samples.length < 2) return `${label}${samples.map((id) => `${id}: `).join("")}${message}`;
  const rest = samples.length - SAMPLES_SHOWN;
  const list = `${samples.slice(0, SAMPLES_SHOWN).join(", ")}${rest > 0 ? `, and ${rest} more (see --json)` : ""}`;
  return `${label}${message}\n${" ".repeat(label.length)}${list}`;
}

function formatBestScores(scores: BestScores, samples: number): string {
  const sets = { "CWE F1": scores.cwe_f1, "Function F1": scores.function_f1, "Line F1": scores.line_f1 };
  const rows = Object.entries(sets).map(([name, { best, naming_all }]) => [name, percent(best), percent(naming_all)]);
  const table = formatTable(
    ["Metric", "Best possible", "Naming every bug"],
    [["CVC accuracy", percent(scores.cvc_accuracy)], ...rows],
  );
  return `${counted(samples, "sample")}, ${counted(scores.distinct_trees, "distinct tree")} of Rust files. Copies get one answer, so:\n${table}`;
}
