import { basename, dirname, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { groupBy } from "../../base/collections.ts";
import { InputError } from "../../base/errors.ts";
import { poolSeeds } from "../compare/series.ts";
import { counted } from "../format/wording.ts";
import type { SampleResult } from "../score/aggregate.ts";
import { type Split, splitInTwo } from "../score/split.ts";
import type { Run, RunInfo } from "../store/record.ts";
import type { Recall } from "./score-recall.ts";

export type RecallGroup = "other" | "recalled";

/** The recall in which the run's model was shown the run's text. If there is none, the error says why. */
export async function recallOf(run: Run, recalls: readonly Recall[]): Promise<Recall | InputError> {
  const isElsewhere = ({ stored }: Recall) => Number(stored.info.environment.server !== run.info.environment.server);
  const ofModel = recalls
    .filter(({ stored }) => isSameModel(stored.info, run.info))
    .sort((a, b) => isElsewhere(a) - isElsewhere(b));
  const ofPack = ofModel.find(
    ({ stored }) => stored.info.dataset.digest === run.info.dataset.digest && sharedIds(run, stored).length > 0,
  );
  if (ofPack !== undefined) return ofPack;
  let cause: string | undefined;
  for (const recall of ofModel) {
    const difference = await differenceInText(run, recall.stored);
    if (difference === undefined) return recall;
    cause ??= `${recall.folder} is a recall of other text: ${difference}.`;
  }
  const [first] = recalls;
  const ofOther = first && `${first.folder} is a recall of ${modelOf(first.stored.info)}`;
  return new InputError(cause ?? `${ofOther ?? "No recall is given"}, and the run is of ${modelOf(run.info)}.`);
}

/** A job names a model's folder alike below `runs` and `recalls`. That tells two of one name apart. */
export function ownFirst(recalls: readonly Recall[], runFolder: string): Recall[] {
  const ownerOf = (folder: string): string => basename(dirname(resolve(folder)));
  const isOwn = ({ folder }: Recall): number => Number(ownerOf(folder) === ownerOf(runFolder));
  return recalls.toSorted((a, b) => isOwn(b) - isOwn(a));
}

/** A sample is recalled if its crate or its advisory was named. Each part is a run's results, with that run's recall. */
export function splitByRecall(
  parts: readonly Readonly<{ results: readonly SampleResult[]; recall: Recall }>[],
  seed: number,
): Split<RecallGroup> {
  const placed = parts.flatMap(({ results, recall }) => {
    const groups = new Map<string, RecallGroup>(
      recall.score.replies.map((one) => [one.sample, one.crate_named || one.advisory_named ? "recalled" : "other"]),
    );
    return results.map((result) => ({ result, group: groups.get(result.sample.id) }));
  });
  const pooled = [...groupBy(placed, ({ group }) => group)].flatMap(([group, members]) =>
    poolSeeds(members.map(({ result }) => result)).map((result) => ({ result, group })),
  );
  const groups = new Map(pooled.map(({ result, group }) => [result.sample, group]));
  const results = pooled.map(({ result }) => result);
  return splitInTwo(results, ["other", "recalled"], (sample) => groups.get(sample), seed);
}

export function recallCaveats(unplaced: number): string[] {
  return [
    "A sample is recalled if the model named its crate or its advisory. Known crates differ from others in more than being known, and a model may remember what it cannot name.",
    ...(unplaced > 0
      ? [`Neither recalled nor other, having no reply in the recall: ${counted(unplaced, "sample")}.`]
      : []),
  ];
}

/** A local server may answer to one name whatever it has loaded, so what it says it ran counts too. */
function isSameModel(a: RunInfo, b: RunInfo): boolean {
  const [ofA, ofB] = [a, b].map(({ environment }) => environment.servedModel?.split(" | "));
  return a.subject.name === b.subject.name && (!ofA || !ofB || ofA.some((name) => ofB.includes(name)));
}

function modelOf({ subject, environment: { servedModel } }: RunInfo): string {
  return servedModel === undefined ? subject.name : `${subject.name} (served as ${servedModel})`;
}

function sharedIds(run: Run, other: Run): string[] {
  const ids = new Set(other.samples.map(({ id }) => id));
  return run.samples.map(({ id }) => id).filter((id) => ids.has(id));
}

async function differenceInText(run: Run, asked: Run): Promise<string | undefined> {
  const ids = sharedIds(run, asked);
  for (const id of ids) {
    const [ofRun, ofRecall] = [await run.readSources(id), await asked.readSources(id)];
    if (ofRun === undefined || ofRecall === undefined)
      return "their datasets differ, and one has no sources to compare";
    if (!isDeepStrictEqual(ofRun, ofRecall))
      return `"${id}" differs between its ${asked.info.dataset.variant} and the run's ${run.info.dataset.variant}`;
  }
  return ids.length === 0 ? "it has none of the run's samples" : undefined;
}
