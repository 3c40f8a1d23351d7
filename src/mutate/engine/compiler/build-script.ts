import { utimesSync } from "node:fs";
import { join } from "node:path";
import { WorkError } from "../../../base/errors.ts";
import { isError, isOverLimit } from "../../../cargo/check/messages.ts";
import { readRustFiles, type Texts } from "../../../cargo/package-files.ts";
import { type Draft, textsOf } from "../draft.ts";
import { settled, type Targets } from "./targets.ts";

/** The files of `texts` that the package in `folder` lacks, or holds with another text. */
export function differingFrom(folder: string, texts: Texts): string[] {
  const there = readRustFiles(folder);
  return [...texts].flatMap(([path, text]) => (there.get(path) === text ? [] : path));
}

/** `overwritten` are the mutated files that the script wrote. */
type Rerun = Readonly<{ overwritten: readonly string[]; overLimit?: string }>;

/**
 * Runs the package's build script on the mutated sources, which it may read or write. Unless it overwrites one or
 * passes a limit, every target must still compile.
 */
export async function rerunBuildScript(targets: Targets, draft: Draft): Promise<Rerun> {
  const { session, member } = targets;
  const isMutated = (path: string): boolean => draft.get(path)?.text !== draft.get(path)?.original.text;
  if (!targets.isPlanned || ![...draft.keys()].some(isMutated)) return { overwritten: [] };

  session.checker.write(member.folder, textsOf(draft));
  const now = new Date();
  for (const path of draft.keys()) utimesSync(join(member.folder, path), now, now);
  const { problem, overLimit } = await session.buildAgain(member, targets.features);
  const overwritten = differingFrom(member.folder, textsOf(draft)).filter(isMutated);
  if (overwritten.length > 0 || overLimit) return { overwritten, overLimit };

  const verdicts = await settled(targets.units().map((unit) => session.checker.check(unit)));
  const error = verdicts.flatMap(({ messages }) => messages).find(isError);
  if (problem === undefined && error && isOverLimit(error)) return { overwritten, overLimit: error.text };
  const cause = problem ?? (error && session.copy.withoutBuildPaths(error.text));
  if (cause !== undefined) throw new WorkError(`its build script does not work on the mutated sources: ${cause}`);
  return { overwritten };
}
