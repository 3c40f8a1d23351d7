import { openRuns } from "../results/find-runs.ts";
import { type Contamination, contaminationOf } from "../results/recall/contamination.ts";
import { openRecalls } from "../results/recall/find-recalls.ts";
import type { RecallScore } from "../results/recall/score-recall.ts";
import type { Study } from "./study.ts";

export interface RecallResult {
  /** With `recall`: one for each model, variant and seed. The replies are in its folder. */
  readonly recalls?: readonly Readonly<{ folder: string; score: Omit<RecallScore, "replies"> }>[];
  readonly contamination?: Contamination;
}

export async function scoreRecalls({ runs, recalls: planned, options }: Study): Promise<RecallResult> {
  if (planned.length === 0) return {};
  const { reporter, signal, excludeFlagged } = options;
  const recalls = await openRecalls(planned.map(({ folder }) => folder));
  const opened = openRuns(runs.map(({ folder }) => folder));
  return {
    recalls: recalls.map(({ folder, score: { replies: _, ...score } }) => ({ folder, score })),
    contamination: await contaminationOf(opened, { reporter, signal, excludeFlagged, recalls }),
  };
}
