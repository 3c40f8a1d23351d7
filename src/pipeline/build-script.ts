import { utimesSync } from "node:fs";
import { join } from "node:path";
import { WorkError } from "../base/errors.ts";
import { isError } from "../rust/cargo/messages.ts";
import { readRustFiles, type Texts } from "../rust/cargo/package-files.ts";
import { type Draft, textsOf } from "./draft.ts";
import { settled, type Targets } from "./targets.ts";

/** The files of `texts` that the package in `folder` lacks, or holds with another text. */
export function differingFrom(folder: string, texts: Texts): string[] {
  const there = readRustFiles(folder);
  return [...texts].flatMap(([path, text]) => (there.get(path) === text ? [] : path));
}

/**
 * Runs the package's build script on the mutated sources, which it may read or write. Gives the mutated files that it
 * overwrote. If there are none, every target must still compile.
 */
export async function rerunBuildScript(targets: Targets, draft: Draft): Promise<string[]> {
  const { workshop, member } = targets;
  const isMutated = (path: string): boolean => draft.get(path)?.text !== draft.get(path)?.original.text;
  if (![...draft.keys()].some(isMutated)) return [];

  workshop.checker.write(member.folder, textsOf(draft));
  const now = new Date();
  for (const path of draft.keys()) utimesSync(join(member.folder, path), now, now);
  const failure = await workshop.buildAgain(member, targets.features);
  const overwritten = differingFrom(member.folder, textsOf(draft)).filter(isMutated);
  if (overwritten.length > 0) return overwritten;

  const verdicts = await settled(targets.units().map((unit) => workshop.checker.check(unit)));
  const cause = failure ?? verdicts.flatMap(({ messages }) => messages).find(isError)?.text;
  if (cause !== undefined) throw new WorkError(`its build script does not work on the mutated sources: ${cause}`);
  return [];
}
