import { distinct, groupBy } from "../../base/collections.ts";
import type { Labels, Sample } from "../sample.ts";
import type { Fingerprint } from "./crate-code.ts";

export type Fingerprinted = Readonly<{ sample: Sample; fingerprint: Fingerprint }>;

/** Samples with the same code, for all of which no one answer is right. */
interface Contradiction {
  /** "opposite" if some are vulnerable and some fixed; "different" if they agree on that but not on the details. */
  readonly kind: "opposite" | "different";
  readonly samples: readonly Sample[];
}

export function findContradictions(all: readonly Fingerprinted[]): Contradiction[] {
  const groups = (keyOf: (item: Fingerprinted) => string): Sample[][] =>
    [...groupBy(all, keyOf).values()].map((group) => group.map(({ sample }) => sample));
  const differ = (samples: readonly Sample[], keyOf: (labels: Labels) => unknown): boolean =>
    new Set(samples.map(({ labels }) => keyOf(labels))).size > 1;

  // A verdict does not depend on comments or layout. Line numbers do.
  const opposite = groups(({ fingerprint }) => fingerprint.tokens).filter((samples) =>
    differ(samples, (labels) => labels.isVulnerable),
  );
  const different = groups(({ fingerprint, sample }) => `${fingerprint.text} ${sample.labels.isVulnerable}`).filter(
    (samples) =>
      differ(samples, placesKey) ||
      differ(
        samples.filter(({ cweUnknown }) => !cweUnknown),
        cweKey,
      ),
  );
  return [
    ...opposite.map((samples): Contradiction => ({ kind: "opposite", samples })),
    ...different.map((samples): Contradiction => ({ kind: "different", samples })),
  ];
}

function cweKey({ cweTypes }: Labels): string {
  return setKey(cweTypes);
}

function placesKey({ functions, lines }: Labels): string {
  const lists = [...Object.entries(functions), ...Object.entries(lines)];
  return setKey(lists.flatMap(([file, labels]) => labels.map((label) => JSON.stringify([file, label]))));
}

function setKey(items: readonly string[]): string {
  return distinct(items).sort().join("\n");
}
