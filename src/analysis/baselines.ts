import type { Run } from "../records/record.ts";
import { tokenize } from "../rust/tokens.ts";
import type { SampleResult } from "./aggregate.ts";
import type { Answer, LinePlace } from "./answer.ts";
import { distinct } from "./collections.ts";
import { NO_GUESSES, resultsOf, type SampleAnswers, type SetCounter } from "./results.ts";

export type BaselineResults = Readonly<{ name: string; results: readonly SampleResult[] }>;

/** What fixed rules score in place of the run's scored attempts. The heuristic needs the run's sources. */
export async function baselineResults(
  run: Run,
  answers: readonly SampleAnswers[],
  countSets: SetCounter,
): Promise<BaselineResults[]> {
  const baseline = (name: string, answerFor: (sampleId: string) => Answer | undefined): BaselineResults => {
    const replaced = answers.map((given) => ({
      ...given,
      answers: given.answers.map(({ epoch }) => ({ epoch, answer: answerFor(given.sample.id) })),
    }));
    return { name, results: resultsOf(replaced, countSets) };
  };
  const flagged = await flagUnsafeInRun(run);
  return [
    baseline("always-vulnerable", () => ({ ...NO_GUESSES, isVulnerable: true })),
    baseline("always-safe", () => NO_GUESSES),
    ...(flagged === undefined ? [] : [baseline("every-unsafe", (sampleId) => flagged.get(sampleId))]),
  ];
}

async function flagUnsafeInRun(run: Run): Promise<Map<string, Answer> | undefined> {
  const answers = new Map<string, Answer>();
  for (const { id } of run.samples) {
    const sources = await run.readSources(id);
    if (sources === undefined) return undefined;
    answers.set(id, flagUnsafe(sources));
  }
  return answers;
}

/** Calls a crate vulnerable if it has the keyword `unsafe`, and names every line that holds one. */
function flagUnsafe(sources: ReadonlyMap<string, string>): Answer {
  const lines = [...sources]
    .filter(([file, text]) => file.endsWith(".rs") && text.includes("unsafe"))
    .flatMap(([file, text]): LinePlace[] => {
      const offsets = tokenize(text).flatMap((token) => (token.text === "unsafe" ? [token.start] : []));
      return distinct(offsets.map((offset) => text.slice(0, offset).split("\n").length)).map((line) => ({
        file,
        line,
      }));
    });
  return { ...NO_GUESSES, isVulnerable: lines.length > 0, lines };
}
