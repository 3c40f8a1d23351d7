import { isDeepStrictEqual } from "node:util";
import { readProvenance } from "../dataset/checkout/provenance.ts";
import { openSources } from "../dataset/parquet/sample-source.ts";
import { openTriggers } from "../dataset/triggers/read-triggers.ts";
import type { SampleGuard } from "../mutate/checkout/guarded-results.ts";
import { namesAfter } from "../mutate/checkout/sample-outcome.ts";
import type { Outcome } from "./outcome.ts";
import { type SampleVerdict, verdictOf } from "./verdict.ts";
import { programOf, type Verifier } from "./verifier.ts";
import type { VerifyReport } from "./verify-dataset.ts";

/** Whether running the sample showed something that a mutation must not change. */
export function isSettled({ label, vulnerable }: SampleVerdict): boolean {
  return label === "confirmed" || (label === "refuted" && !vulnerable);
}

/** What a mutation did to a settled sample. Undefined if nothing, or if a checker that ran before did not run after. */
export function harmBetween(before: SampleVerdict, after: SampleVerdict): string | undefined {
  if (!isSettled(before) || after.label === before.label) return undefined;
  const hasStopped = after.programs.some(
    ({ outcome }, index) => mayBeTheMachine(outcome) && before.programs[index]?.outcome.kind !== "unchecked",
  );
  // A fixed sample whose own outcomes are as before has only lost the word of its twin.
  const isAsBefore = isDeepStrictEqual(briefOutcomes(before), briefOutcomes(after));
  if (after.label === "unchecked" && (hasStopped || isAsBefore)) return undefined;
  return `${before.vulnerable || before.label === "refuted" ? "hides the bug" : "breaks the fix"}: ${after.detail}`;
}

function mayBeTheMachine(outcome: Outcome): boolean {
  return outcome.kind === "unchecked" && !outcome.repeats;
}

function briefOutcomes({ programs }: SampleVerdict): unknown {
  return programs.map(({ outcome }) => (outcome.kind === "rejected" ? outcome.codes : outcome.kind));
}

/** Refuses the rewrites that harm a sample of the checkout at `root`. That stays unmutated, and `before` is its report. */
export async function guardLabels(root: string, before: VerifyReport, verifier: Verifier): Promise<SampleGuard> {
  const [sources, allTriggers] = [await openSources(root), await openTriggers(root)];
  const settled = new Map(before.samples.filter(isSettled).map((verdict) => [verdict.sample, verdict]));
  return async (samples, { texts, renames }) => {
    const watched = samples.filter(({ id }) => settled.has(id));
    if (watched[0] === undefined) return new Map();
    const original = await sources.read(watched[0].id);
    const plans = [];
    for (const sample of watched) {
      const triggers = await allTriggers.of(sample, original.files);
      const names = namesAfter(await readProvenance(root, sample.id), renames);
      plans.push({ sample, triggers, names, programs: triggers.programs.map((one) => programOf(one, sample, names)) });
    }
    const files = original.files.map((file) => {
      const text = texts.get(file.path);
      return text === undefined ? file : { ...file, content: Buffer.from(text) };
    });
    const outcomes = await verifier.runPrograms(
      { ...original, files },
      plans.flatMap(({ programs }) => programs),
    );
    return new Map(
      plans.flatMap(({ sample, triggers, names, programs }) => {
        const after = verdictOf(sample, triggers, outcomes.splice(0, programs.length), names);
        const harm = harmBetween(settled.get(sample.id) as SampleVerdict, after);
        return harm === undefined ? [] : [[sample, harm] as const];
      }),
    );
  };
}
