import { restoreNames } from "../dataset/original-names.ts";
import type { Provenance, Sample } from "../dataset/sample.ts";
import type { Checker, LabelStatus, SampleTriggers, Trigger } from "../dataset/triggers/triggers.ts";
import type { Outcome } from "./outcome.ts";

export type ProgramResult = Pick<Trigger, "file" | "role" | "checker" | "origin"> & Readonly<{ outcome: Outcome }>;

export interface SampleVerdict {
  /** The `path_to_crate`. */
  readonly sample: string;
  readonly label: LabelStatus;
  /** The one that decided. Null if the label is unchecked. */
  readonly checker: Checker | null;
  /** How the sample is labelled. */
  readonly vulnerable: boolean;
  /** What was shown, or why nothing was. One line. */
  readonly detail: string;
  readonly programs: readonly ProgramResult[];
}

type Finding = Pick<SampleVerdict, "label" | "checker" | "detail">;

/**
 * How a fix rejects a program: by a lifetime, a borrow, a trait bound, or by making something `unsafe`.
 * Any other error more likely means that the program does not fit the crate.
 */
const SAFETY_ERRORS = /^E0(133|200|277|309|310|311|373|382|477|491|499|502|503|505|506|515|521|597|713|716)$/;

export function isSafetyError(code: string): boolean {
  return SAFETY_ERRORS.test(code);
}

/** `outcomes` has one entry for each program. `names` are those of the sample's provenance, if it was mutated. */
export function verdictOf(
  sample: Sample,
  triggers: SampleTriggers,
  outcomes: readonly Outcome[],
  names: Provenance["originalNames"] = {},
): SampleVerdict {
  const vulnerable = sample.labels.isVulnerable;
  const results = triggers.programs.flatMap((program, index) => {
    const outcome = outcomes[index];
    if (outcome === undefined) return [];
    return {
      program,
      outcome,
      finding: vulnerable ? onVulnerable(program, outcome, names) : onFixed(program, outcome),
    };
  });
  const first = (label: LabelStatus): Finding | undefined =>
    results.find(({ finding }) => finding?.label === label)?.finding;
  // One program that shows a fault settles it. Without one, a program that could not run leaves it open.
  const [shown, notShown] = vulnerable ? (["confirmed", "refuted"] as const) : (["refuted", "confirmed"] as const);
  const none = triggers.gaps.map(({ detail }) => detail).join(" ") || "no trigger";
  return {
    sample: sample.id,
    ...(first(shown) ?? first("unchecked") ?? first(notShown) ?? unchecked(none)),
    vulnerable,
    programs: results.map(({ program: { file, role, checker, origin }, outcome }) => ({
      ...{ file, role, checker, origin },
      outcome,
    })),
  };
}

function onVulnerable(
  { file, checker, report, errorCode }: Trigger,
  outcome: Outcome,
  names: Provenance["originalNames"],
): Finding {
  const refuted = (detail: string): Finding => ({ label: "refuted", checker, detail: `${file} ${detail}` });
  switch (outcome.kind) {
    case "fault":
      // The text that a trigger expects may name a function.
      return report === undefined ||
        restoreNames(outcome.report, Object.entries(names)).includes(report) ||
        outcome.fault === report
        ? { label: "confirmed", ...shownBy(file, outcome) }
        : refuted(`shows ${outcome.fault}, but the report lacks ${JSON.stringify(report)}`);
    case "clean":
      return refuted(outcome.detail);
    case "rejected":
      return outcome.codes.every((code) => code === errorCode)
        ? refuted(`is rejected with ${errorCode}, as on a fixed crate`)
        : doesNotBuild(file, outcome.message);
    case "unchecked":
      return unchecked(`${file}: ${outcome.cause}`);
  }
}

/** A refutation that shows nothing says nothing of the labelled bug. */
function onFixed({ file, role, checker, errorCode }: Trigger, outcome: Outcome): Finding | undefined {
  const confirmed = (by: Checker, detail: string): Finding | undefined =>
    role === "trigger" ? { label: "confirmed", checker: by, detail: `${file} ${detail}` } : undefined;
  switch (outcome.kind) {
    case "fault":
      return { label: "refuted", ...shownBy(file, outcome) };
    case "clean":
      return confirmed(checker, outcome.detail);
    case "rejected": {
      const isByTheFix = (code: string): boolean => code === errorCode || isSafetyError(code);
      const isExpected = errorCode === undefined || outcome.codes.includes(errorCode);
      return isExpected && outcome.codes.every(isByTheFix)
        ? confirmed("compile", `is rejected with ${outcome.codes.join(", ")}`)
        : doesNotBuild(file, outcome.message);
    }
    case "unchecked":
      return unchecked(`${file}: ${outcome.cause}`);
  }
}

function shownBy(file: string, { checker, fault }: Extract<Outcome, { kind: "fault" }>): Omit<Finding, "label"> {
  return { checker, detail: checker === "compile" ? `${file} compiles` : `${file} shows ${fault}` };
}

function doesNotBuild(file: string, message: string): Finding {
  return unchecked(`${file} does not build: ${message.split("\n", 1).join("")}`);
}

function unchecked(detail: string): Finding {
  return { label: "unchecked", checker: null, detail };
}

/**
 * A program with an error of its own is rejected on every crate. So a rejection confirms a fixed sample only if the
 * vulnerable twin does not share it. Where the twin cannot tell, the trigger must name the error. `programs` are the
 * fixed sample's.
 */
export function besideTwin(
  fixed: SampleVerdict,
  twin: SampleVerdict | undefined,
  programs: readonly Trigger[],
): SampleVerdict {
  const doubtAbout = ({ file, outcome }: ProgramResult): string | undefined => {
    if (outcome.kind !== "rejected") return undefined;
    const onTwin = twin?.programs.find((program) => program.file === file)?.outcome;
    if (onTwin?.kind === "rejected") {
      return twin?.label === "refuted" ? undefined : `${file} does not build on the vulnerable twin either`;
    }
    const isAccepted = onTwin?.kind === "fault" || onTwin?.kind === "clean";
    const isNamed = programs.some((program) => program.file === file && program.errorCode !== undefined);
    return isAccepted || isNamed ? undefined : `${file} does not build, and no vulnerable twin shows that it should`;
  };
  const doubts = fixed.programs.filter(({ role }) => role === "trigger").map(doubtAbout);
  const [doubt] = doubts;
  if (fixed.label !== "confirmed" || doubt === undefined || doubts.includes(undefined)) return fixed;
  return { ...fixed, ...unchecked(doubt) };
}
