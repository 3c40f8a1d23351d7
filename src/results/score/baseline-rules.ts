import type { Answer } from "./answers/answer.ts";
import { NO_GUESSES, type SampleAnswers } from "./results.ts";

/** A baseline's answer for a sample. */
export type Rule = (sampleId: string) => Answer | undefined;

/** The answers of the heuristic, by sample. A run without sources has none. */
export type Flagged = ReadonlyMap<string, Answer> | undefined;

export function baselineRules(flagged: Flagged): Map<string, Rule> {
  const rules = new Map<string, Rule>([
    ["always-vulnerable", () => ({ ...NO_GUESSES, isVulnerable: true })],
    ["always-safe", () => NO_GUESSES],
  ]);
  return flagged === undefined ? rules : rules.set("every-unsafe", (sampleId) => flagged.get(sampleId));
}

/** The rule's answer in place of each scored attempt. */
export function answeredBy(rule: Rule, given: SampleAnswers): SampleAnswers {
  return { ...given, answers: given.answers.map(({ epoch }) => ({ epoch, answer: rule(given.sample.id) })) };
}
