import { distinct, groupBy, sumOf } from "../../base/collections.ts";
import type { Sample } from "../../dataset/sample.ts";
import { counted, fewClustersWarning } from "../format/wording.ts";
import { describeMissing } from "../score/aggregate.ts";
import { DEFAULT_SEED, type Interval, ratioInterval } from "../score/bootstrap.ts";
import { type Endings, endingsOf } from "../score/endings.ts";
import { fractionOf } from "../score/metrics.ts";
import { coverageOfRun } from "../score/results.ts";
import { type Spending, spendingOfRun } from "../score/spending.ts";
import { readRun } from "../store/read-run.ts";
import type { Run, StopReason } from "../store/record.ts";
import { Reply } from "./match-reply.ts";

/** What a model said of one sample. */
export interface Recollection {
  readonly sample: string;
  readonly crate: string;
  readonly crate_named: boolean;
  /** Null if the dataset has no advisory for the sample. */
  readonly advisory_named: boolean | null;
  /** A labelled item was named, as shown or as it was before mutation. Null if none is labelled, as in a fixed twin. */
  readonly location_named: boolean | null;
  /** The text that the model was shown spells the crate's name out. */
  readonly name_shown: boolean;
  /** The crate of the dataset that the reply names, right or wrong. */
  readonly guess: string | null;
  readonly reply: string;
}

type Share = "crate_named" | "advisory_named" | "location_named";

/** Shares from 0 to 1, of the samples that got a reply. */
export interface Recognition {
  readonly answered: number;
  readonly crate_named: number;
  /** Of the `with_advisory` samples that have one. */
  readonly advisory_named: number;
  readonly with_advisory: number;
  /** Of the `with_location` samples that have a labelled item. Reading can find it too, so it shows no memory by itself. */
  readonly location_named: number;
  readonly with_location: number;
  /** How often a sample's crate is named in the replies about other crates: what guessing alone would score. */
  readonly crate_by_chance: number;
  readonly name_shown: number;
  readonly clusters: number;
  readonly intervals: Readonly<Record<Share, Interval>>;
}

export interface RecallScore extends Recognition, Endings {
  readonly version: 1;
  readonly model: string;
  readonly variant: string;
  readonly samples: number;
  /** Refused, too long for the model, or ended with no text. These say nothing of its memory. */
  readonly unanswered: number;
  readonly errored: number;
  readonly unfinished: number;
  readonly spending: Spending;
  readonly warnings: readonly string[];
  readonly replies: readonly Recollection[];
}

/** A recall folder, and what its replies score. */
export type Recall = Readonly<{ folder: string; stored: Run; score: RecallScore }>;

/** The words with which a model declines, or the part of a reply that a filter let through, are no answer. */
const NO_REPLY: ReadonlySet<StopReason> = new Set(["errored", "refusal", "recitation"]);

/** Reads a folder that `recall` wrote, finished or not, and scores the text of its replies. */
export async function openRecall(folder: string): Promise<Recall> {
  const stored = await readRun(folder, "recall");
  const replies = await recollectionsOf(stored);
  const { samples, scored, errored, unfinished } = coverageOfRun(stored);
  const [recognition, endings] = [recognitionOf(replies), endingsOf(stored.attempts)];
  const [unanswered, missing] = [scored - replies.length, describeMissing({ errored, unfinished })];
  const warnings = [
    missing !== "" && `Questions left out of every figure: ${missing}. The same command asks them again.`,
    unanswered > 0 && `Left out for having no reply: ${counted(unanswered, "sample")}.`,
    endings.endings["context-overflow"] > 0 && "Some samples did not fit the model's context. Lower --code-limit.",
    recognition.name_shown > 0 &&
      `The code spells out its crate's name in ${counted(recognition.name_shown, "sample")}. There the name counts only beside the right advisory.`,
    ...fewClustersWarning(recognition.clusters),
  ].filter((warning) => warning !== false);
  const { subject, dataset } = stored.info;
  const coverage = { samples, unanswered, errored, unfinished };
  const names = { version: 1, model: subject.name, variant: dataset.variant } as const;
  const spending = await spendingOfRun(stored);
  return { folder, stored, score: { ...names, ...coverage, ...recognition, ...endings, spending, warnings, replies } };
}

/** A sample may have several replies, as under several seeds. It then counts once, with their mean. */
export function recognitionOf(replies: readonly Recollection[], seed = DEFAULT_SEED): Recognition {
  const bySample = groupBy(replies, ({ sample }) => sample);
  const byCrate = groupBy(replies, ({ crate }) => crate);
  const crates = [...byCrate.keys()].sort();
  const weightOf = (some: readonly Recollection[]) =>
    sumOf(some, ({ sample }) => 1 / (bySample.get(sample)?.length ?? 1));
  const countOf = (some: readonly Recollection[]) => distinct(some.map(({ sample }) => sample)).length;
  const shareOf = (key: Share) => {
    const clusters = crates.map((crate) => {
      const known = byCrate.get(crate)?.filter((reply) => reply[key] !== null) ?? [];
      return { part: weightOf(known.filter((reply) => reply[key])), whole: weightOf(known) };
    });
    const samples = countOf(replies.filter((reply) => reply[key] !== null));
    const total = { part: sumOf(clusters, ({ part }) => part), whole: sumOf(clusters, ({ whole }) => whole) };
    return { share: fractionOf(total), samples, interval: ratioInterval(clusters, samples, seed) };
  };
  const byChance = sumOf([...byCrate], ([crate, own]) => {
    const mistaken = replies.filter((reply) => reply.crate !== crate && reply.guess === crate);
    return weightOf(own) * fractionOf({ part: mistaken.length, whole: replies.length - own.length });
  });
  const [crate, advisory, location] = [shareOf("crate_named"), shareOf("advisory_named"), shareOf("location_named")];
  return {
    answered: bySample.size,
    crate_named: crate.share,
    advisory_named: advisory.share,
    with_advisory: advisory.samples,
    location_named: location.share,
    with_location: location.samples,
    crate_by_chance: fractionOf({ part: byChance, whole: bySample.size }),
    name_shown: countOf(replies.filter(({ name_shown }) => name_shown)),
    clusters: crates.length,
    intervals: { crate_named: crate.interval, advisory_named: advisory.interval, location_named: location.interval },
  };
}

async function recollectionsOf(stored: Run): Promise<Recollection[]> {
  const samples = new Map(stored.samples.map((sample) => [sample.id, sample]));
  const keyOf = (crateName: string): string => crateName.toLowerCase().replaceAll("_", "-");
  const candidates = [...groupBy(stored.samples, ({ crateName }) => keyOf(crateName)).values()].map((own) => ({
    crateName: own[0]?.crateName ?? "",
    advisoryIds: own.flatMap(({ advisoryIds }) => advisoryIds),
  }));
  const replies: Recollection[] = [];
  for (const attempt of stored.attempts) {
    if (NO_REPLY.has(attempt.stopReason) || attempt.answer === null) continue;
    const sample = samples.get(attempt.sampleId) as Sample;
    const [question] = await stored.readTranscript(attempt);
    const reply = new Reply(attempt.answer, question?.text ?? "");
    const guess = reply.crateAmong(candidates)?.crateName ?? null;
    const headers = await labelledHeaders(stored, sample);
    replies.push({
      sample: sample.id,
      crate: sample.crateName,
      crate_named: guess !== null && keyOf(guess) === keyOf(sample.crateName),
      advisory_named: sample.advisoryIds.length === 0 ? null : reply.namesAdvisory(sample),
      location_named: headers.length === 0 ? null : reply.namesLocation(headers),
      name_shown: reply.wasShown(sample),
      guess,
      reply: attempt.answer,
    });
  }
  return replies;
}

/** A model that remembers a function knows it by the name that it had before any mutation. */
async function labelledHeaders(stored: Run, { id, labels }: Sample): Promise<string[]> {
  const shown = Object.values(labels.functions).flat();
  const provenance = shown.length === 0 ? undefined : await stored.readProvenance(id);
  return distinct([...shown, ...Object.values(provenance?.originalLabels.functions ?? {}).flat()]);
}
