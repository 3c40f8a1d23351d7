import { distinct, groupBy, sumOf } from "../../base/collections.ts";
import type { PackInfo } from "../../dataset/sample.ts";
import { subjectLabel } from "../format/wording.ts";
import type { SampleResult } from "../score/aggregate.ts";
import type { Run, RunInfo } from "../store/record.ts";
import { answeringSettings } from "../store/settings.ts";

export type NamedRun = Readonly<{ folder: string; run: Run }>;
export type RunList = Iterable<NamedRun> | AsyncIterable<NamedRun>;

/** The runs of one model with one set of settings, on one dataset. */
export interface Series<T> {
  /** The model's name, with its folder's if another series has the same model. */
  readonly label: string;
  readonly variants: readonly SeededRuns<T>[];
}

/** The runs of a series that differ only in the seed of their mutations. */
export interface SeededRuns<T> {
  readonly label: string;
  /** That of the first run. */
  readonly dataset: PackInfo;
  readonly runs: readonly T[];
}

type Described = Readonly<{ folder: string; info: RunInfo }>;

/** Series and variants stand in the order of their first runs. */
export function seriesOf<T extends Described>(runs: readonly T[]): Series<T>[] {
  const groups = [...groupBy(runs, ({ info }) => setupKey(info)).values()].flatMap((alike) =>
    // One model on two servers has the same setup twice. Their folders tell them apart.
    hasRepeats(alike) ? [...groupBy(alike, ({ folder }) => partsOf(folder).slice(0, -1).join("/")).values()] : [alike],
  );
  const labels = labelsApart(groups, [
    ({ info }) => subjectLabel(info),
    ({ folder }) => partsOf(folder).at(-2) ?? "",
    ({ folder }) => folder,
  ]);
  return groups.map((members, index) => ({ label: labels[index] ?? "", variants: variantsOf(members) }));
}

/** What tables call each run's model and variant. Runs have both names in common only if they are pooled. */
export function namesOfRuns<T extends Described>(
  runs: readonly T[],
): Map<T, Readonly<{ label: string; variant: string }>> {
  return new Map(
    seriesOf(runs).flatMap(({ label, variants }) =>
      variants.flatMap(({ label: variant, runs: members }) => members.map((run) => [run, { label, variant }] as const)),
    ),
  );
}

/** Equal for runs whose code differs at most in its seed. */
export function variantKey({ variant, mutations, placement }: PackInfo): string {
  return JSON.stringify([variant, mutations, placement]);
}

export function seedsOf(runs: readonly Readonly<{ info: RunInfo }>[]): number[] {
  return distinct(runs.flatMap(({ info }) => info.dataset.seed ?? [])).sort((a, b) => a - b);
}

/** Each sample once, with the attempts of every seed as if they were further epochs. Seeds add no sample and no cluster. */
export function poolSeeds(results: readonly SampleResult[]): SampleResult[] {
  const bySample = groupBy(results, ({ sample }) => JSON.stringify([sample.id, sample.crateName, sample.isVulnerable]));
  return [...bySample.values()].flatMap((all) =>
    all.slice(0, 1).map(({ sample }) => ({
      sample,
      outcomes: all.flatMap(({ outcomes }) => outcomes),
      errored: sumOf(all, ({ errored }) => errored),
      unfinished: sumOf(all, ({ unfinished }) => unfinished),
    })),
  );
}

function variantsOf<T extends Described>(members: readonly T[]): SeededRuns<T>[] {
  const groups = [...groupBy(members, ({ info }) => variantKey(info.dataset)).values()];
  const labels = labelsApart(groups, [
    ({ info: { dataset } }) => `${dataset.variant}${dataset.placement === "targeted" ? " (targeted)" : ""}`,
    ({ folder }) => folder,
  ]);
  return groups.flatMap((runs, index) =>
    runs.slice(0, 1).map(({ info }) => ({ label: labels[index] ?? "", dataset: info.dataset, runs })),
  );
}

function setupKey({ subject, agent, prompt, settings, dataset }: RunInfo): string {
  return JSON.stringify([
    subject,
    agent,
    prompt,
    answeringSettings(settings),
    dataset.benchmarkName,
    dataset.datasetVersion,
  ]);
}

function hasRepeats(runs: readonly Described[]): boolean {
  return groupBy(runs, ({ info }) => `${variantKey(info.dataset)} ${info.dataset.seed}`).size < runs.length;
}

function partsOf(folder: string): string[] {
  return folder.split(/[\\/]/).filter(Boolean);
}

/** Names each group by its first run. Those of one name get the first of the `marks` that tells them all apart. */
function labelsApart<T>(
  groups: readonly (readonly T[])[],
  [nameOf, ...marks]: readonly [(run: T) => string, ...((run: T) => string)[]],
): string[] {
  const firsts = groups.flatMap((group) => group.slice(0, 1));
  const namesakes = groupBy(firsts, nameOf);
  return firsts.map((first) => {
    const rivals = namesakes.get(nameOf(first)) ?? [];
    const mark = rivals.length > 1 && marks.find((markOf) => distinct(rivals.map(markOf)).length === rivals.length);
    return mark ? `${nameOf(first)} [${mark(first)}]` : nameOf(first);
  });
}
