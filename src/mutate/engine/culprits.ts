import { WorkError } from "../../base/errors.ts";
import { isOverLimit } from "../../cargo/check/messages.ts";
import type { Edit, Span } from "../../text/edit.ts";
import { traceBack } from "../../text/position-map.ts";
import type { Site } from "../mutations/mutation.ts";
import type { Draft, Rendering } from "./draft.ts";
import { MIR_DIFFERS, type Place, type UnitMessage } from "./package-compiler.ts";
import { renderSites } from "./step.ts";

/** Checks the draft with only these sites applied. */
type Trial = (sites: readonly Site[], rendering: Rendering) => Promise<readonly UnitMessage[]>;

/** Faults by a key that stays the same while other sites come and go. */
type Outcome = Readonly<{ faults: ReadonlyMap<string, UnitMessage>; rendering: Rendering }>;

/** A distance greater than any within one file. */
const FAR = 2 ** 32;
/** After this many compiler runs, a group of sites that holds a culprit is dropped whole rather than searched. */
const MAX_EXACT_TRIALS = 40;

/**
 * Finds the sites that break a draft, each with its reason. A site is dropped only when a fault goes away with it:
 * first the nearest site to each fault is tried, all at once; then ever more sites around one fault. A run that passes
 * a limit is too slow to search with, so all the sites that `isAffected` ties to it go.
 */
export async function findCulprits(
  draft: Draft,
  sites: readonly Site[],
  trial: Trial,
  isAffected: (fault: UnitMessage, site: Site) => boolean,
): Promise<Map<Site, string>> {
  const dropped = new Map<Site, string>();
  let trials = 0;
  const outcomeWithout = async (absent: Iterable<Site>): Promise<Outcome> => {
    const left = new Set([...dropped.keys(), ...absent]);
    const kept = sites.filter((site) => !left.has(site));
    const rendering = renderSites(draft, kept);
    const faults = await trial(kept, rendering);
    trials++;
    return { faults: new Map(faults.map((fault) => [keyOf(fault, rendering), fault])), rendering };
  };

  for (let outcome = await outcomeWithout([]); outcome.faults.size > 0; ) {
    const kept = sites.filter((site) => !dropped.has(site));
    const limit = [...outcome.faults.values()].find(isOverLimit);
    if (limit && kept.length > 0) {
      const affected = kept.filter((site) => isAffected(limit, site));
      for (const site of affected.length > 0 ? affected : kept) dropped.set(site, limit.message);
      outcome = await outcomeWithout([]);
      continue;
    }
    const rank = ranking(kept, outcome.rendering);
    const cases = [...outcome.faults].map(([key, fault]) => ({ key, fault, suspect: rank(fault)[0] }));
    const suspects = new Set(cases.flatMap(({ suspect }) => suspect ?? []));
    if (suspects.size === 0) throw unsteady();
    const next = await outcomeWithout(suspects);
    const solved = cases.filter(({ key }) => !next.faults.has(key));
    for (const { fault, suspect } of solved)
      if (suspect && !dropped.has(suspect)) dropped.set(suspect, reasonOf(fault));

    const [unsolved] = cases;
    if (solved.length === 0 && unsolved) {
      const isCuredBy = async (absent: readonly Site[]) => !(await outcomeWithout(absent)).faults.has(unsolved.key);
      const culprits = await culpritsAmong(rank(unsolved.fault), isCuredBy, trials < MAX_EXACT_TRIALS);
      const doubt = culprits.length > 1 ? " (with one of these sites)" : "";
      for (const site of culprits) dropped.set(site, reasonOf(unsolved.fault) + doubt);
    }
    const isSettled = solved.length > 0 && [...suspects].every((site) => dropped.has(site));
    outcome = isSettled ? next : await outcomeWithout([]);
  }
  if (dropped.size === 0) throw unsteady();
  return dropped;
}

/**
 * Finds how many leading `suspects` must be absent to cure a fault; one is known to be too few. Gives the last of the
 * fewest if `isExact`, else all of them.
 */
async function culpritsAmong(
  suspects: readonly Site[],
  isCuredBy: (absent: readonly Site[]) => Promise<boolean>,
  isExact: boolean,
): Promise<Site[]> {
  let [tooFew, enough] = [1, 2];
  while (enough < suspects.length && !(await isCuredBy(suspects.slice(0, enough))))
    [tooFew, enough] = [enough, enough * 4];
  enough = Math.min(enough, suspects.length);
  if (!isExact) return suspects.slice(0, enough);
  while (enough - tooFew > 1) {
    const middle = (tooFew + enough) >> 1;
    if (await isCuredBy(suspects.slice(0, middle))) enough = middle;
    else tooFew = middle;
  }
  return suspects.slice(enough - 1, enough);
}

/** For a fault, the sites from the likeliest cause to the least likely. */
function ranking(sites: readonly Site[], rendering: Rendering): (fault: UnitMessage) => Site[] {
  const owners = new Map<Edit, Site>(sites.flatMap((site) => site.edits.map((edit) => [edit, site] as const)));
  return ({ message, places, blamed }) => {
    const distances = new Map<Site | undefined, number>();
    for (const place of places) {
      for (const { edit, span } of rendering.get(place.file)?.landings ?? []) {
        const site = owners.get(edit);
        distances.set(site, Math.min(distanceOf(span, place), distances.get(site) ?? FAR));
      }
    }
    const named = new Set(blamed ? [blamed] : message.match(/`[^`]*`/g)?.flatMap((quote) => quote.split(/\W+/)));
    const isNamed = ({ rename }: Site) => rename !== undefined && (named.has(rename.to) || named.has(rename.from));
    const score = (site: Site): number => (distances.get(site) ?? FAR) + (isNamed(site) ? 0 : 2 * FAR);
    const scored = sites.map((site) => ({ site, score: score(site) }));
    return scored.sort((a, b) => a.score - b.score).map(({ site }) => site);
  };
}

/** Least for the tightest edit around a place, then for edits within it, then for the nearest. */
function distanceOf(landing: Span, { span, isPrimary }: Place): number {
  const gap = Math.max(0, landing.start - span.end, span.start - landing.end);
  const misfit = Math.abs(landing.start - span.start) + Math.abs(landing.end - span.end);
  return (gap > 0 ? FAR / 2 + gap : misfit) * (isPrimary ? 1 : 1.5);
}

function keyOf({ unit, code, message, places: [place], blamed }: UnitMessage, rendering: Rendering): string {
  if (code === MIR_DIFFERS) return `${code} ${blamed ?? unit.id}`;
  const map = place && rendering.get(place.file)?.map;
  // New text has no old place; the end of the old text before it stands in.
  const start = map
    ? (traceBack(map, place.span)?.start ?? map.findLast(({ to }) => to.end <= place.span.start)?.from.end)
    : place?.span.start;
  return JSON.stringify([code ?? message, place?.file, start]);
}

function reasonOf({ code, message }: UnitMessage): string {
  const [firstLine = ""] = message.split("\n", 1);
  return `${code === MIR_DIFFERS ? "the MIR changes" : "does not compile"}: ${firstLine.slice(0, 200)}`;
}

function unsteady(): WorkError {
  return new WorkError("the compiler accepted the same code once and refused it once");
}
