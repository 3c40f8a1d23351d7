import { distinct, groupBy, sumOf } from "../../base/collections.ts";
import { type Fingerprinted, findContradictions } from "../../dataset/labels/contradictions.ts";
import type { Labels, Sample } from "../../dataset/sample.ts";
import { labelledFunctions, labelledLines, lineKey } from "../../results/score/answers/counts.ts";
import type { AuditFinding } from "./finding.ts";

/** Fractions from 0 to 1. */
type F1Ceiling = Readonly<{
  /** What the best valid answers score. */
  best: number;
  /** What one scores by naming every label that any copy of the code has. */
  naming_all: number;
}>;

/** An agent cannot tell copies of the same code apart, so it can do no better than give them all one answer. */
export interface BestScores {
  readonly distinct_trees: number;
  readonly cvc_accuracy: number;
  readonly cwe_f1: F1Ceiling;
  readonly function_f1: F1Ceiling;
  readonly line_f1: F1Ceiling;
}

export function duplicateFindings(all: readonly Fingerprinted[]): AuditFinding[] {
  return findContradictions(all).map(({ kind, samples }) => {
    const ids = samples.map(({ id }) => id);
    const vulnerable = samples.filter(({ labels }) => labels.isVulnerable).length;
    if (kind === "opposite") {
      const message = `The same Rust code is labelled vulnerable in ${vulnerable} and fixed in ${ids.length - vulnerable}.`;
      return { rule: "opposite-labels", severity: "error", samples: ids, message };
    }
    const message = `These ${ids.length} have the same Rust files but not the same labels, so no answer is right for all.`;
    return { rule: "different-labels", severity: "error", samples: ids, message };
  });
}

export function bestScores(all: readonly Fingerprinted[]): BestScores {
  const trees = [...groupBy(all, ({ fingerprint }) => fingerprint.text).values()];
  const copies = trees.map((tree) => tree.map(({ sample }) => sample));
  const majority = (samples: readonly Sample[]): number => {
    const vulnerable = samples.filter(({ labels }) => labels.isVulnerable).length;
    return Math.max(vulnerable, samples.length - vulnerable);
  };
  const withCwe = copies.map((samples) => samples.filter(({ cweUnknown }) => !cweUnknown));
  return {
    distinct_trees: trees.length,
    cvc_accuracy: all.length > 0 ? sumOf(copies, majority) / all.length : 0,
    cwe_f1: f1Ceiling(withCwe, ({ cweTypes }) => distinct(cweTypes)),
    function_f1: f1Ceiling(copies, (labels) => labelledFunctions(labels).map((place) => JSON.stringify(place))),
    line_f1: f1Ceiling(copies, (labels) => labelledLines(labels).map(lineKey)),
  };
}

/** Micro-averaged F1 is highest for some prefix of the possible guesses, ranked by how often each is right. */
function f1Ceiling(copies: readonly (readonly Sample[])[], elementsOf: (labels: Labels) => string[]): F1Ceiling {
  const guesses = copies.flatMap((samples) => {
    const elements = samples.flatMap(({ labels }) => elementsOf(labels));
    return [...groupBy(elements, String).values()].map((hits) => ({ right: hits.length, made: samples.length }));
  });
  guesses.sort((a, b) => b.right / b.made - a.right / a.made);
  const labelled = sumOf(guesses, ({ right }) => right);
  let [right, made, f1, best] = [0, 0, 0, 0];
  for (const guess of guesses) {
    right += guess.right;
    made += guess.made;
    f1 = (2 * right) / (made + labelled);
    best = Math.max(best, f1);
  }
  return { best, naming_all: f1 };
}
