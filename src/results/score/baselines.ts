import { distinct } from "../../base/collections.ts";
import { digestOf } from "../../base/hash.ts";
import type { WorkOptions } from "../../base/reporter.ts";
import { findItems, headerOf } from "../../dataset/labels/items.ts";
import { tokenize } from "../../rust/syntax/tokens.ts";
import { linesOf } from "../../text/lines.ts";
import type { Run } from "../store/record.ts";
import type { SampleResult } from "./aggregate.ts";
import type { Answer } from "./answers/answer.ts";
import { answeredBy, baselineRules } from "./baseline-rules.ts";
import { NO_GUESSES, resultsOf, type SampleAnswers, type SetCounter } from "./results.ts";

export type BaselineResults = Readonly<{ name: string; results: readonly SampleResult[] }>;

/** What fixed rules score in place of the scored attempts. `flagged` has the heuristic's answers, if there are any. */
export function baselineResults(
  answers: readonly SampleAnswers[],
  flagged: ReadonlyMap<string, Answer> | undefined,
  countSets: SetCounter,
): BaselineResults[] {
  return [...baselineRules(flagged)].map(([name, rule]) => {
    const replaced = answers.map((given) => answeredBy(rule, given));
    return { name, results: resultsOf(replaced, countSets) };
  });
}

type UnsafeUses = Readonly<{ lines: readonly number[]; signatures: readonly string[] }>;

/**
 * The heuristic's answer for each sample: vulnerable if the keyword `unsafe` occurs, at every line and in every item
 * that holds one. Undefined if the run has no sources.
 */
export async function flagUnsafe(run: Run, { signal }: WorkOptions = {}): Promise<Map<string, Answer> | undefined> {
  const answers = new Map<string, Answer>();
  // Twins and levels share most of their files.
  const known = new Map<string, UnsafeUses>();
  for (const { id } of run.samples) {
    signal?.throwIfAborted();
    const sources = await run.readSources(id);
    if (sources === undefined) return undefined;
    const files = [...sources]
      .filter(([file, text]) => file.endsWith(".rs") && text.includes("unsafe"))
      .map(([file, text]) => {
        const digest = digestOf(text);
        const uses = known.get(digest) ?? unsafeUsesIn(text);
        known.set(digest, uses);
        return { file, ...uses };
      });
    const lines = files.flatMap(({ file, lines }) => lines.map((line) => ({ file, line })));
    const functions = files.flatMap(({ file, signatures }) => signatures.map((signature) => ({ file, signature })));
    answers.set(id, { ...NO_GUESSES, isVulnerable: lines.length > 0, functions, lines });
  }
  return answers;
}

function unsafeUsesIn(text: string): UnsafeUses {
  const offsets = tokenize(text).flatMap((token) => (token.text === "unsafe" ? [token.start] : []));
  const items = findItems(text);
  const innermost = offsets.flatMap(
    (offset) => items.findLast(({ span }) => span.start <= offset && offset < span.end) ?? [],
  );
  return {
    lines: distinct(offsets.map(linesOf(text).lineAt)),
    signatures: distinct(distinct(innermost).map((item) => headerOf(text, item))),
  };
}
