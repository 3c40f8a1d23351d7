import { relative } from "node:path";
import { crateFolderOf } from "../dataset/manifest.ts";
import { formatProvenance, provenancePath, readProvenance } from "../dataset/provenance.ts";
import type { Sample } from "../dataset/sample.ts";
import type { SampleOutcome } from "./ledger.ts";
import { moveLabels } from "./move-labels.ts";
import { changedFiles, type PackageResult } from "./mutate-package.ts";
import { nextProvenance } from "./next-provenance.ts";
import { reportOf } from "./step-report.ts";
import { survivalOf } from "./survival.ts";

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
