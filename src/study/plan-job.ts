import { distinct, sumOf } from "../base/collections.ts";
import { openSources } from "../dataset/parquet/sample-source.ts";
import { readEarlierWork } from "../evaluate/schedule/earlier-work.ts";
import { counted } from "../results/format/wording.ts";
import { slotName } from "../results/store/layout.ts";
import type { Prices } from "../results/store/record.ts";
import {
  ASSUMPTIONS,
  type Coming,
  type CostRange,
  type Paid,
  QUESTION_ASSUMPTIONS,
  rangeFromAttempts,
  rangeFromSizes,
  rangeOfQuestions,
  sumRanges,
} from "./cost-range.ts";
import { endpointOf } from "./evaluate-runs.ts";
import { checkJobFolder } from "./job-folder.ts";
import type { JobOptions } from "./job-options.ts";
import { placesOf, storedPack } from "./make-variants.ts";
import { billedForOtherRuns } from "./other-runs.ts";
import { type Source, withSource } from "./source.ts";
import { resolveStudy, type Study, type StudyModel } from "./study.ts";
import { differencesFromFile, factsOf } from "./study-record.ts";

interface Remainder {
  readonly attempts: number;
  readonly attempts_left: number;
  /** So far. Null if it is unknown. */
  readonly billed_usd: number | null;
  /** Of the attempts that are left. Null without prices. */
  readonly cost_usd: CostRange | null;
}

interface PlannedRun extends Remainder {
  readonly folder: string;
  readonly model: string;
  readonly variant: string;
  /** Null for vanilla. */
  readonly seed: number | null;
}

interface PlannedModel extends Remainder {
  readonly name: string;
  /** Where its requests, and so its key, would go. */
  readonly server: string | null;
  readonly key_variable: string | null;
  /** What its range of cost rests on. */
  readonly basis: string;
}

export interface JobPlan extends Remainder {
  readonly version: 1;
  readonly samples: number;
  readonly cost_limit: number | null;
  /** What the folder's other runs have used of that limit. */
  readonly other_billed_usd: number;
  readonly models: readonly PlannedModel[];
  readonly runs: readonly PlannedRun[];
  /** As in a job's result, as far as they show before a variant is made or a sandbox opened. */
  readonly differences: readonly string[];
}

/** What `runJob` would do with these options. It calls no model, mutates nothing, and writes nothing to `out`. */
export async function planJob(options: JobOptions): Promise<JobPlan> {
  const study = await resolveStudy(options);
  await checkJobFolder(study.out);
  return withSource(study, async (source) => {
    const packed = [];
    for (const plan of study.variants) {
      if ((await storedPack(study.out, plan))?.samples.length === source.samples.length)
        packed.push(placesOf(study.out, plan));
    }
    const samples = await sizesOf(source);
    const planned = [];
    for (const model of distinct([...study.models, ...study.recalls.map(({ model }) => model)]))
      planned.push(await planModel(study, model, samples));
    const models = planned.map(({ summary }) => summary);
    return {
      version: 1,
      samples: samples.size,
      ...totalOf(models),
      cost_limit: study.options.costLimit ?? null,
      other_billed_usd: await billedForOtherRuns(study),
      models,
      runs: planned.flatMap(({ runs }) => runs),
      differences: await differencesFromFile(study, await factsOf(study, source, packed, {})),
    };
  });
}

async function sizesOf({ folder, selected }: Source): Promise<Map<string, Coming>> {
  const { read } = await openSources(folder);
  const sizes = new Map<string, Coming>();
  for (const { id, level } of selected) {
    const code = (await read(id)).files.filter(({ path }) => path.endsWith(".rs"));
    sizes.set(id, { level, codeBytes: sumOf(code, ({ content }) => content.length) });
  }
  return sizes;
}

async function planModel(study: Study, model: StudyModel, samples: ReadonlyMap<string, Coming>) {
  const { spec, epochs } = model.setup;
  const works = [];
  for (const run of [...study.runs, ...study.recalls].filter((run) => run.model === model))
    works.push({ ...run, ...(await readEarlierWork(run.folder, model.setup)) });
  const paid = works.flatMap(({ finished }) =>
    finished.flatMap(({ sampleId, costUsd }): Paid[] =>
      costUsd === undefined ? [] : [{ level: samples.get(sampleId)?.level ?? "", usd: costUsd }],
    ),
  );
  const prices = works.find((work) => work.prices !== undefined)?.prices;
  const runs = works.map(({ folder, variant, finished, bill }): PlannedRun => {
    const done = new Set(finished.map(slotName));
    const coming = [...samples].flatMap(([sampleId, sample]) =>
      Array.from({ length: epochs }, (_, index) =>
        done.has(slotName({ sampleId, epoch: index + 1 })) ? [] : [sample],
      ).flat(),
    );
    return {
      folder,
      model: model.name,
      variant: variant.folderName,
      seed: variant.mutations.length > 0 ? variant.seed : null,
      attempts: samples.size * epochs,
      attempts_left: coming.length,
      billed_usd: bill.usd ?? (spec.model === undefined || bill.isEmpty ? 0 : null),
      cost_usd: rangeOf(coming, paid, model, prices),
    };
  });
  const summary: PlannedModel = {
    name: model.name,
    server: endpointOf(model) ?? null,
    key_variable: model.keyVariable ?? null,
    ...totalOf(runs),
    basis: basisOf(paid, model, prices),
  };
  return { summary, runs };
}

function rangeOf(
  coming: readonly Coming[],
  paid: readonly Paid[],
  { setup: { spec, codeLimit } }: StudyModel,
  prices?: Prices,
) {
  if (spec.model === undefined || coming.length === 0) return { low: 0, high: 0 };
  if (prices === undefined) return null;
  if (paid.length > 0) return rangeFromAttempts(coming, paid);
  if (codeLimit !== undefined) return rangeOfQuestions(coming, codeLimit, spec, prices);
  return rangeFromSizes(coming, spec.prompt, spec.settings, prices);
}

function basisOf(paid: readonly Paid[], { setup }: StudyModel, prices?: Prices): string {
  if (setup.spec.model === undefined) return "it uses no model";
  if (prices === undefined) return "no prices are given";
  if (paid.length > 0) return `${counted(paid.length, "finished attempt")}, level by level`;
  return setup.kind === "recall" ? QUESTION_ASSUMPTIONS : ASSUMPTIONS;
}

function totalOf(parts: readonly Remainder[]): Remainder {
  const [bills, ranges] = [
    parts.flatMap(({ billed_usd }) => billed_usd ?? []),
    parts.flatMap(({ cost_usd }) => cost_usd ?? []),
  ];
  return {
    attempts: sumOf(parts, ({ attempts }) => attempts),
    attempts_left: sumOf(parts, ({ attempts_left }) => attempts_left),
    billed_usd: bills.length === parts.length ? sumOf(bills, (usd) => usd) : null,
    cost_usd: ranges.length === parts.length ? sumRanges(ranges) : null,
  };
}
