import { distinct } from "../../base/collections.ts";
import { EditConflict } from "../../text/apply-edits.ts";
import type { Mutation, Site } from "../mutations/mutation.ts";
import { type Draft, nextDraft, originalLineNear, type Rendering, render } from "./draft.ts";
import type { MirFiles } from "./package-compiler.ts";

export type SiteRename = Required<NonNullable<Site["rename"]>>;

/** A place that stayed as it was, by its line before the first mutation. */
export type Note = Readonly<{ file: string; line: number; reason: string }>;

/** What one mutation wants to do to a draft. */
export interface Proposal {
  readonly mutation: Mutation;
  readonly before: Draft;
  readonly sites: readonly Site[];
  /** Sites that the mutation proposed and a check refused, or that no check covers. */
  readonly dropped: readonly Note[];
  readonly leftAlone: readonly Note[];
  /** Whether it would differ if other targets were checked. */
  readonly dependsOnChecks: boolean;
  /** The MIR of `before`, if a compiler run that the mutation asked for gave it. */
  readonly mir?: MirFiles;
}

/** A proposal, applied. Sites that cannot fail are not kept, to save memory: a layout has an edit for every token. */
export interface Step extends Omit<Proposal, "sites"> {
  readonly after: Draft;
  readonly sites: readonly Site[] | undefined;
  readonly applied: number;
  readonly cues: readonly string[];
  readonly renames: readonly SiteRename[];
}

export const UNCHECKED = "no check compiles this code";
const CONFLICT = "its edits overlap those of another site, or lie outside the file";

export function apply(proposal: Proposal): Step {
  const { before, sites } = proposal;
  let rendering: Rendering;
  try {
    rendering = renderSites(before, sites);
  } catch (error) {
    if (!(error instanceof EditConflict)) throw error;
    const culprits = new Set(error.edits);
    const clashing = sites.filter(({ edits }) => edits.some((edit) => culprits.has(edit)));
    return apply(without(proposal, new Map(clashing.map((site) => [site, CONFLICT]))));
  }
  return {
    ...proposal,
    after: nextDraft(before, rendering),
    sites: proposal.dependsOnChecks ? sites : undefined,
    applied: sites.length,
    cues: distinct(sites.flatMap(({ cue }) => cue ?? [])),
    renames: renamesOf(sites),
  };
}

export function without(proposal: Proposal, reasons: ReadonlyMap<Site, string>): Proposal {
  const notes = [...reasons].map(([site, reason]) => noteOn(site, proposal.before, reason));
  const sites = proposal.sites.filter((site) => !reasons.has(site));
  return { ...proposal, sites, dropped: [...proposal.dropped, ...notes] };
}

export function renderSites(draft: Draft, sites: readonly Site[]): Rendering {
  const edits = sites.flatMap((site) => site.edits);
  return render(draft, edits);
}

export function renamesOf(sites: readonly Site[]): SiteRename[] {
  return sites.flatMap(({ rename }) => (rename ? { ...rename, kind: rename.kind ?? "function" } : []));
}

export function noteOn({ edits: [first] }: Site, draft: Draft, reason: string): Note {
  return noteAt(draft, first?.file ?? "", first?.span.start ?? 0, reason);
}

export function noteAt(draft: Draft, path: string, offset: number, reason: string): Note {
  const file = draft.get(path);
  return { file: path, line: file ? originalLineNear(file, Math.min(offset, file.text.length)) : 0, reason };
}
