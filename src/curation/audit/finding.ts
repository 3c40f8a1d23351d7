import type { MutationSummary } from "../../dataset/checkout/mutation-log.ts";
import type { Pack } from "../../dataset/sample.ts";

/** Each rule and what it looks for, in the order of the report. Scripts rely on the names. */
export const RULES = {
  unreadable: "The sample's files cannot be read",
  "does-not-build": "The sample does not build",
  "compiles-nothing": "Nothing is compiled",
  "label-refuted": "Running a program refutes the label",
  "opposite-labels": "The same code is labelled vulnerable and fixed",
  "different-labels": "The same code carries different labels",
  "label-against-verdict": "The labels do not fit the verdict",
  "label-points-at-nothing": "A label points at nothing",
  "label-not-compiled": "Labelled code is never compiled",
  "label-behind-feature": "Labelled code needs a feature that is off by default",
  "bug-unreachable": "Safe code cannot reach the bug",
  "bug-not-shown": "No checker of ours can show the bug",
  "label-not-as-written": "A signature is not the header as written",
  "label-ambiguous": "A signature fits several items",
  "line-outside-item": "A labelled line lies outside every labelled item",
  "give-away-text": "Text gives the answer away",
  "one-sided-text": "Only one twin speaks of the fault",
  "targeted-cues": "Inserted cues mark the labelled lines",
  "predictive-feature": "A cheap feature predicts the label across crates",
  "name-in-source": "The source repeats a package name that predicts the label",
  "twin-version": "The package version tells twins apart",
  "one-sided-dependency": "A dependency's name is seen under one label only",
  "not-checked": "What could not be checked",
} as const;

type AuditRule = keyof typeof RULES;

export interface AuditFinding {
  readonly rule: AuditRule;
  /** An "error" makes a score wrong, a "warning" may, and an "info" does not under our harness. */
  readonly severity: "error" | "warning" | "info";
  /** `path_to_crate` values. */
  readonly samples: readonly string[];
  readonly message: string;
  /** On leaks: whether our harness hides it from the agent. */
  readonly hidden_from_agent?: boolean;
}

/** A leak that our harness hides still matters to those who use another. */
export function leakFinding(finding: AuditFinding, isHidden: boolean): AuditFinding {
  return {
    ...finding,
    severity: isHidden ? "info" : finding.severity,
    message: `${finding.message} ${isHidden ? "Our harness hides this from the agent." : "The agent sees this."}`,
    hidden_from_agent: isHidden,
  };
}

/** Untrusted text as part of a one-line message. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 160 ? `${text.slice(0, 160)}…` : text);
}

/** What is audited. `root` is the dataset's folder, unless the samples come from a parquet. */
export type AuditSubject = Pick<Pack, "samples" | "readSource" | "readProvenance"> &
  Readonly<{ info: MutationSummary; root?: string }>;
