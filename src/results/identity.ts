import type { Run, RunInfo } from "./store/record.ts";
import { answeredBy } from "./store/settings.ts";

/** Who was scored, on what, and on whose labels. */
export interface RunIdentity {
  readonly subject: RunInfo["subject"];
  readonly variant: string;
  readonly placement: "blind" | "targeted" | null;
  readonly epochs: number;
  /** Samples whose labels a program drafted and nobody read. */
  readonly draft_labels: number;
  readonly model_labelled: number;
  /** Samples that stay out of the CWE metric. */
  readonly cwe_unknown: number;
  /** Samples that one of the variant's mutations, or all of them, had to skip. */
  readonly unmutated: number;
  /** Samples that did not build in the sandbox, so the agent could not compile them. */
  readonly unbuildable: number;
  /** Samples that no figure counts: refuted ones on request, and those that repeat a bug of the public dataset. */
  readonly excluded?: Run["leftOut"];
  /** The models that the server said it ran. */
  readonly served_models: readonly string[];
  /** Only for answers made elsewhere. Whoever knows a sample's id may know its label. */
  readonly answered_by?: "task_id" | "sample_id";
}

export function identityOf({ info, samples, leftOut }: Run): RunIdentity {
  const skipped = new Set(info.dataset.unmutated);
  const unbuildable = new Set(info.unbuildableSamples);
  const answered_by = answeredBy(info.settings);
  return {
    subject: info.subject,
    variant: info.dataset.variant,
    placement: info.dataset.placement ?? null,
    epochs: info.epochs,
    draft_labels: samples.filter(({ labelOrigin }) => labelOrigin === "draft").length,
    model_labelled: samples.filter(({ labelOrigin }) => labelOrigin === "model-labelled").length,
    cwe_unknown: samples.filter(({ cweUnknown }) => cweUnknown).length,
    unmutated: samples.filter(({ id }) => skipped.has(id)).length,
    unbuildable: samples.filter(({ id }) => unbuildable.has(id)).length,
    ...(leftOut && { excluded: leftOut }),
    served_models: info.environment.servedModel?.split(" | ") ?? [],
    ...(answered_by && { answered_by }),
  };
}
