import { groupBy } from "../../base/collections.ts";
import type { Sample } from "../../dataset/sample.ts";
import { counted } from "../../results/format/wording.ts";
import { describeFeature, type Family, type Feature, familyOf } from "./features.ts";
import { type AuditFinding, leakFinding } from "./finding.ts";
import { type Association, evidenceOf, findAssociations, smallestP } from "./permutation-test.ts";
import type { View, Views } from "./view.ts";

/** The chance of any false alarm in one view of a dataset. */
const ALARM_P = 0.01;
/** A small dataset cannot get that low, so a feature that is right on every single sample needs less. */
const PERFECT_ALARM_P = 0.05;

/** Features are many and mostly shared, so a sample keeps only their numbers. */
export class FeatureIndex {
  readonly features: Feature[] = [];
  readonly #numbers = new Map<Feature, number>();

  numbersOf(features: Iterable<Feature>): Uint32Array {
    return Uint32Array.from(features, (feature) => this.#numbers.get(feature) ?? this.#add(feature));
  }

  #add(feature: Feature): number {
    // A slice would keep the whole file that it came from in memory.
    const copy = Buffer.from(feature).toString() as Feature;
    this.#numbers.set(copy, this.features.length);
    return this.features.push(copy) - 1;
  }
}

export type Featured = Readonly<{ sample: Sample; features: Views<Uint32Array>; usesOwnName: boolean }>;

type Predictor = Association<number> & Readonly<{ name: Feature; rightOn: readonly string[] }>;

export function usesOwnName({ code }: View): boolean {
  return code.files.some((file) => file.code.some(({ text }) => text === code.libraryName));
}

export function predictorFindings(all: readonly Featured[], index: FeatureIndex): AuditFinding[] {
  const crates = [...groupBy(all, ({ sample }) => sample.crateName).values()];
  const evidenceIn = (view: keyof Views) =>
    crates.map((crate) =>
      evidenceOf(
        crate.map(({ sample, features }) => ({ isVulnerable: sample.labels.isVulnerable, features: features[view] })),
      ),
    );
  const agentEvidence = evidenceIn("agent");
  if (smallestP(agentEvidence) > PERFECT_ALARM_P) {
    const message = "The search for features that predict the label needs about six crates with both labels.";
    return [{ rule: "not-checked", severity: "info", samples: [], message }];
  }
  const seen = bestByFamily(findAssociations(agentEvidence, PERFECT_ALARM_P), all, "agent", index);
  const stored = bestByFamily(findAssociations(evidenceIn("stored"), PERFECT_ALARM_P), all, "stored", index);
  const finding = ({ name, strength, p, rightOn }: Predictor, isHidden: boolean): AuditFinding => {
    const message =
      `Answering "${strength > 0 ? "vulnerable" : "fixed"}" exactly when ${describeFeature(name)} is right for ` +
      `${rightOn.length} of ${all.length} samples (${counted(crates.length, "crate")}, p = ${p.toPrecision(1)}).`;
    return leakFinding({ rule: "predictive-feature", severity: "error", samples: rightOn, message }, isHidden);
  };
  return [
    ...[...seen.values()].map((predictor) => finding(predictor, false)),
    ...[...stored].flatMap(([family, predictor]) => (seen.has(family) ? [] : finding(predictor, true))),
    ...(stored.has("package name") ? nameInSourceFindings(all, !seen.has("package name")) : []),
  ];
}

/** One leak shows in many features, such as each word of a comment. The strongest of each family stands for it. */
function bestByFamily(
  associations: readonly Association<number>[],
  all: readonly Featured[],
  view: keyof Views,
  index: FeatureIndex,
) {
  const best = new Map<Family, Predictor>();
  for (const association of associations) {
    const name = index.features[association.feature];
    if (name === undefined || best.has(familyOf(name))) continue;
    const isRight = ({ sample, features }: Featured): boolean =>
      (features[view].includes(association.feature) === association.strength > 0) === sample.labels.isVulnerable;
    if (association.p > ALARM_P && !all.every(isRight)) continue;
    best.set(familyOf(name), { ...association, name, rightOn: all.filter(isRight).map(({ sample }) => sample.id) });
  }
  return best;
}

/** Samples whose code uses the package's name: a new name in Cargo.toml alone would keep the leak and break them. */
function nameInSourceFindings(all: readonly Featured[], isHidden: boolean): AuditFinding[] {
  const samples = all.filter(({ usesOwnName }) => usesOwnName).map(({ sample }) => sample.id);
  const message = "The Rust source uses the package's name too.";
  return samples.length > 0
    ? [leakFinding({ rule: "name-in-source", severity: "warning", samples, message }, isHidden)]
    : [];
}
