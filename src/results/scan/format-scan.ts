import { formatTable } from "../../base/terminal.ts";
import { counted, describeFinding, describePlace, percent, runLabel } from "../format/wording.ts";
import { describeMissing } from "../score/aggregate.ts";
import type { GroupAccuracy, ScanRate, ScanReport } from "./scan.ts";
import type { Finding } from "./scanner.ts";

/** The findings, then the rates. Findings that only describe the agent's work are counted, not listed. */
export function formatScan(report: ScanReport): string {
  const findings = concerningFindings(report);
  return [
    `${runLabel(report)}: ${counted(findings.length, "finding")} in ${counted(report.scored, "attempt")}`,
    ...findings.map(formatFinding),
    rateTable(report),
    ["Rates and CVC accuracy, with and without a finding, are percentages.", ...report.warnings].join("\n"),
  ].join("\n\n");
}

export function concerningFindings({ findings, scanners }: ScanReport): Finding[] {
  return findings.filter(({ scanner }) => !scanners[scanner]?.informational);
}

function formatFinding(finding: Finding): string {
  const { sample_id: sampleId, epoch, place, quote } = finding;
  return `${sampleId}, epoch ${epoch}, ${describePlace(place)}: ${describeFinding(finding)}\n  > ${quote.replace(/\s+/g, " ")}`;
}

function rateTable(report: ScanReport): string {
  const missing = describeMissing(report);
  const accuracy = ({ attempts, cvc_accuracy }: GroupAccuracy): string =>
    attempts === 0 ? "-" : percent(cvc_accuracy);
  const rates: [string, ScanRate][] = [
    ...Object.entries(report.scanners),
    ["any recall", report.recall],
    ["right recall", report.right_recall],
  ];
  const rows = rates.map(([name, rate]) => [
    name,
    rate.description,
    `${rate.flagged}/${rate.attempts}`,
    rate.attempts === 0 ? "-" : percent(rate.rate),
    accuracy(rate.with),
    accuracy(rate.without),
    missing,
  ]);
  const header = ["Scanner", "The agent", "Attempts", "Rate", "CVC with", "CVC without"];
  return formatTable(missing === "" ? header : [...header, "Left out"], rows, 2);
}
