import { codeTokens } from "../../../dataset/labels/items.ts";
import type { Labels } from "../../../dataset/sample.ts";
import { tokensIn } from "../../../rust/syntax/tokens.ts";
import type { Draft } from "../../engine/draft.ts";
import { labelledItems } from "./move-labels.ts";

/** The length of overlap by which studies of contamination commonly call a text seen. */
export const RUN_LENGTH = 13;

export type Survival = Readonly<{ runs: number; surviving: number }>;

/** How many runs of tokens in the labelled functions occur anywhere in the mutated file. Comments do not count. */
export function survivalOf(labels: Labels, draft: Draft): Survival {
  let [runs, surviving] = [0, 0];
  for (const path of Object.keys(labels.functions)) {
    const file = draft.get(path);
    if (file === undefined) continue;
    const before = codeTokens(file.original.text);
    const after = new Set(runsOf(codeTokens(file.text)).values());
    const spans = labelledItems(labels, path, file.original.text).flatMap(({ items }) => items.map(({ span }) => span));
    // A method may be labelled beside its `impl`; each run counts once.
    const labelled = new Map(spans.flatMap((span) => [...runsOf(tokensIn(before, span))]));
    runs += labelled.size;
    surviving += [...labelled.values()].filter((run) => after.has(run)).length;
  }
  return { runs, surviving };
}

/** By the offset at which each starts. */
function runsOf(tokens: ReturnType<typeof codeTokens>): Map<number, string> {
  const words = tokens.map(({ text }) => text);
  const starts = tokens.slice(0, Math.max(0, tokens.length - RUN_LENGTH + 1));
  return new Map(starts.map(({ start }, index) => [start, words.slice(index, index + RUN_LENGTH).join(" ")]));
}
