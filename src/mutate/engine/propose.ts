import { MizanError, messageOf, WorkError } from "../../base/errors.ts";
import { memoByObject } from "../../base/memo.ts";
import { isOverLimit } from "../../cargo/check/messages.ts";
import type { SourceFile } from "../../rust/crate.ts";
import { NEW_TEXT, traceBack } from "../../text/position-map.ts";
import {
  type Diagnostic,
  type Mutation,
  type MutationContext,
  PROGRAM_FILE,
  type Site,
} from "../mutations/mutation.ts";
import { type Draft, originOf, type Rendering, render, textsOf } from "./draft.ts";
import type { MirFiles, PackageCompiler, UnitMessage } from "./package-compiler.ts";
import type { RestrictionTest } from "./restrictions.ts";
import { type Note, noteAt, noteOn, type Proposal, UNCHECKED } from "./step.ts";

/** Asks a mutation for its sites, and sorts out those that are restricted or that no check could vouch for. */
export async function propose(
  mutation: Mutation,
  before: Draft,
  { crate, random }: Pick<MutationContext, "crate" | "random">,
  compiler: PackageCompiler,
  whyRestricted: RestrictionTest,
): Promise<Proposal> {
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
        const result = await compiler.check({ texts: textsOf(before, rendering), forceWarn, withMir, program });
        if (withMir) mir = result.mir;
        probeOverLimit ??= result.messages.find(isOverLimit)?.message;
        hasProbed = true;
        dependsOnChecks = true;
        return diagnosticsOf(result.messages, rendering);
      },
    },
  };

  const files = new Map(crate.files.map((file) => [file.path, file]));
  const uncheckedIn = memoByObject((file: SourceFile) => compiler.compiledCode.uncheckedIn(file));
  const isUnchecked = ({ edits }: Site): boolean =>
    edits.some(({ file, span }) => files.has(file) && uncheckedIn(files.get(file) as SourceFile)(span));
  const { refusal, overLimit } = compiler.targets;
  const whyUnchecked = (site: Site): string | undefined => {
    if (!site.cannotFail && isUnchecked(site)) return overLimit ? `${UNCHECKED} (${overLimit})` : UNCHECKED;
    return mutation.proof && compiler.missingMirFor(site);
  };
  for (const site of await sitesOf(mutation, context)) {
    if (site.edits.length === 0) continue;
    const stray = site.edits.find(({ file }) => !before.has(file));
    const restricted = stray
      ? `${stray.file} is not a source file of the crate`
      : whyRestricted(site, mutation, before);
    dependsOnChecks ||= !site.cannotFail;
    const unchecked = refusal ?? probeOverLimit ?? whyUnchecked(site);
    if (restricted !== undefined) leftAlone.push(noteOn(site, before, restricted));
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

async function sitesOf(mutation: Mutation, context: MutationContext): Promise<Site[]> {
  try {
    return [...(await mutation.sites(context))];
  } catch (cause) {
    if (cause instanceof MizanError) throw cause;
    throw new WorkError(`${mutation.name} failed: ${messageOf(cause)}`, { cause });
  }
}

/** The messages with their places traced back to the text before the edits. One that several units give comes once. */
function diagnosticsOf(messages: readonly UnitMessage[], rendering: Rendering): Diagnostic[] {
  const distinct = new Map(messages.map(({ unit: _, ...message }) => [JSON.stringify(message), message]));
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
