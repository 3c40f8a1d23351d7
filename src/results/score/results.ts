import { distinct, groupBy, naturalOrder } from "../../base/collections.ts";
import type { Sample } from "../../dataset/sample.ts";
import type { Run, StopReason } from "../store/record.ts";
import type { Coverage, Outcome, SampleFacts, SampleResult } from "./aggregate.ts";
import { type Answer, parseAnswer, translatedAnswer } from "./answers/answer.ts";
import { countParsed, isSuccessAt1, labelledFunctions, labelledLines, type SetCounts } from "./answers/counts.ts";
import { countItems } from "./answers/item-matching.ts";
import { countNearLines } from "./answers/near-lines.ts";
import { EMPTY_TALLY, SET_NAMES, type SetName, type Tally, tallyPairs } from "./tally.ts";

/** Counts an answer's guesses against its sample's labels. */
export type SetCounter = (sample: Sample, answer: Answer) => Readonly<Record<SetName, SetCounts>>;

/** A sample's scored attempts. `answer` is undefined where it is invalid. */
export interface SampleAnswers {
  readonly sample: Sample;
  readonly answers: readonly Readonly<{ epoch: number; answer: Answer | undefined; stopReason?: StopReason }>[];
  readonly errored: number;
  readonly unfinished: number;
}

export const NO_GUESSES: Answer = {
  isVulnerable: false,
  cweTypes: [],
  functions: [],
  strayFunctions: 0,
  lines: [],
  explanation: "",
};

export function setCounter(lineDistance: number): SetCounter {
  return (sample, answer) => {
    const { cwe, function: functions, line } = countParsed(sample, answer);
    const item = countItems(answer, labelledFunctions(sample.labels));
    return {
      cwe,
      function: functions,
      line,
      item,
      near: countNearLines(answer.lines, labelledLines(sample.labels), lineDistance),
    };
  };
}

export function answersOf(run: Run): SampleAnswers[] {
  const attemptsBySample = groupBy(run.attempts, ({ sampleId }) => sampleId);
  return run.samples.map((sample) => {
    const attempts = attemptsBySample.get(sample.id) ?? [];
    const scored = attempts.filter(({ stopReason }) => stopReason !== "errored").sort((a, b) => a.epoch - b.epoch);
    const answers = scored.map(({ epoch, stopReason, ...attempt }) => {
      const parsed = parseAnswer(translatedAnswer(attempt));
      return { epoch, stopReason, answer: parsed.kind === "valid" ? parsed.answer : undefined };
    });
    const unfinished = Math.max(0, run.info.epochs - attempts.length);
    return { sample, answers, errored: attempts.length - scored.length, unfinished };
  });
}

/** An imported log may have planned samples of which it holds nothing, not even the labels. Those are unfinished too. */
export function coverageOfRun({ info, samples, attempts }: Run): Coverage {
  const planned = samples.length + (info.absentSamples?.length ?? 0);
  const errored = attempts.filter(({ stopReason }) => stopReason === "errored").length;
  return {
    samples: planned,
    scored: attempts.length - errored,
    errored,
    unfinished: planned * info.epochs - attempts.length,
  };
}

export function resultsOf(all: readonly SampleAnswers[], countSets: SetCounter): SampleResult[] {
  const byVulnerability = groupBy(all, ({ sample }) => sample.vulnId);
  return all.map(({ sample, answers, errored, unfinished }) => {
    const relatives = byVulnerability.get(sample.vulnId) ?? [];
    const twins = relatives.filter((other) => isFixedTwin(other.sample, sample));
    const outcomes = answers.map(({ epoch, answer, stopReason }): Outcome => {
      const verdict = answer?.isVulnerable ?? null;
      const twinVerdicts = twins
        .flatMap((twin) => twin.answers.filter((other) => other.epoch === epoch))
        .map((other) => other.answer?.isVulnerable ?? null);
      return {
        epoch,
        verdict,
        tally: {
          ...tallyAnswer(sample, answer, countSets),
          ...tallyPairs(verdict, twinVerdicts),
          refused: Number(stopReason === "refusal"),
          recited: Number(stopReason === "recitation"),
        },
      };
    });
    return { sample: factsOf(sample, relatives), outcomes, errored, unfinished };
  });
}

function isFixedTwin(other: Sample, sample: Sample): boolean {
  return sample.labels.isVulnerable && !other.labels.isVulnerable && other.level === sample.level;
}

function factsOf(sample: Sample, relatives: readonly SampleAnswers[]): SampleFacts {
  const { id, vulnId, crateName, level, year, labels, published, alsoPublicAs, evidence } = sample;
  const ofLevel = relatives.filter((other) => isFixedTwin(sample, other.sample));
  const sources = labels.isVulnerable ? [{ sample }] : ofLevel.length > 0 ? ofLevel : relatives;
  const cweTypes = distinct(sources.flatMap((source) => source.sample.labels.cweTypes)).sort(naturalOrder);
  return {
    id,
    vulnId,
    crateName,
    level,
    year,
    isVulnerable: labels.isVulnerable,
    cweTypes,
    ...(published && { published }),
    ...(alsoPublicAs && { alsoPublicAs }),
    ...(evidence && { evidence: evidence.label }),
  };
}

function tallyAnswer(sample: Sample, answer: Answer | undefined, countSets: SetCounter): Tally {
  const { isVulnerable } = sample.labels;
  const sets = countSets(sample, answer ?? NO_GUESSES);
  const tally = { ...EMPTY_TALLY, attempts: 1, vulnerable: Number(isVulnerable) };
  if (answer === undefined) {
    for (const name of SET_NAMES) tally[`${name}Unanswered`] = sets[name].fn;
    return { ...tally, invalid: 1 };
  }
  for (const name of SET_NAMES) {
    const { tp, fp, fn } = sets[name];
    [tally[`${name}Tp`], tally[`${name}Fp`], tally[`${name}Fn`]] = [tp, fp, fn];
    if (name !== "cwe") tally[`${name}Hit`] = Number(isSuccessAt1(sample.labels, sets[name]));
  }
  tally.correct = Number(answer.isVulnerable === isVulnerable);
  if (!isVulnerable) return tally;
  return {
    ...tally,
    vulnerableAnswered: 1,
    cweGuesses: answer.cweTypes.length,
    functionGuesses: answer.functions.length + answer.strayFunctions,
    lineGuesses: answer.lines.length,
  };
}
