import { MizanError, messageOf, WorkError } from "../../base/errors.ts";
import type { Random } from "../../base/random.ts";
import { isOverLimit } from "../../cargo/check/messages.ts";
import type { Crate } from "../../rust/crate.ts";
import type { Rename } from "../../rust/mir/mir.ts";
import { EditConflict } from "../../text/apply-edits.ts";
import type { Span } from "../../text/edit.ts";
import { NEW_TEXT, traceBack } from "../../text/position-map.ts";
import {
  type Diagnostic,
  type Mutation,
  type MutationContext,
  PROGRAM_FILE,
  type Site,
} from "../mutations/mutation.ts";
import type { Checks, Finding, MirFiles } from "./compiler/checks.ts";
import { type Draft, nextDraft, originalLineNear, originOf, type Rendering, render, textsOf } from "./draft.ts";

/** A place that stayed as it was, by its line before the first mutation. */
export type Note = Readonly<{ file: string; line: number; reason: string }>;

/** Why a site must be left alone, whatever the compiler would say. Undefined if it need not. */
export type Veto = (site: Site, mutation: Mutation, draft: Draft) => string | undefined;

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
  /** The MIR of `before`, if a probe gave it for free. */
  readonly mir?: MirFiles;
}

/** A proposal, applied. Its sites are kept only if they may have to be sifted: a layout has an edit for every token. */
export interface Step extends Omit<Proposal, "sites"> {
  readonly after: Draft;
  readonly sites: readonly Site[] | undefined;
  readonly applied: number;
  readonly cues: readonly string[];
  readonly renames: readonly Rename[];
  readonly functionRenames: readonly Rename[];
}

export const UNCHECKED = "no check compiles this code";
const CONFLICT = "its edits overlap those of another site, or lie outside the file";

export interface Setting {
  readonly crate: Crate;
  readonly checks: Checks;
  readonly random: Random;
  readonly veto: Veto;
}

export async function propose(mutation: Mutation, before: Draft, setting: Setting): Promise<Proposal> {
  const { crate, checks, random, veto } = setting;
  const [dropped, leftAlone, sites]: [Note[], Note[], Site[]] = [[], [], []];
  let mir: MirFiles | undefined;
  let hasProbed = false;
  let probeOverLimit: string | undefined;
  let dependsOnChecks = mutation.proof !== undefined;

  const context: MutationContext = {
    crate,
    random,
    skip: (file, span, reason) => leftAlone.push(noteAt(before, file, span.start, reason)),
    isNew(path, { start }) {
      const file = before.get(path);
      return file !== undefined && originOf(file, start) === NEW_TEXT;
    },
    compiler: {
      async diagnose(edits, forceWarn, program) {
        const rendering = render(before, edits);
        const withMir = mutation.probeKeepsMir === true && mir === undefined;
        const result = await checks.run({ texts: textsOf(before, rendering), forceWarn, withMir, program });
        if (withMir) mir = result.mir;
        probeOverLimit ??= result.findings.find(isOverLimit)?.message;
        hasProbed = true;
        dependsOnChecks = true;
        return diagnosticsOf(result.findings, rendering);
      },
    },
  };

  const isUnchecked = uncheckedTest(crate, checks);
  const { refusal, overLimit } = checks.targets;
  const whyUnchecked = (site: Site): string | undefined => {
    if (!site.cannotFail && isUnchecked(site)) return overLimit ? `${UNCHECKED} (${overLimit})` : UNCHECKED;
    if (mutation.proof === undefined) return undefined;
    return checks.missingMirFor(site, site.rename !== undefined && !renamesFunction(site, before));
  };
  for (const site of await sitesOf(mutation, context)) {
    if (site.edits.length === 0) continue;
    const stray = site.edits.find(({ file }) => !before.has(file));
    const vetoed = stray ? `${stray.file} is not a source file of the crate` : veto(site, mutation, before);
    dependsOnChecks ||= !site.cannotFail;
    const unchecked = refusal ?? probeOverLimit ?? whyUnchecked(site);
    if (vetoed !== undefined) leftAlone.push(noteOn(site, before, vetoed));
    else if (unchecked !== undefined) dropped.push(noteOn(site, before, unchecked));
    else sites.push(site);
  }
  // Without the compiler's answers a mutation may find no site, and the log must still say why.
  const unanswered = probeOverLimit ?? (hasProbed ? overLimit : undefined);
  if (unanswered && sites.length + dropped.length === 0) {
    dropped.push(...leftAlone.splice(0).map((note) => ({ ...note, reason: unanswered })));
  }
  return { mutation, before, sites, dropped, leftAlone, dependsOnChecks, mir };
}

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
    cues: [...new Set(sites.flatMap(({ cue }) => cue ?? []))],
    renames: renamesOf(sites),
    functionRenames: renamesOf(sites.filter((site) => renamesFunction(site, before))),
  };
}

export function without(proposal: Proposal, reasons: ReadonlyMap<Site, string>): Proposal {
  const notes = [...reasons].map(([site, reason]) => noteOn(site, proposal.before, reason));
  const sites = proposal.sites.filter((site) => !reasons.has(site));
  return { ...proposal, sites, dropped: [...proposal.dropped, ...notes] };
}

export function renderSites(draft: Draft, sites: readonly Site[]): Rendering {
  return render(
    draft,
    sites.flatMap(({ edits }) => edits),
  );
}

export function renamesOf(sites: readonly Site[]): Rename[] {
  return sites.flatMap(({ rename }) => rename ?? []);
}

export function renamesFunction({ rename, edits }: Site, draft: Draft): boolean {
  const textBefore = (file: string, { start }: Span) =>
    draft.get(file)?.text.slice(Math.max(0, start - 80), start) ?? "";
  return rename !== undefined && edits.some(({ file, span }) => /\bfn\s+(r#)?$/.test(textBefore(file, span)));
}

async function sitesOf(mutation: Mutation, context: MutationContext): Promise<Site[]> {
  try {
    return [...(await mutation.sites(context))];
  } catch (cause) {
    if (cause instanceof MizanError) throw cause;
    throw new WorkError(`${mutation.name} failed: ${messageOf(cause)}`, { cause });
  }
}

function uncheckedTest({ files }: Crate, { coverage }: Checks): (site: Site) => boolean {
  const byPath = new Map(files.map((file) => [file.path, file]));
  const tests = new Map<string, (span: Span) => boolean>();
  return ({ edits }) =>
    edits.some(({ file: path, span }) => {
      const file = byPath.get(path);
      if (file && !tests.has(path)) tests.set(path, coverage.uncheckedIn(file));
      return tests.get(path)?.(span);
    });
}

/** One that several targets give comes once. */
function diagnosticsOf(findings: readonly Finding[], rendering: Rendering): Diagnostic[] {
  const distinct = new Map(findings.map(({ unit: _, ...finding }) => [JSON.stringify(finding), finding]));
  return [...distinct.values()].map(({ level, code, message, places }) => ({
    level,
    code,
    message,
    places: places.flatMap(({ file, span, isPrimary, fromMacro }) => {
      const map = file === PROGRAM_FILE ? undefined : rendering.get(file)?.map;
      const source = map ? traceBack(map, span) : span;
      return isPrimary && source ? { file, span: source, fromMacro } : [];
    }),
  }));
}

function noteOn({ edits: [first] }: Site, draft: Draft, reason: string): Note {
  return noteAt(draft, first?.file ?? "", first?.span.start ?? 0, reason);
}

function noteAt(draft: Draft, path: string, offset: number, reason: string): Note {
  const file = draft.get(path);
  return { file: path, line: file ? originalLineNear(file, Math.min(offset, file.text.length)) : 0, reason };
}
