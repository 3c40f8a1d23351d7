import type { SourceFile } from "../../../rust/crate.ts";
import { plainName, type RustSymbol, renamingEdits } from "../../../rust/symbols/symbol.ts";
import { variableFinder } from "../../../rust/symbols/variables.ts";
import { parseSource } from "../../../rust/syntax/parse.ts";
import { applyEdits } from "../../../text/apply-edits.ts";
import type { MutationContext, Site } from "../mutation.ts";
import { findFunctions } from "./functions/find-functions.ts";
import { renamingSite } from "./sites.ts";

export type Found =
  | Readonly<{ kind: "variable" | "function"; symbol: RustSymbol; site: Site }>
  | Readonly<{ kind: "refused"; reason: string }>;

/** The site that gives the variable or function called `from` at `offset` the name `to`, which need not be fresh. */
export async function siteAt(
  context: MutationContext,
  file: SourceFile,
  offset: number,
  from: string,
  to: string,
): Promise<Found> {
  const isHere = ({ occurrences }: RustSymbol): boolean =>
    occurrences.some(({ file: path, span }) => path === file.path && span.start <= offset && offset <= span.end);
  const found = (kind: "variable" | "function", symbol: RustSymbol): Found =>
    symbol.obstacle
      ? { kind: "refused", reason: symbol.obstacle }
      : { kind, symbol, site: renamingSite(kind, symbol, to) };

  const variablesIn = variableFinder(context.crate);
  const variables = variablesIn(file).flat();
  const variable = variables.find(isHere);
  if (variable !== undefined) {
    const renamed = parseSource(file.path, applyEdits(file.text, renamingEdits(variable, to)).text);
    // The MIR would show a capture too, but not in code that is configured out.
    const isCaptured = shapeOf(variablesIn(renamed).flat()) !== shapeOf(variables);
    renamed.dispose();
    const clash = isCaptured ? "that would change what a name in its scope refers to" : undefined;
    return found("variable", { ...variable, obstacle: variable.obstacle ?? clash });
  }
  const functions = await findFunctions(context, { from, to: plainName(to) });
  const fn = functions.find(isHere);
  return fn === undefined ? notFound(functions) : found("function", fn);
}

/** The uses of a function that cannot be renamed are not looked for. */
function notFound(namesakes: readonly RustSymbol[]): Found {
  const obstacle = namesakes.find((symbol) => symbol.obstacle !== undefined)?.obstacle;
  const reason = "it is not a variable, free function or inherent method of this package, as far as can be told";
  return { kind: "refused", reason: obstacle ? `${reason} (of the function with this name: ${obstacle})` : reason };
}

function shapeOf(variables: readonly RustSymbol[]): string {
  return JSON.stringify(variables.map(({ occurrences, obstacle }) => [occurrences.length, obstacle]));
}
