import { basename } from "node:path";
import { InputError, messageOf } from "../base/errors.ts";
import type { WorkOptions } from "../base/reporter.ts";
import { openPack } from "../dataset/parquet/open-pack.ts";
import { parseAnswer } from "./score/answers/answer.ts";
import { isJsonObject, type PythonJson, parsePythonJson, stringifyPythonJson } from "./score/answers/python-json.ts";
import { textsOf } from "./store/read-run.ts";
import type { Run } from "./store/record.ts";
import { NO_USAGE } from "./store/usage.ts";
import { readUserLines } from "./user-lines.ts";

export interface AnswersOptions extends WorkOptions {
  /** The parquet file that the answers are about. */
  readonly dataset: string;
  /** One JSON object a line: `{"sample_id": "…", "results": …}`. */
  readonly answers: string;
}

const LIMITS = { lineCharacters: 8 * 2 ** 20, fileBytes: 128 * 2 ** 20 };
const SHAPE = 'Each line must be one JSON object: {"sample_id": "…", "results": …}.';

/** Answers made elsewhere, as a run of one epoch with no transcripts. A sample with no line has no answer. */
export async function openAnswers({ dataset, answers: path, reporter, signal }: AnswersOptions): Promise<Run> {
  const pack = await openPack(dataset);
  const { samples } = pack;
  const answers = await readAnswers(path, new Set(samples.map(({ id }) => id)), signal);
  if (answers.size < samples.length) {
    const without = `${samples.length - answers.size} of the ${samples.length} samples`;
    reporter?.warn(`${path} has no line for ${without}. They count as invalid answers.`);
  }
  for (const warning of describeInvalid(answers)) reporter?.warn(`${path}: ${warning}`);
  const now = new Date().toISOString();
  const subject = { kind: "agent", name: basename(path) } as const;
  const unrecorded = { usage: NO_USAGE, messageCount: 0, startedAt: now, durationMs: 0 };
  return {
    info: {
      subject,
      agent: "",
      dataset: pack.info,
      epochs: 1,
      prompt: "",
      settings: {},
      environment: {},
      createdAt: now,
    },
    samples,
    attempts: samples.map(({ id }) => ({
      sampleId: id,
      epoch: 1,
      stopReason: "submitted",
      answer: answers.get(id) ?? null,
      ...unrecorded,
    })),
    readTranscript: async () => [],
    readSources: async (sampleId) => textsOf((await pack.readSource(sampleId)).files),
    readProvenance: (sampleId) => pack.readProvenance(sampleId),
    readOriginals: async (sampleId) => textsOf(await pack.readOriginals(sampleId)),
  };
}

/** An export may have spoiled the answers, as by writing 4 as 4.0. That should not pass for the model's fault unseen. */
function describeInvalid(answers: ReadonlyMap<string, string | null>): string[] {
  const faults = [...answers].flatMap(([id, text]) => {
    const parsed = parseAnswer(text);
    return parsed.kind === "invalid" ? [`${id}: ${parsed.reason}`] : [];
  });
  return faults.length === 0
    ? []
    : [`invalid answers: ${faults.length} of ${answers.size}. The first is for ${faults[0]}.`];
}

/** The text of each sample's `results.json`, by sample id. */
export async function readAnswers(
  path: string,
  sampleIds: ReadonlySet<string>,
  signal?: AbortSignal,
): Promise<Map<string, string | null>> {
  const answers = new Map<string, string | null>();
  const firstLines = new Map<string, number>();
  for await (const { line, text } of readUserLines(path, LIMITS)) {
    signal?.throwIfAborted();
    const place = `${path}, line ${line}`;
    const { givenId, answer } = parseLine(text, place);
    const id = sampleIds.has(givenId) ? givenId : givenId.trim().replaceAll("\\", "/");
    if (!sampleIds.has(id)) {
      const [example] = sampleIds;
      throw new InputError(
        `${place}: the dataset has no sample "${id.slice(0, 200)}". Its ids look like "${example}".`,
      );
    }
    if (answers.has(id)) {
      throw new InputError(
        `${place}: "${id}" was already answered on line ${firstLines.get(id)}. Keep one of the two.`,
      );
    }
    answers.set(id, answer);
    firstLines.set(id, line);
  }
  return answers;
}

function parseLine(text: string, place: string): { givenId: string; answer: string | null } {
  let parsed: PythonJson;
  try {
    parsed = parsePythonJson(text);
  } catch (cause) {
    throw new InputError(`${place} is not valid JSON: ${messageOf(cause)}. ${SHAPE}`, { cause });
  }
  const { value, literals } = parsed;
  if (!isJsonObject(value)) throw new InputError(`${place} is not an object. ${SHAPE}`);
  const { sample_id: givenId, results } = value;
  if (typeof givenId !== "string") throw new InputError(`${place} has no "sample_id" text. ${SHAPE}`);
  if (results === undefined) throw new InputError(`${place} has no "results" (write null for no answer). ${SHAPE}`);
  const isRaw = results === null || typeof results === "string";
  return { givenId, answer: isRaw ? results : stringifyPythonJson({ value: results, literals }) };
}
