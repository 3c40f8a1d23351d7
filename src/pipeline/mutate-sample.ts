import { relative } from "node:path";
import { crateFolderOf } from "../dataset/manifest.ts";
import { formatProvenance, provenancePath, readProvenance } from "../dataset/provenance.ts";
import type { Sample } from "../dataset/sample.ts";
import type { Workshop } from "../rust/cargo/workshop.ts";
import type { SampleOutcome } from "./ledger.ts";
import type { Placement } from "./log.ts";
import { moveLabels } from "./move-labels.ts";
import { changedFiles, mutatePackage } from "./mutate-package.ts";
import { nextProvenance } from "./next-provenance.ts";
import type { Recipe } from "./recipe.ts";
import { reportOf } from "./step-report.ts";
import { survivalOf } from "./survival.ts";
import { nearLabelsOnly } from "./targeted.ts";

/** All that must be written for one sample of the checkout at `root`. Under blind placement the chain gets no label. */
export async function mutateSample(
  root: string,
  { id, labels }: Sample,
  workshop: Workshop,
  recipe: Recipe,
  placement: Placement,
): Promise<SampleOutcome> {
  const folder = crateFolderOf(id);
  const veto = placement === "targeted" ? nearLabelsOnly(labels) : () => undefined;
  const result = await mutatePackage(workshop, folder, recipe, veto);
  const moved = moveLabels(labels, result.draft);
  const provenance = formatProvenance(nextProvenance(await readProvenance(root, id), labels, result));
  return {
    files: [...changedFiles(root, folder, result.draft), [relative(root, provenancePath(root, id)), provenance]],
    labels: moved.labels,
    log: {
      mutations: result.steps.map(reportOf),
      labels: moved.moves,
      token_runs: survivalOf(labels, result.draft),
      features_checked: result.features,
      targets_never_built: result.brokenTargets,
    },
  };
}
