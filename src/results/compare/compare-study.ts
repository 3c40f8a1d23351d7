import { distinct } from "../../base/collections.ts";
import { caveatsOf, fewClustersWarning, gatherCaveats } from "../format/wording.ts";
import { identityOf } from "../identity.ts";
import { aggregate, differenceOf, figureOf } from "../score/aggregate.ts";
import { DEFAULT_LINE_DISTANCE } from "../score/answers/near-lines.ts";
import { DEFAULT_SEED, type Difference, finerPValue, RESAMPLES } from "../score/bootstrap.ts";
import { type EvidenceCounts, evidenceCounts } from "../score/evidence.ts";
import { type Figures, figureAt, fractionOf, METRICS, mapMetrics, metricNamed } from "../score/metrics.ts";
import { answersOf, coverageOfRun, resultsOf, setCounter } from "../score/results.ts";
import { scoredPart } from "../score/scored-part.ts";
import type { Run } from "../store/record.ts";
import { type CompareOptions, NotComparable, type Pairing, pairRuns } from "./compare.ts";
import { confirmedInBoth, type Sides } from "./confirmed-pairing.ts";
import { againstVanilla, type Contrast, contrastsOf, type Member } from "./contrasts.ts";
import { holm } from "./holm.ts";
import { poolSeeds, type RunList, seedsOf, seriesOf } from "./series.ts";

/** `p_holm` is adjusted for the number of rows in its table. */
export type EffectFigure = Difference & Readonly<{ a: number; b: number; p_holm: number }>;

/** B minus A on the samples that both scored, with the seeds pooled. */
export interface Effect extends Omit<Contrast, "runsOfA" | "runsOfB"> {
  readonly seeds: readonly number[];
  readonly samples: number;
  readonly clusters: number;
  readonly figures: Figures<EffectFigure>;
  /**
   * The same on the samples whose label is confirmed on both sides. Null if there is none.
   * `always_vulnerable` is that baseline's accuracy on them.
   */
  readonly verified: (Measured & Readonly<{ always_vulnerable: number }>) | null;
}

type Measured = Pick<Effect, "samples" | "clusters" | "figures">;

/** Three tables, any of which may be empty. */
export interface StudyComparison {
  readonly version: 1;
  /** For each model, each variant against vanilla. */
  readonly variants: readonly Effect[];
  /** For each model, a mutation alone against vanilla, and a variant against itself without the mutation. */
  readonly mutations: readonly Effect[];
  /** On each variant, each two models. */
  readonly models: readonly Effect[];
  /** Of each run as a whole. */
  readonly evidence: readonly (EvidenceCounts & Readonly<{ folder: string }>)[];
  readonly warnings: readonly string[];
}

type Caveats = Readonly<{ label: string; caveats: readonly string[] }>;

/** With this many resamples for each row of a table, an adjusted p-value can be as small as 0.008. */
const RESAMPLES_FOR_A_ROW = 250;
/** A larger p-value is known well enough from the usual resamples. */
const SMALL_P = 0.005;

/** Every paired comparison that the runs allow. Throws an `InputError` if they allow none. */
export async function compareStudy(runs: RunList, options: CompareOptions = {}): Promise<StudyComparison> {
  const members = await membersOf(runs, options);
  const contrasts = contrastsOf(seriesOf(members));
  const notes: Caveats[] = [];
  const variants = await tableOf(contrasts.variants, notes, options);
  const mutations = await tableOf(contrasts.mutations, notes, options);
  const models = await tableOf(contrasts.models, notes, options);
  const effects = [...variants, ...mutations, ...models];
  if (effects.length === 0) {
    const cause = notes[0]?.caveats[0] ?? "It takes two variants of one model, or two models on one variant.";
    throw new NotComparable(`There is nothing to compare. ${cause}`);
  }
  const countSets = setCounter(options.lineDistance ?? DEFAULT_LINE_DISTANCE);
  const evidence = members.map(({ folder, run }) => ({
    folder,
    ...evidenceCounts(resultsOf(answersOf(run), countSets)),
  }));
  return { version: 1, variants, mutations, models, evidence, warnings: warningsOf(members, effects, notes) };
}

/** Only the table of mutations, which may be empty. */
export async function compareMutations(runs: RunList, options: CompareOptions = {}) {
  const { mutations } = contrastsOf(seriesOf(await membersOf(runs, options)));
  const notes: Caveats[] = [];
  const effects = await tableOf(mutations, notes, options);
  const compared = distinct(mutations.flatMap(({ runsOfA, runsOfB }) => [...runsOfA, ...runsOfB]));
  return { effects, warnings: warningsOf(compared, effects, notes) };
}

/** Every variant against vanilla, those of ablations too. The warnings leave out the caveats of single runs. */
export async function compareVariants(members: readonly Member[], options: CompareOptions) {
  const notes: Caveats[] = [];
  const effects = await tableOf(seriesOf(members).flatMap(againstVanilla), notes, options);
  return { effects, warnings: gatherCaveats(notes) };
}

async function membersOf(runs: RunList, options: CompareOptions): Promise<Member[]> {
  const members: Member[] = [];
  for await (const { folder, run } of runs) members.push({ folder, run: scoredPart(run, options), info: run.info });
  return members;
}

function warningsOf(members: readonly Member[], effects: readonly Effect[], notes: readonly Caveats[]): string[] {
  const ofRuns = members.map(({ folder, run }) => ({
    label: folder,
    caveats: caveatsOf(identityOf(run), coverageOfRun(run)),
  }));
  const fewestClusters = Math.min(...effects.map(({ clusters }) => clusters));
  return [...gatherCaveats(notes), ...gatherCaveats(ofRuns), ...fewClustersWarning(fewestClusters)];
}

export type EffectRow = Omit<Effect, "figures" | "verified" | "a" | "b"> &
  EffectFigure &
  Readonly<{ name_a: string; name_b: string }>;

/** One metric of a table as flat rows, as a forest plot or a CSV file takes them. */
export function effectRows(effects: readonly Effect[], metricKey: string): EffectRow[] {
  const metric = metricNamed(metricKey);
  return effects.map(({ figures, verified: _, a, b, ...names }) => ({
    ...names,
    name_a: a,
    name_b: b,
    ...figureAt(figures, metric),
  }));
}

/** The rows of a table that have confirmed samples, with the figures of those. */
export function onConfirmedLabels(effects: readonly Effect[]): Effect[] {
  return effects.flatMap((effect) => (effect.verified ? [{ ...effect, ...effect.verified }] : []));
}

async function tableOf(contrasts: readonly Contrast[], notes: Caveats[], options: CompareOptions): Promise<Effect[]> {
  const effects: Effect[] = [];
  const resamples = Math.max(RESAMPLES, contrasts.length * RESAMPLES_FOR_A_ROW - 1);
  for (const [done, contrast] of contrasts.entries()) {
    options.signal?.throwIfAborted();
    options.reporter?.progress("Comparing", done, contrasts.length);
    const { pairings, caveats } = await pairSeeds(contrast, options.lineDistance);
    notes.push({ label: `${contrast.subject}, ${contrast.b} against ${contrast.a}`, caveats });
    if (pairings.length > 0) effects.push(effectOf(contrast, pairings, options.seed ?? DEFAULT_SEED, resamples));
  }
  const verified = withHolm(effects.flatMap((effect) => effect.verified ?? []));
  return withHolm(effects).map((effect) => ({ ...effect, verified: effect.verified && (verified.shift() ?? null) }));
}

function withHolm<T extends Measured>(effects: readonly T[]): T[] {
  const adjusted = new Map(
    METRICS.map((metric) => [metric.key, holm(effects.map(({ figures }) => figureAt(figures, metric).p))]),
  );
  return effects.map((effect, row) => ({
    ...effect,
    figures: mapMetrics((metric) => ({
      ...figureAt(effect.figures, metric),
      p_holm: adjusted.get(metric.key)?.[row] ?? 1,
    })),
  }));
}

/** A run meets the run of its own seed, or one that has no seed. Sides that share no seed meet in every way. */
async function pairSeeds({ runsOfA, runsOfB }: Contrast, lineDistance: number | undefined) {
  const all = runsOfA.flatMap((a) => runsOfB.map((b): [Run, Run] => [a.run, b.run]));
  const matched = all.filter(([a, b]) => a.info.dataset.seed === b.info.dataset.seed);
  const pairings: (Pairing & Readonly<{ seeds: readonly number[] }>)[] = [];
  const caveats: string[] = [];
  for (const [a, b] of matched.length > 0 ? matched : all) {
    try {
      const pairing = await pairRuns(a, b, lineDistance);
      pairings.push({ ...pairing, seeds: seedsOf([a, b]) });
      caveats.push(...pairing.warnings);
    } catch (error) {
      if (!(error instanceof NotComparable)) throw error;
      caveats.push(error.message);
    }
  }
  return { pairings, caveats: distinct(caveats) };
}

function effectOf(
  { runsOfA: _, runsOfB: __, ...names }: Contrast,
  pairings: Awaited<ReturnType<typeof pairSeeds>>["pairings"],
  seed: number,
  resamples: number,
): Effect {
  const seeds = distinct(pairings.flatMap((pairing) => pairing.seeds)).sort((x, y) => x - y);
  const sound = pairings.map(confirmedInBoth);
  const { vulnerable, attempts } = aggregate(poolSeeds(sound.flatMap(({ resultsOfA }) => resultsOfA))).total;
  const always_vulnerable = fractionOf({ part: vulnerable, whole: attempts });
  const verified = { ...measure(sound, seed, resamples), always_vulnerable };
  return { ...names, seeds, ...measure(pairings, seed, resamples), verified: verified.samples > 0 ? verified : null };
}

function measure(pairings: readonly Sides[], seed: number, resamples: number): Measured {
  const a = aggregate(poolSeeds(pairings.flatMap(({ resultsOfA }) => resultsOfA)));
  const b = aggregate(poolSeeds(pairings.flatMap(({ resultsOfB }) => resultsOfB)));
  const figures = mapMetrics((metric): EffectFigure => {
    const difference = differenceOf(a, b, metric, seed);
    const p =
      difference.p > SMALL_P
        ? difference.p
        : finerPValue(a.clusters.map(metric.ratio), b.clusters.map(metric.ratio), seed, resamples);
    return { a: figureOf(a, metric), b: figureOf(b, metric), ...difference, p, p_holm: p };
  });
  return { samples: a.samples.length, clusters: a.clusters.length, figures };
}
