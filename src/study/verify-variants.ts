import { groupBy } from "../base/collections.ts";
import type { SampleGuard } from "../mutate/checkout/guarded-results.ts";
import { guardLabels, harmBetween, isSettled } from "../verify/guard-labels.ts";
import type { SampleVerdict } from "../verify/verdict.ts";
import { openVerifier } from "../verify/verifier.ts";
import { type VerifyOptions, type VerifyReport, verifyDataset } from "../verify/verify-dataset.ts";

/** Compares what the triggers show on each variant with what they show on the unmutated samples. */
export class VariantVerifier {
  readonly #source: string;
  readonly #options: VerifyOptions;
  #before: Promise<VerifyReport> | undefined;

  /** `source` is the unmutated checkout. Nothing runs until a variant is made. */
  constructor(source: string, options: Omit<VerifyOptions, "dataset" | "sampleIds">) {
    this.#source = source;
    this.#options = options;
  }

  async withGuard<T>(use: (guard: SampleGuard) => Promise<T>): Promise<T> {
    const before = await this.#unmutated();
    const verifier = await openVerifier(this.#options);
    try {
      return await use(await guardLabels(this.#source, before, verifier));
    } finally {
      await verifier.close();
    }
  }

  /** Leaves the evidence in `checkout`, for its pack. Gives a line for each sample that mutation has harmed. */
  async verify(checkout: string, variant: string): Promise<string[]> {
    const { reporter } = this.#options;
    const before = new Map((await this.#unmutated()).samples.map((verdict) => [verdict.sample, verdict]));
    const { samples } = await verifyDataset({ ...this.#options, dataset: checkout });
    const pairs = samples.flatMap((after) => {
      const earlier = before.get(after.sample);
      return earlier && isSettled(earlier) ? { earlier, after, harm: harmBetween(earlier, after) } : [];
    });
    const changed = pairs.filter(({ earlier, after }) => earlier.label !== after.label);
    this.#warnOfUnchecked(
      changed.flatMap(({ after, harm }) => (harm === undefined ? after : [])),
      ` in ${variant}`,
    );
    const confirmed = pairs.filter(({ earlier }) => earlier.label === "confirmed");
    if (confirmed.length > 0) {
      const kept = confirmed.filter(({ after }) => after.label === "confirmed").length;
      reporter?.info(`Of ${confirmed.length} confirmed labels, ${kept} are confirmed in ${variant}.`);
    }
    return changed.flatMap(({ after, harm }) => (harm === undefined ? [] : `${after.sample}: ${variant} ${harm}.`));
  }

  #unmutated(): Promise<VerifyReport> {
    this.#before ??= verifyDataset({ ...this.#options, dataset: this.#source }).then((report) => {
      this.#warnOfUnchecked(
        report.samples.filter(({ label }) => label === "unchecked"),
        "",
      );
      return report;
    });
    return this.#before;
  }

  /** One warning for each cause that kept a checker from judging. */
  #warnOfUnchecked(verdicts: readonly SampleVerdict[], where: string): void {
    const causes = verdicts.flatMap(({ sample, programs }) =>
      programs
        .flatMap(({ outcome }) => (outcome.kind === "unchecked" ? { sample, cause: outcome.cause } : []))
        .slice(0, 1),
    );
    for (const [cause, [first, ...others]] of groupBy(causes, ({ cause }) => cause)) {
      const subject = others.length === 0 ? first?.sample : `${first?.sample} and ${others.length} more`;
      this.#options.reporter?.warn(
        `Could not verify ${subject}${where}: ${cause.replace(/\.$/, "")}. A mutation that hides a bug there goes unnoticed.`,
      );
    }
  }
}
