import type { Rename } from "../../../../rust/mir/mir.ts";
import { type FunctionDefinition, functionsOf } from "../../../../rust/symbols/functions.ts";
import { MacroRules } from "../../../../rust/symbols/macros/macro-rules.ts";
import { Mentions } from "../../../../rust/symbols/mentions.ts";
import type { RustSymbol } from "../../../../rust/symbols/symbol.ts";
import type { MutationContext } from "../../mutation.ts";
import { OtherConfigurations } from "../configurations/other-configurations.ts";
import { ObservedNames } from "../observed-names.ts";
import { EvidenceFinder } from "./evidence.ts";
import { NameSearch, nameOf } from "./name-search.ts";
import { probe } from "./probe.ts";

/** The functions of a crate with their uses, or only those that `only` could rename. Takes one compiler run. */
export async function findFunctions(context: MutationContext, only?: Rename): Promise<RustSymbol[]> {
  const { crate } = context;
  const macros = new MacroRules(crate);
  const observed = new ObservedNames(crate, macros);
  const kept: RustSymbol[] = [];
  const namesakes = new Map<string, FunctionDefinition[]>();
  for (const definition of crate.files.flatMap(functionsOf)) {
    const { name } = definition;
    if (only !== undefined && name !== only.from) continue;
    const obstacle = definition.obstacle ?? observed.ofDefinition(definition);
    if (obstacle !== undefined) kept.push({ name, occurrences: [nameOf(definition)], obstacle, isCertain: false });
    else if (!namesakes.get(name)?.push(definition)) namesakes.set(name, [definition]);
  }
  if (namesakes.size === 0) return kept;

  const mentions = new Mentions(crate, [...namesakes.keys(), ...macros.names, ...(only ? [only.to] : [])]);
  const evidenceFinder = new EvidenceFinder(crate, macros, mentions);
  const index = { mentions, evidenceFinder, observed, configurations: new OtherConfigurations(crate, macros) };
  const searches = [...namesakes].map(([name, functions]) => new NameSearch(name, functions, index, only?.to));
  const answers = await probe(context, {
    functions: [...namesakes.values()].flat(),
    witnesses: evidenceFinder.witnesses,
    doctests: [...evidenceFinder.doctests],
  });
  return [...searches.flatMap((search) => search.symbols(answers)), ...kept];
}
