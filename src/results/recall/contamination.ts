import { distinct, groupBy } from "../../base/collections.ts";
import { type CutoffSide, cutoffDate } from "../../dataset/cutoff.ts";
import { compareVariants, type Effect } from "../compare/compare-study.ts";
import type { Member } from "../compare/contrasts.ts";
import { type NamedRun, poolSeeds, type RunList, seriesOf, variantKey } from "../compare/series.ts";
import { caveatsOf, cutoffCaveats, fewClustersWarning, gatherCaveats } from "../format/wording.ts";
import { identityOf } from "../identity.ts";
import type { SampleResult } from "../score/aggregate.ts";
import { DEFAULT_LINE_DISTANCE } from "../score/answers/near-lines.ts";
import { DEFAULT_SEED } from "../score/bootstrap.ts";
import { answersOf, coverageOfRun, resultsOf, setCounter } from "../score/results.ts";
import type { ScoreOptions } from "../score/score.ts";
import { onceEach, scoredPart } from "../score/scored-part.ts";
import { type Split, splitByCutoff } from "../score/split.ts";
import { type Summary, summarize } from "../score/summary.ts";
import { answeringSettings } from "../store/settings.ts";
import { ownFirst, type RecallGroup, recallCaveats, recallOf, splitByRecall } from "./recalled-split.ts";
import { type Recall, type Recognition, recognitionOf } from "./score-recall.ts";

type Named = Readonly<{ model: string; variant: string }>;
type OnDataset = Readonly<{ dataset: string }>;

/** The signs by which remembering a bug is told from finding it. Seeds are pooled. */
export interface Contamination {
  readonly version: 1;
  /** Each model on each variant of each dataset. `recognition` and `recalled` are null without a recall. */
  readonly variants: readonly (Named &
    OnDataset &
    Readonly<{ summary: Summary; recognition: Recognition | null; recalled: Split<RecallGroup> | null }>)[];
  /** Each model that has a cut-off, on each variant. Datasets are pooled, since old and new bugs lie in different ones. */
  readonly cutoffs: readonly (Named & Readonly<{ date: string }> & Split<CutoffSide>)[];
  /** For each model, each variant against vanilla on the same samples. */
  readonly effects: readonly (Effect & OnDataset)[];
  readonly warnings: readonly string[];
}

type Scored = Member & Readonly<{ results: readonly SampleResult[]; recall?: Recall }>;
type Cell = Named & OnDataset & Readonly<{ runs: readonly Scored[] }>;

/** Each run is joined with the one of `options.recalls` that is of its model and its text. */
export function contaminationOf(runs: RunList, options: ScoreOptions = {}): Promise<Contamination> {
  return contaminationAs(runs, options, (run) => run);
}

/** `shownAs` gives the run with the names that may appear in the view. */
export async function contaminationAs(
  runs: RunList,
  options: ScoreOptions,
  shownAs: (run: NamedRun) => NamedRun,
): Promise<Contamination> {
  const { seed = DEFAULT_SEED, lineDistance = DEFAULT_LINE_DISTANCE, recalls = [] } = options;
  const cutoff = options.cutoff === undefined ? undefined : cutoffDate(options.cutoff);
  const scored: Scored[] = [];
  for await (const given of runs) {
    const recall = await recallOf(given.run, ownFirst(recalls, given.folder));
    const { folder, run } = shownAs({ ...given, run: scoredPart(given.run, options) });
    const results = resultsOf(answersOf(run), setCounter(lineDistance));
    scored.push({ folder, run, info: run.info, results, recall: recall instanceof Error ? undefined : recall });
  }
  const datasets = [
    ...groupBy(scored, ({ info: { dataset } }) => `${dataset.benchmarkName} ${dataset.datasetVersion}`.trim()),
  ];
  const cells = datasets.flatMap(([dataset, members]) =>
    seriesOf(members).flatMap(({ label: model, variants }) =>
      variants.map(({ label: variant, runs }): Cell => ({ model, dataset, variant, runs })),
    ),
  );
  const [effects, ofEffects]: [Contamination["effects"][number][], string[]] = [[], []];
  for (const [dataset, members] of datasets) {
    const compared = await compareVariants(members, options);
    effects.push(...compared.effects.map((effect) => ({ ...effect, dataset })));
    ofEffects.push(...compared.warnings);
  }
  const variants = cells.map((cell) => variantRow(cell, seed));
  const cutoffs = cutoffRows(cells, cutoff, seed);
  for (const { folder } of recalls.filter((recall) => !scored.some((run) => run.recall === recall)))
    options.reporter?.warn(`${folder} is left out: no run is of its model and its text.`);
  const most = (splits: readonly (Split<string> | null)[]) => Math.max(...splits.map((split) => split?.unplaced ?? 0));
  const warnings = [
    ...(scored.some(({ recall }) => recall) ? recallCaveats(most(variants.map(({ recalled }) => recalled))) : []),
    ...(cutoffs.length > 0 ? cutoffCaveats(most(cutoffs)) : []),
    ...gatherCaveats(cells.map((cell) => caveatsOfCell(cell, datasets.length > 1))),
    ...ofEffects,
    ...fewClustersWarning(Math.min(...variants.map(({ summary }) => summary.clusters))),
  ];
  return { version: 1, variants, cutoffs, effects, warnings: distinct(warnings) };
}

function variantRow({ runs, ...names }: Cell, seed: number): Contamination["variants"][number] {
  const asked = runs.flatMap(({ results, recall }) => (recall ? [{ results, recall }] : []));
  const replies = asked.flatMap(({ results, recall }) => {
    const ids = new Set(results.map(({ sample }) => sample.id));
    return recall.score.replies.filter(({ sample }) => ids.has(sample));
  });
  return {
    ...names,
    summary: summarize(poolSeeds(runs.flatMap(({ results }) => results)), seed),
    recognition: asked.length === 0 ? null : recognitionOf(replies, seed),
    recalled: asked.length === 0 ? null : splitByRecall(asked, seed),
  };
}

function cutoffRows(cells: readonly Cell[], given: string | undefined, seed: number): Contamination["cutoffs"] {
  const members = cells.flatMap(({ model, variant, runs }) => runs.map((run) => ({ model, variant, ...run })));
  const pools = groupBy(members, ({ model, info }) =>
    JSON.stringify([model, variantKey(info.dataset), info.agent, info.prompt, answeringSettings(info.settings)]),
  );
  return [...pools.values()].flatMap((pool) => {
    const dates = given === undefined ? distinct(pool.flatMap(({ info }) => info.cutoff ?? [])) : [given];
    const results = onceEach(poolSeeds(pool.flatMap(({ results }) => results)));
    const { model = "", variant = "" } = pool[0] ?? {};
    return dates.map((date) => ({ model, variant, date, ...splitByCutoff(results, date, seed) }));
  });
}

function caveatsOfCell({ model, variant, dataset, runs }: Cell, namesDataset: boolean) {
  const caveats = runs.flatMap(({ run, recall }) => [
    ...caveatsOf(identityOf(run), coverageOfRun(run)),
    ...(recall?.score.warnings.filter((warning) => !warning.startsWith("Few clusters")) ?? []),
  ]);
  return { label: `${model} on ${variant}${namesDataset ? ` of ${dataset}` : ""}`, caveats: distinct(caveats) };
}
