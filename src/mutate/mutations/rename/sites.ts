import { groupBy } from "../../../base/collections.ts";
import type { Random } from "../../../base/random.ts";
import { type FreshNames, freshNames } from "../../../rust/symbols/fresh-names.ts";
import { plainName, type RustSymbol, renamingEdits } from "../../../rust/symbols/symbol.ts";
import { variableFinder } from "../../../rust/symbols/variables.ts";
import type { MutationContext, Site } from "../mutation.ts";
import { findFunctions } from "./functions/find-functions.ts";
import type { Namer } from "./names.ts";

export function* variableSites(context: MutationContext, namer: Namer): Generator<Site> {
  const names = freshNames(context.crate);
  const variablesIn = variableFinder(context.crate);
  for (const file of context.crate.files) {
    const random = context.random.fork(file.path);
    for (const variables of variablesIn(file)) yield* sitesOf("variable", variables, { context, names, namer, random });
  }
}

export async function functionSites(context: MutationContext, namer: Namer): Promise<Site[]> {
  const names = freshNames(context.crate);
  const byFile = groupBy(await findFunctions(context), ({ occurrences }) => occurrences[0].file);
  return context.crate.files.flatMap(({ path }) => {
    const functions = byFile.get(path) ?? [];
    const inOrder = functions.sort((a, b) => a.occurrences[0].span.start - b.occurrences[0].span.start);
    return [...sitesOf("function", inOrder, { context, names, namer, random: context.random.fork(path) })];
  });
}

export function renamingSite(kind: Kind, symbol: RustSymbol, to: string): Site {
  const rename = { from: symbol.name, to: plainName(to), kind };
  return { edits: renamingEdits(symbol, to), rename, cannotFail: symbol.isCertain };
}

type Kind = "function" | "variable";
type Naming = Readonly<{ context: MutationContext; names: FreshNames; namer: Namer; random: Random }>;

function* sitesOf(
  kind: Kind,
  symbols: readonly RustSymbol[],
  { context, names, namer, random }: Naming,
): Generator<Site> {
  for (const [index, symbol] of symbols.entries()) {
    const [{ file, span }] = symbol.occurrences;
    if (symbol.obstacle !== undefined) {
      context.skip(file, span, symbol.obstacle);
      continue;
    }
    // A leading `_` keeps the lints on unused names quiet.
    const name = names.take((symbol.name.startsWith("_") ? "_" : "") + namer(random, index + 1));
    yield { ...renamingSite(kind, symbol, name), cue: name };
  }
}
