import type { WorkOptions } from "../../base/reporter.ts";
import type { Pack, Sample, SourceEntry } from "../../dataset/sample.ts";
import { isShipped, openTriggers, type Triggers } from "../../dataset/triggers/read-triggers.ts";
import { shippedEvidence, shippedTriggers, sourceDigest } from "../../dataset/triggers/shipped-evidence.ts";
import type { Gap } from "../../dataset/triggers/triggers.ts";
import type { SampleVerdict } from "../../verify/verdict.ts";
import { verifyWith } from "../../verify/verify-dataset.ts";
import type { AuditFinding } from "./finding.ts";

const GAP_RULES: Readonly<Record<Gap["reason"], Pick<AuditFinding, "rule" | "severity">>> = {
  unreachable: { rule: "bug-unreachable", severity: "warning" },
  "not-compiled": { rule: "label-not-compiled", severity: "warning" },
  "no-memory-fault": { rule: "bug-not-shown", severity: "info" },
  "needs-other-checker": { rule: "bug-not-shown", severity: "info" },
  other: { rule: "bug-not-shown", severity: "info" },
};

/** What triggers say of the labels. Shipped results are read; a dataset's own programs are run, if we may build. */
export async function evidenceFindings(
  subject: Pick<Pack, "samples" | "readSource"> & Readonly<{ root?: string }>,
  options: WorkOptions & Readonly<{ build?: boolean }>,
): Promise<AuditFinding[]> {
  const { root } = subject;
  const { build = true, reporter, signal } = options;
  const triggers = root === undefined ? undefined : await openTriggers(root);
  const findings: AuditFinding[] = [];
  const sampleIds: string[] = [];
  for (const sample of subject.samples) {
    signal?.throwIfAborted();
    const { files } = await subject.readSource(sample.id);
    const { programs, gaps, record } = await evidenceOf(sample, files, triggers);
    for (const { reason, detail } of gaps)
      findings.push({ ...GAP_RULES[reason], samples: [sample.id], message: detail });
    // A pack has no programs but the shipped ones.
    const isRecorded = record !== undefined && (root === undefined || programs.every(isShipped));
    if (programs.length > 0 && !isRecorded) sampleIds.push(sample.id);
    if (record && (isRecorded || !build)) {
      findings.push(
        ...refutation({ ...record, sample: sample.id, vulnerable: record.is_vulnerability }, record.origin),
      );
    } else if (root === undefined && sample.evidence) {
      // What was found before the samples were packed.
      findings.push(
        ...refutation({ ...sample.evidence, sample: sample.id, vulnerable: sample.labels.isVulnerable }, undefined),
      );
    }
  }
  if (root === undefined || triggers === undefined || sampleIds.length === 0) return findings;
  const notChecked = (samples: readonly string[], message: string): AuditFinding => ({
    rule: "not-checked",
    severity: "info",
    samples,
    message,
  });
  if (!build) return [...findings, notChecked(sampleIds, "Their triggers were not run.")];
  const { samples } = await verifyWith(root, triggers, { sampleIds, reporter, signal });
  const open = samples.filter(({ label }) => label === "unchecked");
  return [
    ...findings,
    ...samples.flatMap((verdict) => refutation(verdict, verdict.programs.find(({ origin }) => origin)?.origin)),
    ...open.map(({ sample, detail }) => notChecked([sample], detail)),
  ];
}

async function evidenceOf(sample: Sample, files: readonly SourceEntry[], triggers: Triggers | undefined) {
  const [digest, { isVulnerable }] = [sourceDigest(files), sample.labels];
  const found = triggers ? await triggers.of(sample, files) : await shippedTriggers(digest, isVulnerable);
  return { programs: [], gaps: [], ...found, record: await shippedEvidence(digest, isVulnerable) };
}

function refutation(verdict: Omit<SampleVerdict, "programs">, origin: string | undefined): AuditFinding[] {
  const { sample, label, vulnerable, checker, detail } = verdict;
  if (label !== "refuted") return [];
  const by = [checker, origin].filter(Boolean).join(", ");
  const message = `It is labelled ${vulnerable ? "vulnerable" : "fixed"}, but ${detail} (${by}).`;
  return [{ rule: "label-refuted", severity: "error", samples: [sample], message }];
}
