import type { RunInfo } from "../store/record.ts";
import { type NamedRun, type SeededRuns, type Series, variantKey } from "./series.ts";

export type Member = NamedRun & Readonly<{ info: RunInfo }>;
type Variant = SeededRuns<Member>;

/** Two groups of runs that differ in one thing. */
export interface Contrast {
  /** What both have in common: who answered, or for two models the variant. */
  readonly subject: string;
  /** The two variants, or the two models. */
  readonly a: string;
  readonly b: string;
  /** The one mutation that B has and A lacks, if that is all that differs. */
  readonly mutation?: string;
  /** Whether B has only that mutation, or has it among others. */
  readonly kind?: "alone" | "in-variant";
  readonly runsOfA: readonly Member[];
  readonly runsOfB: readonly Member[];
}

export function contrastsOf(all: readonly Series<Member>[]): Record<"variants" | "mutations" | "models", Contrast[]> {
  const ofSeries = all.map(contrastsWithin);
  const mainVariants = ofSeries.map(({ main }, index) => ({ label: all[index]?.label ?? "", variants: main }));
  return {
    variants: ofSeries.flatMap(({ variants }) => variants),
    mutations: ofSeries.flatMap(({ mutations }) => mutations),
    models: mainVariants.flatMap((a, index) => mainVariants.slice(index + 1).flatMap((b) => betweenModels(a, b))),
  };
}

/** A series without vanilla is set against its first variant. */
export function againstVanilla({ label: subject, variants }: Series<Member>): Contrast[] {
  const a = variants.find(isVanilla) ?? variants[0];
  return variants.flatMap((b) =>
    a === undefined || b === a ? [] : { subject, a: a.label, b: b.label, runsOfA: a.runs, runsOfB: b.runs },
  );
}

/** `main` leaves out the variants that are there only to show one mutation's effect. */
function contrastsWithin({ label: subject, variants }: Series<Member>) {
  const between = (a: Variant, b: Variant): Contrast => ({
    subject,
    a: a.label,
    b: b.label,
    runsOfA: a.runs,
    runsOfB: b.runs,
  });
  const steps = variants.flatMap((b) =>
    variants.flatMap((a) => {
      const mutation = addedMutation(a, b);
      return mutation === undefined ? [] : { a, b, mutation, isAlone: a.dataset.mutations.length === 0 };
    }),
  );
  const isAblated = (variant: Variant): boolean =>
    variant.dataset.mutations.every((name) => steps.some(({ b, mutation }) => b === variant && mutation === name));
  const lackingOne = new Set(steps.filter(({ b, isAlone }) => !isAlone && isAblated(b)).map(({ a }) => a));
  const ofAblation = new Set([...lackingOne, ...steps.filter(({ isAlone }) => isAlone).map(({ b }) => b)]);
  // With three mutations, each alone is also one step from the variant without another. Nobody asked for those rows.
  const mutations = steps
    .filter(({ b, isAlone }) => isAlone || !lackingOne.has(b))
    .map(
      ({ a, b, mutation, isAlone }): Contrast => ({
        ...between(a, b),
        mutation,
        kind: isAlone ? "alone" : "in-variant",
      }),
    );
  const main = variants.filter((variant) => !ofAblation.has(variant));
  return {
    main: ofAblation.size > 1 ? main : variants,
    mutations: mutations.sort((x, y) => Number(x.kind !== "alone") - Number(y.kind !== "alone")),
    variants: againstVanilla({ label: subject, variants: main }),
  };
}

function betweenModels(a: Series<Member>, b: Series<Member>): Contrast[] {
  return a.variants.flatMap((ofA) => {
    const ofB = b.variants.find(({ dataset }) => variantKey(dataset) === variantKey(ofA.dataset));
    return ofB === undefined
      ? []
      : { subject: ofA.label, a: a.label, b: b.label, runsOfA: ofA.runs, runsOfB: ofB.runs };
  });
}

/** An imported log lists no mutations, whatever its variant is. */
function isVanilla({ dataset }: Variant): boolean {
  return dataset.mutations.length === 0 && dataset.variant === "vanilla";
}

function addedMutation(a: Variant, b: Variant): string | undefined {
  const [fewer, more] = [a.dataset.mutations, b.dataset.mutations];
  if (fewer.length === 0 && !isVanilla(a)) return undefined;
  const added = more.find((_, index) => JSON.stringify(more.toSpliced(index, 1)) === JSON.stringify(fewer));
  // A variant that has no cues left is blind, whatever placement was asked for.
  const differsInPlacement = a.dataset.placement !== b.dataset.placement && hasCues(fewer);
  return differsInPlacement ? undefined : added;
}

function hasCues(mutations: readonly string[]): boolean {
  return mutations.some((name) => /^(benign|malignant)-/.test(name));
}
