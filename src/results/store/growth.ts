import { isDeepStrictEqual } from "node:util";
import type { Pack, PackInfo } from "../../dataset/sample.ts";
import { openOwnPack } from "./read-run.ts";
import type { RunHeader } from "./schema.ts";
import { answeringSettings } from "./settings.ts";

/** Whether a sample of the run's earlier dataset gives an agent the same bytes in the planned one. */
export type TaskCheck = (earlier: Pack, sampleId: string) => Promise<boolean>;

/**
 * Why the attempts of the stored run are not attempts of the planned one. Empty if the plan only adds samples or epochs,
 * or changes the prices.
 */
export async function obstaclesToGrowth(
  folder: string,
  stored: RunHeader,
  planned: RunHeader,
  hasSameTask: TaskCheck,
): Promise<string[]> {
  const [before, now] = [stored.info, planned.info];
  const plannedSamples = new Map(planned.samples.map((sample) => [sample.id, sample]));
  const dropped = stored.samples.filter(({ id }) => !plannedSamples.has(id));
  const relabelled = stored.samples.find(
    ({ id, labels }) => !isDeepStrictEqual(labels, plannedSamples.get(id)?.labels ?? labels),
  );
  const obstacles = [
    ...differencesInAnswering(before, now),
    ...differencesInVariant(before.dataset, now.dataset),
    ...(now.epochs < before.epochs ? changed("epochs", before.epochs, now.epochs) : []),
    ...(dropped.length > 0
      ? [`the samples differ: ${dropped.length} would be dropped, such as "${dropped[0]?.id}"`]
      : []),
    ...(relabelled ? [`the dataset differs in the labels of "${relabelled.id}"`] : []),
  ];
  if (obstacles.length > 0 || before.dataset.digest === now.dataset.digest) return obstacles;
  const earlier = await openOwnPack(folder, stored);
  if (earlier === undefined) return ["the dataset differs, and the run has no copy of its own to check it against"];
  for (const { id } of stored.samples) {
    if (!(await hasSameTask(earlier, id))) return [`the dataset differs in the code of "${id}"`];
  }
  return [];
}

/** The stored run with the plan's samples, epochs and filters. Prices and a cut-off that the plan does not give stay. */
export function grown(stored: RunHeader, { info, samples }: RunHeader): RunHeader {
  const prices = info.settings.prices ?? stored.info.settings.prices;
  const settings = { ...info.settings, ...(prices !== undefined && { prices }) };
  return {
    ...stored,
    info: {
      ...stored.info,
      dataset: info.dataset,
      epochs: info.epochs,
      settings,
      ...(info.cutoff && { cutoff: info.cutoff }),
    },
    samples,
  };
}

/** Every difference between two plans, for a run that may not grow. */
export function differences({ info: before, samples }: RunHeader, planned: RunHeader): string[] {
  const now = planned.info;
  const sameDataset = before.dataset.digest === now.dataset.digest;
  return [
    ...(sameDataset ? [] : ["the dataset differs"]),
    ...(sameDataset && !isDeepStrictEqual(labelled(samples), labelled(planned.samples)) ? ["the samples differ"] : []),
    ...differencesInVariant(before.dataset, now.dataset),
    ...differencesInAnswering(before, now),
    ...changed("epochs", before.epochs, now.epochs),
  ];
}

/** Without dates and evidence, which a later release may add to the same samples. */
export function labelled(samples: RunHeader["samples"]): unknown {
  return samples.map(({ id, labels }) => [id, labels]);
}

function differencesInAnswering(before: RunHeader["info"], now: RunHeader["info"]): string[] {
  const [was, is] = [answeringSettings(before.settings), answeringSettings(now.settings)];
  return [
    ...(before.prompt === now.prompt ? [] : ["the prompt differs"]),
    ...changed(`the ${before.subject.kind}`, before.subject.name, now.subject.name),
    ...changed("the scaffold", before.agent, now.agent),
    ...Object.keys({ ...was, ...is }).flatMap((name) => changed(name, was[name], is[name])),
  ];
}

function differencesInVariant(before: PackInfo, now: PackInfo): string[] {
  // Version 1 called every list of mutations "custom" that was none of ours.
  const renamed = before.variant === "custom" ? [] : changed("the dataset's variant", before.variant, now.variant);
  if (renamed.length > 0 || before.digest === now.digest) return renamed;
  return (["mutations", "seed", "placement"] as const).flatMap((name) =>
    changed(`the dataset differs: its ${name}`, before[name], now[name]),
  );
}

function changed(name: string, was: unknown, is: unknown): string[] {
  const shown = (value: unknown): string => JSON.stringify(value) ?? "not set";
  return isDeepStrictEqual(was, is) ? [] : [`${name} was ${shown(was)}, and is now ${shown(is)}`];
}
