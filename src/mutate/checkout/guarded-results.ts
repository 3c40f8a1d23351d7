import { MizanError } from "../../base/errors.ts";
import type { BuildContext } from "../../cargo/check/check-session.ts";
import type { Sample } from "../../dataset/sample.ts";
import { textsOf } from "../engine/draft.ts";
import type { Guard, Rewrite } from "../engine/guard.ts";
import type { PackageResult } from "../engine/mutate-package.ts";

/** A `Guard` for samples that have the same code. It gives a reason for each of them that must not be rewritten so. */
export type SampleGuard = (samples: readonly Sample[], rewrite: Rewrite) => Promise<ReadonlyMap<Sample, string>>;

/**
 * The result for each of some duplicates, or why it has none. One whose guard refuses the common result is mutated
 * again alone, so that the sites it loses are lost to no other.
 */
export async function guardedResults(
  samples: readonly Sample[],
  mutate: (guard?: Guard) => Promise<PackageResult>,
  guard: SampleGuard | undefined,
  { limit, reporter, signal }: BuildContext,
): Promise<Map<Sample, PackageResult | MizanError>> {
  const common = await mutate();
  const results = new Map<Sample, PackageResult | MizanError>(samples.map((sample) => [sample, common]));
  if (guard === undefined) return results;
  const ask: SampleGuard = (some, rewrite) => limit(() => guard(some, rewrite));
  const refused = await ask(samples, {
    texts: textsOf(common.draft),
    renames: common.steps.map(({ renames }) => renames),
  });
  for (const sample of refused.keys()) {
    const reasons = new Set<string>();
    try {
      const result = await mutate(async (rewrite) => {
        const reason = (await ask([sample], rewrite)).get(sample);
        if (reason !== undefined) reasons.add(reason);
        return reason;
      });
      results.set(sample, result);
      for (const { mutation, dropped } of result.steps.map(({ report }) => report)) {
        for (const { reason, count } of dropped.filter(({ reason }) =>
          [...reasons].some((own) => reason.startsWith(own)),
        )) {
          reporter?.warn(
            `${sample.id}: dropped ${count} site${count === 1 ? "" : "s"} of ${mutation}, as it ${reason}.`,
          );
        }
      }
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof MizanError)) throw error;
      results.set(sample, error);
    }
  }
  return results;
}
