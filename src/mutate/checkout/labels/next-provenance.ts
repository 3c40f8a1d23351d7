import type { Labels, Provenance } from "../../../dataset/sample.ts";
import type { ChainResult } from "../../engine/chain.ts";
import { contentOfLines, lineOrigins } from "../../engine/line-origins.ts";

/** Extends what is known of a sample's past by one more chain. `labels` are those from before that chain. */
export function nextProvenance(
  earlier: Provenance | undefined,
  labels: Labels,
  { steps, draft }: ChainResult,
): Provenance {
  const origins = new Map(Object.entries(earlier?.lineOrigins ?? {}));
  for (const [path, file] of draft) {
    if (file.origins === undefined) continue;
    const before = origins.get(path);
    const further = (lines: readonly number[]): number[] =>
      [...new Set(lines.flatMap((line) => before?.[line - 1] ?? []))].sort((a, b) => a - b);
    const own = lineOrigins(contentOfLines(file));
    origins.set(path, before ? own.map(further) : own);
  }

  const names = new Map(Object.entries(earlier?.originalNames ?? {}));
  const cues = new Map(Object.entries(earlier?.cues ?? {}));
  for (const { mutation, functionRenames, cues: added } of steps) {
    for (const { from, to } of functionRenames) names.set(to, names.get(from) ?? from);
    for (const { from } of functionRenames) names.delete(from);
    if (added.length > 0) cues.set(mutation.name, [...new Set([...(cues.get(mutation.name) ?? []), ...added])]);
  }
  return {
    originalLabels: earlier?.originalLabels ?? labels,
    lineOrigins: Object.fromEntries(origins),
    originalNames: Object.fromEntries(names),
    cues: Object.fromEntries(cues),
  };
}
