import type { Texts } from "../../cargo/package-files.ts";
import type { Site } from "../mutations/mutation.ts";
import { textsOf } from "./draft.ts";
import { renamesOf, renderSites, type SiteRename, type Step } from "./step.ts";

/** A crate part of the way through a chain. `renames` has a list for each step so far. */
export type Rewrite = Readonly<{ texts: Texts; renames: readonly (readonly SiteRename[])[] }>;

/**
 * Says why a rewrite that compiles still must not be kept, as when it heals the sample's bug. It accepts the unmutated
 * crate, and whatever it cannot judge. A chain learns nothing else from it.
 */
export type Guard = (rewrite: Rewrite) => Promise<string | undefined>;

/** Each trial builds and runs the crate. After this many, the sites still in doubt are dropped together. */
const MAX_TRIALS = 40;

export function rewriteAfter(steps: readonly Step[]): Rewrite {
  return { texts: textsOf((steps.at(-1) as Step).after), renames: steps.map(({ renames }) => renames) };
}

/** The index of a step that turns what `guard` accepts into what it refuses. It is known to refuse all of `steps`. */
export async function refusedStep(steps: readonly Step[], guard: Guard): Promise<number> {
  const suspects = steps.flatMap(({ applied }, index) => (applied > 0 ? index : []));
  const isRefused = async (count: number): Promise<boolean> =>
    (await guard(rewriteAfter(steps.slice(0, (suspects[count - 1] ?? 0) + 1)))) !== undefined;
  return suspects[(await fewest(suspects.length, isRefused)) - 1] ?? 0;
}

/** The sites without which `guard` accepts `step`, each with its reason. */
export async function refusedSites(earlier: readonly Step[], step: Step, guard: Guard): Promise<Map<Site, string>> {
  const refused = new Map<Site, string>();
  let [kept, open, trials]: [readonly Site[], readonly Site[], number] = [[], step.sites ?? [], 0];
  const reasonWith = (count: number): Promise<string | undefined> => {
    const sites = [...kept, ...open.slice(0, count)];
    const renames = [...earlier.map(({ renames }) => renames), renamesOf(sites)];
    trials++;
    return guard({ texts: textsOf(step.before, renderSites(step.before, sites)), renames });
  };
  while (open.length > 0) {
    const reason = await reasonWith(open.length);
    if (reason === undefined) break;
    if (trials > MAX_TRIALS) {
      for (const site of open) refused.set(site, `${reason} (with one of these sites)`);
      break;
    }
    const count = await fewest(open.length, async (count) => (await reasonWith(count)) !== undefined);
    refused.set(open[count - 1] as Site, reason);
    [kept, open] = [[...kept, ...open.slice(0, count - 1)], open.slice(count)];
  }
  return refused;
}

/** A count for which `holds` is true, and false for one less. It is taken to be false for 0 and true for `most`. */
async function fewest(most: number, holds: (count: number) => Promise<boolean>): Promise<number> {
  let [tooFew, enough] = [0, most];
  while (enough - tooFew > 1) {
    const middle = (tooFew + enough) >> 1;
    if (await holds(middle)) enough = middle;
    else tooFew = middle;
  }
  return enough;
}
