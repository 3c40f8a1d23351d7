import { basename } from "node:path";
import { InputError, messageOf } from "../../base/errors.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import type { OriginalNames } from "../../dataset/original-names.ts";
import { openPack } from "../../dataset/parquet/open-pack.ts";
import { SHOWN_LABELS } from "../../results/format/wording.ts";
import { parseAnswer } from "../../results/score/answers/answer.ts";
import {
  isJsonObject,
  type PythonJson,
  parsePythonJson,
  stringifyPythonJson,
} from "../../results/score/answers/python-json.ts";
import { textsOf } from "../../results/store/read-run.ts";
import type { Run } from "../../results/store/record.ts";
import { NO_USAGE } from "../../results/store/usage.ts";
import { readUserLines } from "../../results/user-lines.ts";
import { type TaskOrigin, taskOrigins } from "./task-ids.ts";

export interface AnswersOptions extends WorkOptions {
  /** The parquet file that the answers are about. */
  readonly dataset: string;
  /** One JSON object a line: `{"task_id": "…", "results": …}`, or with `sample_id` in place of `task_id`. */
  readonly answers: string;
  /** Who answered. By default, the name of the answers file. */
  readonly name?: string;
}

type GivenIds = Readonly<{ sampleId: string | undefined; taskId: string | undefined }>;
/** Task ids are slow to work out, so they are asked for only when a line has one. */
type KnownIds = Readonly<{ samples: ReadonlySet<string>; tasks(): Promise<ReadonlyMap<string, TaskOrigin>> }>;

interface GivenAnswer {
  /** Of `results.json`. */
  readonly text: string | null;
  readonly line: number;
  readonly givenId: string;
  readonly hasSampleId: boolean;
  /** Empty unless it answers a task, which has anonymised names. */
  readonly originalNames: OriginalNames;
}

const LIMITS = { lineCharacters: 8 * 2 ** 20, fileBytes: 128 * 2 ** 20 };
const SHAPE = 'Each line must be one JSON object: {"task_id": "…", "results": …}.';

/** Answers made elsewhere, as a run of one epoch with no transcripts. A sample with no line has no answer. */
export async function openAnswers(options: AnswersOptions): Promise<Run> {
  const { dataset, answers: path, name = basename(path), reporter, signal } = options;
  if (name.trim() === "") throw new InputError("The name of who answered is empty.");
  const pack = await openPack(dataset);
  const { samples } = pack;
  let origins: ReturnType<KnownIds["tasks"]> | undefined;
  const tasks = () => (origins ??= taskOrigins(pack, options));
  const answers = await readAnswers(path, { samples: new Set(samples.map(({ id }) => id)), tasks }, signal);
  const answeredBy = [...answers.values()].some(({ hasSampleId }) => hasSampleId) ? "sample_id" : "task_id";
  if (answeredBy === "sample_id") reporter?.warn(SHOWN_LABELS);
  if (answers.size < samples.length) {
    const without = `${samples.length - answers.size} of the ${samples.length} samples`;
    reporter?.warn(`${path} has no line for ${without}. They count as invalid answers.`);
  }
  for (const warning of describeInvalid(answers)) reporter?.warn(`${path}: ${warning}`);
  const now = new Date().toISOString();
  const subject = { kind: "agent", name } as const;
  const unrecorded = { usage: NO_USAGE, messageCount: 0, startedAt: now, durationMs: 0 };
  return {
    info: {
      subject,
      agent: "",
      dataset: pack.info,
      epochs: 1,
      prompt: "",
      settings: { answeredBy },
      environment: {},
      createdAt: now,
    },
    samples,
    attempts: samples.map(({ id }) => {
      const { text = null, originalNames = [] } = answers.get(id) ?? {};
      const names = originalNames.length > 0 && { originalNames };
      return { sampleId: id, epoch: 1, stopReason: "submitted", answer: text, ...names, ...unrecorded };
    }),
    readTranscript: async () => [],
    readSources: async (sampleId) => textsOf((await pack.readSource(sampleId)).files),
    readProvenance: (sampleId) => pack.readProvenance(sampleId),
    readOriginals: async (sampleId) => textsOf(await pack.readOriginals(sampleId)),
  };
}

/** An export may have spoiled the answers, as by writing 4 as 4.0. That should not pass for the model's fault unseen. */
function describeInvalid(answers: ReadonlyMap<string, GivenAnswer>): string[] {
  const faults = [...answers.values()].flatMap(({ givenId, text }) => {
    const parsed = parseAnswer(text);
    return parsed.kind === "invalid" ? [`${givenId}: ${parsed.reason}`] : [];
  });
  return faults.length === 0
    ? []
    : [`invalid answers: ${faults.length} of ${answers.size}. The first is for ${faults[0]}.`];
}

/** Each sample's answer, by sample id. */
export async function readAnswers(
  path: string,
  ids: KnownIds,
  signal?: AbortSignal,
): Promise<Map<string, GivenAnswer>> {
  const answers = new Map<string, GivenAnswer>();
  for await (const { line, text: lineText } of readUserLines(path, LIMITS)) {
    signal?.throwIfAborted();
    const place = `${path}, line ${line}`;
    const { text, ...given } = parseLine(lineText, place);
    const { sampleId, givenId, originalNames } = await identify(given, ids, place);
    const earlier = answers.get(sampleId);
    if (earlier !== undefined) {
      throw new InputError(`${place}: "${givenId}" was already answered on line ${earlier.line}. Keep one of the two.`);
    }
    answers.set(sampleId, { text, line, givenId, hasSampleId: given.sampleId !== undefined, originalNames });
  }
  return answers;
}

async function identify({ sampleId: given, taskId }: GivenIds, { samples, tasks }: KnownIds, place: string) {
  const task = taskId === undefined ? undefined : (await tasks()).get(taskId.trim());
  if (given === undefined) {
    if (taskId === undefined) throw new InputError(`${place} has no "task_id" or "sample_id" text. ${SHAPE}`);
    if (task !== undefined) return { ...task, givenId: taskId };
    throw new InputError(
      `${place}: the dataset has no task "${taskId.slice(0, 200)}". Give the very parquet file that "mizan tasks" was given.`,
    );
  }
  const sampleId = samples.has(given) ? given : given.trim().replaceAll("\\", "/");
  if (!samples.has(sampleId)) {
    const [example] = samples;
    const hint = given.startsWith("task-") ? ` A task's id goes in "task_id".` : "";
    throw new InputError(
      `${place}: the dataset has no sample "${sampleId.slice(0, 200)}". Its ids look like "${example}".${hint}`,
    );
  }
  // Beside a sample id, a task id that is none of ours is the other harness's own.
  if (task !== undefined && task.sampleId !== sampleId) {
    throw new InputError(`${place}: its "task_id" and its "sample_id" are of different samples.`);
  }
  return { sampleId, givenId: sampleId, originalNames: task?.originalNames ?? [] };
}

function parseLine(line: string, place: string): GivenIds & Pick<GivenAnswer, "text"> {
  let parsed: PythonJson;
  try {
    parsed = parsePythonJson(line);
  } catch (cause) {
    throw new InputError(`${place} is not valid JSON: ${messageOf(cause)}. ${SHAPE}`, { cause });
  }
  const { value, literals } = parsed;
  if (!isJsonObject(value)) throw new InputError(`${place} is not an object. ${SHAPE}`);
  const { results } = value;
  if (results === undefined) throw new InputError(`${place} has no "results" (write null for no answer). ${SHAPE}`);
  const [sampleId, taskId] = [value.sample_id, value.task_id].map((id) => (typeof id === "string" ? id : undefined));
  const isRaw = results === null || typeof results === "string";
  return { sampleId, taskId, text: isRaw ? results : stringifyPythonJson({ value: results, literals }) };
}
