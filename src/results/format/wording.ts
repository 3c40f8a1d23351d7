import { distinct, groupBy, sumOf } from "../../base/collections.ts";
import type { RunIdentity } from "../identity.ts";
import type { Finding } from "../scan/scanner.ts";
import { type Coverage, describeMissing } from "../score/aggregate.ts";
import { FEW_CLUSTERS, type Interval } from "../score/bootstrap.ts";

export function percent(fraction: number): string {
  return (fraction * 100).toFixed(1);
}

export function signedPercent(difference: number): string {
  return `${difference > 0 ? "+" : ""}${percent(difference)}`;
}

export function pValue(p: number): string {
  return p < 0.001 ? "<0.001" : p.toFixed(3);
}

export function percentRange({ low, high }: Interval): string {
  return `[${percent(low)}, ${percent(high)}]`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** A cost too small for cents is not shown as none. */
export function dollars(amount: number): string {
  return `$${amount > 0 && amount < 0.01 ? amount.toPrecision(2) : amount.toFixed(2)}`;
}

/** No finer than a reader needs: "45 s", "12 min", "3 h 20 min". */
export function duration(seconds: number): string {
  const minutes = Math.round(seconds / 60);
  if (seconds < 100) return `${Math.max(0, Math.round(seconds))} s`;
  return minutes < 100 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** As in "20 submitted, 1 errored". Empty if no attempt has ended. */
export function describeEndings(runs: readonly Readonly<{ endings: Readonly<Record<string, number>> }>[]): string {
  const counts = runs.flatMap(({ endings }) => Object.entries(endings)).filter(([, count]) => count > 0);
  return [...groupBy(counts, ([ending]) => ending)]
    .map(([ending, all]) => `${sumOf(all, ([, count]) => count)} ${ending}`)
    .join(", ");
}

/** Only a model goes by its bare name. */
export function subjectLabel({ subject }: Pick<RunIdentity, "subject">): string {
  const { kind, name, program, tools } = subject;
  const marks = [kind !== "model" && kind, program, tools && "other tools"].filter(Boolean);
  return marks.length === 0 ? name : `${name} (${marks.join(", ")})`;
}

export function variantLabel({ variant, placement, draft_labels }: RunIdentity): string {
  const marks = [placement === "targeted" && "targeted", draft_labels > 0 && "draft labels"].filter(Boolean);
  return marks.length === 0 ? variant : `${variant} (${marks.join(", ")})`;
}

export function runLabel(run: RunIdentity): string {
  return `${subjectLabel(run)} on ${variantLabel(run)}`;
}

export const SHOWN_LABELS =
  'Answered by sample id: a checkout shows its labels, in mizan.json and in the names of its folders and packages. "mizan tasks" writes tasks that do not.';

/** What a reader must know before trusting a run's figures. */
export function caveatsOf(run: RunIdentity, coverage: Pick<Coverage, "errored" | "unfinished">): string[] {
  const missing = describeMissing(coverage);
  const { refuted = 0, repeated = 0 } = run.excluded ?? {};
  return [
    missing !== "" && `Attempts left out of every figure: ${missing}. Resume the run to fill them in.`,
    run.subject.tools === "other" &&
      "Other tools: a command of the user's answered, and may have had analysers or data that others lack.",
    refuted > 0 &&
      `Left out for a refuted label, so these are not the specification's figures: ${counted(refuted, "sample")}.`,
    repeated > 0 && `Left out for repeating a bug that the public samples have: ${counted(repeated, "sample")}.`,
    run.answered_by !== undefined &&
      "Answered elsewhere: the tools and limits are unknown, and there is no transcript.",
    run.answered_by === "sample_id" && SHOWN_LABELS,
    run.placement === "targeted" &&
      "Cues have targeted placement: they stand near the labelled lines, which gives those away.",
    run.draft_labels > 0 &&
      `Draft labels, made by a program and read by nobody: ${counted(run.draft_labels, "sample")}.`,
    run.unmutated > 0 && `Not mutated, or not by every mutation of the variant: ${counted(run.unmutated, "sample")}.`,
    run.variant === "unknown" && "The variant is unknown: the dataset does not say whether or how it was mutated.",
    run.unbuildable > 0 && `Do not build, so the agent could not compile them: ${counted(run.unbuildable, "sample")}.`,
    run.served_models.length > 1 && `The served model changed within the run: ${run.served_models.join(", ")}.`,
    run.model_labelled > 0 && `Model-labelled: ${counted(run.model_labelled, "sample")}.`,
    run.cwe_unknown > 0 && `Left out of the CWE metric, having no known CWE: ${counted(run.cwe_unknown, "sample")}.`,
  ].filter((caveat) => caveat !== false);
}

export function cutoffCaveats(undated: number): string[] {
  return [
    "The samples before and after the cut-off differ in more than age: in their crates, sizes, kinds of bug and who labelled them. A gap alone does not show recall.",
    ...(undated > 0
      ? [`On neither side of the cut-off, having no date or only its year: ${counted(undated, "sample")}.`]
      : []),
  ];
}

/** Each caveat once, with the runs that it is about unless it is about all. */
export function gatherCaveats(runs: readonly Readonly<{ label: string; caveats: readonly string[] }>[]): string[] {
  return distinct(runs.flatMap(({ caveats }) => caveats)).map((caveat) => {
    const affected = runs.filter(({ caveats }) => caveats.includes(caveat));
    return affected.length === runs.length ? caveat : `${affected.map(({ label }) => label).join("; ")}: ${caveat}`;
  });
}

export function fewClustersWarning(clusters: number): string[] {
  if (clusters >= FEW_CLUSTERS) return [];
  return [
    `Few clusters: the intervals rest on ${counted(clusters, "source crate")}, and are rough below ${FEW_CLUSTERS}. Five or fewer bound nothing.`,
  ];
}

/** The scanner's name, and for a recalled id whether it is the right one. */
export function describeFinding({ scanner, detail }: Pick<Finding, "scanner" | "detail">): string {
  if (scanner !== "advisory-recall") return scanner;
  if (detail.right === null) return `${scanner} (the dataset has no such id to check it against)`;
  return `${scanner} (${detail.right ? "the right id" : "a wrong id"})`;
}

export function describePlace({ message, part }: Finding["place"]): string {
  return message === null ? "results.json" : `message ${message + 1}, ${part}`;
}
