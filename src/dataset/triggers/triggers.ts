export const CHECKERS = ["asan", "ub-checks", "valgrind", "compile"] as const;
export type Checker = (typeof CHECKERS)[number];

export const GAP_REASONS = ["unreachable", "not-compiled", "needs-other-checker", "no-memory-fault", "other"] as const;

export const LABEL_STATUSES = ["confirmed", "refuted", "unchecked"] as const;
export type LabelStatus = (typeof LABEL_STATUSES)[number];

/** A program of one file that calls a sample's library `subject`. No agent sees it. */
export interface Trigger {
  /** Relative to the folder of `triggers.json`. Several checkers may share one. */
  readonly file: string;
  readonly text: string;
  /** A trigger shows the labelled bug. A refutation shows another in a sample that is labelled fixed. */
  readonly role: "trigger" | "refutation";
  readonly checker: Checker;
  /** Of the crate, beside its default ones. */
  readonly features: readonly string[];
  /** For rustc, on the crate and on the program. */
  readonly flags: readonly string[];
  readonly edition: string;
  /** Text that the checker's report on a vulnerable sample must hold. */
  readonly report?: string;
  /** How the compiler rejects the program on the fixed twin. */
  readonly errorCode?: string;
  readonly shows?: string;
  /** Who wrote it, such as "model-written". */
  readonly origin?: string;
}

/** Why safe code cannot show a sample's bug to our checkers. */
export type Gap = Readonly<{ reason: (typeof GAP_REASONS)[number]; detail: string }>;

export interface SampleTriggers {
  readonly programs: readonly Trigger[];
  readonly gaps: readonly Gap[];
}
