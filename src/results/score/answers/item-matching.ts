import { distinct } from "../../../base/collections.ts";
import { shapeOfLabel } from "../../../dataset/labels/locate-labels.ts";
import type { Answer, FunctionPlace } from "./answer.ts";
import type { SetCounts } from "./counts.ts";
import { plainPath } from "./near-lines.ts";

/** Counts guessed functions as items, however their headers are spelled. Each label pays for one guess. */
export function countItems(answer: Answer, labels: readonly FunctionPlace[]): SetCounts {
  const [unused, labelled] = [new Set(answer.functions.map(itemKey)), distinct(labels.map(itemKey))];
  const missed = labelled
    // Whole headers first, so that a short one cannot take the label of a full one.
    .filter((label) => !unused.delete(label))
    .filter((label) => {
      const guess = [...unused].find((candidate) => isCutShort(candidate, label) || isCutShort(label, candidate));
      return guess === undefined || !unused.delete(guess);
    });
  return { tp: labelled.length - missed.length, fp: unused.size + answer.strayFunctions, fn: missed.length };
}

function itemKey({ file, signature }: FunctionPlace): string {
  return `${JSON.stringify(plainPath(file))}\n${headerWords(signature).join(" ")}`;
}

/** An `impl` has no name, so only the whole of its header tells which one is meant. */
function isCutShort(short: string, full: string): boolean {
  return full.startsWith(`${short} `) && /\n(fn|trait) \S/.test(short);
}

/** From `fn`, `impl` or `trait` up to the `where` clause or the body. Text that is no header stays one word. */
export function headerWords(signature: string): string[] {
  return shapeOfLabel(signature)?.core.trim().split(" ") ?? [signature];
}
