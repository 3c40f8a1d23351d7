import { distinct, groupBy, sumOf } from "../../base/collections.ts";
import { WorkError } from "../../base/errors.ts";
import { type CodeUnit, changedLines, changedUnits, unitsOf } from "./changed-items.ts";
import type { Twins } from "./twins.ts";

/** Signatures and lines, by file. */
export type Places = Readonly<{ functions: Record<string, string[]>; lines: Record<string, number[]> }>;

/** More than this is a release full of other work, in which a program cannot find the fix. */
const MAX_ITEMS = 8;
const MAX_LINES = 60;

/**
 * Labels what the fix changed: within the functions that `paths` name, or else within those they call. With no paths,
 * everywhere. `pair` names the two releases in messages.
 */
export function draftLabels({ vulnerable, fixed }: Twins, paths: readonly string[], pair: string): Places {
  const [before, after] = [unitsOf(vulnerable.sources), unitsOf(fixed.sources)];
  const changed = new Set(changedUnits(before, after));
  const named = paths.flatMap((path) => unitsNamedBy(path, before));
  const reached = nearestChanged(named, before, changed);
  const chosen = [...changed].filter((unit) => reached.length === 0 || reached.includes(unit));
  const labelled = chosen
    .map((unit) => ({ unit, lines: changedLines(unit, after) }))
    .filter(({ lines }) => lines.length);
  if (labelled.length === 0) {
    throw new WorkError(`No function, impl or trait header differs between ${pair}, so there is nothing to label.`);
  }
  const lineCount = sumOf(labelled, ({ lines }) => lines.length);
  if (labelled.length > MAX_ITEMS || lineCount > MAX_LINES) {
    throw new WorkError(
      `The difference between ${pair} is too large to label: ${lineCount} lines in ${labelled.length} items, and the ` +
        `limits are ${MAX_LINES} and ${MAX_ITEMS}. Name the vulnerable ones with --function.`,
    );
  }
  const byFile = <T>(values: (entry: (typeof labelled)[number]) => T[]): Record<string, T[]> => {
    const groups = [...groupBy(labelled, ({ unit }) => unit.file)];
    return Object.fromEntries(groups.map(([file, entries]) => [file, distinct(entries.flatMap(values))]));
  };
  return { functions: byFile(({ unit }) => [unit.header]), lines: byFile(({ lines }) => lines) };
}

/** Whether a path such as `Type::method` names anything in these sources. */
export function namesAnything(path: string, { vulnerable }: Twins): boolean {
  return unitsNamedBy(path, unitsOf(vulnerable.sources)).length > 0;
}

/** A path is the public one, which says little of where the item is defined. Its type or module narrows the choice. */
function unitsNamedBy(path: string, units: readonly CodeUnit[]): CodeUnit[] {
  const [name = "", parent = ""] = (path.replace(/<[^:]*>/g, "").match(/\w+/g) ?? []).reverse();
  const mentions = (text: string, word: string) => text.split(/\W+/).includes(word);
  if (/^[A-Z]/.test(name)) return units.filter((unit) => mentions(unit.kind === "fn" ? unit.owner : unit.header, name));
  const namesakes = units.filter((unit) => unit.kind === "fn" && unit.name === name);
  const isMethod = /^[A-Z]/.test(parent);
  const narrowed = namesakes.filter(({ owner, file }) => (isMethod ? mentions(owner, parent) : mentions(file, parent)));
  return narrowed.length > 0 ? narrowed : namesakes;
}

/** The changed units that are fewest calls away from `start`. Calls are matched by name. */
function nearestChanged(start: readonly CodeUnit[], units: readonly CodeUnit[], changed: ReadonlySet<CodeUnit>) {
  const seen = new Set(start);
  for (let level = [...seen]; level.length > 0; ) {
    const found = level.filter((unit) => changed.has(unit));
    if (found.length > 0) return found;
    const words = new Set(level.flatMap(({ tokens }) => tokens.filter(isCalled).map(({ text }) => text)));
    level = units.filter((unit) => !seen.has(unit) && words.has(unit.name));
    for (const unit of level) seen.add(unit);
  }
  return [];
}

function isCalled(_: unknown, at: number, tokens: CodeUnit["tokens"]): boolean {
  return tokens[at - 1]?.text !== "fn" && (tokens[at + 1]?.text === "(" || tokens[at + 2]?.text === "<");
}
