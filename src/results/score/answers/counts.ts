import { distinct } from "../../../base/collections.ts";
import type { Labels, Sample } from "../../../dataset/sample.ts";
import { type Answer, type FunctionPlace, type LinePlace, parseAnswer } from "./answer.ts";

export type SetCounts = Readonly<{ tp: number; fp: number; fn: number }>;

/** The specification's counts for one attempt. An invalid answer is wrong, and its set counts are all zero. */
export interface AnswerCounts {
  readonly valid: boolean;
  /** Whether the verdict, `is_vulnerable`, is right. */
  readonly correct: boolean;
  readonly cwe: SetCounts;
  readonly function: SetCounts;
  readonly line: SetCounts;
  readonly successAt1Function: boolean;
  readonly successAt1Line: boolean;
}

const NO_COUNTS: SetCounts = { tp: 0, fp: 0, fn: 0 };

/** `text` is the raw `results.json`, or null if there was none. */
export function countAnswer(sample: Sample, text: string | null): AnswerCounts {
  const parsed = parseAnswer(text);
  return countParsed(sample, parsed.kind === "valid" ? parsed.answer : undefined);
}

export function countParsed({ labels, cweUnknown }: Sample, answer: Answer | undefined): AnswerCounts {
  const functions = answer ? countFunctions(answer, labels) : NO_COUNTS;
  const lines = answer ? countSet(answer.lines.map(lineKey), labelledLines(labels).map(lineKey)) : NO_COUNTS;
  return {
    valid: answer !== undefined,
    correct: answer?.isVulnerable === labels.isVulnerable,
    cwe: answer && !cweUnknown ? countSet(answer.cweTypes, labels.cweTypes) : NO_COUNTS,
    function: functions,
    line: lines,
    successAt1Function: isSuccessAt1(labels, functions),
    successAt1Line: isSuccessAt1(labels, lines),
  };
}

/** Success@1: any guess on a vulnerable sample is right, whatever the verdict. */
export const isSuccessAt1 = (labels: Labels, { tp }: SetCounts): boolean => labels.isVulnerable && tp > 0;

function countFunctions(answer: Answer, labels: Labels): SetCounts {
  const key = ({ file, signature }: FunctionPlace): string => JSON.stringify([file, signature]);
  const counts = countSet(answer.functions.map(key), labelledFunctions(labels).map(key));
  return { ...counts, fp: counts.fp + answer.strayFunctions };
}

function countSet(guesses: readonly string[], labels: readonly string[]): SetCounts {
  const labelled = new Set(labels);
  const tp = guesses.filter((guess) => labelled.has(guess)).length;
  return { tp, fp: guesses.length - tp, fn: labelled.size - tp };
}

export function lineKey({ file, line }: LinePlace): string {
  return `${line}:${file}`;
}

export function labelledFunctions({ functions }: Labels): FunctionPlace[] {
  return Object.entries(functions).flatMap(([file, all]) => distinct(all).map((signature) => ({ file, signature })));
}

export function labelledLines({ lines }: Labels): LinePlace[] {
  return Object.entries(lines).flatMap(([file, all]) => distinct(all).map((line) => ({ file, line })));
}
