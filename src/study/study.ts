import { existsSync } from "node:fs";
import { dirname, join, parse, resolve } from "node:path";
import { InputError } from "../base/errors.ts";
import { exists } from "../base/files.ts";
import { silentReporter } from "../base/reporter.ts";
import { MIZAN_JSON } from "../dataset/mizan-json.ts";
import { type EvaluationOptions, type Setup, setupOf } from "../evaluate/options.ts";
import { checkHidden } from "../evaluate/programs/mounts.ts";
import { recallSetupOf } from "../evaluate/recall/recall.ts";
import type { Selection } from "../evaluate/selection.ts";
import { withEarlierPrompt } from "../evaluate/task/earlier-prompt.ts";
import { JOB_FILE, RECALLS_FOLDER, RUNS_FOLDER } from "../results/store/layout.ts";
import { variantFolder } from "./job-folder.ts";
import type { JobOptions, ModelOptions, SourceChoice } from "./job-options.ts";
import { modelChoices } from "./model-choices.ts";
import { defined, overriding } from "./overriding.ts";
import { readStudyFile, type StudyFile } from "./study-file.ts";
import { folderNameFor, planVariants, spelledOut, type VariantPlan } from "./variant-plan.ts";

export interface StudyModel extends Pick<ModelOptions, "keyVariable"> {
  readonly name: string;
  readonly options: EvaluationOptions;
  readonly setup: Setup;
}

export type StudyRun = Readonly<{ folder: string; model: StudyModel; variant: VariantPlan }>;

/** A job's options and its study file, merged and checked. */
export interface Study {
  readonly out: string;
  readonly options: JobOptions;
  readonly source: SourceChoice;
  /** The filters act on the checkout, so the evaluation is given only these. */
  readonly selection: Pick<Selection, "sampleIds" | "limit">;
  readonly models: readonly StudyModel[];
  readonly variants: readonly VariantPlan[];
  /** Every model on one variant, before the next variant. */
  readonly runs: readonly StudyRun[];
  /** Empty unless the job asks for recall. */
  readonly recalls: readonly StudyRun[];
  readonly file?: StudyFile & Readonly<{ overridden: readonly string[] }>;
}

const DEFAULT_OUT = "mizan-results";

/** Writes nothing, and needs neither a key nor a sandbox. */
export async function resolveStudy(given: JobOptions): Promise<Study> {
  const file = given.study === undefined ? undefined : await readStudyFile(given.study);
  const options = overriding(file?.options ?? {}, withVariantsOf(file?.options ?? {}, given));
  const {
    dataset,
    level,
    vulnIds,
    year,
    since,
    cutoff,
    cweTypes,
    includeFixed = true,
    excludeFlagged,
    sampleIds,
    limit,
  } = options;
  const out = resolve(options.out ?? (await defaultOut(given.study)));
  const variants = await Promise.all((await planVariants(options)).map((plan) => underStoredName(out, plan)));
  const models: StudyModel[] = [];
  for (const choice of modelChoices(file?.options ?? {}, given))
    models.push(await studyModel(await withEarlierPrompt(choice, join(out, RUNS_FOLDER))));
  const mounts = models.flatMap(({ setup }) => setup.spec.agent.mounts ?? []);
  checkHidden(mounts, [out, ...[MIZAN_JSON, "samples"].map((name) => join(dataset ?? ".", name)).filter(existsSync)]);
  const twice = models.find(
    ({ name }, index) => models.findIndex((other) => other.name.toLowerCase() === name.toLowerCase()) < index,
  );
  if (twice !== undefined) {
    throw new InputError(
      `Two models would share the folder runs/${twice.name}. Give each its own name in a study file.`,
    );
  }
  return {
    out,
    options,
    source: { dataset, level, vulnIds, year, since, cutoff, cweTypes, includeFixed, excludeFlagged },
    selection: { sampleIds, limit },
    models,
    variants,
    runs: variants.flatMap((variant) =>
      models.map((model) => ({ folder: join(out, RUNS_FOLDER, model.name, variant.folderName), model, variant })),
    ),
    recalls: await planRecalls({ out, options, models, variants }),
    file: file && { ...file, overridden: Object.keys(defined(given)) },
  };
}

/** The model's options with its key. On a queue, each worker uses its own. */
export function evaluationOf({ options, keyVariable }: StudyModel): EvaluationOptions {
  if (keyVariable === undefined || options.queue !== undefined) return options;
  const apiKey = process.env[keyVariable]?.trim();
  if (!apiKey) throw new InputError(`${options.model} needs a key. Set ${keyVariable}.`);
  return { ...options, apiKey };
}

/** An option may name a variant that the file defines. */
function withVariantsOf(inFile: JobOptions, given: JobOptions): JobOptions {
  const own = spelledOut(inFile).variants.filter((variant) => typeof variant !== "string");
  const named = (wanted: string) => own.find(({ name }) => name === wanted && name !== given.variantName);
  const variants = [
    ...(given.variants ?? []).map((entry) => (typeof entry === "string" ? (named(entry) ?? entry) : entry)),
    ...(given.ablate ?? []).flatMap((name) => named(name) ?? []),
  ];
  return variants.length === 0 ? given : { ...given, variants };
}

async function studyModel(choice: JobOptions): Promise<StudyModel> {
  const { dataset, level, vulnIds, year, since, cutoff, cweTypes, includeFixed, excludeFlagged, ...options } = choice;
  const { name, model, agent, keyVariable } = choice;
  // The value is not shown: it may be the key itself.
  if (keyVariable !== undefined && !/^[A-Z_][A-Z0-9_]*$/.test(keyVariable)) {
    throw new InputError(
      "The key variable is the name of an environment variable, such as LAB_API_KEY, and never the key.",
    );
  }
  const scaffold = typeof agent === "string" ? parse(agent).name : agent && (agent.name || "agent");
  const setup = await setupOf({ ...options, reporter: silentReporter });
  const program = setup.spec.agent.command === undefined ? undefined : setup.spec.agent.name;
  const parts = [model, scaffold === "react" ? undefined : scaffold, program].filter(Boolean);
  return { name: folderNameFor(name ?? (parts.join("+") || "baseline")), keyVariable, options, setup };
}

/** Each model's recall of each variant, as runs that the job schedules and pays for like its others. */
async function planRecalls(study: Pick<Study, "out" | "options" | "models" | "variants">): Promise<StudyRun[]> {
  const { out, options, models, variants } = study;
  const { recall, codeLimit } = options;
  if (!recall && codeLimit !== undefined) throw new InputError("--code-limit needs --recall.");
  if (!recall) return [];
  const recalls: StudyRun[] = [];
  for (const own of models.filter(({ setup }) => setup.spec.model !== undefined)) {
    // A question needs no sandbox, so it is asked from this machine even where workers make the attempts.
    const asking = { ...own.options, queue: undefined };
    const setup = await recallSetupOf({ ...asking, codeLimit });
    const model = { ...own, name: `${own.name} (recall)`, options: asking, setup };
    for (const variant of variants)
      recalls.push({ folder: join(out, RECALLS_FOLDER, own.name, variant.folderName), model, variant });
  }
  if (recalls.length === 0) throw new InputError("--recall needs a model. Name one with --model.");
  return recalls;
}

/** A study file finds its runs from any folder, or the same command would pay for them again elsewhere. */
async function defaultOut(studyFile: string | undefined): Promise<string> {
  if (studyFile === undefined) return DEFAULT_OUT;
  const folder = dirname(studyFile);
  return (await exists(join(folder, JOB_FILE))) ? folder : join(folder, DEFAULT_OUT);
}

async function underStoredName(out: string, plan: VariantPlan): Promise<VariantPlan> {
  const isFormer = plan.tag === undefined && (await exists(variantFolder(out, plan.formerFolderName)));
  return isFormer ? { ...plan, folderName: plan.formerFolderName } : plan;
}
