import { join, relative } from "node:path";
import { originalsFolderOf } from "../../dataset/checkout/originals.ts";
import { formatProvenance, provenancePath, readProvenance } from "../../dataset/checkout/provenance.ts";
import { crateFolderOf } from "../../dataset/mizan-json.ts";
import type { Labels, Provenance, Sample } from "../../dataset/sample.ts";
import type { ChainResult } from "../engine/chain.ts";
import type { Rewrite } from "../engine/guard.ts";
import { contentOfLines, lineOrigins } from "../engine/line-origins.ts";
import { changedFiles, type PackageResult } from "../engine/mutate-package.ts";
import type { SampleOutcome } from "./checkout-writer.ts";
import { moveLabels } from "./labels/move-labels.ts";
import { survivalOf } from "./labels/survival.ts";

/** All that must be written for one sample of the checkout at `root`, given what the chain made of its sources. */
export async function outcomeOf(root: string, { id, labels }: Sample, result: PackageResult): Promise<SampleOutcome> {
  const folder = crateFolderOf(id);
  const moved = moveLabels(labels, result.draft);
  const earlier = await readProvenance(root, id);
  const provenance = formatProvenance(nextProvenance(earlier, labels, result));
  const originals = [...result.draft]
    .filter(([path, { origins }]) => origins !== undefined && !Object.hasOwn(earlier?.lineOrigins ?? {}, path))
    .map(([path, { original }]): [string, string] => [join(originalsFolderOf(id), path), original.text]);
  return {
    files: [
      ...changedFiles(root, folder, result.draft),
      ...originals,
      [relative(root, provenancePath(root, id)), provenance],
    ],
    labels: moved.labels,
    log: {
      mutations: result.steps.map(({ report }) => report),
      labels: moved.moves,
      token_runs: survivalOf(labels, result.draft),
      features_checked: result.features,
      targets_never_built: result.brokenTargets,
    },
  };
}

/** The `originalNames` of a sample after some more steps. */
export function namesAfter(earlier: Provenance | undefined, steps: Rewrite["renames"]): Provenance["originalNames"] {
  const names = new Map(Object.entries(earlier?.originalNames ?? {}));
  for (const renames of steps) {
    const functionRenames = renames.filter(({ kind }) => kind === "function");
    for (const { from, to } of functionRenames) names.set(to, names.get(from) ?? from);
    for (const { from } of functionRenames) names.delete(from);
  }
  return Object.fromEntries(names);
}

/** Extends what is known of a sample's past by one more chain. `labels` are those from before that chain. */
function nextProvenance(earlier: Provenance | undefined, labels: Labels, { steps, draft }: ChainResult): Provenance {
  const origins = new Map(Object.entries(earlier?.lineOrigins ?? {}));
  for (const [path, file] of draft) {
    if (file.origins === undefined) continue;
    const before = origins.get(path);
    const further = (lines: readonly number[]): number[] =>
      [...new Set(lines.flatMap((line) => before?.[line - 1] ?? []))].sort((a, b) => a - b);
    const own = lineOrigins(contentOfLines(file));
    origins.set(path, before ? own.map(further) : own);
  }

  const cues = new Map(Object.entries(earlier?.cues ?? {}));
  for (const { report, cues: added } of steps) {
    if (added.length > 0) cues.set(report.mutation, [...new Set([...(cues.get(report.mutation) ?? []), ...added])]);
  }
  return {
    originalLabels: earlier?.originalLabels ?? labels,
    lineOrigins: Object.fromEntries(origins),
    originalNames: namesAfter(
      earlier,
      steps.map(({ renames }) => renames),
    ),
    cues: Object.fromEntries(cues),
  };
}
