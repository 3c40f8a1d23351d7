import { relative } from "node:path";
import { formatProvenance, provenancePath, readProvenance } from "../../dataset/checkout/provenance.ts";
import { crateFolderOf } from "../../dataset/mizan-json.ts";
import type { Sample } from "../../dataset/sample.ts";
import { changedFiles, type PackageResult } from "../engine/mutate-package.ts";
import { reportOf } from "../engine/step-report.ts";
import type { SampleOutcome } from "./checkout-writer.ts";
import { moveLabels } from "./labels/move-labels.ts";
import { nextProvenance } from "./labels/next-provenance.ts";
import { survivalOf } from "./labels/survival.ts";

/** All that must be written for one sample of the checkout at `root`, given what the chain made of its sources. */
export async function outcomeOf(root: string, { id, labels }: Sample, result: PackageResult): Promise<SampleOutcome> {
  const folder = crateFolderOf(id);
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
